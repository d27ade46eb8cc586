import pytest

from jethro.text.languages import best_matches


@pytest.mark.parametrize(
    ("language", "codes", "expected"),
    [
        ("en", "de EN-US", "EN-US"),
        ("en-US", "en en-GB", "en"),
        ("en-US", "en-GB", ""),
        ("zh", "zh-CN zh zh-TW", "zh"),
        ("zh", "zh-CN zh-TW", "zh-CN zh-TW"),
        ("zh_Hans", "zh-CN zh-TW zh", "zh-CN"),
        ("zh-TW", "zh-Hans zh-Hant", "zh-Hant"),
        ("zh-CN", "zh-Hans-CN zh-Hans", "zh-Hans-CN"),
        ("zh-CN", "zh-CHT zh-CHS", "zh-CHS"),
        ("zh-HK", "zh-TW", ""),
        ("zh", "yue cmn", "cmn"),
        ("de", "ger de_DE.UTF-8", "ger de_DE.UTF-8"),
        ("he", "iw", "iw"),
        ("sr-Latn", "sr_RS sr_RS@latin", "sr_RS@latin"),
        ("es-419", "es-ES es", "es"),
        ("source", "source target", "source"),
        ("en", "english ent", ""),
    ],
)
def test_best_matches(language, codes, expected):
    assert [codes.split()[at] for at in best_matches(language, codes.split())] == expected.split()
