"""Lists and reads the files at an fsspec URL, in bounded time and without quoting a server."""

import asyncio
from collections.abc import Iterator
from typing import Any

from sjanalytics.errors import UsageError, needing_extra

READS_AT_ONCE = 64
PAGE_KEYS = 1_000
S3_CONFIG = {
    "max_pool_connections": READS_AT_ONCE,
    "connect_timeout": 10,
    "read_timeout": 20,
    "retries": {"mode": "standard", "total_max_attempts": 3},
    "parameter_validation": False,
}
_GIVE_UP_AFTER = 32  # failures in a row

Content = bytes | Exception


class Store:
    """The files under a URL. Paths are relative to it."""

    def __init__(self, url: str) -> None:
        self.url, self._is_s3 = url, url.startswith(("s3://", "s3a://"))
        self._failures: list[Exception] = []
        with needing_extra("s3"):
            from fsspec.core import url_to_fs

            # With a `max_concurrency` above 1, s3fs asks for each file's size before it reads it.
            options = {"config_kwargs": S3_CONFIG, "max_concurrency": 1, "skip_instance_cache": True}
            try:
                self._files, key = url_to_fs(url, use_listings_cache=False, **options if self._is_s3 else {})
            except ImportError:
                raise
            except Exception as error:
                raise self._cannot(error) from None
        self._prefix = f"{key.rstrip('/')}/" if key else ""
        if self._is_s3:
            self._files.retries = 1  # it applies them at two levels, on top of botocore's

    def check(self) -> None:
        """Raise a `UsageError` unless there is a folder to list."""
        try:
            if self._is_s3:  # a listing, since that is all that a policy may allow on a prefix
                if not self._page(MaxKeys=1).get("Contents") and self._prefix.count("/") > 1:
                    raise FileNotFoundError
            elif self._files.info(self._prefix.rstrip("/"))["type"] != "directory":
                raise NotADirectoryError
        except Exception as error:
            raise self._cannot(error) from None

    def listing(self) -> Iterator[tuple[str, int]]:
        """Every file's path and size."""
        try:
            for path, size in self._s3_listing() if self._is_s3 else self._any_listing():
                yield path.removeprefix(self._prefix).lstrip("/"), size
        except Exception as error:
            raise self._cannot(error) from None

    def read(self, paths: list[str]) -> list[Content]:
        """Each file's bytes, or why not. Once the server seems to be gone, it is not asked again."""
        keys = [self._prefix + path for path in paths]
        if self._files.async_impl:
            return asyncio.run_coroutine_threadsafe(self._read_at_once(keys), self._files.loop).result()
        return [
            self._given_up() or self._noted(self._files.cat_ranges([key], [None], [None])[0]) for key in keys
        ]

    async def _read_at_once(self, keys: list[str]) -> list[Content]:
        slots = asyncio.Semaphore(READS_AT_ONCE)

        async def read(key: str) -> Content:
            async with slots:
                try:
                    return self._given_up() or self._noted(await self._files._cat_file(key))
                except Exception as error:
                    return self._noted(error)

        return await asyncio.gather(*map(read, keys))

    def _noted(self, content: Content) -> Content:
        if isinstance(content, bytes | FileNotFoundError | PermissionError):  # the server did answer
            self._failures.clear()
        else:
            self._failures.append(content)
        return content

    def _given_up(self) -> Exception | None:
        return self._failures[0] if len(self._failures) >= _GIVE_UP_AFTER else None

    def _s3_listing(self) -> Iterator[tuple[str, int]]:
        """Page by page: s3fs's `find` holds it all, and takes quadratic time in the number of sessions."""
        bucket, after = self._prefix.partition("/")[0], dict[str, str]()
        while True:
            page = self._page(MaxKeys=PAGE_KEYS, **after)
            yield from ((f"{bucket}/{it['Key']}", it["Size"]) for it in page.get("Contents", ()))
            if not page.get("IsTruncated"):
                return
            after = {"ContinuationToken": page["NextContinuationToken"]}

    def _page(self, **options: object) -> Any:
        bucket, _, prefix = self._prefix.partition("/")
        return self._files.call_s3("list_objects_v2", Bucket=bucket, Prefix=prefix, **options)

    def _any_listing(self) -> Iterator[tuple[str, int]]:
        for path, details in self._files.find(self._prefix.rstrip("/"), detail=True).items():
            yield path, details.get("size") or 0

    def _cannot(self, error: Exception) -> UsageError:
        return UsageError(f"Cannot read {self.url}: {cause_of(error)}.")


def cause_of(error: Exception) -> str:
    """Only the kind of error: a server's own message can quote a key or a signature."""
    kind = type(error).__name__
    return {
        "FileNotFoundError": "there is no folder or file of that name",
        "NotADirectoryError": "it is a file, not a folder",
        "PermissionError": "access is denied; check the credentials",
        "NoCredentialsError": "no credentials were found; set AWS_PROFILE or AWS_ACCESS_KEY_ID",
        "ProfileNotFound": "the profile in AWS_PROFILE does not exist",
        "ValueError": "the URL, its scheme or the endpoint is not valid",
    }.get(kind, f"the server did not answer properly ({kind})")
