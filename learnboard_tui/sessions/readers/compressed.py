"""A transcript that its client has compressed with zstd."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@contextmanager
def decompressed(path: str) -> Iterator[BinaryIO]:
    """A compressed transcript, open for reading. Damage is an OSError, as with any unreadable file."""
    try:
        with zstd.open(path) as file:
            yield cast("BinaryIO", file)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(0, str(error), path) from None
