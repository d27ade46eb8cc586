"""`jethro align`, `jethro lm` and `jethro moses`."""

import json
import math

import pytest
from toy_language import toy_pairs, write_corpus

SWAPPED = "La kato granda vidas la hundo.", "The big cat sees the dog."
LINKS = "0-0 1-2 2-1 3-3 4-4 5-5 6-6"


def test_align_prints_a_line_for_every_pair(run, tmp_path):
    write_corpus(tmp_path / "text", [SWAPPED, ("La kato.", ""), ("a " * 256, "b"), *toy_pairs(200)])
    status, out, log = run("align", "text", "--from", "eo", "--to", "en")
    assert (status, out.split("\n")[:3], out.count("\n")) == (0, [LINKS, "", ""], 203)
    assert "text.eo:3" in log


def test_a_models_aligner_links_a_single_new_pair(run, model, tmp_path):
    write_corpus(tmp_path / "text", [SWAPPED])
    record = json.loads(run("align", "text", "--model", model.folder, "--jsonl")[1])
    linked = [(record["source"][i], record["target"][j]) for i, j in record["links"]]
    assert linked[:3] == [("La", "The"), ("kato", "cat"), ("granda", "big")]
    assert run("align", "text", "--model", model.folder, "--from", "en", "--to", "eo")[0] == 2


def test_a_language_model_is_written_and_scores_text(run, tmp_path):
    (tmp_path / "train").write_text("a b <s>\n\nb a\n" * 3)
    (tmp_path / "test").write_text("\ufeffa <s>\r\n\nnew b", encoding="utf-8")
    assert run("lm", "train", "train", "--order", 2, "--out", "lm.arpa.gz") == (0, "", "")

    report = json.loads(run("lm", "score", "lm.arpa.gz", "test", "--json")[1])
    lines = [float(line) for line in run("lm", "score", "lm.arpa.gz", "test", "--lines")[1].split()]
    assert (report["tokens"], report["unknown"], len(lines)) == (7, 1, 3)
    assert math.log10(report["perplexity"]) == pytest.approx(-sum(lines) / 7, abs=1e-5)
    assert report["perplexity_without_unknown"] < report["perplexity"]


def test_a_raw_text_model_goes_out_to_moses_format_and_back(run, model):
    assert run("moses", "export", model.folder, "--out", "out")[0] == 0
    assert (
        run(*["moses", "import", "out/moses.ini", "--from", "eo", "--to", "en", "--out", "m"])[0]
        == 0
    )
    assert "Imported from Moses" in run("info", "m")[1]

    words = run("moses", "tokenize", model.folder, stdin=SWAPPED[0].encode())[1]
    listed = run("translate", "m", "--nbest", 2, "--moses", stdin=words.encode() * 2)[1]
    fields = [line.split(" ||| ") for line in listed.splitlines()]
    assert [number for number, *_ in fields] == ["0", "0", "1", "1"]
    assert (
        run("moses", "detokenize", model.folder, stdin=fields[0][1].encode())[1]
        == f"{SWAPPED[1]}\n"
    )
