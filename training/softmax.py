"""Fits the weights under which the right mentions of each example are likeliest."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import yaml

from training.examples import INVENTED, Example

_MIN_EXAMPLES = 4  # with a feature, for it to get a weight
_INVENTED_WEIGHT = 2.5  # of all generated examples together, against all the others
_PENALTY = 0.2  # on a weight's square
_CORRECTION_PENALTY = 5.0  # on that of a correction for slips or sheets
_STEPS = 250


def fit_weights(examples: Sequence[Example]) -> dict[str, float]:
    seen = Counter(name for one in examples for name in set().union(*(m.features for m in one.mentions)))
    names = sorted(name for name, count in seen.items() if count >= _MIN_EXAMPLES)
    index = {name: number for number, name in enumerate(names)}
    mentions = [mention for one in examples for mention in one.mentions]
    pairs = [
        (row, index[name]) for row, m in enumerate(mentions) for name in sorted(m.features) if name in index
    ]
    rows, columns = np.array(pairs).T
    owners = np.repeat(np.arange(len(examples)), [len(one.mentions) for one in examples])
    right = np.array([is_right for one in examples for is_right in one.right])
    is_invented = np.array([one.source == INVENTED for one in examples])
    real = max((~is_invented).sum(), 100)
    importance = np.where(is_invented, _INVENTED_WEIGHT * real / max(is_invented.sum(), 1), 1.0)[owners]
    penalty = np.array([_CORRECTION_PENALTY if "@" in name else _PENALTY for name in names])
    signs = yaml.safe_load(Path(__file__).with_name("signs.yaml").read_text("utf-8"))[examples[0].field]
    plain = [name.partition(" @")[0] for name in names]
    lowest = np.array([0 if name in signs["for"] else -np.inf for name in plain])
    highest = np.array([0 if name in signs["against"] else np.inf for name in plain])

    weights, mean, variance = np.zeros((3, len(names)))
    for step in range(_STEPS):  # Adam, with a falling rate
        odds = np.exp(np.bincount(rows, weights[columns], len(mentions)))
        predicted = odds / np.bincount(owners, odds)[owners]
        wanted = odds * right / np.bincount(owners, odds * right)[owners]
        errors = importance * (predicted - wanted)
        gradient = np.bincount(columns, errors[rows], len(names)) + penalty * weights
        mean = 0.9 * mean + 0.1 * gradient
        variance = 0.99 * variance + 0.01 * gradient**2
        weights -= 0.15 * (1 - step / _STEPS) * mean / (np.sqrt(variance) + 1e-8)
        weights = weights.clip(lowest, highest)
    return {
        name: round(float(weight), 2)
        for name, weight in zip(names, weights, strict=True)
        if abs(weight) >= 0.02
    }
