"""Starts commands under `jaywalk run`, and looks at processes."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

from support.product import JAYWALK

RUN = [str(JAYWALK), "run", "--"]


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
