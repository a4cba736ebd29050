"""Persons, organisations, locations and events, by rules on runs of capitalised words."""

import re
from collections.abc import Sequence

from trecqa.text.spacing import squeeze
from trecqa.text.tags import Entity
from trecqa.text.terms import STOP_WORDS


def _listed(names: str) -> frozenset[str]:
    return frozenset(name.replace("_", " ") for name in names.split())


_TITLES = _listed(
    """Mr Mrs Ms Miss Dr Prof Professor Sir Dame Lord Lady President Senator Sen Rep Gov Governor Mayor Minister
    Secretary Chairman Judge Justice King Queen Prince Princess Pope Emperor Gen General Col Capt Captain Lt Sgt
    Admiral Rev Bishop Chancellor Ambassador Commander"""
)
_CUES = {
    "EVENT": _listed(
        """War Wars Battle Revolution Olympics Games Cup Championship Festival Summit Conference Expo Fair Crisis
        Siege Massacre Rebellion Uprising Earthquake Hurricane Typhoon Marathon Election Exhibition"""
    ),
    "ORG": _listed(
        """Inc Corp Corporation Co Company Ltd Plc PLC LLC AG GmbH Group Bank University College Institute School
        Academy Association Society Agency Administration Department Ministry Commission Committee Council Court
        Party Union Organization Organisation Foundation Hospital Museum Laboratory Laboratories Airlines Airways
        Motors Industries Bureau Board Army Navy Congress Senate Parliament Service Survey Office Fund Times"""
    ),
    "LOC": _listed(
        """River Lake Sea Ocean Bay Gulf Strait Mount Mountain Mountains Island Islands Valley Desert Peninsula
        Canyon Cape Coast Falls Forest Park City County Province Republic Street Avenue Square Canal Alps"""
    ),
}
_REGIONS = _listed(
    "Africa Antarctica Asia Europe America North_America South_America Pacific Atlantic Arctic"
)
_STATES = _listed(
    """Afghanistan Algeria Angola Argentina Australia Austria Bangladesh Belgium Bolivia Brazil Britain Bulgaria
    Cambodia Canada Chile China Colombia Cuba Denmark Ecuador Egypt England Ethiopia Finland France Germany Ghana
    Greece Hungary Iceland India Indonesia Iran Iraq Ireland Israel Italy Japan Kenya Korea Kuwait Lebanon Libya
    Malaysia Mexico Morocco Nepal Netherlands New_Zealand Nigeria Norway Pakistan Panama Peru Philippines Poland
    Portugal Romania Russia Saudi_Arabia Scotland Singapore South_Africa South_Korea Soviet_Union Spain Sudan Sweden
    Switzerland Syria Taiwan Tanzania Thailand Turkey U.K U.S UK US USA Uganda Ukraine United_Kingdom United_States
    Venezuela Vietnam Wales Zimbabwe Alaska Arizona California Florida Hawaii Illinois Michigan Ohio Texas New_York
    Los_Angeles San_Francisco Chicago Washington London Paris Berlin Rome Moscow Tokyo Beijing Hong_Kong"""
)
_NOT_NAMES = _listed(
    """January February March April May June July August September October November December Monday Tuesday
    Wednesday Thursday Friday Saturday Sunday"""
)
_SHORT = r"(?:Mr|Mrs|Ms|Dr|Prof|Sen|Rep|Gov|Gen|Col|Capt|Lt|Sgt|Rev|St|[A-Z])\.(?=\s)"
_WORD = rf"(?:{_SHORT}|[A-ZÀ-Þ](?:[\w&-]|[.'’](?=[A-Z]))*)"
_RUN = re.compile(rf"\b{_WORD}(?:\s+(?:(?:of(?:\s+the)?|de|da|van|von|al|bin|&)\s+)?{_WORD})*")
_SPEAKS = re.compile(r",?\s+(?:said|says|told|wrote|who|was\s+born|died)\b|,\s+\d\d,")
_LEADS_TO_PLACE = re.compile(r"\b(?:in|near|across|throughout|outside)\s+$", re.IGNORECASE)


def recognise(sentence: str, outside: Sequence[Entity] = ()) -> list[Entity]:
    """The entities that the rules find, less any that overlaps one of `outside`."""
    entities = []
    for run in _RUN.finditer(sentence):
        words = list(re.finditer(r"\S+", run[0]))
        while words and words[0][0].lower() in STOP_WORDS and words[0][0] != "US":
            words.pop(0)
        bare = [word[0].rstrip(".") for word in words]
        if not bare or _NOT_NAMES.issuperset(bare):
            continue
        start = run.start() + words[0].start()
        kind, first = _classify(
            bare, sentence[max(0, start - 15) : start], sentence[run.end() : run.end() + 20]
        )
        if kind:
            start = run.start() + words[first].start()
            entities.append(Entity(kind, squeeze(sentence[start : run.end()]), start, run.end()))
    return [e for e in entities if not any(e.start < other.end and other.start < e.end for other in outside)]


def _classify(words: list[str], before: str, after: str) -> tuple[str | None, int]:
    """A run's type, and the word at which its name begins."""
    name = " ".join(words)
    if name in _STATES or name in _REGIONS:
        return "GPE" if name in _STATES else "LOC", 0
    if len(words) > 1:
        head = words[words.index("of") - 1] if "of" in words else words[-1]  # Bank of England, Hudson River
        if kind := _cued(head):
            return kind, 0
        titles = [i for i, word in enumerate(words[:-1]) if word in _TITLES and words[i + 1] != "of"]
        if titles:
            return "PERSON", titles[-1] + 1
        if kind := _cued(words[0]) or _cued(words[-2]):  # Lake Erie, World War II
            return kind, 0
    if len(words) == 1 and name.isupper() and 3 <= len(name) <= 5 and not (before + after).isupper():
        return "ORG", 0
    if _LEADS_TO_PLACE.search(before) and len(words) <= 2:
        return "GPE", 0
    like_a_name = len(words) <= 4 and "of" not in words and not name.isupper()
    initialled = len(words) > 1 and any(len(word) == 1 for word in words[:-1])
    introduced = re.search(r"\b(?:said|by)\s+$", before) and len(words) > 1
    return "PERSON" if like_a_name and (_SPEAKS.match(after) or initialled or introduced) else None, 0


def _cued(word: str) -> str | None:
    return next((kind for kind, cues in _CUES.items() if word in cues), None)
