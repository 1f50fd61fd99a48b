# Labels of tax numbers and accounts.
tax_id: >-
  vat id, vat no, vat number, vat reg, vat reg no, vat registration, vat registration no, vat registration number,
  vat #, vat, tax id, tax no, tax number, tax reg no, tin, ein, abn, gstin, gst id, gst no, gst reg, gst reg no,
  gst number, gst id no, gst/hst, sst id, trn, ust-idnr, ust-id, ust-identnr, umsatzsteuer-id, uid, uid-nr,
  steuernummer, st-nr, mwst-nr, tva, tva intra, tva intracommunautaire, btw, btw nr, btw nummer, btw-id, nif, cif,
  rfc, rut, ruc, cuit, nit, cnpj, partita iva, p.iva, nipc, momsreg nr, momsregistreringsnummer, cvr, org nr,
  y-tunnus, nip, dič, adószám, cui, vkn, oib, npwp, инн, αφμ, 登録番号, 纳税人识别号
iban: iban, iban nr, iban no
account: >-
  account, bank, bank details, konto, kontos, girokonto, bankkonto, bankverbindung, compte, banque, coordonnées, rekening,
  rekeningnummer, bankrekening, cuenta, conto
account_number: >-
  account, account no, account number, account num, account #, acct, acct no, acct number, acct #, acc, acc no,
  acc number, a/c, a/c no, a/c number, ac no, bank account, bank account no, bank account number, checking account,
  compte, numéro de compte, no de compte, n° de compte, folio
sort_code: sort code, sorting code, sort, s/c, sc, sort code no, sort code number
routing: >-
  routing, routing no, routing number, routing #, aba, aba no, aba number, aba #, aba routing, aba routing number, rtn,
  routing transit number, ach routing, ach routing number, wire routing, wire routing number
bsb: bsb, bsb no, bsb number, bsb code
transit: transit, transit no, transit number, transit #, branch number, branch no, numéro de transit, succursale
institution: institution, institution no, institution number, institution #, inst, inst no, bank number, bank no, bank code
ifsc: ifsc, ifsc code, ifs code
bankgiro: bankgiro, bankgironr, bankgironummer, bankgiro nr, bg
plusgiro: plusgiro, plusgironr, plusgironummer, postgiro, pg
# The account near these is the one that a direct debit is taken from, or that a refund goes to.
debited: >-
  direct debit, debited, collected from, collect from, taken from, paid from, mandate, refunded to, lastschrift,
  abgebucht, abbuchung, buchen wir, wir buchen, eingezogen, ziehen wir, wir ziehen, mandat, mandatsreferenz,
  zahlungspflichtiger, prélevé, prélevée, prélèvement, compte débité, incasso, afgeschreven, geïncasseerd, machtiging,
  domiciliación, domiciliado, cuenta de cargo, cargará, adeudo, addebito, addebitato, débito direto, debitado
# The account after these is the vendor's.
ours: >-
  our, pay to, payable to, payment to, payments to, remit to, remittance, transfer, bacs, wire, beneficiary, payee,
  bank details, unser, unsere, überweisen, überweisung, bankverbindung, empfänger, notre, nos, virement, bénéficiaire,
  ons, onze, overmaken, over te maken, nuestra, transferencia, beneficiario, nostro, bonifico, nossa
# The number that follows is the customer's.
theirs: >-
  your, customer, client, buyer, debited from, ihre, ihrem, ihr, kunde, kunden, votre, vos, uw, klant, cliente,
  su cuenta, vostro
