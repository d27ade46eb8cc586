"""The files that the docs' examples name, filled with a few lines of made-up interface text."""

import random
import shutil
from itertools import product

from toy_language import QUICK

import jethro

LANGUAGES = ["zh", "de", "en"]
VERBS = [("打开", "Öffne", "Open"), ("关闭", "Schließe", "Close"), ("保存", "Speichere", "Save")]
ARTICLES = [("一个", "ein", "a"), ("这个", "dieses", "this"), ("每个", "jedes", "every")]
ADJECTIVES = [("新的", "neues", "new"), ("小的", "kleines", "small"), ("大的", "großes", "large")]
NOUNS = [
    ("终端", "Terminal", "terminal"),
    ("窗口", "Fenster", "window"),
    ("文档", "Dokument", "document"),
    ("列表", "Verzeichnis", "list"),
    ("菜单", "Menü", "menu"),
]
ASKED = (
    "请问 这 附近 有 车站 吗 ？",
    "Gibt es hier einen Bahnhof ?",
    "Is there a station near here ?",
)
SOURCE = "打开一个新的终端"
# What every run of `train` in an example is given.
TINY = QUICK | {"trainer": QUICK["trainer"] | {"max_epochs": 1}, "tuning": {"max_rounds": 1}}


def write_example_files(folder):
    rows = [
        [" ".join(words) for words in zip(*parts, strict=True)]
        for parts in product(VERBS, ARTICLES, ADJECTIVES, NOUNS)
    ]
    random.Random(0).shuffle(rows)
    parts = {"test": rows[:10], "new": rows[10:15], "dev": rows[15:30]}
    parts["train"] = rows[30:] + [ASKED] * 3
    files = {}
    for (name, part), (column, language) in product(parts.items(), enumerate(LANGUAGES)):
        text = "".join(f"{row[column]}\n" for row in part)
        files[f"data/{name}.tok.{language}"] = text.lower()
        files[f"data/{name}.{language}"] = text.replace(" ", "") if language == "zh" else text
    train, test, new = (
        [(zh.replace(" ", ""), en) for zh, _, en in parts[name]]
        for name in ["train", "test", "new"]
    )
    files |= {
        "train.de": files["data/train.de"],
        "train.en": files["data/train.en"],
        "input.zh": files["data/test.zh"],
        "memory.tmx": _tmx(train),
        "corrections.tmx": _tmx(new),
        "finished.xlf": _xliff(test),
        "reviewed.xlf": _xliff(new),
        "job.xlf": _xliff([(zh, "") for zh, _ in new]),
        "locale/zh_CN/LC_MESSAGES/app.po": _po([(en, zh) for zh, en in new]),
        "messages.po": _po([(SOURCE, "")]),
        "page.html": f"<p>{SOURCE}</p>\n",
        "terms.csv": "zh,en\n终端,console\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")

    options = {"source": "zh", "target": "en", "config": TINY, "threads": 1}
    model = jethro.train(
        folder / "data/train", out=folder / "model", systems="rnnsearch+advice", **options
    )
    model.export_moses(folder / "work")
    shutil.copytree(model.folder, folder / "other-model")


def _tmx(pairs):
    units = "".join(
        f'<tu><tuv xml:lang="zh"><seg>{zh}</seg></tuv><tuv xml:lang="en"><seg>{en}</seg></tuv></tu>'
        for zh, en in pairs
    )
    return f'<tmx version="1.4"><header srclang="zh"/><body>{units}</body></tmx>'


def _xliff(pairs):
    units = "".join(
        f'<trans-unit id="{number}"><source>{zh}</source><target>{en}</target></trans-unit>'
        for number, (zh, en) in enumerate(pairs)
    )
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file source-language="zh" target-language="en"><body>{units}</body></file></xliff>'
    )


def _po(pairs):
    return "\n".join(f'msgid "{original}"\nmsgstr "{text}"\n' for original, text in pairs)
