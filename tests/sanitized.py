"""Run tests against another build of the extension: `sanitized.py BUILD_FOLDER TESTS...`."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

if __name__ == "__main__":
    [library] = Path(sys.argv[1]).glob("_native*.so")
    spec = spec_from_file_location("jethro._native", library)
    sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])
    # A sanitizer's report ends the process, so it must not be captured.
    sys.exit(pytest.main(["--quiet", "--capture=sys", *sys.argv[2:]]))
