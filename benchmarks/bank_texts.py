"""Invented companies, and what banks and payers make of their names and numbers."""

import datetime
import random
import re
import string
import unicodedata

_STARTS = "Al Bar Bren Cal Dor El Fen Gar Hal Jör Kes Lin Mar Mül Nor Oak Pen Quin Ros Sal Thorn Ul Ver Wes"
_MIDDLES = ("", "", "a", "en", "er", "i", "ing", "o", "el", "is")
_ENDS = "by field ford gate ham ler ley mann mont son ton wick wood berg dale stad"
_TRADES = (
    "Plumbing, Roofing, Office Supplies, Print, Logistics, Consulting, Software, Coffee House, Energy, "
    "Catering, Bürobedarf, Web Services, Facilities Management, Hotel, Upholstery, Signs & Graphics, "
    "Vehicle Hire"
)
_FORMS = ("Ltd", "Limited", "GmbH", "B.V.", "LLC", "Inc.", "GmbH & Co. KG", "S.A.R.L.", "", "")
_TOWNS = ("LONDON", "LEEDS GB", "BERLIN DE", "MILTON KEYNES", "DUBLIN IE", "SAN FRANCISCO CA")
_PROCESSORS = ("SQ *", "PAYPAL *", "SUMUP  *", "ZETTLE_*", "IZ *", "GOCARDLESS ", "STRIPE ", "SP ")
_NUMBERS = (
    "INV-{n}",
    "INV-{n:06}",
    "{n}",
    "RE-2026-{n:05}",
    "2026/{n}",
    "{code}{n:07}",
    "{code}-{n}",
    "F26.{n}",
)


def company(rng: random.Random, namesake: str | None = None) -> str:
    """With a namesake, another business that shares its first word."""
    word = rng.choice(_STARTS.split()) + rng.choice(_MIDDLES) + rng.choice(_ENDS.split())
    trade = rng.choice([trade for trade in _TRADES.split(", ") if trade not in (namesake or "")])
    if namesake:
        word = namesake.split()[0]
    elif rng.random() < 0.15:
        trade = ""
    return " ".join(filter(None, (word, trade, rng.choice(_FORMS))))


def number_pattern(rng: random.Random) -> str:
    return rng.choice(_NUMBERS).replace("{code}", "".join(rng.choices(string.ascii_uppercase, k=2)))


def bank_name(rng: random.Random, name: str) -> str:
    if rng.random() < 0.5:
        name = next((name.removesuffix(f" {form}") for form in _FORMS if name.endswith(f" {form}")), name)
    umlauts = rng.choice(({"ü": "ue", "ö": "oe"}, {"ü": "", "ö": ""}, {}))
    name = unicodedata.normalize("NFKD", name.translate(str.maketrans(umlauts)))
    name = name.encode("ascii", "ignore").decode().upper()
    first, *rest = name.split()
    forms = (
        *[name] * 4,
        name.replace(" ", ""),
        re.sub(r"\B[AEIOU]", "", name),
        f"{first}.COM",
        " ".join([first, *(word[:4] for word in rest)]),
        name.replace("&", "AND"),
    )
    return rng.choice(forms)[: rng.choice((18, 22, 32, 70))].strip()


def card_text(rng: random.Random, name: str, day: datetime.date) -> str:
    card = rng.randrange(1000, 9999)
    return rng.choice(
        (
            name,
            f"{name} {rng.choice(_TOWNS)}",
            f"{name} {card} {rng.choice(_TOWNS)}",
            f"{rng.choice(_PROCESSORS)}{name}"[:25],
            f"CARD PAYMENT TO {name} ON {day:%d-%m-%Y}",
            f"{card} {day:%d%b%y} {name} {rng.choice(_TOWNS)}".upper(),
            f"{name}*{rng.randrange(16**6):X} CD {card}",
        )
    )


def quoted(rng: random.Random, numbers: list[str]) -> str:
    first = numbers[0]
    if len(numbers) > 1:
        tails = (number[-2:] if number[:-2] == first[:-2] else number for number in numbers[1:])
        text = rng.choice((" ".join(numbers), ", ".join(numbers), "/".join([first, *tails])))
        return text[: rng.choice((18, 35, 140, 140))]
    digits, at = re.sub(r"^\D+", "", first), rng.randrange(1, len(first) + 1)
    return rng.choice(
        (
            first,
            first,
            digits,
            f"Invoice {digits.lstrip('0')}",
            re.sub(r"\W", "", first),
            re.sub(r"\W", " ", first),
            f"SVWZ+RECHNUNG{first}VOM 03.02.2026",
            f"{first[:at]} {first[at:]}",
            f"PAYMENT INV {first}"[:18],
        )
    )
