from trecqa.store.paths import Globs, is_collection_file


def test_a_collections_files_are_known_also_before_they_exist(build, tmp_path):
    folder = build({"a.txt": "otter"}).path
    (tmp_path / "link").symlink_to(folder / "trecqa.db")
    own = ["trecqa.db", "trecqa.db-journal", "embeddings.db-wal", "writer.pid", "token", "whoosh/new/a.csv"]
    assert all(is_collection_file(str(path)) for path in [*map(folder.joinpath, own), tmp_path / "link"])
    others = [folder, folder / "run.txt", folder / "writer.md", tmp_path / "token", tmp_path / "whoosh/a"]
    assert not any(is_collection_file(str(path)) for path in others)


def test_the_token_is_never_indexed(build, tmp_path):
    collection = build({"token": "otter", "writer.md": "otter", "sub/token": "an otter"}, name="docs")
    (tmp_path / "docs/alias.txt").symlink_to("token")
    [failure] = collection.index(tmp_path / "docs", tmp_path / "docs/token", defer_tags=True).failed
    assert failure.reason == "it is part of a collection"
    assert [hit.docno for hit in collection.search("otter").hits] == ["docs/writer.md", "sub/token"]


def test_globs_match_paths_with_backslashes():
    paths = [r"C:\docs\2024\a.md", r"C:\docs\drafts\b.txt", r"C:\docs\c.txt"]
    for glob, wanted in {
        "2024/*.md": 0,
        r"2024\*.md": 0,
        "drafts": 1,
        r"c:\docs\drafts": 1,
        "c.txt": 2,
    }.items():
        assert list(filter(Globs([glob], r"C:\docs").match, paths)) == [paths[wanted]]
    assert not Globs(["docs"], r"C:\docs").match(paths[0])
