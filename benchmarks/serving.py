"""The server under 32 clients that teach as they go, beside the command's own speed.

    python benchmarks/serving.py MODEL TEST LESSONS --work WORK --name pydocs [--system phrase ...]

The clients translate TEST a line at a time, and teach pairs of LESSONS to a copy of MODEL.
"""

import argparse
import asyncio
import json
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path

import numpy as np
from measuring import JETHRO, run, save
from tables import markdown, update_docs

import jethro
from jethro.corpus.pairs import Pair
from jethro.corpus.reading import read_corpus

CLIENTS, WEBLATE_BATCH, LONE_SENTENCES = 32, 20, 50
# A client teaches once in this many translations.
TEACHING_PERIOD = 20
# Tags lie far apart, since a network without masks can get a digit wrong.
_TAGS, _TAG_STEP = range(1_000_000, 10_000_000), 104_729


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "test", "lessons"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--work", type=Path, required=True, help="where the copy goes")
    parser.add_argument("--system", action="append")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--name", help="under which to save the figures")
    options = parser.parse_args()
    model = jethro.load(options.model)
    languages = {"source": model.manifest.source, "target": model.manifest.target}
    test, lessons = (read_corpus(each, **languages) for each in (options.test, options.lessons))
    rows = []
    for system in options.system or [model.default_system]:
        shutil.rmtree(copy := options.work / "served", ignore_errors=True)
        shutil.copytree(options.model, copy)
        with server(copy, system) as port:
            load = Load(port, languages, [pair.source for pair in test], lessons)
            figures = asyncio.run(load.measure(options.seconds))
        speed = command_speed(copy, system, load.lines, options.work)
        share = f"{figures['lines a second'] / speed:.0%}"
        rows.append({"system": system} | figures | {"the command's": round(speed), "share": share})
    if options.name:
        save(f"serving-{options.name}", {"rows": rows, "seconds": options.seconds})
        update_docs()
    print(markdown(rows))


@contextmanager
def server(folder: Path, system: str) -> Iterator[int]:
    command = [JETHRO, "serve", folder, "--system", system, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield int(process.stderr.readline().rpartition(":")[2])
        finally:
            process.terminate()


def command_speed(folder: Path, system: str, lines: list[str], work: Path) -> float:
    """With all that was taught, and without the time that it takes to start."""
    seconds = []
    for part in lines[:1], lines:
        (text := work / "lines.txt").write_text(
            "".join(f"{tagged(x, n)}\n" for n, x in enumerate(part))
        )
        seconds.append(run(JETHRO, "translate", folder, text, "--system", system).seconds)
    return (len(lines) - 1) / (seconds[1] - seconds[0])


def tagged(line: str, number: int) -> str:
    """A number comes through translation, and so tells whose reply it is."""
    return f"{_TAGS[number * _TAG_STEP % len(_TAGS)]} {line}"


class Client:
    """Bare HTTP on one connection, since a full client would take a core from the server."""

    def __init__(self, streams: tuple, languages: dict[str, str], statuses: Counter[int]) -> None:
        (self._reader, self._writer), self._languages, self._statuses = streams, languages, statuses

    async def post(self, path: str, **fields: object) -> tuple[dict, float]:
        body, started = json.dumps(self._languages | fields).encode(), time.perf_counter()
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        self._writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        status, *headers = (await self._reader.readuntil(b"\r\n\r\n")).decode().lower().splitlines()
        [length] = (int(each.split()[1]) for each in headers if each.startswith("content-length"))
        reply = json.loads(await self._reader.readexactly(length))
        self._statuses[int(status.split()[1])] += 1
        return reply, time.perf_counter() - started


class Load:
    def __init__(self, port: int, languages: dict, lines: list[str], lessons: list[Pair]) -> None:
        self.lines, self._port, self._languages = lines, port, languages
        self._lessons, self._numbers = cycle(lessons), count()
        self._statuses, self._latencies = Counter[int](), list[float]()
        self._tags, self._untagged, self._mixed_up = set[str](), 0, 0

    async def measure(self, seconds: float) -> dict[str, object]:
        client = await self._connect()
        lone = [
            (await client.post("/translate", q=line))[1] for line in self.lines[:LONE_SENTENCES]
        ]
        _, batch = await client.post("/translate", q=self.lines[-WEBLATE_BATCH:])
        started = time.perf_counter()
        await asyncio.gather(*(self._work(started + seconds) for _ in range(CLIENTS)))
        speed = len(self._latencies) / (time.perf_counter() - started)
        return {
            "ms for a lone line: median, most": _milliseconds(lone, 50, 100),
            "seconds for 20 lines": round(batch, 2),
            "ms under load: median, 99th percentile": _milliseconds(self._latencies, 50, 99),
            "replies": self._statuses.total(),
            "not 200": self._statuses.total() - self._statuses[200],
            "without their tag": self._untagged,
            "with another's instead": self._mixed_up,
            "lines a second": round(speed),
        }

    async def _connect(self) -> Client:
        streams = await asyncio.open_connection("127.0.0.1", self._port)
        return Client(streams, self._languages, self._statuses)

    async def _work(self, deadline: float) -> None:
        client = await self._connect()
        while time.perf_counter() < deadline:
            number = next(self._numbers)
            line = tagged(self.lines[number % len(self.lines)], number)
            self._tags.add(tag := line.split()[0])
            reply, seconds = await client.post("/translate", q=line)
            self._latencies.append(seconds)
            if tag not in (text := reply.get("translatedText", "")):
                self._untagged += 1
                self._mixed_up += not self._tags.isdisjoint(text.split())
            if number % TEACHING_PERIOD == 0:
                pair = next(self._lessons)
                await client.post("/suggest", q=pair.source, s=pair.target)


def _milliseconds(seconds: list[float], *percentiles: int) -> list[int]:
    return [round(1000 * each) for each in np.percentile(seconds, percentiles)]


if __name__ == "__main__":
    main()
