# What a document says of other documents. A phrase that is in several lists has the tag of the first.
# Only a text with one of the `cues` is read word by word.
cues:
  replaced_by: >-
    replaced by, replaced with, superseded by, superceded by, reissued as, ersetzt durch, remplacée par, remplacé par,
    vervangen door, sustituida por, reemplazada por, substituïda per, sostituita da, sostituita dalla,
    substituída por, substituída pela, ersatt av, ersatts av, erstattet af, erstattet av, korvattu laskulla,
    zastąpiona przez, zastąpiona fakturą, nahrazena fakturou, înlocuită cu, înlocuită de
  replaces: >-
    replaces, replacing, to replace, supersedes, supercedes, superseding, in place of, takes the place of, in lieu of,
    replacement for, replacement of, in replacement of, reissue of, corrected version of, revised version of,
    amended version of, updated version of, ersetzt, ersetzen, ersatz für, ersatzrechnung für, ersatzrechnung zu,
    ersatzrechnung zur, anstelle, an die stelle, neuausstellung der, korrigierte fassung der, remplace, remplaçant,
    en remplacement de, se substitue à, vervangt, ter vervanging van, in de plaats van, in plaats van, sustituye,
    reemplaza, en sustitución de, en reemplazo de, sustitutiva de, substitueix, sostituisce, in sostituzione,
    substitui, em substituição, ersätter, erstatter, træder i stedet for, korvaa, kemur í stað, asendab, aizstāj,
    pakeičia, zastępuje, nahrazuje, nahrádza, înlocuiește, zamjenjuje, zamenjuje, nadomešča, helyettesíti,
    menggantikan, thay thế cho, thay thế, αντικαθιστά, заменяет, взамен, замінює, заменя, ออกแทน, تحل محل, מחליפה את,
    替代, 取代, 替换
  # As `replaces`, but after the number.
  instead: yerine, helyett, helyébe, の差し替え, の差替, に代わる, を差し替え, 대체
  replaced: >-
    replaced, superseded, superceded, ersetzte, remplacée, vervangen, sustituida, reemplazada, sostituita, substituída
  # These leave open whether the whole of the other invoice is undone.
  corrects: >-
    corrects, amends, revises, correcting, amending, correction of, correction to, amendment to, amendment of,
    revision of, cancels, voids, disregard, ignore, korrektur zu, korrektur zur, korrektur der, berichtigung der,
    berichtigung zur, annule, rectifie, corrige, corrigeert, correctie op, annuleert, anula, rectifica, annulla,
    rettifica, retifica, korrigerar, annullerer, makulerar, anuluje, koryguje
  # A credit note has these titles too.
  correction_note: >-
    rechnungskorrektur, korrekturrechnung, factura rectificativa, fatura retificativa, faktura korygująca,
    korekta faktury, opravný daňový doklad
  # It may bill the whole again, or only the difference.
  corrective: >-
    corrective invoice, correction invoice, invoice correction, adjustment invoice, rechnungsberichtigung,
    rechnung korrektur, invoice amendment,
    berichtigungsrechnung, facture rectificative, facture corrective, correctiefactuur, fattura rettificativa,
    fattura di rettifica, opravná faktura, helyesbítő számla, módosító számla, korjauslasku, düzeltme faturası,
    корректировочный счет-фактура
  corrected_invoice: >-
    invoice rev, updated invoice, replacement invoice, replacement tax invoice, substitute invoice, ersatzrechnung,
    aktualisierte rechnung, facture de remplacement, vervangende factuur, aangepaste factuur, factura sustitutiva,
    fattura sostitutiva, fatura de substituição, ersättningsfaktura, erstatningsfaktura, korvaava lasku,
    faktur pengganti, faktur pajak pengganti, hóa đơn thay thế, 訂正請求書, 修正請求書, 更正发票, 수정세금계산서
  corrected: >-
    amended, corrected, revised, reissued, reissue, revision, korrigiert, korrigierte, berichtigt, berichtigte,
    geänderte, überarbeitete, neuausstellung, corrigée, rectifiée, modifiée, révisée, rééditée, gecorrigeerd,
    gecorrigeerde, herziene, herzien, gewijzigde, corregida, rectificada, modificada, reemitida, corretta,
    rettificata, riemessa, corrigida, retificada, korrigerad, rättad, reviderad, korrigeret, rettet, revideret,
    korrigert, revidert, korjattu, oikaistu, leiðréttur, parandatud, labots, patikslinta, poprawiona, skorygowana,
    opravená, javított, corectată, ispravljeni, popravljeni, düzeltilmiş, revisi, dipinda, διορθωμένο, исправленный,
    виправлений, коригирана, ฉบับแก้ไข, معدلة, מתוקנת, 訂正版, 修正版, 改訂版, 再発行, 更正, 수정
  original_invoice: >-
    original invoice, original tax invoice, ursprungsrechnung, ursprungsbeleg,
    originalrechnung, ursprüngliche rechnung,
    ursprünglichen rechnung, facture d'origine, facture initiale, facture originale, oorspronkelijke factuur,
    originele factuur, factura original, fattura originale, fattura originaria, fatura original, ursprungsfaktura,
    ursprunglig faktura, oprindelig faktura, opprinnelig faktura, alkuperäinen lasku, faktura pierwotna,
    původní faktura, eredeti számla
  final_invoice: >-
    final invoice, balance invoice, schlussrechnung, endrechnung, facture de solde, facture finale, facture définitive,
    eindfactuur, slotfactuur, factura final, fattura di saldo, fattura a saldo, fatura final, slutfaktura,
    sluttfaktura, loppulasku, faktura końcowa, konečná faktura, végszámla
  advance_invoice: >-
    anzahlungsrechnung, anzahlungsrechnungen, abschlagsrechnung, abschlagsrechnungen, akontorechnung,
    vorauszahlungsrechnung, vorschussrechnung, vorausrechnung, voorschotfactuur, voorschotnota, aanbetalingsfactuur,
    förskottsfaktura, acontofaktura, forudfaktura, forskuddsfaktura, akontofaktura, ennakkolasku, ettemaksuarve,
    faktura zaliczkowa, faktury zaliczkowej, előlegszámla, avansni račun, račun za predujam, avansa rēķins,
    avans faturası, daňový doklad k přijaté platbě, авансовый счет, 前払請求書, 前受金請求書, 预付款发票
  # Deposits that are no part of a price.
  security: >-
    security deposit, damage deposit, refundable deposit, bottle deposit, can deposit, container deposit,
    keg deposit, key deposit, tenancy deposit, rent deposit, rental deposit, direct deposit, bank deposit,
    deposit return, ritenuta d'acconto
  advance: >-
    deposit, deposits, advance, advance payment, advance payments, prepayment, prepayments, down payment,
    payment on account, payments on account, paid on account, paid in advance, previously invoiced, already invoiced,
    previously billed, already billed, invoiced to date, anzahlung, anzahlungen, abschlagszahlung, abschlagszahlungen,
    vorauszahlung, vorauszahlungen, akontozahlung, akonto, a conto, vorschuss, bereits berechnet, acompte, acomptes,
    arrhes, déjà facturé, aanbetaling, aanbetaald, voorschot, vooruitbetaling, reeds gefactureerd, anticipo, anticipos,
    pago a cuenta, entrega a cuenta, bestreta, acconto, acconti, caparra, adiantamento, förskott, handpenning,
    forudbetaling, forskudd, ennakko, ennakkomaksu, ettemaks, zaliczka, zaliczki, záloha, zálohy, előleg, avans,
    predujam, uang muka, προκαταβολή, аванс, предоплата, 前受金, 前払金, 预付款, 선금
  less: >-
    less, minus, deducted, deduct, deduction, abzüglich, abzgl, déduit, déduction, à déduire, moins, menos,
    a deducir, meno, dedotto, detratto, avgår, fratrukket
  self_billed: >-
    self billing, self billed, self bill, recipient created, buyer created, rcti, gutschriftverfahren,
    gutschriftsverfahren, abrechnungsgutschrift, autofacturation, autofacture, factuur uitgereikt door afnemer,
    facturación por el destinatario, facturación por destinatario, autofactura, autofacturación, autofatturazione,
    autofaturação, autofacturação, självfakturering, självfaktura, selvfakturering, egenfakturering, itselaskutus,
    samofakturowanie, vystaveno zákazníkem, vyhotovenie faktúry odberateľom, önszámlázás, autofactură,
    samoizdavanje računa, samofakturiranje, αυτοτιμολόγηση
  by_law: gutschrift gemäß, gutschrift gem, gutschrift nach, gutschrift im sinne, gutschrift i.s.d.
  confirmation: >-
    payment confirmation, confirmation of payment, payment receipt, receipt of payment, receipt for payment,
    payment acknowledgement, payment acknowledgment, zahlungsbestätigung, zahlungseingangsbestätigung,
    zahlungsquittung, zahlungsbeleg, confirmation de paiement, reçu de paiement, attestation de paiement,
    betalingsbevestiging, betaalbevestiging, betalingsbewijs, betaalbewijs, confirmación de pago, comprobante de pago,
    justificante de pago, recibo de pago, conferma di pagamento, conferma del pagamento, ricevuta di pagamento,
    quietanza, confirmação de pagamento, comprovativo de pagamento, comprovante de pagamento, recibo de pagamento,
    betalningsbekräftelse, betalingsbekræftelse, betalingsbekreftelse, betalingskvittering, maksuvahvistus,
    potwierdzenie płatności, potwierdzenie wpłaty, potwierdzenie zapłaty, potvrzení o platbě, potvrzení platby,
    fizetési visszaigazolás, confirmare de plată, ödeme onayı, подтверждение оплаты, 入金確認, 付款确认
  received: >-
    payment received, payment successful, payment was successful, payment has been received, received your payment,
    received payment, received with thanks, thank you for your payment, thanks for your payment, thanks for paying,
    has been paid, wurde bezahlt, a été payée, a été réglée, ha sido pagada, è stata pagata,
    confirm receipt of, acknowledge receipt of, you paid, zahlung erhalten, zahlung eingegangen, zahlungseingang,
    dank für ihre zahlung, danke für ihre zahlung, dankend erhalten, paiement reçu, reçu votre paiement,
    reçu votre règlement, merci pour votre paiement, betaling ontvangen, bedankt voor uw betaling,
    bedankt voor je betaling, pago recibido, recibido su pago, recibido tu pago, gracias por su pago,
    pagamento ricevuto, ricevuto il pagamento, ricevuto il suo pagamento, pagamento recebido, recebemos o seu pagamento,
    betalning mottagen, tack för din betalning, betaling modtaget, betaling mottatt, maksu vastaanotettu,
    otrzymaliśmy płatność, platba přijata
  reference: >-
    payment reference, payment ref, pay ref, creditor reference, structured reference, remittance reference,
    transfer reference, bank reference, bacs reference, bacs ref, reference for payment, qr reference,
    verwendungszweck, zahlungsreferenz, zahlungszweck, zahlungsgrund, kassenzeichen, buchungszeichen, qr referenz,
    esr referenz, référence de paiement, référence du paiement, référence à rappeler, référence de virement,
    référence du virement, libellé du virement, communication structurée, betalingskenmerk, betaalkenmerk,
    betalingsreferentie, gestructureerde mededeling, referencia de pago, concepto de la transferencia,
    causale del bonifico, causale bonifico, causale di pagamento, riferimento di pagamento, referência de pagamento,
    referência para pagamento, betalningsreferens, betalingsreference, betalingsreferanse, betalings id, viitenumero,
    maksuviite, viitenumber, tytuł przelewu, tytuł płatności, variabilní symbol, variabilný symbol, var symbol,
    variable symbol, közlemény, poziv na broj, sklic, mokėjimo paskirtis
  # Its value is all digits.
  short_reference: kid, kidnummer, kidnr, ocr, ocrnummer, ocrnr, esr
  mandate: >-
    mandate reference, mandate ref, mandate id, direct debit reference, mandatsreferenz, mandatsreferenznummer,
    référence unique de mandat, référence du mandat, référence de mandat, machtigingskenmerk, mandaatreferentie,
    kenmerk machtiging, referencia del mandato, riferimento mandato, codice mandato
  # These name a payment's reference only where the text is about paying.
  bare_reference: >-
    reference, ref, referenz, référence, referentie, kenmerk, mededeling, communication, referencia, riferimento,
    causale, referens, viite, tytułem
  quote: quote, quoting, unter angabe, onder vermelding van, o.v.v., en rappelant, en indiquant, indicando

words:
  negation: >-
    not, never, doesn't, nor, nicht, kein, keine, ne, pas, niet, geen, non, não, no sustituye, no reemplaza, no anula,
    nie, inte, ej, ikke, ei, nem, nu, не, δεν, tidak, không, 不
  # Of what may happen, or holds for every invoice.
  general: >-
    will, would, may, can, must, shall, any, all, every, each, alle, sämtliche, jede, etwaige, kann, toute, toutes,
    peut, sera, elke, cualquier, todas, qualsiasi, ogni, tutte
  partly: in part, partly, partially, teilweise, partiellement, en partie, gedeeltelijk, parcialmente, parzialmente
  only_difference: >-
    only the difference, difference only, for the difference, bills the difference, in addition to invoice,
    in addition to the original, remains payable, remains valid, supplementary invoice, nur die differenz,
    nachberechnung, bleibt gültig, facture complémentaire, uniquement la différence, aanvullende factuur,
    alleen het verschil, por diferencias, factura complementaria, fattura integrativa
  difference: >-
    difference, undercharge, undercharged, underbilled, shortfall, additional amount, additional charge, differenz,
    differenzbetrag, nachbelastung, complément, écart, verschil, diferencia, differenza, diferença, różnica, rozdíl,
    mellanskillnad, erotus
  this: >-
    this one, the present, vorliegende, présente, presente, niniejsza, ta faktura, aquesta, þessi, see, šis, ši, táto,
    ovaj, ini, này, το παρόν, цей, тази, هذه
  version: >-
    version, issue, fassung, versie, versión, versione, versão, wersja
  earlier: >-
    previous, previously, earlier, prior, last, vorherige, vorige, bisherige, frühere, précédente, eerdere, eerder,
    anterior, precedente, tidigare, tidligere, aiemman, poprzednią
  invoice: >-
    invoices, bill, rechnungen, factures, facturen, facturas, fatture, faturas, fakturan, fakturaen, fakturor,
    fakturę, fakturze, faktur, faktúru, faktuře, laskua, laskulle, számlát, számlához, facturii, faturanın, rēķinu,
    sąskaitą, счета, счету, рахунку, фактурата
  document: document, dokument, beleg, documento
  by: durch
  and: and, und, et, en, y, e, och, og, ja, oraz, i, și, és
  # Of a deposit that is yet to be paid.
  requested: >-
    required, requested, payable, due, to pay, to be paid, on order, on acceptance, on booking, fällig, zu zahlen,
    zahlbar, bei auftrag, à verser, à payer, demandé, à la commande, te betalen, a pagar, da versare
  # Of the rest, where the deposit is yet to be paid.
  later: on completion, upon completion, on delivery, upon delivery, bei lieferung, nach fertigstellung, à la livraison
  cancelled: >-
    cancelled, canceled, void, voided, withdrawn, storniert, ungültig, annulée, geannuleerd, vervalt, anulada, annullata
  paying: >-
    pay, paying, payment, payments, transfer, remittance, bacs, bpay, biller code, zahlung, zahlungen, überweisen,
    überweisung, paiement, règlement, virement, betaling, betalen, over te maken, pago, transferencia, pagamento,
    bonifico, betalning, przelew
  filler: >-
    the, a, an, as, our, my, your, it, which, that, of, for, to, from, with, on, dated, issued, sent, hereby, now, please,
    note, original, incorrect, wrong, erroneous, tax, vat, sales, copy, status, numbers, nos, in full, use, der, die,
    das, den, unsere, unserer, meine, ihre, sie, vom, zu, zur, für, mit, hiermit, wird, tritt, ursprüngliche,
    fehlerhafte, bitte, la, le, l, d, de, du, notre, elle, celle, émise, en date du, het, onze, van, d.d., voor, el, al,
    nuestra, con, de fecha, emitida, il, del, della, di, ns, nostra, emessa, da, nossa, à, vår, vores, fra, af, av, z dnia,
    ze dne, numaralı, nolu, számú, számlaszám, το, την, numerem, st, nd, rd, th,
    we, wir, nous, nb, para, su, sua, votre, uw

# The labels of the parties to a self-billed invoice that say who sells, as "from" and "to" do not.
parties:
  seller: >-
    supplier, seller, vendor, sold by, provider, contractor, subcontractor, payee, lieferant, verkäufer, leistender,
    leistungserbringer, auftragnehmer, gutschriftsempfänger, fournisseur, vendeur, prestataire, leverancier, verkoper,
    proveedor, vendedor, fornitore, cedente, fornecedor, leverantör, säljare, sælger, selger, myyjä, sprzedawca,
    dodavatel, eladó
  buyer: >-
    customer, buyer, purchaser, client, bill to, billed to, invoice to, sold to, kunde, käufer, leistungsempfänger,
    auftraggeber, acheteur, afnemer, klant, cliente, cessionario, köpare, ostaja, nabywca, odběratel, vevő
  # The credit note's title that is also the legal name of a self-billed invoice.
  title: gutschrift
