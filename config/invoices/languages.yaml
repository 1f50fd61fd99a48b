# Common words of bills, by language code. A word that several languages share is listed under each.
en: >-
  invoice, receipt, amount, due, the, and, for, your, you, thank, price, payment, tax, number, quantity, cash, change,
  please, bill, date, description, qty, balance, paid, order, item, cashier
de: >-
  rechnung, betrag, summe, und, für, ihre, ihren, mwst, menge, vielen, dank, danke, bitte, datum, rechnungsnummer,
  rechnungsdatum, gesamt, gesamtbetrag, zwischensumme, rückgeld, gegeben, beleg, quittung, tisch, uhr, einkauf, besuch,
  wir, sie, preis, kasse, zahlung, netto, brutto, bezeichnung
fr: >-
  facture, montant, vous, votre, pour, tva, ttc, quantité, prix, merci, avoir, échéance, désignation, caisse, espèces,
  rendu, payer, paiement, règlement, sous-total, qté, bientôt, reçu, date, description, numéro
nl: >-
  factuur, bedrag, btw, totaal, voor, aantal, omschrijving, factuurdatum, factuurnummer, bedankt, betalen, betaling,
  prijs, subtotaal, kassabon, contant, wisselgeld, tot ziens, datum, het, uw
es: >-
  factura, fecha, importe, iva, cantidad, precio, gracias, descripción, número, concepto, efectivo, por, su compra,
  su visita, cambio, tarjeta, pago, pagar, cajero, caja, mesa, venta, boleta, cliente, descuento, propina, valor,
  impuesto, recibo, vencimiento, dirección
ca: factura, data, gràcies, preu, quantitat, descripció, targeta, efectiu, canvi, iva, inclòs
it: >-
  fattura, totale, importo, imponibile, prezzo, grazie, descrizione, iva, quantità, pagamento, contanti, contante, resto,
  scontrino, arrivederci, data, numero, cliente, scadenza, sconto, complessivo, di cui
pt: >-
  fatura, valor, quantidade, obrigado, obrigada, descrição, emissão, iva, pagamento, preço, troco, dinheiro, cartão, data,
  número, cliente, desconto, pagar, recibo, vencimento, não, qtd, mesa, endereço, volte sempre
sv: >-
  faktura, moms, belopp, att betala, kvitto, summa, förfallodatum, varav, datum, tack, välkommen, antal, totalt, och, köp,
  kassör, fakturadatum, netto, brutto
da: faktura, moms, beløb, dato, at betale, i alt, kvittering, tak for, antal, heraf, forfaldsdato, fakturadato, byttepenge, købet
nb: faktura, mva, beløp, dato, å betale, kvittering, takk, antall, herav, forfallsdato, fakturadato, totalt, kjøp, grunnlag
fi: lasku, yhteensä, alv, kuitti, kiitos, eräpäivä, hinta, määrä, veroton, verollinen, käteinen, päivämäärä, summa
is: reikningur, samtals, vsk, upphæð, dagsetning, kvittun, gjalddagi
et: arve, kokku, käibemaks, kuupäev, kogus, tasuda, summa, aitäh
lv: rēķins, kopā, pvn, datums, daudzums, apmaksai, summa, cena, paldies
lt: sąskaita, iš viso, pvm, kiekis, kaina, mokėti, suma, data, ačiū, faktūra
pl: >-
  faktura, faktury, razem, sprzedawca, nabywca, netto, brutto, do zapłaty, wystawienia, sprzedaży, ilość, cena, wartość,
  suma, gotówka, reszta, płatności, dziękujemy, paragon, data, numer, usługa, nazwa
cs: >-
  faktura, celkem, dph, dodavatel, odběratel, k úhradě, datum, částka, množství, cena, děkujeme, účtenka, hotovost, sazba,
  základ, splatnosti, vystavení, číslo
sk: faktúra, spolu, celkom, dph, dodávateľ, odberateľ, na úhradu, dátum, množstvo, cena, ďakujeme, sadzba, základ, splatnosti, vystavenia, číslo, suma
hu: számla, összesen, áfa, fizetendő, nyugta, köszönjük, mennyiség, egységár, készpénz, vevő, eladó, dátum, nettó, bruttó
ro: factură, plată, tva, cantitate, preț, valoare, furnizor, cumpărător, mulțumim, numerar, data, scadență
hr: račun, računa, ukupno, pdv, iznos, količina, cijena, cena, hvala, datum, broj, izdavanja, dospijeća, kupac, gotovina, za platiti, osnovica, usluga
sl: račun, računa, skupaj, ddv, znesek, količina, cena, hvala, datum, številka, za plačilo, kupec, gotovina, storitev
tr: fatura, toplam, kdv, tarih, tarihi, tutar, fiş, nakit, teşekkür, miktar, fiyat, ödeme, saat
id: jumlah, harga, terima kasih, tanggal, tunai, kembali, kembalian, pajak, kasir, bayar, faktur, diskon
ms: jumlah, harga, terima kasih, tarikh, tunai, baki, cukai, resit, bayar, invois, diskaun, sila
vi: tổng, ngày, hóa đơn, thành tiền, số lượng, đơn giá, cảm ơn, thanh toán, tiền mặt
el: σύνολο, φπα, τιμολόγιο, ημερομηνία, απόδειξη, ποσότητα, αξία, μετρητά, ευχαριστούμε
ru: итого, итог, ндс, сумма, счет, дата, количество, цена, спасибо, наличными, кассир, чек, оплате
uk: разом, всього, пдв, сума, рахунок, дата, кількість, ціна, дякуємо, готівка, касир, чек
bg: общо, ддс, сума, фактура, дата, количество, цена, благодарим, в брой, плащане, получател
th: รวม, วันที่, ใบเสร็จ, ใบกำกับภาษี, เงินสด, เงินทอน, จำนวน, ราคา, ขอบคุณ
ar: فاتورة, الفاتورة, المجموع, الإجمالي, التاريخ, الضريبة, الكمية, السعر, المبلغ
he: חשבונית, קבלה, תאריך, לתשלום, כמות, מחיר, סכום
ja: 請求書, 領収書, 領収証, 合計, 小計, 消費税, 金額, 数量, お預り, お釣, 税込, 税抜, ありがとう, レジ
zh: 发票, 發票, 合计, 合計, 小计, 小計, 金额, 金額, 日期, 数量, 數量, 收據, 收据, 總計, 总计, 谢谢, 謝謝, 付款, 找零
ko: 합계, 금액, 영수증, 부가세, 수량, 단가, 결제, 감사합니다
