"""Long runs of what a pattern or a parser begins to match, which in quadratic time would take minutes."""

import pytest

FILES = {
    "a.md": "Otter\n\nRUN",
    "a.mdx": "Otter\n\n<A RUN",
    "a.tex": "Otter\n\nRUN",
    "a.org": "Otter\n\n- RUN",
    "a.adoc": "Otter\n\nRUN",
    "a.vtt": "WEBVTT\n\n0:1 --> 0:2\nOtter RUN",
    "a.log": "Otter\n\nRUN",
    "a.xhtml": "<?xml?><p>Otter<meta RUN><style>RUN</style><p>RUN",
    "a.txt": "Otter.\n\nRUN",
    "a.html": "<p>Otter<p>RUN",
    "a.ris": "TY  - JOUR\nTI  - Otter\nAB  - RUN\nPY  - RUN",
    "a.sgml": "<DOC><DOCNO>FBIS-1</DOCNO><HEAD>RUN</HEAD><TEXT>Otter RUN</TEXT></DOC>",
    "a.sgm": "<REUTERS NEWID=1><DATE>RUN</DATE><TEXT>Otter</TEXT>",
    "a.eml": "Subject: Otter\nDate: RUN\n\nRUN",
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("run", [" ", "1", "A", ">", "<a ", "{:", "a-"])
def test_long_runs(documents, name, run):
    (document,) = documents(name, FILES[name].replace("RUN", run * (120_000 // len(run)) + "!"))
    assert "Otter" in document.title + document.text
