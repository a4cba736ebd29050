"""Whoosh's parser, set up so that clauses side by side differ from clauses joined by OR."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from whoosh import fields, qparser, query

from trecqa.index.whoosh.schema import query_schema
from trecqa.text.terms import STOP_WORDS


class SideBySide(query.Or):
    """Any clause with words may match; a clause with none, such as a filter, must."""


class _Group(qparser.GroupNode):  # not an OrGroup, which an OR beside it would absorb
    qclass = SideBySide
    nodes: list[Any]

    def query(self, parser: Any) -> Any:
        """Stop words beside other clauses are dropped, as in a plain query."""
        kept = [n for n in self.nodes if not (type(n) is qparser.WordNode and _is_stop_word(n))]
        if any(not isinstance(node, qparser.NotGroup) for node in kept):
            self.nodes = kept
        return super().query(parser)


def _is_stop_word(node: Any) -> bool:
    return not node.fieldname and node.text.lower() in STOP_WORDS and not node.text.isupper()


@cache
def _parser() -> qparser.QueryParser:
    plugins = [
        # Whoosh tries this at every letter, so without the look-behind a long word takes quadratic time.
        qparser.FieldsPlugin(r"(?P<text>(?<!\w)\w+|[*]):"),
        qparser.WildcardPlugin(),
        qparser.FuzzyTermPlugin(),
        qparser.PhrasePlugin(),
        qparser.GroupPlugin(),
        qparser.OperatorsPlugin(AndNot=None, AndMaybe=None, Require=None),
    ]
    schema = query_schema()
    schema.add("exact", fields.ID)
    return qparser.QueryParser("text", schema, plugins, group=_Group)


def parse_tree(text: str) -> Any | None:
    """None if Whoosh cannot parse it."""
    try:
        return query.And([_parser().parse(text, normalize=False)])
    except (IndexError, AssertionError, AttributeError, qparser.QueryParserError):  # as on `NOT OR x`
        return None


def with_entities(tree: Any | None, entities: Sequence[str]) -> Any:
    """The query, if any, with an entity of each given kind required."""
    return query.And([tree or query.NullQuery, *(query.Term("entities", kind) for kind in entities)])
