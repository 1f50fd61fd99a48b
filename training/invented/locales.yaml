# Written like words.yaml. share: of all suppliers. marks: for thousands and decimals. scale: of prices.
# Each # stands for a digit.
US:
  share: '20'
  language: en
  currency: USD
  symbol: $
  marks: ',.'
  tax: Tax|Sales Tax
  rates: 8.25|6|7
  forms: Inc.|LLC|, Inc.|Corp.|Co.
  cities: 'Dayton, OH #####|Tacoma, WA #####|Austin, TX #####'
  tax_id: 'EIN ##-#######'
  domain: com
  scale: '1'
  date_formats: '{m}/{d}/{Y}|{Mon} {D}, {Y}|{M}/{D}/{y}|{Month} {D}, {Y}|{Y}-{m}-{d}'
GB:
  share: '9'
  language: en
  currency: GBP
  symbol: £
  marks: ',.'
  tax: VAT
  rates: 20|5
  forms: Ltd|Limited|LLP|plc
  cities: 'Leeds LS# #QT|London EC# #AB|Bristol BS# #NP'
  tax_id: 'VAT No GB ### #### ##'
  domain: co.uk
  scale: '1'
  date_formats: '{d}/{m}/{Y}|{D} {Month} {Y}|{d} {Mon} {Y}|{d}/{m}/{y}|{d}-{Mon}-{Y}'
AU:
  share: '3'
  language: en
  currency: AUD
  symbol: $
  marks: ',.'
  tax: GST
  rates: '10'
  forms: Pty Ltd|Pty. Ltd.
  cities: Geelong VIC 3###|Perth WA 6###
  tax_id: 'ABN ## ### ### ###'
  domain: com.au
  scale: '1'
  date_formats: '{d}/{m}/{Y}|{D} {Mon} {Y}'
CA:
  share: '3'
  language: en
  currency: CAD
  symbol: $
  marks: ',.'
  tax: HST|GST
  rates: 13|5
  forms: Inc.|Ltd.
  cities: 'Guelph, ON N#H #K#|Calgary, AB T#P #J#'
  tax_id: 'GST/HST ######### RT0001'
  domain: ca
  scale: '1'
  date_formats: '{Y}-{m}-{d}|{Mon} {D}, {Y}|{Y}/{m}/{d}'
IN:
  share: '4'
  language: en
  currency: INR
  symbol: ₹|Rs.
  marks: ',.'
  tax: IGST|GST
  rates: 18|5|12
  forms: Pvt. Ltd.|Private Limited|LLP
  cities: Pune - 411###|Chennai 600###
  tax_id: GSTIN 27AABCK####L1Z#
  domain: in
  scale: '30'
  date_formats: '{d}-{Mon}-{Y}|{d}/{m}/{Y}|{d}-{m}-{Y}'
MY:
  share: '6'
  language: en
  currency: MYR
  symbol: RM
  marks: ',.'
  tax: GST|SST
  rates: 6|10
  forms: Sdn Bhd|Sdn. Bhd.|Enterprise|(M) Sdn Bhd
  cities: 3#### Ipoh, Perak|5#### Kuala Lumpur
  tax_id: (######-K)|GST ID 000#########
  domain: com.my
  scale: '2'
  date_formats: '{d}/{m}/{Y}|{d}-{m}-{y}|{d} {Mon} {Y}|{d}/{m}/{y}'
SG:
  share: '2'
  language: en
  currency: SGD
  symbol: $|S$
  marks: ',.'
  tax: GST
  rates: 9|7
  forms: Pte Ltd|Pte. Ltd.
  cities: 'Singapore ######'
  tax_id: UEN 20#######K
  domain: sg
  scale: '1'
  date_formats: '{d}/{m}/{Y}|{d} {Mon} {Y}'
PH:
  share: '1'
  language: en
  currency: PHP
  symbol: ₱|P
  marks: ',.'
  tax: VAT
  rates: '12'
  forms: Inc.|Corp.
  cities: Makati City 12##|Cebu City 60##
  tax_id: 'TIN ###-###-###-000'
  domain: ph
  scale: '30'
  date_formats: '{m}/{d}/{Y}|{Mon} {D}, {Y}'
DE:
  share: '12'
  language: de
  currency: EUR
  symbol: €
  marks: .,
  tax: MwSt.|USt.|Umsatzsteuer
  rates: 19|7
  forms: GmbH|GmbH & Co. KG|AG|e.K.|UG|OHG
  cities: 34### Kassel|50### Köln|04### Leipzig
  tax_id: 'USt-IdNr. DE#########|St.-Nr. ###/###/#####'
  domain: de
  scale: '1'
  date_formats: '{d}.{m}.{Y}|{d}.{m}.{y}|{D}. {Month} {Y}'
AT:
  share: '2'
  language: de
  currency: EUR
  symbol: €
  marks: .,
  tax: USt.|MwSt.
  rates: 20|10
  forms: GmbH|Ges.m.b.H.|e.U.
  cities: 80## Graz|1##0 Wien
  tax_id: UID ATU########
  domain: at
  scale: '1'
  date_formats: '{d}.{m}.{Y}|{D}. {Month} {Y}'
CH:
  share: '2'
  language: de
  currency: CHF
  symbol: CHF|Fr.
  marks: '''.'
  tax: MWST
  rates: 8.1|2.6
  forms: AG|GmbH
  cities: 30## Bern|80## Zürich
  tax_id: CHE-###.###.### MWST
  domain: ch
  scale: '1'
  date_formats: '{d}.{m}.{Y}|{D}. {Month} {Y}'
FR:
  share: '8'
  language: fr
  currency: EUR
  symbol: €
  marks: ' ,'
  tax: TVA
  rates: 20|10|5.5
  forms: SARL|SAS|SA|EURL
  cities: 44### Nantes|750## Paris|69### Lyon
  tax_id: 'SIRET ### ### ### 000##|TVA FR## #########'
  domain: fr
  scale: '1'
  date_formats: '{d}/{m}/{Y}|{D} {Month} {Y}|{d}/{m}/{y}'
NL:
  share: '5'
  language: nl
  currency: EUR
  symbol: €
  marks: .,
  tax: BTW|Btw
  rates: 21|9
  forms: B.V.|BV|V.O.F.|N.V.
  cities: 35## KL Utrecht|80## AB Zwolle
  tax_id: 'KvK ########|BTW NL#########B01'
  domain: nl
  scale: '1'
  date_formats: '{d}-{m}-{Y}|{D} {Month} {Y}'
ES:
  share: '4'
  language: es
  currency: EUR
  symbol: €
  marks: .,
  tax: IVA|I.V.A.
  rates: 21|10
  forms: S.L.|S.A.|S.L.U.
  cities: 28### Madrid|41### Sevilla
  tax_id: CIF B########
  domain: es
  scale: '1'
  date_formats: '{d}/{m}/{Y}|{D} de {Month} de {Y}|{d}-{m}-{y}'
MX:
  share: '2'
  language: es
  currency: MXN
  symbol: $
  marks: ',.'
  tax: IVA
  rates: '16'
  forms: S.A. de C.V.|S. de R.L.
  cities: C.P. 72### Puebla|C.P. 64### Monterrey
  tax_id: RFC KLM######AB#
  domain: com.mx
  scale: '15'
  date_formats: '{d}/{m}/{Y}|{Y}-{m}-{d}'
IT:
  share: '4'
  language: it
  currency: EUR
  symbol: €
  marks: .,
  tax: IVA
  rates: 22|10
  forms: S.r.l.|S.p.A.|snc|SRL
  cities: 40### Bologna (BO)|10### Torino
  tax_id: 'P.IVA ###########'
  domain: it
  scale: '1'
  date_formats: '{d}/{m}/{Y}|{d}-{m}-{Y}|{D} {Month} {Y}'
PT:
  share: '2'
  language: pt
  currency: EUR
  symbol: €
  marks: .,
  tax: IVA
  rates: 23|6
  forms: Lda|, Lda.|S.A.
  cities: 4###-### Porto|1###-### Lisboa
  tax_id: NIF 5########
  domain: pt
  scale: '1'
  date_formats: '{Y}-{m}-{d}|{d}/{m}/{Y}|{d}-{m}-{Y}'
BR:
  share: '2'
  language: pt
  currency: BRL
  symbol: R$
  marks: .,
  tax: ICMS|ISS
  rates: 18|5
  forms: Ltda|S/A|ME
  cities: 80###-### Curitiba - PR|50###-### Recife - PE
  tax_id: 'CNPJ ##.###.###/0001-##'
  domain: com.br
  scale: '4'
  date_formats: '{d}/{m}/{Y}|{D} de {Month} de {Y}'
PL:
  share: '2'
  language: pl
  currency: PLN
  symbol: zł
  marks: ' ,'
  tax: VAT|PTU
  rates: 23|8
  forms: Sp. z o.o.|S.A.|sp.j.
  cities: 60-### Poznań|30-### Kraków
  tax_id: 'NIP ###-###-##-##'
  domain: pl
  scale: '4'
  date_formats: '{Y}-{m}-{d}|{d}.{m}.{Y}'
CZ:
  share: '2'
  language: cs
  currency: CZK
  symbol: Kč
  marks: ' ,'
  tax: DPH
  rates: 21|12
  forms: s.r.o.|a.s.|spol. s r.o.
  cities: '602 ## Brno|110 ## Praha 1'
  tax_id: 'DIČ CZ########|IČO ########'
  domain: cz
  scale: '20'
  date_formats: '{d}.{m}.{Y}|{D}. {M}. {Y}'
SE:
  share: '2'
  language: sv
  currency: SEK
  symbol: kr
  marks: ' ,'
  tax: Moms
  rates: 25|12
  forms: AB|HB
  cities: '753 ## Uppsala|211 ## Malmö'
  tax_id: Org.nr 556###-####
  domain: se
  scale: '10'
  date_formats: '{Y}-{m}-{d}'
DK:
  share: '2'
  language: da
  currency: DKK
  symbol: kr.
  marks: .,
  tax: Moms
  rates: '25'
  forms: ApS|A/S
  cities: 8### Aarhus|5### Odense
  tax_id: 'CVR ########'
  domain: dk
  scale: '7'
  date_formats: '{d}.{m}.{Y}|{d}-{m}-{Y}'
HR:
  share: '2'
  language: hr
  currency: EUR
  symbol: €
  marks: .,
  tax: PDV
  rates: 25|13
  forms: d.o.o.|d.d.|j.d.o.o.
  cities: 21### Split|10### Zagreb
  tax_id: 'OIB ###########'
  domain: hr
  scale: '1'
  date_formats: '{d}.{m}.{Y}.|{d}.{m}.{Y}'
