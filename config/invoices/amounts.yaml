# Words in the label of an amount. A label's tags together give its role: "total" + "including" + "tax".
# In all these files phrases are separated by commas. Case, accents, spaces and punctuation do not matter,
# and the longest phrase wins.
total: >-
  total, totals, tot, ttl, sum, summe, gesamt, insgesamt, totaal, totale, totalt, summa, suma, razem, celkem, spolu,
  yhteensä, i alt, összesen, toplam, jumlah, ukupno, skupaj, kokku, kopā, iš viso, итого, всего, разом, всього, общо,
  σύνολο, 合計, 合计, 总计, 總計, 합계, รวม, tổng cộng, tổng, الإجمالي, المجموع, סהכ, valor total, importe total, ogółem,
  całość, 總金額, 总金额, 總數, 總額, 总额, 合計金額, 총액, ukupan iznos, importo totale, montant total, totalbeløp, tilsammen,
  sammenlagt, obrat, samtals
grand: >-
  grand total, invoice total, total invoice, invoice amount, invoice value, total for this invoice, order total, final
  total, final amount, rounded total, total rounded, total after rounding, total after adj, gross total, total gross,
  gross amount, current charges, new charges, charges for this period, this month's charges, charges this month, this
  bill, this invoice, total charges, bill amount, credit total, total credit, credit amount, total refund, refund
  total, refund amount, amount credited, total credited, rechnungsbetrag, rechnungssumme, rechnungstotal, endbetrag,
  endsumme, gesamtbetrag, gesamtsumme, gutschriftsbetrag, gutschriftbetrag, brutto, ttc, tvac, total général, montant
  de la facture, total facture, factuurbedrag, factuur totaal, total factura, total de la factura, totale fattura,
  totale documento, totale complessivo, total da fatura, total do documento, valor total da nota, fakturabelopp,
  fakturabeløb, genel toplam, végösszeg, bruttó, 价税合计, ご請求金額, 請求金額, 総合計, 합계금액, รวมทั้งสิ้น, jumlah besar, current
  bill, cost of this period, this period, total sale, sale amount, fuel sale, purchase amount, amount of sale, deze
  periode, diese rechnung, cette facture, esta factura, questa fattura, tämä lasku, denna faktura, denne faktura
due: >-
  due, balance, payable, to pay, to be paid, please pay, outstanding, open amount, owing, zu zahlen, zu zahlender,
  zahlbetrag, zahlungsbetrag, offener betrag, ausstehender betrag, fälliger betrag, restbetrag, à payer, net à payer,
  à régler, montant dû, reste dû, solde, te betalen, te voldoen, openstaand, a pagar, saldo, adeudado, da pagare,
  netto a pagare, dovuto, att betala, å betale, at betale, til betaling, maksettava, maksettavaa, do zapłaty, k
  úhradě, k platbě, na úhradu, fizetendő, de plată, ödenecek, za platiti, za plačilo, tasuda, należność, należności, к
  оплате, до сплати, πληρωτέο, 应付, 결제금액, please remit, amount to pay, wir buchen ab, em falta, pendiente, reste à
  payer, apmaksai, mokėti, za uplatu
net: >-
  subtotal, sub ttl, sub tot, ht, htva, hors taxe, hors taxes, sous total, zwischensumme, zwischentotal, netto, nettó,
  warenwert, positionssumme, basisbetrag, subtotaal, grondslag, base, basis, imponible, base imponible, imponibile,
  subtotale, total parcial, taxable, line total, items total, item total, delsumma, mellemsum, välisumma, veroton,
  základ, mezisoučet, ara toplam, matrah, osnovica, incidência, καθαρή αξία, 小計, 小计, 税抜, 공급가액, 소계, pre tax
# "Net total" is before tax in Europe, and what is paid in much of Asia.
nett: net, nett, líquido, neto
tax: >-
  tax, taxes, vat, gst, hst, pst, qst, sst, cgst, sgst, igst, utgst, cess, tps, tvq, sales tax, value added tax,
  ust, mwst, mehrwertsteuer, umsatzsteuer, steuer, steuern, tva, taxe, btw, iva, igv, igic, itbis, impuesto,
  impuestos, imposta, imposte, imposto, impostos, moms, mva, alv, dph, ptu, podatek, áfa, kdv, pdv, ddv, pvm, pvn,
  käibemaks, ppn, pajak, cukai, ндс, пдв, ддс, φπα, 消費税, 税额, 税額, 부가세, 세액, ภาษี, thuế, ضريبة, מעמ, topkdv
including: >-
  incl, inc, including, inclusive, with, after, inkl, inklusive, mit, inclusief, con, com, avec, incluido,
  incluso, inclusa, compris, comprise, med, sis, včetně, vč, s dph, z vat, dahil, cu, termasuk, 税込
excluding: >-
  excl, ex, exc, excluding, exclusive, excluded, before, without, exkl, ohne, vor, exclusief, zonder, hors, sin,
  sem, senza, escl, esclusa, ekskl, eks, uden, utan, uten, bez, hariç, fără, без
contained: >-
  includes, included, of which, thereof, davon, darin, enthalten, enthaltene, enthält, dont, waarvan, di cui,
  varav, heraf, herav, w tym, josta, в том числе, 内消費税, 内税
paid: >-
  paid, payment, payments, prepaid, deposit, advance, received, tender, tendered, tend, cash, card, visa, mastercard,
  master, amex, maestro, debit, credit card, eftpos, paypal, charged, applied balance, credit applied, credits
  applied, credit on account, account credit, on account, bar, bargeld, barzahlung, gegeben, geg, bezahlt, gezahlt,
  zahlung, anzahlung, anzahlungen, karte, kartenzahlung, kreditkarte, girocard, ec cash, payé, versé, réglé, acompte,
  prélevé, espèces, carte, cb, betaald, contant, pin, pinnen, pagado, efectivo, entregado, tarjeta, pagato, pagamento,
  contanti, contante, acconto, pago, dinheiro, cartão, betalt, kontant, kort, käteinen, kortti, zapłacono, gotówka,
  karta, zaplaceno, hotovost, készpénz, nakit, tunai, bayar, наличные, お預り, お預かり, 現金, 现金, 实收, 현금, guthaben,
  abschlagszahlung, abschlagszahlungen, dbt, nets, ewallet, amount charged, bancontact, bankomat, bancomat, interac,
  twint, vipps, swish, mobilepay, blik, pix, upi, discover, american express, apple pay, google pay, contactless, v
  pay, bankaxept, dankort, kortköp, kortkjøp, carte bleue, carte bancaire, elettronico, pagamento elettronico,
  multibanco, gotovina, kartica, přijato, kartou, płatność, wpłata, zaliczka, záloha, aanbetaling, voorschot, reeds
  betaald, anticipo, a cuenta, arrhes, déjà réglé, déjà payé, adiantamento, a conto, akonto, förskott, 付款, 支付, 信用卡,
  monies held, reeds voldaan, voldaan, gepind, afgeschreven, ontvangen, recebido, sinal, recibido, ricevuto, versato,
  erhalten, geleistet, kartenumsatz, abgebucht, korttimaksu, bankkort, betalkort, betalingskort, plaćeno, plačano,
  credit on your account, addebitato, aanbetaald
# A means of payment, or a reduction of the price.
voucher: >-
  voucher, gift card, gift certificate, credit, credits, gutschein, bon d'achat, chèque cadeau, cadeaubon, vale, buono
change: >-
  change, change due, cash back, rückgeld, zurück, wechselgeld, rendu, monnaie, wisselgeld, terug, cambio, vuelto,
  resto, troco, växel, tillbaka, reszta, vráceno, visszajáró, para üstü, baki, kembali, kembalian, сдача, お釣り, お釣,
  おつり, 找零, 거스름돈, rückgabe, retour geld, cash out, povrat, vračilo, takaisin, byttepenge
rounding: >-
  rounding, round off, round, rnd, adj, adjustment, rundung, arrondi, afronding, redondeo, arrotondamento,
  avrundning, öresavrundning, öresutjämning, afrunding, pyöristys, zaokrouhlení, kerekítés, pembulatan
discount: >-
  discount, discounts, disc, coupon, promo, promotion, allowance, rebate, savings, saving, saved, rabatt,
  nachlass, abschlag, abschläge, abzgl, remise, rabais, korting, descuento, dto, sconto, desconto, rabat, alennus,
  sleva, iskonto, indirim, diskaun, diskon, скидка, 値引, 割引, 优惠, 할인, you saved, off
withheld: withholding, withheld, tds, retención, retencion irpf, irpf, ritenuta, ritenuta d'acconto, retenção
charge: >-
  shipping, delivery, freight, postage, handling, service charge, serv charge, svc, surcharge, fee, fees, serv chg,
  svc chg, levy, duty, customs, insurance, packaging, packing, carriage, p&p, s&h, s/h, cover charge, coperto,
  servizio, servicio, couvert, verpackung, pfand, gebühr, emballage, consigne, éco-participation, éco-contribution,
  statiegeld, toeslag, administratiekosten, gastos, recargo, spese, trasporto, imballo, contributo, cassa, taxa, pant,
  avgift, gebyr, opłata, dostawa, wysyłka, poštovné, versand, versandkosten, porto, fracht, zuschlag, zuschläge,
  frais, port, livraison, verzendkosten, envío, spedizione, bollo, frete, portes, frakt, doprava, 送料, expenses,
  disbursements, auslagen, débours, donation, non-cash adjustment, round up, charge
tip: >-
  tip, tips, gratuity, grat, trinkgeld, pourboire, fooi, propina, mancia, gorjeta, dricks, drikkepenge, drikkepenger,
  juomaraha, napiwek, spropitné, borravaló, bacșiș, bahşiş, napojnica, чаевые, φιλοδώρημα, チップ, 小费, 小費, gratification
suggested: >-
  suggested, suggestion, suggestions, recommended, guide, for your convenience, additional tip, vorschlag, empfohlen,
  empfohlenes, suggéré, suggérés, sugerida, sugerido, suggerita, voorgestelde
# These make an earlier balance only together with a word such as "balance".
previous: >-
  previous, prior, earlier, opening, précédent, précédente, antérieur, ancien, anterior, anteriores, precedente,
  precedenti, vorige, vorig, vorheriger, vorherige, alter, föregående, tidigare, forrige, tidligere, poprzedni,
  poprzednie, předchozí, edellinen, előző, önceki, eerdere, früher, frühere, vorher, aiempi, prior month, old
# What is owed from other bills, or carried over from another page.
arrears: >-
  arrears, last bill, last invoice, last statement, previous bill, previous invoice, previous invoices, previous
  statement, prior invoice, earlier invoice, unpaid invoice, unpaid invoices, outstanding invoice, outstanding
  invoices, brought forward, carried forward, carried over, balance forward, b/f, b/fwd, c/f, past due, overdue,
  übertrag, vortrag, saldovortrag, rückstand, zahlungsrückstand, vormonat, altsaldo, offene posten, offene rechnung,
  vorrechnung, letzte rechnung, letzter rechnung, à reporter, report à nouveau, impayé, impayés, impayée, arriéré,
  arriérés, facture précédente, achterstand, achterstallig, vorige factuur, atrasos, impagado, impagada, deuda,
  factura anterior, saldo vencido, insoluto, insoluti, arretrati, fattura precedente, em atraso, dívida, fatura
  anterior, zaległość, zaległości, niedopłata, nedoplatek, dluh, hátralék, restanță, restance, restanse, obetalt,
  rästi, devir, dugovanje, tunggakan, задолженность, 繰越, 前回請求, unpaid, last time, from before, last month, still
  owing, reliquat, reste dû antérieur, eerdere facturen, vorige facturen, facturas anteriores, fatture precedenti,
  faturas anteriores, obetald, ubetalt, maksamaton, parāds, skola, võlg, võlgnevus, dug, dolg, tartozás, neuhrazeno,
  nezaplaceno, borç, заборгованість, οφειλή
# Amounts that are no part of the bill's own sum.
aside: >-
  qty, quantity, total items, no of items, item count, items sold, points, weight, limit, late fee, if paid, paid
  after, capital, kapital, stammkapital, skonto, escompte, pénalité, indemnité, unit price, exchange rate, in words,
  menge, anzahl, gewicht, punkte, gespart, bruttopreis, nettopreis, einzelpreis, quantité, cantidad, aantal, hours,
  year to date, ytd, card balance, account balance, savings today, you have saved, total savings, amount enclosed,
  remaining balance on, 餘額, 余额, customer total balance, page total, from page, declared value, insured value, credit
  limit
# Words that add nothing, listed so that compounds that hold them can be split.
filler: >-
  amount, amt, sales, value, price, of, the, betrag, wert, preis, zzgl, montant, bedrag, importe, importo, valor,
  belopp, beløb, beløp, kwota, wartość, částka, tutar, tutarı, from, less, plus, aus, montante, credit note, credit
  memo, rm, eur, usd
# Phrases that say no tax is charged, so the net amount is the total.
untaxed: >-
  reverse charge, reverse charged, not registered for, exempt, steuerschuldnerschaft, kleinunternehmer,
  kleinunternehmerregelung, steuerfrei, steuerfreie, non applicable, autoliquidation, exonération, verlegd,
  vrijgesteld, exenta, exento, inversión del sujeto pasivo, inversione contabile, esente, isento
