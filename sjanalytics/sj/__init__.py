"""The sj/1 format: its frames, and reading, verifying and writing its files."""

from sjanalytics.sj.reader import StageFile, parse, read
from sjanalytics.sj.writer import encode, file_name, write

__all__ = ["StageFile", "encode", "file_name", "parse", "read", "write"]
