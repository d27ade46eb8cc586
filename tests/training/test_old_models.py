import pytest
from old_models import FOLDER, GLOSSARY, TAUGHT, unpack

import jethro
from jethro.cli.info import info
from jethro.training.manifest import FORMAT_VERSION


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), ids="format {}".format)
def old(request, tmp_path):
    return unpack(FOLDER / f"format-{request.param}.tar.xz", tmp_path)


def test_every_system_translates_as_it_did(old):
    folder, expected = old
    model = jethro.load(folder)
    assert model.systems == [*expected]
    for system, texts in expected.items():
        found = model.translate(texts, system=system, threads=1)
        assert len(texts) >= 5
        assert {line: each.text for line, each in zip(texts, found, strict=True)} == texts, system


def test_it_keeps_what_it_was_taught_and_learns_more(old):
    model = jethro.load(old[0])
    assert [(each.source, each.target) for each in model.taught] == TAUGHT
    assert model.glossary.targets == {term: [form] for term, form in GLOSSARY.items()}
    model.learn("La tigro vidas la kato.", "The tiger sees the cat.")
    [result] = model.translate(["La tigro amas la muso."], system="phrase")
    assert result.text == "The tiger likes the rodent."


def test_its_other_files_are_read_too(old, tmp_path, capsys):
    model = jethro.load(old[0])
    [result] = model.translate(["La kato vidas la birdo hodiau."], fuzzy_matches=True)
    assert "vidas la birdo" in result.match.source
    assert model.disambiguate("La kato granda.", (3, 7)).candidates[0].text == "cat"
    assert "The " in repr(model.explain("La hundo amas la kato.", system="hiero", examples=1))
    assert model.export_moses(tmp_path / "moses").exists()
    info(old[0], verify=True)
    assert "Every checksum matches" in capsys.readouterr().out
