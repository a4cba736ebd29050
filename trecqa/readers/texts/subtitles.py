"""SubRip and WebVTT: what is said, without its times."""

import re
from collections.abc import Iterator
from dataclasses import replace
from html import unescape

from trecqa.errors import InputError
from trecqa.readers.document import Document
from trecqa.readers.prose import Draft, assemble
from trecqa.readers.source import Source
from trecqa.text.spacing import squeeze

_TIMES = re.compile(r"[ \t]*[\d:.,]++ *--> *\d")
_VOICE = re.compile(r"<v[\w.-]*+ ([^<>]*+)>")
_TAG = re.compile(r"</?[a-z\d][^<>]*+>|\{\\[^{}]*+\}", re.IGNORECASE)
_MAX_PARAGRAPH = 400  # characters; automatic captions have no full stops


def read_subtitles(source: Source) -> Iterator[Document]:
    lines = source.text().split("\n")
    if not (lines[0].startswith("WEBVTT") or any(map(_TIMES.match, lines))):
        raise InputError("it has no line of times, as subtitles do")
    drafts: list[Draft] = []
    for number, voice, text in _spoken(lines):
        # A sentence runs on through several cues, and is put on the line where it begins.
        last = drafts[-1].text if drafts else ""
        if last and not voice and last[-1] not in ".!?…♪]" and len(last) <= _MAX_PARAGRAPH:
            drafts[-1] = drafts[-1]._replace(text=f"{last} {text}")
        else:
            drafts.append(Draft("paragraph", f"{voice}: {text}" if voice else text, line=number))
    yield replace(assemble(drafts, len(lines) - 1), whole_file=True, line=1)


def _spoken(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each line's number, its speaker if that is a new one, and its words. Rolling captions repeat a line."""
    in_cue, speaker, last = False, "", ""
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if not line or _TIMES.match(line):
            in_cue = bool(line)
        elif in_cue and not (line.strip().isdecimal() and _TIMES.match(following)):
            voice = squeeze("".join(_VOICE.findall(line)[:1])) or speaker
            if (text := squeeze(unescape(_TAG.sub("", line)))) and (text, voice) != (last, speaker):
                yield number, "" if voice == speaker else voice, text
                speaker, last = voice, text
