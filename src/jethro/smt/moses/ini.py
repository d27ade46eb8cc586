"""The syntax of `moses.ini`: sections of lines, some of which declare features."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from jethro.corpus.lines import read_lines
from jethro.errors import InputError
from jethro.smt.formats.reading import line_error


class Line(NamedTuple):
    path: Path
    number: int
    text: str

    def error(self, problem: str) -> InputError:
        return line_error(self.path, self.number, problem)

    def whole_number(self, text: str, lowest: int, highest: int) -> int:
        try:
            if lowest <= (value := int(text)) <= highest:
                return value
        except ValueError:
            pass
        raise self.error(f"expected a whole number from {lowest} to {highest:,}, not {text!r}")


@dataclass(frozen=True)
class Feature:
    line: Line
    kind: str
    name: str
    options: dict[str, str]

    def file(self) -> Path:
        """A relative path starts at the `moses.ini`, or else here. `.gz` may be left out."""
        if not self.options.get("path"):
            raise self.line.error(f"{self.kind} needs path=")
        name = self.options["path"]
        path = self.line.path.parent / name
        for candidate in (path, Path(f"{path}.gz"), Path(name), Path(f"{name}.gz")):
            if candidate.is_file():
                return candidate
        raise self.line.error(f"there is no file {path}")


@dataclass(frozen=True)
class Ini:
    path: Path
    # Each section's heading, and its lines.
    headings: dict[str, Line]
    sections: dict[str, list[Line]]

    @classmethod
    def read(cls, path: Path) -> Self:
        headings: dict[str, Line] = {}
        sections: defaultdict[str, list[Line]] = defaultdict(list)
        name = None
        for number, text in enumerate(read_lines(path), start=1):
            line = Line(path, number, " ".join(text.partition("#")[0].split()))
            if line.text.startswith("[") and line.text.endswith("]"):
                name = line.text[1:-1].strip()
                headings.setdefault(name, line)
            elif line.text and name is None:
                raise line.error("expected a section of a moses.ini, such as [feature]")
            elif line.text and name is not None:
                sections[name].append(line)
        return cls(path, headings, {name: sections[name] for name in headings})

    def whole_number(self, section: str, default: int, lowest: int, highest: int) -> int:
        lines = self.sections.get(section)
        if lines and len(lines) > 1:
            raise lines[1].error(f"[{section}] takes one value")
        return lines[0].whole_number(lines[0].text, lowest, highest) if lines else default

    def features(self) -> list[Feature]:
        features, unnamed = [], Counter[str]()
        for line in self.sections.get("feature", []):
            kind, *arguments = line.text.split()
            if faulty := [argument for argument in arguments if "=" not in argument]:
                raise line.error(f"expected name=value, not {faulty[0]!r}")
            options = dict(argument.split("=", 1) for argument in arguments)
            if not (name := options.pop("name", "")):
                name = f"{kind}{unnamed[kind]}"
                unnamed[kind] += 1
            features.append(Feature(line, kind, name, options))
        return features

    def weights(self) -> dict[str, tuple[Line, list[float]]]:
        weights: dict[str, tuple[Line, list[float]]] = {}
        for line in self.sections.get("weight", []):
            name, _, text = line.text.partition("=")
            try:
                values = [float(value) for value in text.split()]
            except ValueError:
                values = []
            if not values or not all(math.isfinite(v) and abs(v) < 1e9 for v in values):
                raise line.error("expected a feature's name, = and its weights")
            if name.strip() in weights:
                raise line.error(f"{name.strip()} has weights already")
            weights[name.strip()] = line, values
        return weights
