# Single words of bank texts, compared without case or accents.
# What banks write around a payee's name.
filler: >-
  payment payments pymt pmt paymt paid pay to from on at for by via ref reference refs no nr number num id direct debit
  credit dd ddr so sto standing order fp fpo fpi faster bacs bgc chaps bp bill transfer tfr trf xfer online mobile
  internet bank banking giro ach wire sepa swift outgoing incoming outward inward received sent recurring authorized
  authorised preauthorized withdrawal transaction txn mandate deb dr cr web ppd ccd des indn www http https eref mref
  kref svwz cred abwa iban bic notprovided end lastschrift basislastschrift folgelastschrift erstlastschrift
  firmenlastschrift basis uberweisung ueberweisung dauerauftrag gutschrift zahlung an von vom bei ihr ihre einkauf
  datum uhr kd kunde kundennr kundennummer prlv prelevement vir virement inst paiement achat du le de par incasso
  overboeking betaling naam omschrijving kenmerk ideal aan pago compra recibo transferencia adeudo en pagamento
  bonifico addebito sdd favore a presso kop betalning pp thank thanks you your our date value rate fx exchange kurs
title: mr mrs ms miss dr prof herr frau
card: >-
  card crd cd visa vis mastercard mc maestro amex pos contactless clp bcc cpm purchase checkcard chkcard debitcard
  karte kartenzahlung girocard debitk ec elv carte cb bea betaalautomaat pas tarjeta carta kortkop kort applepay
  kortbetaling dankort varekjop korttiosto kartou karta kartenumsatz kartenverfugung pinbetaling
transfer: faster fpo bacs chaps sto standing dd ddr uberweisung ueberweisung dauerauftrag virement vir overboeking bonifico
invoice: >-
  inv invs invoice invoices bill rechnung rechnungen rechnungsnr rechnungsnummer rg re rnr renr rgnr rech beleg facture
  factures fact fac factuur factuurnr factuurnummer factura fra fattura fatt ft faktura fv lasku cn
part: >-
  part partial instalment installment instalments deposit balance remainder final stage teilzahlung anzahlung abschlag
  restzahlung teilbetrag acompte solde termijn aanbetaling deelbetaling plazo anticipo acconto rata
returned: >-
  return returned rtn rtnd unpaid unpd reversal reversed rev recalled rejected bounced dishonoured nsf arudd
  rucklastschrift ruecklastschrift ruckbuchung rueckbuchung ruckgabe rueckgabe rucklauf retoure storno rejet impaye
  stornering terugboeking devolucion devuelto insoluto
refund: refund refunded rfnd erstattung ruckerstattung rueckerstattung remboursement terugbetaling reembolso rimborso
discount: discount disc skonto escompte korting descuento sconto less abzgl abzuglich
fee: fee fees charge charges chg surcharge commission gebuhr gebuehr gebuhren gebuehren entgelt spesen frais kosten comision
tip: tip gratuity trinkgeld pourboire fooi propina mancia
month: >-
  jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september october
  november december januar februar marz maerz mrz mai juni juli okt oktober dez dezember janvier fevrier mars avril
  juin juillet aout septembre octobre novembre decembre januari februari maart mei augustus
# Those who collect for others, and whose names say nothing of the payee.
processor: >-
  paypal pypl sq squ square squareup sumup zettle izettle iz ztl gocardless gc stripe sp tst toast clover clv adyen
  mollie klarna worldpay payone nexi worldline concardis unzer buckaroo multisafepay stichting paddle fs fastspring
  dri digitalriver 2co 2checkout dojo teya lsp ccv nyx wpy py curve crv wise transferwise revolut venmo melio
# The rest of such a collector's own name.
processor_name: europe et cie sca rl technology technologies uk net pte ireland emea derdengelden
# Left out of names as often as not.
joining: and und et en y e the of for de la le der die das van von des du del di da dos les los
# What a company's registered name adds to its brand.
corporate: >-
  uk gb eu us usa emea europe european ireland deutschland germany france nederland netherlands espana italia america
  international intl global worldwide holdings holding group gruppe operations unlimited systems software technologies
  technology labs platforms online com io stores retail commerce communications payments sarl couk
# A brand's shop or department, which does not make it another business.
outlet: >-
  store stores shop supermarket supermarkets superstore express extra local petrol fuel filiale markt business trading
  direct marketplace prime
before_name: at to from bei naam
# These follow names on card statements, and are part of some names too.
town: >-
  london manchester birmingham leeds glasgow edinburgh bristol liverpool dublin cork berlin hamburg munchen muenchen
  koln koeln frankfurt wien zurich paris lyon amsterdam rotterdam brussels luxembourg madrid barcelona milano roma
  stockholm new san los seattle chicago toronto sydney singapore gb gbr deu irl nld usa
domain: com net org io co uk de fr nl eu es it ie ch at be us ai app
# Trades beyond those of invoices/parties.yaml. Two names that differ in their trade are two businesses.
trade: >-
  plumbing roofing electrical electric electrics heating building builders construction joinery carpentry cleaning
  catering print printing printers design media marketing legal law accounting accountants insurance logistics
  transport freight haulage couriers motors engineering security dental medical energy gas water telecom foods food
  office stationery furniture interiors landscaping gardens travel tools timber steel glass packaging photography
  recruitment training properties property estates lettings digital consultants wholesale hire repairs flowers
  florist software web technologies sons bau elektro druck druckerei sanitar logistik technik handel reinigung metzgerei spedition
# How a name starts, and what banks write for it.
aliases:
  amazon: amzn, amz, amznmktp, amznmktplace, amazonmktplace, amazonmktpl, amazonmarketplace
  amazonwebservices: aws, awsemea
  microsoft: msft, msbill
  metaplatforms: facebk, facebook, fb
  google: gsuite, goog
  apple: itunes, apl
  britishtelecom: bt, btgroup
  hmrevenue: hmrc
  deutschebahn: db, dbvertrieb, dbfernverkehr
  openai: chatgpt
  intuit: quickbooks, qbooks
  marksspencer: ms
  transportlondon: tfl
