"""Questions on sections, definitions, tables, lists and code."""

import pytest

SYSTEMS = """## Linux

### Timeout

The default is 30 seconds.

## Windows

### Timeout

The default is 90 seconds.
"""
OPTIONS = """<title>Settings</title><h1>Settings</h1><dl>
<dt id="retry-count">retry_count (integer)</dt><dd><p>How often a failed job is tried again. The default is 3.</p></dd>
<dt id="retry-delay">retry_delay (integer)</dt><dd><p>Sets the wait before a failed job is tried again. A value with
no unit is in seconds. It is read at start-up only. The default is 5 minutes.</p></dd>
<dt id="idle-delay">idle_delay (integer)</dt><dd><p>Sets the wait of an idle worker.
The default is 2 hours.</p></dd></dl>
<h2 id="faq"><a class="toc-backref" href="#id3">Why does the queue stall at midnight?</a></h2>
<p>The log is rotated then, and rotation holds the only lock.</p>"""
GUIDE = """# Ferry guide

## Limits

| Item | Most allowed |
|---|---|
| Bicycles | 12 |
| Horses | 4 |
| Lorries | 7 |

## Resetting the ticket printer

1. Switch the printer off.
2. Hold the feed button down.
3. Switch it on again.

## Backups

To back up the timetable, run:

```sh
ferry export timetable \\
    --to backup.csv
```

## Tickets

The ferry sells these kinds of ticket:

- Single
- Return
- Season

Dogs travel free. Tickets cannot be refunded once the ferry has sailed. Keep your receipt.
"""


@pytest.fixture
def manuals(build):
    return build({"systems.md": SYSTEMS, "options.html": OPTIONS, "guide.md": GUIDE})


def first(collection, question):
    result = collection.ask(question)
    assert result.confident
    return result.answers[0]


@pytest.mark.parametrize(
    "question", ["What is the default timeout on Windows?", "what is the default timeout on windows"]
)
def test_the_heading_says_of_what(manuals, question):
    best = first(manuals, question)
    assert (best.answer, best.section, best.title) == ("90 seconds", ["Windows", "Timeout"], "")
    assert best.window == "The default is 90 seconds."


@pytest.mark.parametrize("question", ["What is the default of retry_delay?", "retry_delay default"])
def test_a_definition_keeps_its_term(manuals, question):
    best = first(manuals, question)
    assert (best.answer, best.heading, best.anchor) == ("5 minutes", "retry_delay (integer)", "retry-delay")


def test_a_default_may_stand_in_the_term(build):
    page = """<dl><dt>parcel_limit (default: 40)</dt><dd>The most parcels that a van takes.</dd>
    <dt>van_limit (default: 7)</dt><dd>The most vans in the yard. By default, 2 of them take no parcels.</dd></dl>"""
    assert (
        build({"a.html": page}).ask("How many parcels does a van take by default?").answers[0].answer == "40"
    )


def test_a_heading_with_nothing_under_it_is_found(build):
    collection = build({"a.md": "### Phone 555 0199\n\n## About\n\nWe sell hats.\n"})
    assert collection.search("phone").hits[0].snippet == "Phone 555 0199"
    assert collection.ask("What is the phone number?").answers[0].window == "Phone 555 0199"


def test_a_correction_keeps_the_case_and_spares_identifiers(build):
    collection = build({"a.txt": "The wombat is what pool_wombat counts. \ufdfa"})
    assert collection.ask("WHERE IS THE WOMBOT COUNTED?").suggestion == "WHERE IS THE WOMBAT COUNTED?"
    for question in ("pool_wombot default", "whta is this", "\ufdfa"):
        assert collection.ask(question).suggestion is None


def test_a_row_is_given_whole(manuals):
    best = first(manuals, "How many horses are allowed?")
    assert (best.answer, best.window, best.line) == ("4", "Item: Horses; Most allowed: 4", 8)


def test_a_question_like_a_heading_is_answered_from_below_it(manuals):
    best = first(manuals, "Why does the queue stall at midnight?")
    assert best.answer == "The log is rotated then, and rotation holds the only lock."


@pytest.mark.parametrize(
    ("question", "lines"),
    [
        (
            "How do I reset the ticket printer?",
            "1. Switch the printer off.\n2. Hold the feed button down.\n3. Switch it on again.",
        ),
        ("how do i back up the timetable", "ferry export timetable \\\n    --to backup.csv"),
        ("What kinds of ticket are there?", "- Single\n- Return\n- Season"),
    ],
)
def test_steps_code_and_lists_keep_their_lines(manuals, question, lines):
    best = first(manuals, question)
    assert (best.form, best.highlights) == ("passage", [])
    assert lines in best.answer
    assert "\n" not in best.window


def test_yes_or_no_gets_the_deciding_sentence(manuals):
    best = first(manuals, "Can I get a refund for my ticket?")
    assert best.answer == "Tickets cannot be refunded once the ferry has sailed."


def test_the_command_shows_the_trail_and_the_lines(trecqa, manuals):
    printed = trecqa("ask", "How do I back up the timetable?", "-k", 1, "-i", manuals.path).stdout
    assert "1. Ferry guide › Backups" in printed
    assert "\n   ferry export timetable \\\n       --to backup.csv\n" in printed
    printed = trecqa("ask", "retry_delay default", "-k", 1, "-i", manuals.path).stdout
    assert "Settings › retry_delay (integer)\n" in printed
    assert "options.html#retry-delay" in printed


def test_a_heading_is_no_part_of_an_answer(examples):
    best = first(examples, "Who invented the World Wide Web?")
    assert (best.answer, best.window.count("Tim Berners-Lee")) == ("Tim Berners-Lee", 1)


def test_an_answer_is_of_the_kind_that_was_asked_for(examples):
    assert "Vesuvius" in first(examples, "Which volcano destroyed Pompeii?").answer


def test_a_slip_is_corrected_but_not_an_everyday_word(examples):
    result = examples.ask("Who discoverd penicilin?")
    assert (result.suggestion, result.missing) == ("Who discovered penicillin?", [])
    assert "Fleming" in result.answers[0].answer
    result = examples.ask("Who designed the fridge?")
    assert (result.suggestion, result.missing) == (None, ["fridge"])


def test_the_later_sentences_of_a_long_row_are_about_its_first_cell(build):
    about = "It is read once, when the service starts. " * 10
    rows = f"| probe_wait | {about}The default is 7 seconds. |\n| probe_gap | The default is 45 seconds. |"
    collection = build({"a.md": f"# Settings\n\n| Name | Meaning |\n|---|---|\n{rows}\n"})
    assert "7" in first(collection, "What is the default of probe_wait?").answer
