"""The YAML or TOML above a Markdown text."""

import re
from collections.abc import Iterator

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=(?:#[^\n]*+\n)*+[\w-]++(?: [\w-]++){0,2} *+[:=])(.*?)\n(?:\1|\.\.\.)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_LINE = re.compile(r"^([\w-]+)[ \t]*[:=](.*)", re.MULTILINE)
_PROSE = re.compile(r"^[^\s#-][^:=\n]*+$", re.MULTILINE)
_MAX_NESTING = 20


def split_front_matter(text: str) -> tuple[list[tuple[str, str]], str]:
    """Its names and values, and the text with blank lines in its place."""
    if not (matter := _FRONT_MATTER.match(text)):
        return [], text
    try:
        pairs = list((_yaml if matter[1] == "---" else _toml)(matter[2]))
    except ValueError:  # people write `title: Dams: a history`
        if _PROSE.search(matter[2]):  # between two rules
            return [], text
        pairs = [(name, value.strip().strip("\"'")) for name, value in _LINE.findall(matter[2])]
    return pairs, "\n" * matter[0].count("\n") + text[matter.end() :]


def _yaml(text: str) -> Iterator[tuple[str, str]]:
    """From the parser's events, so that every value stays as it was written, and no alias is expanded."""
    import yaml

    keys: list[str | None] = []  # of each open mapping, the key whose value comes next; a list has ""
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(None if isinstance(event, yaml.MappingStartEvent) else "")
                if len(keys) > _MAX_NESTING:
                    raise ValueError
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                keys.pop()
            elif isinstance(event, yaml.ScalarEvent) and keys:
                if keys[-1] is None:
                    keys[-1] = event.value or "?"
                    continue
                if (
                    keys[0]
                    and [key for key in keys[1:] if key] in ([], ["name"])
                    and event.value not in ("~", "null")
                ):
                    yield keys[0], event.value
            if keys and keys[-1]:
                keys[-1] = None
    except yaml.YAMLError as error:
        raise ValueError from error


def _toml(text: str) -> Iterator[tuple[str, str]]:
    import tomllib

    for name, value in tomllib.loads(text).items():
        values = value if isinstance(value, list) else [value]
        yield from ((name, str(each)) for each in values if not isinstance(each, dict | list))
