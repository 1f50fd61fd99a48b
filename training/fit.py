"""Fits config/invoices/weights.yaml, and sets its threshold by cross-validation on real documents.

python -m training.fit FOLDER...
"""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import yaml

from queueloop.builtin.invoices.company_names import names_agree
from queueloop.builtin.invoices.lexicon import fold
from queueloop.builtin.invoices.ranking import weigh
from queueloop.export.matching import matches
from training.examples import (
    FIELDS,
    INVENTED,
    WRITTEN,
    Example,
    invented_examples,
    labelled_examples,
    written_examples,
)
from training.softmax import fit_weights

_WEIGHTS = Path(__file__).parent.parent / "config" / "invoices" / "weights.yaml"
_FOLDS = 5
_THRESHOLDS = (0.8, 0.85, 0.9, 0.95)  # a few hundred documents cannot show that a lower one is safe
_MAX_WRONG = 0.03  # of the documents whose fields all pass the threshold


@dataclass(frozen=True)
class Prediction:
    example: Example
    probability: float  # 0 for a value that is doubted whatever its probability
    is_right: bool


def cross_validate(examples: Sequence[Example]) -> Iterator[Prediction]:
    """Each real example is predicted by weights that saw no document of its source."""
    folds: list[list[str]] = [[] for _ in range(_FOLDS)]
    sizes = Counter(one.source for one in examples if one.source not in (INVENTED, WRITTEN))
    for source, _ in sizes.most_common():
        min(folds, key=lambda sources: sum(sizes[one] for one in sources)).append(source)
    for held_out in filter(None, folds):
        weights = fit_weights([one for one in examples if one.source not in held_out])
        yield from (predict(one, weights) for one in examples if one.source in held_out)


def predict(example: Example, weights: dict[str, float]) -> Prediction:
    is_name = example.field == "vendor"
    guess = weigh(example.mentions, weights, 0, names_agree if is_name else operator.eq)
    if is_name:  # a business's short and full names are both right, and a misspelled one is not
        name, expected = guess.value or "", example.expected or ""
        is_right = matches("vendor", expected, name) or fold(name).startswith(fold(expected))
    else:
        is_right = any(
            right and one.value == guess.value
            for one, right in zip(example.mentions, example.right, strict=True)
        )
    return Prediction(example, guess.probability if guess.sure else 0, is_right and guess.value is not None)


def choose_threshold(predictions: Sequence[Prediction], kind: str) -> float:
    """The lowest from which on few enough of the slips or sheets that pass have a wrong field."""
    documents = defaultdict(list)
    for one in predictions:
        if any(f"absent @{kind}" in mention.features for mention in one.example.mentions):
            documents[one.example.document].append(one)
    chosen, holds = _THRESHOLDS[-1], True
    for threshold in reversed(_THRESHOLDS):
        passed = [
            all(one.is_right for one in own)
            for own in documents.values()
            if min(one.probability for one in own) >= threshold
        ]
        click.echo(
            f"{kind}s, {threshold}: {len(passed)} of {len(documents)} pass, {passed.count(False)} wrong"
        )
        holds = holds and passed.count(False) <= _MAX_WRONG * len(passed)
        chosen = threshold if holds else chosen
    return chosen


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--invented", default=3000, help="How many invented documents to add.")
@click.option("--cache", type=Path, default="build/documents", help="Where the text of the files is kept.")
@click.option("--out", type=Path, default=_WEIGHTS)
def main(folders: Sequence[Path], invented: int, cache: Path, out: Path) -> None:
    examples = [one for folder in folders for one in labelled_examples(folder, cache)]
    examples += [*written_examples(), *invented_examples(invented)]
    weights, predictions = {}, []
    for field in FIELDS:
        own = [one for one in examples if one.field == field]
        predicted = list(cross_validate(own))
        click.echo(f"{field}: {sum(one.is_right for one in predicted)} of {len(predicted)} right")
        weights[field] = fit_weights(own)
        predictions += predicted
    fitted = {
        "thresholds": {kind: choose_threshold(predictions, kind) for kind in ("sheet", "slip")},
        "fields": weights,
    }
    text = yaml.safe_dump(fitted, default_flow_style=None, sort_keys=False, width=100)
    out.write_text(f"# Written by `python -m training.fit`; see docs/development.md.\n{text}", "utf-8")


if __name__ == "__main__":
    main()
