"""A report is a list of sections, each a table of numbers and perhaps a plot. Here it becomes HTML or CSV."""

import io
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from trecqa.arguments import checked
from trecqa.errors import InputError
from trecqa.outputs import Guard, whole_file
from trecqa.report.plots import Plot
from trecqa.sheets import write_csv

MAX_SHOWN = 500  # rows of a table; its CSV has them all


@dataclass(frozen=True)
class ReportSection:
    name: str  # of its anchor and its CSV file
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    plot: Plot | None = None
    with_table: bool = False  # the table is shown under the plot; with no plot it always is
    skipped: str = ""  # said in place of "None found", when nothing was looked for
    template: str = ""  # shows `context` in place of the table
    context: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[ReportSection]
    notes: Sequence[str] = ()  # inputs that may not fit, then what was left out
    guard: Guard = field(default_factory=Guard)  # of its inputs

    def __getitem__(self, name: str) -> ReportSection:
        return {section.name: section for section in self.sections}[name]

    @checked
    def write(self, path: Path) -> None:
        self.guard.check(path)
        pages = Environment(
            loader=PackageLoader("trecqa.report"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
        )
        pages.filters.update(cell=_cell, csv=_csv_address)
        sources = files("plotly") / "package_data/plotly.min.js", files("trecqa.report") / "templates/page.js"
        scripts = [source.read_text("utf-8") for source in sources]
        digests = [b64encode(sha256(script.encode()).digest()).decode() for script in scripts]
        page = pages.get_template("page.html")
        with whole_file(path) as file:
            file.write(encodable(page.render(report=self, scripts=scripts, digests=digests, most=MAX_SHOWN)))

    @checked
    def write_numbers(self, folder: Path) -> None:
        paths = csv_paths(folder, [section.name for section in self.sections])
        self.guard.check(*paths, new_folder=folder)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
        for path, section in zip(paths, self.sections, strict=True):
            write_csv(path, section.header, _rounded(section))


def csv_paths(folder: Path, sections: Iterable[str]) -> list[Path]:
    return [folder / f"{name}.csv" for name in sections]


def encodable(text: str) -> str:
    """A file's name may hold bytes that are no characters."""
    return text.encode(errors="replace").decode()


def _cell(value: object) -> object:
    if isinstance(value, int | float):
        return f"{value:,.3f}" if isinstance(value, float) else f"{value:,}"
    return "" if value is None else value


def _rounded(section: ReportSection) -> Iterable[Sequence[object]]:
    return ([round(cell, 6) if isinstance(cell, float) else cell for cell in row] for row in section.rows)


def _csv_address(section: ReportSection) -> str:
    write_csv(file := io.StringIO(), section.header, _rounded(section))
    encoded = b64encode(file.getvalue().encode(errors="replace")).decode()
    return f"data:text/csv;charset=utf-8;base64,{encoded}"
