"""Writes that survive a power cut."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path


def write_flushed(path: Path, data: bytes | memoryview) -> None:
    """Write a file, and return once it is on the disk."""
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def put_whole(path: Path, data: bytes) -> Path:
    """Write a file so that no other process can find it half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{secrets.token_hex(4)}")
    write_flushed(partial, data)
    return partial.replace(path)


def delete_flushed(paths: Iterable[Path]) -> None:
    """Delete those of the files that exist, and return once they cannot come back."""
    doomed = [path for path in paths if path.exists()]
    for path in doomed:
        path.unlink()
    for folder in {path.parent for path in doomed}:
        flush(folder)


def flush(path: Path) -> None:
    """Put a file's content, or a folder's list of names, on the disk."""
    is_folder = path.is_dir()
    if is_folder and os.name == "nt":  # Windows cannot open a folder, and journals its names anyway
        return
    descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
