import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import HateLensError, RowFilter, Workspace
from core.store import schema
from tests.support import add, dump


def test_a_new_workspace_holds_the_sample(workspace):
    sizes = {corpus.name: corpus.size() for corpus in workspace.corpora() if corpus.synthetic}
    assert min(sizes["sample-en"], sizes["sample-es"]) >= 290
    assert min(sizes["sample-pt"], sizes["sample-ar"], sizes["sample-id"]) >= 60


def test_several_can_create_one_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: len(Workspace(tmp_path / "new").corpora()), range(4))) == {5}


def test_a_workspace_from_a_newer_release_is_refused_untouched(workspace):
    workspace.store.execute("PRAGMA user_version = 99")
    workspace.store.connection.close()
    files = {path: path.read_bytes() for path in workspace.folder.iterdir()}
    with pytest.raises(HateLensError, match="saved by a newer HateLens"):
        Workspace(workspace.folder)
    assert {path: path.read_bytes() for path in workspace.folder.iterdir()} == files
    del workspace.store._local.connection


def test_a_migration_is_applied_once_and_keeps_the_rows(workspace, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "ALTER TABLE rows ADD COLUMN later TEXT"])
    for _ in range(2):
        again = Workspace(workspace.folder)
    assert again.store.value("SELECT count(*) FROM rows WHERE later IS NULL") == sum(c.size() for c in again.corpora())
    assert again.store.value("PRAGMA user_version") == len(schema.MIGRATIONS)


def test_a_failed_migration_changes_nothing(workspace, monkeypatch):
    before = dump(workspace)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "DELETE FROM counts;\nNONSENSE"])
    with pytest.raises(HateLensError, match="cannot be opened"):
        Workspace(workspace.folder)
    assert dump(workspace) == before


def test_another_programs_database_is_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "workspace.db").execute("CREATE TABLE theirs (x)").connection.close()
    with pytest.raises(HateLensError, match="not a HateLens workspace"):
        Workspace(tmp_path)


@pytest.mark.parametrize(("search", "found"), [("NIÑO", 1), ("100%", 1), ("*", 1), ("[", 0), ("' OR 1=1 --", 0)])
def test_a_search_is_text(workspace, search, found):
    add(workspace, "text\nel niño\n100% sure\n100 x\nf**k")
    assert workspace.browse("c", RowFilter(search))[1] == found


def test_pages_of_a_search_cover_it_once(workspace):
    wanted = RowFilter("the", labels=("hate",))
    everything, total = workspace.browse("sample-en", wanted, 1000)
    pages = [workspace.browse("sample-en", wanted, 7, offset) for offset in range(0, total, 7)]
    assert [row for page, _ in pages for row in page.index] == list(everything.index)
    assert {count for _, count in pages} == {total} and total > 14
