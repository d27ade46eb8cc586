import signal
import subprocess
import sys

import pytest

import jethro
from jethro import ModelError
from jethro.memory.lessons import FILE_NAME, Lesson, LessonLog

WRITER = """
import itertools, pathlib, sys
from jethro.memory.lessons import Lesson, LessonLog
log = LessonLog(pathlib.Path(sys.argv[1]))
for number in itertools.islice(itertools.count(), int(sys.argv[3])):
    log.append([Lesson(f"{sys.argv[2]} {number}", "long " * 3000)])
    if number % 7 == 0:
        log.rewrite(lambda lessons: lessons.values())
    print(number, flush=True)
"""


def start_writer(folder, name, count):
    command = [sys.executable, "-c", WRITER, folder, name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def targets(log):
    return [lesson.target for lesson in log.read().values()]


def test_a_source_has_one_lesson_and_the_newest_is_last(tmp_path):
    log = LessonLog(tmp_path)
    log.append([Lesson("é b", "1"), Lesson("c", "2")])
    log.append([Lesson("e\u0301  b", "3\u2028\n4")])
    assert targets(log) == targets(LessonLog(tmp_path)) == ["2", "3\u2028\n4"]


def test_a_reader_follows_what_another_adds_and_removes(tmp_path):
    reader, writer = LessonLog(tmp_path), LessonLog(tmp_path)
    assert reader.read() is reader.read()
    writer.append([Lesson("a", "secret")])
    assert targets(reader) == ["secret"]
    assert reader.read() is reader.read()
    writer.rewrite(lambda _: [Lesson("b", "longer than what it replaces")])
    assert targets(reader) == ["longer than what it replaces"]
    assert all(b"secret" not in path.read_bytes() for path in tmp_path.iterdir())
    (tmp_path / FILE_NAME).unlink()
    assert targets(reader) == []


def test_a_line_that_was_cut_off_anywhere_is_as_if_never_written(tmp_path, caplog):
    LessonLog(tmp_path).append([Lesson("a", "1")])
    whole, line = (tmp_path / FILE_NAME).read_bytes(), Lesson("b", "二").line().encode()
    for size in range(1, len(line) - 1):
        (tmp_path / FILE_NAME).write_bytes(whole + line[:size])
        reader = LessonLog(tmp_path)
        assert targets(reader) == ["1"]
        LessonLog(tmp_path).append([Lesson("c", "3")])
        assert targets(reader) == ["1", "3"]
        assert "no whole pair" in caplog.records.pop().message


@pytest.mark.parametrize(
    "saved",
    [
        bytes.rstrip,
        lambda text: text + b"\n \n",
        lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    ],
    ids=["no last line feed", "blank lines", "Notepad"],
)
def test_a_file_that_an_editor_has_saved_loses_nothing(saved, tmp_path):
    (earlier := LessonLog(tmp_path)).append([Lesson("a", "1"), Lesson("b", "2")])
    (tmp_path / FILE_NAME).write_bytes(saved((tmp_path / FILE_NAME).read_bytes()))
    assert targets(earlier) == ["1", "2"]
    LessonLog(tmp_path).append([Lesson("c", "3")])
    assert targets(earlier) == targets(LessonLog(tmp_path)) == ["1", "2", "3"]


def test_lines_that_end_in_cr_alone_are_not_taken_for_none(tmp_path):
    LessonLog(tmp_path).append([Lesson("a", "1")])
    (tmp_path / FILE_NAME).write_bytes((tmp_path / FILE_NAME).read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(ModelError, match="end in LF or CRLF"):
        LessonLog(tmp_path).read()


def test_an_edited_pair_is_aligned_again(small_folder):
    def translation():
        return model.translate(["La leono amas la hundo."], system="phrase")[0].text

    model, file = jethro.load(small_folder), small_folder / FILE_NAME
    assert translation() == "The lion likes the dog."
    file.write_text(file.read_text().replace("The lion sees", "The puma sees"))
    assert translation() == "The puma likes the dog."
    with file.open("a") as stream:
        stream.write('{"source": "La leono vidas la katon.", "target": "The lynx sees a cat."}')
    assert translation() == "The lynx likes the dog."


@pytest.mark.parametrize(
    "line",
    [
        "{",
        "[]",
        Lesson("a", "b", "", ("a",), ("b",), ((0, 1),)).line(),
        Lesson("a", 1).line(),
        Lesson("a", " ").line(),
    ],
)
def test_a_damaged_line_is_named(tmp_path, line):
    LessonLog(tmp_path).append([Lesson("a", "1")])
    with (tmp_path / FILE_NAME).open("a") as file:
        print(line.strip(), file=file)
    with pytest.raises(ModelError, match="line 3"):
        LessonLog(tmp_path).read()


def test_what_was_acknowledged_survives_other_writers_and_a_kill(tmp_path):
    with (
        start_writer(tmp_path, "steady", 60) as steady,
        start_writer(tmp_path, "killed", 10**9) as killed,
    ):
        said = [killed.stdout.readline() for _ in range(20)]
        killed.send_signal(signal.SIGKILL)
        said += killed.stdout.readlines()
        assert len(steady.stdout.readlines()) == 60
    expected = {f"steady {n}" for n in range(60)} | {f"killed {int(n)}" for n in said if n.strip()}
    assert expected <= LessonLog(tmp_path).read().keys()
