"""Parsing e-invoice XML: UBL, CII and ZUGFeRD."""

from dataclasses import replace
from decimal import Decimal
from typing import Any

from pydantic import Field

from queueloop.builtin.invoices.einvoice_nodes import Node, malformed
from queueloop.builtin.invoices.einvoice_parties import read_parties
from queueloop.builtin.invoices.einvoice_paths import (
    CORRECTED_CODES,
    CREDIT_NOTE_CODES,
    ENVELOPE,
    FINAL_CODES,
    NOT_INVOICE_CODES,
    PREPAYMENT_CODES,
    SELF_BILLED_CODES,
    SYNTAX_BY_ROOT,
    UNTAXED_BY_CATEGORY,
    Syntax,
)
from queueloop.builtin.invoices.schema import Invoice
from queueloop.documents.xml import local_name, parse_xml
from queueloop.errors import ItemError

_FILLERS = ("NA", "N/A")  # Peppol's, for a required element
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class EInvoice(Invoice):
    # A credit note with a negative total is a charge by the standard, but many senders mean a credit.
    is_negative_credit: bool = Field(False, exclude=True)


def read_einvoice(xml: str) -> dict[str, Any] | None:
    """None for XML that is not a CII, ZUGFeRD 1 or UBL invoice or credit note."""
    root = parse_xml(xml)
    if local_name(root) == ENVELOPE:
        root = next((child for child in root if local_name(child) in SYNTAX_BY_ROOT), root)
    paths = SYNTAX_BY_ROOT.get(local_name(root))
    if paths is None or not root.tag.startswith("{" + paths.namespace):
        return None
    for element in root.iter():
        element.tag = local_name(element)
    node = Node(root)
    type_code = node.text(paths.type_code)
    if type_code in NOT_INVOICE_CODES:
        return None
    stated = node.text(paths.currency)
    node = replace(node, currency=stated.upper() if stated else node.currency_of(paths.amount_due))
    total = _total(node, paths)
    is_called_credit = root.tag.endswith("CreditNote") or type_code in CREDIT_NOTE_CODES
    is_credit = is_called_credit or total < 0
    signed = replace(node, sign=-1 if is_credit and total >= 0 else 1)
    net, tax = _net_and_tax(signed, paths, total * signed.sign)
    return {
        "document_type": "credit_note" if is_credit else "invoice",
        **read_parties(node, paths),
        **_links(node, paths, total, is_credit=is_credit),
        "invoice_number": node.text(paths.invoice_number),
        "order_number": _order_number(node, paths),
        "issue_date": node.date(paths.issue_date),
        "due_date": node.date(paths.due_date),
        "currency": node.currency,
        "net": _format(net),
        "tax": _format(tax),
        "taxes": _taxes(signed, paths),
        "total": _format(total * signed.sign),
        "amount_due": _format(signed.amount(paths.amount_due)),
        "lines": _lines(signed, paths),
        "is_negative_credit": is_called_credit and total < 0,
    }


def _format(number: Decimal | None) -> str | None:
    return None if number is None else f"{number or abs(number):f}"  # Zero has no sign.


def _links(node: Node, paths: Syntax, total: Decimal, *, is_credit: bool) -> dict[str, Any]:
    code = node.text(paths.type_code)
    preceding = list(
        dict.fromkeys(one for one in node.texts(paths.preceding_invoices) if one not in _FILLERS)
    )
    is_corrected = code in CORRECTED_CODES and not is_credit
    kinds = {
        "self_billed": code in SELF_BILLED_CODES or node.element.tag.startswith("SelfBilled"),
        "corrected": is_corrected,
        "prepayment": code in PREPAYMENT_CODES and not is_credit,
    }
    replaced = (preceding or [*node.texts(paths.invoice_number)]) if is_corrected else []
    prepaid = sum(node.amounts(paths.prepaid), Decimal())
    # An ordinary invoice that was paid at once states all of its total as prepaid.
    is_final = prepaid < total or preceding or code in FINAL_CODES
    return {
        "invoice_kind": next((kind for kind, holds in kinds.items() if holds), None),
        "replaces": replaced[0] if len(replaced) == 1 else None,
        "refers_to": [] if len(replaced) == 1 else preceding,
        "prepaid": _format(prepaid) if prepaid > 0 and is_final and not is_credit else None,
        "payment_reference": next(
            (one for one in node.texts(paths.payment_reference) if one not in _FILLERS), None
        ),
    }


def _order_number(node: Node, paths: Syntax) -> str | None:
    number = node.text(paths.order_number)
    return None if number in _FILLERS else number


def _total(node: Node, paths: Syntax) -> Decimal:
    """Plain UBL requires only the amount due."""
    if (total := node.amount(paths.total)) is not None:
        return total
    if (due := node.amount(paths.amount_due)) is not None:
        return due + sum(node.amounts(paths.prepaid)) - sum(node.amounts(paths.rounding))
    raise ItemError(
        "unreadable",
        f"The e-invoice has no total in its currency ({node.currency}). Ask the sender for a corrected one.",
    )


def _net_and_tax(node: Node, paths: Syntax, total: Decimal) -> tuple[Decimal | None, Decimal | None]:
    net = node.amount(paths.net)
    parts = node.amounts(paths.tax) or node.amounts(f"{paths.taxes}/{paths.tax_amount}")
    if not parts:
        return net, None
    # Several tax totals are either separate taxes, or one tax repeated for the accounting currency.
    tax = parts[0] if net == total - parts[0] else sum(parts, Decimal())
    # Denmark's OIOUBL keeps the tax where the others keep the net amount.
    return total - tax if net == tax else net, tax


def _taxes(node: Node, paths: Syntax) -> list[dict[str, str | None]]:
    found = []
    for tax in node.find_all(paths.taxes):
        base, amount = tax.amount(paths.tax_base), tax.amount(paths.tax_amount)
        untaxed = None if amount else UNTAXED_BY_CATEGORY.get((tax.text(paths.tax_category) or "").upper())
        if amount is None and untaxed and base is not None:
            amount = base * 0
        if amount is not None:
            rate = _format(tax.number(paths.tax_rate))
            found.append({"rate": rate, "base": _format(base), "amount": _format(amount), "untaxed": untaxed})
    return found


def _lines(node: Node, paths: Syntax) -> list[dict[str, str | None]]:
    items = [
        _item(line, paths)
        for line in node.find_all(paths.lines)
        if line.amounts(paths.line_amount)
        and not (paths.line_is_summary and line.find_all(paths.line_is_summary))
    ]
    # The smallest profiles have no lines, and their adjustments alone would not add up to anything.
    if not items:
        return []
    return items + [_adjustment(found, paths) for path in paths.adjustments for found in node.find_all(path)]


def _item(line: Node, paths: Syntax) -> dict[str, str | None]:
    quantity, price = line.number(paths.line_quantity), line.amount(paths.line_price)
    if price is not None and (units := line.number(paths.line_price_quantity)) and units != 1:
        price /= units
        if len(price.as_tuple().digits) > 20:  # The division does not come out even.
            price = Decimal(f"{price:.6f}")
    # A negative line has its sign on the price, whether the sender put it there or on the quantity.
    if quantity is not None and price is not None and quantity < 0:
        quantity, price = -quantity, -price
    return _line(line.text(paths.line_description), quantity, price, line.amount(paths.line_amount))


def _adjustment(node: Node, paths: Syntax) -> dict[str, str | None]:
    indicator = node.text(paths.adjustment_is_charge) or "true"  # Logistics charges have none.
    if (is_charge := _BOOLEANS.get(indicator.lower())) is None:
        raise malformed(paths.adjustment_is_charge, indicator, "true or false")
    amount = node.amount(paths.adjustment_amount) or Decimal()
    reason = node.text(paths.adjustment_reason) or ("Charge" if is_charge else "Allowance")
    return _line(reason, None, None, amount if is_charge else -amount)


def _line(
    description: str | None, quantity: Decimal | None, price: Decimal | None, amount: Decimal | None
) -> dict[str, str | None]:
    return {
        "description": description,
        "quantity": _format(quantity),
        "unit_price": _format(price),
        "amount": _format(amount),
    }
