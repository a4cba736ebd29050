"""The record of a run's snapshots, which lies beside the run: one line of JSON for each period."""

import dataclasses
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from trecqa.files import read_text
from trecqa.filtering.method import Reason
from trecqa.filtering.stream import Delivery, Period
from trecqa.outputs import record_path, whole_file
from trecqa.trec.tables import bad_line


@contextmanager
def recording(run_path: Path) -> Iterator[Callable[[Period], object]]:
    with whole_file(record_path(run_path)) as file:
        yield lambda period: file.write(json.dumps(period, default=_fields) + "\n")


def read_record(run_path: Path) -> list[Period]:
    """The periods of a run; none for a routing run or another system's."""
    path = record_path(run_path)
    periods = []
    for number, line in enumerate(read_text(path).splitlines() if path.exists() else [], 1):
        try:
            period = json.loads(line)
            periods.append(Period(**period | {"deliveries": [_delivery(**d) for d in period["deliveries"]]}))
        except (ValueError, TypeError, KeyError) as error:
            raise bad_line(path, number, "not the record of a snapshot") from error
    return periods


def _fields(value: Period | Delivery | Reason) -> dict[str, object]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _delivery(topic: str, docno: str, score: float, relevant: bool | None, reason: dict | None) -> Delivery:
    return Delivery(
        topic, docno, score, relevant, Reason(tuple(reason["terms"]), reason["nearest"]) if reason else None
    )
