import os
import subprocess
import sys

import pytest
from bucket import Bucket, environment
from collector import Collector


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    server = Bucket()
    (tmp_path / "empty").touch()
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        monkeypatch.delenv(name)
    for name, value in environment(server.port, tmp_path / "empty").items():
        monkeypatch.setenv(name, value)
    yield server
    server.stop()


@pytest.fixture
def collector(archive, tmp_path):
    return Collector(archive.root, tmp_path / "otel")


# The first worker to finish a shard's files while the file `fuse` exists is killed before it can report them.
WORKER = """
import asyncio, os, sys
from distributed import Worker
from sjanalytics.ingest.flatten import Flattener

def write(self, write=Flattener.write):
    write(self)
    try:
        os.unlink(sys.argv[2])
    except FileNotFoundError:
        return
    os._exit(9)

async def work():
    local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with Worker(sys.argv[1], nthreads=1, memory_limit=0, **local) as worker:
        await worker.finished()

Flattener.write = write
asyncio.run(work())
"""


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """A scheduler on loopback with three worker processes, of which tests may kill two."""
    from distributed import Client, LocalCluster

    fuse = tmp_path_factory.mktemp("dask") / "fuse"
    on_loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, host="127.0.0.1", scheduler_kwargs=on_loopback) as cluster:
        command = [sys.executable, "-c", WORKER, cluster.scheduler_address, fuse]
        cluster.fuse = fuse
        cluster.processes_started = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(3)]
        try:
            with Client(cluster, set_as_default=False) as client:
                client.wait_for_workers(3, timeout=120)
            yield cluster
        finally:
            for process in cluster.processes_started:
                process.kill()
                process.wait()
