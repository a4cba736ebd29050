import pytest

from trecqa.errors import InputError
from trecqa.readers.feeds import parse_feed

LINK = "<link>http://example.org/a</link>"


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0"><channel><title>News</title>{body}</channel></rss>'.encode()


def test_an_edit_changes_no_id():
    def ids(last):
        named = [f"<guid>urn:{n}</guid>{LINK}<title>Same</title>" for n in "ab"]
        return [each.id for each in parse_feed(rss(*named, f"{LINK}<title>{last}</title>"))]

    assert ids("Before") == ids("After")
    assert len(set(ids("Before"))) == 3
    assert ids("Before")[:2] == ["urn:a", "urn:b"]


def test_items_with_one_link_and_no_guid_differ():
    def ids(text):
        return [
            e.id
            for e in parse_feed(
                rss(*(f"{LINK}<title>{n}</title><description>{text}</description>" for n in "ab"))
            )
        ]

    assert ids("Before") == ids("After")
    assert len(set(ids("Before"))) == 2


def test_atom_prefers_the_full_text(documents):
    (item,) = documents(
        "feed.xml",
        """<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id>
<title>a &lt; b</title><updated>2024-03-05T10:00:00+01:00</updated><summary>Short</summary>
<content type="html">&lt;p>Long &amp;amp; full&lt;/p>&lt;script>x()&lt;/script></content></entry></feed>""",
    )
    assert (item.id, item.title, item.text, item.date) == (
        "urn:1",
        "a < b",
        "Long & full",
        "2024-03-05T09:00:00",
    )


def test_what_is_not_a_feed(saved):
    named = bytes(saved("real.rss", rss("<title>Private</title>")))
    for data in (named, b"<html><p>Sign in</p></html>", rss("<title>Cut</title>")[:40]):
        with pytest.raises(InputError, match="not a whole RSS or Atom feed"):
            parse_feed(data)
    assert parse_feed(rss()) == []


def test_items_that_link_to_the_home_page_are_known_by_their_titles():
    def only_id(title):
        feed = f'<rss version="2.0"><channel>{LINK}<item>{LINK}<title>{title}</title></item></channel></rss>'
        return parse_feed(feed.encode())[0].id

    assert only_id("Etna") == only_id("Etna") != only_id("Mauna Loa")


@pytest.mark.parametrize("declaration", ["", '<?xml version="1.0" encoding="UTF-8"?>'])
def test_a_stray_byte_spoils_nothing_else(documents, declaration):
    feed = f'{declaration}<rss version="2.0"><channel><item><title>Zürich@s</title></item></channel></rss>'
    assert documents("a.rss", feed.encode().replace(b"@", b"\x92"))[0].title == "Zürich’s"


@pytest.mark.parametrize(
    ("encoding", "declared", "served"),
    [
        ("iso-8859-2", "iso-8859-2", None),
        ("iso-8859-2", "utf-8", "ISO-8859-2"),
        ("iso-8859-2", "latin2", "iso-8859-1"),
        ("utf-8", "gb2312", "iso-8859-2"),
        ("utf-16-le", "utf-16", None),
        ("utf-16", "utf-16", "utf-8"),
    ],
)
def test_character_sets(encoding, declared, served):
    feed = f'<?xml version="1.0" encoding="{declared}"?>' + rss("<title>Łódź</title>").decode()
    assert parse_feed(feed.encode(encoding), served)[0].title == "Łódź"


def test_what_an_item_says_about_itself(documents):
    item = "<guid>7</guid><title>Etna</title><link>../a?b=1;c</link><author>Mara</author><category>lava</category>"
    (live,) = parse_feed(rss(item), None, "https://example.org/news/feed")
    link = "https://example.org/a?b=1;c"
    assert (live.id, live.fields) == (
        "7",
        {"source": "News", "author": "Mara", "keywords": "lava", "link": link},
    )
    bare = f"<rss><channel><link>https://example.org/news/</link><item>{item}</item></channel></rss>"
    assert documents("a.xml", bare)[0].fields["link"] == link


def test_a_feed_that_is_cut_short_fails_but_a_bare_ampersand_does_not():
    feed = rss("<title>R&D</title>", "<title>Two</title>")
    assert [each.title for each in parse_feed(feed)] == ["R&D", "Two"]
    with pytest.raises(InputError, match="not a whole"):
        parse_feed(feed[:-35])
