"""A question's focus: the kind of thing that its answer should be. Rules alone, so it costs nothing."""

import re
from dataclasses import dataclass
from itertools import takewhile

from trecqa.text.terms import STOP_WORDS, words


@dataclass(frozen=True)
class Focus:
    name: str
    entities: tuple[str, ...] = ()  # the entity types that fit it, best first
    nouns: str = ""  # that ask for it, as in "Which city..."


PERSON = Focus(
    "person",
    ("PERSON", "ORG", "NORP"),
    """actor actress admiral ambassador architect artist astronaut astronomer athlete author boxer brother captain
    ceo chairman chancellor character chemist coach comedian commander composer creator daughter designer detective
    dictator director doctor emperor empress engineer explorer father founder general god goddess governor hero
    heroine husband inventor king lawyer leader man mathematician mayor minister monarch mother musician novelist
    owner painter person philosopher physicist pilot pitcher player playwright poet politician pope president
    prince princess professor prophet queen ruler scientist sculptor secretary senator singer sister son star wife
    winner woman women writer""",
)
ORGANISATION = Focus(
    "organisation",
    ("ORG", "NORP", "GPE"),
    """agency airline band bank business club college committee company corporation department firm group
    institution manufacturer network organisation organization party publisher school team tribe university""",
)
PLACE = Focus(
    "place",
    ("GPE", "LOC", "FAC"),
    """airport area bay birthplace border bridge building canal capital city continent country county desert
    district habitat harbor hemisphere home island lake location mountain museum nation ocean park peak peninsula
    place planet province region river sea state strait street town valley village volcano waterfall""",
)
DATE = Focus("date", ("DATE", "TIME"), "birthday birthdate century date day decade month season time year")
DURATION = Focus("duration", ("DATE", "TIME", "CARDINAL"), "age duration expectancy lifespan period span")
AMOUNT = Focus(
    "amount",
    ("CARDINAL", "QUANTITY", "PERCENT"),
    "amount count limit number population quota score toll total",
)
MONEY = Focus(
    "money",
    ("MONEY", "CARDINAL"),
    "budget cost debt fare fee gdp income price revenue salary wage worth",
)
PERCENTAGE = Focus(
    "percentage",
    ("PERCENT", "CARDINAL"),
    "chance fraction incidence odds percent percentage prevalence probability proportion rate ratio share",
)
MEASURE = Focus(
    "measure",
    ("QUANTITY", "CARDINAL"),
    """altitude capacity circumference depth diameter distance dose elevation height length magnitude mass radius
    size speed temperature velocity volume wavelength weight width wingspan""",
)
WORK = Focus(
    "work",
    ("WORK_OF_ART", "LAW", "PRODUCT", "ORG", "PERSON"),
    """album book film magazine movie musical newspaper novel opera painting play poem series show song story
    symphony title""",
)
EVENT = Focus("event", ("EVENT",), "battle disaster event festival holiday revolution war")
LANGUAGE = Focus("language", ("LANGUAGE", "NORP"), "language nationality religion tongue")
KIND = Focus(
    "kind", nouns="animal breed color colour disease drug food form kind sort species term type word"
)
DEFINITION = Focus("definition", nouns="definition meaning")
DESCRIPTION = Focus("description", nouns="difference effect function history origin role significance use")
ABBREVIATION = Focus("abbreviation", nouns="abbreviation acronym")
REASON = Focus("reason", nouns="cause purpose reason")
MANNER = Focus("manner")
YES_OR_NO = Focus("yes or no")

NAMES = (PERSON, ORGANISATION, PLACE, WORK, EVENT, LANGUAGE)
NUMBERS = (DURATION, AMOUNT, MONEY, PERCENTAGE, MEASURE)
FOCI = (*NAMES, DATE, *NUMBERS, KIND, DEFINITION, DESCRIPTION, ABBREVIATION, REASON, MANNER, YES_OR_NO)

# Not by stems, which make one word of `nation` and `nationality`, or `engine` and `engineer`.
_BY_NOUN = {
    form: focus
    for focus in FOCI
    for noun in focus.nouns.split()
    for form in (noun, f"{noun}s", f"{noun}es", f"{noun[:-1]}ies")
}
_BE = "(?:is|are|was|were)"
_DO = "(?:do|does|did)"
_MODAL = "(?:can|could|should|must|may|will|would)"
_YES_OR_NO = re.compile(
    rf"(?:{_BE}|{_DO}|{_MODAL}|am|has|have)(?:n't)? (?!(?:you|anyone) (?:tell|show|know|explain))"
)
_RULES = [
    (rf"^{_YES_OR_NO.pattern}(?!.* or (?!not))", YES_OR_NO),
    (
        rf"^(?:what|where) (?:{_MODAL}|do) (?:i|we) (?:do|find)\b|^what to do\b|^what {_BE} the steps\b",
        MANNER,
    ),
    (r"\bst(?:and|ands|ood) for\b|\b(?:abbreviation|acronym|full form)\b", ABBREVIATION),
    (
        r"^why\b|^how come\b|^what (?:causes?|caused|makes|made)\b|\b(?:famous|known|used) for$|^what is .* for$",
        REASON,
    ),
    (r"^when\b", DATE),
    (r"^where\b", PLACE),
    (r"^who(?:m|se)?\b", PERSON),
    (r"^how much\b.*\b(?:weigh\w*)\b", MEASURE),
    (rf"^how much (?:money|{_BE}|{_DO}|will|would|can|could|should)\b|^what {_DO} .* cost$", MONEY),
    (rf"^how (?:old|often|long {_DO}|long (?:ago|will|would|has|have|can|should))\b", DURATION),
    (r"^how many (?:years|months|weeks|days|hours|minutes|seconds)\b", DURATION),
    (r"^how (?:many|much)\b", AMOUNT),
    (
        r"^how (?:long|far|tall|high|big|large|small|deep|wide|heavy|fast|hot|cold|warm|thick|close)\b",
        MEASURE,
    ),
    (r"^how do (?:you|i) (?:say|spell)\b", KIND),
    (r"^how\b", MANNER),
    (rf"^define\b|^what {_DO} .* mean\b|^what is meant\b", DEFINITION),
    (rf"^what happen|^what {_DO} .* (?:do|look like)$|^describe\b", DESCRIPTION),
]
_EXTREME = re.compile(r"^what is .*\b(?:maximum|minimum|max|min)\b")
_OWNS = re.compile(r"\w ?['’]s\b|s['’] ")
_ASKING = re.compile(r"\b(?:what|which|who|whom|whose|when|where|why|how)\b")
_LEAD = re.compile(
    rf"(?:what|which|name|list|give|identify)(?P<be> {_BE})?"
    r"(?: (?:the|a|an|one|some|of|me|(?:\w+ )?names? (?:of|for)|\d+|two|three))* "
)


def _asking(question: str) -> tuple[str, str]:
    """The sentence that asks, since any before it give background; and its words from the one that asks."""
    asked = re.split(r"(?<=[a-z)]{2}[.!]) +(?=(?i:wh|how|can|is there))", question.strip())[-1]
    text = " ".join(words(re.sub(r"(?i)\b(what|who|where|when|how) ?['’]?s\b", r"\1 is", asked).lower()))
    if not (_LEAD.match(text) or _YES_OR_NO.match(text)) and (asking := _ASKING.search(text)):
        later = re.search(r"\b(?:what|how)\b", text) if asking[0] == "when" else None
        text = text[(later or asking).start() :]  # "In what year...", "It opened when?"
    return asked, text


def head_words(question: str) -> list[str]:
    """The noun phrase that says what is wanted, as `oral drug` does in "Which oral drug is..."."""
    text = _asking(question)[1]
    lead = _LEAD.match(text)
    return _phrase(text[lead.end() :].split()) if lead else []


def _phrase(rest: list[str]) -> list[str]:
    return list(takewhile(lambda word: word not in STOP_WORDS or word in ("and", "us"), rest))


def focus_of(question: str) -> Focus:
    asked, text = _asking(question)
    if _asks_who_someone_is(asked, text):
        return DEFINITION
    for pattern, focus in _RULES:
        if re.search(pattern, text):
            return focus
    found = _by_noun(text, asked)
    return AMOUNT if found in (KIND, DEFINITION) and _EXTREME.search(text) else found


def _asks_who_someone_is(asked: str, text: str) -> bool:
    """As "Who is Mara Voss?" does, and "Who is Apple's CEO?" or "who is playing tonight" does not."""
    name = text.split()[2:]
    if not re.match(rf"who {_BE} ", text) or len(name) > 4 or name[-1] in _BY_NOUN or _OWNS.search(asked, 6):
        return False
    if not asked[1:].islower():
        return all(word[0].isupper() for word in re.findall(r"\w+", asked)[2:]) and name[0] != "the"
    return len(name) > 1 and not any(word in STOP_WORDS or word.endswith(("ing", "ed")) for word in name)


def _by_noun(text: str, asked: str) -> Focus:
    if not (lead := _LEAD.match(text)):
        return KIND
    rest = text[lead.end() :].split()
    phrase = _phrase(rest)
    found = [_BY_NOUN[noun] for noun in phrase if noun in _BY_NOUN]
    if lead["be"]:
        definite = re.search(r"\bthe\b|\bname\b", lead[0]) or _OWNS.search(asked, 7)
        superlative = any(word.endswith("est") or word in ("most", "first") for word in rest)
        short = phrase == rest and len(rest) <= 3 and rest[-1] not in ("called", "named")
        if short and not superlative and not (definite and found) and "name" not in text:
            return DEFINITION
        # In "the largest island state" or "the default time zone", the last noun is the head.
        nouns = [
            *phrase[:1],
            *takewhile(lambda word: not word.endswith("ed") or word in _BY_NOUN, phrase[1:]),
        ]
        if superlative and found:  # but a clause often follows: "the first city Voss saw"
            return found[-1]
        return _BY_NOUN.get(nouns[-1], KIND) if nouns else KIND
    if owner := re.match(r"(?i)(?:what|which) (?:[\w.]++[ -]){0,3}?([^\W_]++) ?['’]s\b", asked):
        return _BY_NOUN.get(owner[1].lower(), KIND)
    return found[0] if found and found[0] is not DESCRIPTION else KIND  # "Which function..." wants a name
