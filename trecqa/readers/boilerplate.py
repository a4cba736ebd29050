"""What a page shows that is not its text: scripts, menus, navigation, tables of contents and marks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from trecqa.readers.looks import MAX_DEPTH, is_unclosed
from trecqa.readers.prose import as_superscript

# A selector takes time for each of its parts that a node gets to, so those that need one attribute ask for it first.
_NEVER_TEXT = """script, style, noscript, template, svg, iframe, object, select, textarea,
    button:not(h2 *, h3 *, h4 *, h5 *, dt *), [hidden]:not([hidden=until-found])"""
_MARKS = """[class]:is(a.headerlink, .viewcode-link, .linenos, .mw-editsection, a.footnote-reference),
    [role]:is([role=doc-noteref], [role=doc-backlink]:not(.toc-backref))"""
_RAISED = 'sup > sup, span:is([style*="vertical-align"][style*=super], .superscript)'
_RAISING_RULE = re.compile(r"vertical-align: *(?:super|[1-9]\d%)|\btop: *-0?\.[3-6]\d*em")
_CLASS_SELECTOR = re.compile(r"(?:span)?\.[a-zA-Z_][\w-]*")
_PERMALINKS = frozenset(("¶", "#", "§", "🔗", "↑", "↩", "↩︎", "\u200b"))
_BOILERPLATE = """nav, footer, dialog, [aria-hidden=true],
    [style]:is([style*="display:none"], [style*="display: none"]),
    [role]:is([role=navigation], [role=banner], [role=contentinfo], [role=search], [role=complementary], [role=dialog]),
    aside:not([role=note], [role=doc-footnote], [class*=note], [class*=admonition], [class*=callout], .topic),
    .noprint, a[class*=skip]"""
_BOILERPLATE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|navheader|navfooter|navigation|menu|sidebar|footer|breadcrumbs?|cookies?"
    r"|consent|share|social|advert|ads|promo|newsletter|related|comments|toc|skip)(?:$|[\s_-])",
    re.IGNORECASE,
)
_NAMEABLE = ":is(div, section, header, ul, ol, dl, p, table, form):is([class], [id])"
_SECTION_CLASS = re.compile("sect|chapter|appendix|refentry|table|example|figure")
_DIRECTIONS = ("prev", "previous", "next", "up", "home", "top", "contents", "index")
_DECLARED_DIRECTION = (
    "a:is([accesskey=p], [accesskey=n], [accesskey=u], "
    + ", ".join(f"[rel={name}]" for name in _DIRECTIONS)
    + ")"
)
_DIRECTION = re.compile("|".join(reversed(_DIRECTIONS)) + r"|\W", re.IGNORECASE)
_MAX_CLASSES = 100
_MAX_MARK = 20  # characters of a footnote's mark
_MAX_NAVIGATION = 500  # characters: the titles of five pages


def strip_marks(page: LexborHTMLParser, css: str = "") -> None:
    """Leave out what is never text, the marks of permalinks and footnotes, and tables of contents."""
    raising = _raising_classes(css + "".join(style.text() for style in page.tags("style")))
    _remove(page.css(f"{_NEVER_TEXT}, {_MARKS}"))
    links = page.css("a[href*='#']")
    _remove([mark for link in links if (mark := _mark(link))])
    for node in _distinct(page.css(", ".join([_RAISED, *raising]))):
        if node.prev and not is_unclosed(node):
            text = node.text()
            if as_superscript(node.prev.text()[-1:], text) != text:
                node.insert_before("^")
    lists = (enclosing(link, ("ul", "ol"), 3) for link in links if _leads_within(link))
    _remove([each for each in _distinct(filter(None, lists)) if _is_shallow(each) and _is_contents(each)])


def article(page: LexborHTMLParser) -> LexborNode | None:
    """The page without its boilerplate. Only navigation is cut if it holds half of the text."""
    strip_marks(page)
    if (root := page.body) is None:
        return None
    _remove(_navigation(root))
    named = filter(_is_named_boilerplate, root.css(_NAMEABLE))
    _remove([node for node, share in _shares((*root.css(_BOILERPLATE), *named), root) if share < 0.5])
    for selector in ("main, [role=main]", "article"):
        root = next((node for node, share in _shares(root.css(selector), root) if share > 0.5), root)
    _remove(_menus(root))
    return root


def _shares(nodes: Iterable[LexborNode], root: LexborNode) -> Iterator[tuple[LexborNode, float]]:
    """Each with its share of the text, which is measured only if there are any."""
    whole = 0
    for node in filter(_is_shallow, nodes):
        whole = whole or _size(root) or 1
        yield node, _size(node) / whole


@lru_cache(8)
def _raising_classes(css: str) -> list[str]:
    """Books, and pages saved from a word processor, make a superscript with a class of no telling name."""
    rules = (rule.rpartition("{") for rule in css.split("}") if _RAISING_RULE.search(rule))
    selectors = (each.strip() for names, _, _ in rules for each in names.rpartition("*/")[2].split(","))
    return [f"{each}:not(sup, sup *)" for each in selectors if _CLASS_SELECTOR.fullmatch(each)][:_MAX_CLASSES]


def _mark(link: LexborNode) -> LexborNode | None:
    text = link.text(strip=True)
    if text in _PERMALINKS:
        return link if link.css_first("code") is None else None
    if sup := enclosing(link, ("sup",), 1):
        return sup
    mark = link.css_first("sup") if len(text) <= _MAX_MARK else None
    return link if mark and mark.text(strip=True) == text else None


def _is_contents(items: LexborNode) -> bool:
    """Whether a list has nothing but links and their numbers, and most of them lead within the page."""
    links = items.css("a[href]")
    within = sum(map(_leads_within, links))
    if len(links) < 2 or 2 * within < len(links) or items.css_first("h1, h2, h3, h4, h5, h6"):
        return False
    # The quicker measure comes first.
    return any(measure(items) <= sum(map(measure, links)) for measure in (_size, _letters))


def _leads_within(link: LexborNode) -> bool:
    return (link.attributes["href"] or "").startswith("#")


def _navigation(root: LexborNode) -> list[LexborNode]:
    """The tables and lines of Prev, Up, Home and Next."""
    holders: dict[int, LexborNode] = {}
    weights: Counter[int] = Counter()
    declaring = {link.mem_id for link in root.css(_DECLARED_DIRECTION)}
    for link in root.css("a[href]"):
        declared = link.mem_id in declaring
        if declared or link.text(strip=True).strip("<>«»←→[] ").lower() in _DIRECTIONS:
            holder = enclosing(link, ("table",), 5) or enclosing(link, ("p", "div", "ul"), 3)
            if holder:
                holders[holder.mem_id] = holder
                weights[holder.mem_id] += 1 + declared
    return [holder for at, holder in holders.items() if weights[at] > 1 and _is_navigation(holder)]


def _is_navigation(holder: LexborNode) -> bool:
    if not _is_shallow(holder) or _size(holder) > _MAX_NAVIGATION or holder.css_first("h1, h2, h3"):
        return False
    if holder.tag == "table":  # which gives the neighbours' titles too
        return len(holder.css("tr")) <= 3
    linked = sum(len(_DIRECTION.sub("", link.text())) for link in holder.css("a[href]"))
    return len(_DIRECTION.sub("", holder.text())) <= linked


def _menus(root: LexborNode) -> list[LexborNode]:
    """The lists and boxes that are nearly all links."""
    holders: dict[int, tuple[LexborNode, list[int]]] = {}  # each with the sizes of its links
    for link in root.css("a[href]:not(pre *, dt *, th ~ td *, thead ~ tbody *, a.toc-backref)"):
        size = _size(link)
        for node in _ancestors(link, 6):
            if node.tag in ("ul", "ol", "div", "header", "td"):
                holders.setdefault(node.mem_id, (node, []))[1].append(size)
    linking = (
        node
        for node, sizes in holders.values()
        if len(sizes) >= (10 if node.tag == "td" else 2)
        and _is_shallow(node)
        and _size(node) < sum(sizes) / 0.8
    )
    menus = [node for node, share in _shares(linking, root) if share < 0.5]
    # A cell is only emptied, so that those after it stay in their columns.
    return [part for menu in menus for part in (menu.iter(include_text=True) if menu.tag == "td" else [menu])]


def _is_named_boilerplate(node: LexborNode) -> bool:
    # A section's id is made from its words, such as `related-work`.
    given = node.attributes
    classes, id = given.get("class") or "", given.get("id")
    has_name = id and node.tag in ("div", "ul") and not _SECTION_CLASS.search(classes)
    return _names_boilerplate(f"{classes} {id}" if has_name else classes)


@lru_cache(1024)
def _names_boilerplate(names: str) -> bool:
    return bool(_BOILERPLATE_NAME.search(names))


def enclosing(node: LexborNode, tags: tuple[str, ...], within: int) -> LexborNode | None:
    return next((ancestor for ancestor in _ancestors(node, within) if ancestor.tag in tags), None)


def _ancestors(node: LexborNode, most: int) -> Iterator[LexborNode]:
    while most and (parent := node.parent):
        yield parent
        node, most = parent, most - 1


def _is_shallow(node: LexborNode) -> bool:
    """Tags that were never closed nest thousands deep, and measuring each would take quadratic time."""
    return len([*_ancestors(node, MAX_DEPTH)]) < MAX_DEPTH


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _letters(node: LexborNode) -> int:
    return sum(map(str.isalpha, node.text()))


def _distinct(nodes: Iterable[LexborNode]) -> Iterable[LexborNode]:
    return {node.mem_id: node for node in nodes}.values()


def _remove(nodes: Iterable[LexborNode]) -> None:
    for node in _distinct(nodes):
        node.decompose(recursive=False)  # only unlinks it, so that those within it stay valid
