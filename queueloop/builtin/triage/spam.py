"""Spam scoring: points from signals, phrases and similarity to examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from queueloop.builtin.embeddings import classifier_score, similarities
from queueloop.builtin.triage.corrections import Example
from queueloop.builtin.triage.cues import find_phrases, has_cue, load_config
from queueloop.builtin.triage.mail_text import MAX_TEXT_LENGTH, excerpt
from queueloop.builtin.triage.spam_signals import spam_signals
from queueloop.core.job_api import Item
from queueloop.core.mail import Mail

_DOUBTFUL, _SPAM, _CERTAIN = 2, 2.5, 4  # points
_POINTS_PER_COSINE, _CLASSIFIER_POINTS = 11, 3.3
_NEIGHBOURS = 2
_MAX_SEMANTIC_POINTS = 2.8  # below _CERTAIN, so that similarity alone is never conclusive
_CERTAIN_BY_WORDING = 6  # news and talk about spam use its words too
_MAX_BODY_LENGTH = 200_000
_FRAUD_SIGNALS = frozenset({"filter_says_spam", "authentication_failed", "borrowed_name", "risky_attachment"})


@dataclass(frozen=True)
class SpamScore:
    points: float
    reasons: str
    is_only_wording: bool

    @property
    def is_spam(self) -> bool:
        return self.points >= _SPAM

    @property
    def is_doubtful(self) -> bool:
        return _DOUBTFUL <= self.points < (_CERTAIN_BY_WORDING if self.is_only_wording else _CERTAIN)


def score_spam(mail: Mail, corrected: Sequence[Example], item: Item) -> SpamScore:
    signals = [*spam_signals(mail), *(["answered"] if item.facts.get("answered") else [])]
    semantic = _semantic_points(mail, corrected, item)
    if not _FRAUD_SIGNALS.isdisjoint(signals):
        semantic = max(semantic, 0)  # phishing is written to look like good mail
    shown = [tuple(load_config("spam")["signs"][signal]) for signal in signals]
    evidence = [*shown, *_phrase_points(mail), (semantic, "it reads like spam")]
    is_only_wording = sum(points for points, _ in shown) < 1
    strongest = [words for points, words in sorted(evidence, reverse=True)[:3] if points > 0]
    return SpamScore(sum(points for points, _ in evidence), "; ".join(strongest), is_only_wording)


def _phrase_points(mail: Mail) -> Iterator[tuple[float, str]]:
    # Skip legal footers: their talk of confidentiality matches the phrases for fraud.
    lines = mail.own_text[:_MAX_BODY_LENGTH].splitlines()
    body = "\n".join(line for line in lines if not has_cue("legal_footer", line))
    text = f"{mail.subject[:1000]}\n{body[: MAX_TEXT_LENGTH // 2]}\n{body[MAX_TEXT_LENGTH // 2 :][-2000:]}"
    # A long text contains some of the phrases by chance.
    weight = min(1, (4000 / len(text)) ** 0.5)
    for group in load_config("spam")["phrases"].values():
        if phrases := sorted(find_phrases(group["words"], text)):
            points = len(phrases) * group["points"] * (weight if group["points"] > 0 else 1)
            yield _clamp(points, group["most"]), f'it says "{phrases[0]}"'


def _semantic_points(mail: Mail, corrected: Sequence[Example], item: Item) -> float:
    text = excerpt(mail)
    if sum(map(str.isascii, text)) < len(text) / 2:
        return 0  # the model knows no other script
    spam = [*load_config("spam")["examples"], *(one.text for one in corrected if one.values.get("spam"))]
    ham = [example for kind in load_config("kinds").values() for example in kind["examples"]]
    ham += load_config("spam")["near_misses"]
    ham += [one.text for one in corrected if not one.values.get("spam")]
    cosines, score = similarities(text, [*spam, *ham], item), classifier_score(text, spam, ham, item)
    if cosines is None or score is None:
        return 0
    to_spam = fmean(sorted(cosines[: len(spam)])[-_NEIGHBOURS:])
    to_ham = fmean(sorted(cosines[len(spam) :])[-_NEIGHBOURS:])
    # Nearest neighbours and the linear classifier make different mistakes, so use both.
    return _clamp((to_spam - to_ham) * _POINTS_PER_COSINE + score * _CLASSIFIER_POINTS, _MAX_SEMANTIC_POINTS)


def _clamp(points: float, limit: float) -> float:
    return max(-limit, min(limit, points))
