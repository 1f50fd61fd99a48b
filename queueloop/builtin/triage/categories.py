"""Categorising a mail by embedding similarity, cue phrases and sender type."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from queueloop.builtin.embeddings import similarities
from queueloop.builtin.triage.corrections import Example
from queueloop.builtin.triage.cues import find_phrases, is_cue, load_config, split_phrases
from queueloop.builtin.triage.mail_text import excerpt
from queueloop.builtin.triage.options import Category
from queueloop.builtin.triage.sender_type import SenderType
from queueloop.core.job_api import Item
from queueloop.core.mail import Mail

# Scores are on the scale of a cosine.
_MIN_SCORE = 0.2
_SURE_SCORE = 0.35
_MARGIN = 0.015
_USER_TEXT_BONUS = 0.06  # the user's texts outrank the general examples
_CUE_BONUS = (0, 0.14, 0.19, 0.22)  # by the number of cues found
_WITHOUT_EMBEDDINGS = 0.15
_SENDER_BONUS: dict[SenderType, dict[str, float]] = {
    "person": {
        "work": 0.08,
        "personal": 0.06,
        "meetings": 0.04,
        "billing": -0.05,
        "orders": -0.1,
        "newsletters": -0.1,
        "notifications": -0.1,
        "promotions": -0.15,
        "lists": -0.2,
    },
    "me": {"work": 0.06, "personal": 0.06, "lists": -0.2},
    "list": {"lists": 0.5, "work": 0.05, "newsletters": 0.05},
    "bulk": {"newsletters": 0.15, "promotions": 0.1, "notifications": 0.05, "personal": -0.2, "work": -0.1},
    "machine": {"notifications": 0.12, "billing": 0.05, "orders": 0.05, "personal": -0.2, "lists": -0.2},
    "bounce": {"notifications": 0.6},
    "auto_reply": {"notifications": 0.6},
    "invitation": {"meetings": 0.6, "work": 0.1},
}


@dataclass(frozen=True)
class CategoryRanking:
    names: list[str]  # the best first
    is_doubtful: bool = False


def rank_categories(
    mail: Mail,
    sender_type: SenderType,
    categories: Mapping[str, Category],
    corrected: Sequence[Example],
    item: Item,
) -> CategoryRanking:
    """A category such as "other" takes what fits none. One such as "spam" is not ranked."""
    catch_all = [name for name in categories if is_cue("catch_all", name)]
    rivals = [name for name in categories if name not in catch_all and not is_cue("spam_category", name)]
    if len(rivals) + len(catch_all) < 2 or not rivals:
        return CategoryRanking(rivals or catch_all or list(categories))
    text = excerpt(mail)
    scores = {name: _score(name, categories[name], text, sender_type, corrected, item) for name in rivals}
    ranked = sorted(rivals, key=lambda name: -scores[name])
    best = scores[ranked[0]]
    if catch_all:
        return CategoryRanking([*ranked, *catch_all] if best >= _MIN_SCORE else [*catch_all, *ranked])
    return CategoryRanking(ranked, is_doubtful=best < _SURE_SCORE and best - scores[ranked[1]] < _MARGIN)


def _score(
    name: str,
    category: Category,
    text: str,
    sender_type: SenderType,
    corrected: Sequence[Example],
    item: Item,
) -> float:
    kinds = _kinds_called(name)
    own = [f"{name}: {category.description}" if category.description else name, *category.examples]
    own += [example.text for example in corrected if example.values.get("category") == name]
    general = [example for kind in kinds.values() for example in kind["examples"]]
    cosines = similarities(text, [*own, *general], item)
    similarity = _WITHOUT_EMBEDDINGS
    if cosines:
        similarity = max([max(cosines[: len(own)]) + _USER_TEXT_BONUS, *cosines[len(own) :]])
    cues = {phrase for kind in kinds.values() for phrase in find_phrases(kind["cues"], text)}
    cues |= _stems(f"{name} {category.description}", shortest=6) & _stems(text) | _stems(name) & _stems(text)
    sender_bonus = max((_SENDER_BONUS[sender_type].get(kind, 0) for kind in kinds), default=0)
    return similarity + _CUE_BONUS[min(len(cues), 3)] + sender_bonus


def _kinds_called(name: str) -> dict[str, dict[str, str]]:
    stems = _stems(name, shortest=3)
    return {
        key: kind
        for key, kind in load_config("kinds").items()
        if stems & {alias.removesuffix("s") for alias in split_phrases(kind["names"])}
    }


def _stems(text: str, shortest: int = 4) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(rf"[^\W\d_]{{{shortest},}}", text.lower())}
