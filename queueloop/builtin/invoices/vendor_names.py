"""The names on a page that may be the vendor's, each with the features that rank it."""

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import regex

from queueloop.builtin.invoices.address_blocks import AddressBlock, paragraph
from queueloop.builtin.invoices.amount_roles import has_money, is_item_heading
from queueloop.builtin.invoices.company_names import (
    SEPARATORS,
    as_name,
    is_address,
    is_all_labels,
    legal_form,
    name_key,
    names_resemble,
)
from queueloop.builtin.invoices.contacts import find_domains, has_phone
from queueloop.builtin.invoices.dates import find_dates
from queueloop.builtin.invoices.guess import Mention
from queueloop.builtin.invoices.layout import Layout, PageCell
from queueloop.builtin.invoices.lexicon import fold, is_prose, lexicon, words
from queueloop.builtin.invoices.name_spelling import PageSpellings, mend_name
from queueloop.builtin.invoices.ranking import bucket, features
from queueloop.builtin.invoices.status_words import read_mark

_TITLE_FROM = regex.compile(r"^.{0,30}\d (?:from|von) (?=\p{Lu})")  # "Invoice 17 from Acme Ltd"
_REGISTRATION = regex.compile(r"^\W*(?:[\p{L}. ]{0,20}[:.] ?)?\(?[A-Z]{0,3}\d{5,}[ -]?[A-Z\d]{0,3}\W*$")
_HEADER_ROWS = 16
_MAX_NAMES = 60


@dataclass(frozen=True)
class PrintedName:
    text: str
    cell: PageCell
    how: str = "whole"  # how it was cut from its cell, or joined from several
    last: PageCell | None = None  # of a name that runs over several cells


def find_vendor_mentions(
    layout: Layout, blocks: list[AddressBlock], excluded: Collection[PageCell]
) -> tuple[list[Mention[str]], list[PrintedName]]:
    """One mention for each name, and every place where a name is printed."""
    names = [PrintedName(b.name, b.cells[0], "labelled") for b in blocks if b.party == "vendor" and b.name]
    names += [name for cell in layout.cells if cell not in excluded for name in _names_in(layout, cell)]
    grouped: dict[str, list[PrintedName]] = {}
    spellings = PageSpellings(layout)
    for name in sorted(names, key=lambda name: (name.cell.row, name.cell.column)):
        text = spellings.mend(name.text, name.cell)
        grouped.setdefault(name_key(text), []).append(PrintedName(text, name.cell, name.how, name.last))
    page = _NameFeatures(layout, dict(itertools.islice(grouped.items(), _MAX_NAMES)), excluded)
    return [page.mention(key) for key in page.groups], names


def _names_in(layout: Layout, cell: PageCell) -> Iterator[PrintedName]:
    """In the body of a page, a name needs a legal form, an address or words that introduce it."""
    for phrase in lexicon("parties").find(cell.text):
        if how := min(phrase.tags & {"lead_in", "operator", "payee"}, default=None):
            yield from _introduced(layout, cell, cell.text[phrase.end :].strip(" :!-"), how)
            return
    if _is_ending(cell.text) and cell.row and not cell.text.startswith("&"):
        return
    text = _TITLE_FROM.sub("", cell.text)
    in_header = cell.row < _HEADER_ROWS and cell.page == 1
    is_prominent = in_header or _in_footer(layout, cell) or has_address(layout, cell)
    stands_out = _is_sender_line(text) or (is_prominent and (cell.row < 6 or not has_money([cell])))
    unlabelled = text.partition(": ")[2] if ": " in text and legal_form(text) else text
    found = False
    for index, part in enumerate(SEPARATORS.split(unlabelled)):
        first, _, rest = part.partition(", ")
        name = as_name(first if is_address(rest) and words(rest) and not legal_form(part) else part)
        name = name or as_name(_without_title(part)) or as_name(mend_name(part) if cell.ocr else "")
        if name and (legal_form(name) or (stands_out and index == 0) or (index and _is_large(layout, cell))):
            found = True
            yield PrintedName(name, cell, "whole" if fold(name) == fold(cell.text) else "part")
    if not found and cell.row < 4 and _may_be_a_name(text):
        yield PrintedName(text.strip(" *=_~-"), cell, "unlikely")
    if is_prominent:
        yield from _joined(layout, cell)


def _introduced(layout: Layout, cell: PageCell, rest: str, how: str) -> Iterator[PrintedName]:
    after = [*layout.right(cell)[:1], *itertools.islice(layout.below(cell, within=1.2), 1)]
    for text, at in [(rest, cell)] if rest else [(other.text, other) for other in after]:
        if name := as_name(regex.split(rf"{SEPARATORS.pattern}|!", text)[0]) or as_name(text.split(",")[0]):
            yield PrintedName(name.removesuffix(".") if not legal_form(name) else name, at, how)
            return


def _joined(layout: Layout, cell: PageCell) -> Iterator[PrintedName]:
    """A name that runs on into the next line, or into the next cell."""
    beside = [other for other in layout.right(cell)[:1] if _is_ending(other.text)]
    for other in (*beside, *itertools.islice(layout.below(cell, within=0.8), 1)):
        must_join = _is_ending(other.text) or regex.search(r"(?:&|\b(?:of|and|de|und|et))$", cell.text)
        is_alike = 0.7 < other.height / max(cell.height, 1e-4) < 1.4 and as_name(other.text)
        is_company = legal_form(other.text) or any(_is_ending(one.text) for one in layout.right(other)[:1])
        may_join = is_alike and cell.row < 6 and not (legal_form(cell.text) or is_company)
        if (must_join or may_join) and as_name(cell.text.rstrip("& ")):
            text = f"{cell.text} {other.text}"
            if name := as_name(mend_name(text) if cell.ocr else text):
                yield PrintedName(name, cell, "continued" if must_join else "joined", other)


def _is_ending(text: str) -> bool:
    """Whether a text can only be the end of a name, such as "Pty Ltd", "(Leeds) Ltd" or "& Sons"."""
    known, unbracketed = lexicon("parties"), regex.sub(r"\([^()]*\)", "", text)
    is_form = (
        "legal_form" in known.tags(text)
        and "person" not in known.tags(text)
        and all(len(w) < 2 for w in known.unknown_words(unbracketed))
    )
    return (is_form and not regex.search(r"\d|:", unbracketed)) or text.startswith("&")


def _may_be_a_name(text: str) -> bool:
    """For the top of a page, where a name may hold a year, a street word or a label, as "Total Wine" does."""
    is_worded = 2 * sum(map(len, words(text))) > len(text) > 2 and not is_prose(text)
    return is_worded and not (
        regex.search(r"(?i)[:@#]|www\.", text) or find_dates(text) or is_all_labels(text)
    )


def _without_title(text: str) -> str:
    titles = [phrase for phrase in lexicon("titles").find(text) if phrase.tags != {"beside"}]
    return text[: titles[-1].start] if titles and titles[-1].end == len(text) else ""


def end_of_header(layout: Layout) -> int:
    """The first row with an item or an amount."""
    for row in range(min(len(layout.rows), 2 * _HEADER_ROWS)):
        if is_item_heading(layout, row) or has_money(layout.rows[row]):
            return row
    return 2 * _HEADER_ROWS


def _in_footer(layout: Layout, cell: PageCell) -> bool:
    return cell.box[1] > 0.85 and cell.row >= 8 and not layout.is_slip


def _is_large(layout: Layout, cell: PageCell) -> bool:
    return cell.height > 1.25 * layout.median_height and cell.row < 10


def has_address(layout: Layout, cell: PageCell) -> bool:
    """Whether an address follows, with no other name between."""
    for line in paragraph(layout, cell)[1:4]:
        if ":" not in line.text and is_address(line.text):
            return True
        if as_name(line.text) and not regex.search(r"\d", line.text) and not legal_form(cell.text):
            return False
    return False


def letterhead_of(layout: Layout, cell: PageCell) -> list[PageCell]:
    """The lines that go with a name, unless its own line holds the whole address."""
    return [cell] if _is_sender_line(cell.text) else paragraph(layout, cell)


def _is_sender_line(text: str) -> bool:
    """A name and a whole address in one line, as over an envelope's window or in a footer."""
    first, *rest = regex.split(rf"{SEPARATORS.pattern}|, ", text)
    return len(rest) >= 2 and as_name(first) is not None and any(map(is_address, [" ".join(rest), *rest]))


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
        self._with_form = {key for key, names in groups.items() if any(legal_form(n.text) for n in names)}
        self._continued = {
            cell
            for names in groups.values()
            for n in names
            if n.how == "continued"
            for cell in (n.cell, n.last)
        }

    def mention(self, key: str) -> Mention[str]:
        names = self.groups[key][:6]
        best = max(names, key=lambda name: (legal_form(name.text) is not None, name.cell.confidence))
        found = self._of_text(key, best) | self._of_position(names[0]) | self._of_repeats(key, names)
        found = found.union(*(self._of_surroundings(name) for name in names))
        return Mention(best.text, best.cell, found)

    def _of_text(self, key: str, name: PrintedName) -> frozenset[str]:
        text, parts = name.text, words(name.text)
        tags = lexicon("parties").tags(text)
        labels = sum(
            len(parts) - len(lexicon(n).unknown_words(text)) for n in ("references", "columns", "amounts")
        )
        others = [other for other in self.groups if other != key and len(other) > 2]
        return features(
            bucket("words", len(parts), 2, 3, 5, 7),
            bucket("letters", len(key), 4, 6),
            bucket("confidence", name.cell.confidence, 0.75, 0.9),
            *(
                f"has {tag}"
                for tag in tags & {"trade", "bank", "street", "never", "person", "customer", "heading"}
            ),
            processor=_is_processor(text),
            legal_form=key in self._with_form,
            large_over_company=key not in self._with_form
            and self._with_form
            and _is_large(self._layout, name.cell),
            only_legal_form=self._with_form == {key},
            other_legal_form=key not in self._with_form and self._with_form,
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
            later_page=cell.page > 1,
            logo=cell.confidence < 1 and not cell.ocr,
            customer_known=self._has_customer and earlier == 0,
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
        higher = next((line.text for line in layout.above(cell, within=3) if cell.box[1] < 0.4), "")
        next_name = as_name(under[0]) if under and not is_address(under[0]) else None
        return features(
            f"cut {name.how}",
            half=name.last is None and cell in self._continued,
            sender_line=cell.text.startswith(name.text) and _is_sender_line(cell.text),
            under_sender_line=_is_sender_line(higher) and not higher.startswith(name.text),
            address=has_address(layout, last),
            address_next=any(map(is_address, under[:1])),
            address_near=any(map(is_address, under[:5])),
            registration=any(map(_REGISTRATION.match, [*under[:1], cell.text.partition(name.text)[2]])),
            contact=any("contact" in known.tags(text) or "@" in text or has_phone(text) for text in under),
            tax_id=any("tax_id" in lexicon("identifiers").tags(text) for text in under),
            footer=_in_footer(layout, cell),
            over_name=next_name,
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


def _is_processor(text: str) -> bool:
    """True of "SumUp" and "Acme Merchant Services", and not of "Market Square Bakery"."""
    known = lexicon("parties")
    phrases = [phrase for phrase in known.find(text) if "processor" in phrase.tags]
    is_alone = not known.unknown_words(text) and "trade" not in known.tags(text)
    return any(is_alone or " " in text[phrase.start : phrase.end] for phrase in phrases)


def _is_noise(name: PrintedName) -> bool:
    """Handwriting, a stamp or a card processor's logo above the name."""
    is_scribbled = name.text.islower() and (" " in name.text or len(name.text) <= 3)
    is_processor = _is_processor(name.text)
    return (is_scribbled or is_processor or name.cell.confidence < 0.75) and not legal_form(name.text)


def _is_domain_of(domain: str, key: str) -> bool:
    short, long = sorted((domain, key), key=len)
    is_most_of = 2 * len(short) > len(long) and short in long
    return short == long or (len(short) >= 4 and (long.startswith(short) or is_most_of))
