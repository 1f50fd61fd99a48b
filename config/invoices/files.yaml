# Words that tell where a document is: in which attachment of a mail, and on which pages of a file.
# In a file's name or at the start of a mail, these announce a bill.
bill: >-
  invoice, invoices, inv, receipt, receipts, your bill, the bill, bill for, credit note, expenses, rechnung, rechnungen,
  quittung, quittungen, beleg, belege, kassenbon, gutschrift, facture, factures, reçu, reçus, note de frais, factura,
  facturas, recibo, recibos, fattura, fatture, ricevuta, ricevute, scontrino, factuur, facturen, kassabon, bonnetje,
  creditnota, fatura, faturas, faktura, faktury, lasku, kuitti, kvitto, kvittering, számla, račun, xrechnung, zugferd,
  счет, 請求書, 領収書, 发票
no_bill: >-
  contract, agreement, terms, conditions, policy, agb, vertrag, widerruf, widerrufsbelehrung, geschäftsbedingungen,
  datenschutz, datenschutzerklärung, contrat, cgv, contrato, condiciones, términos, condizioni, contratto, condições,
  termos, voorwaarden, overeenkomst, villkor, regulamin, brochure, catalogue, catalog, price list, preisliste, manual,
  cv, resume, timesheet, logo, banner, signature, icon, terms and conditions, conditions générales, algemene
  voorwaarden, condiciones generales, condizioni generali, condições gerais
attached: >-
  attached, attachment, attachments, enclosed, anbei, anhang, anlage, angehängt, beigefügt, ci joint, ci jointe,
  pièce jointe, pièces jointes, bijlage, bijgevoegd, bijgaand, adjunto, adjunta, adjuntos, adjuntamos, allegato,
  allegata, allegati, anexo, anexa, anexada, bifogad, bifogat, vedhæftet, vedlagt, liitteenä, załączniku, příloze
# Before a page's number, and between that and the number of pages.
page: >-
  page, pg, sheet, seite, blatt, pagina, página, pag, pág, blad, bladzijde, hoja, folha, foglio, sida, side, sivu, strona, strana,
  stran, stranica, oldal, sayfa, halaman, страница, стр, σελίδα
of: of, von, sur, van, de, di, av, af, z, ze, od, din, dari, из, από
# A page with one of these at its top belongs to the document before it.
continued: >-
  continued, continuation, contd, brought forward, carried forward, annex, appendix, attachment, enclosure, itemised,
  itemized, call details, usage details, breakdown, timesheet, expense details, terms and conditions, payment slip,
  remittance slip, payment advice, fortsetzung, übertrag, anlage, anhang, einzelverbindungsnachweis,
  leistungsnachweis, stundennachweis, geschäftsbedingungen, zahlteil, empfangsschein, zahlschein, à reporter,
  annexe, détail des communications, conditions générales, section paiement, vervolg, bijlage, specificatie,
  algemene voorwaarden, acceptgiro, continuación, suma y sigue, anexo, detalle de llamadas, condiciones generales,
  segue, riporto, allegato, dettaglio chiamate, condizioni generali, bollettino, continuação, a transportar,
  condições gerais, bilaga, bilag, liite, załącznik, příloha, melléklet
# What a card terminal prints.
card_slip: >-
  cardholder copy, customer copy, merchant copy, auth code, authorisation code, authorization code, approval code,
  approved, terminal id, tid, mid, aid, merchant id, kundenbeleg, händlerbeleg, genehmigungs nr, zahlung erfolgt,
  terminal nr, ticket client, carte bancaire, no auto, kopie kaarthouder, autorisatiecode, copia cliente,
  copia para el cliente, autorización, transazione eseguita, cópia cliente, via cliente, autorização
