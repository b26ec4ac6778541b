"""The errors that a user can do something about."""

from collections.abc import Iterator
from contextlib import contextmanager


class SjError(Exception):
    """Something could not be done. The message gives the cause and, where there is one, the fix."""

    exit_code = 2


class UsageError(SjError, ValueError):
    """An argument, a query or a file that a person wrote is wrong."""


class Refused(UsageError):
    """A file was read, and breaks a rule or contradicts what is recorded."""

    exit_code = 1


class LakeError(SjError):
    """A lake cannot be opened or written."""


class FormatError(SjError, ValueError):
    """A `.sj` file is refused."""

    def __init__(self, path: str, cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path, self.cause, self.line = path, cause, line

    @property
    def reason(self) -> str:
        """The message without the path."""
        return f"line {self.line}: {self.cause}" if self.line else self.cause

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """Turn a failed import into advice on what to install."""
    try:
        yield
    except ImportError as error:
        advice = f'run pip install ".[{name}]" in a checkout of sjanalytics'
        raise UsageError(f"This needs the extra `{name}`: {advice}. ({str(error).splitlines()[0]})") from None
