"""The errors that a user can do something about."""


class SjError(Exception):
    """Something could not be done. The message gives the cause and, where there is one, the fix."""


class UsageError(SjError, ValueError):
    """An argument, a query or a file that a person wrote is wrong."""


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
