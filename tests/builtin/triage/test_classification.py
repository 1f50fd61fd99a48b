"""These use the real embedding model, but for the test of what happens without it."""

import time

import pytest
from pydantic import ValidationError

from queueloop.builtin.triage.checked_options import CheckedOptions
from queueloop.errors import ItemError
from tests.builtin.triage.harness import TriageHarness, make_mail
from tests.support.project import REPOSITORY

EXAMPLES = REPOSITORY / "examples" / "mail"
EXPECTED = {
    "away": ("notifications", "low", "none", None),
    "complaint": ("support", "normal", "escalate", None),
    "deadline": ("work", "high", "escalate", "2026-03-12"),
    "family": ("personal", "normal", "none", None),
    "invoice": ("billing", "normal", "none", None),
    "list": ("lists", "low", "none", None),
    "meeting": ("meetings", "normal", "reply", None),
    "newsletter": ("newsletters", "low", "none", None),
    "parcel": ("orders", "normal", "none", None),
}
HOURS = {"hours": {"when": "What are your opening hours?", "text": "We are open from nine to five."}}
ASKS_HOURS = "Hello, when are you open on Saturdays?"
DOUBTFUL = "We can put your website at the top of the search engines and bring you many more visitors."
FORGED = {"Authentication_Results": "mx.studio.example; dmarc=fail"}


def example(name):
    return (EXAMPLES / f"{name}.eml").read_bytes()


@pytest.mark.parametrize("name", EXPECTED)
def test_each_good_example_is_sorted_without_a_question(name):
    case = TriageHarness().read(example(name))

    assert case.fields("category", "priority", "decision", "deadline") == EXPECTED[name]
    assert (case.result["spam"], case.questions, case.item.proposal.corroborated) == (False, [], True)


def test_phishing_is_spam_and_the_reason_says_why():
    case = TriageHarness(categories=["work", "Junk"]).read(example("phishing"))

    assert case.fields("spam", "category", "needs_reply", "decision") == (True, "Junk", False, "none")
    assert "authentication" in case.result["reason"]


def test_mail_is_still_sorted_when_the_embedding_model_cannot_be_fetched(monkeypatch, tmp_path):
    monkeypatch.setenv("QUEUELOOP_CACHE", str(tmp_path))
    harness = TriageHarness()
    harness.memory["embedding:retry_at"] = time.time() + 60  # as after a failed download

    assert harness.read(example("phishing")).result["spam"]
    assert harness.read(example("invoice")).result["category"] == "billing"
    assert harness.read(example("meeting")).result["decision"] == "escalate"


def test_a_file_that_is_no_mail_is_unsupported():
    with pytest.raises(ItemError) as raised:
        TriageHarness().read(b"A shopping list: bread and milk")

    assert raised.value.kind == "unsupported"


@pytest.mark.parametrize(
    ("body", "needs_reply"),
    [
        ("Is the room booked?", True),
        ("do you still have the key", True),
        ("Please find the plan attached, and let me know what you think.", True),
        ("Könnten Sie mir den Plan schicken.", True),
        ("Please find the plan attached. Let me know if you have any questions.", False),
        ("It is at https://harbour.example/plan?page=2 now.", False),
        ("Done.\n\nOn Monday, Robin wrote:\n> Could you book the room?", False),
        ("Done.\n-- \nWhy not visit our shop?", False),
        ("Could it be better? No need to reply.", False),
    ],
)
def test_only_a_request_in_the_senders_own_words_needs_a_reply(body, needs_reply):
    assert TriageHarness().read(make_mail(body)).result["needs_reply"] is needs_reply


def test_a_question_on_a_list_is_escalated_only_when_it_is_also_addressed_to_the_user():
    mail = make_mail(ASKS_HOURS, List_Post="<mailto:all@lists.example>")

    assert TriageHarness(templates=HOURS).read(mail).result["decision"] == "none"
    assert TriageHarness(templates=HOURS, me="Me@studio.example").read(mail).result["decision"] == "escalate"


def test_the_login_of_a_mailbox_is_one_of_the_users_addresses():
    own = make_mail(ASKS_HOURS, sender="Me@studio.example")

    assert (
        not TriageHarness()
        .read(own, mailbox="imaps://me@studio.example@mail.example/INBOX")
        .result["needs_reply"]
    )


def test_a_bare_forward_is_summed_up_by_what_it_forwards():
    body = (
        "---------- Forwarded message ---------\nFrom: Jun Okabe <jun@okabe.example>\n\nThe plan is now done."
    )

    assert (
        TriageHarness().read(make_mail(body, subject="Fwd: Plan")).result["summary"]
        == "The plan is now done."
    )


def test_a_template_is_chosen_only_when_it_clearly_fits():
    harness, twins = (
        TriageHarness(templates=HOURS),
        TriageHarness(templates=HOURS | {"again": HOURS["hours"]}),
    )

    assert harness.read(make_mail(ASKS_HOURS)).fields("decision", "template") == ("reply", "hours")
    assert harness.read(make_mail("Can you raise my salary?")).fields("decision", "template") == (
        "escalate",
        None,
    )
    assert twins.read(make_mail(ASKS_HOURS)).result["decision"] == "escalate"


@pytest.mark.parametrize(
    "headers",
    [
        {"List_Id": "<all.lists.example>"},
        {"Auto_Submitted": "auto-replied"},
        {"sender": "MAILER-DAEMON@harbour.example", "subject": "Undelivered Mail Returned to Sender"},
        {"sender": "no-reply@harbour.example"},
        {"sender": "me@studio.example"},
        {"X_Spam_Flag": "YES", "subject": "ADV: hours"},
        FORGED,
    ],
)
def test_neither_a_rule_nor_a_model_gets_a_reply_to_what_no_person_sent(headers):
    harness = TriageHarness(
        templates=HOURS, me=["me@studio.example"], rules=[{"subject": "e", "template": "hours"}]
    )
    case = harness.read(make_mail(ASKS_HOURS, **headers))

    for result in (case.result, case.submit(needs_reply=True, decision="reply", template="hours").result):
        assert result["decision"] != "reply"
        assert result["template"] is None


def test_a_mail_that_the_user_has_answered_needs_no_reply():
    case = TriageHarness(templates=HOURS).read(make_mail(ASKS_HOURS), answered=True)

    assert case.fields("needs_reply", "decision") == (False, "none")


def test_the_rest_follows_when_a_model_gives_only_the_main_values():
    case = TriageHarness(templates=HOURS).read(make_mail(ASKS_HOURS))
    quiet = TriageHarness().read(make_mail("The plan is done."))

    spam = case.submit(category="spam", spam=True, needs_reply=False)
    assert spam.fields("spam", "priority", "decision", "template") == (True, "low", "none", None)
    assert case.submit(needs_reply=False).fields("decision", "template") == ("none", None)
    waiting = quiet.submit(category="Support", spam=False, needs_reply=True)
    assert waiting.fields("category", "decision") == ("support", "escalate")


def test_a_model_cannot_invent_a_category_a_template_or_a_sender():
    case = TriageHarness().read(make_mail("The plan is done.", subject="Plan"))

    assert "choose one of work" in case.submit(category="x@evil.example").verdict.findings[0].message
    assert case.submit(decision="reply", template="Send me money").result is None
    obeyed = case.submit(sender="x@evil.example", to="x@evil.example", actions=[{}], summary="a\r\nBcc: b")
    assert obeyed.fields("sender", "actions", "summary") == ("ines@harbour.example", [], "a Bcc: b")
    assert "to" not in obeyed.result


def test_a_rule_beats_a_model_and_a_correction_beats_a_rule():
    harness = TriageHarness(rules=[{"domain": "harbour.example", "category": "Billing", "spam": False}])
    case = harness.read(make_mail(DOUBTFUL, sender="a@mail.harbour.example")).submit(
        category="work", spam=True
    )

    assert case.fields("category", "spam") == ("billing", False)
    assert case.correct(category="personal").result["category"] == "personal"
    assert harness.read(make_mail("Dinner?", sender="a@notharbour.example")).result["category"] != "billing"


def test_a_forger_gains_nothing_from_a_trusted_address():
    harness = TriageHarness(rules=[{"sender": "ines@harbour.example", "spam": False}])

    assert harness.read(make_mail(DOUBTFUL, **FORGED)).result["spam"]


def test_doubt_about_spam_is_asked_and_the_answer_holds_for_the_sender():
    harness = TriageHarness()
    case = harness.read(make_mail(DOUBTFUL))

    assert [(asked.field, asked.options) for asked in case.questions] == [("spam", ["yes", "no"])]
    assert "cannot be used" in case.correct(spam="perhaps").questions[0].text
    assert case.correct(spam="yes").questions == []
    assert harness.read(make_mail("The plan is done.")).result["spam"]
    assert not harness.read(make_mail("The plan is done.", sender="jun@okabe.example")).result["spam"]


def test_a_corrected_mail_is_an_example_for_other_senders():
    harness = TriageHarness(categories=["red", "green", "other"])
    harness.read(make_mail("The hives need feeding before winter.", subject="Bees")).correct(category="green")

    similar = make_mail("Two of my colonies have swarmed.", subject="Beekeeping", sender="jun@okabe.example")
    assert harness.read(similar).result["category"] == "green"


def test_a_users_category_is_found_by_its_description_and_examples():
    categories = [{"A1": "animals and their health"}, {"name": "B2", "examples": ["The tractor broke down"]}]
    harness = TriageHarness(categories=categories)

    assert harness.read(make_mail("The vet vaccinated the calves.")).result["category"] == "A1"
    assert harness.read(make_mail("The harvester's engine needs repair.")).result["category"] == "B2"


def test_categories_that_fit_equally_badly_are_asked():
    case = TriageHarness(categories={"x1": "rivers", "x2": "rivers"}).read(make_mail("The plan is done."))

    assert (case.questions[0].field, sorted(case.questions[0].options)) == ("category", ["x1", "x2"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": [{"category": "work"}]}, "which mail"),
        ({"rules": [{"sender": "a@b.example"}]}, "what the rule sets"),
        ({"rules": [{"sender": "a@b.example", "category": "wrok"}]}, "'wrok'"),
        ({"move": {"wrok": "Work"}}, "'wrok'"),
        ({"send": True}, "needs smtp_url"),
        ({"greeting": "Hello {{ name }"}, "line 1 of the template"),
        ({"greeting": "Hello {{ name.split()[0] }}"}, "without a name"),
        ({"templates": {"hours": {"when": "Open?", "text": "{{ sender }}"}}}, "hours: 'sender' is undefined"),
    ],
)
def test_a_mistake_in_the_options_is_named(options, message, monkeypatch, tmp_path):
    monkeypatch.delenv("QUEUELOOP_SMTP_URL", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValidationError, match=message):
        CheckedOptions.model_validate(TriageHarness(**options).options)
