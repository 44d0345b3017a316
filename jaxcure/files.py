"""Writing a file so that a failure leaves the earlier one whole."""

import os
import uuid
from pathlib import Path

from jaxcure.errors import InputError

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Refuse an output path now, rather than after the long work."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    probe = _draft_beside(target)
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from error


def write_atomically(path: PathLike, content: bytes) -> None:
    """Replace `path` with `content` in one step, or raise `OSError` and change nothing."""
    target = Path(path).resolve()
    draft = _draft_beside(target)
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{uuid.uuid4().hex}.draft")
