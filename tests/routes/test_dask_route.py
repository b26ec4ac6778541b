"""A refresh on a real Dask scheduler, whose workers are processes."""

import socket
from concurrent.futures import CancelledError, Future

import pytest
from distributed import Client

from sjanalytics.errors import SjError


def dead(cluster):
    return sum(process.poll() is not None for process in cluster.processes_started)


@pytest.mark.parametrize("way", ["--scheduler", "executor"])
def test_each_run_lands_once_though_a_worker_dies_with_its_files_written(archive, cluster, cli, way):
    for n in range(1, 9):
        archive.add_regroup(archive.add_run(f"c{n}", talks={"a": n}))
    archive.add_run("bad").files["ledger"].unlink()
    before = dead(cluster)
    cluster.fuse.touch()
    if way == "executor":
        with Client(cluster, set_as_default=False) as client:
            said = str(archive.refresh(executor=client))
    else:
        said = cli("refresh", archive.root, "--scheduler", cluster.scheduler_address).stdout
    assert dead(cluster) == before + 1
    assert "Added 8 runs and 8 regroups" in said
    assert "1 rejected" in said
    assert archive.refresh().added == 0
    globbed = f"select count(*) from '{archive.lake_path}/headers/*/*.parquet'"
    assert archive.rows(f"select sum(tokens), ({globbed}) from spend") == [(36, 48)]
    assert not list(archive.lake_path.rglob("staging-*"))


def test_a_scheduler_that_does_not_answer_is_named_as_the_cause(archive, cli, monkeypatch):
    monkeypatch.setattr("sjanalytics.ingest.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        result = cli("refresh", archive.root, "--scheduler", f"tcp://127.0.0.1:{unanswered.getsockname()[1]}")
    assert result.exit_code == 2
    assert "No Dask scheduler answers" in result.stderr


def test_a_shard_that_the_cluster_loses_is_taken_next_time(archive):
    class Losing:
        def submit(self, *_):
            future = Future()
            future.set_exception(CancelledError())
            return future

    archive.add_run()
    with pytest.raises(SjError, match="could not finish a shard"):
        archive.refresh(executor=Losing())
    assert archive.refresh().added == 1


def test_a_few_large_runs_are_shared_out_by_size(archive, monkeypatch):
    shards, started = [], []

    def run(self, work, tasks, meanwhile):
        shards.extend(len(task.folders) for task in tasks)
        return [(task, work(task)) for task in tasks]

    monkeypatch.setattr("sjanalytics.ingest.load.PARALLEL_FROM_BYTES", 20_000)
    monkeypatch.setattr("sjanalytics.ingest.workers.Workers.spread", lambda _: started.append(True))
    monkeypatch.setattr("sjanalytics.ingest.workers.Workers.count_for", lambda *_: 2)
    monkeypatch.setattr("sjanalytics.ingest.workers.Workers.run", run)
    archive.add_run("a-large", talks={f"talk{n}": 1 for n in range(300)})
    for name in "bcd":
        archive.add_run(name)
    assert (archive.refresh(executor=object()).added, started, sorted(shards)) == (4, [True], [1, 3])
