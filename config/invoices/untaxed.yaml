# Why no tax is charged. The first four tags are the values of Tax.untaxed.
# The buyer also accounts for the tax on a supply of goods within the EU, so that is listed here.
reverse_charge: >-
  reverse charge, reverse charged, reverse charges apply, reverse charging, vat reversed, reverse vat, customer to pay the vat,
  customer to account, customer to pay vat, accounted for by the recipient, accounted for by the customer, self-account,
  recipient is liable for vat, recipient to account, intra-community, intracommunity, intra-eu supply, ec supply,
  steuerschuldnerschaft, übergang der steuerschuld, steuerschuld geht, umkehr der steuerschuld, leistungsempfänger schuldet,
  innergemeinschaftliche lieferung, innergemeinschaftlichen lieferung, innergemeinschaftliche leistung,
  innergem. lieferung, ig lieferung, autoliquidation, autoliquidée, tva due par le preneur, tva due par le client,
  livraison intracommunautaire, livraisons intracommunautaires, prestation intracommunautaire, verlegd, verlegging,
  verleggingsregeling, intracommunautaire levering, intracommunautaire dienst, inversión del sujeto pasivo,
  inversión de sujeto pasivo, inversión sujeto pasivo, entrega intracomunitaria, operación intracomunitaria,
  inversió del subjecte passiu, inversione contabile, cessione intracomunitaria, autoliquidação, inversão do sujeito passivo,
  transmissão intracomunitária, omvänd betalningsskyldighet, omvänd skattskyldighet, omvänd moms, unionsintern försäljning,
  omvendt betalingspligt, omvendt avgiftsplikt, snudd avregning, käännetty verovelvollisuus, käänteinen verovelvollisuus,
  yhteisömyynti, öfug skattskylda, pöördmaksustamine, apgrieztā maksāšana, atvirkštinis apmokestinimas, odwrotne obciążenie,
  wewnątrzwspólnotowa dostawa, daň odvede zákazník, přenesená daňová povinnost, přenesení daňové povinnosti,
  prenesenie daňovej povinnosti, fordított adózás, taxare inversă, prijenos porezne obveze, obrnjena davčna obveznost,
  αντίστροφη επιβάρυνση, обратно начисляване, الاحتساب العكسي, リバースチャージ, 대리납부
outside_scope: >-
  outside the scope, outside scope, out of scope, not vat registered, not registered for vat, non vat registered,
  not gst registered, not registered for gst, not a vat registered, not currently vat registered, not subject to vat,
  not liable for vat, not liable to vat, vat not applicable, below the vat threshold, small supplier, kleinunternehmer,
  kleinunternehmerin, kleinunternehmerregelung, kleinunternehmerstatus, nicht steuerbar, nicht steuerbare, nicht steuerbarer,
  nicht umsatzsteuerpflichtig, nicht mehrwertsteuerpflichtig, nicht mwst-pflichtig, tva non applicable, franchise en base,
  non assujetti, non soumis à la tva, hors champ, kleineondernemersregeling, niet btw-plichtig, no sujeta, no sujeto,
  no subjecta, fuori campo, regime forfettario, regime dei minimi, non soggetta, non soggetto, não sujeito, ej momsregistrerad,
  ikke momsregistreret, ikke mva-registrert, ikke mva-pliktig, ei arvonlisäverovelvollinen, vähäinen liiketoiminta,
  ei ole käibemaksukohustuslane, nav pvn maksātājs, ne pvm mokėtojas, nie podlega opodatkowaniu, neplátce dph,
  nejsem plátce dph, nejsem plátcem dph, není plátce dph, není plátcem dph, neplatiteľ dph, nie je platiteľom dph,
  nie som platiteľ dph, alanyi adómentes, neplătitor de tva, nije u sustavu pdv, nisem zavezanec za ddv, без ндс, без пдв,
  不課税
exempt: >-
  vat exempt, exempt from vat, exempt of vat, exempt from gst, gst exempt, tax exempt, exempt supply, exempt supplies,
  vat exemption, input taxed, steuerfrei, steuerfreie, steuerfreier, steuerfreien, umsatzsteuerfrei, umsatzsteuerfreie,
  umsatzsteuerbefreit, steuerbefreit, mehrwertsteuerfrei, mwst-frei, ust-frei, von der umsatzsteuer befreit,
  von der mehrwertsteuer befreit, exonération de tva, exonération tva, exonéré de tva, exonérée de tva, vrijgesteld van btw,
  btw vrijgesteld, btw-vrij, vrijgesteld van omzetbelasting, exento de iva, exenta de iva, operación exenta, factura exenta,
  esente iva, esente da iva, operazione esente, isento de iva, momsfri, momsfritt, momsfritaget, fritatt for mva,
  unntatt mva, arvonlisäveroton myynti, maksuvaba, zwolnione z vat, zwolnienie z vat, zwolniony z vat, osvobozeno od daně,
  osvobozeno od dph, oslobodené od dane, adómentes, scutit de tva, oslobođeno pdv, oproščeno ddv, kdv'den istisna,
  kdv'den muaf, απαλλαγή φπα, ндс не облагается, 非課税, 免税, 면세
zero_rated: >-
  zero rated, zero rate, zero vat, gst free, nullsteuersatz, ausfuhrlieferung, steuerfreie ausfuhr, taux zéro, nultarief,
  tipo cero, tasa cero, non imponibile, taxa zero, nollaverokanta, 영세율
# These mean "exempt" only alone in a cell, or in a sentence that names the tax.
bare_exempt: exempt, exempted, exonéré, exonérée, exonération, vrijgesteld, exenta, exento, esente, isento, isenta, zw
# Charges that are not for a supply. They explain only their own amount.
no_supply: >-
  tip, gratuity, service charge, disbursement, disbursements, donation, mot test, mot fee, court fee, stamp duty, city tax,
  tourist tax, no vat, trinkgeld, durchlaufender posten, durchlaufende posten, kurtaxe, ortstaxe, pourboire, débours,
  taxe de séjour, fooi, toeristenbelasting, propina, suplidos, mancia, bollo, imposta di soggiorno, gorjeta, dricks
# Insurance is exempt from VAT, and this tax on it cannot be reclaimed.
insurance_tax: >-
  premium tax, insurance tax, ipt, versicherungsteuer, versicherungssteuer, taxe d'assurance, taxes d'assurance,
  assurantiebelasting, impuesto sobre primas, imposta sulle assicurazioni
# Income tax that the customer of a builder withholds in the UK.
withheld: cis
# A sentence with one of these is a standing notice, which says nothing of this bill.
condition: >-
  may, might, if, where applicable, where appropriate, when applicable, as applicable, where the, unless, whether, in case,
  in the case of, could, falls, sofern, soweit, wenn, ggf, gegebenenfalls, kann, können, nach bedarf, im falle, si, peut,
  le cas échéant, en cas de, indien, kan, mogelijk, puede, en su caso, en caso de, qualora, può, pode, jeśli, pokud
# Right before a reason, or as the last words after it.
denial: >-
  no, not, non, n, n/a, na, false, not applicable, does not apply, do not apply, not apply, not subject to, not subject to the,
  nein, kein, keine, nicht, nicht anwendbar, pas de, non applicable, nee, geen, niet, niet van toepassing, não, nie, ne, nej
# These hold a reason's words, and say nothing.
other: >-
  tax exempt number, tax exempt no, tax exempt id, tax exempt #, tax exempt status, tax exempt organization, non exempt,
  vat exemption number, vat exemption certificate
# Beside a tax that the total holds. amounts.yaml has more.
included: include, inclòs, inbegrepen, inbegriffen, enthalten, comprend, comprennent, incluye, incluyen, ingår, zawiera
# Beside a tax that the vendor pays to its customer's country.
one_stop_shop: oss, ioss, moss, one stop shop
