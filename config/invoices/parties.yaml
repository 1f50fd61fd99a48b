# What marks a name as the vendor's, as the customer's, or as no name at all.
vendor: >-
  from, bill from, billed by, invoice from, issued by, sold by, seller, supplier, vendor, merchant, provider, service
  provider, remit to, remit payment to, pay to, zahlbar an, payable à, pagabile a, payable to, verkäufer, lieferant,
  rechnungssteller, rechnungsersteller, aussteller, absender, von, verkauft von, de, vendeur, fournisseur, émetteur,
  vendu par, prestataire, van, leverancier, verkoper, emisor, proveedor, vendedor, vendido por, fornitore, cedente,
  cedente prestatore, mittente, emitente, fornecedor, säljare, leverantör, sælger, selger, myyjä, laskuttaja,
  sprzedawca, dodavatel, dodávateľ, eladó, szállító, furnizor, satıcı, поставщик, продавец, 销售方, 発行者, 공급자, 상호,
  händler, commerçant, comercio, esercente, prestador, prestador de serviços, cedente/prestatore, sold and shipped by,
  prodejce, prodávající, predávajúci, wystawca, prodavatelj, dobavljač, dobavitelj, prodajalec, müüja, pārdevējs,
  piegādātājs, pardavėjas, vânzător, kibocsátó, exporter, issuer, contractor, beneficiaire, auftragnehmer, leistender,
  доставчик, постачальник, πωλητής, landlord
customer: >-
  to, bill to, billed to, bill to address, billing address, billing details, billing information, invoice to, invoiced
  to, invoice for, invoice address, issued to, sold to, prepared for, customer, customer name, customer details,
  client, buyer, purchaser, recipient, account holder, attn, attention, guest, guest name, m/s, an, rechnung an,
  rechnungsadresse, rechnungsanschrift, rechnungsempfänger, empfänger, kunde, käufer, leistungsempfänger,
  auftraggeber, pour, facturé à, facturer à, adresse de facturation, destinataire, acheteur, aan, factuuradres,
  factuur aan, klant, t.a.v., cliente, para, facturar a, cobrar a, receptor, datos del cliente, destinatario,
  cessionario, cessionario committente, spett.le, spettabile, intestatario, exmo, tomador, kund, köpare,
  fakturaadress, køber, kjøper, asiakas, ostaja, nabywca, odběratel, odberateľ, vevő, cumpărător, alıcı, sayın,
  kepada, покупатель, 购买方, 宛先, 공급받는자, party, details of receiver, payable by, zahlbar durch, payable par, pagabile da,
  patient, passenger, tenant, subscriber, messrs, tomador de serviços, service for, bill for, kunden, mottaker,
  modtager, kupující, kupujúci, zákazník, kupac, kupec, naročnik, klient, kupujący, płatnik, pircējs, pirkėjas,
  megrendelő, importer, payer, customer address, client address, billed for, debitor, titulaire du contrat, получател,
  покупець, πελάτης, titular, vendu à, verkocht aan, venduto a, vendido a
delivery: >-
  ship to, shipped to, shipping address, deliver to, delivery address, service address, consignee, lieferadresse,
  lieferanschrift, warenempfänger, adresse de livraison, livré à, afleveradres, verzendadres, enviar a, envie a,
  dirección de envío, leveransadress, odbiorca, shipper
name: >-
  name, company, company name, firma, nom, raison sociale, naam, nombre, razón social, nome, nazwa, 名称, denominazione,
  razão social, ragione sociale, navn, namn, název, név
person: >-
  mr, mrs, ms, dear, herr, herrn, frau, monsieur, madame, dhr, mevr, sr, sra, sig, geachte, sehr geehrte,
  sehr geehrter, 御中, 様
# At the end of a name, or at its start for those under leading_form.
legal_form: >-
  ltd, limited, llc, llp, lp, plc, inc, incorporated, corp, corporation, co, company, pty ltd, pte ltd, pvt ltd,
  private limited, co ltd, sdn bhd, bhd, aktiengesellschaft, ges.m.b.h., handelsges.mbh, s. de r.l., s. de r.l. de c.v., sp. j., sp. k., pty, pllc,
  berhad, s/b, plt, gmbh, mbh, ag, kg, ohg, ug, ug haftungsbeschränkt, gbr,
  e.k., e.v., eg, se, kgaa, gmbh & co kg, sarl, sas, sasu, sa, eurl, snc, sprl, scrl, bv, bvba, nv, vof, sl, slu, sau,
  sa de cv, srl, srls, spa, lda, ltda, eireli, ab, as, asa, aps, oy, oyj, oü, sia, uab, ehf, sp. z o.o., s.r.o., spol.
  s r.o., kft, zrt, bt, d.o.o., ltd. şti., a.ş., tbk, fze, wll, kk, 株式会社, 有限会社, 合同会社, 有限公司, 주식회사, ei, e.u., α.ε., επε,
  ικε
leading_form: sarl, sas, eurl, pt, cv, uab, sia, ооо, ао, тов, 株式会社, 有限会社, 合同会社, 주식회사, บริษัท, công ty
# Kinds of business, as they stand in names.
trade: >-
  enterprise, enterprises, trading, restaurant, ristorante, restaurante, restaurace, restauracja, trattoria, osteria,
  pizzeria, brasserie, gasthaus, gasthof, taverna, cafe, coffee, bistro, bar, pub, grill, kitchen, brewery, bakery,
  bäckerei, boulangerie, bakkerij, panadería, hotel, market, markt, mart, supermarket, supermarkt, supermarché,
  supermercado, supermercato, store, stores, shop, pharmacy, apotheke, apotheek, pharmacie, farmacia, hardware, books,
  studio, services, solutions, systems, consulting, supplies, group, partners, associates, société, garage, taxi
# Card processors, tills and billing services, whose names stand on other businesses' documents.
processor: >-
  sumup, worldpay, chase paymentech, paymentech, zettle, izettle, square, squareup, clover, toast, toasttab, stripe,
  adyen, elavon, barclaycard, cardnet, global payments, first data, fiserv, tsys, heartland, moneris, tyro, verifone,
  ingenico, worldline, six payment services, payone, concardis, merchant services, card services, telecash, nexi,
  nets, redsys, ccv, mypos, viva wallet, teya, dojo, takepayments, paymentsense, evo payments, getnet, cielo,
  pagseguro, mercado pago, transbank, lightspeed, shopify, paypal, klarna, quickbooks, intuit, xero, freshbooks, zoho,
  lexoffice, sevdesk, visa, mastercard, payments, mollie, pos, carte bancaire
shared_domain: >-
  gmail, googlemail, hotmail, outlook, live, yahoo, icloud, aol, gmx, web, t-online, orange, wanadoo, free, libero,
  mail, email, proton, protonmail, btinternet, seznam, facebook, instagram, twitter, linkedin, youtube, tiktok,
  tripadvisor, yelp, bit, goo, example
# Lines that head a document or a part of it.
heading: >-
  sale, sales, purchase, customer, merchant, cardholder, duplicate, reprint, promo, dine in, take away, takeaway, to
  go, this month, charges, table, server, notes, bill, billing, account, ship, shipping, project, department, branch,
  outlet, head office, registered, certified, since, est, established, verkauf, filiale, tisch, seit, vente, depuis,
  venta, desde, sucursal, vendita, verkoop, filiaal, sinds, sans contact, contactless, acquisto, compra, a conserver,
  corrected, received, posted, approved, paid
bank: >-
  bank, banque, banco, banca, sparkasse, volksbank, raiffeisenbank, postbank, commerzbank, bankverbindung, iban,
  bic, swift
street: >-
  street, st, road, rd, avenue, ave, av, lane, drive, boulevard, blvd, way, suite, floor, unit, lot, level, po
  box, postfach, postbus, straße, strasse, str, weg, platz, allee, rue, chemin, quai, calle, avenida, plaza, via,
  viale, piazza, corso, rua, ul, jalan, jln, jl, lorong, taman, bandar, persiaran, cad, sok, mah, ctra, ct, blk,
  block, industrial estate
contact: >-
  tel, telephone, telefon, téléphone, teléfono, phone, ph, fax, mobile, email, e-mail, web, www, http, https, contact,
  tlf, telf, telp, telefono, puh, тел, 电话, 電話, 전화, โทร, contacter, contact us, kontakt, contacto, contatti, customer
  service
# Words that never occur in a name.
never: >-
  thank, thanks, welcome, please, page, date, number, no, nr, total, subtotal, amount, due, paid, payment, terms,
  description, quantity, qty, price, summary, details, cashier, copy, original, logo, status, reference, order,
  vat, gst, tax, reg, powered by, managing director, regards, danke, vielen dank, willkommen, seite, datum, summe,
  betrag, geschäftsführer, geschäftsführung, amtsgericht, ust, mwst, merci, bienvenue, bonjour, tva, siret, btw,
  kvk, pagina, gracias, fecha, iva, grazie, data, eur, usd, gln, address, information
# What may precede a name in a greeting or a notice.
lead_in: >-
  welcome to, thank you for shopping at, thank you for shopping with, thank you for choosing, thanks for shopping at,
  thank you for visiting, thank you for dining at, thanks for choosing, receipt from, your receipt from, invoice from,
  copyright, willkommen bei, willkommen im, einkauf bei, bienvenue chez, bienvenido a, bienvenidos a, welkom bij,
  benvenuti da, bem-vindo ao, välkommen till, velkommen til, your purchase at, your order from, your payment to, you
  paid, ihr einkauf bei, votre achat chez, tu compra en
operator: owned by, own by, operated by, managed by, run by, betrieben von, exploité par, operado por, gestito da
payee: >-
  make checks payable to, make all checks payable to, make cheques payable to, checks payable to, cheques payable to,
  account name, beneficiary, beneficiary name, kontoinhaber, zahlungsempfänger, titulaire, bénéficiaire, à l'ordre de,
  t.n.v., ten name van, beneficiario, intestato a, begunstigde, paid to
# These head a slip that goes back with the payment, on which "To" is the vendor.
slip: payment advice, remittance advice, remittance slip, payment slip, payment stub, please detach, return this portion
# What a business prints about itself.
imprint: >-
  registered in, registered office, company no, company number, reg no, abn, acn, hrb, hra, amtsgericht, geschäftsführer,
  sitz, au capital, rcs, siret, siren, kvk, registro mercantil, capitale sociale, rea, cvr, org nr, y-tunnus, krs, regon
