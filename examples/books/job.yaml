# The books of an invented pottery. docs/month-end.md walks through its three months.
extends: invoices
options:
  company: Tansywick Pottery Ltd
  country: GB
  categories:
    materials: clay, glazes and other raw materials
    premises: repairs, kiln servicing and cleaning
    marketing: advertising, design, printing and packaging
    office: phone, broadband and software subscriptions
    travel: hotels, trains and taxis
    shipping: couriers, freight and postage
  account_codes:
    materials: "310"
    premises: "473"
    marketing: "400"
    office: "489"
    travel: "493"
    shipping: "425"
