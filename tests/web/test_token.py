import os
import re
import shutil
import stat
import tempfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect

OTTER = {"otter.txt": "Otters eat fish."}


def test_every_operation_needs_the_token(site):
    paths = site.send("GET", "/openapi.json", headers={"Authorization": None}).json["paths"]
    operations = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    assert ("DELETE", "/api/topics") in operations
    wrong = [None, "Bearer", "Bearer é", f"Bearer {site.token[:-1]}", f"Basic {site.token}"]
    for method, path in [*operations, ("GET", "//api/status"), ("GET", "/docs/../api/status")]:
        for header in wrong:
            reply = site.send(
                method, path, headers={"Authorization": header, "Cookie": f"token={site.token}"}
            )
            assert (reply.status, list(reply.json), reply.headers["WWW-Authenticate"]) == (
                401,
                ["error"],
                "Bearer",
            )
    assert site.send("GET", "/api/status", headers={"Authorization": f"bearer {site.token}"}).status == 200


def test_it_is_its_owners_alone_and_outlives_a_restart(build, serve):
    collection = build(OTTER)
    token, file = serve(collection).token, collection.path / "token"
    assert (file.read_text(), stat.S_IMODE(file.stat().st_mode), len(token)) == (token, 0o600, 32)
    assert serve(collection).token == token != serve(build(OTTER, "another")).token


@pytest.mark.parametrize("fault", ["readable", "empty", "linked", "another's"])
def test_a_token_that_is_no_secret_is_replaced(build, serve, tmp_path, monkeypatch, fault):
    collection = build(OTTER)
    file, target = collection.path / "token", tmp_path / "target"
    if fault == "linked":
        file.symlink_to(target)
    file.write_text("" if fault == "empty" else "known")
    file.chmod(0o644 if fault == "readable" else 0o600)
    if fault == "another's":
        monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    site = serve(collection)
    assert (file.read_text(), file.is_symlink(), len(site.token)) == (site.token, False, 32)
    replace(site, token="known").get("status", status=401)


def test_a_collection_that_cannot_be_written_is_served(build, serve, monkeypatch):
    def refuse(*args, **kwargs):  # a folder's mode would not stop root
        raise PermissionError

    collection = build(OTTER)
    monkeypatch.setattr(tempfile, "mkdtemp", refuse)
    site = serve(collection)
    assert (site.get("status")["documents"], (collection.path / "token").exists()) == (1, False)
    replace(site, token="").get("status", status=401)


def test_a_collection_that_is_built_again_keeps_it(build, serve):
    collection = build(OTTER)
    site = serve(collection)
    shutil.rmtree(collection.path)
    replace(site, token="").get("status", status=401)
    assert not collection.path.exists()
    build({"heron.txt": "Herons eat frogs."})
    assert site.send("GET", "/api/status").status == 200
    assert (collection.path / "token").read_text() == site.token


def test_the_page_keeps_it_out_of_the_address_and_of_cookies(browser, site):
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(site.url)
        expect(tab.locator("main")).to_contain_text("open the address that `trecqa serve` printed")
        tab.goto(f"{site.url}/?token={site.token}#search?q=Hoover")
        expect(tab.locator("main")).to_contain_text("Hoover Dam")
        assert (tab.url, context.cookies()) == (f"{site.url}/#search?q=Hoover", [])
        docs = context.new_page()
        docs.goto(f"{site.url}/docs")
        status = docs.locator("details", has_text="GET /api/status")
        status.locator("summary").click()
        status.get_by_role("button").click()
        expect(status).to_contain_text(re.compile(r'200 .*"documents": 36', re.S))
