# Invented statements in the layouts that banks use. `gives` has each booked entry's date, amount, currency
# and party. `warns` is part of a warning; without it there is none.

repeated currency columns, newest first:
  text: |
    Umsatzanzeige;Datei erstellt am: 05.03.2026 10:15

    IBAN;DE89 3704 0044 0532 0130 00
    Zeitraum;01.02.2026 - 05.03.2026
    Saldo;1.887,50;EUR

    In der Datei stehen alle gebuchten Umsätze, nicht aber vorgemerkte.

    Buchung;Valuta;Auftraggeber/Empfänger;Buchungstext;Verwendungszweck;Saldo;Währung;Betrag;Währung
    03.03.2026;04.03.2026;Möbel Roth;Lastschrift;RE 17;1.887,50;EUR;-112,50;EUR
    02.03.2026;02.03.2026;Kranich AG;Gutschrift;Honorar;2.000,00;EUR;1.500,00;EUR
  account: DE89370400440532013000
  gives: [2026-03-03 -112.50 EUR Möbel Roth, 2026-03-02 1500.00 EUR Kranich AG]
pending rows and two-digit years:
  text: |
    "Auftragskonto";"Buchungstag";"Valutadatum";"Buchungstext";"Verwendungszweck";"Beguenstigter/Zahlungspflichtiger";"Kontonummer/IBAN";"Betrag";"Waehrung";"Info"
    "123456";"05.03.26";"05.03.26";"KARTE";"x";"Kiosk";"";"-3,00";"EUR";"Umsatz vorgemerkt"
    "123456";"04.03.26";"04.03.26";"MIETE";"März";"Haus KG";"DE02120300000000202051";"-900";"EUR";"Umsatz gebucht"
  account: "123456"
  gives: [2026-03-04 -900 EUR Haus KG]
payer and payee columns:
  text: |
    "Buchungsdatum";"Wertstellung";"Status";"Zahlungspflichtige*r";"Zahlungsempfänger*in";"Verwendungszweck";"Umsatztyp";"IBAN";"Betrag (€)"
    "04.03.26";"04.03.26";"Gebucht";"Ich";"Stadtwerke";"Strom";"Ausgang";"";"-1.200"
    "03.03.26";"03.03.26";"Gebucht";"Kranich AG";"Ich";"RE 4";"Eingang";"";"80,5"
  gives: [2026-03-04 -1200 EUR Stadtwerke, 2026-03-03 80.5 EUR Kranich AG]
unnamed direction column and dated balances:
  text: |
    Buchungstag;Valuta;Empfänger/Zahlungspflichtiger;Vorgang/Verwendungszweck;Währung;Umsatz;
    03.03.2026;03.03.2026;Druckerei;"Überweisung
    RE 9";EUR;40,00;S
    02.03.2026;02.03.2026;Kranich AG;RE 4;EUR;100,00;H

    01.03.2026;;;Anfangssaldo;EUR;10,00;S
    03.03.2026;;;Endsaldo;EUR;50,00;H
  gives: [2026-03-03 -40.00 EUR Druckerei, 2026-03-02 100.00 EUR Kranich AG]
several accounts in sections:
  text: |
    Konto;111222333
    Buchungstag;Buchungstext;Umsatz in EUR
    offen;Bäcker;-2,00
    02.03.2026;Tankstelle;-60,00

    Konto;444555666
    Buchungstag;Buchungstext;Umsatz in EUR
    03.03.2026;Hotel;-90,00
  account: "111222333"
  gives: [2026-03-02 -60.00 EUR Tankstelle, 2026-03-03 -90.00 EUR Hotel]
details of a collective order:
  text: |
    Anfangssaldo:;1'000.00;
    Schlusssaldo:;700.00;
    Bewertet in:;CHF;

    Abschlussdatum;Buchungsdatum;Valutadatum;Währung;Belastung;Gutschrift;Einzelbetrag;Saldo;Beschreibung1;
    2026-03-02;2026-03-03;2026-03-03;CHF;-300.00;;;700.00;Sammelauftrag;
    ;;;CHF;;;-100.00;;Garage Meier;
    ;;;CHF;;;-200.00;;Treuhand Suter;
  gives: [2026-03-03 -300.00 CHF Sammelauftrag]
direction words and compact dates:
  text: |
    "Datum","Naam / Omschrijving","Rekening","Tegenrekening","Code","Af Bij","Bedrag (EUR)","Mutatiesoort","Mededelingen"
    "20260302","Bakker Smit","NL91ABNA0417164300","","BA","Af","4,20","Betaalautomaat","Pas 1"
    "20260303","Visser BV","NL91ABNA0417164300","NL20INGB0001234567","OV","Bij","1210,00","Overschrijving","F 12"
  account: NL91ABNA0417164300
  gives: [2026-03-02 -4.20 EUR Bakker Smit, 2026-03-03 1210.00 EUR Visser BV]
no header, with balances before and after:
  text: "417164300\tEUR\t20260302\t100,00\t90,50\t20260302\t-9,50\tBEA Bakker Smit\n\
    417164300\tEUR\t20260303\t90,50\t290,50\t20260303\t200,00\tSEPA Visser BV\n"
  gives: [2026-03-02 -9.50 EUR BEA Bakker Smit, 2026-03-03 200.00 EUR SEPA Visser BV]
no header, and one row with balances before and after:
  text: "417164300\tEUR\t20260302\t100,00\t90,50\t20260302\t-9,50\tBEA Bakker Smit\n"
  gives: [2026-03-02 -9.50 EUR BEA Bakker Smit]
fees, states and pockets:
  text: |
    Type,Product,Started Date,Completed Date,Description,Amount,Fee,Currency,State,Balance
    TOPUP,Current,2026-03-01 09:00:00,2026-03-01 09:00:05,Top-up,100.00,0.00,GBP,COMPLETED,100.00
    CARD_PAYMENT,Current,2026-03-01 10:00:00,2026-03-02 04:00:00,Cafe,-10.00,0.10,GBP,COMPLETED,89.90
    CARD_PAYMENT,Current,2026-03-02 10:00:00,,Taxi,-20.00,0.00,GBP,REVERTED,
    TRANSFER,Savings,2026-03-03 10:00:00,2026-03-03 10:00:00,Pot,5.00,0.00,GBP,COMPLETED,5.00
  gives: [2026-03-01 100.00 GBP Top-up, 2026-03-02 -10.10 GBP Cafe, 2026-03-03 5.00 GBP Pot]
gross, fee and net, and a pending row that moved the balance:
  text: |
    Date,Time,Name,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Invoice Number,Balance
    03/13/2026,09:00:00,Ann Lee,Website Payment,Completed,USD,50.00,-1.75,48.25,A1,,48.25
    03/14/2026,09:00:00,Hosting Inc,Express Checkout,Completed,USD,-60.00,0.00,-60.00,A2,77,-11.75
    03/14/2026,09:00:00,,Bank Deposit,Pending,USD,11.75,0.00,11.75,A3,,0.00
    03/15/2026,09:00:00,Shop,Authorization,Pending,USD,-9.00,0.00,-9.00,A4,,0.00
    03/16/2026,09:00:00,Bo Ng,Website Payment,Completed,USD,10.00,-0.50,9.50,A5,,9.50
  gives: [2026-03-13 48.25 USD Ann Lee, 2026-03-14 -60.00 USD Hosting Inc, 2026-03-14 11.75 USD Bank Deposit,
    2026-03-16 9.50 USD Bo Ng]
source and target amounts:
  text: |
    ID,Status,Direction,Created on,Finished on,Source fee amount,Source fee currency,Source name,Source amount (after fees),Source currency,Target name,Target amount (after fees),Target currency,Reference
    T-1,COMPLETED,OUT,2026-03-01 10:00:00,2026-03-02 10:00:00,0.50,GBP,Me,85.00,GBP,Atelier Roy,100.00,EUR,F12
    T-2,COMPLETED,IN,2026-03-03 10:00:00,2026-03-03 10:00:00,1.00,USD,Orbit Inc,130.00,USD,Me,100.00,GBP,
    T-3,COMPLETED,NEUTRAL,2026-03-04 10:00:00,2026-03-04 10:00:00,0.10,GBP,Me,17.00,GBP,Me,20.00,EUR,
    T-4,CANCELLED,OUT,2026-03-04 10:00:00,2026-03-04 10:00:00,0.00,GBP,Me,5.00,GBP,Shop,5.00,GBP,
  gives: [2026-03-02 -85.50 GBP Atelier Roy, 2026-03-03 100.00 GBP Orbit Inc, 2026-03-04 -17.10 GBP Me,
    2026-03-04 20.00 EUR Me]
currency signs and a preamble of balances:
  text: |
    "Account Name:","Flex ****12345"
    "Account Balance:","£1,080.00"

    "Date","Transaction type","Description","Paid out","Paid in","Balance"
    "02 Mar 2026","Visa purchase","PAPER CO","£20.00","","£80.00"
    "03 Mar 2026","Bank credit","ORBIT LTD","","£1,000.00","£1,080.00"
  gives: [2026-03-02 -20.00 GBP PAPER CO, 2026-03-03 1000.00 GBP ORBIT LTD]
each day's date printed once:
  text: |
    Date,Details,Paid out,Paid in,Balance
    01 Mar 26,Balance brought forward,,,100.00
    02 Mar 26,PAPER CO,20.00,,
    ,LEEDS,,,
    ,INK LTD,5.00,,75.00
    ,Total,25.00,,
  gives: [2026-03-02 -20.00 None PAPER CO LEEDS, 2026-03-02 -5.00 None INK LTD]
a fuel station called Total:
  text: |
    Date;Libellé;Débit euros;Crédit euros;
    02/03/2026;TOTAL;60,00;;
    03/03/2026;VIR DUPONT;;1 200,00;
    ;Total des opérations;60,00;1 200,00;
  gives: [2026-03-02 -60.00 EUR TOTAL, 2026-03-03 1200.00 EUR VIR DUPONT]
card with positive charges:
  text: |
    Date,Description,Amount
    03/13/2026,AIRLINE,412.00
    03/14/2026,ONLINE PAYMENT - THANK YOU,-300.00
  gives: [2026-03-13 -412.00 None AIRLINE, 2026-03-14 300.00 None ONLINE PAYMENT - THANK YOU]
card with nothing but charges:
  text: |
    Date,Description,Card Member,Account #,Amount
    03/13/2026,AIRLINE,A LEE,-11002,412.00
    03/14/2026,HOTEL,B LEE,-11010,90.00
  gives: [2026-03-13 -412.00 None AIRLINE, 2026-03-14 -90.00 None HOTEL]
card with negative charges:
  text: |
    Transaction Date,Post Date,Description,Category,Type,Amount,Memo
    03/12/2026,03/13/2026,AIRLINE,Travel,Sale,-412.00,
    03/14/2026,03/14/2026,Payment Thank You-Mobile,,Payment,300.00,
  gives: [2026-03-13 -412.00 None AIRLINE, 2026-03-14 300.00 None Payment Thank You-Mobile]
card with negative credits in their own column:
  text: |
    Status,Date,Description,Debit,Credit
    Cleared,03/13/2026,AIRLINE,412.00,
    Cleared,03/14/2026,AUTOPAY,,-300.00
  gives: [2026-03-13 -412.00 None AIRLINE, 2026-03-14 300.00 None AUTOPAY]
credits marked CR:
  text: |
    Date,Description,Amount
    13/03/2026,AIRLINE,412.00
    14/03/2026,DD,300.00 CR
  gives: [2026-03-13 -412.00 None AIRLINE, 2026-03-14 300.00 None DD]
trailing separators on the rows only:
  text: |
    Details,Posting Date,Description,Amount,Type,Balance,Check or Slip #
    DEBIT,03/14/2026,"POWER CO",-75.00,ACH_DEBIT,925.00,,
    CREDIT,03/13/2026,"ORBIT",1000.00,ACH_CREDIT,1000.00,,
  gives: [2026-03-14 -75.00 None POWER CO, 2026-03-13 1000.00 None ORBIT]
a summary above the table:
  text: |
    Description,,Summary Amt.
    Beginning balance as of 03/01/2026,,"1,000.00"
    Total debits,,"-75.00"
    Ending balance as of 03/31/2026,,"925.00"

    Date,Description,Amount,Running Bal.
    03/01/2026,Beginning balance as of 03/01/2026,,"1,000.00"
    03/04/2026,"POWER CO","(75.00)","925.00"
  gives: [2026-03-04 -75.00 None POWER CO]
no header, with empty columns:
  text: |
    "03/14/2026","-75.00","*","","POWER CO"
    "03/13/2026","-20.00","*","1042","CHECK 1042"
  gives: [2026-03-14 -75.00 None POWER CO, 2026-03-13 -20.00 None CHECK 1042]
no header, with debits, credits and a balance:
  text: |
    03/13/2026,POWER CO,75.00,,925.00
    03/14/2026,ORBIT,,100.00,1025.00
    03/15/2026,GROCER,25.00,,1000.00
  gives: [2026-03-13 -75.00 None POWER CO, 2026-03-14 100.00 None ORBIT, 2026-03-15 -25.00 None GROCER]
no header, with credits before debits:
  text: |
    13 Mar 26,GROCER,Visa,A LEE,Groceries,,25.00
    14 Mar 26,"Payment, thank you",n/a,A LEE,,-100.00,
  gives: [2026-03-13 -25.00 None GROCER, "2026-03-14 100.00 None Payment, thank you"]
a card's account number and two currencies:
  text: |
    "Account Type","Account Number","Transaction Date","Cheque Number","Description 1","Description 2","CAD$","USD$"
    Chequing,01234-5678901,3/13/2026,,"POWER CO","",-75.00,,
    Chequing,01234-5678901,3/14/2026,,"HOTEL","",,-20.00,
  gives: [2026-03-13 -75.00 CAD POWER CO, 2026-03-14 -20.00 USD HOTEL]
zeros in the unused column, and lakhs:
  text: |
    Account No :,50100123456789
    Date,Narration,Chq./Ref.No.,Value Dt,Withdrawal Amt.,Deposit Amt.,Closing Balance
    ********,********,********,********,********,********,********
    13/03/26,UPI-CHAI,0001,13/03/26,50.00,0.00,"1,00,000.00"
    14/03/26,NEFT-ORBIT,0002,14/03/26,0.00,"25,000.00","1,25,000.00"
    STATEMENT SUMMARY :-
    Opening Balance,,,,Debits,Credits,Closing Bal
    "1,00,050.00",,,,50.00,"25,000.00","1,25,000.00"
  gives: [2026-03-13 -50.00 None UPI-CHAI, 2026-03-14 25000.00 None NEFT-ORBIT]
balances as rows with amounts:
  text: |
    "Data","Histórico","Número do documento","Valor",
    "28/02/2026","Saldo Anterior","0","100.00",
    "02/03/2026","Padaria","17","-30.00",
    "31/03/2026","S A L D O","0","70.00",
  gives: [2026-03-02 -30.00 None Padaria]
hashes before the names:
  text: |
    #Waluta;
    PLN;
    #Numer rachunku;
    61 1090 1014 0000 0712 1981 2874;
    #Saldo początkowe;100,00 PLN;

    #Data operacji;#Data księgowania;#Opis operacji;#Tytuł;#Nadawca/Odbiorca;#Numer konta;#Kwota;#Saldo po operacji;
    2026-03-01;2026-03-02;PRZELEW;"FV 7";"Biuro Nowak";'';-30,00;70,00;
    ;;;;;;#Saldo końcowe;70,00 PLN;
  gives: [2026-03-02 -30.00 PLN Biuro Nowak]
year first, in whole yen:
  text: |
    日付,摘要,摘要内容,支払い金額,預かり金額,差引残高
    2026/3/2,振込,ヤマダ,"1,500",,"8,500"
    2026/3/3,振込,スズキ,,"2,000","10,500"
  gives: [2026-03-02 -1500 None ヤマダ, 2026-03-03 2000 None スズキ]
a direction in Chinese:
  text: |
    交易时间,交易类型,交易对方,商品,收/支,金额(元),当前状态
    2026-03-02 10:00:00,商户消费,书店,书,支出,¥35.00,支付成功
    2026-03-03 10:00:00,转账,王明,/,收入,¥100.00,已收钱
  gives: [2026-03-02 -35.00 None 书店, 2026-03-03 100.00 None 王明]
month names and a trailing minus:
  text: |
    Fecha;Concepto;Importe
    2 de marzo de 2026;Papelería;12,00-
    03-dic-26;Taller;1.040,00-
  gives: [2026-03-02 -12.00 None Papelería, 2026-12-03 -1040.00 None Taller]
a billed amount beside the original:
  text: |
    Umsatz vom;Buchungsdatum;Beschreibung;Betrag;Währung;Buchungsbetrag;Buchungswährung
    01.03.2026;02.03.2026;HOSTING INC;-10,00;USD;-9,20;EUR
  gives: [2026-03-02 -9.20 EUR HOSTING INC]
a text that holds the separator:
  text: |
    Date,Description,Amount,Balance
    13/03/2026,PAPER CO,-20.00,80.00
    14/03/2026,SMITH, JONES,-5.00,75.00
    15/03/2026,INK LTD,-5.00,70.00
  gives: [2026-03-13 -20.00 None PAPER CO, "2026-03-14 -5.00 None SMITH,JONES", 2026-03-15 -5.00 None INK LTD]
unsigned amounts with a balance:
  text: |
    Date,Description,Amount,Balance
    12/03/2026,Opening balance,,100.00
    13/03/2026,PAPER CO,20.00,80.00
    14/03/2026,ORBIT,50.00,130.00
  gives: [2026-03-13 -20.00 None PAPER CO, 2026-03-14 50.00 None ORBIT]
a missing row:
  text: |
    Date,Description,Amount,Balance
    13/03/2026,PAPER CO,-20.00,80.00
    14/03/2026,INK LTD,-5.00,65.00
  gives: [2026-03-13 -20.00 None PAPER CO, 2026-03-14 -5.00 None INK LTD]
  warns: "line 3: the balance is 65.00, but 80.00 and transactions of -5.00 make 75.00"
no header, with the balance before each entry:
  text: |
    13-03-2026,NL91ABNA0417164300,NL20INGB0001234567,Visser BV,EUR,100.00,EUR,50.00,Factuur 12 van februari
    14-03-2026,NL91ABNA0417164300,NL02RABO0123456789,De Boer,EUR,150.00,EUR,25.00,Factuur 13 voor onderhoud
    15-03-2026,NL91ABNA0417164300,NL20INGB0001234567,Visser BV,EUR,175.00,EUR,-5.00,Correctie op factuur 12
  account: NL91ABNA0417164300
  gives: [2026-03-13 50.00 EUR Visser BV, 2026-03-14 25.00 EUR De Boer, 2026-03-15 -5.00 EUR Visser BV]
a card number beside each charge:
  text: |
    Date;Description;Card;Amount
    13/03/2026;AIRLINE;**1234;412.00
    14/03/2026;HOTEL;**1234;90.00
    14/03/2026;TAXI;**1234;9.00
    15/03/2026;Rounding;;-0.04
  gives: [2026-03-13 -412.00 None AIRLINE, 2026-03-14 -90.00 None HOTEL, 2026-03-14 -9.00 None TAXI,
    2026-03-15 0.04 None Rounding]
