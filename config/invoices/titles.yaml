# Document titles, by document type.
invoice: >-
  invoice, tax invoice, vat invoice, commercial invoice, sales invoice, simplified tax invoice, gst invoice, bill,
  debit note, billing statement, rechnung, handelsrechnung, schlussrechnung, teilrechnung, abschlagsrechnung,
  abrechnung, honorarnote, facture, note d'honoraires, factuur, factura, fattura, parcella, fatura, faktura, faktura
  vat, faktúra, daňový doklad, lasku, számla, račun, arve, sąskaita faktūra, rēķins, invois, faktur, nota fiscal,
  danfe, счет, счет-фактура, рахунок, фактура, τιμολόγιο, 請求書, 发票, 發票, 세금계산서, 청구서, ใบกำกับภาษี, hóa đơn, فاتورة,
  חשבונית, счет на оплату, рахунок на оплату, τιμολόγιο παροχής υπηρεσιών, τιμολόγιο πώλησης, fee note, reikningur,
  anfoneb, faturë
credit_note: >-
  credit note, credit memo, credit memorandum, credit invoice, tax credit note, adjustment note, refund receipt,
  gutschrift, rechnungskorrektur, korrekturrechnung, stornorechnung, avoir, facture d'avoir, note de crédit,
  creditnota, creditfactuur, nota de crédito, factura rectificativa, nota de abono, factura de abono,
  nota di credito, nota di accredito, kreditnota, kreditfaktura, hyvityslasku, faktura korygująca, dobropis,
  opravný daňový doklad, jóváíró számla, iade faturası, nota kredit, πιστωτικό τιμολόγιο, cancellation invoice,
  rechnungsstorno, gutschriftsbeleg, gutschriftbeleg, facture d'annulation, fatura retificativa,
  nota de devolução, nota de devolución, korekta faktury, sztornó számla, factura storno, storno faktura, storno račun,
  kreeditarve, kreditinė sąskaita, kredītrēķins, кредитно известие, 红字发票, ใบลดหนี้, إشعار دائن, חשבונית זיכוי
receipt: >-
  receipt, sales receipt, official receipt, payment receipt, cash receipt, cash bill, cash sale, cash sales,
  guest check, quittung, kassenbon, kassenbeleg, kassenzettel, kundenbeleg, zahlungsbeleg, bewirtungsbeleg, reçu,
  ticket de caisse, kassabon, kwitantie, recibo, factura simplificada, fatura simplificada, boleta, ricevuta,
  scontrino, documento commerciale, cupom fiscal, kvitto, kvittering, kuitti, paragon, paragon fiskalny, účtenka,
  nyugta, bon fiscal, fiş, resit, struk, кассовый чек, απόδειξη, 領収書, 領収証, レシート, 收据, 收據, 영수증, ใบเสร็จรับเงิน
reminder: >-
  reminder, payment reminder, overdue notice, past due notice, final notice, final demand, dunning notice, dunning
  letter, overdue invoice, mahnung, zahlungserinnerung, rappel de paiement, lettre de rappel, relance, lettre de
  relance, mise en demeure, herinnering, betalingsherinnering, aanmaning, recordatorio de pago, aviso de impago,
  sollecito, sollecito di pagamento, lembrete de pagamento, påminnelse, betalningspåminnelse, rykker, purring,
  maksumuistutus, wezwanie do zapłaty, upomínka, fizetési felszólítás, 督促状, second notice, payment overdue, overdue
  payment, overdue account, late payment notice, demand for payment, collection notice, erinnerung, mahnschreiben,
  rappel, recordatorio, przypomnienie o płatności, betalingspåmindelse, inkassovarsel
statement: >-
  statement, statement of account, statement of accounts, account statement, customer statement, bank statement,
  remittance advice, kontoauszug, offene posten, saldenbestätigung, zahlungsavis, relevé de compte,
  rekeningoverzicht, rekeningafschrift, estado de cuenta, extracto de cuenta, estratto conto, extrato,
  kontoutdrag, kontoudtog, tiliote, wyciąg, výpis z účtu
quote: >-
  quote, quotation, estimate, price quote, cost estimate, offer, proposal, angebot, offerte, kostenvoranschlag,
  devis, offre de prix, prijsopgave, presupuesto, cotización, preventivo, offerta, orçamento, offert, tilbud,
  tarjous, oferta, cenová nabídka, árajánlat, teklif, sebut harga, 見積書, 报价单, 견적서
proforma: >-
  proforma, proforma invoice, proforma rechnung, facture proforma, factura proforma, fattura proforma,
  fatura proforma, faktura proforma, proforma factuur, zálohová faktura, díjbekérő
order: >-
  purchase order, order confirmation, order acknowledgement, sales order, auftragsbestätigung, bestellbestätigung,
  bestellung, bon de commande, confirmation de commande, orderbevestiging, orden de compra, confirmación de pedido,
  conferma d'ordine, orderbekräftelse, 注文書, 発注書
delivery_note: >-
  delivery note, packing slip, packing list, dispatch note, delivery order, lieferschein, bon de livraison, pakbon,
  albarán, documento di trasporto, guia de remessa, följesedel, følgeseddel, dodací list, 納品書
# In running text these mean that a letter may be a reminder, whatever its title.
dunning: >-
  friendly reminder that, a reminder that, to remind you, remains unpaid, is now overdue, is overdue, is now past due,
  not yet received your payment, not received payment, erinnern wir, daran erinnern, keinen zahlungseingang, noch
  nicht beglichen, reste impayée, demeure impayée, nog niet ontvangen, sigue pendiente de pago, has not been paid, has
  not yet been paid, have not been paid, is still unpaid, still outstanding, remains outstanding, is past due, days
  overdue, days past due, was due on, bereits fällig, noch offen, noch nicht eingegangen, sauf erreur de notre part,
  toujours impayée, non ancora saldata, risulta ancora insoluta
# Words that may stand beside a title.
beside: >-
  copy, original, duplicate, paid, your, our, first, second, third, final, last, friendly, monthly, st, nd, rd,
  no, nr, number, #, n°, nº, №, n, č, kopie, duplikat, ihre, erste, zweite, dritte, letzte, freundliche, vom,
  votre, copie, du, numéro, uw, copia, número, nummer, del, electrónica, dated, 御
# A document with one of these phrases is not booked without asking the user.
disclaimer: >-
  this is not an invoice, this is not a bill, do not pay, keine rechnung, pas une facture, geen factuur, no es una
  factura, non costituisce fattura, não serve de fatura
# What opens a letter's subject line.
subject: >-
  subject, re, betreff, betr, objet, onderwerp, betreft, asunto, oggetto, assunto
