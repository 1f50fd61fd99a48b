"""An e-invoice's seller and buyer, their countries, and the account to pay to."""

import re
from collections.abc import Iterator

from babel import Locale

from queueloop.builtin.invoices.einvoice_nodes import Node
from queueloop.builtin.invoices.einvoice_paths import Syntax

_IBAN = re.compile(r"[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}")
_COUNTRY_BY_PREFIX = {"EL": "GR", "XI": "GB", "UK": "GB", "EU": None}  # where it is no ISO 3166 code


def read_parties(node: Node, paths: Syntax) -> dict[str, str | None]:
    accounts = (one.replace(" ", "").upper() for one in _accounts(node, paths))
    vendor_country = _country(node.text_within(paths.vendor, paths.party_country))
    # A seller has a tax representative in the country where it owes the tax.
    vat_ids = (node.text_within(one, paths.party_vat_id) for one in (paths.tax_representative, paths.vendor))
    tax_countries = (_country(vat_id[:2]) for vat_id in vat_ids if vat_id)
    return {
        "vendor": node.text_within(paths.vendor, paths.party_name),
        "vendor_tax_id": node.text_within(paths.vendor, paths.party_tax_id),
        "iban": next(filter(_IBAN.fullmatch, accounts), None),
        "bank_account": next(_other_accounts(node, paths), None),
        "customer": node.text_within(paths.customer, paths.party_name),
        "vendor_country": vendor_country,
        "customer_country": _country(node.text_within(paths.customer, paths.party_country)),
        "tax_country": next(filter(None, tax_countries), vendor_country),
    }


def _country(code: str | None) -> str | None:
    upper = (code or "").upper()
    is_known = upper.isalpha() and upper in Locale("en").territories
    return _COUNTRY_BY_PREFIX.get(upper, upper if is_known else None)


def _accounts(node: Node, paths: Syntax) -> Iterator[str]:
    return (account for means in node.find_all(paths.payment_means) for account in means.texts(paths.account))


def _other_accounts(node: Node, paths: Syntax) -> Iterator[str]:
    """Each after its bank's national code, as on a page. A BIC is no part of an account."""
    for means in node.find_all(paths.payment_means):
        code = next((one for one in means.texts(paths.bank_code) if re.fullmatch(r"[0-9 -]+", one)), "")
        for account in means.texts(paths.account):
            if re.search(r"[0-9]", account) and not _IBAN.fullmatch(account.replace(" ", "").upper()):
                yield f"{code} {account}".strip()
