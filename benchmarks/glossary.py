"""Term accuracy, BLEU and speed with glossaries that are mined from a model's training text.

    python benchmarks/glossary.py MODEL TEST --name pydocs [--system phrase ...] [--speed]

MODEL translates from Chinese, and has `phrase`.
"""

import argparse
import random
import re
import statistics
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import rjieba
from measuring import save, timed
from tables import markdown, update_docs

import jethro
from jethro.advice.stop_words import find_stop_words
from jethro.corpus.pairs import Pair
from jethro.corpus.prepared import PreparedCorpus
from jethro.corpus.reading import read_corpus
from jethro.evaluation.scores import bleu
from jethro.smt.rules.lexicon import Lexicon

TERMS, MANY = 300, 100_000
# A term's forms share a stem. Each has this share of its links, and together they have the second.
_STEM, _FORM_SHARE, _TERM_SHARE = 4, 0.05, 0.8
_HAN_WORD = re.compile(r"[\u4e00-\u9fff]{2,}")
_CODE = re.compile(r"``.*?``|`.*?`")
_REPEATS = 5

Terms = dict[str, list[str]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--system", action="append")
    parser.add_argument("--name", help="under which to save the figures")
    parser.add_argument("--speed", action="store_true", help="time the first system too")
    options = parser.parse_args()
    model = jethro.load(options.model)
    test, terms = read_corpus(options.test, "zh", "en"), mined(model)
    rows = [measure(model, system, test, terms) for system in options.system or model.systems]
    if options.speed:
        rows[0] |= speeds(model, rows[0]["system"], [pair.source for pair in test], terms)
    if options.name:
        save(f"glossary-{options.name}", {"rows": rows})
        update_docs()
    print(markdown(rows))


def mined(model: jethro.Model) -> Terms:
    """The commonest Chinese words that nearly always become one English content word."""
    stages = model.manifest.systems["phrase"].stages
    corpus = PreparedCorpus.load(model.store.open(stages["corpus"]))
    lexicon = Lexicon.load(model.store.open(stages["rules"]) / "lexicon")
    spellings = [*map(corpus.target_codec.plain, corpus.target_vocabulary.words)]
    stop_words = find_stop_words(corpus.train.target, spellings, "en")
    links: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, target, count in zip(lexicon.source, lexicon.target, lexicon.counts, strict=True):
        word = corpus.target_codec.plain(corpus.target_vocabulary.word(target))
        links[corpus.source_vocabulary.word(source)][word] += count
    terms = {}
    for source, counts in links.items():
        [(best, _)] = counts.most_common(1)
        forms = [
            form
            for form, count in counts.most_common()
            if form[:_STEM] == best[:_STEM] and count >= _FORM_SHARE * counts.total()
        ]
        is_steady = sum(map(counts.get, forms)) >= _TERM_SHARE * counts.total()
        if is_steady and _HAN_WORD.fullmatch(source) and best.isalpha() and best not in stop_words:
            terms[source] = forms
    return dict([*terms.items()][:TERMS])


def measure(model: jethro.Model, system: str, test: list[Pair], terms: Terms) -> dict[str, object]:
    sources, references = [pair.source for pair in test], [pair.target for pair in test]
    tokenized = model.manifest.tokenized

    def translate(glossary: Terms | None) -> list[str]:
        found = model.translate(sources, system=system, glossary=glossary, exact_matches=False)
        return [each.text for each in found]

    def score(outputs: list[str]) -> float:
        return round(bleu(outputs, [references], language="en", tokenized=tokenized), 2)

    plain, guided = translate(None), translate(terms)
    # No model knows these words. Put back, they show whether each stood in the right place.
    strange = {source: [f"zq{forms[0]}"] for source, forms in terms.items()}
    restored = [re.sub(r"\b[zZ]q", "", line) for line in translate(strange)]
    first_forms = {source: forms[:1] for source, forms in terms.items()}
    return {
        "system": system,
        "terms written, without": accuracy(sources, plain, terms, tokenized),
        "with the glossary": accuracy(sources, guided, terms, tokenized),
        "BLEU without": score(plain),
        "BLEU with": score(guided),
        "with one form a term": score(translate(first_forms)),
        "with that form disguised": score(restored),
    }


def accuracy(sources: list[str], outputs: list[str], terms: Terms, tokenized: bool) -> str:
    """A term occurs where it is a word of the source. Code is not translated, and is left out."""
    written = owed = 0
    for source, output in zip(sources, outputs, strict=True):
        words = Counter(re.findall(r"\w+", output.lower()))
        own = source.split() if tokenized else rjieba.cut(_CODE.sub(" ", source))
        # Two terms can share a form, so the one with fewer to choose from goes first.
        for term in sorted(filter(terms.__contains__, own), key=lambda term: len(terms[term])):
            owed += 1
            if form := next((form for form in terms[term] if words[form]), None):
                words[form] -= 1
                written += 1
    return f"{written} of {owed}"


def speeds(model: jethro.Model, system: str, lines: list[str], terms: Terms) -> dict[str, object]:
    """The other terms are two of the text's words joined, so many of them start to match."""
    words = sorted({word for line in lines for word in re.findall(r"[\u4e00-\u9fff]{2}", line)})
    joined = [
        "".join(pair)
        for pair in random.Random(0).sample([*product(words[::2], repeat=2)], MANY - TERMS)
    ]
    rows = [(s, form) for s, forms in terms.items() for form in forms] + [
        (s, "term") for s in joined
    ]
    with TemporaryDirectory() as folder:
        path = Path(folder, "terms.csv")
        path.write_text("".join(f"{source},{form}\n" for source, form in rows), encoding="utf-8")
        reading = timed(model.translate, lines[:1], system=system, glossary=path)
        glossaries = None, model.read_glossary(terms), path
        passes = [
            [
                timed(model.translate, lines, system=system, glossary=each, exact_matches=False)
                for each in glossaries
            ]
            for _ in range(_REPEATS)
        ]
    few, many = (statistics.median(each[at] / each[0] for each in passes) - 1 for at in (1, 2))
    return {
        "300 terms add to translating": f"{few:z.0%}",
        "100,000 terms add": f"{many:z.0%}",
        "seconds to read them": round(reading, 1),
    }


if __name__ == "__main__":
    main()
