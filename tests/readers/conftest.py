import shutil
import subprocess

import pytest

from trecqa.readers.document import Columns
from trecqa.readers.formats import read
from trecqa.text.sentences import sentence_bounds


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(name, content):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def documents(saved):
    """Save a file and read it."""
    return lambda name, content, **columns: list(read(saved(name, content), Columns(**columns)))


@pytest.fixture(scope="session")
def sentences():
    return lambda document: [
        " ".join(document.text[start:end].split())
        for start, end in sentence_bounds(document.text, document.blocks)
    ]


@pytest.fixture(scope="session")
def outline(documents):
    """Save a file and give its blocks, each as `kind level#anchor: text`, having checked that they cover it."""

    def outline(name, content):
        (document,) = documents(name, content)
        lines, at = [], 0
        for kind, start, end, level, anchor, _ in document.blocks:
            text = document.text[start:end]
            assert at <= start < end and not document.text[at:start].strip()
            assert text == (text.rstrip() if kind == "code" else text.strip())
            lines.append(f"{kind}{f' {level}' if level else ''}{anchor and '#'}{anchor}: {text}")
            at = end
        assert not lines or not document.text[at:].strip()
        return lines

    return outline


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """Have LibreOffice open a file and save it as another type. Its profile is slow to make, so all share one."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice on the PATH")
    folder = tmp_path_factory.mktemp("libreoffice")

    def convert(path, suffix, *options):
        command = [
            "soffice",
            f"-env:UserInstallation={(folder / 'profile').as_uri()}",
            "--headless",
            *options,
        ]
        subprocess.run(
            [*command, "--convert-to", suffix, "--outdir", folder, path], check=True, capture_output=True
        )
        return folder / f"{path.stem}.{suffix}"

    return convert
