# Words that say that a document is void, a draft, declined, a hold or a refund.
# The first five lists are named after the document type. A word of `terms` may be part of a compound.
terms:
  void: >-
    void, voided, null and void, cancelled, canceled, annulled, invalidated, operación cancelada,
    transacción cancelada, storniert, stornierte, stornierter, annulliert, annulé, annulée, geannuleerd,
    geannuleerde, vervallen verklaard, anulado, anulada, annullato, annullata, stornato, stornata, makulerad,
    makulerat, makulert, annullerad, annulleret, annullert, mitätöity, peruutettu, anulowana, anulowany, anulowano,
    unieważniona, stornováno, stornována, stornovaná, stornované, zrušeno, zrušena, zrušená, sztornózva,
    sztornózott, érvénytelenítve, anulat, anulată, iptal edildi, iptal edilmiştir, stornirano, storniran, poništeno,
    poništen, tühistatud, anuliuota, anulēts, dibatalkan, аннулирован, аннулировано, отменен, отменена, отменено,
    анульовано, скасовано, анулирана, ακυρώθηκε, ακυρωμένο, άκυρο, 無効, 取消済, 作废, 已作废, 作廢, 已取消, 취소됨, 무효, ยกเลิก,
    đã hủy, ملغاة, ملغى, מבוטל, מבוטלת
  draft: >-
    draft, entwurf, brouillon, borrador, bozza, rascunho, utkast, udkast, kladde, luonnos, wersja robocza, szkic,
    piszkozat, tervezet, ciornă, taslak, nacrt, osnutek, mustand, juodraštis, melnraksts, draf, черновик, чернетка,
    чернова, προσχέδιο, πρόχειρο, 下書き, ドラフト, 草稿, 초안, ฉบับร่าง, bản nháp, مسودة, טיוטה, projet de facture,
    rechnungsvorschau, invoice preview, voorlopige factuur, projekt faktury, návrh faktury
  declined: >-
    declined, decline, not approved, not authorised, not authorized, do not honour, do not honor,
    insufficient funds, abgelehnt, nicht genehmigt, zahlung nicht erfolgt, keine zahlung erfolgt,
    zahlung nicht möglich, refusée, abandon débit, non autorisé, non autorisée, geweigerd, niet geslaagd,
    niet akkoord, denegada, denegado, rechazada, rechazado, declinada, declinado, no autorizada, no autorizado,
    no aprobada, fondos insuficientes, negata, negato, rifiutata, rifiutato, non autorizzata, non eseguita,
    recusada, recusado, negada, não autorizada, não autorizado, não aprovada, nekad, nekat, medges ej, avvisad,
    afvist, avvist, hylätty, odmowa, odrzucona, odrzucono, zamítnuto, zamítnuta, zamietnutá, elutasítva, respinsă,
    refuzată, reddedildi, onaylanmadı, odbijeno, odbijena, zavrnjeno, tagasi lükatud, atmesta, noraidīts, ditolak,
    отказ, отказано, отклонено, отклонена, відхилено, відмова, απορρίφθηκε, 取引不成立, 交易失败, 支付失败, 交易失敗, 승인거절, 결제실패,
    ถูกปฏิเสธ, bị từ chối, مرفوضة, נדחתה
  hold: >-
    preauth, preauthorisation, preauthorization, preauthorised amount, preauthorized amount, authorisation only,
    authorization only, auth only, authorisation hold, authorization hold, deposit hold, security hold, card hold,
    temporary hold, temporary authorization, temporary authorisation, pending authorization, pending authorisation,
    amount held, vorautorisierung, vorautorisation, préautorisation, empreinte bancaire, preautorisatie,
    preautorización, preautorizzazione, pré-autorização, förauktorisation, förhandsauktorisering,
    forhåndsgodkendelse, forhåndsautorisasjon, katevaraus, preautoryzacja, blokada środków, předautorizace,
    predautorizácia, előengedélyezés, preautorizare, ön provizyon, predautorizacija, pra otorisasi, предавторизация,
    преавторизация, передавторизація, προέγκριση, 仮売上, 预授权, 預授權, 가승인
  credit_note: >-
    refund, returns receipt, sales return, merchandise return, customer return, retoure, warenrückgabe,
    warenrücknahme, erstattung, rückerstattung, rückzahlung, remboursement, retour marchandise, terugbetaling,
    restitutie, devolución, reembolso, rimborso, reso merce, devolução, återköp, återbetalning, refusjon,
    tilbagebetaling, hyvitys, zwrot towaru, vratka, vrácení zboží, visszatérítés, visszáru, rambursare, povrat,
    vračilo, tagasimakse, grąžinimas, atmaksa, pengembalian dana, bayaran balik, возврат, возврат прихода,
    повернення, επιστροφή χρημάτων, 返品, 返金, 退款, 退货, 退貨, 환불, 반품, คืนเงิน, hoàn tiền, استرداد, זיכוי
  # Said of a purchase, whose document still shows what was paid.
  refunded: >-
    refunded, amount credited, total credited, erstattet, rückerstattet, zurückerstattet, remboursé, remboursée,
    terugbetaald, reembolsado, reembolsada, rimborsato, rimborsata, återbetald, refunderet, refundert, zwrócono
  # A slip with this title is void, but an invoice with it is reversed by a credit note.
  reversal: >-
    storno, stornierung, reversal, annulation, annulering, anulación, annullo, annullamento, anulação, estorno,
    cancelamento, makulering, annullering, mitätöinti, unieważnienie, sztornó, stornare, iptal, pembatalan, отмена,
    сторно, скасування, ακύρωση, 取消, 撤销, 승인취소
  # These mean declined only when they are said of a payment.
  failed: >-
    failed, failure, unsuccessful, not successful, rejected, denied, refused, aborted, not completed, not processed,
    did not go through, didn't go through, could not be processed, couldn't be processed, could not be completed,
    timed out, fehlgeschlagen, fehlgeschlagene, abgebrochen, abbruch, nicht erfolgreich, nicht erfolgt, échoué,
    échouée, échec, abandonnée, non aboutie, n'a pas abouti, mislukt, mislukte, afgebroken, niet gelukt, fallido,
    fallida, fallado, no realizada, fallito, fallita, non riuscito, non riuscita, interrotta, falhou, falha,
    não efetuada, misslyckades, misslyckad, avbruten, avbrutet, mislykkedes, mislyktes, afbrudt, avbrutt,
    epäonnistui, keskeytetty, nieudana, nie powiodła się, przerwana, se nezdařila, neúspěšná, sikertelen, eșuată,
    başarısız, neuspješna, gagal, не прошла, не выполнена, απέτυχε, 失敗, 失败, 실패, thất bại
  # Besides the titles of titles.yaml.
  document: >-
    document, slip, voucher, ticket, inv, beleg, bon, dokument, documento, comprobante, comprovante, cupom, nf-e,
    nfc-e, nfs-e, cfdi, doklad, faturası, factură
  payment: >-
    payment, transaction, trans, txn, tran, sale, purchase, charge, card, credit card, debit card, debit, credit,
    visa, mastercard, maestro, amex, girocard, eftpos, authorisation, authorization, order, booking, reservation,
    boeking, reserva, prenotazione, zahlung, kartenzahlung, vorgang, transaktion, buchung, karte, kreditkarte, kauf,
    verkauf, autorisierung, bestellung, paiement, opération, carte, carte bancaire, cb, vente, achat, commande,
    betaling, transactie, kaart, pinpas, aankoop, verkoop, bestelling, pago, cobro, operación, transacción, tarjeta,
    venta, compra, pedido, pagamento, transazione, operazione, carta, vendita, acquisto, ordine, transação,
    operação, cartão, venda, betalning, köp, køb, kjøp, kort, transaksjon, maksu, tapahtuma, płatność, transakcja,
    transakcji, sprzedaż, platba, transakce, transakcia, fizetés, tranzakció, plata, tranzacție, ödeme, işlem,
    satış, transakcija, transaksi, pembayaran, оплата, операция, платеж, операція, συναλλαγή, πληρωμή, 決済, 取引, 支払い,
    交易, 消费, 결제, 거래, giao dịch, thanh toán
  # A field whose value is the status.
  status: >-
    status, state, result, response, outcome, type, ergebnis, typ, statut, état, résultat, resultaat, estado,
    estatus, resultado, tipo, stato, esito, situação, tila, stan, stav, állapot, stare, durum, статус, κατάσταση,
    状态, 状態, 상태
  # A text with one of these is about what may happen, or about something else.
  condition: >-
    if, unless, when, whenever, where, after, until, should, in case, in the event, once, without, falls, wenn,
    sofern, sollte, sollten, sobald, ohne, si, s'il, en cas, lorsque, sauf, sans, indien, als, wanneer, tenzij,
    zonder, en caso, cuando, salvo, sin, qualora, in caso, quando, senza, caso, sem, hvis, jos, jeśli, jeżeli,
    pokud, dacă, если
  policy: >-
    policy, policies, terms, conditions, fee, fees, within, days, request, requested, form, reason, method,
    tax free, tax refund, vat refund, gebühr, gebühren, bedingungen, innerhalb, tage, tagen, grund, zahlungsart,
    pfand, leergut, frais, politique, jours, motif, mode, consigne, kosten, voorwaarden, beleid, binnen, dagen,
    reden, statiegeld, política, condiciones, días, motivo, gastos, condizioni, entro, giorni, causale, taxa, prazo,
    forma de pago, contra reembolso, bon retour, return ticket, ticket retour, retour ticket, authorised signature,
    authorized signature, authorised signatory, authorized signatory, authorised dealer, authorized dealer,
    cards accepted
  replaces: >-
    replaces, supersedes, in place of, ersetzt, remplace, annule et remplace, annule la facture, vervangt,
    sustituye, reemplaza, sostituisce, substitui, ersätter, erstatter, korvaa, zastępuje, nahrazuje
  approved: >-
    approved, accepted, successful, authorised, authorized, completion, completed, paid, zahlung erfolgt, genehmigt,
    erfolgreich, bezahlt, accepté, acceptée, approuvé, approuvée, payé, akkoord, geslaagd, betaald, u heeft betaald,
    aprobada, aprobado, autorizada, aceptada, pagado, eseguita, approvata, autorizzata, pagato, aprovada, aprovado,
    godkänd, godkänt, godkendt, godkjent, hyväksytty, zaakceptowana, schváleno, elfogadva, aprobată, onaylandı,
    odobreno, одобрено, схвалено, εγκρίθηκε

# The small words between the terms.
links:
  this: >-
    this, diese, dieser, dieses, cette, ce, la présente, deze, dit, esta, este, la presente, questa, questo, denna,
    detta, denne, dette, tämä, niniejsza, ta, tato, tento, ez a, această, bu, этот, данный, 本, この
  your: >-
    your, ihre, ihr, deine, votre, uw, je, jouw, su, tu, tuo, tua, suo, sua, seu, din, ditt, twoja, vaše, ваш, ваша
  is: >-
    is, was, has been, has, have been, ist, wurde, wird hiermit, est, a été, a, werd, es, ha sido, ha, fue, fue un,
    está, queda, è, è stata, è stato, foi, é, är, har, er, ble, blev, on, została, został, jest, byla, byl, a fost,
    был
  joining: >-
    the, an, of, for, der, die, das, ein, vom, zu, zur, le, la, un, de, du, het, een, van, op, el, del, il, di,
    della, per, do, da
  filler: >-
    only, now, hereby, just, still, fully, partially, partly, copy, customer copy, merchant copy, customer,
    original, duplicate, nr, number, #, total, amount, issued, processed, confirmation, sorry, nur, leider, hiermit,
    teilweise, worden, am, nummer, kopie, betrag, summe, kunden, d, numéro, montant, client, partiellement, bedrag,
    totaal, número, importe, parcialmente, emesso per, importo, totale, o, valor, fwd, fw, re, aw, wg, tr
  # A line that ends in one of these runs on in the next.
  open: >-
    no, not, non, or, and, any, never, kein, keine, nicht, oder, und, ni, pas de, ou, et, aucun, geen, niet, en, y,
    não, nessun, senza

# Whole statements.
sentences:
  declined: >-
    could not charge your, couldn't charge your, unable to charge your, weren't able to charge,
    were not able to charge, could not process your payment, couldn't process your payment,
    unable to process your payment, could not take your payment, unable to take payment,
    could not collect your payment, unable to collect your payment, konnten ihre zahlung nicht,
    zahlung konnte nicht, konnten ihre karte nicht, karte konnte nicht belastet, pas pu débiter,
    pas pu traiter votre paiement, impossible de traiter votre paiement, konden uw betaling niet,
    konden je betaling niet, betaling kon niet, no pudimos procesar, no hemos podido procesar, no pudimos cobrar,
    no hemos podido cobrar, no se pudo procesar, non siamo riusciti ad addebitare,
    impossibile elaborare il pagamento, pagamento non è andato a buon fine, não foi possível processar,
    não foi possível cobrar, não conseguimos processar
  hold: >-
    this is not a charge, this is a temporary hold, this is only a hold, this is a hold, this is a preauthorisation,
    this is a preauthorization, placed a hold on your card, placed a temporary hold, dies ist keine abbuchung,
    dies ist keine belastung, betrag wurde reserviert, ceci n'est pas un débit, dit is geen afschrijving,
    esto no es un cargo, no es un cobro, non è un addebito, não é uma cobrança
  draft: >-
    you have not been charged yet, you haven't been charged yet, you will not be charged until,
    this is a draft, this is only a draft, dies ist ein entwurf, dies ist nur ein entwurf, ceci est un brouillon,
    dit is een concept, esto es un borrador, questa è una bozza, isto é um rascunho,
    invoice has not been finalized, invoice has not been finalised, invoice is not final, upcoming invoice preview,
    bozza non valida, borrador sin validez, brouillon sans valeur, rascunho sem valor, entwurf nicht zahlen,
    concept niet betalen
  void: >-
    we have cancelled this invoice, we have canceled this invoice, we have voided this invoice,
    stornieren wir diese rechnung,
    transaction voided by, sale voided by, transaction cancelled by, transaction canceled by, vorgang storniert durch,
    bon storniert durch, transaction annulée par, transactie geannuleerd door, transacción anulada por,
    transazione annullata da, transação anulada por
  refunded: >-
    we have refunded, we've refunded, we have issued a refund, we've issued a refund, we have processed your refund

# Words with another common meaning. One is plain on a page with a word of `plain_with`, and means nothing on a page
# with a word of `never_with`. On other pages it is a `doubt`, or is ignored, unless its place makes it plain.
ambiguous:
  - type: draft
    words: concept
    plain_with: factuur, factuurnummer, factuurdatum, conceptfactuur
  - type: draft
    words: >-
      preview, provisional, vorschau, vorläufig, vorläufige, provisoire, voorlopig, provvisoria, provisória,
      koncept, specimen, not final
    doubt: true
  - type: credit_note
    words: return, retour, retur, rückgabe, reso, zwrot, iade, palautus, επιστροφή
    doubt: true
    plain_with: documento commerciale, scontrino, paragon, fiş, original receipt, original transaction, retourbon
    never_with: >-
      adult, class, train, rail, railway, bus, ferry, flight, fare, outward, outbound, departure, passenger,
      journey, pick up, rental, postage, usps, aller, classe, billet, trajet, départ, voyageur, enkele reis, klas,
      klasse, trein, reis, vertrek, hinfahrt, fahrkarte, abfahrt, abholung, anmietung, tur, biljett, billett, pfand,
      leergut, statiegeld, emballage, consigne, pant
  # In much of Latin America this means paid.
  - type: void
    words: cancelado, cancelada
    doubt: true
    plain_with: cnpj, cpf, nota fiscal, nf-e, danfe, fatura, contribuinte, cfdi, rfc, folio fiscal
    never_with: >-
      ruc, nit, rut, rif, rnc, rtn, cuit, igv, sunat, dian, sii, itbis, itbms, boleta, soles, perú, lima, colombia,
      bogotá, chile, ecuador, bolivia, venezuela, paraguay, uruguay, argentina, guatemala, costa rica, panamá,
      honduras, nicaragua, el salvador, cop, clp, pen
  - type: void
    words: ungültig, ongeldig, nulo, nula, nulla, nullo, batal
    doubt: true
  - type: declined
    words: refusé, abandon, abbruch, abgebrochen, afgebroken, denied, aborted
    plain_with: >-
      carte bancaire, cb, ticket client, sans contact, paiement, kundenbeleg, kartenzahlung, girocard, terminal,
      visa, mastercard, maestro
    never_with: water, sewer, waste, claim, patient
  - type: hold
    words: hold, on hold
    doubt: true
  - type: hold
    words: reservierung, reservering, reservasjon
    plain_with: kundenbeleg, händlerbeleg, terminal, kaarthouder

# Signs on a page, wherever they stand.
signs:
  # Of a bill that calls itself a statement.
  billing: >-
    current charges, new charges, charges this period, charges for this period, this month's charges,
    monthly charges, billing period, bill period, billing cycle, service period, service address, meter reading,
    kwh, therms, your bill, date of service, dates of service, service date, patient, abrechnungszeitraum,
    zählerstand, verbrauch, période de facturation, consommation, verbruik, periodo de facturación,
    periodo facturado, consumo, cargos del mes, periodo di fatturazione, período de faturação
  # Of a list of other documents, or of a bank's statement.
  ledger: >-
    opening balance, closing balance, beginning balance, ending balance, minimum payment, credit limit, withdrawals,
    remittance advice, bank statement, open items, outstanding invoices, unpaid invoices, explanation of benefits,
    offene posten, kontostand, anfangssaldo, endsaldo, saldenbestätigung, zahlungsavis, solde initial, beginsaldo,
    saldo inicial, pago mínimo, saldo iniziale
  # Of another paper with a date and a total.
  other: >-
    payslip, pay stub, payroll, net pay, gross pay, price list, budget, expense report, expense claim, timesheet,
    agreement, contract, tax return, shopping cart, basket, gehaltsabrechnung, lohnabrechnung, preisliste, vertrag,
    warenkorb, bulletin de paie, bulletin de salaire, contrat, panier, loonstrook, prijslijst, nómina, contrato,
    busta paga, listino, contratto
  # Of a charge for cancelling.
  fee: >-
    cancellation fee, cancellation charge, cancelation fee, late cancellation, no show, stornogebühr,
    stornogebühren, stornokosten, stornierungsgebühr, frais d'annulation, annuleringskosten, gastos de cancelación,
    tarifa de cancelación, penale di cancellazione, taxa de cancelamento
  # Of a charge that follows a hold.
  completion: completion, sale complete, sale completed, final amount, abschluss, buchung reservierung
  fuel: gallons, gal, litres, liters, liter, price/gal, unleaded, diesel
  tip: tip, gratuity, trinkgeld, pourboire, fooi, propina, mancia, gorjeta
