import pytest
from queueloop.workers.shares import Shares  # noqa: TID251


@pytest.mark.parametrize(
    ("places", "taken", "wanted", "invited", "over"),
    [
        (8, {"a": 2}, {"a": 3, "b": 1}, {"a": 3, "b": 1}, []),
        (8, {"huge": 8}, {"huge": 900}, {}, []),
        (8, {"huge": 8}, {"huge": 900, "small": 2}, {"small": 2}, ["huge"]),
        (8, {"huge": 6, "small": 2}, {"huge": 900}, {}, []),
        (8, {"a": 8}, {"a": 900, "b": 900}, {"b": 4}, ["a"]),
        (1, {"a": 1}, {"a": 9, "b": 9, "c": 9}, {"b": 1, "c": 1}, []),
    ],
)
def test_batches_get_equal_parts_of_a_full_worker(places, taken, wanted, invited, over):
    shares = Shares(places)
    shares.taken.update(taken)
    assert shares.divide(wanted) == invited
    assert [batch for batch in taken if shares.is_over(batch)] == over


@pytest.mark.parametrize(
    ("held", "mean", "owes"),
    [(64, 64, False), (33, 32, False), (64, 32, True), (1, 0.5, False), (2, 0.5, True)],
)
def test_a_worker_passes_places_on_early_only_while_it_is_busier_than_the_others(held, mean, owes):
    shares = Shares(256)
    shares.taken["b"], shares.mean_load = held, mean
    assert shares.owes_a_turn is owes
