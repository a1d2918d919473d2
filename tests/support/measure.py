"""Times commands, for the benchmarks."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from support import scenario
from support.jdks import system_jdk


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float  # The peak resident size, mapped files included.
    succeeded: bool


def run_once(command: Sequence[object]) -> tuple[float, bool]:
    start = perf_counter()
    done = subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    return perf_counter() - start, done.returncode == 0


def cost_of(command: Sequence[object], runs: int) -> Cost:
    """The median of `runs`, after one that warms the page cache and gives the memory. With 0, just that one."""
    os.sync()  # Or the writing of a core would compete with what is timed.
    with tempfile.NamedTemporaryFile("r") as report:
        # A child of this process would start with Python's own memory as its peak.
        first, succeeded = run_once(["/usr/bin/time", "-f", "%M", "-o", report.name, *command])
        kibibytes = int(report.read().split()[-1])
    return Cost(statistics.median([run_once(command)[0] for _ in range(runs)] or [first]), kibibytes / 1024, succeeded)


@contextmanager
def running(
    name: str, args: Sequence[str], flags: Sequence[str] = (), jdk: scenario.Jdk | None = None
) -> Iterator[scenario.Running]:
    jdk = jdk or system_jdk()
    with tempfile.TemporaryDirectory() as work:
        program = scenario.build(scenario.SCENARIOS / name, jdk.home, Path(work), flags, args)
        process = scenario.start(program, timeout=600)
        try:
            yield scenario.Running(jdk, program, process)
        finally:
            process.kill()
            process.wait()
