import io
import json
import zipfile
from decimal import Decimal

import pytest
from structlog.testing import capture_logs

from queueloop.api.exports import Destination, export
from queueloop.errors import UsageError
from queueloop.ingest.search_index import index_builder
from queueloop.ingest.search_index.index_builder import build_index, check_search_sources
from queueloop.tools.search.index import SearchIndex
from tests.support.mails import mail, mbox
from tests.support.model_server import submit
from tests.support.pages import text_pdf
from tests.support.parquet import parquet_bytes


@pytest.fixture
def build(standing_worker, tmp_path):
    def build(*paths, exclude=()):
        content, digest = build_index(standing_worker, [str(each) for each in paths], exclude=exclude)
        (path := tmp_path / f"{digest}.sqlite").write_bytes(content)
        return SearchIndex(path), digest

    return build


def sources(index, query):
    return sorted(passage.source for passage in index.search(query, limit=20))


async def test_a_folder_is_indexed_and_what_is_not_is_a_gap(project, build):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("inner.txt", "A heron nests here.")
    files = {
        "a/report.pdf": text_pdf(["A heron was seen."]),
        "box.mbox": mbox(mail("The heron is back.", files={"map.pdf": text_pdf(["Map"])})),
        "old.zip": packed.getvalue(),
        "costs.csv": "bird;cost\nheron;1.234,50\ncrow;0,50\n",
        "broken.pdf": b"%PDF-1.7 nothing",
        "empty.csv": "bird,cost\n",
        "film.txt.part": "heron",
        "long.txt": ("x" * 999 + " ") * 1001,
        "private/secret.txt": "heron",
    }
    for name, content in files.items():
        project.write(f"in/{name}", content)
    with capture_logs() as logs:
        index, _ = build(project.folder / "in", exclude=[project.folder / "in/private"])
    report, message, row, member = sources(index, "herons")
    assert (report, row, member) == ("a/report.pdf", "costs.csv:1", "old.zip/inner.txt")
    assert index.query("SELECT sum(cost) AS s FROM costs", seconds=5) == "s: 1235"
    assert dict(index.gaps()).keys() == {message, "broken.pdf", "empty.csv", "film.txt.part", "long.txt"}
    assert [log["count"] for log in logs if log["event"] == "index_has_gaps"] == [5]


def test_the_digest_goes_by_content_and_a_pdf_is_read_once(project, build, monkeypatch):
    for folder in ("here", "there"):
        project.write(f"{folder}/a.pdf", text_pdf(["The otter swims."]))
    _, digest = build(project.folder / "here")
    monkeypatch.setattr(index_builder, "_READ", "no.such:reader")
    assert build(project.folder / "there")[1] == digest
    project.write("there/more.csv", "animal,legs\notter,4\n")
    assert build(project.folder / "there")[1] != digest


def test_files_of_one_name_in_two_sources_stay_apart(project, build):
    paths = [project.write(f"{year}/sales.csv", f"item,sold\ntea,{year}\n").parent for year in (2023, 2024)]
    index, _ = build(*paths, paths[0])
    assert sources(index, "tea") == ["2024/sales.csv:1", "sales.csv:1"]
    assert index.query("SELECT sum(sold) AS s FROM sales", seconds=5) == "s: 2023"


def test_a_batch_and_its_export_give_the_same_index(rig, build, tmp_path):
    rig.run(
        lambda call: submit({"team": "billing"}),
        [{"text": "refund", "fee": "0.1", "status": "open"}, {"text": "invoice", "fee": "0.2"}],
    )
    export(rig.session, rig.summary, Destination(tmp_path / "out"))
    index, digest = build(rig.batch)
    assert sources(index, "refund") == [f"{rig.batch}/rows.jsonl:1"]
    assert build(tmp_path / "out")[1] == digest
    for each in (index, build(rig.batch, tmp_path / "out")[0]):
        sql = "SELECT team, status, max(input_status) AS was, sum(fee) AS fees FROM job"
        assert each.query(sql, seconds=5) == "team: billing, status: completed, was: open, fees: 0.3"


def test_exported_invoices_are_summed_without_duplicates_and_doubts(project, build):
    def line(source, status="completed", **fields):
        result = {"document_type": "invoice", "total": "1.250", "lines": [{"amount": "0.10"}] * 3}
        result |= {"found_at": {"total": {"page": 1}}, "duplicate_of": None} | fields
        return json.dumps({"id": source, "source": source, "status": status, "result": result}) + "\n"

    lines = [
        line("a.pdf"),
        line("b.pdf"),
        line("copy.pdf", duplicate_of={"source": "a.pdf"}),
        line("quote.pdf", document_type="quote"),
        line("blurred.pdf", "needs_review"),
    ]
    out = project.write("march/results.jsonl", "".join(lines)).parent
    for name in ("results.csv", "bills.csv", "report.html"):
        project.write(f"march/{name}", "vendor,total\nAcme,1.25\n")
    index, _ = build(out)
    assert index.query("SELECT sum(total) AS s FROM invoices", seconds=5) == "s: 2.5"
    assert index.query("SELECT sum(amount) AS s FROM invoices_lines", seconds=5) == "s: 0.6"
    assert list(dict(index.gaps())) == ["march/copy.pdf", "march/quote.pdf", "march/blurred.pdf"]
    assert "found_at" not in index.tables() and not sources(index, "Acme")
    assert sources(build(out / "results.csv")[0], "Acme") == ["results.csv:1"]


def test_sources_that_hold_nothing_are_refused(project, build):
    check_search_sources(["some-batch", str(project.folder)])
    for paths in ([], [""], ["no/such/folder"]):
        with pytest.raises(UsageError):
            check_search_sources(paths)
    with pytest.raises(UsageError, match=r"no folder, file or batch of that name\. The"):
        build("some-batch")
    with pytest.raises(UsageError, match=r"(?s)nothing to search.*empty\.txt: The file is empty"):
        build(project.write("in/empty.txt", "").parent)


def test_a_parquet_decimal_is_a_number_whatever_its_digits(project, build):
    index, _ = build(project.write("t.parquet", parquet_bytes({"kg": [Decimal("1.234"), Decimal("2.500")]})))
    assert index.query("SELECT sum(kg) AS s FROM t_parquet", seconds=5) == "s: 3.734"
