"""Fuzzes the reader, guided by coverage: `python -m benchmarks.fuzz [SECONDS]`. It needs the extra `fuzz`.

Inputs start from the sample archive. Half are sealed again, so that they get past the digest to the body.
An input that crashes is saved in the working folder as `crash-<digest>`.
"""

import json
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import atheris
import msgspec

with atheris.instrument_imports(include=["sjanalytics"]):
    from sjanalytics.errors import FormatError
    from sjanalytics.lake.arrow import Columns
    from sjanalytics.shipped import shipped
    from sjanalytics.sj import parse
    from sjanalytics.sj.lines import DECODE_ERRORS, TYPES, announced_codes, decoder
    from sjanalytics.sj.quick import quick_decoder


def sealed_again(data: bytes) -> bytes:
    """The same lines under a commit that is right for them."""
    lines = [line + b"\n" for line in data.split(b"\n") if line and not line.startswith(b'{"t":"commit"')]
    counts: Counter[str] = Counter()
    for line in lines[1:]:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            counts[json.loads(line)["t"]] += 1
    body = b"".join(lines)
    commit = {"t": "commit", "digest": sha256(body).hexdigest(), "counts": counts}
    return body + json.dumps(commit, separators=(",", ":")).encode() + b"\n"


def check_decoders_agree(line: bytes) -> None:
    if kind := TYPES[announced_codes([line])[0]]:
        try:
            quick = quick_decoder(kind)(line)
        except DECODE_ERRORS:
            return
        assert msgspec.to_builtins(quick) == msgspec.to_builtins(decoder(kind)(line))


def try_one(data: bytes) -> None:
    data = sealed_again(data) if len(data) % 2 else data
    for line in data.split(b"\n"):
        check_decoders_agree(line)
    try:
        file = parse(data)
    except FormatError as error:
        str(error).encode()
        return
    for frame in (file.header, *file.frames):
        for column in Columns(type(frame)).extend([frame]).finish():
            column.validate(full=True)


def seed(corpus: Path) -> None:
    """For each stage and frame type, the shortest and the longest line of the samples, under its header."""
    found: dict[tuple[str, int], list[bytes]] = {}
    for path in sorted(shipped("data-samples").rglob("*.sj"))[::7]:
        header, *body = path.read_bytes().splitlines(keepends=True) or [b""]
        for line in body:
            found.setdefault((path.name.split("-")[1], announced_codes([line])[0]), []).append(header + line)
    for (stage, code), inputs in found.items():
        for pick in (min, max):
            (corpus / f"{stage}-{code}-{pick.__name__}").write_bytes(sealed_again(pick(inputs, key=len)))


def main(seconds: int = 1200) -> None:
    with tempfile.TemporaryDirectory() as corpus:
        seed(Path(corpus))
        words = Path(corpus, "words")
        tokens = [
            "null",
            "true",
            "[]",
            "{}",
            "1e999",
            "-0",
            "9007199254740993",
            r"\ud800",
            r"\u0000",
            "0001-",
        ]
        words.write_bytes("".join(f"{json.dumps(token)}\n" for token in tokens).encode())
        options = [f"-max_total_time={seconds}", "-max_len=8192", f"-dict={words}", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], corpus, *options], try_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
