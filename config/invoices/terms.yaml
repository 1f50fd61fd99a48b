# Words of payment terms. A date or a number of days is a deadline only where these make it one for paying.
pay: >-
  pay, payment, payments, payable, to be paid, be paid, if paid, due, terms, payment terms, credit terms, remit, settle,
  settled, settlement, transfer, zahlbar, zahlung, zahlen, bezahlen, zahlungsziel, zahlungsfrist, zahlungsbedingungen,
  zahlungsbedingung, zahlungskonditionen, konditionen, zahlungseingang, fällig, fälligkeit, überweisen, überweisung,
  begleichen, einzuzahlen, paiement, payer, règlement, régler, échéance, exigible, virement, betalen, betaling,
  betaalbaar, betalingstermijn, betaaltermijn, betalingsconditie, betalingsvoorwaarden, voldoen, over te maken,
  overmaken, pago, pagar, pagadero, pagadera, abonar, vence, vencimiento, transferencia, pagamento, pagare, pagabile,
  saldare, scadenza, bonifico, riba, rimessa, pague, vencimento, liquidar, betala, betalas, betalning,
  betalningsvillkor, betale, betales, betalingsbetingelser, betalingsfrist, maksuehto, maksuehdot, maksuaika, płatność,
  płatności, płatne, zapłaty, splatnost, splatnosti, uhraďte, fizetési, fizetendő, plată, plății, plaćanja, platiti,
  plačila, ödeme, vade, pembayaran, оплата, оплаты, оплатить, πληρωμή, πληρωμής
# The vendor takes the money.
debit: >-
  direct debit, collect, collected, debited, autopay, auto pay, automatic payment, be charged, be taken, lastschrift,
  sepa-lastschrift, abgebucht, abbuchung, buchen wir, eingezogen, einzug, ziehen wir, wir buchen, wir ziehen, prélevé,
  prélevée, prélevés, prélèvement, incasso, geïncasseerd, afgeschreven, incasseren, domiciliëring, domiciliación,
  domiciliado, cargará, cargado, fecha de cargo, adeudo, addebito, addebitato, addebitata, débito direto,
  débito automático, debitado, autogiro, betalingsservice, avtalegiro
# Right before a date.
by: >-
  by, before, on or before, no later than, not later than, until, bis, bis zum, spätestens, spätestens am,
  spätestens zum, avant, avant le, au plus tard le, jusqu'au, d'ici le, pour le, voor, vóór, uiterlijk, uiterlijk op,
  antes del, antes de, hasta, hasta el, a más tardar el, entro, entro il, até, até ao dia, até o dia, até dia, senast,
  senest, innen, inden, do, do dnia, până la, najkasnije, до
"on": >-
  on, on or after, on or around, on or about, around, scheduled for, date, am, zum, ab dem, le, du, à partir du, op, rond, omstreeks, el,
  el día, a partir del, il, in data, em, no dia, a partir de, den
# Right before a number of days.
within: >-
  within, in, strictly, innerhalb, innerhalb von, innert, binnen, sous, dans les, dans un délai de, à, délai de, dentro de,
  dentro de los, plazo de, en, entro, prazo de, em, até, inom, innen, inden, w ciągu, w terminie, do, u roku od,
  în termen de, в течение
days: >-
  day, days, calendar days, tag, tage, tagen, kalendertagen, jour, jours, j, dagen, días, giorni, gg, dagar, dage, dager,
  päivää, pv, dni, dnů, dní, nap, napon, zile, dana, gün, hari, дней, днів, ημέρες
working_days: >-
  working days, business days, werktagen, werktage, arbeitstagen, jours ouvrés, jours ouvrables, werkdagen, días hábiles,
  giorni lavorativi, dias úteis
weeks: week, weeks, woche, wochen, semaine, semaines, weken, semana, semanas, settimana, settimane
net: net, nett, netto, nets, neto, rein netto
at_once: >-
  on receipt, upon receipt, on presentation, upon presentation, immediately, immediate, sofort, sofortige, umgehend,
  nach erhalt, bei erhalt, nach rechnungserhalt, à réception, dès réception, comptant, immédiat, per direct,
  per omgaande, onmiddellijk, bij ontvangst, al contado, contado, inmediato, a la vista, a la recepción, a vista,
  vista fattura, rimessa diretta, immediato, ricevimento fattura, pronto pagamento, imediato, omgående, straks, heti,
  natychmiast, ihned
# The days are counted, and then the month is ended.
month_end: >-
  fin de mois, fin du mois, fdm, fine mese, fm, dffm, df fm, fin de mes, fim do mês, einde maand, zum monatsende,
  end of month, end of the month
# The month is ended, and then the days are counted.
after_month_end: >-
  eom, after end of month, after the end of the month, from end of month, from the end of the month, after month end,
  from month end, nach monatsende, na einde maand
next_month: >-
  month following, following month, next month, folgemonats, folgemonat, nächsten monats, mois suivant, volgende
  maand, mes siguiente, mese successivo, mês seguinte, end of month following, end of the month following
end: end, last day, ende, fin, einde, fine, fim, final
# For paying early.
discount: >-
  discount, skonto, skontoabzug, escompte, korting, betalingskorting, descuento, pronto pago, sconto, desconto,
  kassarabatt, kontantrabat, kassa-alennus
no_discount: >-
  no discount, without discount, without deduction, ohne abzug, ohne abzüge, ohne skonto, kein skonto, ohne skontoabzug,
  sans escompte, pas d'escompte, aucun escompte, zonder korting, sin descuento, senza sconto, sem desconto
# What happens after a deadline. These often follow the terms, and so count only before them.
late: >-
  late, overdue, past due, interest, penalty, not paid, not received, not made, not settled, unpaid, failure, verzug,
  verzugszinsen, mahngebühr, nicht, retard, pénalités, pénalité, défaut, rente, niet, demora, mora, intereses, recargo,
  interessi, ritardo, mancato, juros, multa, atraso, dröjsmålsränta, odsetki
# A deadline for something else.
other: >-
  return, returns, returned, refund, refunds, refunded, exchange, exchanges, warranty, guarantee, complaint, complaints,
  claim, claims, dispute, disputes, queries, discrepancies, notify, contact, valid, expires, offer, quote, quotation,
  cancel, cancellation, delivery, delivered, shipped, dispatched, renew, renews, next, last, previous, deposit, credited,
  processed, processing, allow, trial, survey, pick up, rückgabe, umtausch, widerruf, erstattung, erstattet,
  garantie, gewährleistung, reklamation, reklamationen, beanstandungen, einwendungen, mängel, gültig, angebot, lieferung,
  lieferzeit, versand, nächste, anzahlung, retour, retours, échange, remboursement, remboursé, réclamation, réclamations,
  contestation, rétractation, valable, validité, devis, livraison, prochain, prochaine, acompte, ruilen, retourneren,
  klachten, geldig, offerte, levering, levertijd, volgende, devolución, devoluciones, cambios, reembolso, garantía,
  reclamaciones, reclamación, válido, válida, validez, presupuesto, entrega, próximo, próxima, reso, resi, rimborso,
  garanzia, reclami, contestazioni, recesso, preventivo, consegna, prossimo, prossima, troca, trocas, devolução,
  reclamações, validade, orçamento, öppet köp, reklamacje, zwrot
# Between two clauses.
joint: or, and, otherwise, oder, sonst, andernfalls, ou, sinon
# Numbers that terms spell out.
"1": one, einer, une, een, una, uma
"2": two, zwei, deux, twee, dos, duas
"7": seven, sieben, zeven, siete, sette, sete
"8": eight, acht, huit, ocho, otto, oito
"10": ten, zehn, dix, tien, diez, dieci, dez
"14": fourteen, vierzehn, quatorze, veertien, catorce, quattordici, catorze
"15": fifteen, quinze, vijftien, quince, quindici
"30": thirty, dreißig, trente, dertig, treinta, trenta, trinta
"60": sixty, sechzig, soixante, zestig, sesenta, sessanta, sessenta
