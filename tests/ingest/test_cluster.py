import os
import signal

from distributed import Client, LocalCluster

from trecqa.ingest import tagging
from trecqa.parallel import cluster

FILES = {f"{n}.txt": f"Mara Voss fed otter number{n} in Graz. It swam." for n in range(60)}


def tags(collection):
    with collection.store.reading() as db:
        return db.execute("SELECT docno, number, tagged, entities FROM sentences ORDER BY 1, 2").fetchall()


def test_killing_a_worker_midway_changes_nothing(build, monkeypatch, trecqa):
    local, collection = build(FILES, "local", tag=True), build({}, "remote")
    monkeypatch.setattr(tagging, "_BATCH_CHARACTERS", 50)
    monkeypatch.setattr(tagging, "CLUSTER_AHEAD", 8)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as workers, Client(workers) as client:
        victims, save = [*client.run(os.getpid).values()][:1], tagging._save

        def save_and_kill(*arguments):
            save(*arguments)
            if victims and collection.status().tagged > 20:
                os.kill(victims.pop(), signal.SIGKILL)

        monkeypatch.setattr(tagging, "_save", save_and_kill)
        with cluster(workers.scheduler_address) as executor:
            assert collection.tag(executor) == 120
            assert collection.embed(executor) == 60
        assert (victims, tags(collection)) == ([], tags(local))
        assert collection.rank(["an animal in water"]) == local.rank(["an animal in water"])
        trecqa("index", "docs", "--cluster", workers.scheduler_address)
        assert trecqa("status", "--json")["tagged"] == 120
