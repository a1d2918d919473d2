"""What eu-stack makes of a process or a core."""

import os
import re
import subprocess
from dataclasses import dataclass

from support.product import Json


@dataclass(frozen=True)
class PeerFrame:
    pc: int
    name: str | None  # Mangled.


def eu_stack(target: str) -> dict[int, list[PeerFrame]]:
    """The frames of each thread, by its id. `target` is --pid=PID or --core=FILE."""
    offline = os.environ | {"DEBUGINFOD_URLS": ""}
    done = subprocess.run(
        ["eu-stack", "-n0", "--raw", target], env=offline, capture_output=True, text=True, check=False
    )
    threads: dict[int, list[PeerFrame]] = {}
    for line in done.stdout.splitlines():
        if thread := re.match(r"TID (\d+):", line):
            frames = threads[int(thread[1])] = []
        elif frame := re.match(r"#\d+ +(0x\w+) *(\S+)?", line):
            frames.append(PeerFrame(int(frame[1], 16), frame[2]))
    assert threads, done.stderr
    return threads


def machine_pcs(thread: Json) -> list[int]:
    return [int(frame["pc"], 16) for frame in thread["frames"] if not frame["inlined"]]
