"""The layout of an invoice or credit note on A4 or letter paper."""

from training.invented.sale import Sale
from training.invented.sheet import CENTRE, LEFT, RIGHT, Sheet


class Invoice:
    def __init__(self, sale: Sale) -> None:
        self.sale = sale
        self.seller = seller = sale.seller
        width, height = (612, 792) if seller.country in ("US", "CA", "MX") else (595, 842)
        self.sheet = Sheet(
            width, height, seller.between("size", 8, 10.5), seller.between("lead", 1.2, 1.55), 0.48
        )
        self.left = seller.between("margin", 0.05, 0.12)
        self.right = 1 - seller.between("right margin", 0.05, 0.09)
        self.title = seller.word("credit" if sale.is_credit else "invoice")
        self.sign = -1 if sale.is_credit and seller.often("negative credit", 0.6) else 1
        self.head = seller.weighted("head", left=40, right=17, centre=12, parties=22, window=9)
        if seller.naming in ("logo", "footer"):
            self.head = seller.weighted("head", left=5, right=4, centre=1)
        self.style = seller.weighted("fields", columns=45, inline=27, above=10, strip=18)
        self.in_title = (
            seller.weighted("in title", nothing=68, number=22, both=10) if sale.number else "nothing"
        )
        self.title_on_top = self.head != "centre" and seller.often("title on top", 0.5)

    def draw(self) -> Sheet:
        seller, sheet = self.seller, self.sheet
        sheet.y = top = seller.between("top", 22, 65)
        fields_on_top = self.title_on_top and self.head != "right" and self.style != "strip"
        if self.title_on_top:
            self._title(*((self.left, LEFT) if self.head in ("right", "window") else (self.right, RIGHT)))
        if fields_on_top:
            self._fields(0.58)
        below, sheet.y = sheet.y, top
        if self.head == "window" and self.title_on_top:
            sheet.y = below
        self._letterhead()
        sheet.y = max(sheet.y, below)
        sheet.down(seller.between("gap", 1, 4))
        top, beside_is_free = sheet.y, self._parties()
        beside = (
            beside_is_free and not fields_on_top and self.style != "strip" and seller.often("beside", 0.7)
        )
        if beside:
            below, sheet.y = sheet.y, top
            self._fields(0.58)
            sheet.y = max(sheet.y, below)
        sheet.down(1.5)
        if not self.title_on_top:
            self._title(*seller.pick("title place", [(self.left, LEFT), (self.left, LEFT), (0.5, CENTRE)]))
        if not fields_on_top and not beside:
            self._fields(self.left)
        self._items()
        self._totals()
        self._notes()
        self._footer()
        return sheet

    def _title(self, x: float, align: float) -> None:
        seller, title = self.seller, self.title
        if self.in_title != "nothing":
            title += f" {seller.pick('title mark', [seller.word('nr') + ' ', ''])}{self.sale.number}"
        if self.in_title == "both":
            title += f" {seller.word('on')} {seller.day(self.sale.date)}"
        scale = seller.between("title size", 1.3, 2.8) if self.in_title == "nothing" else 1.2
        if self.in_title != "nothing" or self.sale.is_credit or seller.often("title", 0.93):
            self.sheet.write([title], x, align, min(scale, 0.42 / self.sheet.span(title)))
        if seller.often("heading", 0.15):
            self.sheet.write([seller.word("heading")], x, align)
        self.sheet.down(0.6)

    def _letterhead(self) -> None:
        seller, sheet = self.seller, self.sheet
        places = {"right": (0.62, LEFT), "window": (self.right, RIGHT), "centre": (0.5, CENTRE)}
        x, align = places.get(self.head, (self.left, LEFT))
        if self.head == "right" and seller.often("flush right", 0.6):
            x, align = self.right, RIGHT
        if seller.naming in ("logo", "both", "operator"):
            lines = seller.logo(split=0.2)
            scale = min(seller.between("logo size", 1.6, 3.6), 0.36 / sheet.span(seller.brand))
            sheet.write(lines, x, align, scale, round(seller.between("logo confidence", 0.8, 0.995), 3))
        named = seller.naming not in ("logo", "footer") and self.head not in ("parties", "window")
        if named and seller.naming in ("plain", "person"):
            name = seller.legal.upper() if seller.often("capitals", 0.25) else seller.legal
            scale = seller.pick("name size", [1, 1, 1.2, 1.5, 2])
            sheet.write([name], x, align, min(scale, 0.42 / sheet.span(name)))
        if seller.often("slogan", 0.2):
            sheet.write([seller.word("slogan")], x, align, seller.between("slogan size", 0.85, 1.4))
        if named and seller.naming in ("both", "operator"):
            sheet.down(0.6)
            sheet.write([seller.legal], x, align)
        if named or (seller.naming == "logo" and seller.often("logo address", 0.7)):
            address = seller.address("vendor")
            department = [seller.word("heading", "department")] * seller.often("department", 0.08)
            lines = [", ".join(address)] if self.head == "centre" else address
            sheet.write([*department, *lines, *seller.contacts()], x, align)

    def _party(self, key: str, x: float, lines: list[str], labelled: bool = True) -> None:
        seller = self.seller
        label = seller.labelled(seller.word(key)) if labelled else ""
        if label and len(label) < 11 and seller.often("label before name", 0.15):
            self.sheet.put(label, x)
            x += self.sheet.span(label) + 0.02
        else:
            self.sheet.write([label], x)
        self.sheet.write(lines, x)

    def _parties(self) -> bool:
        """Draws the address blocks, and tells whether the right half stays empty."""
        seller, sheet = self.seller, self.sheet
        contact = [seller.person("buyer")] * seller.often("buyer", 0.25)
        names = (
            [*contact, seller.customer] if seller.often("buyer first", 0.4) else [seller.customer, *contact]
        )
        customer = [*names, *seller.address("customer")]
        customer += [seller.tax_id("customer")] * seller.often("customer tax id", 0.3)
        labelled = seller.often("customer label", 0.8 if seller.language == "en" else 0.45)
        blocks = [("customer", customer, labelled)]
        if self.head == "parties":
            vendor = [seller.legal, *seller.address("vendor"), *seller.contacts()]
            both_labelled = seller.often("seller label", 0.7)
            blocks = [("seller", vendor, both_labelled), ("customer", customer, labelled or both_labelled)]
            blocks = blocks[::-1] if seller.often("customer first", 0.3) else blocks
        elif self.head == "window" or (
            seller.naming != "logo" and not labelled and seller.often("sender", 0.2)
        ):
            separator = seller.pick("separator", [" · ", " - ", ", ", " | ", " • "])
            sheet.write([separator.join([seller.legal, *seller.address("vendor")])], self.left, scale=0.7)
        elif seller.often("ship to", 0.25):
            receiver = seller.business("receiver") if seller.often("other receiver", 0.4) else seller.customer
            blocks.append(("ship_to", [receiver, *seller.address("site")], True))
        on_right = len(blocks) == 1 and self.head == "left" and seller.often("customer right", 0.25)
        top = bottom = sheet.y
        for x, (key, lines, has_label) in zip(
            [0.56] if on_right else [self.left, 0.54], blocks, strict=False
        ):
            sheet.y = top
            self._party(key, x, lines, has_label)
            bottom = max(bottom, sheet.y)
        sheet.y = bottom
        return len(blocks) == 1 and not on_right

    def _field_values(self) -> list[tuple[str, str]]:
        seller, sale = self.seller, self.sale
        own, others = [], []
        if sale.number and self.in_title == "nothing":
            label = (
                f"{self.title} {seller.word('nr')}" if sale.is_credit else seller.label("number", "number")
            )
            own.append((label, sale.number))
        if self.in_title != "both":
            town = seller.address("vendor")[1].split()[-1]
            dateline = seller.country in ("DE", "AT", "CH", "FR") and seller.often("dateline", 0.15)
            day = seller.day(sale.date)
            own.append(("", f"{town}, {day}") if dateline else (seller.label("date", "date"), day))
        for label in seller.some("numbers", 3):
            code = seller.pick(f"form {label}", ["#####", "########", "K-####", "PO#####", "###-######"])
            others.append(
                (label, seller.digits(code, label if seller.often(f"same {label}", 0.4) else sale.code(6)))
            )
        others += [(label, sale.earlier_day()) for label in seller.some("dates", 1)]
        if sale.is_credit:
            others.append((seller.options("number")[0], sale.code(5)))
        elif seller.often("due", 0.6):
            others.append((seller.word("due"), seller.day(sale.due)))
        if seller.often("period", 0.12):
            others.append(
                (seller.word("period"), f"{seller.day(sale.date.replace(day=1))} - {seller.day(sale.due)}")
            )
        if seller.often("salesperson", 0.2):
            others.append((seller.word("staff"), seller.person("staff")))
        if seller.often("carrier", 0.08):
            others.append((seller.word("shipping"), seller.named("carriers")))
        if seller.often("amount on top", 0.15) and not sale.is_credit:
            others.append((seller.word("balance"), seller.money(sale.total + sale.arrears - sale.paid)))
        fields = (own[::-1] if seller.often("date first", 0.3) else own) + others
        if seller.often("mixed fields", 0.3):
            fields.sort(key=lambda field: seller.between(f"order {field[0]}"))
        return fields

    def _fields(self, x: float) -> None:
        seller, sheet, fields = self.seller, self.sheet, self._field_values()
        if self.style == "strip":
            for start in range(0, len(fields), 4):
                top = sheet.y
                for column, (label, value) in enumerate(fields[start : start + 4]):
                    sheet.y = top
                    sheet.write([label or " ", value], self.left + column * 0.22, scale=0.9)
                sheet.down(0.6)
            return
        widest = max((sheet.span(label) for label, _ in fields), default=0) + 0.03
        for label, value in fields:
            if self.style == "inline":
                sheet.write([seller.labelled(label, value)], x)
            elif self.style == "above":
                sheet.write([label], x, scale=0.85)
                sheet.write([value], x)
                sheet.down(0.3)
            else:
                flush = x > 0.5 and seller.often("flush values", 0.5)
                end = self.right if flush else x + widest + sheet.span(value)
                sheet.row([seller.labelled(label), value], x, [end])

    def _make_room(self, lines: float) -> None:
        seller, sheet = self.seller, self.sheet
        if sheet.y + lines * sheet.size * sheet.leading > sheet.height - 85:
            self._footer()
            sheet.pages.append([])
            sheet.y = 45
            heading = f"{self.title} {self.sale.number}" if seller.often("running head", 0.6) else ""
            sheet.row([heading, f"{seller.word('page')} {len(sheet.pages)}"], self.left, [self.right])
            sheet.down(2)

    def _items(self) -> None:
        seller, sale, sheet = self.seller, self.sale, self.sheet
        rights = [self.right - 0.3, self.right - 0.15, self.right]
        show = seller.money if seller.often("units in table", 0.35) else seller.figure
        lead = seller.weighted("item lead", nothing=5, position=2, code=2, date=1)
        sheet.down(2)
        sheet.row(seller.word("columns").split(";"), self.left, rights)
        for position, item in enumerate(sale.items, 1):
            self._make_room(2)
            first = {"position": str(position), "code": sale.code(6), "date": sale.earlier_day()}.get(
                lead, ""
            )
            sheet.put(first, self.left)
            cells = [item.name, str(item.quantity), show(item.price), show(self.sign * item.amount)]
            sheet.row(cells, self.left + (sheet.span(first) + 0.025 if first else 0), rights)
            sheet.down(seller.between("item gap", 0, 0.6))

    def _totals(self) -> None:
        seller, sale, sheet = self.seller, self.sale, self.sheet
        taxes = [(sale.tax_label(rate), tax) for rate, _, tax in sale.taxes]
        extras = [(seller.word("discount"), -sale.discount), (seller.word("shipping"), sale.shipping)]
        rows = [row for row in extras if row[1] or seller.often("zero rows", 0.15)] + taxes * sale.adds_tax
        if rows or seller.often("lone subtotal", 0.4):
            key = seller.word("subtotal") if sale.adds_tax else seller.word("plain_subtotal")
            rows.insert(0, (key.format(tax=seller.tax), sale.subtotal))
        total_at = len(rows)
        rows += [(seller.label("total", "total"), sale.total), *taxes * (not sale.adds_tax)]
        if sale.paid or sale.arrears:
            change = ("paid", -sale.paid) if sale.paid else ("earlier", sale.arrears)
            rows += [(seller.word(change[0]), change[1]), (seller.word("balance"), sale.total + change[1])]
        self._make_room(len(rows) + 6)
        sheet.down(seller.pick("totals gap", [0.5, 1, 2]))
        if seller.often("totals at the foot", 0.15):
            sheet.y = max(sheet.y, sheet.height * 0.62)
        if seller.often("tax table", 0.2):
            for row in sale.tax_table():
                sheet.row(row, self.left, [0.3, 0.42, 0.55])
        as_strip = seller.often("totals strip", 0.1) and len(rows) <= 5
        top, x = sheet.y, seller.pick("totals place", [0.52, 0.58, 0.62, self.left])
        for index, (label, cents) in enumerate(rows):
            with_unit = seller.often("units in totals", 0.9 if index == total_at else 0.55)
            value = (seller.money if with_unit else seller.figure)(self.sign * cents)
            scale = seller.pick("total size", [1, 1, 1.1, 1.3]) if index == total_at else 1
            if as_strip:
                sheet.y = top
                sheet.write([label or " ", value], self.right - 0.18 * (len(rows) - 1 - index), RIGHT, 0.9)
                continue
            flush = seller.often("flush labels", 0.4)
            sheet.put(seller.labelled(label), *((self.right - 0.19, RIGHT) if flush else (x, LEFT)), scale)
            sheet.write([value], self.right, RIGHT, scale)

    def _notes(self) -> None:
        seller, sale, sheet = self.seller, self.sale, self.sheet
        lines = [] if sale.is_credit else [sale.sentence(text) for text in seller.some("terms", 2)]
        lines += [sale.sentence(seller.word("thanks"))] * seller.often("thanks", 0.4)
        if seller.often("bank", 0.4):
            lines += [seller.named("banks"), self._account()]
        if seller.naming in ("logo", "footer"):
            lines = [line for line in lines if seller.vendor not in line]
        self._make_room(len(lines) + 2)
        sheet.down(2)
        sheet.write(lines, self.left)
        if seller.often("slip", 0.1) and not sale.is_credit and seller.naming != "logo":
            self._make_room(7)
            sheet.y = top = sheet.height - 85 - 5 * sheet.size * sheet.leading
            self._party("seller", self.left, [seller.legal, *seller.address("lockbox")])
            sheet.y = top
            due = seller.money(sale.total + sale.arrears - sale.paid)
            sheet.row([seller.word("due"), seller.day(sale.due)], 0.56, [self.right])
            sheet.row([seller.word("balance"), due], 0.56, [self.right])
            sheet.write([seller.customer], 0.56)

    def _account(self) -> str:
        if self.seller.words["language"] == "en":
            return self.seller.digits("Account No. ########")
        return self.seller.digits(f"IBAN {self.seller.country}## #### #### #### ####")

    def _footer(self) -> None:
        seller, sheet = self.seller, self.sheet
        sheet.y = top = sheet.height - 72
        if seller.naming == "footer" or (seller.naming != "logo" and seller.often("footer", 0.45)):
            own = [seller.legal, *seller.address("vendor")]
            columns = [own, seller.contacts(), [seller.named("banks"), self._account()]]
            if seller.often("footer columns", 0.5):
                for index, lines in enumerate(columns):
                    sheet.y = top
                    sheet.write(lines, self.left + 0.3 * index, scale=0.75)
            else:
                separator = seller.pick("separator", [" · ", " - ", ", ", " | ", " • "])
                sheet.write([separator.join(lines) for lines in columns], 0.5, CENTRE, 0.75)
        sheet.y = sheet.height - 22
        if seller.often("software", 0.12):
            sheet.put(seller.named("software"), self.left, scale=0.75)
        if seller.often("page number", 0.4):
            sheet.put(f"{seller.word('page')} {len(sheet.pages)}", self.right, RIGHT, 0.75)
