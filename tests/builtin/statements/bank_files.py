"""Makers of small CAMT, MT940 and OFX files."""

from decimal import Decimal
from xml.sax.saxutils import escape

from queueloop.builtin.statements.read import read_statement_files
from queueloop.builtin.statements.schema import Statement, StatementOptions, Transaction

OWN, OTHER = "DE89370400440532013000", "GB29NWBK60161331926819"


def read(content: str | bytes, **options) -> list[Statement]:
    data = content.encode() if isinstance(content, str) else content
    return read_statements(data, "bank.dat", StatementOptions(**options))


def transactions(content: str | bytes, **options) -> list[Transaction]:
    return [each for statement in read(content, **options) for each in statement.transactions]


def amounts(listed) -> list[str]:
    return [str(each.amount) for each in listed]


def _signed(amount: str | Decimal) -> str:
    direction = "DBIT" if Decimal(amount) < 0 else "CRDT"
    return f'<Amt Ccy="EUR">{abs(Decimal(amount))}</Amt><CdtDbtInd>{direction}</CdtDbtInd>'


def ntry(amount, *payments: str, day="2026-10-05", status="BOOK", more="") -> str:
    details = "".join(f"<TxDtls>{payment}</TxDtls>" for payment in payments)
    return (
        f"<Ntry>{_signed(amount)}<Sts>{status}</Sts><BookgDt><Dt>{day}</Dt></BookgDt>{more}"
        f"<NtryDtls>{details}</NtryDtls></Ntry>"
    )


def party(role: str, name: str, account: str = OTHER) -> str:
    return f"<{role}><Nm>{escape(name)}</Nm></{role}><{role}Acct><Id><IBAN>{account}</IBAN></Id></{role}Acct>"


def paid_to(name: str, text: str = "") -> str:
    return f"<RltdPties>{party('Cdtr', name)}</RltdPties><RmtInf><Ustrd>{escape(text)}</Ustrd></RmtInf>"


def stmt(*entries: str, account=OWN, balances=(), day="2026-10-05", tag="Stmt") -> str:
    listed = "".join(
        f"<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp>{_signed(amount)}<Dt><Dt>{day}</Dt></Dt></Bal>"
        for code, amount in zip(("OPBD", "CLBD"), balances, strict=False)
    )
    return f"<{tag}><Id>7</Id><Acct><Id><IBAN>{account}</IBAN></Id></Acct>{listed}{''.join(entries)}</{tag}>"


def camt(*reports: str, message="BkToCstmrStmt") -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02">'
        f"<{message}>{''.join(reports)}</{message}></Document>"
    )


def mt940(*fields: str, opening="C261001EUR100,00", closing="C261031EUR100,00", account=OWN) -> str:
    lines = [":20:START", f":25:{account}", ":28C:1/1", f":60F:{opening}", *fields, f":62F:{closing}", "-\n"]
    return "\n".join(lines)


def stmttrn(amount, more="", day="20261005", kind="OTHER", bank_id="1") -> str:
    return (
        f"<STMTTRN>\n<TRNTYPE>{kind}\n<DTPOSTED>{day}\n<TRNAMT>{amount}\n<FITID>{bank_id}\n{more}</STMTTRN>\n"
    )


def ofx(*entries: str, after="") -> str:
    return (
        "OFXHEADER:100\nDATA:OFXSGML\nCHARSET:1252\n\n<OFX><CREDITCARDMSGSRSV1><CCSTMTRS><CURDEF>GBP\n"
        f"<CCACCTFROM><ACCTID>4000123412341234</CCACCTFROM><BANKTRANLIST>{''.join(entries)}</BANKTRANLIST>"
        f"{after}</CCSTMTRS></CREDITCARDMSGSRSV1></OFX>"
    )


def read_statements(content, name, options):
    return read_statement_files([(name, content)], options)
