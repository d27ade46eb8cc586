"""What a search is asked: the options of a call, and the sentences of one batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from jethro.arrays import Offsets
from jethro.corpus.sources import Sources
from jethro.memory.glossary import Glossary
from jethro.memory.lessons import Lessons
from jethro.neural.settings import NO_SWITCHES, Switches
from jethro.smt.alignment.links import Align
from jethro.smt.amendments import AddedRules
from jethro.text.terms import Term

if TYPE_CHECKING:
    from jethro.corpus.typed import Typed
    from jethro.memory.taught import Taught


@dataclass(frozen=True)
class Request:
    threads: int
    # How many translations of each line to list, if any.
    nbest: int | None = None
    switches: Switches = NO_SWITCHES
    # Whether a source that was taught, or that the memory holds, gets its stored translation.
    exact_matches: bool = False
    # Whether a result names the most similar stored pair.
    fuzzy_matches: bool = False
    confidence: bool = False
    # Whether a statistical translation comes with its rules.
    derivations: bool = False
    # Where two have one term, the first wins.
    glossaries: Sequence[Glossary] = ()
    lessons: Lessons = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Task:
    sources: Sources
    terms: Sequence[Sequence[Term]]
    align: Align
    taught: "Taught | None" = None
    # Only a task of one sentence has this.
    typed: "Typed | None" = None

    @cached_property
    def taught_rules(self) -> AddedRules:
        return self.taught.rules_for(self.sources) if self.taught else AddedRules.of_terms([])

    def select(self, rows: Offsets) -> "Task":
        return replace(
            self, sources=self.sources.select(rows), terms=[self.terms[row] for row in rows]
        )
