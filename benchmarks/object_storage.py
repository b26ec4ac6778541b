"""Times a refresh from S3 against reading in turn: `python -m benchmarks.object_storage [CONVERSATIONS]`.

It needs SeaweedFS's `weed` on the PATH. The server, and a proxy that delays each request, run on loopback.
"""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import s3fs

from sjanalytics.simulate import Scenario, simulate
from tests.routes.bucket import environment

DELAY_SECONDS, WANTED_SPEEDUP = 0.020, 10
SAMPLE = 500  # files that are read in turn; the time for all is scaled from theirs


class Proxy:
    """Holds back each request to a port. Requests have no body, so each ends at its blank line."""

    def __init__(self, port: int) -> None:
        self._upstream, self.stage_files = port, 0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024))
        self.port: int = server.sockets[0].getsockname()[1]
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, asked: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        answered, server = await asyncio.open_connection("127.0.0.1", self._upstream)

        async def answer() -> None:
            with suppress(OSError):
                while data := await answered.read(2**16):
                    client.write(data)

        answering = asyncio.create_task(answer())
        with suppress(OSError, asyncio.IncompleteReadError):
            while request := await asked.readuntil(b"\r\n\r\n"):
                self.stage_files += b".sj HTTP/" in request
                await asyncio.sleep(DELAY_SECONDS)
                server.write(request)
        server.close()
        client.close()
        await answering


@contextmanager
def seaweed(folder: Path) -> Iterator[int]:
    """Yields the S3 port of a new server."""
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    with ExitStack() as held:
        ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in names]
    command = ["weed", "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-s3.port.iceberg=0"]
    command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    os.environ.update(environment(ports[0], os.devnull))
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", ports[0])):
                    break
                time.sleep(0.2)
            yield ports[0]
        finally:
            server.kill()


def timed_refresh(lake: Path) -> float:
    started = time.perf_counter()
    command = "from sjanalytics.cli import main; main()"
    subprocess.run([sys.executable, "-c", command, "refresh", "s3://team/asz", "--lake", lake], check=True)
    return time.perf_counter() - started


def main(conversations: int = 1_500) -> None:
    if not shutil.which("weed"):
        raise SystemExit("This needs SeaweedFS's `weed` on the PATH.")
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch, seaweed(Path(scratch)) as port:
        simulate(root := Path(scratch, "archive"), Scenario(conversations=conversations))
        files = {f"team/asz/{it.relative_to(root).as_posix()}": it.read_bytes() for it in root.rglob("*.sj")}
        direct = s3fs.S3FileSystem(skip_instance_cache=True)
        direct.mkdir("team")
        direct.pipe(files, batch_size=16)

        proxy = Proxy(port)
        os.environ.update(environment(proxy.port, os.devnull))
        delayed = s3fs.S3FileSystem(skip_instance_cache=True, max_concurrency=1)
        first, *sample = list(files)[: SAMPLE + 1]
        delayed.cat_file(first)
        started = time.perf_counter()
        for key in sample:
            delayed.cat_file(key)
        each = (time.perf_counter() - started) / len(sample)

        before = sum(os.times()[2:4])
        seconds = timed_refresh(Path(scratch, "lake"))
        busy = sum(os.times()[2:4]) - before
        proxy.stage_files = 0
        again = timed_refresh(Path(scratch, "lake"))
    speedup = each * len(files) / seconds
    print(f"{len(files):,} files in turn, at {each * 1000:.1f} ms each: {each * len(files):.0f} s")
    print(f"Refresh: {seconds:.1f} s ({busy:.1f} s of CPU), {speedup:.1f} times as fast")
    print(f"With nothing new: {again:.1f} s, {proxy.stage_files} stage files fetched")
    if speedup < WANTED_SPEEDUP or proxy.stage_files:
        raise SystemExit(1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
