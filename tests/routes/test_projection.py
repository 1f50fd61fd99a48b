import pytest

from queueloop.api.projection import project
from queueloop.api.route_costs import Route
from tests.support.batch_apis import BatchService
from tests.support.tickets import right_answers

JOB = {"instructions": "Sort the support ticket into billing or tech. " * 30}


def test_a_sample_projects_what_each_route_then_costs(rig):
    with BatchService("openai", right_answers) as rig.model:
        model = {"model": rig.model.model}
        rig.run(right_answers, 5, settings=model, **JOB)
        routes = project(rig.session, rig.summary, 40).routes
        assert routes[Route(batch_api=True)].alone == pytest.approx(4 * rig.summary.cost)
        before = rig.summary.cost
        rows = [{"text": f"ticket {n}"} for n in range(45)]
        rig.run(right_answers, rows, settings=model | {"pack": 20, "batch_api": True}, **JOB)
    assert routes[Route(20, batch_api=True)].alone == pytest.approx(rig.summary.cost - before, rel=0.3)


def test_a_sample_with_both_models_projects_escalation_between_them(rig):
    escalates = {"escalate_to": "strong", "escalate_price": "5,10"}
    rig.run(right_answers, 10, settings=escalates, **JOB)
    cost = project(rig.session, rig.summary, 10_000).routes[Route()]
    assert cost.strong == pytest.approx(5 * cost.alone, rel=0.05)
    assert cost.alone < cost.escalated[0] < cost.escalated[1] < cost.alone + cost.strong
