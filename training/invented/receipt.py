"""The layout of a till receipt."""

from training.invented.sale import Sale
from training.invented.sheet import CENTRE, LEFT, RIGHT, Sheet


class Receipt:
    def __init__(self, sale: Sale) -> None:
        self.sale = sale
        self.seller = seller = sale.seller
        # Some receipts lie on a flatbed scanner, with paper-coloured space all round.
        self.on_flatbed = sale.happens(0.15)
        paper = seller.pick("characters", [36, 40, 42, 48]) * 5.0
        width = paper * (sale.random.uniform(2, 2.8) if self.on_flatbed else sale.random.uniform(1.06, 1.3))
        self.sheet = Sheet(width, 0, 10, seller.between("lead", 1.05, 1.4), 0.5)
        self.left = (1 - paper / width) * sale.random.uniform(0.3, 0.7)
        self.right = self.left + paper / width
        self.case = str.upper if seller.often("capitals", 0.5) else str
        self.time = f"{sale.random.randint(7, 22):02}:{sale.random.randrange(60):02}"
        self.time += f":{sale.random.randrange(60):02}" * seller.often("seconds", 0.5)
        self.by_card = sale.tip > 0 or sale.happens(0.5)

    def draw(self) -> Sheet:
        seller, sale, sheet = self.seller, self.sale, self.sheet
        sheet.y = sale.random.uniform(5, 60)
        self._marks()
        self._head()
        fields_below = seller.often("fields below", 0.3)
        if not fields_below:
            self._fields()
        self._items()
        self._totals()
        self._payment()
        if seller.often("tax table", 0.1 if seller.country in ("US", "CA") else 0.65):
            sheet.down(0.6)
            for row in sale.tax_table():
                sheet.row(row, self.left, [self._across(share) for share in (0.45, 0.72, 1)])
        if fields_below:
            self._fields()
        self._foot()
        sheet.height = max(sheet.y + sale.random.uniform(10, 70), sheet.width * 1.41 * self.on_flatbed)
        return sheet

    def _across(self, share: float) -> float:
        return self.left + (self.right - self.left) * share

    def _say(self, *lines: str, scale: float = 1) -> None:
        x, align = (self._across(0.5), CENTRE) if self.seller.often("centred", 0.85) else (self.left, LEFT)
        for line in filter(None, lines):
            fitting = min(scale, (self.right - self.left) / self.sheet.span(line))
            self.sheet.write([self.case(line)], x, align, fitting)

    def _pair(self, label: str, value: str, scale: float = 1) -> None:
        seller, sheet = self.seller, self.sheet
        label = self.case(seller.labelled(label) if seller.often("colon in sums", 0.4) else label)
        if seller.often("flush labels", 0.3):
            sheet.put(
                label, min(self._across(0.7), self.right - sheet.span(f" {value}", scale)), RIGHT, scale
            )
        else:
            sheet.put(label, self.left, LEFT, scale)
        sheet.write([value], self.right, RIGHT, scale)

    def _marks(self) -> None:
        """What someone wrote or stamped on the receipt."""
        seller, sale, random = self.seller, self.sale, self.sale.random
        if sale.happens(0.2):
            name = seller.person(sale.code(3))
            mark = random.choice([name, name.lower(), sale.code(6), random.choice(seller.options("stamps"))])
            x, confidence = self._across(random.uniform(0, 0.5)), round(random.uniform(0.65, 0.99), 3)
            self.sheet.write([mark], x, LEFT, random.uniform(1.2, 2.2), confidence)
            self.sheet.down(random.uniform(0, 2))

    def _head(self) -> None:
        seller, sheet = self.seller, self.sheet
        above = seller.weighted("above name", nothing=80, greeting=10, receipt=6, processors=4)
        if above != "nothing":
            self._say(seller.named(above), scale=seller.pick("above size", [1, 1, 1.6]))
        if seller.naming != "plain":
            lines = seller.logo(split=0.3)
            widest = (self.right - self.left) / sheet.span(max(lines, key=len))
            scale = min(seller.between("logo size", 1.5, 4), widest)
            sheet.write(
                lines, self._across(0.5), CENTRE, scale, round(seller.between("logo", 0.75, 0.995), 3)
            )
            self._say(
                seller.word("slogan") * seller.often("slogan", 0.3),
                scale=seller.between("slogan size", 0.8, 1.3),
            )
            sheet.down(0.7)
        if seller.naming in ("plain", "both", "operator"):
            scale = seller.pick("name size", [1, 1, 1.2, 1.7]) if seller.naming == "plain" else 1
            wraps = seller.legal.count(" ") > 2 and seller.often("wrapped name", 0.15)
            words = seller.legal.split()
            self._say(*([" ".join(words[:2]), " ".join(words[2:])] if wraps else [seller.legal]), scale=scale)
        self._say(seller.word("slogan") * (seller.naming == "plain" and seller.often("slogan", 0.12)))
        self._say(seller.named("branches") * seller.often("branch", 0.25))
        lines = [*seller.address("vendor") * seller.often("address", 0.92), *seller.contacts()]
        if seller.tax_id() in lines and seller.often("registration first", 0.3):
            lines.sort(key=lambda line: line != seller.tax_id())
        self._say(*lines)
        sheet.down(0.6)
        if above != "receipt" and seller.often("title", 0.45):
            frame = seller.pick("frame", ["{}", "{}", "*** {} ***", "- {} -"])
            self._say(frame.format(seller.word("receipt")), scale=seller.pick("title size", [1, 1, 1.5]))

    def _fields(self) -> None:
        seller, sale, sheet = self.seller, self.sale, self.sheet
        label = seller.label("date", "date") if seller.often("date label", 0.4) else ""
        label = min(seller.options("date"), key=len) if label in seller.options("date") else label
        moment = seller.pick("moment", ["{0} {1}", "{0} {1}", "{1} {0}", "{0}"])
        fields = [(label, moment.format(seller.day(sale.date), self.time))]
        fields += [(seller.label("number", "till_number"), sale.number)] * bool(sale.number)
        fields += [(till, sale.code(seller.pick(till, [1, 2, 2, 4]))) for till in seller.some("till", 3)]
        fields += [(seller.options("staff")[0], seller.person(sale.code(1)))] * seller.often("cashier", 0.5)
        fields.sort(key=lambda field: seller.between(f"order {field[0]}"))
        style = seller.weighted("fields", pairs=5, lines=3, columns=2)
        while fields:
            label, value = fields.pop(0)
            if style == "columns" and label:
                sheet.row(
                    [self.case(seller.labelled(label)), value],
                    self.left,
                    [self._across(0.4) + sheet.span(value)],
                )
                continue
            cells = [seller.labelled(self.case(label), value)]
            if (
                style == "pairs"
                and fields
                and sheet.span(cells[0] + "    ".join(fields[0])) < self.right - self.left
            ):
                label, value = fields.pop(0)
                cells.append(seller.labelled(self.case(label), value))
            sheet.row(cells, self.left, [self.right])
        sheet.down(0.6)

    def _items(self) -> None:
        seller, sale, sheet = self.seller, self.sale, self.sheet
        style = seller.weighted("items", plain=5, table=3, two_lines=2)
        rights = [self._across(share) for share in (0.52, 0.75, 1)]
        if style != "plain" and seller.often("column heads", 0.7):
            sheet.row(self.case(seller.word("columns")).split(";"), self.left, rights)
        for item in sale.items:
            letter = " " + "AB"[item.rate != sale.items[0].rate] if seller.often("tax letters", 0.4) else ""
            name, amount = self.case(item.name), seller.figure(item.amount) + letter
            if style == "table":
                sheet.row(
                    [name[:15], str(item.quantity), seller.figure(item.price), amount], self.left, rights
                )
            elif style == "two_lines":
                sheet.write([f"{sale.code(seller.pick('code', [4, 8, 13]))} {name}"], self.left)
                sheet.row(["", f"{item.quantity} x", seller.figure(item.price), amount], self.left, rights)
            else:
                counted = item.quantity > 1 or seller.often("counts ones", 0.5)
                sheet.row([f"{item.quantity} {name}" if counted else name, amount], self.left, [self.right])
        sheet.down(0.6)

    def _amount(self, cents: int) -> str:
        return self.seller.money(cents) if self.seller.often("units", 0.3) else self.seller.figure(cents)

    def _totals(self) -> None:
        seller, sale = self.seller, self.sale
        label = seller.label("total", "till_total")
        if sale.adds_tax or sale.discount or seller.often("subtotal", 0.25):
            subtotal = seller.word("subtotal") if sale.adds_tax else seller.word("plain_subtotal")
            self._pair(subtotal.format(tax=seller.tax), self._amount(sale.subtotal))
        if sale.discount or seller.often("zero rows", 0.1):
            self._pair(seller.word("discount"), self._amount(-sale.discount))
        for rate, _, tax in sale.taxes * sale.adds_tax:
            self._pair(sale.tax_label(rate), self._amount(tax))
        if sale.rounding:
            if seller.often("total before rounding", 0.6):
                self._pair(seller.options("till_total")[0], self._amount(sale.charge))
            self._pair(seller.word("rounding"), self._amount(sale.rounding))
        if sale.tip:
            self._pair(
                seller.word("till_total", "before tip").format(tax=seller.tax),
                self._amount(sale.total - sale.tip),
            )
            self._pair(seller.word("tip"), self._amount(sale.tip))
        if label and seller.often("unit in label", 0.2):
            label, value = f"{label} {seller.words['currency']}", seller.figure(sale.total)
        else:
            value = seller.money(sale.total) if seller.often("units", 0.5) else seller.figure(sale.total)
        scale = seller.pick("total size", [1, 1, 1.3, 1.8])
        self._pair(
            label, value, min(scale, (self.right - self.left) / self.sheet.span(f"{label}    {value}"))
        )

    def _payment(self) -> None:
        seller, sale = self.seller, self.sale
        card = sale.random.choice(seller.options("cards"))
        if self.by_card:
            self._pair(card, self._amount(sale.total * seller.pick("payment sign", [1, 1, 1, 1, -1])))
        else:
            note = sale.random.choice([1, 100, 500, 1000, 5000]) * 10 ** (len(seller.words["scale"]) - 1)
            given = -(-sale.total // note) * note
            self._pair(seller.word("cash"), self._amount(given))
            self._pair(seller.word("change"), self._amount(given - sale.total))
        if not sale.adds_tax and seller.often("included tax", 0.35):
            for rate, _, tax in sale.taxes:
                self._pair(
                    f"{'Total ' * seller.often('total tax', 0.3)}{sale.tax_label(rate)}", self._amount(tax)
                )
        if seller.often("count", 0.25):
            self._pair(seller.word("count"), str(sum(item.quantity for item in sale.items)))
        if self.by_card and seller.often("card slip", 0.55):
            self.sheet.down()
            self._say(seller.named("processors") * seller.often("processor", 0.4))
            self._say(seller.vendor * (seller.naming != "logo" and seller.often("name on slip", 0.4)))
            lines = [f"{seller.day(sale.date)} {self.time}", seller.digits("Terminal ID ########")]
            lines += [f"{card} ************{sale.code(4)}", f"AID A00000000{sale.code(5)}"]
            self.sheet.write([*lines, f"Auth {sale.code(6)}", f"Ref. No. {sale.code(9)}"], self.left)
            self._pair(seller.word("till_total", "slip").format(tax=seller.tax), seller.money(sale.total))

    def _foot(self) -> None:
        seller, sale = self.seller, self.sale
        self.sheet.down()
        if sale.takes_tips and not sale.tip:
            for percent in (15, 18, 20):
                tip = sale.part(sale.total, percent / 100)
                label = f"{seller.word('tip')} {percent}%"
                self._say(f"{label} {seller.money(tip)} Total {seller.money(sale.total + tip)}")
        if seller.country in ("DE", "AT") and seller.often("signature", 0.6):
            times = [f"TSE-{edge}: {sale.date}T{self.time[:5]}:07.000Z" for edge in ("Start", "Stop")]
            self.sheet.write([f"TSE Transaktion: {sale.code(6)}", *times], self.left)
        promotions = seller.some("promo", 2) if seller.often("promotions", 0.5) else []
        self._say(*map(sale.sentence, [*promotions, seller.word("thanks")]))
        if seller.naming == "footer":
            self._say(seller.legal, *seller.address("office"))
        self._say(seller.named("software") * seller.often("software", 0.15))
        self._say(sale.code(20) * seller.often("barcode", 0.25))
