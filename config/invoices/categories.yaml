# Words that suggest a category, in languages that the embedding model does not know. They serve any
# category whose name holds the key, so "office" also serves a user's "office supplies".
software: >-
  software, saas, subscription, licence, license, hosting, domain, cloud, server, api, seats, plan, compute,
  lizenz, logiciel, abonnement, hébergement, domaine, licentie, licencia, suscripción, licenza, abbonamento, web
  services, monthly plan, annual plan, renouvellement, antivirus, vpn, backup
telecom: >-
  telecom, broadband, fibre, fiber, sms, roaming, mobile plan, calls, mobilfunk, dsl, forfait, appels, telefonie,
  telefoni, telefonía, fibra
utilities: >-
  electricity, kwh, natural gas, water supply, sewer, energy, heating, strom, erdgas, abwasser, électricité,
  elektriciteit, energie, electricidad, energía, elettricità
office: >-
  stationery, paper, toner, ink, pen, pens, envelopes, stapler, folder, a4, books, bookstore, papier, bürobedarf,
  ordner, buch, papeterie, fournitures, kantoorartikelen, papelería, papel, bolígrafo, cancelleria, book, bücher,
  buchhandlung, bookstores, markers, notebooks, pencils, staples, sticky notes, labels
equipment: >-
  laptop, monitor, printer, keyboard, computer, cable, furniture, chair, desk, drucker, kabel, möbel, stuhl,
  ordinateur, écran, imprimante, mobilier, ordenador, silla, stampante
travel: >-
  hotel, flight, airline, train, rail, taxi, fare, room, nights, accommodation, übernachtung, einzelzimmer,
  doppelzimmer, flug, fahrkarte, fahrten, bahn, chambre, nuitée, séjour, overnachting, vuelo, habitación,
  alojamiento, pernottamento, volo, bus, airport, airfare, ferry, metro, boarding, billet
meals: >-
  restaurant, ristorante, restaurante, cafe, coffee, lunch, dinner, catering, pizza, burger, dine in,
  takeaway, take away, gratuity, latte, espresso, kaffee, bewirtung, speisen, repas, déjeuner, comida, pranzo,
  coperto, salad, soup, steak, dessert, sandwich, sandwiches, seafood, chicken, fries, noodle, noodles,
  breakfast, beer, wine, tea
groceries: >-
  supermarket, grocery, bakery, bread, milk, eggs, fruit, supermarkt, lebensmittel, brot, milch, pfand, pain,
  lait, supermercado, leche, melk, mart, bakeries
vehicle: >-
  fuel, petrol, diesel, unleaded, gasoline, parking, toll, tyre, tyres, tires, tankstelle, benzin, reifen,
  parkhaus, carburant, gazole, péage, gasolina, benzina
marketing: >-
  advertising, ads, campaign, sponsored, seo, flyers, marketing, werbung, anzeige, publicité, publicidad,
  pubblicità, advertentie
services: >-
  consulting, consultancy, legal, accounting, bookkeeping, audit, translation, design, training, beratung,
  übersetzung, honorar, conseil, honoraires, prestation, traduction, advies, consultoría, asesoría, consulenza,
  lawyer, solicitor, attorney, notary
rent: rent, lease, coworking, miete, betriebskosten, nebenkosten, loyer, huur, alquiler, affitto, hyra
maintenance: >-
  repair, repairs, maintenance, cleaning, plumbing, reparatur, wartung, reinigung, réparation, entretien,
  nettoyage, onderhoud, reparación, limpieza, manutenzione
materials: >-
  hardware, timber, cement, screws, bolts, fasteners, paint, pipe, steel, schrauben, holz, baustoffe, matériaux,
  ferretería
shipping: courier, freight, postage, parcel, pallet, spedition, fracht, paket, colis, affranchissement, mensajería
insurance: insurance, policy premium, versicherung, assurance, verzekering, seguro, assicurazione
