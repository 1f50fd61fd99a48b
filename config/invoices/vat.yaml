# Each country's rates of VAT or GST: the standard rate first, then the others, and those of recent years.
# Countries whose rates are listed in countries.yaml in full are left out. The US has too many to list.
rates:
  GB: [20, 5]
  IE: [23, 13.5, 9, 4.8]
  DE: [19, 7]
  AT: [20, 10, 13, 4.9, 5]
  CH: [8.1, 2.6, 3.8, 7.7, 8, 2.5, 3.7]
  FR: [20, 10, 5.5, 2.1, 8.5]
  NL: [21, 9, 6]
  LU: [17, 14, 8, 3, 16]
  ES: [21, 10, 4, 5, 7, 3]
  PT: [23, 13, 6, 22, 16, 12, 9, 5, 4]
  IT: [22, 10, 5, 4]
  MT: [18, 12, 7, 5]
  CY: [19, 9, 5, 3]
  GR: [24, 13, 6, 17, 9, 4]
  "NO": [25, 15, 12]
  FI: [25.5, 13.5, 14, 10, 24]
  IS: [24, 11]
  EE: [24, 13, 9, 22, 20, 5]
  LV: [21, 12, 5]
  LT: [21, 12, 9, 5]
  PL: [23, 8, 5]
  CZ: [21, 12, 15, 10]
  SK: [23, 19, 5, 20, 10]
  HU: [27, 18, 5]
  RO: [21, 11, 19, 9, 5]
  BG: [20, 9]
  HR: [25, 13, 5]
  SI: [22, 9.5, 5]
  RS: [20, 10]
  TR: [20, 10, 1, 18, 8]
  UA: [20, 14, 7]
  CA: [5, 13, 15, 14, 12, 11, 14.975]  # with the provinces' taxes
  IN: [18, 5, 12, 28, 40, 3]
  SG: [9, 8, 7]
  ID: [11, 12, 10]
  JP: [10, 8]
  KR: [10]
  CN: [13, 9, 6, 3, 1]
  TW: [5]
  VN: [10, 8, 5]
  IL: [18, 17]
  MA: [20, 14, 10, 7]
  MX: [16, 8]
  PE: [18, 10]
# Where a VAT number starts with its country, and the prefixes that are not the country's code.
prefixed: AT BE BG CY CZ DE DK EE ES FI FR GB HR HU IE IT LT LU LV MT NL NO PL PT RO SE SI SK
other_prefixes: {EL: GR, XI: GB, CHE: CH}
other_names:
  GB: uk, great britain, britain, england, scotland, wales, northern ireland
  US: usa, united states of america
  NL: holland, the netherlands
  CZ: czech republic
  TR: turkey
  AE: uae
# The countries in which a firm may have each legal form.
legal_forms:
  ltd, limited: GB IE CY MT BG NZ AU CA ZA IN HK SG IL KE NG GH PK BD LK JM TT JP CN TW KR TH
  plc: GB IE LK NG
  pty ltd: AU ZA NA
  pte ltd: SG FJ
  pvt ltd, private limited: IN PK LK NP SG
  sdn bhd: MY
  inc: US CA PH
  gmbh, ag: DE AT CH
  ug, gbr, e.k.: DE
  sarl, sas, sasu, eurl: FR LU CH MA TN DZ SN CI CM IT CO AR
  bv, nv: NL BE
  sl, slu: ES
  lda: PT
  aps: DK
  oy, oyj: FI
  ab: SE FI LT
  oü: EE
  sp. z o.o.: PL
  s.r.o.: CZ SK
  kft, zrt: HU
# The tax rates that Xero sets up for a firm in each country, by rate or by treatment.
xero:
  GB:
    20: 20% (VAT on Expenses)
    5: 5% (VAT on Expenses)
    zero_rated: Zero Rated Expenses
    exempt: Exempt Expenses
    reverse_charge: Reverse Charge Expenses (20%)
    foreign: No VAT
    no_vat: No VAT
  AU:
    10: GST on Expenses
    zero_rated: GST Free Expenses
    exempt: GST Free Expenses
    foreign: GST Free Expenses
    no_vat: GST Free Expenses
  NZ:
    15: 15% GST on Expenses
    zero_rated: Zero Rated
    exempt: No GST
    foreign: No GST
    no_vat: No GST
# Regular expressions for the laws that bills cite when they charge no tax.
citations:
  reverse_charge: >-
    §\s?(13\s?b|6\s?a)\b | §\s?4\s?Nr\.?\s?1\s?b | §\s?19\s?Abs\.?\s?1\s?[a-e]\b | \b(section|s\.?)\s?55\s?A\b
    | \bart\w*\.?\s?(44|138|194|196)\b.{0,60}(2006/112|directive|richtlinie|richtlijn|MwStSystRL)
    | \b283[-\s,]{1,2}2\b.{0,30}(CGI|code\sg) | \b262\s?ter\b | \bart\w*\.?\s?7[-\s]?ter\b | \b84\.?\s?uno\b
  outside_scope: '§\s?19\b(\s?(Abs\w*\.?\s?1|\(1\)))?\s?(des\s)?(UStG|Umsatzsteuerg) | \bart\w*\.?\s?293\s?-?B\b'
  exempt: >-
    §\s?4\s?Nr\.?\s?([89]|[12]\d)\b | \bart\w*\.?\s?261\b.{0,30}(CGI|code\sg) | \bart\w*\.?\s?10\b.{0,20}633
    | \bart\w*\.?\s?13[25]\b.{0,60}2006/112
  zero_rated: '§\s?12\s?Abs\.?\s?3\b | §\s?4\s?Nr\.?\s?1\s?a | \bart\w*\.?\s?146\b.{0,60}2006/112'
# What a line's tax code means, where the line bears no tax.
codes: {Z: zero_rated, ZR: zero_rated, T0: zero_rated, E: exempt, EX: exempt, T2: exempt, OS: outside_scope, T9: outside_scope}
