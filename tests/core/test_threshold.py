import math
from fractions import Fraction
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.escalation import CONFIDENCE, simulate
from queueloop.api.strong_share import strong_share
from queueloop.core.threshold import Ranking, rounds_for


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(1, 3000), st.sampled_from([0.5, 0.8, 0.9, 0.95, 0.99, 0.999]))
def test_the_rounds_together_risk_under_five_percent_in_exact_arithmetic(rows, agreement):
    may_differ = max(wrong for wrong in range(rows + 1) if (rows - wrong) / rows >= agreement)
    rounds, risk = rounds_for(rows, agreement), Fraction()
    for each in (each for each in rounds if each.size < rows):
        marked = may_differ + 1 + each.allowed
        found = range(min(each.allowed, each.size) + 1)
        ways = sum(math.comb(marked, n) * math.comb(rows - marked, each.size - n) for n in found)
        risk += Fraction(ways, math.comb(rows, each.size))
    assert risk <= 0.025
    assert [each.size for each in rounds] == sorted(each.size for each in rounds)


@pytest.mark.parametrize("kind", CONFIDENCE)
def test_the_rate_is_seldom_missed_whatever_the_confidence_tells(kind):
    trials = [trial for wrong in (36, 60) for trial in simulate(kind, 300, wrong, 0.9, trials=100)]
    assert mean(trial.is_miss for trial in trials) <= 0.05


def test_a_good_cheap_model_needs_few_strong_rows():
    assert {trial.strong for trial in simulate("constant", 10_000, 0, 0.95, trials=2)} == {100}
    assert mean(trial.strong for trial in simulate("constant", 10_000, 200, 0.95, trials=10)) < 500


def test_a_few_rows_all_go_to_the_strong_model():
    assert {trial.strong for trial in simulate("constant", 15, 0, 0.95, trials=3)} == {15}


def test_nothing_stands_if_no_sampled_row_agrees():
    ranking = Ranking(dict.fromkeys(map(str, range(1000)), 0.9), 0.95, "seed")
    assert [ranking.kept(number, set()) for number in range(4)] == [0] * 4


def test_ties_follow_the_seed_and_a_missing_confidence_ranks_last():
    confidences = {"none": None, "zero": 0.0} | dict.fromkeys("abcdefgh", 0.9)
    one, other = (Ranking(confidences, 0.95, seed).rows for seed in "12")
    assert one != other
    assert one[-2:] == other[-2:] == ["zero", "none"]
    assert Ranking(dict(reversed(confidences.items())), 0.95, "1").rows == one


def test_the_projected_share_follows_the_sample():
    assert strong_share(10_000, 0.95) == (0.01, 1)
    assert strong_share(10_000, 0.95, [(0.9, True)] * 100)[1] < 0.06
    assert strong_share(10_000, 0.95, [(0.9, True), (0.9, False)] * 50)[0] > 0.8
    low, high = strong_share(10_000, 0.95, [(0.9, True)] * 80 + [(0.7, False)] * 20)
    assert 0.1 < low < 0.2 < high < 0.35
    assert strong_share(10_000, 0.95, [(0.9, True)] * 100, failed=0.5)[0] > 0.5
