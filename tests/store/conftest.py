import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# Loads all that it needs as root, since another account may not be able to read this Python.
STRANGER = """
import os, sys
from trecqa import Collection, TrecqaError
with Collection(sys.argv[1]) as warm:
    for line in sys.argv[3:]:
        eval(line, {"c": warm})
import encodings.idna, filelock, trecqa.store.format1_stories
os.setgid(65534)
os.setuid(65534)
collection = Collection(sys.argv[2])
for line in sys.stdin:
    try:
        print(eval(line, {"c": collection}), flush=True)
    except TrecqaError as error:
        print(error, flush=True)
"""


@pytest.fixture
def open_folder():
    """One that other accounts can reach, under the usual umask."""
    before, folder = os.umask(0o022), Path(tempfile.mkdtemp())
    folder.chmod(0o755)
    yield folder
    os.umask(before)
    shutil.rmtree(folder)


@pytest.fixture
def stranger():
    """Opens a collection as another account, and gives a function that evaluates an expression of it, `c`."""
    if not hasattr(os, "geteuid") or os.geteuid():
        pytest.skip("only root can become another account")
    started = []

    def start(folder, rehearsal, *rehearsed):
        command = [sys.executable, "-c", STRANGER, rehearsal, folder, *rehearsed]
        started.append(
            child := subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )

        def evaluate(line):
            print(line, file=child.stdin, flush=True)
            return child.stdout.readline().strip()

        return evaluate

    yield start
    for child in started:
        child.communicate()
