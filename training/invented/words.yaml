# Alternatives are separated by |, the commonest first. Parts of one alternative are separated by ;.
# A language without a key takes the English words.
en:
  invoice: Invoice|INVOICE|Tax Invoice|Sales Invoice|Invoice|Statement of Charges|Bill|Commercial Invoice
  credit: Credit Note|Credit Memo|Adjustment Note
  receipt: Receipt|Tax Invoice|Sales Receipt|Customer Copy|Cash Sale|Official Receipt|Guest Check|Simplified
    Tax Invoice
  nr: No.|#|Number|No|ID|Ref
  number: 'Invoice No.|Invoice #|Invoice Number|Invoice|Inv No|Number|No.|Document No.|Bill No.|Invoice
    ID|Invoice Ref'
  till_number: 'Receipt No|Receipt #|Invoice No|Bill No|Trans #|Check #|Rcpt|Inv#|Doc No|Slip|Ticket'
  date: Date|Invoice Date|Date|Issue Date|Date of issue|Dated|Issued|Billing Date|Tax Point|Document Date
  due: Due Date|Payment Due|Due|Pay by|Date due
  numbers: 'Customer No.|PO Number|Account No.|Order No.|Delivery Note|Your Ref|Customer ID|Job #|Contract
    No.|Quote No.|Tracking #'
  dates: Order Date|Delivery Date|Ship Date|Printed|Service Date|Last payment|Arrival|Customer since
  period: Billing period|Service period|Period
  total: Total|Total|Invoice Total|Total Due|Grand Total|Total Amount|Amount Due|Total incl. {tax}|Balance
    Due|Total Payable|Gross Total|Total charges
  till_total: Total|Total|Total|Grand Total|Net Total|Amount Due|Total Incl. {tax}|Balance|To Pay|Eat
    In Total|Total Sale|Nett
  subtotal: Subtotal|Sub Total|Net Amount|Total excl. {tax}|Total Net|Goods Total|Taxable Amount|Total
    before tax
  plain_subtotal: Subtotal|Sub Total|Sub-total
  odd: Our mark;Raised;Your share|Folio;As of;Please remit|Docket;Posted;Altogether|Serial;Drawn up;Comes
    to|Voucher;Entered;We charge
  discount: Discount|Less discount|Promotion|Coupon
  shipping: Shipping|Freight|Carriage|Delivery|Service charge
  paid: Amount Paid|Less deposit|Payments/Credits|Payment received
  balance: Balance Due|Amount Due|Total Outstanding|Total Amount Due
  earlier: Previous Balance|Balance brought forward|Past due
  customer: Bill To|Invoice To|To|Customer|Sold To|Billed to|Client|Buyer|Prepared for
  ship_to: Ship To|Deliver To|Service Address|Consignee
  seller: From|Remit To|Supplier|Sold by|Pay to|Seller|Issued by
  columns: Description;Qty;Unit Price;Amount|Item;Quantity;Rate;Total|Details;Units;Price;Line Total|Service;Hours;Rate;Subtotal
  summary: Rate;Net;Gross|Code;Amount;Total|%;Excl.;Incl.
  cash: Cash|Cash Tendered|Tendered|Paid|Total Paid
  change: Change|Change Due|Cash back|Balance
  tip: Tip|Gratuity
  rounding: Rounding|Rounding Adj|Round off
  count: Total Items|Total Qty|Items sold
  staff: Cashier|Served by|Salesperson|Contact|Account Manager|Attn
  till: Table|Till|Store|Order|Reg|Guests|Member|Pump
  greeting: Welcome|Welcome to our store|Thanks for stopping by|Duplicate|Take Away|Tell us how we did
    today|Open 7 days
  slogan: Quality you can count on|Fresh every morning|Family owned since 1974|Built to last|Good Food
    Good Mood|Sales - Service - Repairs
  heading: Original|Accounts Receivable|Billing Department|Account Summary|Payment Details|Head Office|Private
    and Confidential|Paid
  thanks: Thank you for your business!|Thank you, please come again|Thank you for choosing {vendor}|Keep
    this as proof of purchase|Prices include tax where it applies
  terms: Please pay {amount} by {date}.|Payment is due within 30 days.|Make checks payable to {vendor}|A
    fee of {small} applies after {date}.|Pay only {less} if settled by {date}.|Goods remain the property
    of {vendor} until paid for.
  promo: You saved today {small}|Returns accepted until {date}|Points balance {large}|Total savings {small}|Win
    a {large} gift card|Offer ends {date}|Total spent this year {large}
  'on': of|dated|issued on
  page: Page
  items: Consulting|Copy paper A4|Monthly subscription|Labour|Cable 5 m|Web Hosting|Site visit|Toner black|Safety
    Gloves|Design work|Hex bolts M8|Annual Support Plan
  goods: Latte|Still water 500ml|Chicken wrap|Bananas|Milk 2L|Fried rice|Batteries AA|Iced tea|Unleaded|House
    salad|Tape 48mm|Carrier bag
  trades: Supplies|Consulting|Engineering|Software|Logistics|Trading|Electrical|Design Studio|Systems|&
    Sons|Energy|Media|Group
  shops: Cafe|Market|Hardware|Restaurant|Pharmacy|Bakery|Bar & Grill|Mart|Books|Kitchen|Service Station|Hotel
  first: Anna|James|Priya|Tom|Grace|Omar|Helen|Wei|Marcus|Dana
  last: Harlow|Whitby|Okafor|Brennan|Northgate|Kendrick|Ashdown|Redfern|Golden Oak|Lakeside|Mercer|Blue
    Heron|Nair|Teoh
  streets: '{n} {name} Street|{n} {name} Road|Unit {n}, {name} Park|{n} {name} Ave|PO Box {n}|{name} House'
  syllables: ver|no|tal|mi|ka|lor|zen|bri|ox|al|du|ra|fin|so|tek|li|mar|qua|vo|nex|ti|ber|um|pa|gro|el
  banks: '{name} Bank|Banco {name}|{name} Savings Bank plc|{name} Bank AG'
  carriers: DHL Express|UPS Ground|FedEx|GLS|{name} Freight Ltd
  software: Powered by {name}|Created with {name} Billing|{name} POS v4.2|www.{name}pos.com|Software by
    {name} Systems Ltd
  processors: SumUp|Worldline|Nets|Elavon|Square|Zettle|{name}Pay|{name} Merchant Services
  cards: VISA|Mastercard|Debit Card|Maestro|AMEX|Visa Contactless
  branches: '{name} Mall|{name} Center|{name} Plaza|{name} Airport T2|{name} Station'
  stamps: PAID|COPY|POSTED|ok|travel|lunch w/ team|Received
  mail: gmail.com|outlook.com|yahoo.com
  noise: -|.|'|~|:|1|l|*|..|=|e|口|√|II
de:
  invoice: Rechnung|RECHNUNG|Rechnung|Honorarnote|Schlussrechnung
  credit: Gutschrift|Rechnungskorrektur|Stornorechnung
  receipt: Kassenbon|Rechnung|Quittung|Kundenbeleg
  nr: Nr.|Nummer|Nr
  number: Rechnungsnummer|Rechnungs-Nr.|Rechnung Nr.|Belegnummer|Re.-Nr.|Nummer
  till_number: Bon-Nr.|Beleg-Nr.|Bon|Rechnung Nr.|Beleg
  date: Datum|Rechnungsdatum|Belegdatum|Ausgestellt am
  due: Fällig am|Zahlbar bis|Fälligkeit
  numbers: Kundennummer|Auftrags-Nr.|Bestellnummer|Lieferschein|Kd.-Nr.|Ihr Zeichen|Vertragskonto
  dates: Lieferdatum|Bestelldatum|Leistungsdatum|Druckdatum|Auftrag vom
  period: Leistungszeitraum|Abrechnungszeitraum
  total: Gesamtbetrag|Rechnungsbetrag|Gesamt|Summe brutto|Endbetrag|Gesamtsumme|Zu zahlen|Total|Bruttobetrag
  till_total: Summe|Total|Gesamt|Zu zahlen
  subtotal: Zwischensumme|Nettobetrag|Summe netto|Gesamt netto|Warenwert
  plain_subtotal: Zwischensumme
  odd: Vorgang;Stand;Wir berechnen|Zeichen;Erfasst;Macht zusammen
  discount: Rabatt|Nachlass
  shipping: Versandkosten|Fracht|Anfahrt
  paid: Anzahlung|Bereits bezahlt
  balance: Restbetrag|Offener Betrag|Zahlbetrag
  earlier: Offener Saldo|Saldo Vormonat
  customer: Rechnungsadresse|Kunde|Firma|An|Empfänger
  ship_to: Lieferadresse|Lieferanschrift
  seller: Rechnungssteller|Verkäufer|Von
  columns: Bezeichnung;Menge;Einzelpreis;Gesamt|Leistung;Anzahl;Preis;Betrag
  summary: Satz;Netto;Brutto
  cash: Bar|Gegeben|Bargeld
  change: Rückgeld|Zurück
  tip: Trinkgeld
  rounding: Rundung
  count: Posten|Anzahl Artikel
  staff: Es bediente Sie|Bearbeiter|Ansprechpartner
  till: Kasse|Tisch|Filiale|TA-Nr.
  greeting: Herzlich willkommen|Guten Tag|Außer Haus
  slogan: Qualität aus Meisterhand|Frisch aus der Region|Ihr Partner seit 1962
  heading: Buchhaltung|Kopie|Bankverbindung|Kundenservice
  thanks: Vielen Dank für Ihren Einkauf|Mit freundlichen Grüßen|Ihr Team von {vendor}
  terms: 'Bitte überweisen Sie {amount} bis zum {date}.|Zahlbar ohne Abzug in 14 Tagen.|Mit Skonto bis
    {date}: {less}|Es gelten die AGB der {vendor}.'
  promo: Sie sparen {small}|Umtausch bis {date}|Punktestand {large}
  'on': vom
  page: Seite
  items: Beratung|Arbeitszeit Monteur|Wartung|Kopierpapier|Schrauben M8|Grundgebühr|Kabel 5 m
  goods: Vollmilch|Brezel|Pfand|Kaffee groß|Apfelschorle|Super E10|Tagesgericht
  trades: Elektrotechnik|Bürobedarf|Haustechnik|& Partner|Logistik|Verlag
  shops: Bäckerei|Apotheke|Gasthaus|Markt|Tankstelle
  first: Jörg|Sabine|Lukas|Heike|Murat
  last: Brückner|Lindemann|Hofstetter|Vogt|Sonnberg|Eichler|Rehbein
  streets: '{name}straße {n}|{name}weg {n}|{name}-Platz {n}|Postfach {n}'
fr:
  invoice: Facture|FACTURE|Note d'honoraires
  credit: Avoir|Note de crédit|Facture d'avoir
  receipt: Ticket de caisse|Note|Reçu|Ticket client
  nr: N°|n°|No|numéro
  number: Facture N°|N° de facture|Numéro|Numéro de facture|Référence|N°
  till_number: Ticket|Ticket N°|Note n°
  date: Date|Date de facture|Date d'émission|Émise le|Le
  due: Échéance|Date d'échéance|À régler avant le
  numbers: N° client|Commande|Code client|Bon de livraison|Devis n°|Contrat
  dates: Date de livraison|Date de commande|Date de vente|Imprimé le
  period: Période
  total: Total TTC|Net à payer|Montant TTC|Total|Total à payer
  till_total: Total|Total TTC|À payer|Montant dû
  subtotal: Total HT|Sous-total|Montant HT
  plain_subtotal: Sous-total
  odd: Pièce;Établi;Votre dû|Dossier;Arrêté au;Soit
  discount: Remise
  shipping: Frais de port|Livraison
  paid: Acompte|Déjà réglé
  balance: Reste à payer|Solde dû
  earlier: Solde antérieur
  customer: Client|Facturé à|Adresse de facturation|Destinataire
  ship_to: Adresse de livraison|Livré à
  seller: Émetteur|Vendeur
  columns: Désignation;Qté;P.U. HT;Montant HT|Description;Quantité;Prix;Total
  summary: Taux;HT;TTC
  cash: Espèces|Reçu
  change: Rendu|Monnaie
  tip: Pourboire
  rounding: Arrondi
  count: Nombre d'articles
  staff: Servi par|Votre contact|Vendeur
  till: Caisse|Table|Couverts
  greeting: Bienvenue|Bonjour|Sur place
  slogan: Le goût du travail bien fait|Artisan depuis 1958
  heading: Service comptabilité|Duplicata|Siège social
  thanks: Merci et à bientôt|{vendor} vous remercie
  terms: 'La somme de {amount} sera prélevée le {date}.|Indemnité de recouvrement : {small}|Chèque à l''ordre
    de {vendor}'
  promo: Vos économies {small}|Échange jusqu'au {date}|Solde fidélité {large}
  'on': du
  page: Page
  items: Prestation de conseil|Main d'oeuvre|Abonnement|Ramette A4|Déplacement
  goods: Baguette|Café allongé|Eau 50cl|Plat du jour|Gazole
  trades: Conseil|Bâtiment|Informatique|et Fils|Transports
  shops: Boulangerie|Brasserie|Pharmacie|Épicerie
  first: Élodie|Marc|Camille|Yanis
  last: Lefort|Beaumont|Garnier|Roussel|Belle Rive|Chevalier
  streets: '{n} rue {name}|{n}, avenue {name}|ZA {name}'
nl:
  invoice: Factuur|FACTUUR|Nota
  credit: Creditnota|Creditfactuur
  receipt: Kassabon|Rekening|Kopie klant
  nr: nr.|nummer
  number: Factuurnummer|Factuurnr.|Factuur|Nummer
  till_number: Bonnr.|Bon|Transactie
  date: Factuurdatum|Datum
  due: Vervaldatum|Betalen voor
  numbers: Klantnummer|Debiteurnr.|Ordernummer|Uw referentie|Pakbon
  dates: Leverdatum|Besteldatum|Orderdatum
  period: Periode
  total: Totaal|Totaal incl. btw|Te betalen|Factuurbedrag
  till_total: Totaal|Te betalen
  subtotal: Subtotaal|Totaal excl. btw
  plain_subtotal: Subtotaal
  odd: Kenmerk;Opgemaakt;Samen
  discount: Korting
  shipping: Verzendkosten
  paid: Reeds betaald|Aanbetaling
  balance: Nog te betalen|Openstaand
  earlier: Vorig saldo
  customer: Factuuradres|Aan|Klant
  ship_to: Afleveradres
  seller: Van|Leverancier
  columns: Omschrijving;Aantal;Prijs;Bedrag|Artikel;Aantal;Stukprijs;Totaal
  summary: Tarief;Excl.;Incl.
  cash: Contant
  change: Wisselgeld|Terug
  tip: Fooi
  rounding: Afronding
  count: Aantal artikelen
  staff: Geholpen door|Contactpersoon
  till: Kassa|Tafel|Filiaal
  greeting: Welkom
  slogan: Vakwerk sinds 1971|Elke dag vers
  heading: Afdeling administratie|Kopie
  thanks: Bedankt en tot ziens|Bedankt namens {vendor}
  terms: Graag {amount} overmaken voor {date}.|Betaling t.n.v. {vendor}
  promo: Uw voordeel {small}|Ruilen tot {date}
  'on': van|d.d.
  page: Pagina
  items: Advies|Onderhoud|Abonnement|Voorrijkosten|Materiaal
  goods: Koffie|Broodje kaas|Melk|Statiegeld|Appels
  trades: Techniek|Advies|Groothandel|Installatie
  shops: Bakkerij|Eetcafé|Drogisterij
  first: Sanne|Joost|Femke
  last: Verhoeven|De Wit|Van Dalen|Kuipers|Molenaar
  streets: '{name}straat {n}|{name}laan {n}|Postbus {n}'
es:
  invoice: Factura|FACTURA|Factura de venta
  credit: Factura rectificativa|Nota de crédito|Abono
  receipt: Factura simplificada|Ticket|Nota de venta
  nr: Nº|n.º|No.
  number: Nº Factura|Número de factura|Factura|Número|Folio
  till_number: Ticket|Fra. simplificada|Folio|Nº
  date: Fecha|Fecha de emisión|Fecha factura|Fecha de expedición
  due: Vencimiento|Fecha límite de pago
  numbers: Nº cliente|Pedido|Albarán|Contrato|Su referencia
  dates: Fecha de entrega|Fecha pedido|Fecha de cargo
  period: Periodo
  total: Total|Total factura|Total a pagar|Importe total
  till_total: Total|Total a pagar|Importe
  subtotal: Base imponible|Subtotal|Importe neto
  plain_subtotal: Subtotal
  odd: Expediente;Extendida;Son
  discount: Descuento
  shipping: Portes|Envío
  paid: Anticipo|Pagado
  balance: Pendiente|Saldo a pagar
  earlier: Saldo anterior
  customer: Cliente|Facturar a|Receptor|Datos del cliente
  ship_to: Dirección de envío
  seller: Emisor|Proveedor
  columns: Concepto;Cantidad;Precio;Importe|Descripción;Uds.;Precio;Total
  summary: Tipo;Base;Total
  cash: Efectivo|Entregado
  change: Cambio
  tip: Propina
  rounding: Redondeo
  count: Total artículos
  staff: Le atendió|Vendedor
  till: Caja|Mesa|Sucursal
  greeting: Bienvenidos
  slogan: Calidad y buen precio|A su servicio desde 1981
  heading: Datos fiscales|Copia|Administración
  thanks: Gracias por su visita|Gracias por confiar en {vendor}
  terms: Se cargarán {amount} el {date}.|Sus datos son tratados por {vendor}.
  promo: Usted ahorró {small}|Devoluciones hasta {date}
  'on': de|de fecha
  page: Página
  items: Asesoría|Mano de obra|Cuota mensual|Material|Transporte
  goods: Café con leche|Caña|Agua|Menú del día|Pan
  trades: Suministros|Asesores|Construcciones|Hermanos
  shops: Bar|Farmacia|Supermercado|Restaurante
  first: Lucía|Javier|Marta
  last: Ibáñez|Robledo|Salcedo|El Olivo|Montoya|Quintana
  streets: Calle {name}, {n}|Av. {name} {n}|C/ {name} {n}
it:
  invoice: Fattura|FATTURA|Fattura accompagnatoria
  credit: Nota di credito
  receipt: Documento commerciale|Ricevuta fiscale|Scontrino
  nr: n.|N°|nr.
  number: Fattura n.|Numero|Numero documento|N. fattura
  till_number: Documento N.|Scontrino n.|Doc.
  date: Data|Data documento|Data fattura
  due: Scadenza
  numbers: Cod. cliente|Ordine n.|DDT n.|Vs. rif.
  dates: Data consegna|Data ordine|Data DDT
  period: Periodo
  total: Totale documento|Totale fattura|Totale|Totale da pagare
  till_total: Totale complessivo|Totale|Totale euro
  subtotal: Imponibile|Totale imponibile|Subtotale
  plain_subtotal: Subtotale
  odd: Protocollo;Redatta;A vostro carico
  discount: Sconto
  shipping: Spese di trasporto
  paid: Acconto
  balance: Netto a pagare|Residuo
  earlier: Saldo precedente
  customer: Spett.le|Cliente|Destinatario
  ship_to: Destinazione merce
  seller: Fornitore|Cedente
  columns: Descrizione;Q.tà;Prezzo;Importo
  summary: Aliquota;Imponibile;Totale
  cash: Contanti|Importo pagato
  change: Resto
  tip: Mancia
  rounding: Arrotondamento
  count: Numero pezzi
  staff: Operatore|Agente
  till: Cassa|Tavolo
  greeting: Benvenuti
  slogan: Sapori di casa dal 1966
  heading: Copia di cortesia|Sede legale
  thanks: Arrivederci e grazie
  terms: Bonifico di {amount} entro il {date}.|Conto intestato a {vendor}
  promo: Hai risparmiato {small}|Cambi entro il {date}
  'on': del
  page: Pagina
  items: Consulenza|Manodopera|Canone mensile|Ricambi
  goods: Caffè|Coperto|Acqua|Margherita|Cornetto
  trades: Impianti|Servizi|Forniture
  shops: Trattoria|Bar|Farmacia
  first: Giulia|Paolo|Chiara
  last: Bellandi|Ferraro|Moretti|San Rocco|De Santis
  streets: Via {name} {n}|Piazza {name}, {n}
pt:
  invoice: Fatura|Fatura-Recibo|Nota Fiscal
  credit: Nota de Crédito
  receipt: Fatura Simplificada|Cupom Fiscal|Recibo
  nr: N.º|nº
  number: Fatura N.º|Número|Nº documento
  till_number: Fatura Simplificada|Nº|Cupom
  date: Data|Data de emissão|Emissão
  due: Vencimento
  numbers: Cliente nº|Encomenda|Pedido|Guia de remessa
  dates: Data de entrega|Data de saída|Data do pedido
  period: Período
  total: Total|Total a pagar|Valor total|Total do documento
  till_total: Total|Total a pagar|Valor total
  subtotal: Subtotal|Total líquido|Incidência
  plain_subtotal: Subtotal
  odd: Processo;Lavrado;Perfaz
  discount: Desconto
  shipping: Portes|Frete
  paid: Adiantamento|Valor pago
  balance: Em dívida|Saldo a pagar
  earlier: Saldo anterior
  customer: Cliente|Exmo.(s) Sr.(s)|Destinatário|Tomador
  ship_to: Local de entrega
  seller: Emitente|Prestador
  columns: Descrição;Qtd.;Preço;Valor
  summary: Taxa;Base;Total
  cash: Dinheiro|Numerário
  change: Troco
  tip: Gorjeta
  rounding: Arredondamento
  count: Qtd. total de itens
  staff: Atendido por|Vendedor
  till: Caixa|Mesa|Loja
  greeting: Bem-vindo
  slogan: Tradição que se prova
  heading: Original|Duplicado
  thanks: Obrigado, volte sempre
  terms: 'Pague {amount} até {date}.|Titular da conta: {vendor}'
  promo: Poupou {small}|Trocas até {date}
  'on': de
  page: Página
  items: Consultoria|Mão de obra|Mensalidade|Peças
  goods: Café|Pão|Água|Prato do dia|Sumo
  trades: Comércio|Serviços|Engenharia
  shops: Padaria|Restaurante|Mercado
  first: João|Inês|Rui
  last: Teixeira|Figueiredo|Boa Vista|Magalhães|Paiva
  streets: Rua {name}, {n}|Av. {name} {n}
pl:
  invoice: Faktura|Faktura VAT
  credit: Faktura korygująca
  receipt: Paragon fiskalny
  nr: nr
  number: Faktura nr|Numer faktury|Nr
  till_number: Nr paragonu|Nr wydr.
  date: Data wystawienia|Data
  due: Termin płatności
  numbers: Nr zamówienia|Nr klienta|Nr WZ
  dates: Data sprzedaży|Data dostawy
  period: Okres
  total: Razem do zapłaty|Razem|Wartość brutto|Do zapłaty
  till_total: Suma|Suma PLN
  subtotal: Wartość netto|Razem netto
  plain_subtotal: Podsuma
  odd: Znak;Sporządzono;Należność
  discount: Rabat
  shipping: Dostawa
  paid: Zapłacono
  balance: Pozostało do zapłaty
  earlier: Zaległość
  customer: Nabywca
  ship_to: Odbiorca
  seller: Sprzedawca
  columns: Nazwa;Ilość;Cena netto;Wartość
  summary: Stawka;Netto;Brutto
  cash: Gotówka
  change: Reszta
  staff: Kasjer|Wystawił
  till: Kasa
  greeting: Witamy
  slogan: Zawsze blisko Ciebie
  heading: Oryginał
  thanks: Dziękujemy
  terms: Prosimy o wpłatę {amount} do {date}.
  promo: Zwrot do {date}
  'on': z dnia
  page: Strona
  items: Usługa serwisowa|Abonament|Papier A4
  goods: Chleb|Woda|Kawa|Masło
  trades: Hurtownia|Usługi
  shops: Sklep|Apteka
  first: Piotr|Agnieszka
  last: Wiśniak|Zieliński|Kępa|Sobczak
  streets: ul. {name} {n}
cs:
  invoice: Faktura|Faktura - daňový doklad
  credit: Dobropis|Opravný daňový doklad
  receipt: Účtenka|Daňový doklad
  nr: č.|číslo
  number: Faktura č.|Číslo faktury|Číslo dokladu
  till_number: Účtenka č.|Doklad
  date: Datum vystavení|Datum
  due: Datum splatnosti
  numbers: Objednávka|Konstantní symbol|Číslo účtu
  dates: Datum zdan. plnění|Datum dodání
  period: Období
  total: Celkem k úhradě|Celkem|Celkem s DPH
  till_total: Celkem|K platbě
  subtotal: Základ daně|Celkem bez DPH
  plain_subtotal: Mezisoučet
  odd: Značka;Sepsáno;Úhrnem
  discount: Sleva
  shipping: Doprava
  paid: Uhrazené zálohy
  balance: Zbývá uhradit
  earlier: Nedoplatek
  customer: Odběratel
  ship_to: Dodací adresa
  seller: Dodavatel
  columns: Položka;Množství;Cena;Celkem
  summary: Sazba;Základ;Celkem
  cash: Hotovost
  change: Vráceno
  rounding: Zaokrouhlení
  staff: Obsluha|Vystavil
  till: Pokladna|Stůl
  greeting: Vítejte
  slogan: Poctivě od roku 1992
  heading: Platební údaje
  thanks: Děkujeme za návštěvu
  terms: Uhraďte {amount} do {date}.
  promo: Ušetřili jste {small}
  'on': ze dne
  page: Strana
  items: Servisní práce|Pronájem|Materiál
  goods: Rohlík|Pivo 0,5|Káva|Polévka
  trades: Stavby|Servis
  shops: Potraviny|Restaurace
  first: Jiří|Tereza
  last: Dvořáček|Kratochvíl|Beneš|Vltavín
  streets: '{name}ova {n}'
sv:
  invoice: Faktura
  credit: Kreditfaktura
  receipt: Kvitto|Kassakvitto
  nr: nr
  number: Fakturanummer|Fakturanr
  till_number: Kvitto|Kvittonr
  date: Fakturadatum|Datum
  due: Förfallodatum
  numbers: Kundnummer|Ordernr|OCR|Er referens
  dates: Leveransdatum|Orderdatum
  total: Att betala|Totalt|Summa att betala
  till_total: Totalt|Att betala|Summa
  subtotal: Netto|Summa exkl. moms
  plain_subtotal: Delsumma
  odd: Ärende;Upprättad;Sammanlagt
  discount: Rabatt
  shipping: Frakt
  paid: Betalt
  balance: Kvar att betala
  earlier: Tidigare saldo
  customer: Fakturaadress|Kund
  ship_to: Leveransadress
  seller: Säljare
  columns: Benämning;Antal;À-pris;Belopp
  summary: Moms%;Netto;Brutto
  cash: Kontant
  change: Växel
  rounding: Öresavrundning
  staff: Kassör|Vår referens
  till: Kassa|Butik
  greeting: Välkommen
  slogan: Nära dig varje dag
  heading: Godkänd för F-skatt
  thanks: Tack och på återseende
  terms: Betala {amount} senast {date}.
  promo: Öppet köp till {date}
  'on': av den
  page: Sida
  items: Konsulttimmar|Hyra|Material
  goods: Kaffe|Mjölk|Kanelbulle|Pant
  trades: Bygg|Konsult
  shops: Livs|Konditori
  first: Elin|Nils
  last: Sjöberg|Lindqvist|Ekdahl|Norrsken
  streets: '{name}gatan {n}'
da:
  invoice: Faktura
  credit: Kreditnota
  receipt: Kvittering
  nr: nr.
  number: Fakturanr.|Fakturanummer
  till_number: Bon nr.|Kvittering
  date: Fakturadato|Dato
  due: Forfaldsdato
  numbers: Kundenr.|Ordrenr.|Deres ref.
  dates: Leveringsdato|Ordredato
  total: I alt|Total inkl. moms|At betale
  till_total: Total|I alt|At betale
  subtotal: Subtotal|Netto
  plain_subtotal: Subtotal
  odd: Sag;Udfærdiget;Tilsammen
  discount: Rabat
  shipping: Fragt
  paid: Betalt
  balance: Restbeløb
  earlier: Tidligere saldo
  customer: Kunde
  ship_to: Leveringsadresse
  seller: Sælger
  columns: Beskrivelse;Antal;Pris;Beløb
  summary: Sats;Netto;Brutto
  cash: Kontant
  change: Byttepenge
  rounding: Afrunding
  staff: Betjent af
  till: Kasse|Bord
  greeting: Velkommen
  slogan: Godt håndværk hver dag
  heading: Bogholderi
  thanks: Tak for besøget
  terms: Betal {amount} senest {date}.
  promo: Byttes indtil {date}
  'on': af
  page: Side
  items: Timer|Leje|Materialer
  goods: Kaffe|Rugbrød|Mælk|Pant
  trades: Byg|Teknik
  shops: Bageri|Kiosk
  first: Mette|Søren
  last: Kjær|Vestergaard|Holm|Bøgelund
  streets: '{name}vej {n}'
hr:
  invoice: Račun|Račun-otpremnica
  credit: Odobrenje
  receipt: Račun|Maloprodajni račun
  nr: br.|broj
  number: Račun br.|Broj računa
  till_number: Račun br.|Broj računa|Račun
  date: Datum|Datum računa|Datum izdavanja
  due: Dospijeće|Rok plaćanja
  numbers: Narudžba|Šifra kupca|Poziv na broj
  dates: Datum isporuke|Datum narudžbe
  total: Ukupno za platiti|Ukupno|Sveukupno
  till_total: Ukupno|Za platiti
  subtotal: Osnovica|Ukupno bez PDV-a
  plain_subtotal: Međuzbroj
  odd: Oznaka;Sastavljeno;Svega
  discount: Popust
  shipping: Dostava
  paid: Uplaćeno
  balance: Ostaje za platiti
  earlier: Prethodni dug
  customer: Kupac
  ship_to: Mjesto isporuke
  seller: Prodavatelj
  columns: Naziv;Kol.;Cijena;Iznos
  summary: Stopa;Osnovica;Ukupno
  cash: Gotovina|Novčanice
  change: Povrat
  staff: Blagajnik|Operater
  till: Blagajna|Stol
  greeting: Dobro došli
  slogan: Domaće je najbolje
  heading: Podaci za plaćanje
  thanks: Hvala na posjeti
  terms: Uplatite {amount} do {date}.
  promo: Ušteda {small}
  'on': od
  page: Stranica
  items: Usluga|Najam|Materijal
  goods: Kava|Kruh|Voda|Pivo
  trades: Trgovina|Promet
  shops: Konoba|Pekara|Caffe bar
  first: Ivana|Marko
  last: Perković|Jurić|Galeb|Šimunić
  streets: Ulica {name} {n}
