import re
from pathlib import Path

import pytest

from jethro.translation.documents import translate_document


def shout(text):
    """Upper case, but for the inline codes and printf's placeholders."""
    return re.sub(r"</?[gx]\d+/?>|%\w|(.)", lambda m: m[1].upper() if m[1] else m[0], text)


class Filler:
    """Translates a document with a stand-in for the model, and keeps what that was given."""

    def __init__(self, folder):
        self.folder = folder
        self.seen = None

    def __call__(self, name, content, answers=None, source="en", target="de", **options):
        calls = []

        def translate(texts):
            calls.append(texts)
            if callable(answers):
                return [answers(text) for text in texts]
            return [(answers or {}).get(text, shout(text)) for text in texts]

        path = self.folder / name
        is_text = isinstance(content, str)
        path.write_bytes(content.encode() if is_text else content)
        data = translate_document(path, translate, source=source, target=target, **options)
        (self.seen,) = calls
        return data.decode() if is_text else data


@pytest.fixture
def fill(tmp_path):
    return Filler(tmp_path)


@pytest.fixture
def real_files(request):
    """Files written by real tools, which are kept beside the repository."""
    folder = Path(request.config.rootpath).parent / "shared" / "data" / "formats"
    if not folder.is_dir():
        pytest.skip("the real files are absent")
    return folder
