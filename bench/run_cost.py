"""What `jaywalk run` costs the command under it: `make bench-run_cost`.

Each round times a workload bare, watched, and watched with --every-thread, in a random order. The result is the
geometric mean of the rounds' ratios to the bare run, with its 95% interval. A second bare run shows the noise.
"""

import argparse
import math
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from support import scenario
from support.jdks import system_jdk
from support.product import JAYWALK

WORKLOADS = {
    "signal-heavy": ["signals", "400000", "exit"],
    "thread-heavy": ["threads", "20000", "exit"],
    "start and exit": ["threads", "0", "exit"],
}
SCRIPT = ["sh", "-c", "for i in $(seq 1000); do /bin/true; done; echo done"]
WAYS = {
    "bare again": [],
    "run": [str(JAYWALK), "run", "--"],
    "run --every-thread": [str(JAYWALK), "run", "--every-thread", "--"],
}


def seconds(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    elapsed = time.perf_counter() - start
    if output != b"done\n":
        raise RuntimeError(f"{command} printed {output!r}")
    return elapsed


def describe(ratios: list[float]) -> str:
    logs = [math.log(ratio) for ratio in ratios]
    mean, margin = statistics.mean(logs), 2 * statistics.stdev(logs) / math.sqrt(len(logs))
    return f"{math.exp(mean):.3f}  ({math.exp(mean - margin):.3f} to {math.exp(mean + margin):.3f})"


def measure(name: str, command: list[str], folder: Path, rounds: int) -> None:
    ways = {"bare": [], **WAYS}
    times: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(rounds):
        for way in random.sample(list(ways), len(ways)):
            times[way].append(seconds(ways[way] + command, folder))
    print(f"{name}: {statistics.median(times['bare']):.3f} s bare, {rounds} rounds")
    for way in WAYS:
        print(f"  {way:20}{describe([own / bare for own, bare in zip(times[way], times['bare'], strict=True)])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in WORKLOADS.items():
            program = scenario.build(scenario.SCENARIOS / "storm", system_jdk().home, Path(folder), args=arguments)
            measure(name, program.command, program.work, rounds)
        measure("a script that starts 1,000 programs", SCRIPT, Path(folder), rounds)


if __name__ == "__main__":
    main()
