# What points to a country, besides its name, its web domain, its IBANs, its VAT prefix and its currency's sign.
# order      how it writes dates, dmy unless given; null where both orders are in use
# speaks     the languages of its bills, other than English
# second_to  it is a candidate beside these only with a sign that they lack
# words      terms of law, tax and payment that are its own
# places     large cities, states and provinces, which count only as a part of an address
# hints      words that are common there, but not only there
# taxes      the names of its sales tax, each with its rates
# pattern    a regular expression for what only it writes: a postcode, a tax number or a phone number
# forms      regular expressions, by their names in country_signs.py, for what it shares with others
US:
  phone: 1
  order: mdy
  words: usa, united states of america, ein, fein, aba routing, zelle, venmo, ebt
  hints: sales tax, state tax, county tax, city tax, routing number, zip code, ach
  forms: [north american phone, month first, town and state]
  places: >-
    alabama, alaska, arizona, arkansas, california, colorado, connecticut, delaware, florida, georgia, hawaii, idaho,
    illinois, indiana, iowa, kansas, kentucky, louisiana, maine, maryland, massachusetts, michigan, minnesota,
    mississippi, missouri, montana, nebraska, nevada, new hampshire, new jersey, new mexico, new york, north carolina,
    north dakota, ohio, oklahoma, oregon, pennsylvania, rhode island, south carolina, south dakota, tennessee, texas,
    utah, vermont, virginia, washington, wisconsin, wyoming, los angeles, chicago, houston, phoenix, philadelphia,
    san diego, dallas, san francisco, seattle, denver, boston, las vegas, atlanta, miami, brooklyn, san jose, birmingham
  pattern: '(?<!C\.?P\.?)(?:[a-zA-Z][,.] ?|[a-zA-Z] |[a-z]|^)(A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY])(?<!^..|(?i:order|invoice|no|ref|customer|account|tax|store|trans|auth|terminal|merchant|user|member)\W{0,2}..)[,.]? ?\d{5}(-\d{4})?(?=$|[,.]? ?(US|United States)|,? [^\w]|,? \(?\d{3}\b|,? (?i:tel|ph))'
CA:
  order: null
  speaks: fr
  second_to: [US, FR]
  words: hst, tvq, qst, tvh, interac, gst/hst
  taxes: {gst: [5], tps: [5], pst: [6, 7]}
  forms: [north american phone, month first]
  places: >-
    ontario, québec, british columbia, alberta, manitoba, saskatchewan, nova scotia, new brunswick, newfoundland, toronto,
    vancouver, montréal, calgary, edmonton, ottawa, winnipeg, mississauga, halifax, victoria, hamilton, london
  pattern: '(?<![A-Z\d]{3})[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d\b|\b(AB|BC|MB|NB|NL|NS|ON|PE|QC|SK),? ?[A-Z]\d[A-Z]\d[A-Z]\d\b|\d{3} ?RT ?000\d|\p{Ll}, ?(AB|BC|MB|NS|ON|QC|SK)$|(?<![\d-])(1-)?\(?(204|226|236|250|289|306|403|416|418|437|438|450|506|514|519|587|604|613|647|705|709|778|780|807|819|902|905)(\) ?|[-.])\d{3}[-.]\d{4}(?![\d-])'
GB:
  phone: 44
  domain: uk
  words: registered in england, registered in scotland, companies house
  hints: sort code, bacs, plc
  taxes: {vat: [20, 5]}
  places: >-
    uk, england, scotland, wales, northern ireland, london, birmingham, manchester, glasgow, edinburgh, liverpool, leeds,
    bristol, sheffield, cardiff, belfast, newcastle, nottingham, leicester, perth, yorkshire, essex, lancashire
  pattern: '(?<![A-Z\d])[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b|\p{Ll},? ?[A-Z]{1,2}\d[A-Z\d]?\d[ABD-HJLNP-UW-Z]{2}$'
IE: {phone: 353, words: "eircode, registered in ireland", hints: sort code, taxes: {vat: [23, 13.5]}, places: "dublin, cork, galway, limerick, waterford", pattern: '\b(D\d\d|[ACEFHKNPRTVWXY]\d\d) [ACDEFHKNPRTVWXY][\dACDEFHKNPRTVWXY]{3}$|\bIE ?\d{7}[A-W]'}
AU:
  phone: 61
  words: abn, acn, bsb, bpay
  hints: eftpos, pty ltd, tax invoice
  taxes: {gst: [10]}
  places: >-
    new south wales, queensland, victoria, tasmania, western australia, south australia, nsw, qld, sydney, melbourne,
    brisbane, perth, adelaide, canberra, hobart, darwin, gold coast, newcastle, wollongong, cairns
  pattern: '(NSW|VIC|QLD|\b(WA|SA|TAS|ACT|NT)),? ?\d{4}(,? Australia)?$'
NZ: {phone: 64, words: "nzbn, ird number", hints: "eftpos, tax invoice", taxes: {gst: [15]}, places: "auckland, wellington, christchurch, hamilton, tauranga, dunedin, queenstown, rotorua"}
ZA: {phone: 27, hints: "pty ltd, tax invoice", taxes: {vat: [15, 14]}, places: "johannesburg, cape town, durban, pretoria, sandton, gauteng, western cape, kwazulu-natal"}
IN:
  phone: 91
  words: gstin, cgst, sgst, igst, ifsc, fssai, hsn
  hints: pvt ltd, tax invoice, upi, nagar
  taxes: {gst: [5, 12, 18, 28]}
  places: >-
    mumbai, delhi, new delhi, bengaluru, bangalore, chennai, kolkata, hyderabad, pune, ahmedabad, jaipur, gurgaon, noida,
    maharashtra, karnataka, tamil nadu, gujarat, kerala, telangana, uttar pradesh, haryana, rajasthan, west bengal
PK: {phone: 92, words: "ntn, strn", hints: pvt ltd, taxes: {gst: [16, 17, 18]}, places: "karachi, lahore, islamabad, rawalpindi"}
BD: {phone: 880, places: "dhaka, chittagong"}
LK: {phone: 94, hints: pvt ltd, places: colombo}
NP: {phone: 977, places: kathmandu}
SG: {phone: 65, words: "pte ltd, uen, paynow", hints: "tax invoice, jalan", taxes: {gst: [7, 8, 9]}, pattern: '(?i:singapore) ?\(?\d{6}\b|#\d\d-\d{2,4}\b.*\b\d{6}$'}
MY:
  phone: 60
  speaks: ms
  words: sdn bhd, berhad, duitnow
  hints: tax invoice, jalan, jln, taman
  taxes: {gst: [6], sst: [6, 8, 10]}
  forms: [five digit postcode]
  places: >-
    kuala lumpur, selangor, johor, johor bahru, penang, pulau pinang, perak, melaka, pahang, kedah, kelantan, terengganu,
    negeri sembilan, sabah, sarawak, petaling jaya, shah alam, ipoh, kuching
ID: {phone: 62, domain: co.id, speaks: id, words: "npwp, ppn, qris", hints: "jalan, jl", places: "jakarta, surabaya, bandung, medan, semarang, yogyakarta, denpasar, bali, tangerang, bekasi, jawa barat, jawa timur"}
TH: {phone: 66, speaks: th, hints: soi, taxes: {vat: [7]}, places: "bangkok, chiang mai, phuket, pattaya"}
VN: {phone: 84, speaks: vi, words: "mã số thuế, gtgt", places: "hà nội, hồ chí minh, ho chi minh city, tp hcm, đà nẵng"}
PH: {phone: 63, order: mdy, second_to: [US], words: "vatable sales, vat reg tin, gcash", hints: "barangay, brgy", taxes: {vat: [12]}, forms: [month first], places: "manila, metro manila, makati, makati city, quezon city, cebu, cebu city, davao, taguig, pasig"}
KH: {phone: 855, places: "phnom penh, siem reap"}
HK: {phone: 852, speaks: zh, words: "八達通, 香港, 九龍", places: "kowloon, new territories, wan chai, causeway bay, tsim sha tsui"}
CN: {phone: 86, order: ymd, speaks: zh, words: "发票, 纳税人识别号, 北京, 上海, 深圳, 广州", places: "beijing, shanghai, shenzhen, guangzhou, guangdong, zhejiang, jiangsu"}
TW: {phone: 886, order: ymd, speaks: zh, words: "統一編號, 統一發票, 電子發票, 台北, 臺北, 高雄", places: "taipei, kaohsiung, taichung"}
JP: {phone: 81, order: ymd, speaks: ja, words: "株式会社, 消費税, 東京, 領収書, 請求書", places: "tokyo, osaka, kyoto, yokohama, nagoya", pattern: '〒 ?\d{3}'}
KR: {phone: 82, order: ymd, speaks: ko, words: "서울, 부가세, 사업자", places: "seoul, busan, incheon"}
AE: {phone: 971, speaks: ar, words: "fze, fzco, fz-llc", hints: "trn, tax invoice", taxes: {vat: [5]}, places: "uae, dubai, abu dhabi, sharjah"}
SA: {phone: 966, speaks: ar, taxes: {vat: [15]}, places: "ksa, riyadh, jeddah, dammam"}
KW: {phone: 965, speaks: ar}
QA: {phone: 974, speaks: ar, places: doha}
OM: {phone: 968, speaks: ar, places: muscat}
BH: {phone: 973, speaks: ar, places: manama}
EG: {phone: 20, speaks: ar, places: "cairo, giza"}
MA: {phone: 212, speaks: "fr, ar", second_to: [FR], places: "casablanca, rabat, marrakech, tanger, agadir, fès", pattern: '\bICE ?:? ?\d{15}\b'}
TN: {phone: 216, speaks: "fr, ar", second_to: [FR], words: matricule fiscal, taxes: {tva: [19]}, places: "tunis, sfax, sousse"}
DZ: {phone: 213, speaks: "fr, ar", second_to: [FR], taxes: {tva: [19]}, places: "alger, oran"}
SN: {phone: 221, speaks: fr, second_to: [FR], words: ninea, taxes: {tva: [18]}, places: dakar}
CI: {phone: 225, speaks: fr, second_to: [FR], taxes: {tva: [18]}, places: abidjan}
CM: {phone: 237, speaks: fr, second_to: [FR], taxes: {tva: [19.25]}, places: "douala, yaoundé"}
IL: {phone: 972, speaks: he, places: "tel aviv, jerusalem, haifa"}
TR: {phone: 90, speaks: tr, words: "kdv, topkdv, vergi dairesi, mersis, ltd şti", places: "istanbul, ankara, izmir, antalya, bursa"}
KE: {phone: 254, words: "kra pin, m-pesa", taxes: {vat: [16]}, places: "nairobi, mombasa"}
NG: {phone: 234, taxes: {vat: [7.5]}, places: "lagos, abuja, ikeja"}
GH: {phone: 233, places: "accra, kumasi"}
DE:
  phone: 49
  speaks: de
  words: ust-idnr, amtsgericht, hrb, girocard, tse-signatur
  hints: steuernummer
  taxes: {mwst: [19, 7], ust: [19, 7], mehrwertsteuer: [19, 7], umsatzsteuer: [19, 7]}
  forms: [five digit postcode]
  places: berlin, hamburg, münchen, munich, köln, frankfurt, stuttgart, düsseldorf, leipzig, dortmund, bremen, dresden, hannover, nürnberg
  pattern: '\bD-\d{5} ?\p{Lu}'
AT: {phone: 43, speaks: de, words: "firmenbuch, firmenbuchgericht", hints: "jänner, bankomat", taxes: {mwst: [20, 10, 13], ust: [20, 10, 13]}, forms: [four digit postcode], places: "wien, vienna, graz, linz, salzburg, innsbruck, klagenfurt, tirol", pattern: '\bA-\d{4} ?\p{Lu}|ATU ?\d{8}'}
CH:
  phone: 41
  speaks: de, fr, it
  second_to: [DE, FR, IT]
  words: twint, postfinance, zahlteil, sagl
  taxes: {mwst: [8.1, 7.7, 8, 2.6, 2.5, 3.8, 3.7], tva: [8.1, 7.7, 2.6, 2.5, 3.8, 3.7], iva: [8.1, 7.7, 2.6, 2.5]}
  forms: [four digit postcode, apostrophe in amounts]
  places: zürich, genève, geneva, basel, bern, lausanne, luzern, winterthur, st. gallen, lugano, zug, fribourg, neuchâtel
  pattern: 'CHE[- ]?\d{3}\.?\d{3}|\bCH-\d{4} ?\p{Lu}'
FR: {phone: 33, speaks: fr, words: "siret, siren, cedex, sasu, eurl, code ape, code naf", taxes: {tva: [20, 10, 5.5]}, forms: [five digit postcode], places: "paris, lyon, marseille, toulouse, nantes, strasbourg, montpellier, bordeaux, lille, rennes", pattern: '\bF-\d{5} ?\p{Lu}'}
BE: {phone: 32, speaks: "fr, nl", words: "bvba, sprl, bancontact, ondernemingsnummer", taxes: {btw: [21, 6, 12], tva: [21, 6, 12]}, forms: [four digit postcode], places: "bruxelles, brussel, brussels, antwerpen, gent, liège, charleroi, brugge, leuven, namur", pattern: '\bB-\d{4} ?\p{Lu}|\bBE ?0\d{3}\.\d{3}\.\d{3}'}
NL: {phone: 31, speaks: nl, words: kvk, taxes: {btw: [21, 9]}, places: "amsterdam, rotterdam, den haag, utrecht, eindhoven, groningen, tilburg", pattern: '(?:^|, )[1-9]\d{3} ?[A-Z]{2},? \p{Lu}\p{Ll}+(?:$|,)'}
LU: {phone: 352, speaks: "fr, de", taxes: {tva: [17, 3]}, forms: [four digit postcode], pattern: '\bL-\d{4} ?\p{Lu}'}
ES:
  phone: 34
  speaks: es, ca
  words: registro mercantil, factura simplificada, irpf, igic, bizum
  hints: cif, nif, base imponible
  taxes: {iva: [21, 10, 4]}
  forms: [five digit postcode]
  places: madrid, barcelona, valencia, sevilla, zaragoza, málaga, murcia, palma de mallorca, bilbao, alicante, córdoba, granada, guadalajara, santiago de compostela
  pattern: '(?i:[CN]\.?I\.?F)\W{0,3}(?:ES)?([A-HJ-NP-SUVW]-?\d{7}[\dA-J]|\d{8}-?[A-Z])\b'
PT: {phone: 351, speaks: pt, words: "nipc, atcud, multibanco, unipessoal, fatura simplificada", hints: "nif, lda, contribuinte", taxes: {iva: [23, 13, 6]}, places: "lisboa, lisbon, porto, braga, coimbra, faro, funchal", pattern: '(?<![\d-])[1-9]\d{3}-\d{3} \p{Lu}\p{L}{3}'}
IT: {phone: 39, speaks: it, words: "partita iva, p.iva, codice fiscale, documento commerciale", taxes: {iva: [22, 10, 4]}, forms: [five digit postcode], places: "roma, milano, napoli, torino, palermo, genova, bologna, firenze, venezia, verona, bari"}
MT: {phone: 356, places: "valletta, sliema"}
CY: {phone: 357, speaks: el, places: "nicosia, limassol, larnaca"}
GR: {phone: 30, speaks: el, words: "αφμ, δου", places: "αθήνα, θεσσαλονίκη, athens, thessaloniki"}
SE: {phone: 46, order: ymd, speaks: sv, words: "bankgiro, plusgiro, f-skatt", taxes: {moms: [25, 12, 6]}, places: "stockholm, göteborg, malmö, uppsala, linköping, örebro", pattern: '(?<![\d-])55\d{4}-\d{4}(?![\d-])'}
"NO": {phone: 47, speaks: nb, words: "mva, foretaksregisteret, vipps, bankaxept", forms: [four digit postcode], places: "oslo, bergen, trondheim, stavanger, tromsø"}
DK: {phone: 45, speaks: da, words: "cvr, dankort", hints: aps, taxes: {moms: [25]}, forms: [four digit postcode], places: "københavn, copenhagen, aarhus, odense, aalborg"}
FI: {phone: 358, speaks: "fi, sv", second_to: [SE], words: y-tunnus, hints: oy, forms: [five digit postcode], places: "helsinki, espoo, tampere, vantaa, turku, oulu"}
IS: {phone: 354, speaks: is, words: kennitala, hints: ehf, places: "reykjavík, akureyri"}
EE: {phone: 372, speaks: et, words: "kmkr, registrikood", places: "tallinn, tartu"}
LV: {phone: 371, speaks: lv, places: "rīga, daugavpils", pattern: '\bLV-\d{4}\b'}
LT: {phone: 370, order: ymd, speaks: lt, hints: uab, places: "vilnius, kaunas, klaipėda", pattern: '\bLT-\d{5}\b'}
PL: {phone: 48, speaks: pl, words: "sp. z o.o., regon, paragon fiskalny", hints: "nip, ptu", places: "warszawa, warsaw, kraków, łódź, wrocław, poznań, gdańsk, szczecin, katowice"}
CZ: {phone: 420, speaks: cs, hints: "s.r.o., ičo, dič", taxes: {dph: [21, 15, 12]}, places: "praha, prague, brno, ostrava, plzeň, olomouc"}
SK: {phone: 421, speaks: sk, words: ič dph, hints: "s.r.o., ičo, dič", taxes: {dph: [23, 20, 19]}, places: "bratislava, košice, žilina, prešov"}
HU: {phone: 36, order: ymd, speaks: hu, words: "adószám, kft, zrt", forms: [four digit postcode], places: "budapest, debrecen, szeged, győr"}
RO: {phone: 40, speaks: ro, words: bon fiscal, places: "bucurești, bucharest, cluj-napoca, timișoara, iași, brașov", pattern: '\bJ\d\d/\d+/(19|20)\d\d\b'}
MD: {phone: 373, speaks: ro, second_to: [RO], words: idno, places: chișinău}
BG: {phone: 359, speaks: bg, words: "еик, еоод", places: "софия, sofia, пловдив, варна"}
HR: {phone: 385, speaks: hr, words: oib, hints: d.o.o., taxes: {pdv: [25, 13]}, places: "hrvatska, zagreb, rijeka, osijek, dubrovnik, zadar"}
RS: {phone: 381, speaks: hr, hints: "d.o.o., pib", taxes: {pdv: [20]}, places: "srbija, beograd, београд, belgrade, novi sad"}
BA: {phone: 387, speaks: hr, hints: "d.o.o., jib", taxes: {pdv: [17]}, places: "sarajevo, banja luka, mostar"}
SI: {phone: 386, speaks: sl, words: ddv, hints: d.o.o., places: "slovenija, ljubljana, maribor"}
UA: {phone: 380, speaks: uk, words: "пдв, єдрпоу", places: "київ, kyiv, львів, харків, одеса"}
RU: {speaks: ru, words: "кпп, огрн", places: "москва, moscow, санкт-петербург"}
BY: {phone: 375, speaks: ru, second_to: [RU], words: унп, places: "минск, minsk"}
KZ: {speaks: ru, second_to: [RU], words: "бин, тоо", places: "алматы, астана, almaty, astana"}
MX:
  phone: 52
  speaks: es
  words: sa de cv, s de rl de cv, cfdi, cdmx, clabe
  hints: rfc, pesos, colonia
  taxes: {iva: [16]}
  forms: [five digit postcode]
  places: >-
    ciudad de méxico, guadalajara, monterrey, puebla, tijuana, cancún, mérida, querétaro, oaxaca, zapopan, jalisco,
    nuevo león, quintana roo, q. roo, yucatán, veracruz, guanajuato, baja california, chihuahua, sonora, sinaloa
  pattern: '(?i:R\.?F\.?C)\W{0,3}[A-Z&]{3,4}-?\d{6}|\p{Ll}, ?(Jal|N\.L|Pue|Qro|Gto|Yuc|Oax|Mich|Coah|Chih|Tamps|B\.C\.S)\.|/100 ?M\.? ?N'
BR: {phone: 55, speaks: pt, words: "cnpj, cpf, icms, nfc-e, nf-e, danfe", hints: "ltda, cep, pix", places: "são paulo, rio de janeiro, brasília, belo horizonte, curitiba, porto alegre, fortaleza, recife, minas gerais"}
AR: {phone: 54, speaks: es, words: "cuit, afip, ingresos brutos, responsable inscripto", hints: pesos, taxes: {iva: [21, 10.5]}, places: "buenos aires, caba, córdoba, rosario, mendoza, la plata, mar del plata, tucumán"}
CL: {phone: 56, speaks: es, words: "timbre electrónico, boleta electrónica", hints: "rut, pesos", taxes: {iva: [19]}, places: "santiago, santiago de chile, valparaíso, viña del mar, concepción, antofagasta, las condes", pattern: '(?<![\d.])\d{1,2}\.\d{3}\.\d{3}-[\dkK]\b'}
CO: {phone: 57, domain: com.co, speaks: es, words: "cufe, resolución dian, impoconsumo", hints: "nit, pesos, carrera", taxes: {iva: [19]}, places: "bogotá, medellín, cali, barranquilla, cartagena, bucaramanga, antioquia"}
PE: {phone: 51, speaks: es, words: "igv, sunat, boleta de venta", hints: ruc, places: "lima, arequipa, cusco, trujillo, miraflores"}
UY: {phone: 598, speaks: es, hints: "rut, pesos", taxes: {iva: [22, 10]}, places: "montevideo, punta del este, maldonado, canelones"}
PY: {phone: 595, speaks: es, words: timbrado, hints: ruc, taxes: {iva: [10, 5]}, places: "asunción, ciudad del este"}
BO: {phone: 591, speaks: es, hints: nit, places: "la paz, cochabamba, santa cruz de la sierra"}
EC: {phone: 593, speaks: es, hints: ruc, taxes: {iva: [15, 12]}, places: "quito, guayaquil, cuenca"}
VE: {phone: 58, speaks: es, second_to: [MX], words: seniat, taxes: {iva: [16]}, places: "caracas, maracaibo"}
CR: {phone: 506, speaks: es, words: cédula jurídica, taxes: {iva: [13]}, places: "san josé, alajuela, heredia"}
GT: {phone: 502, speaks: es, hints: nit, taxes: {iva: [12]}, places: quetzaltenango}
SV: {phone: 503, speaks: es, hints: nit, taxes: {iva: [13]}, places: san salvador}
PA: {phone: 507, speaks: es, words: itbms, hints: ruc}
DO: {speaks: es, words: "itbis, rnc", hints: pesos, places: "santo domingo, punta cana, santiago"}
JM: {words: gct, places: montego bay}
TT: {places: "port of spain, trinidad"}
BS: {places: new providence}
BB: {places: bridgetown}
FJ: {phone: 679, places: "suva, nadi"}
NA: {phone: 264, places: windhoek}
