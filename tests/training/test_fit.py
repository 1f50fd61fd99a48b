import json

import yaml
from click.testing import CliRunner

from tests.builtin.invoices.harness import invoice
from training import fit
from training.examples import FIELDS, invented_examples
from training.softmax import fit_weights


def test_fitted_weights_find_the_total_of_documents_that_they_have_not_seen():
    examples = [one for one in invented_examples(90) if one.field == "total"]

    weights = fit_weights(examples[:60])

    assert sum(fit.predict(one, weights).is_right for one in examples[60:]) >= 25
    assert sum(fit.predict(one, {}).probability > 0.8 for one in examples[60:]) == 0


def test_the_command_writes_weights_and_thresholds_from_a_labelled_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "written_examples", list)
    (folder := tmp_path / "bills").mkdir()
    with (tmp_path / "bills.truth.jsonl").open("w") as truth:
        for name in ("Alder Ltd", "Birch Ltd"):
            (folder / f"{name}.txt").write_text(invoice(vendor=name), "utf-8")
            print(json.dumps({"file": f"{name}.txt", "source": name, "expect": {"vendor": name}}), file=truth)
    out = tmp_path / "weights.yaml"

    done = CliRunner().invoke(fit.main, [str(folder), "--invented=30", f"--cache={tmp_path}", f"--out={out}"])

    fitted = yaml.safe_load(out.read_text("utf-8"))
    assert "vendor: 2 of 2 right" in done.output
    assert (tuple(fitted["fields"]), set(fitted["thresholds"])) == (FIELDS, {"sheet", "slip"})
