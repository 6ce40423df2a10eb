"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ballpass.errors import FileError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path beside ``path``, which takes its place if the block succeeds.

    The temporary file has the same extension. Whatever goes wrong, it is removed and an earlier
    file at ``path`` stays as it was. An ``OSError`` becomes a ``FileError``.
    """
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    temporary = target.parent / f".{secrets.token_hex(6)}{Path(path).suffix}"
    try:
        if target.exists() and not target.is_file():
            kind = "a folder" if target.is_dir() else "not a regular file"
            raise FileError(f"Cannot write {path}: it is {kind}. Give a file name.")
        if not target.parent.is_dir():
            raise FileError(f"Cannot write {path}: the folder {Path(path).parent} does not exist.")
        temporary.touch(exist_ok=False)
        yield temporary
        if target.exists():
            temporary.chmod(target.stat().st_mode)
        temporary.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            temporary.unlink()
