# What tells a bank's or a card issuer's printed statement from a bill.

# Titles that hardly anyone else uses.
title: >-
  bank statement, bank account statement, card statement, credit card statement, charge card statement,
  cardmember statement, current account statement, business account statement, savings account statement,
  checking statement, checking account statement, kontoauszug, kreditkartenabrechnung, kreditkartenauszug,
  kartenabrechnung, umsatzanzeige, umsatzübersicht, relevé bancaire, relevé de compte courant, relevé de carte,
  relevé d'opérations, extrait de compte, rekeningafschrift, bankafschrift, afschrift, rekeninguittreksel,
  creditcardoverzicht, extracto bancario, extracto de tarjeta, extracto de movimientos, estratto conto corrente,
  estratto conto carta, extrato bancário, extrato de conta corrente, kontoutskrift, kontoudskrift, tiliote,
  wyciąg bankowy, wyciąg z rachunku, výpis z účtu, výpis z běžného účtu, bankszámlakivonat, számlakivonat,
  extras de cont, hesap ekstresi, банковская выписка, выписка по счету, 银行对账单, 入出金明細
balance: >-
  opening balance, closing balance, beginning balance, ending balance, start balance, starting balance, end balance,
  previous balance, new balance, balance brought forward, balance carried forward, balance forward, balance on,
  statement balance, alter kontostand, neuer kontostand, kontostand, alter saldo, neuer saldo, anfangssaldo,
  endsaldo, schlusssaldo, saldovortrag, ancien solde, nouveau solde, solde précédent, solde initial, solde final,
  solde créditeur, solde débiteur, solde au, beginsaldo, eindsaldo, vorig saldo, nieuw saldo, saldo anterior,
  saldo inicial, saldo final, saldo iniziale, saldo finale, saldo precedente, ingående saldo, utgående saldo,
  inngående saldo, alkusaldo, loppusaldo, saldo początkowe, saldo końcowe, počáteční zůstatek, konečný zůstatek,
  nyitó egyenleg, záró egyenleg, sold inițial, sold final, входящий остаток, исходящий остаток

# Each of the others is one sign of a bank or a card issuer.
money_in: >-
  paid in, money in, payments in, deposits, total deposits, deposits and additions, deposits and other credits,
  gutschriften, haben, zahlungseingänge, bijgeschreven, bijschrijvingen, ingresos, abonos, entrate, accrediti,
  insättningar, uznania, wpływy
money_out: >-
  paid out, money out, payments out, withdrawals, withdrawn, checks paid, belastungen, belastung, soll,
  zahlungsausgänge, afgeschreven, afschrijvingen, retiros, uscite, addebiti, uttag, obciążenia
value_date: >-
  value date, posting date, post date, valuta, wertstellung, buchungstag, bu-tag, date de valeur, valeur,
  rentedatum, boekdatum, fecha valor, data valuta, data valor, bokföringsdag, data waluty, data księgowania
account: >-
  current account, checking account, business checking, savings account, overdraft, girokonto, geschäftskonto,
  kontokorrent, dispositionskredit, compte courant, découvert, betaalrekening, zakelijke rekening, cuenta corriente,
  conto corrente, conta corrente, rachunek bieżący
guarantee: >-
  member fdic, fscs, financial services compensation scheme, deposit guarantee, einlagensicherung,
  garantie des dépôts, depositogarantiestelsel, fondo de garantía de depósitos, tutela dei depositi
minimum: >-
  minimum payment, minimum repayment, minimum amount due, mindestbetrag, mindestzahlung, paiement minimum,
  pago mínimo, pagamento minimo
limit: >-
  credit limit, credit line, available credit, spending limit, verfügungsrahmen, kreditrahmen, kartenlimit,
  kreditlimit, limite de crédit, bestedingslimiet, límite de crédito, limite di utilizzo
card: >-
  cash advance, cash advances, balance transfer, balance transfers, annual percentage rate, cardmember, cardholder,
  karteninhaber, kaarthouder
