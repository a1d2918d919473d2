"""Starts commands under `jaywalk run`, and looks at processes."""

import contextlib
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from support.product import JAYWALK

RUN = [str(JAYWALK), "run", "--"]
PATIENCE_S = 120


@contextlib.contextmanager
def started(command: Sequence[object], **options: Any) -> Iterator[subprocess.Popen[str]]:  # noqa: ANN401
    """Runs a command as a shell runs a job, in a process group of its own, and kills the group afterwards."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(list(map(str, command)), preexec_fn=os.setpgrp, **pipes, **options) as job:
        try:
            yield job
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(job.pid, signal.SIGKILL)


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def status_field(tid: int, name: str) -> str:
    return re.findall(rf"^{name}:\t(.*)", Path(f"/proc/{tid}/status").read_text(), re.MULTILINE)[0]


def state_of(tid: int) -> str:
    return status_field(tid, "State")[0]
