# Words in the label of a number or a date: what it is, and what it belongs to.
number: >-
  number, no, nr, num, nbr, #, n°, nº, №, id, nummer, numéro, número, n.º, numer, číslo, č, szám, száma, sorszám,
  nro, broj, številka, numarası, nomor, номер, αριθμός, 番号, 号码, 號碼, 编号, 번호, เลขที่, số, رقم, מספר, folio, n, br
date: >-
  date, dated, dt, datum, fecha, data, dato, päivä, päivämäärä, päiväys, pvm, dátum, kelt, kelte,
  tarih, tarihi, tarikh, tanggal, kuupäev, дата, ημερομηνία, 日付, 日期, 일자, วันที่, ngày, تاريخ, תאריך
# "Invoice 17 of 3 May" dates the invoice, and "your letter of 3 May" does not.
of: vom, du, le, den, del, am, on, от, від, z dnia
issue: >-
  issue, issued, ausstellung, ausgestellt, émission, émise, facturation, emisión, expedición, emissione, emissão,
  wystawienia, vystavení, vystavenia, kiállítás, emiterii, düzenleme, izdavanja, 発行日, 請求日, 开票日期, 작성일, billing date,
  bill date, statement date, date of sale, transaction date, date of purchase, purchase date, tax point, billed,
  kaufdatum, date d'achat, vydání, vydania, izdaje, kiállítva, udstedt, utstedt, utfärdad, uitgifte
invoice: >-
  invoice, inv, tax invoice, rechnung, rechn, rg, re nr, handelsrechnung, facture, factuur, factura, fattura, fatura,
  faktura, faktury, fakturu, faktúra, faktura vat, lasku, laskun, számla, račun, računa, arve, invois, faktur, nota
  fiscal, nf-e, daňový doklad, счет, счёт, рахунок, фактура, τιμολόγιο, τιμολογίου, 請求書, 請求, 发票, 發票, hóa đơn, فاتورة,
  الفاتورة, חשבונית, schlussrechnung, teilrechnung, abschlagsrechnung, honorarnote, parcella, invoice ref, invoice
  reference, fra, fact, fatt, note d'honoraires, fee note, statement, nota, nfs-e, reikningur, rēķins, sąskaita
credit: >-
  credit, credit note, credit memo, credit invoice, gutschrift, rechnungskorrektur, stornorechnung, avoir, facture
  d'avoir, creditnota, creditfactuur, kreditnota, kreditfaktura, nota de crédito, nota di credito, factura
  rectificativa, faktura korygująca, hyvityslasku, dobropis, credit memorandum, adjustment note, korrekturrechnung,
  note de crédit, nota de abono, factura de abono, nota di accredito, opravný daňový doklad, jóváíró számla, nota
  kredit
document: >-
  receipt, rcpt, bill, document, doc, slip, ticket, check, chk, cash sale, cash sales, beleg, bon, quittung, reçu,
  recibo, documento, ricevuta, scontrino, kvitto, kvittering, kuitti, paragon, paragonu, doklad, dokladu, fiş, resit, чек,
  領収書, 伝票
order: >-
  order, po, purchase order, your order, bestellung, bestell, auftrag, commande, bon de commande, bestelling,
  bestel, pedido, orden de compra, ordine, encomenda, ordre, tilaus, zamówienia, objednávka, objednávky, sipariş, 注文
due: >-
  due, pay by, payable by, payable until, fällig, fälligkeit, zahlbar bis, zahlungsziel, échéance, date limite, à
  régler avant, verval, vervaldag, betalen voor, vencimiento, scadenza, vencimento, förfallo, förfallodag, forfall,
  forfald, betalingsfrist, eräpäivä, termin płatności, splatnosti, splatnost, határidő, scadență, scadenței, son
  ödeme, vade, jatuh tempo, 支払期限, お支払期限, 支払期日, zahlbar ohne abzug bis, ohne abzug bis
paid: paid, payment date, bezahlt, payé, pagado, betaald
# The number or date of something else.
other: >-
  customer, client, account, acct, member, contract, delivery, delivered, shipped, ship, shipping, despatch, tracking,
  period, from, to, until, valid, expiry, expires, exp, next, previous, last, original, related, refers to, replaces,
  cancels, ersetzt, remplace, vervangt, sustituye, sostituisce, against, for invoice, service, supply, printed, print,
  start, end, since, arrival, departure, check in, check out, tel, phone, fax, vat, gst, tax, reg, registration,
  company, co, table, terminal, card, item, serial, page, room, approval, auth, meter, renewal, kunde, kunden, konto,
  vertrag, liefer, lieferung, lieferschein, leistung, zeitraum, bis, gültig, ursprung, zur rechnung, zu rechnung,
  steuer, ust, artikel, seite, compte, contrat, livraison, bon de livraison, période, prestation, associée, origine,
  sur facture, sur la facture, tva, prochaine, klant, debiteur, lever, verzend, btw, cliente, entrega, albarán,
  periodo, consegna, kund, leverans, asiakas, sprzedaży, dostawy, plnění, teljesítés, 登録, 代码, abn, quote, quotation,
  angebot, devis, job, lease, nachricht, schreiben, letter, ack, eta, einfahrt, entry, rectifica, ausgeführten, read,
  lading, swift, bic, iban, účtu, rachunku, conto, cuenta, rekening
