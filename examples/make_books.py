"""Writes three months of a pottery's bills and bank statements. Every name and number in them is invented.

Run it as `python examples/make_books.py`; it needs reportlab.
"""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from make_invoices import LEFT, RIGHT, Page

FOLDER = Path(__file__).parent / "books"
FIRM = "Tansywick Pottery Ltd; 6 Kiln Yard; Ludlow SY8 1ZZ; United Kingdom"

BRINDLEMERE = "Brindlemere Telecom Ltd; 2 Signal Way; Reading RG1 9ZZ; VAT no. GB 999 1001 40"
CORVALE = "Corvale Clay Supplies Ltd; 18 Marl Lane; Stoke-on-Trent ST4 9ZZ; VAT no. GB 999 1002 38"
HALDRIC = "Haldric Kiln Services Ltd; 9 Forge Road; Telford TF3 9ZZ; VAT no. GB 999 1003 36"
INKERBY = "Inkerby Print Ltd; 41 Quire Street; Hereford HR1 9ZZ; VAT no. GB 999 1004 34"
PENNYWHISTLE = "Pennywhistle Couriers Ltd; Unit 4, Calder Wharf; Leeds LS10 1JQ; VAT no. GB 999 1005 32"
QUILLON = "Quillon Design Studio Ltd; 27 Merchant Street; Bristol BS1 3EE; VAT no. GB 999 1006 30"
SKERRIVANE = "Skerrivane Media Ltd; 5 Gannet Quay; Dublin 2, Ireland; VAT no. IE 9990001G"
LUMENFOLD = "Lumenfold Labs, Inc.; 880 Alder Street; Portland, OR 97205; ar@lumenfold.example"
TILLEULS = "Hôtel des Trois Tilleuls; 12 quai des Bateliers; 67000 Strasbourg, France"
GLIMMERPANE = "Glimmerpane Cleaning; 3 Weir Cottages; Ludlow SY8 2ZZ; hello@glimmerpane.example"
ORRISVALE = "Orrisvale Cabs Ltd; 1 Station Drive; Ludlow SY8 3ZZ; VAT no. GB 999 1007 28"


class Bill(NamedTuple):
    """As printed. A semicolon parts the lines, and a bar a line's cells."""

    vendor: str
    facts: str
    lines: str
    totals: str
    foot: str = ""
    title: str = "INVOICE"
    columns: str = "Description|Amount"
    to: str = "Bill to:"


def phone_bill(number: str, month: str, net: str, vat: str, total: str) -> Bill:
    return Bill(
        BRINDLEMERE,
        f"Invoice no:|{number}; Invoice date:|3 {month} 2026",
        f"Business broadband and phone, {month}|{net}",
        f"Subtotal|£{net}; VAT 20%|£{vat}; Total|£{total}",
        f"We will collect this by Direct Debit on 17 {month} 2026.",
    )


BILLS = {
    "2026-09/bill": phone_bill("BM-260903", "September", "45.00", "9.00", "54.00"),
    "2026-09/corvale-4101": Bill(
        CORVALE,
        "Invoice no:|CS-4101; Invoice date:|7 September 2026; Due date:|7 October 2026",
        "Stoneware clay, 20 bags|310.00; Celadon glaze, 5 litres|90.00",
        "Subtotal|£400.00; VAT 20%|£80.00; Total|£480.00",
    ),
    "2026-09/inkerby": Bill(
        INKERBY,
        "Invoice no:|IP-2291; Invoice date:|10 September 2026; Due date:|24 September 2026",
        "Printed gift boxes|20%|120.00; Advertising leaflets|0%|85.00",
        "Subtotal|£205.00; VAT 20% on £120.00|£24.00; VAT 0% on £85.00|£0.00; Total|£229.00",
        columns="Description|VAT|Amount",
    ),
    "2026-09/skerrivane": Bill(
        SKERRIVANE,
        "Invoice no:|SM-77120; Invoice date:|14 September 2026; Due date:|28 September 2026",
        "Online advertising, autumn campaign|150.00",
        "Subtotal|£150.00; VAT 0%|£0.00; Total|£150.00",
        "Reverse charge: the customer is to account for the VAT.",
    ),
    "2026-09/pennywhistle-8907": Bill(  # two digits of its total are swapped, so it ends as a question
        PENNYWHISTLE,
        "Invoice no:|PW-8907; Invoice date:|18 September 2026; Due date:|2 October 2026",
        "Courier, 6 parcels|65.00",
        "Subtotal|£65.00; VAT 20%|£13.00; Total|£87.00",
    ),
    "2026-09/haldric": Bill(
        HALDRIC,
        "Invoice no:|HK-0771; Invoice date:|22 September 2026; Due date:|22 October 2026",
        "Kiln servicing|240.00; Repair of heating elements, 6 hours|360.00",
        "Subtotal|£600.00; VAT 20%|£120.00; Total|£720.00",
    ),
    "2026-10/bill": phone_bill("BM-261003", "October", "47.50", "9.50", "57.00"),
    "2026-10/haldric-corrected": Bill(
        HALDRIC,
        "Invoice no:|HK-0771; Invoice date:|22 September 2026; Due date:|22 October 2026",
        "Kiln servicing|240.00; Repair of heating elements, 5 hours|300.00",
        "Subtotal|£540.00; VAT 20%|£108.00; Total|£648.00",
        "This invoice replaces invoice HK-0771, which charged one hour too many.",
        "CORRECTED INVOICE",
    ),
    "2026-10/lumenfold-invoice": Bill(
        LUMENFOLD,
        "Invoice number|LF-31552; Date of issue|October 6, 2026; Date due|October 6, 2026",
        "Web shop software subscription, October|$48.00",
        "Subtotal|$48.00; Total|$48.00; Amount due|$48.00",
    ),
    "2026-10/lumenfold-receipt": Bill(
        LUMENFOLD,
        "Receipt number|2210-4873; Invoice number|LF-31552; Date paid|October 6, 2026",
        "Web shop software subscription, October|$48.00",
        "Subtotal|$48.00; Total|$48.00; Amount paid|$48.00",
        "Paid by card ending 4417.",
        "RECEIPT",
    ),
    "2026-10/corvale-4188": Bill(
        CORVALE,
        "Invoice no:|CS-4188; Invoice date:|12 October 2026; Due date:|11 November 2026",
        "Porcelain clay, 10 bags|250.00",
        "Subtotal|£250.00; VAT 20%|£50.00; Total|£300.00",
    ),
    "2026-10/hotel": Bill(
        TILLEULS,
        "Facture n°|F26-3318; Date|16 octobre 2026",
        "Chambre simple, 2 nuitées|236,00 €; Petit déjeuner|28,00 €",
        "Total HT|264,00 €; TVA 10 %|26,40 €; Total TTC|290,40 €",
        "Réglé par carte le 16 octobre 2026.",
        "FACTURE",
        "Désignation|Montant HT",
        "Facturé à :",
    ),
    "2026-10/corvale-4215": Bill(
        CORVALE,
        "Invoice no:|CS-4215; Invoice date:|26 October 2026; Due date:|25 November 2026",
        "Stoneware clay, 12 bags|186.00; Tenmoku glaze, 8 litres|134.00",
        "Subtotal|£320.00; VAT 20%|£64.00; Total|£384.00",
    ),
    "2026-11/bill": phone_bill("BM-261103", "November", "46.00", "9.20", "55.20"),
    "2026-11/pennywhistle-9034": Bill(  # October's, which came late
        PENNYWHISTLE,
        "Invoice no:|PW-9034; Invoice date:|20 October 2026; Due date:|3 November 2026",
        "Courier, 9 parcels|97.50",
        "Subtotal|£97.50; VAT 20%|£19.50; Total|£117.00",
    ),
    "2026-11/corvale-credit": Bill(
        CORVALE,
        "Credit note no:|CN-0312; Date:|4 November 2026; Original invoice:|CS-4188",
        "Porcelain clay, 2 bags returned|50.00",
        "Subtotal|£50.00; VAT 20%|£10.00; Total credit|£60.00",
        title="CREDIT NOTE",
    ),
    "2026-11/glimmerpane": Bill(  # paid to its owner's own name, so the payment ends as a question
        GLIMMERPANE,
        "Invoice no:|214; Invoice date:|9 November 2026; Due date:|23 November 2026",
        "Cleaning of windows and gutters|86.50",
        "Total|£86.50",
        "Not registered for VAT.",
    ),
    "2026-11/taxi": Bill(  # a private journey, to be dismissed
        ORRISVALE,
        "Receipt no:|508216; Date:|14 November 2026",
        "Taxi to a family wedding|35.00",
        "Subtotal|£35.00; VAT 20%|£7.00; Total|£42.00",
        "Paid in cash.",
        "RECEIPT",
    ),
    "2026-11/quillon": Bill(
        QUILLON,
        "Invoice no:|QD-1187; Invoice date:|20 November 2026; Due date:|20 December 2026",
        "Design of the spring catalogue|750.00",
        "Subtotal|£750.00; VAT 20%|£150.00; Total|£900.00",
    ),
}

SORT_CODE, ACCOUNT, IBAN = "991234", "10203040", "GB18EXMP99123410203040"
OPENING_BALANCE = Decimal("5200.00")
BANK = """\
2026-09-11|2140.00|TILLFERN PAYMENTS|SHOP TAKINGS
2026-09-17|-54.00|BRINDLEMERE TELECO|BM-260903
2026-09-23|-229.00|INKERBY PRINT|IP-2291
2026-09-25|-1450.00|A VESPERLY|WAGES SEP
2026-09-28|-150.00|SKERRIVANE MEDIA|SM-77120
2026-09-29|-480.00|CORVALE CLAY SUPPL|CS-4101
2026-09-30|-8.50|ACCOUNT FEE|
2026-10-02|-78.00|PENNYWHISTLE COURI|PW-8907
2026-10-07|-36.41|LUMENFOLD LABS|CARD 4417 USD 48.00
2026-10-09|2615.00|TILLFERN PAYMENTS|SHOP TAKINGS
2026-10-19|-57.00|BRINDLEMERE TELECO|BM-261003
2026-10-19|-251.78|HOTEL TROIS TILLEULS|CARD 4417 EUR 290.40
2026-10-21|-648.00|HALDRIC KILN SERVI|HK-0771
2026-10-23|-1450.00|A VESPERLY|WAGES OCT
2026-10-29|-117.00|PENNYWHISTLE COURI|PW-9034
2026-10-30|-8.50|ACCOUNT FEE|
2026-11-10|-624.00|CORVALE CLAY SUPPL|CS-4188 CS-4215
2026-11-12|-86.50|R OSSENDEN|WINDOWS
2026-11-13|3080.00|TILLFERN PAYMENTS|SHOP TAKINGS
2026-11-17|-55.20|BRINDLEMERE TELECO|BM-261103
2026-11-19|-37.45|WICKENHOLT HARDWARE|CARD 4417
2026-11-25|-1450.00|A VESPERLY|WAGES NOV
2026-11-30|-8.50|ACCOUNT FEE|
"""


def draw(path: Path, bill: Bill) -> None:
    name, *address = bill.vendor.split("; ")
    page = Page(path, "Helvetica", "#374151")
    page.heading(LEFT, 70, name, 16)
    page.text(LEFT, 90, *address)
    page.heading(350, 70, bill.title, 16)
    page.text(LEFT, 165, bill.to, *FIRM.split("; "))
    page.table(165, (350, RIGHT), *bill.facts.split("; "))
    edges = (LEFT, 450, RIGHT) if bill.columns.count("|") == 2 else (LEFT, RIGHT)
    page.table(270, edges, bill.columns, *bill.lines.split("; "), ruled=True)
    page.table(345, (350, RIGHT), *bill.totals.split("; "))
    page.text(LEFT, 450, bill.foot)
    page.canvas.save()


class Transaction(NamedTuple):
    number: int
    day: date
    amount: Decimal
    party: str
    reference: str
    balance: Decimal


def transactions(first: date, last: date) -> list[Transaction]:
    found, balance = [], OPENING_BALANCE
    for number, line in enumerate(BANK.splitlines(), 7001):
        day, amount, party, reference = line.split("|")
        balance += Decimal(amount)
        found.append(Transaction(number, date.fromisoformat(day), Decimal(amount), party, reference, balance))
    return [one for one in found if first <= one.day <= last]


def as_csv(first: date, last: date) -> str:
    lines = ["Date,Sort Code,Account Number,Description,Paid Out,Paid In,Balance"]
    for one in reversed(transactions(first, last)):
        amounts = f"{-one.amount}," if one.amount < 0 else f",{one.amount}"
        text = f"{one.party} {one.reference}".strip()
        lines.append(f"{one.day:%d/%m/%Y},{SORT_CODE},{ACCOUNT},{text},{amounts},{one.balance}")
    return "\n".join(lines) + "\n"


def as_ofx(first: date, last: date) -> str:
    listed = transactions(first, last)
    entries = "".join(
        f"<STMTTRN><TRNTYPE>{'DEBIT' if one.amount < 0 else 'CREDIT'}<DTPOSTED>{one.day:%Y%m%d}"
        f"<TRNAMT>{one.amount}<FITID>{one.number}<NAME>{one.party}"
        f"{one.reference and f'<MEMO>{one.reference}'}</STMTTRN>\n"
        for one in listed
    )
    status = "<STATUS><CODE>0<SEVERITY>INFO</STATUS>"
    return f"""\
OFXHEADER:100\nDATA:OFXSGML\nVERSION:102\nSECURITY:NONE\nENCODING:USASCII\nCHARSET:1252
COMPRESSION:NONE\nOLDFILEUID:NONE\nNEWFILEUID:NONE

<OFX><SIGNONMSGSRSV1><SONRS>{status}<DTSERVER>{last:%Y%m%d}<LANGUAGE>ENG</SONRS></SIGNONMSGSRSV1>
<BANKMSGSRSV1><STMTTRNRS><TRNUID>1{status}<STMTRS><CURDEF>GBP
<BANKACCTFROM><BANKID>{SORT_CODE}<ACCTID>{ACCOUNT}<ACCTTYPE>CHECKING</BANKACCTFROM>
<BANKTRANLIST><DTSTART>{first:%Y%m%d}<DTEND>{last:%Y%m%d}
{entries}</BANKTRANLIST>
<LEDGERBAL><BALAMT>{listed[-1].balance}<DTASOF>{last:%Y%m%d}</LEDGERBAL>
</STMTRS></STMTTRNRS></BANKMSGSRSV1></OFX>
"""


def camt_amount(amount: Decimal) -> str:
    return f'<Amt Ccy="GBP">{abs(amount)}</Amt><CdtDbtInd>{"DBIT" if amount < 0 else "CRDT"}</CdtDbtInd>'


def camt_balance(code: str, amount: Decimal, day: date) -> str:
    kind = f"<Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>"
    return f"<Bal>{kind}{camt_amount(amount)}<Dt><Dt>{day}</Dt></Dt></Bal>"


def camt_entry(one: Transaction) -> str:
    role = "Cdtr" if one.amount < 0 else "Dbtr"
    remittance = one.reference and f"<RmtInf><Ustrd>{one.reference}</Ustrd></RmtInf>"
    return f"""\
<Ntry>{camt_amount(one.amount)}<Sts>BOOK</Sts><BookgDt><Dt>{one.day}</Dt></BookgDt>
  <AcctSvcrRef>{one.number}</AcctSvcrRef><BkTxCd/><NtryDtls><TxDtls>
  <RltdPties><{role}><Nm>{one.party}</Nm></{role}></RltdPties>{remittance}</TxDtls></NtryDtls></Ntry>
"""


def as_camt(first: date, last: date) -> str:
    listed = transactions(first, last)
    made = f"<CreDtTm>{last}T23:00:00</CreDtTm>"
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt>
<GrpHdr><MsgId>{last:%Y%m}</MsgId>{made}</GrpHdr>
<Stmt><Id>{last:%Y%m}</Id>{made}<Acct><Id><IBAN>{IBAN}</IBAN></Id><Ccy>GBP</Ccy></Acct>
{camt_balance("OPBD", listed[0].balance - listed[0].amount, first)}
{camt_balance("CLBD", listed[-1].balance, last)}
{"".join(map(camt_entry, listed))}</Stmt></BkToCstmrStmt></Document>
"""


def main() -> None:
    for name, bill in BILLS.items():
        path = FOLDER / f"{name}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        draw(path, bill)
    statements = {
        "2026-09.csv": as_csv(date(2026, 9, 1), date(2026, 9, 30)),
        "2026-10.ofx": as_ofx(date(2026, 9, 28), date(2026, 10, 31)),  # overlaps September's by three days
        "2026-11.xml": as_camt(date(2026, 11, 1), date(2026, 11, 30)),
    }
    (FOLDER / "bank").mkdir(exist_ok=True)
    for name, text in statements.items():
        (FOLDER / "bank" / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
