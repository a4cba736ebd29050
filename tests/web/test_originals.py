import os

from tests.readers.samples import column, pdf, zipped
from trecqa.web import originals

PAPER = pdf(column(["Otters hunt fish."]))


def fetched(site, url):
    return site.send("GET", url, headers={"Authorization": None})


def test_only_a_pdf_without_scripts_is_shown_in_the_browser(build, serve):
    def acting(action):
        return PAPER.replace(b"/Type/Catalog", b"/Type/Catalog/OpenAction<<" + action + b">>")

    files = {
        "plain.pdf": PAPER,
        "script.pdf": acting(b"/S/JavaScript/JS(1)"),
        "escaped.pdf": acting(b"/S/Java#53cript/J#53(1)"),
        "page.html": b"<p>Herons wade.</p><script>1</script>",
    }
    site = serve(build(files | {"bundle.zip": zipped({"a/inner.pdf": PAPER, "other.txt": "Trains."})}))
    for path, content in (files | {"bundle.zip/a/inner.pdf": PAPER}).items():
        way, name = site.get("original", docno=f"docs/{path}"), path.split("/")[-1]
        reply = fetched(site, way["url"])
        kind, how, media_type = (
            ("pdf", "inline", "pdf") if content == PAPER else ("file", "attachment", "octet-stream")
        )
        assert (way["kind"], way["name"], reply.body) == (kind, name, content)
        assert reply.headers["Content-Type"] == f"application/{media_type}"
        assert reply.headers["Content-Disposition"] == f"{how}; filename*=UTF-8''{name}"
        assert reply.headers["X-Content-Type-Options"] == "nosniff"


def test_an_address_serves_one_document_for_a_while_and_holds_no_token(build, serve, monkeypatch):
    site = serve(build({"a.txt": "Otters.", "b.txt": "Herons."}))
    url = site.get("original", docno="docs/a.txt")["url"]
    assert (fetched(site, url).body, site.token in url) == (b"Otters.", False)
    for altered in url.replace("a.txt", "b.txt"), url.replace("until=", "until=9"), f"{url}%C3%A9":
        assert fetched(site, altered).status == 401
    assert site.send("GET", url, headers={"Sec-Fetch-Site": "cross-site"}).status == 403
    monkeypatch.setattr(originals, "LIFETIME", -1)
    assert fetched(site, site.get("original", docno="docs/a.txt")["url"]).status == 401


def test_nothing_is_served_but_the_file_that_was_indexed(build, serve, tmp_path):
    site, file = serve(build({"a.txt": "Otters."})), tmp_path / "docs" / "a.txt"
    (private := tmp_path / "private.txt").write_text("Secret.")
    for path in file, private, "../private.txt":
        assert "there is no document" in site.get("original", docno=path, status=400)["error"]
    url = site.get("original", docno="docs/a.txt")["url"]
    for replace, cause in (
        (lambda: file.symlink_to(private), "has changed"),
        (lambda: os.mkfifo(file), "no longer a file"),
    ):
        file.unlink()
        replace()
        assert cause in site.get("original", docno="docs/a.txt", status=400)["error"]
        assert cause in fetched(site, url).json["error"]
