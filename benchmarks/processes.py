"""Measuring whole processes, on Linux. This needs only the standard library."""

import os
import re
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

_ROOT = Path(__file__).parent.parent


def finish(command: Sequence[object], **settings: str) -> str:
    """Run a command with further environment variables, and return what it printed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=_ROOT,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{done.args} failed:\n{done.stderr}")
    return done.stdout


def peak_megabytes() -> float:
    """This process's own peak. `getrusage` would report its parent's, if that was higher."""
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024


def cpu_seconds() -> float:
    """Of this process and its finished children, as Prophet fits in one."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
