"""What `jaywalk run` costs the command under it: `make bench-run_cost`.

Each workload is measured in two ways. A result is the geometric mean of the rounds' ratios, watched to bare, give or
take two standard errors.

- In turn: time on the clock, with the machine to itself. A machine's speed drifts, so this needs many rounds.
- Side by side: both at once on one CPU, so that the drift cancels. This compares CPU time, jaywalk's own included.
"""

import argparse
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from support import scenario
from support.jdks import system_jdk
from support.product import JAYWALK

STORMS = {
    "takes 300,000 signals": ["signals", "300000", "exit"],
    "starts 20,000 threads": ["threads", "20000", "exit"],
    "starts and exits": ["threads", "0", "exit"],
}
SCRIPT = ["sh", "-c", "for i in $(seq 1000); do /bin/true; done; echo done"]

Command = list[str]
Method = Callable[[list[Command], Path], list[float]]  # The seconds that each command took.


def start(command: Command, folder: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE)


def finish(process: subprocess.Popen[bytes]) -> float:
    """Returns its CPU time, with that of its descendants."""
    _, status, usage = os.wait4(process.pid, 0)
    output = process.communicate()[0]
    if status or output != b"done\n":
        raise RuntimeError(f"{process.args!r} printed {output!r}, and ended with status {status}")
    return usage.ru_utime + usage.ru_stime


def in_turn(commands: list[Command], folder: Path) -> list[float]:
    times = []
    for command in commands:
        began = time.perf_counter()
        finish(start(command, folder))
        times.append(time.perf_counter() - began)
    return times


def side_by_side(commands: list[Command], folder: Path) -> list[float]:
    pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    return [finish(process) for process in [start(pin + command, folder) for command in commands]]


def measure(method: Method, bare: Command, watched: Command, folder: Path, rounds: int) -> str:
    pairs = []
    for _ in range(rounds):
        order = random.choice([1, -1])
        pairs.append(method([bare, watched][::order], folder)[::order])
    logs = [math.log(own / base) for base, own in pairs]
    error = 2 * statistics.stdev(logs) / math.sqrt(rounds)
    seconds = statistics.median(base for base, _ in pairs)
    return f"{seconds:.2f} s | {math.expm1(statistics.mean(logs)):+.1%} ± {error:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--in-turn", type=int, default=35, metavar="ROUNDS", help="0 leaves this method out")
    parser.add_argument("--side-by-side", type=int, default=10, metavar="ROUNDS", help="0 leaves this method out")
    parser.add_argument("--every-thread", action="store_true", help="watch with that option")
    options = parser.parse_args()
    watcher = [str(JAYWALK), "run", *["--every-thread"] * options.every_thread, "--"]
    with tempfile.TemporaryDirectory() as work:
        workloads = {}
        for name, arguments in STORMS.items():
            program = scenario.build(scenario.SCENARIOS / "storm", system_jdk().home, Path(work), args=arguments)
            workloads[f"a JVM that {name}"] = program.command, program.work
        workloads["a script that starts 1,000 programs"] = SCRIPT, Path(work)
        for method, rounds in (side_by_side, options.side_by_side), (in_turn, options.in_turn):
            if rounds:
                print(f"\n| {method.__name__}, {rounds} rounds | bare | cost |\n|---|---:|---:|")
                for name, (command, folder) in workloads.items():
                    print(f"| {name} | {measure(method, command, watcher + command, folder, rounds)} |", flush=True)


if __name__ == "__main__":
    main()
