"""Holds a folder against other runs."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

LOCK = ".lock"
NO_LOCKS_HERE = (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOSYS, errno.EINVAL)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees its own lock when a process dies. A share may have none."""
    from filelock import FileLock, SoftFileLock, Timeout

    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder / LOCK).acquire(blocking=False))
        except Timeout as error:
            raise ValueError(f"{folder} is in use by another run") from error
        except (OSError, NotImplementedError) as error:
            if isinstance(error, OSError) and error.errno not in NO_LOCKS_HERE:
                raise
            marker = folder / f"{LOCK}-marker"
            try:
                held.enter_context(SoftFileLock(marker).acquire(timeout=0.2))
            except Timeout as error:
                raise ValueError(
                    f"{folder} is in use by another run; if that one has died, delete {marker}"
                ) from error
        yield
