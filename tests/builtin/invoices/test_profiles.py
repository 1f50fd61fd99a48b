"""A supplier is learned from one answered or corrected document."""

import pytest

from tests.builtin.invoices.harness import InvoiceHarness, invoice


def odd(number, day, charge, *lines, label="Taladwy", top="Gwaith Coed Cyf\nVAT no. GB980780684"):
    items = "\n".join(f"{name:<30}{'£10.00':>10}" for name in lines)
    return f"""{top}

Cyfeirnod   {number}
Order no.   9{number}
Archebwyd   1 January 2026
Anfonwyd    {day}

{items}
{label:<30}{f"£{charge}":>10}
{"Total":<30}{"£5,000.00":>10}
"""


def taught(harness):
    case = harness.read(odd(301, "4 March 2026", "41.00", "Derw"))
    for field, value in {"total": "41.00", "invoice_number": "301", "issue_date": "2026-03-04"}.items():
        case = case.correct(field, value)
    while case.questions:
        case = case.answer("yes")
    return case


def test_later_documents_are_read_where_the_confirmed_values_stood():
    harness = InvoiceHarness()
    taught(harness)

    later = harness.read(odd(1188, "6 April 2026", "1,250.50", "Onnen", "Bedw", "Gwern"))

    assert later.questions == []
    assert later.fields("total", "invoice_number", "issue_date") == ("1250.50", "1188", "2026-04-06")
    assert {"vendor", "total", "invoice_number", "issue_date"} <= {*later.result["from_profile"]}
    assert later.submit(total="5000.00").fields("total") == ("1250.50",)


def test_a_changed_layout_is_read_as_a_strangers_is():
    harness = InvoiceHarness()
    taught(harness)

    later = harness.read(invoice(vendor="Gwaith Coed Cyf"))

    assert (later.fields("total", "invoice_number"), later.questions) == (("119.00", "A-1001"), [])
    assert later.result["from_profile"] == ["vendor"]


def test_a_supplier_is_known_by_its_tax_id_before_its_name():
    harness = InvoiceHarness()
    taught(harness)

    later = harness.read(odd(302, "6 April 2026", "52.00", "Derw", top="GC\nVAT no. GB980780684"))

    assert later.fields("vendor", "total") == ("Gwaith Coed Cyf", "52.00")


def test_the_customers_own_address_does_not_make_a_stranger_a_known_supplier():
    harness = InvoiceHarness()
    foot = "Sent to accounts@beaconworks.de"
    harness.read(invoice(foot=foot)).correct("category", "general")

    stranger = harness.read(invoice(vendor="Zephyr Trading Ltd", foot=foot))

    assert (stranger.fields("vendor", "from_profile"), stranger.questions) == (("Zephyr Trading Ltd", []), [])


@pytest.mark.parametrize(
    "foot", ["Pay our factor: sort code 20-45-77 account 80412396", "VAT no. GB980780684"]
)
def test_a_shared_account_or_tax_id_does_not_overrule_a_clear_name(foot):
    harness = InvoiceHarness()
    harness.read(invoice(foot=foot)).correct("category", "general")

    stranger = harness.read(invoice(vendor="Zephyr Trading Ltd", number="Z-1", foot=foot))

    assert list(stranger.questions[0].options) == ["Zephyr Trading Ltd", "Acorn Supplies Ltd"]
    stranger.answer("yes")
    third = harness.read(invoice(vendor="Yarrow Ltd", number="Y-1", foot=foot))
    assert (third.result["vendor"], third.questions) == ("Yarrow Ltd", [])


def test_a_name_that_is_taken_back_leaves_no_profile():
    harness = InvoiceHarness()
    harness.read(invoice()).correct("vendor", "Stoat Ltd").correct("vendor", "Acorn Supplies Ltd")

    assert harness.read(invoice(vendor="Stoat Ltd", number="S-1")).result["from_profile"] == []


def test_a_customer_that_was_taken_for_the_vendor_is_not_taken_again():
    def letter(number, foot):
        head = "BEACON WORKS LTD\n4 Mill Lane, Leeds LS1 4AB"
        return f"{head}\nInvoice {number}\n2 May 2026\nTotal  £9.00\n{foot}"

    harness = InvoiceHarness()
    harness.read(letter(11, "Yours, Ivy Lund")).correct("vendor", "Ivy Lund")
    later, other = harness.read(letter(12, "Yours, Ivy Lund")), harness.read(letter(13, "Yours, Tom Roe"))

    assert (later.result["vendor"], later.questions) == ("Ivy Lund", [])
    assert other.asked == ["vendor"]


@pytest.mark.parametrize(("extra", "printed"), [("Dyledion     €70.00\n", "189.00"), ("", "119.00")])
def test_an_unknown_label_is_asked_about_once(extra, printed):
    harness = InvoiceHarness()
    harness.read(invoice(total="169.00").replace("Total ", "Dyledion     €50.00\nTotal ")).answer("119.00")

    later = harness.read(invoice(number="A-2", total=printed).replace("Total ", f"{extra}Total "))

    assert (later.result["total"], later.questions) == ("119.00", [])


def test_a_supplier_that_prints_no_total_has_its_lines_added():
    def note(number, *amounts):
        lines = "".join(f"Editing, part {'ABC'[n]}      £{amount}\n" for n, amount in enumerate(amounts))
        return f"Ivy Lund Ltd\nInvoice no. {number}\n2 May 2026\n{lines}"

    harness = InvoiceHarness()
    harness.read(note(11, "40.00", "15.00")).answer("55.00")
    later = harness.read(note(12, "20.00", "31.00", "7.00"))

    assert (later.result["total"], later.questions) == ("58.00", [])


def test_a_profile_does_not_hide_what_is_new_or_wrong_on_a_later_document():
    harness = InvoiceHarness()
    harness.read(invoice(total="191.00")).answer("119.00")
    harness.read(invoice(number="A-2")).correct("total", "119.00").correct("document_type", "void")
    with_arrears = invoice(number="A-4", total="169.00").replace("Total ", "Arrears     €50.00\nTotal ")

    assert harness.read(invoice(number="A-3", total="911.00")).asked == ["total"]
    assert harness.read(with_arrears).fields("document_type", "total") == ("invoice", "119.00")


def test_a_later_correction_replaces_what_was_learned():
    harness = InvoiceHarness()
    harness.read(invoice()).correct("total", "100.00")
    second = harness.read(invoice(number="A-2"))

    assert second.result["total"] == "100.00"
    second.correct("total", "119.00")
    assert harness.read(invoice(number="A-3")).result["total"] == "119.00"


def test_a_suppliers_terms_give_the_due_date_that_is_not_printed():
    harness = InvoiceHarness()
    harness.values["terms:acornsupplies"] = 30

    assert harness.read(invoice()).result["due_date"] == "2026-02-14"
    assert (
        harness.read(invoice(number="A-2", foot="Due date: 1 March 2026")).result["due_date"] == "2026-03-01"
    )


def test_one_answer_in_review_settles_the_suppliers_other_documents(project):
    for number, arrears in ((1, 50), (2, 60), (3, 70)):
        text = invoice(number=f"A-{number}", total=f"{119 + arrears}.00")
        project.write(f"in/{number}.txt", text.replace("Total ", f"Dyledion     €{arrears}.00\nTotal "))
    project.cli("run", "invoices", "in", "--name", "b", "--out", "out", "--set", "categories=general")
    assert project.summary()["needs_review"] == 3

    shown = project.cli("review", input="1\n").stdout

    assert shown.count("What is the total?") == 1
    assert [(row["status"], row["result"]["total"]) for row in project.results()] == [
        ("completed", "119.00")
    ] * 3
    assert project.summary()["tokens"] == 0


def test_a_date_that_reads_the_same_both_ways_teaches_no_order():
    harness, foot = InvoiceHarness(), "12 Elm Street, Dayton, OH 45402"
    harness.read(invoice(date="8/8/2026", sign="$", foot=foot)).correct("issue_date", "2026-08-08")

    later = harness.read(invoice(number="A-2", date="10/9/2026", sign="$", foot=foot))

    assert later.result["issue_date"] == "2026-10-09"


@pytest.mark.parametrize("title", ["Credit note", "Adjustment note"])
def test_a_credit_note_does_not_get_the_number_of_the_invoice_that_it_corrects(title):
    harness = InvoiceHarness()
    harness.read(invoice()).correct("invoice_number", "A-1001")

    later = harness.read(invoice().replace("INVOICE", f"{title.upper()}\n{title} number: C-31"))

    assert (later.fields("invoice_number", "total"), later.questions) == (("C-31", "-119.00"), [])


@pytest.mark.parametrize("is_known", [False, True])
def test_rounding_that_the_first_document_lacked_counts_on_a_later_one(is_known):
    def slip(number, total, foot=""):
        head = f"Duum Market LLC\nAustin, TX 78701\nReceipt no. {number}\nOct 14, 2026 17:20"
        return f"{head}\nTape  {total}\nTotal  ${total}\n{foot}"

    harness = InvoiceHarness()
    if is_known:
        harness.read(slip(1, "5.00")).correct("total", "5.00")

    later = harness.read(slip(2, "18.72", "Round off  -$0.02\nAmount due  $18.70"))

    assert (later.result["total"], later.questions) == ("18.70", [])


def test_the_cash_that_was_handed_over_is_not_learned_as_the_total():
    def slip(total, cash, change):
        return f"Vogt GmbH\n16.06.2026 10:59\nKaffee  {total}\nGegeben  {cash} €\nZurück  {change} €"

    harness = InvoiceHarness()
    harness.read(slip("2950", "29,50", "0,00")).correct("total", "29.50")

    assert harness.read(slip("27,50", "30,00", "2,50")).result["total"] == "27.50"
