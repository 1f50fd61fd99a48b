# Words in the cells of banks' tables. Case, accents and punctuation are ignored.

# Whole cells of a direction column, and marks beside an amount.
direction:
  out: d, dr, db, dbit, debit, debet, deb, af, s, soll, out, outgoing, outflow, withdrawal, expense, belastung, ausgang,
    cargo, debe, dare, débito, saída, terhelés, kiadás, kimenő, t, odchozí, obciążenie, uit, 支出, 支, 借, 出金, 출금, дт,
    дебет, расход, списание, borç, χρέωση
  in: c, cr, crdt, credit, kredit, cred, k, bij, h, haben, in, incoming, inflow, deposit, income, gutschrift, eingang,
    abono, haber, avere, crédito, entrada, jóváírás, bevétel, bejövő, j, příchozí, uznanie, 收入, 收, 贷, 入金, 입금, кт,
    кредит, приход, зачисление, uznania, alacak, πίστωση

# Phrases in a row's type or description that show which way the money went. The longest phrase counts.
wording:
  # Only on a card's own statement.
  repayment: payment thank you, payment received thank you, thank you for your payment, automatic payment thank,
    pymt thank you, paiement merci, payment received, zahlung erhalten, überweisung erhalten, bedankt voor uw betaling,
    pagamento recebido, pagamento efetuado, gracias por su pago, paiement reçu, payments and credits,
    ach deposit internet transfer, ausgleich kreditkartenabrechnung, 还款, 信用卡还款
  in: direct dep, direct deposit, interest earned, credit interest, transfer from, payment from, received from,
    money received, bank giro credit, bgc, fpi, ach credit, direct credit, incoming, gutschrift, einzahlung,
    zahlungseingang, storting, virement reçu, vir recu, ingreso, accredito, recebido, recebida, recibido, recibida,
    insättning, przychodzący, příchozí, jóváírás, 退货
  out: purchase, card payment, direct debit, standing order, withdrawal, atm, pos, debit card, bill payment,
    transfer to, payment to, dd, fpo, contactless, eftpos, interest charged, outgoing, lastschrift, kartenzahlung,
    auszahlung, abbuchung, betaalautomaat, geldautomaat, prélèvement, prlv, retrait, paiement par carte, achat,
    compra, retirada, addebito, prelievo, pagamento pos, saque, enviado, enviada, emitida, kortköp, uttag, varekjøp,
    zakup, wychodzący, odchozí, vásárlás, 消费
  # A firm pays these as well as receiving them, but they are no charge on a card.
  income: refund, reversal, salary, payroll, wages, deposit, interest paid, cashback, dividend, gehalt, lohn,
    erstattung, salaris, salaire, remboursement, nómina, devolución, stipendio, rimborso, salário, estorno, lön, lønn,
    palkka, wynagrodzenie
  # These count only as the bank's own word, in a type column.
  type_in: credit, return, top up, income, eingang, abono
  type_out: debit, sale, fee, charge, entgelt, incasso, recibo
  # These hold a word from above, and say nothing.
  neither: credit card, credit crd, credit union, tax return, security deposit, point of sale

status:
  not_booked: pending, declined, reverted, failed, cancelled, canceled, denied, rejected, void, voided, expired,
    scheduled, processing, in progress, authorised, authorized, authorisation, authorization, on hold, hold, held,
    reserved, uncleared, unposted, not booked, removed, pending transactions, pending transaction, upcoming,
    unbilled, pending payments,
    vorgemerkt, umsatz vorgemerkt, vorgemerkte umsätze, nicht gebuchte umsätze, offen, ausstehend, abgelehnt,
    storniert, fehlgeschlagen, reserviert, nicht gebucht, in behandeling, geweigerd, geannuleerd, en attente, refusé,
    annulé, en cours, pendiente, rechazado, cancelado, in attesa, in sospeso, rifiutato, annullato, autorizzato,
    non contabilizzato, pendente, recusado, reserverat, preliminär, reservert, reserveret, venter, afventer,
    varaus, katevaraus, oczekująca, blokada, odrzucona, blokace, függőben, 交易关闭, 交易失败, в обработке, отклонено
  booked: completed, complete, posted, posted transactions, billed, booked, cleared, settled, success, successful, succeeded, paid, processed,
    executed, approved, done, accepted, reconciled, available, refunded, partially refunded, reversed, issued, ok,
    gebucht, umsatz gebucht, abgeschlossen, voltooid, geaccepteerd, terminé, exécuté, accepté, completado,
    completato, contabilizzato, concluído, udført, bokført, toteutunut, 交易成功, 支付成功,
    已收钱, 已转账, 已存入零钱, 对方已收钱, исполнено, genehmigt

# In an `effect` column: the row did not change the balance.
no_effect: memo
# In a direction column: the money went from one of the account's currencies to another.
own_exchange: neutral

# Labels of rows above, among and below the transactions. They may be followed by a date.
labels:
  opening: opening balance, beginning balance, starting balance, start balance, previous balance, initial balance,
    balance brought forward, brought forward, balance forward, balance b f, b f, opening ledger balance,
    anfangssaldo, alter kontostand, alter saldo, startsaldo, saldovortrag, eröffnungssaldo, letzter kontostand,
    anfangsbestand, beginsaldo, vorig saldo, solde initial, ancien solde, solde précédent, solde en début de période,
    saldo inicial, saldo anterior, saldo iniziale, saldo contabile iniziale, ingående saldo, inngående saldo,
    saldo początkowe, počáteční zůstatek, počáteční stav účtu, nyitó egyenleg, algsaldo, sākuma atlikums, 前月繰越, 繰越,
    期初余额, likutis pradžiai, входящий остаток, balance at start of period, solde d'ouverture, saldo de abertura,
    saldo di apertura, openingssaldo, primosaldo, alkusaldo, počiatočný zostatok, sold initial, początkowe saldo,
    saldo awal, devreden bakiye, начално салдо, вхідний залишок, остаток на начало периода
  closing: closing balance, ending balance, end balance, final balance, balance carried forward,
    carried forward, balance c f, closing ledger balance, endsaldo, neuer kontostand, neuer saldo, schlusssaldo,
    endbestand, eindsaldo, nieuw saldo, solde final, nouveau solde, solde en fin de période, saldo final,
    saldo finale, saldo contabile finale, utgående saldo, saldo końcowe, konečný zůstatek, koncový stav účtu,
    záró egyenleg, lõppsaldo, beigu atlikums, 期末余额, likutis pabaigai, исходящий остаток, balance at end of period,
    solde de clôture, saldo di chiusura, slutsaldo, ultimosaldo, loppusaldo, konečný zostatok, sold final, saldo
    akhir, крайно салдо, вихідний залишок, остаток на конец периода
  # A balance at some other time.
  balance: balance, account balance, available balance, current balance, ledger balance, daily balance, saldo,
    kontostand, tagessaldo, solde, saldo do dia, saldo total disponível dia, saldo disponible, saldo actual,
    saldo atual, saldo contabile, käive, apgrozījums, turnover, apyvarta, обороты
  total: total, totals, sum, subtotal, grand total, summe, gesamt, gesamtbetrag, umsatz, totaal, totale, totaux,
    totales, totais, summa, suma, razem, celkem, összesen, 合計, 合计, 总计, 합계, итого, statement summary, new balance
  account: account, account number, account no, account name, iban, account iban, a c no, account details for,
    card number, konto, kontonummer, girokonto, kreditkarte, rekening, rekeningnummer, compte, numéro de compte,
    cuenta, número de cuenta, conto, conto corrente, conta, numer rachunku, číslo účtu, accountid, számlaszám,
    口座番号, 账号
  currency: currency, account currency, currency code, währung, kontowährung, valuta, munt, devise, divisa, moneda,
    moeda, waluta, měna, pénznem, bewertet in, 币种
  invoice: invoice, tax invoice, invoice number, invoice no, invoice date, bill to, amount due, total due, vat,
    rechnung, rechnungsnummer, rechnungsdatum, facture, factura, fattura, factuur, faktura, quote, price list
before_dates: as of, as at, as on, on, at, am, vom, per, zum, au, al, a, em, op, k

# The last word in the names of columns that each hold a part of the date.
date_parts:
  year: year, jahr, jaar, année, año, anno, ano, år, rok, 年, 년
  month: month, monat, maand, mois, mes, mese, månad, měsíc, 月, 월
  day: day, tag, dag, jour, día, giorno, den, 日, 일

# Where these appear in an unknown column's name, they give its role. Earlier roles are tried first.
name_parts:
  ignored: card, funding, count, number, fee, fees, tax, vat, rate, limit, tip, cashback, due, opening, starting, beginning, previous,
    before, statement, kurs, provision, gebühr, blokady
  foreign_amount: foreign, original, fremdwährung, origine
  balance: balance, saldo, solde, kontostand, 残高, 余额
  value_date: value, valuta, valeur
  booking_date: booking, posting, processing, buchung, contable, contabile, comptable, обработки
  date: date, datum, data, fecha, dato, dt, дата
  debit: debit, debits, withdrawal, withdrawals, soll, cargos, addebiti, 支出, 出金, outgoing, ausgehend
  credit: credit, credits, deposit, deposits, haben, abonos, accrediti, 收入, 入金, incoming, eingehend
  amount: amount, amt, betrag, bedrag, montant, importe, importo, monto, kwota, částka, belopp, összeg, 金额, 金額,
    сумма, сума
  description: description, narrative, details, beschreibung, omschrijving, libellé, descrizione, descripción,
    descrição, remarks, particulars
  other: address, adresse, iban, bic, bank, account, konto, id, code, country, city, email, type
  reference: reference, referenz, mitteilung, message, verwendungszweck
  party: counterparty, beneficiary, payee, auftraggeber, empfänger, begünstigter, tegenpartij, contrepartie

# Signs that name one currency. An empty value is a sign that several share.
currency_signs: {
  "€": EUR, euro: EUR, euros: EUR, euroa: EUR, "£": GBP, "us$": USD, "c$": CAD, "ca$": CAD, "a$": AUD, "au$": AUD,
  "nz$": NZD, "s$": SGD, "hk$": HKD, "nt$": TWD, "mx$": MXN, "r$": BRL, "円": JPY, rmb: CNY, "人民币": CNY, "₩": KRW,
  "원": KRW, "₹": INR, rm: MYR, rp: IDR, "฿": THB, "₫": VND, "₱": PHP, "₪": ILS, "₺": TRY, tl: TRY, "₽": RUB,
  rur: RUB, руб: RUB, "₴": UAH, грн: UAH, "₦": NGN, zł: PLN, kč: CZK, ft: HUF, lei: RON,
  "$": "", "¥": "", "元": "", kr: "", rs: "", fr: "", r: "",
}
# Codes that are more often words.
not_currencies: ALL, TOP, CUP, SOS, BOB, MOP, TRY, PEN, MAD, GEL, BAM, CHE, STD, SVC, ATS, SIT

date_order:
  # Banks that write these languages put the year first or the day first, and never the month.
  year_first_languages: ja, zh, ko, hu, sv
  # Accounts in these currencies are held where nobody puts the month first.
  day_first_currencies: GBP, EUR, CHF, AUD, NZD, INR, BRL, DKK, NOK, PLN, CZK, RON, TRY, MXN, ARS, CLP, IDR, MYR, SGD
  # Columns that only banks with one order have.
  columns:
    dmy: sort code, bsb, bsb number, transferwise id, wise id, amount in rs, chq ref no
    mdy: check number, check or slip
