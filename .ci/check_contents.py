"""Checks that an sdist and a wheel hold what they should, and nothing else.

python check_contents.py REPOSITORY SDIST WHEEL
"""

import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

_METADATA = ["METADATA", "RECORD", "WHEEL", "entry_points.txt", "licenses/LICENSE"]


def differences(archive: Path, found: set[str], wanted: set[str]) -> list[str]:
    missing = [f"{archive.name} lacks {name}" for name in sorted(wanted - found)]
    return missing + [f"{archive.name} should not hold {name}" for name in sorted(found - wanted)]


def check_sdist(path: Path, tracked: set[str]) -> list[str]:
    with tarfile.open(path) as sdist:
        found = {each.name.partition("/")[2] for each in sdist if each.isfile()}
    return differences(path, found, tracked | {"PKG-INFO"})


def check_wheel(path: Path, tracked: set[str]) -> list[str]:
    with zipfile.ZipFile(path) as wheel:
        found = {each.filename for each in wheel.infolist() if not each.is_dir()}
    name, version, *_ = path.name.split("-")
    wanted = {each.removeprefix("src/") for each in tracked if each.startswith("src/")}
    wanted |= {"jethro/py.typed", "jethro/server/page/index.html"}
    wanted |= {
        f"jethro/_native{suffix}" for suffix in (".pyi", sysconfig.get_config_var("EXT_SUFFIX"))
    }
    wanted |= {f"{name}-{version}.dist-info/{each}" for each in _METADATA}
    return differences(path, found, wanted)


if __name__ == "__main__":
    repository, sdist, wheel = map(Path, sys.argv[1:])
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=repository, text=True)
    tracked = set(listing.split("\0")) - {""}
    sys.exit("\n".join(check_sdist(sdist, tracked) + check_wheel(wheel, tracked)) or None)
