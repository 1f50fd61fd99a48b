# The names of columns in banks' tables, by language and role. Case, accents, punctuation and currencies are
# ignored. Within a role, earlier names are preferred. A name may have several roles: the cells decide.
#
#   booking_date, date, value_date, other_date   the first that a table has gives the date
#   net_amount, billed_amount   after fees, and in the account's currency; both are preferred to `amount`
#   received        what arrived, in a list of transfers that gives both sides of each
#   fee             charged beside the amount, unless the balances show that it is included
#   payer, payee    the party of money in, and of money out
#   description     the party if no column names one, and otherwise the reference
#   account         the holder's own; `pocket` divides it into parts with their own balances
#   effect          says whether the row changed the balance
#   card_number, merchant   filled beside positive amounts only on a card's statement
#   card            found only in a card's statement; `bank` only in an account's; `bill` only in invoices
en:
  booking_date: booking date, booked date, book date, date booked, booked, booked at, booked on, posting date,
    posted date, post date, date posted, posted, posted on, posted at, completed date, date completed,
    finished on, clearing date, cleared date, date processed, processed date, process date, processed on,
    processing date, entry date, accounting date, settlement date, settled date, settled at, date entered,
    posted transactions date, date of posting, date of booking, bookkeeping date, booking, operation date
  date: date, transaction date, trans date, txn date, tran date, date of transaction, date time, datetime,
    date and time, transaction date time, transaction date and time, payment date, effective date, timestamp,
    created, created at, created on, created date, date created, execution date, activity date, trade date,
    transaction time, purchase date, run date, time
  value_date: value date, value dt, val date, valuta date, interest date, date value, value
  other_date: started date, date started, authorisation date, authorization date, order date, available on
  billed_amount: billing amount, billed amount, amount billed, amount in account currency, settlement amount,
    account amount, charged amount, amount in card currency, card amount
  net_amount: net, net amount, amount net, amount total
  amount: amount, transaction amount, amt, txn amount, tran amount, trans amount, booking amount, gross,
    gross amount, value, transaction value, payment amount, sum, debit credit, credit debit, debit credit amount,
    in out, money in out, paid in out, source amount after fees, total amount incl vat,
    total amount, total
  debit: debit, debits, debit amount, amount debit, debit amt, money out, paid out, out, withdrawal, withdrawals,
    withdrawal amount, withdrawal amt, withdrawals dr, withdrawal dr, dr, dr amount, outflow, spent, charges,
    funds out, amount out, amount debited, debited, outgoing, expense, expenses, payments out, payment, payments,
    debit value, money spent, cheques debits, withdrawn
  credit: credit, credits, credit amount, amount credit, credit amt, money in, paid in, in, deposit, deposits,
    deposit amount, deposit amt, deposits cr, deposit cr, cr, cr amount, inflow, received, funds in, amount in,
    amount credited, credited, incoming, income, payments in, receipts, lodgements, credit value, money received,
    deposits credits
  fee: fee, fees, fee amount, commission, transaction fee, source fee amount
  balance: balance, running balance, running bal, closing balance, account balance, ledger balance, bal,
    balance after, balance after transaction, resulting balance, current balance, booked balance, new balance,
    balance amount, ending balance, available balance, running total
  direction: debit credit, credit debit, dr cr, cr dr, d c, c d, debit or credit, credit or debit, direction,
    credit debit indicator, debit credit indicator, debit credit flag, debit credit code, indicator, sign, in out,
    side, crdr indicator, balance impact, income expense
  type: type, transaction type, trans type, tran type, txn type, payment type, type of transaction, subcategory,
    transaction code, details, transaction, action, activity type, entry type, booking type, method
  status: status, state, state type, transaction status, payment status, posting status, booking status
  effect: balance impact
  received: target amount after fees
  currency: account currency, billing currency, currency, ccy, cur, curr, currency code, posted currency,
    source currency, transaction currency, payment currency
  foreign_amount: original amount, orig amount, foreign amount, amount foreign currency, local amount,
    foreign currency amount, amount in foreign currency, foreign spend amount, amount in original currency,
    exchange to amount, instructed amount, target amount after fees, intl amount
  foreign_currency: original currency, orig currency, foreign currency, type foreign currency, local currency,
    exchange to, instructed currency, target currency
  party: counterparty, counter party, counterparty name, counter party name, partner name, name, payee payer,
    payer payee, beneficiary payer, payer beneficiary, recipient payer, sender recipient, other party,
    other party name, merchant, merchant name, contact, party, to from, from to, beneficiary originator,
    name of counterparty, counteraccount name, paid to, partner, clean merchant name
  payee: payee, payee name, beneficiary, beneficiary name, recipient, recipient name, target name, to, creditor,
    creditor name, receiver
  payer: payer, payer name, sender, sender name, source name, from, debtor, debtor name, remitter, originator
  description: description, desc, transaction description, narrative, narration, transaction details, details,
    particulars, transaction remarks, transaction narrative, booking text, posting text, text, title,
    original description, full description, transactions, transaction, merchant description, name description,
    transaction particulars, transaction information, payment details, details of transaction, entry, label, memo
  reference: payment reference, reference, ref, memo, message, message for payee, reason, remittance information, remittance info, purpose,
    purpose of payment, payment purpose, notes, note, notes and tags, remarks, your reference, customer reference,
    transaction reference, extended details, additional information, notifications, invoice number, subject,
    item title, code, comment, comments, variable symbol, check number, cheque number, check or slip, chq ref no,
    ref no cheque no, reference number, reference no, ref no
  party_account: counterparty iban, counterparty account, counterparty account number, partner iban, counterparty,
    counter account, contra account, beneficiary iban, beneficiary account, beneficiary account number,
    payee account number, other party account, op bank account number, recipient account, recipient iban,
    recipient account number
  account: account number, account no, account, account iban, iban, bank account, account id, acct, own account,
    posted account, account num, account name
  pocket: product, wallet, pocket, balance currency
  bank_id: transaction id, id, transferwise id, wise id, unique id, txn id, transaction number, bank reference,
    fitid, transaction no, entry reference, archive id
  card: card member, cardmember, cardholder, card holder, cardholder name, card holder name, name on card,
    appears on your statement as, purchased by, member name, billing amount, foreign spend amount, reward point
    header, reward points
  card_number: card, card no, card number, card id, card used for transaction, card last, last digits
  merchant: merchant, merchant name
  bank: sort code, bic, swift, bsb, bsb number, check number, cheque number, check or slip, partner iban, partner
    name, counterparty name
  bill: invoice, invoice number, invoice no, invoice date, invoice id, inv no, bill number, bill no, bill date,
    due date, due, supplier, supplier name, vendor, vendor name, quantity, qty, unit price, price, rate, hours,
    vat, vat amount, vat rate, tax, tax amount, subtotal, line total, item, sku, amount due, unit, customer, client
de:
  booking_date: datum des abschlusses, buchungstag, buchungsdatum, buchung, gebucht am, buchungsdat, verbucht am, buchungsdatum uhrzeit,
    erfassungsdatum
  date: datum, transaktionsdatum, umsatzdatum, belegdatum, umsatztag, abschlussdatum, abschluss, kaufdatum,
    ausführungsdatum, durchführungsdatum, einkaufsdatum, umsatz vom, datum der transaktion
  value_date: wertstellung, valuta, valutadatum, wert, wertstellung valuta, wertstellungsdatum, wertstellungstag
  billed_amount: buchungsbetrag, abrechnungsbetrag, betrag in kontowährung
  net_amount: netto
  amount: betrag, umsatz, brutto, transaktionsbetrag, wert, summe
  debit: soll, belastung, belastungen, lastschrift, ausgang, ausgaben, ausgabe, auszahlung, abgang, betrag soll,
    sollumsatz, zahlungsausgang, ausgänge
  credit: haben, gutschrift, gutschriften, eingang, einnahmen, einnahme, einzahlung, zugang, betrag haben,
    habenumsatz, zahlungseingang, eingänge
  fee: gebühr, gebühren
  balance: saldo, kontostand, saldo nach buchung, guthaben, kontosaldo, neuer saldo, verfügbares guthaben
  direction: soll haben, s h, soll haben kennzeichen, haben soll, auswirkung auf guthaben
  type: umsatzart, umsatztyp, buchungsart, vorgang, typ, transaktionstyp, art, transaktionsart, buchungstext
  status: status, info
  effect: auswirkung auf guthaben
  pocket: produkt
  currency: kontowährung, buchungswährung, abrechnungswährung, währung, waehrung, whg, whrg, währung der karte
  foreign_amount: originalbetrag, ursprünglicher betrag, betrag fremdwährung, fremdwährungsbetrag,
    betrag in fremdwährung, ursprungsbetrag
  foreign_currency: originalwährung, fremdwährung, ursprungswährung
  party: beguenstigter zahlungspflichtiger, begünstigter zahlungspflichtiger, auftraggeber empfänger,
    auftraggeber begünstigter, begünstigter auftraggeber, empfänger zahlungspflichtiger, empfänger auftraggeber,
    name zahlungsbeteiligter, zahlungsbeteiligter, sender empfänger, partnername, gegenpartei, händler,
    händlername, name gegenkonto, gegenkonto name, name
  payee: zahlungsempfänger in, zahlungsempfänger, empfänger, begünstigter, empfängername
  payer: zahlungspflichtige r, zahlungspflichtiger, auftraggeber, absender
  description: beschreibung, umsatztext, buchungsdetails, transaktionsbeschreibung, avisierungstext,
    vorgang verwendungszweck, buchungsinformationen, buchungstext, text, bezeichnung, detail
  reference: verwendungszweck, vwz, zahlungsreferenz, zahlungszweck, zahlungsgrund, mitteilung, mitteilungen, referenz,
    betreff, rechnungsnummer, kundenreferenz, kundenreferenz end to end, hinweis
  party_account: iban zahlungsbeteiligter, kontonummer iban, partner iban, gegenkonto, gegenkonto iban,
    iban gegenkonto, iban kontonummer, iban, kontonummer
  account: auftragskonto, iban auftragskonto, iban auftraggeberkonto, iban kontoinhaber, auftraggeberkonto,
    eigene iban, konto
  bank_id: transaktionscode, transaktions id, transaktions nr, buchungsreferenz
  card_number: kartennummer, karte
  merchant: händler
  card: karteninhaber, erscheint auf ihrer abrechnung als
  bank: verwendungszweck, blz, mandatsreferenz, gläubiger id, buchungstext
  bill: rechnungsnummer, rechnungsnr, rechnung, rechnungsdatum, fällig, fälligkeit, fällig am, lieferant, menge,
    anzahl, einzelpreis, preis, mwst, ust, pos, artikel, stunden, kunde
nl:
  booking_date: boekdatum, boekingsdatum, verwerkingsdatum, datum verrekening
  date: datum, transactiedatum, uitvoeringsdatum, datum verrichting
  value_date: rentedatum, valutadatum, valuta
  amount: bedrag, transactiebedrag, bedrag van de verrichting, bruto
  debit: af, debet, bedrag af, uitgaven
  credit: bij, bedrag bij, inkomsten
  balance: saldo na mutatie, saldo na trn, eindsaldo, saldo, saldo na boeking
  direction: af bij, bij af, debet credit, credit debet
  type: mutatiesoort, type verrichting, transactietype, soort
  currency: munt, valutacode, muntsoort, valuta, munteenheid, valuta rekening
  foreign_amount: oorspr bedrag, oorspronkelijk bedrag
  foreign_currency: oorspr munt
  party: naam tegenpartij, naam omschrijving, naam, naam van de tegenpartij, naam tegenrekening,
    naam tegenpartij bevat, tegenrekeninghouder, tegenpartij, handelaar
  description: omschrijving, transactie, beschrijving, detail van de omzet
  reference: mededelingen, mededeling, vrije mededeling, gestructureerde mededeling, betalingskenmerk, bericht
  party_account: tegenrekening, tegenrekening iban bban, rekening tegenpartij, rekeningnummer tegenpartij,
    tegenrekeningnummer, tegenpartij
  account: rekening, rekeningnummer, iban bban
  bank_id: volgnr, volgnummer, transactiereferentie
  card: kaartlid, kaarthouder
  bill: factuur, factuurnummer, factuurdatum, vervaldatum, leverancier, aantal, prijs, btw
fr:
  booking_date: date de fin, date de comptabilisation, date comptable, date comptabilisation
  date: date, date opération, date d'opération, date de l'opération, dateop, date d'exécution, date de transaction,
    date de la transaction, date ope
  value_date: date de valeur, date valeur, dateval, valeur
  amount: montant, montant de l'opération, montant total ttc, montant de la transaction, brut, somme
  debit: débit, montant débit, retrait, retraits, dépenses, sortie
  credit: crédit, montant crédit, dépôt, dépôts, recettes, entrée
  fee: frais
  balance: solde, solde comptable, solde après opération
  direction: sens
  bank_id: n de transaction
  type: type opération, type d'opération, type de l'opération, type de transaction
  status: état, statut
  currency: devise, devise du compte, monnaie, monn
  foreign_amount: montant d'origine, montant en devise, montant original
  foreign_currency: devise d'origine
  party: nom de la contrepartie, nom contrepartie, contrepartie, tiers, nom, libellé simplifié, commerçant
  payee: bénéficiaire
  description: libellé, libellé opération, libellé de l'opération, intitulé, détail de l'écriture, opération,
    nature de l'opération, détails, texte de notification, désignation
  reference: communication, communications, référence, informations complémentaires, motif
  party_account: compte contrepartie, compte de la contrepartie, iban de la contrepartie, contrepartie
  account: numéro de compte, compte, accountnum
  card: titulaire de la carte
  bill: facture, numéro de facture, n facture, échéance, fournisseur, quantité, qté, prix, prix unitaire, tva
es:
  booking_date: fecha de finalización, fecha contable, f contable, fecha de contabilización
  date: fecha, fecha operación, fecha de operación, f operación, f operativa, fecha de la operación, fecha movimiento,
    fecha transacción
  value_date: fecha valor, f valor, fecha de valor
  amount: importe, monto, valor, cantidad, import
  debit: cargo, cargos, debe, débito, débitos, retiro, retiros, gasto, gastos, egreso, egresos
  credit: abono, abonos, haber, crédito, créditos, depósito, depósitos, ingreso, ingresos
  balance: saldo, disponible, saldo disponible, saldo contable
  fee: comisión
  net_amount: neto
  type: tipo, tipo de movimiento, tipo de operación
  status: estado
  currency: divisa, moneda
  party: beneficiario ordenante, comercio, nombre, establecimiento
  payee: beneficiario
  payer: ordenante
  description: concepto, descripción, movimiento, detalle, concepte
  reference: referencia, observaciones, más datos, comentario
  account: cuenta, número de cuenta
  bill: factura, número de factura, vencimiento, proveedor, precio, precio unitario, iva, unidades
it:
  booking_date: data di completamento, data contabile, data registrazione, data contabilizzazione, data di registrazione
  date: data, data operazione, data movimento
  value_date: data valuta, valuta
  amount: importo, lordo, ammontare
  debit: dare, uscite, addebiti, addebito, importo dare
  reference: descrizione completa, descrizione estesa, dettagli, testo, testo di contabilizzazione
  credit: avere, entrate, accrediti, accredito, importo avere
  balance: saldo, saldo contabile
  fee: costo, tariffa
  net_amount: netto
  direction: segno
  type: tipologia, causale
  status: stato
  currency: divisa, valuta
  party: controparte, esercente, nome
  description: descrizione, descrizione operazione, descrizione operazioni, operazione, causale
  bill: fattura, numero fattura, scadenza, fornitore, quantità, prezzo, imponibile
pt:
  booking_date: data lançamento, data de lançamento, data do lançamento, data mov, data movimento, data contábil
  date: data, data operação, data da operação, data de compra, data da transação
  value_date: data valor
  amount: valor, montante, importância, quantia
  debit: débito, saída, saídas
  credit: crédito, entrada, entradas
  balance: saldo, saldo contabilístico, saldo disponível, saldo após movimento
  type: tipo lançamento, tipo de transação
  status: situação
  currency: moeda
  party: estabelecimento, favorecido
  description: descrição, histórico, lançamento, descritivo, lançamentos, título
  reference: detalhes, documento, número do documento, docto
  bank_id: identificador
  card: portador, nome no cartão, parcela
  bill: fatura, vencimento, fornecedor, quantidade, preço
sv:
  booking_date: bokföringsdag, bokföringsdatum, bokfört, bokförd, reskontradatum, bokf datum
  date: datum, transaktionsdag, transaktionsdatum
  value_date: valutadag, valutadatum
  amount: belopp, insättning uttag
  debit: uttag
  credit: insättning, insättningar
  balance: saldo, bokfört saldo
  currency: valuta
  foreign_amount: utl belopp
  party: namn
  payee: mottagare
  payer: avsändare
  description: beskrivning, text, rubrik, transaktion, specifikation, text mottagare
  reference: meddelande, referens
  bill: faktura, fakturanummer, förfallodatum, leverantör, antal, pris, moms
da:
  booking_date: bogført, bogføringsdato, bokført, bokføringsdato, bokført dato
  date: dato, transaksjonsdato, utført dato, kjøpsdato
  value_date: rentedato, valørdato, valør
  amount: beløb, beløp
  debit: ut, ut fra konto, ut av konto, beløp ut, uttak, hævet
  credit: inn, inn på konto, beløp inn, innskudd, indsat
  balance: saldo
  currency: valuta
  party: navn
  payee: modtager, mottaker, mottakernavn
  payer: afsender, avsender
  description: tekst, forklaring, beskrivelse, tittel, posteringstekst
  reference: melding, besked, kid, melding kid fakt nr
  bank: til konto, fra konto
  bill: fakturanr, forfaldsdato, forfallsdato, leverandør, antall, mva
fi:
  booking_date: kirjauspäivä
  date: päivämäärä, maksupäivä, pvm, tapahtumapäivä
  value_date: arvopäivä
  amount: määrä, summa
  balance: saldo
  type: tapahtumalaji, laji, selitys
  status: tila
  currency: valuutta
  party: saaja maksaja, maksaja saaja, otsikko, nimi
  payee: saaja, saajan nimi, maksunsaaja
  payer: maksaja
  reference: viesti, viite, viitenumero
  party_account: saajan tilinumero, saajan tilinumero ja pankin bic
  bank_id: arkistointitunnus
pl:
  booking_date: data księgowania, data zaksięgowania
  date: data operacji, data transakcji, data
  value_date: data waluty
  billed_amount: kwota transakcji waluta rachunku, kwota w walucie rachunku
  amount: kwota, kwota operacji, kwota transakcji
  debit: obciążenia, obciążenie
  credit: uznania, uznanie
  balance: saldo po operacji, saldo po transakcji, saldo
  type: typ transakcji, typ operacji, rodzaj transakcji
  currency: waluta, waluta rachunku
  foreign_amount: kwota płatności w walucie
  party: nadawca odbiorca, odbiorca nadawca, dane kontrahenta, kontrahent, odbiorca zleceniodawca
  payee: odbiorca, nazwa odbiorcy
  payer: nadawca, nazwa nadawcy
  description: opis operacji, opis transakcji, opis
  reference: tytuł, tytułem, tytuł operacji, szczegóły
  party_account: numer konta, nr rachunku, rachunek kontrahenta, numer rachunku kontrahenta
  account: rachunek
  bank_id: nr transakcji
  bill: faktura, numer faktury, termin płatności, ilość, cena
cs:
  booking_date: datum zaúčtování, dátum zaúčtovania, datum účtování, datum splatnosti
  date: datum, datum provedení, datum transakce, dátum transakcie, datum pohybu
  value_date: datum valuty, valuta
  billed_amount: částka v měně účtu, zaúčtovaná částka
  amount: částka, objem, suma, čiastka
  balance: zůstatek, zostatok
  type: typ transakce, typ úhrady, typ
  currency: měna účtu, měna
  foreign_amount: původní částka úhrady, původní částka, originální částka
  foreign_currency: původní měna úhrady, původní měna, originální měna
  party: název protiúčtu, název protistrany, název účtu protistrany, protistrana, obchodní místo, název obchodníka
  description: popis, popis transakce, popis transakcie
  reference: zpráva pro příjemce, zpráva, variabilní symbol, vs, poznámka
  party_account: protiúčet, číslo protiúčtu, číslo účtu protistrany, protiúčet a kód banky
  account: číslo účtu
  bank_id: id pohybu, id transakce, id operace
  bill: množství, dph, dodavatel
hu:
  booking_date: könyvelés dátuma, könyvelési dátum, könyvelés napja
  date: dátum, tranzakció dátuma, tranzakció időpontja
  value_date: értéknap
  amount: összeg, tranzakció összege
  debit: terhelés
  credit: jóváírás
  balance: egyenleg, új könyvelt egyenleg, könyvelt egyenleg
  direction: bevétel kiadás, bejövő kimenő
  type: típus, tranzakció típusa, forgalom típusa
  currency: devizanem, pénznem, összeg devizaneme, deviza
  party: partner neve, partner név, partner elnevezése, ellenoldali név
  description: leírás, megnevezés
  reference: közlemény
  party_account: partner számlaszáma, partner számlaszám, partner számla, ellenoldali számlaszám
  account: számlaszám, könyvelési számla
  bill: mennyiség, egységár, áfa
ro:
  date: data tranzactiei, data tranzactie
  amount: suma
  debit: suma debit
  credit: suma credit
  balance: sold, sold contabil
  description: detalii tranzactie, descriere, detalii
tr:
  date: tarih, işlem tarihi
  amount: tutar, işlem tutarı
  debit: borç
  credit: alacak
  balance: bakiye
  description: açıklama
et:
  date: kuupäev, datums
  amount: summa
  direction: deebet kreedit, deebet kreedit d c, debets kredīts, d k
  currency: valuuta, valūta, valiuta
  party: saaja maksja, saaja maksja nimi, saņēmējs maksātājs, gavėjas
  reference: selgitus, informācija saņēmējam, paaiškinimai
el:
  date: ημερομηνία, ημερομηνία συναλλαγής
  amount: ποσό, ποσό συναλλαγής
  debit: χρέωση
  credit: πίστωση
  balance: υπόλοιπο, λογιστικό υπόλοιπο
  description: περιγραφή, αιτιολογία
ru:
  booking_date: дата проводки, дата платежа
  date: дата, дата операции, дата операції, дата i час операції
  billed_amount: сумма платежа, сумма в валюте счета, сума в валюті картки, сумма пересчитанная в валюту счета
  amount: сумма, сумма операции, сума
  debit: расход, дебет, списание, разход, дебит, видаток
  credit: приход, кредит, поступление, надходження
  balance: остаток, залишок, залишок після операції
  status: статус
  currency: валюта платежа, валюта, валюта счета
  foreign_currency: валюта операции
  party: контрагент
  description: описание, описание операции, деталі операції, опис операції, основание
  reference: назначение платежа, призначення платежу
id:
  date: tanggal, tanggal transaksi
  amount: jumlah, mutasi
  credit: kredit
  description: keterangan
ja:
  date: 日付, 取引日, お取引日, 年月日, 取扱日, お取り扱い日, 利用日, ご利用日, 利用年月日, ご利用年月日, 操作日
  amount: 金額, 入出金, 入出金額, 取引金額
  debit: 出金, 出金額, 出金金額, お引出し, お引出金額, お引き出し金額, 支払い金額, お支払金額, お支払い金額, 払出金額, 利用金額, ご利用金額
  credit: 入金, 入金額, 入金金額, お預入れ, お預入金額, お預け入れ金額, 預かり金額, お預り金額, 受入金額
  balance: 残高, 差引残高, 取引後残高, 現在高
  party: 摘要内容, 利用店名 商品名, ご利用店名, ご利用先, 取引先
  description: 摘要, 内容, お取り扱い内容, お取引内容, 入出金内容, 入出金先内容, ご利用内容
  reference: メモ, 備考
  card: 利用金額, ご利用金額
  bill: 数量, 単価, 請求書番号, 消費税
zh:
  booking_date: 记账日期, 入账日期, 记账日, 入帳日期, 帳務日期
  date: 交易日期, 交易时间, 日期, 交易日, 交易创建时间, 交易時間
  billed_amount: 记账金额, 入账金额, 入账币种 金额
  amount: 金额, 交易金额, 发生额, 金額, 交易金額
  debit: 支出, 支出金额, 借方发生额, 借方金额, 支出金額, 提款, 提出
  credit: 收入, 收入金额, 存入, 存入金额, 贷方发生额, 贷方金额, 存入金額, 存款
  balance: 余额, 账户余额, 联机余额, 餘額
  direction: 收 支, 收支, 借贷标志, 收支类型, 借贷
  type: 交易类型
  status: 交易状态, 当前状态
  currency: 记账币种, 入账币种, 币种, 货币, 幣別, 入账货币, 币别
  party: 交易对方, 对方户名, 对方名称, 对手信息
  description: 摘要, 交易摘要, 商品, 商品说明, 商品名称, 交易描述, 交易备注, 交易说明
  reference: 备注, 附言, 用途, 備註
  party_account: 对方账号, 对方账户
  bank_id: 交易单号, 交易号, 交易订单号, 流水号
  bill: 单价, 发票号码, 税额
  foreign_amount: 交易币种 金额
  foreign_currency: 交易货币
ko:
  date: 거래일시, 거래일자, 거래일
  amount: 거래금액, 금액
  debit: 출금액, 출금, 찾으신금액, 출금금액
  credit: 입금액, 입금, 맡기신금액, 입금금액
  balance: 잔액, 거래후잔액
  description: 내용, 적요, 기재내용
