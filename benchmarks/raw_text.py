"""Raw text in and out: quality with and without masks, and what survives of the markup.

    python benchmarks/raw_text.py DATA --work WORK --cases CASES.jsonl

Exact matches are off throughout. A stopped run resumes from WORK.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from measuring import save, show_progress
from peers import Row
from tables import markdown

import jethro
from jethro.corpus.lines import read_lines
from jethro.evaluation.scores import score_systems

# The corpus, its languages and the part that is scored. Without `dev`, training holds some out.
_TASKS = {
    "zh-en": ("pydocs", "zh", "en", "dev", "test"),
    "en-zh": ("pydocs", "en", "zh", "dev", "test"),
    "es-gn": ("es-gn", "es", "gn", None, "dev"),
}
# Not the tokeniser's own patterns, which could then not be found wanting.
_MARKUP = re.compile(r"``.+?``|:[\w:+.-]+:`[^`]+`")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the corpora")
    parser.add_argument("--work", type=Path, required=True, help="where the models go")
    parser.add_argument("--cases", type=Path, help="Chinese lines, with what each has to `keep`")
    parser.add_argument("--tasks", nargs="+", choices=_TASKS, default=list(_TASKS))
    parser.add_argument("--minutes", type=float, default=7)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    show_progress()
    for task in options.tasks:
        rows = list(table(task, options))
        settings = {"minutes allowed": options.minutes, "threads used": options.threads}
        save(f"raw-{task}", {"rows": rows} | settings)
        print(f"{task}\n{markdown(rows)}\n", flush=True)


def table(task: str, options: argparse.Namespace) -> Iterator[Row]:
    corpus, source, target, dev, part = _TASKS[task]
    data = options.data / corpus
    lines, references = (read_lines(data / f"{part}.{side}") for side in (source, target))
    for system, masks in [("phrase", False), ("phrase", True), ("rnnsearch+advice", True)]:
        model = jethro.train(
            data / "train",
            dev=dev and data / dev,
            source=source,
            target=target,
            out=options.work / f"{task}-{'masks' if masks else 'words'}",
            systems=system,
            minutes=options.minutes,
            config={"corpus": {"masks": masks}},
            threads=options.threads,
        )
        how = {"system": system, "exact_matches": False, "threads": options.threads}
        results = model.translate(lines, **how)
        outputs = {system: [each.text for each in results]}
        score = score_systems(outputs, [references], language=target, tokenized=False)
        row: Row = {
            "system": system if masks else f"{system} without masks",
            f"{part} BLEU": round(score.systems[system].bleu, 2),
            f"{part} chrF": round(score.systems[system].chrf, 2),
        }
        if corpus == "pydocs":
            row |= _survival(lines, results)
        if options.cases and source == "zh":
            cases = [json.loads(line) for line in read_lines(options.cases)]
            together = model.translate([case["source"] for case in cases], **how)
            held = sum(
                _holds(case, result.text)
                and result.text == model.translate([case["source"]], **how)[0].text
                for case, result in zip(cases, together, strict=True)
            )
            row["cases that hold"] = f"{held} of {len(cases)}"
        yield row


def _survival(lines: list[str], results: list[jethro.Translation]) -> Row:
    total = kept = repaired = 0
    for line, result in zip(lines, results, strict=True):
        spans = Counter(_MARKUP.findall(line))
        total += spans.total()
        kept += sum(n for span, n in spans.items() if result.text.count(span) == line.count(span))
        repaired += sum(word.repaired and word.text in spans for word in result.words)
    return {"code spans and roles kept": f"{kept} of {total}", "of those, by repair": repaired}


def _holds(case: dict[str, str], text: str) -> bool:
    source = case["source"]

    def margins(line: str) -> tuple[int, int]:
        return len(line) - len(line.lstrip()), len(line) - len(line.rstrip())

    return (
        all(text.count(each) == source.count(each) for each in case["keep"])
        and "\n" not in text
        and bool(text.strip()) == bool(source.strip())
        and margins(text) == margins(source)
        and all(len([*run]) < 3 for _, run in groupby(text.split()))
    )


if __name__ == "__main__":
    main()
