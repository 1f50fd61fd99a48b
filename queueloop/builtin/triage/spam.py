"""How much speaks for a mail being spam."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from queueloop.builtin.embeddings import leaning, likeness
from queueloop.builtin.triage.corrections import Example
from queueloop.builtin.triage.cues import data, found, says
from queueloop.builtin.triage.prose import MOST_READ, gist
from queueloop.builtin.triage.signs import signs_of
from queueloop.core.job_api import Item
from queueloop.core.mail import Mail

_DOUBTFUL, _SPAM, _CERTAIN = 2, 2.5, 4  # points
_POINTS_PER_COSINE, _POINTS_FOR_LEANING = 11, 3.3
_NEIGHBOURS = 2
_MOST_FOR_MEANING = 2.8  # so that likeness alone never settles it
_CERTAIN_BY_WORDING = 6  # news and talk about spam use its words too
_LONGEST = 200_000
_DECEIT = frozenset({"filter_says_spam", "authentication_failed", "borrowed_name", "risky_attachment"})


@dataclass(frozen=True)
class Suspicion:
    points: float
    grounds: str
    is_only_wording: bool

    @property
    def is_spam(self) -> bool:
        return self.points >= _SPAM

    @property
    def is_doubtful(self) -> bool:
        return _DOUBTFUL <= self.points < (_CERTAIN_BY_WORDING if self.is_only_wording else _CERTAIN)


def suspect(mail: Mail, corrected: Sequence[Example], item: Item) -> Suspicion:
    signs = [*signs_of(mail), *(["answered"] if item.facts.get("answered") else [])]
    meaning = _meaning(mail, corrected, item)
    if not _DECEIT.isdisjoint(signs):
        meaning = max(meaning, 0)  # fraud is made to read like good mail
    shown = [tuple(data("spam")["signs"][sign]) for sign in signs]
    evidence = [*shown, *_phrases(mail), (meaning, "it reads like spam")]
    is_only_wording = sum(points for points, _ in shown) < 1
    strongest = [words for points, words in sorted(evidence, reverse=True)[:3] if points > 0]
    return Suspicion(sum(points for points, _ in evidence), "; ".join(strongest), is_only_wording)


def _phrases(mail: Mail) -> Iterator[tuple[float, str]]:
    # A company's legal footer is as secretive as a fraud.
    body = "\n".join(line for line in mail.own_text[:_LONGEST].splitlines() if not says("legal_footer", line))
    text = f"{mail.subject[:1000]}\n{body[: MOST_READ // 2]}\n{body[MOST_READ // 2 :][-2000:]}"
    # A long text meets some phrases by chance.
    weight = min(1, (4000 / len(text)) ** 0.5)
    for group in data("spam")["phrases"].values():
        if phrases := sorted(found(group["words"], text)):
            points = len(phrases) * group["points"] * (weight if group["points"] > 0 else 1)
            yield _within(points, group["most"]), f'it says "{phrases[0]}"'


def _meaning(mail: Mail, corrected: Sequence[Example], item: Item) -> float:
    text = gist(mail)
    if sum(map(str.isascii, text)) < len(text) / 2:
        return 0  # the model knows no other script
    bad = [*data("spam")["examples"], *(one.text for one in corrected if one.values.get("spam"))]
    good = [example for kind in data("kinds").values() for example in kind["examples"]]
    good += data("spam")["near_misses"]
    good += [one.text for one in corrected if not one.values.get("spam")]
    cosines, lean = likeness(text, [*bad, *good], item), leaning(text, bad, good, item)
    if cosines is None or lean is None:
        return 0
    to_bad, to_good = (
        fmean(sorted(part)[-_NEIGHBOURS:]) for part in (cosines[: len(bad)], cosines[len(bad) :])
    )
    # The nearest examples and all of them together err on different mails.
    return _within((to_bad - to_good) * _POINTS_PER_COSINE + lean * _POINTS_FOR_LEANING, _MOST_FOR_MEANING)


def _within(points: float, most: float) -> float:
    return max(-most, min(most, points))
