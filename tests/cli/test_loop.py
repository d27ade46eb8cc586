import json

import pytest

LINE = "La zebro vidas la kato."


def test_learning_listing_and_forgetting(run, copy, tmp_path):
    (tmp_path / "new.tsv").write_text(f"{LINE}\tThe zebra sees the cat.\n")
    assert run("learn", "copy", "new.tsv", "--pair", "Saluton", "Hello")[0] == 0
    _, out, _ = run(
        "translate", "copy", "--system", "phrase", stdin=b"La muso amas la zebro.\nSaluton\n"
    )
    assert out == "The mouse likes the zebra.\nHello\n"
    assert run("forget", "copy", LINE)[0] == 0
    assert json.loads(run("learn", "copy", "--list")[1]) == {"source": "Saluton", "target": "Hello"}
    status, _, error = run("forget", "copy", LINE)
    assert (status, "1 had not been taught" in error) == (1, True)
    assert run("forget", "copy", "--all")[0] == 0
    assert not copy.taught


def test_a_glossary_is_given_or_stored(run, copy, tmp_path):
    (tmp_path / "terms.csv").write_text("kato,lynx\nzebro,\n", encoding="utf-16")
    command, given = (
        ("translate", "copy", "--system", "phrase"),
        ("terms.csv", "--encoding", "utf-16"),
    )
    (tmp_path / "in.txt").write_text(LINE, encoding="utf-16")
    assert run(*command, "in.txt", "--glossary", *given)[1] == "The zebro sees the lynx.\n"
    assert run("glossary", "copy", *given)[0] == 0
    assert json.loads(run("glossary", "copy")[1].splitlines()[0]) == {
        "source": "kato",
        "targets": ["lynx"],
    }
    result = json.loads(run(*command, "--jsonl", stdin=LINE.encode())[1])
    assert [(w["text"], w["confidence"]) for w in result["words"]][4] == ("lynx", 1)
    assert (
        run("complete", "copy", LINE, "A zebro s", "--system", "phrase")[1]
        == "A zebro sees the lynx.\n"
    )
    assert run("glossary", "copy", "--clear")[0] == 0
    assert not copy.glossary


def test_explain_prints_text_that_no_terminal_obeys_and_writes_files(run, copy, tmp_path):
    status, out, _ = run("explain", "copy", "La kato [red] \x1b[2J vidas.", "--system", "phrase")
    assert (status, "\x1b" in out, "[red]" in out) == (0, False, True)
    assert all(title in out for title in ("Derivation", "language_model", "train.eo:"))
    assert (
        run("explain", "copy", LINE, "--system", "phrase", "--html", "a.html", "--png", "a.png")[0]
        == 0
    )
    assert "zebro" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_info_has_settings_and_curves(run, copy, tmp_path):
    copy.learn("a", "b")
    status, out, _ = run("info", "copy", "--png", "curves.png")
    assert status == 0
    assert all(
        each in out for each in ("Taught pairs: 1", "hidden_size=24", "distortion_limit=6", "█")
    )
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "copy"], "Name a corpus"),
        (["forget", "copy"], "--all"),
        (["translate", "copy", "--glossary", "none.csv"], "none.csv: no such file"),
        (["serve", "copy", "--system", "none"], "has no system"),
        (["explain", "copy", "a" * 5001], "limit is 5,000"),
    ],
)
def test_mistakes(run, copy, arguments, message):
    status, _, error = run(*arguments)
    assert (status in (1, 2), message in error, "Traceback" in error) == (True, True, False)
