"""Mending a misread with `encoding`, over several runs."""

from tests.support.model_server import submit


def test_naming_the_encoding_redoes_only_what_was_misread_and_the_batch_keeps_it(project, provider):
    asked = []
    provider.script = lambda call: asked.append(call.text) or submit({"team": "tech"})
    project.job()
    project.write("in/rows.csv", "text\nplain row\nJiří píše\n".encode("cp852"))
    project.write("in/note.txt", "Příliš drahé".encode("cp852"))
    project.write("in/unicode.txt", "Děkuji")

    assert "--encoding" in project.run(provider, source="in").stderr
    asked.clear()
    project.run(provider, "--encoding", "IBM852", source="in")
    project.run(provider, source="in")

    assert sorted(("Příliš drahé" in text, "Jiří píše" in text) for text in asked) == [
        (False, True),
        (True, False),
    ]
    results = project.results()
    assert [row["source"] for row in results] == ["note.txt", "rows.csv:1", "rows.csv:2", "unicode.txt"]
    assert results[2]["input"] == {"text": "Jiří píše"}
