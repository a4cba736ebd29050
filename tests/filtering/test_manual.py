"""The commands of docs/papers.md and the example of docs/filtering.md, as they are printed."""

import gzip
import json
import re
import shlex
from importlib.metadata import version
from pathlib import Path

import pytest

from trecqa.cli.main import Group
from trecqa.trec.qrels import write_qrels
from trecqa.trec.runs import read_qa_run, read_run, read_settings

ROOT = Path(__file__).parents[2]
DESCRIPTOR = (
    "<DescriptorRecord><DescriptorUI>D{0}</DescriptorUI><DescriptorName><String>{1}</String></DescriptorName>"
    "<TreeNumberList><TreeNumber>B{0:02}</TreeNumber></TreeNumberList></DescriptorRecord>"
)


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (ROOT / "docs" / page).read_text())


def execute(block):
    for line in block.replace("\\\n", "").splitlines():
        if words := shlex.split(line, comments=True):
            assert not Group("").main(words[1:], prog_name=words[0], standalone_mode=False)


@pytest.fixture(autouse=True)
def task(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRECQA_HOME", str(tmp_path / "home"))
    for name, records in {"train": world.records[:80], "stream": world.records[80:140]}.items():
        Path(f"{name}.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    Path("topics.txt").write_text("".join(f"{topic.id}\t{topic.title}\n" for topic in world.topics))
    write_qrels("examples.qrels", world.examples)
    write_qrels(
        "stream.qrels", {t: {d: 1 for d in own if int(d[1:]) < 140} for t, own in world.judgements.items()}
    )


def test_the_question_answering_runs():
    Path("docs").mkdir()
    Path("docs/news").write_text(
        "<DOC><DOCNO>A</DOCNO><TEXT>The dam (a tall one) opened in 1931.</TEXT></DOC>\n"
        "<DOC><DOCNO>B</DOCNO><TEXT>The dam opened in 1990.</TEXT></DOC>\n"
    )
    Path("questions.txt").write_text("1\tWhen did the dam open?\n")
    Path("top_docs").write_text("1 Q0 A 1 1.0 nist\n")
    execute(blocks("papers.md", "sh")[0])
    assert [[response.text for response in read_qa_run(f"UIQA00{n}.run")["1"]] for n in (1, 2)] == [
        ["The dam (a tall one) opened in 1931."],
        ["opened in 1931."],
    ]
    saved = read_settings("UIQA002.run")
    assert (saved["weighting"], saved["settings"]["cleanup"]) == ("bnn.btn", "hard")


def test_the_filtering_runs(world, capsys):
    names = sorted({record["title"] for record in world.records})  # every subject's words
    records = "".join(DESCRIPTOR.format(number, name) for number, name in enumerate(names))
    Path("desc.xml.gz").write_bytes(
        gzip.compress(f"<DescriptorRecordSet>{records}</DescriptorRecordSet>".encode())
    )
    execute(blocks("papers.md", "sh")[1])
    runs = {path.stem: read_run(path) for path in Path().glob("*.run")}
    assert len(runs) == 9
    for name, run in runs.items():
        best = [
            docno in world.judgements[topic] for topic, scores in run.items() for docno in list(scores)[:5]
        ]
        assert sum(best) > len(best) / 3, name  # by chance, a sixth
    saved = read_settings("serCLST10af.run")
    assert (saved["version"], saved["k"], saved["settings"]["titles"]) == (version("trecqa"), 1000, False)

    capsys.readouterr()
    [ohsu1] = re.findall(r"trecqa run .*\n.*OHSU1.run", blocks("papers.md", "sh")[1])
    execute(f"{ohsu1} --set primary_threshold=0.99")
    assert re.match(
        r"Nothing was delivered for 3 of 3 topics .* primary_threshold=0.99", capsys.readouterr().err
    )


def test_a_users_own_method(capsys):
    execute("\n".join(blocks("papers.md", "sh")[1].splitlines()[:2]))
    capsys.readouterr()
    scope = {"__name__": __name__}
    exec(*blocks("filtering.md", "python"), scope)
    assert float(capsys.readouterr().out) > 0.6  # delivering nothing scores a third
    assert scope["run"].settings["threshold"] == 0.3
    assert min(delivery.score for delivery in scope["run"].deliveries) > 0.3
