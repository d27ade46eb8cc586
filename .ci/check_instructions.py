"""Checks that a wheel goes beyond the first x86-64 processors only in code chosen at run time.

    python check_instructions.py WHEEL

The assembler is the judge: it is told to accept that baseline alone, and given every instruction.
"""

import platform
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

# The versions that native/common/vectorised.h makes, and libgcc's code that asks the processor.
_CHOSEN_AT_RUN_TIME = re.compile(r"\.avx(2|512f)\b|^__cpu_indicator_init|^get_available_features")
# Jumps and padding are printed in forms that do not assemble. An old processor takes endbr64 for
# padding, and tzcnt for the bsf that the compiler meant.
_HARMLESS = re.compile(
    r"((data16|cs|notrack|bnd|rex\.W) +)*(j[a-z]+|call|nop[a-z]?|endbr64|tzcnt)\b"
)


def instructions(library: Path) -> list[tuple[str, str]]:
    """Each with the name of its function."""
    command = ["objdump", "--disassemble", "--no-show-raw-insn", library]
    found, function = [], ""
    for line in subprocess.check_output(command, text=True).splitlines():
        if label := re.fullmatch(r"[0-9a-f]+ <(.*)>:", line):
            function = label[1]
        elif (text := line.partition(":\t")[2]) and not _HARMLESS.match(text):
            found.append((function, text))
    return found


def beyond_baseline(code: list[tuple[str, str]], folder: Path) -> dict[str, str]:
    """For each function that has such an instruction, one of them."""
    command = ["as", "--64", "-march=generic64", "-o", folder / "unused.o"]
    source = "".join(f"{text}\n" for _, text in code)
    errors = subprocess.run(command, input=source, capture_output=True, text=True).stderr
    return dict(code[int(line) - 1] for line in re.findall(r"^\{.*\}:(\d+): ", errors, re.M))


def check(path: Path, folder: Path) -> list[str]:
    with zipfile.ZipFile(path) as wheel:
        [name] = [name for name in wheel.namelist() if name.endswith(".so")]
        found = beyond_baseline(instructions(Path(wheel.extract(name, folder))), folder)
    if not any(".avx2" in function for function in found):
        return [f"{name} has no function with a version for AVX2, or has lost its symbols."]
    return [
        f"{function} needs more than baseline x86-64: {text}"
        for function, text in found.items()
        if not _CHOSEN_AT_RUN_TIME.search(function)
    ]


if __name__ == "__main__":
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        print("The instructions are checked only on Linux for x86-64.")
        sys.exit()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit("\n".join(check(Path(sys.argv[1]), Path(scratch))) or None)
