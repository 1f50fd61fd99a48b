"""The features by which each name on a page is ranked as the vendor's."""

import itertools
from collections.abc import Collection

import regex

from queueloop.builtin.invoices.address_blocks import AddressBlock
from queueloop.builtin.invoices.amount_roles import has_money
from queueloop.builtin.invoices.company_names import (
    as_name,
    is_address,
    legal_form,
    name_key,
    names_agree,
    names_resemble,
)
from queueloop.builtin.invoices.contacts import find_domains, has_phone
from queueloop.builtin.invoices.document_types import find_titles
from queueloop.builtin.invoices.guess import Mention
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.letterheads import (
    end_of_header,
    has_address,
    in_footer,
    is_large,
    is_sender_line,
    letterhead_of,
    line_from,
)
from queueloop.builtin.invoices.lexicon import fold, lexicon, words
from queueloop.builtin.invoices.name_spelling import PageSpellings, mend_name
from queueloop.builtin.invoices.printed_names import PrintedName, names_in
from queueloop.builtin.invoices.ranking import DOUBTED, bucket, features
from queueloop.builtin.invoices.status_words import read_mark

_REGISTRATION = regex.compile(r"^\W*(?:[\p{L}. ]{0,20}[:.] ?)?\(?[A-Z]{0,3}\d{5,}[ -]?[A-Z\d]{0,3}\W*$")
_MAX_NAMES = 60
_OF_A_BUSINESS = frozenset(
    {"contact", "tax_id", "registration", "imprint", "like_domain", "footer", "sender_line", "tallest"}
)
# Ranking first among poor candidates is not enough: a name needs one of these.
_WITNESSES = frozenset(
    {
        "names before<1",
        "tallest",
        "address",
        "legal_form",
        "sender_line",
        "like_domain",
        "registration",
        "tax_id",
    }
    | {f"cut {how}" for how in ("labelled", "lead_in", "operator", "payee")}
)


def find_vendor_mentions(
    layout: Layout, blocks: list[AddressBlock], excluded: Collection[PageCell]
) -> tuple[list[Mention[str]], list[PrintedName]]:
    """One mention for each name, and every place where a name is printed."""
    names = [PrintedName(b.name, b.cells[0], "labelled") for b in blocks if b.party == "vendor" and b.name]
    names += [name for cell in layout.cells if cell not in excluded for name in names_in(layout, cell)]
    grouped: dict[str, list[PrintedName]] = {}
    spellings = PageSpellings(layout)
    for name in sorted(names, key=lambda name: (name.cell.row, name.cell.column)):
        text = spellings.mend(name.text, name.cell)
        grouped.setdefault(name_key(text), []).append(PrintedName(text, name.cell, name.how, name.last))
    page = _NameFeatures(layout, dict(itertools.islice(grouped.items(), _MAX_NAMES)), excluded)
    return [page.mention(key, is_poorly_read=spellings.is_poorly_read) for key in page.groups], names


class _NameFeatures:
    def __init__(
        self, layout: Layout, groups: dict[str, list[PrintedName]], excluded: Collection[PageCell]
    ) -> None:
        self.groups = groups
        self._layout = layout
        own = [cell for cell in layout.cells[:600] if cell not in excluded]
        self._texts = [(cell, fold(cell.text)) for cell in own]
        self._domains = {fold(domain.partition(".")[0]) for c in own for domain in find_domains(c.text)}
        self._header_end = end_of_header(layout)
        self._has_customer = bool(excluded)
        plain = [key for key, names in groups.items() if not any(map(_is_noise, names[:1]))]
        self._places = sorted({(groups[key][0].cell.row, groups[key][0].cell.column) for key in plain})
        self._tallest = max(
            (n.cell.height for key in plain for n in groups[key] if n.cell.row < 12), default=0
        )
        heads = (names[0] for names in groups.values() if not names[0].text[0].isdigit())
        self._addressed = list(dict.fromkeys(name.cell for name in heads if self._heads_an_address(name)))
        titles = [title.cell.row for title in find_titles(layout) if title.cell and title.score >= 2]
        self._title_row = min(titles, default=len(layout.rows))
        self._labelled = [name.text for names in groups.values() for name in names if name.how == "labelled"]
        self._with_form = {key for key, names in groups.items() if any(legal_form(n.text) for n in names)}
        self._continued = {
            cell
            for names in groups.values()
            for n in names
            if n.how == "continued"
            for cell in (n.cell, n.last)
        }

    def _heads_an_address(self, name: PrintedName) -> bool:
        is_block = name.how == "whole" and has_address(self._layout, name.cell)
        return name.cell.row < self._header_end and (
            is_block or is_sender_line(line_from(self._layout, name.cell))
        )

    def mention(self, key: str, *, is_poorly_read: bool) -> Mention[str]:
        names = self.groups[key][:6]
        best = max(names, key=lambda name: (legal_form(name.text) is not None, name.cell.confidence))
        found = self._of_text(key, best) | self._of_position(names[0]) | self._of_repeats(key, names)
        found = found.union(*(self._of_surroundings(name) for name in names))
        if "address" in found and not found & _OF_A_BUSINESS and not self._has_customer:
            found |= {"bare_address"}  # as a customer's is
        # Some book a shop under its own name and some under its company's, so the user says which, once.
        is_shop = self._layout.is_till and "over_other_company" in found and "legal_form" not in found
        is_unconfirmed = is_poorly_read and "repeats<1" in found and "like_domain" not in found
        is_doubted = (
            is_shop
            or {"processor", "over_name"} <= found
            or is_unconfirmed
            or "misread" in found
            or not found & _WITNESSES
        )
        return Mention(best.text, best.cell, found | {DOUBTED} if is_doubted else found)

    def _of_text(self, key: str, name: PrintedName) -> frozenset[str]:
        text, parts = name.text, words(name.text)
        # On an invoice, the customer is as likely to have a word such as "Trading" in its name.
        tags = lexicon("parties").tags(text) - (set() if self._layout.is_till else {"trade"})
        labels = sum(
            len(parts) - len(lexicon(n).unknown_words(text)) for n in ("references", "columns", "amounts")
        )
        # On an invoice, another company's name is as likely to be the customer's.
        has_rival = self._layout.is_till and bool(self._with_form) and key not in self._with_form
        others = [other for other in self.groups if other != key and len(other) > 2]
        return features(
            bucket("words", len(text.split()), 2, 3, 5, 7),
            bucket("letters", len(key), 4, 6),
            bucket("confidence", name.cell.confidence, 0.75, 0.9),
            *(
                f"has {tag}"
                for tag in tags & {"trade", "bank", "street", "never", "person", "customer", "heading"}
            ),
            processor=_is_processor(text),
            legal_form=key in self._with_form,
            large_over_company=has_rival and is_large(self._layout, name.cell),
            only_legal_form=self._with_form == {key} and self._layout.is_till,
            other_legal_form=has_rival,
            company_in_header=has_rival
            and any(self.groups[one][0].cell.row < self._header_end for one in self._with_form),
            other_labelled=bool(self._labelled) and not any(names_agree(text, one) for one in self._labelled),
            lower_case=text.islower(),
            sentence=sum(part.islower() for part in parts) > 1 or (text[-1] in ".!" and not legal_form(text)),
            digits=regex.search(r"\d", text),
            ends_in_number=regex.search(r"\d\p{L}?$", text),
            symbols=regex.search(r"[\[\]{}<>|=*/]", text),
            comma="," in text and not legal_form(text),
            labels=2 * labels >= len(parts),
            title=lexicon("titles").find(text),
            stamp=read_mark(text),
            begins_another=any(other.startswith(key) for other in others),
            extends_another=any(key.startswith(other) for other in others),
            ends_another=any(other.endswith(key) for other in others),
            misread=name.cell.confidence < 1 and self._is_misread(key, name),
        )

    def _is_misread(self, key: str, name: PrintedName) -> bool:
        """Whether a web domain, or a line that was read better, spells it a little differently."""
        better = (
            other for other, names in self.groups.items() if names[0].cell.confidence > name.cell.confidence
        )
        spellings = (other for other in (*self._domains, *better) if key not in other and other not in key)
        return key not in self._domains and any(names_resemble(key, other) for other in spellings)

    def _of_position(self, name: PrintedName) -> frozenset[str]:
        cell, layout = name.cell, self._layout
        earlier = sum(place < (cell.row, cell.column) for place in self._places)
        return features(
            bucket("names before", earlier, 1, 2, 3, 5),
            bucket("row", cell.row, 1, 3, 6, 12),
            bucket("size", cell.height / layout.median_height, 0.85, 1.15, 1.5, 2.2),
            tallest=cell.height >= 0.95 * self._tallest > 1.1 * layout.median_height,
            after_header=cell.row > self._header_end,
            under_title=bool(self._addressed)
            and self._addressed[0].row < self._title_row < cell.row <= self._header_end,
            later_page=cell.page > 1,
            logo=cell.confidence < 1 and not cell.ocr,
            customer_known=self._has_customer and earlier == 0,
            second_address=bool(self._addressed[1:])
            and cell is self._addressed[1]
            and not self._has_customer,
            first_of_two_addresses=bool(self._addressed[1:])
            and cell is self._addressed[0]
            and not self._has_customer,
            first_with_address=earlier == 0 and (has_address(layout, cell) or is_sender_line(cell.text)),
            window=0.12 < cell.box[1] < 0.35 and earlier > 0 and not self._has_customer,
            in_row_of_many=len(layout.rows[cell.row]) > 2,
        )

    def _of_repeats(self, key: str, names: list[PrintedName]) -> frozenset[str]:
        own = {cell for name in names[:1] for cell in (name.cell, name.last)}
        parts = [fold(part) for part in words(names[0].text)]
        first = next((part for part in parts if len(part) > 3), key)
        elsewhere = [text for cell, text in self._texts if cell not in own]
        initials = "".join(part[0] for part in parts if len(part) > 3)
        return features(
            bucket("repeats", sum(key in text for text in elsewhere) if len(key) > 3 else 0, 1, 2),
            first_word_repeated=len(first) > 3 and any(first in text for text in elsewhere),
            is_domain=key in self._domains,
            like_domain=any(_is_domain_of(domain, key) for domain in self._domains),
            word_in_domain=any((len(first) > 3 and first in d) or d == initials for d in self._domains),
            no_domain=not self._domains,
        )

    def _of_surroundings(self, name: PrintedName) -> frozenset[str]:
        cell, layout, known = name.cell, self._layout, lexicon("parties")
        last = name.last or cell
        under = [line.text for line in letterhead_of(layout, last)[1:]]
        over = next((line.text for line in layout.above(cell, within=1)), "")
        higher = next(
            (line_from(layout, line) for line in layout.above(cell, within=6) if cell.box[1] < 0.4), ""
        )
        next_name = as_name(under[0]) if under and not is_address(under[0]) else None
        return features(
            f"cut {name.how}",
            half=name.last is None and cell in self._continued,
            sender_line=line_from(layout, cell).startswith(name.text)
            and is_sender_line(line_from(layout, cell)),
            under_larger_name=any(
                one.height > 1.2 * cell.height and as_name(one.text)
                for one in itertools.islice(layout.above(cell, within=1), 1)
            ),
            under_sender_line=is_sender_line(higher) and not higher.startswith(name.text),
            address=has_address(layout, last),
            address_next=any(map(is_address, under[:1])),
            address_near=any(map(is_address, under[:5])),
            registration=any(map(_REGISTRATION.match, [*under[:1], cell.text.partition(name.text)[2]])),
            contact=any("contact" in known.tags(text) or "@" in text or has_phone(text) for text in under),
            tax_id=any("tax_id" in lexicon("identifiers").tags(text) for text in under),
            imprint=any("imprint" in known.tags(text) for text in (cell.text, *under)),
            footer=in_footer(layout, cell),
            over_name=next_name,
            over_other_company=any(
                legal_form(one) and not names_agree(one, name.text) for one in map(_name_or_empty, under[:2])
            ),
            over_company=next_name and legal_form(next_name),
            under_name=as_name(over) and not _is_processor(over),
            under_company=legal_form(over),
            under_address=is_address(over),
            under_person="person" in known.tags(over),
            under_label=over.endswith(":"),
            after_label=any(other.text.endswith(":") for other in layout.left(cell)[:1]) or ": " in cell.text,
            beside_money=has_money(layout.rows[cell.row]),
            bank_line="bank" in known.tags(" ".join([cell.text, over, *under[:1]])) and cell.row > 3,
            copyright="©" in cell.text,
        )


def _name_or_empty(text: str) -> str:
    return as_name(mend_name(text.rpartition(": ")[2])) or ""


def _is_processor(text: str) -> bool:
    """True of "SumUp" and "Acme Merchant Services", and not of "Market Square Bakery"."""
    known = lexicon("parties")
    if legal_form(text):
        return False  # on its own invoice
    phrases = [phrase for phrase in known.find(text) if "processor" in phrase.tags]
    is_alone = all(len(word) < 3 for word in known.unknown_words(text)) and "trade" not in known.tags(text)
    return any(
        is_alone
        or " " in text[p.start : p.end]
        or (p.end == len(text) and fold(text).endswith(("payments", "pos")))
        for p in phrases
    )


def _is_noise(name: PrintedName) -> bool:
    """Handwriting, a stamp or a card processor's logo above the name."""
    is_scribbled = name.text.islower() and (" " in name.text or len(name.text) <= 3)
    is_processor = _is_processor(name.text)
    return (is_scribbled or is_processor or name.cell.confidence < 0.75) and not legal_form(name.text)


def _is_domain_of(domain: str, key: str) -> bool:
    short, long = sorted((domain, key), key=len)
    is_most_of = 2 * len(short) > len(long) and short in long
    return short == long or (len(short) >= 4 and (long.startswith(short) or is_most_of))
