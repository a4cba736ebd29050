"""Print the project's figures as Markdown tables.

    python -m benchmarks DATA [MODULE[.FUNCTION]...]

Each function whose name begins with `measure` takes the data folder and gives a table.
"""

import compileall
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.common import ROOT

MODULES = [
    "answering",
    "beside_haystack",
    "papers",
    "searching",
    "meaning",
    "indexing",
    "folders",
    "scale",
    "filtering",
    "topics",
    "screening",
    "vocabularies",
    "readers",
    "reports",
    "web",
    "faces",
]


def main(data: Path, chosen: list[str]) -> None:
    if not data.is_dir():
        sys.exit(f"{data} is not a folder; docs/figures.md says what it should hold")
    compileall.compile_dir(ROOT / "trecqa", quiet=1)  # as an installed copy is
    for name, _, only in (choice.partition(".") for choice in chosen or MODULES):
        for label, function in list(vars(import_module(f"benchmarks.{name}")).items()):
            if label.startswith("measure") and only in ("", label):
                start = time.perf_counter()
                header, *rows = function(data)
                print(f"\n## {name}.{label} ({time.perf_counter() - start:.0f} s)\n")
                for row in [header, ["---"] * len(header), *rows]:
                    print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
