"""What `jaywalk run` costs the command under it: `make bench-run_cost`.

Each round times a workload bare, bare again and watched, in a random order. A result is the geometric mean of the
rounds' ratios to the first bare run, give or take two standard errors. The second bare run shows the noise. CPU time
includes jaywalk's own.
"""

import argparse
import math
import random
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from support import scenario
from support.jdks import system_jdk
from support.product import JAYWALK

STORMS = {
    "signal-heavy": ["signals", "80000", "exit"],
    "thread-heavy": ["threads", "4000", "exit"],
    "start and exit": ["threads", "0", "exit"],
}
SCRIPT = ["sh", "-c", "for i in $(seq 1000); do /bin/true; done; echo done"]

Cost = tuple[float, float]


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(command: list[str], folder: Path) -> Cost:
    """Seconds on the clock, and of CPU time."""
    clock, cpu = time.perf_counter(), cpu_of_children()
    output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    if output != b"done\n":
        raise RuntimeError(f"{command} printed {output!r}")
    return time.perf_counter() - clock, cpu_of_children() - cpu


def ratio(costs: list[Cost], bare: list[Cost], part: int) -> str:
    logs = [math.log(own[part] / base[part]) for own, base in zip(costs, bare, strict=True)]
    return f"{math.exp(statistics.mean(logs)):.3f} ± {2 * statistics.stdev(logs) / math.sqrt(len(logs)):.1%}"


def measure(name: str, command: list[str], folder: Path, watcher: list[str], rounds: int) -> None:
    ways = {"bare": [], "bare again": [], "watched": watcher}
    costs: dict[str, list[Cost]] = {way: [] for way in ways}
    for _ in range(rounds):
        for way in random.sample(list(ways), len(ways)):
            costs[way].append(cost(ways[way] + command, folder))
    bare = costs.pop("bare")
    print(f"{name}: {statistics.median(clock for clock, _ in bare):.3f} s bare, {rounds} rounds")
    for way, own in costs.items():
        print(f"  {way:12}clock {ratio(own, bare, 0):18}CPU {ratio(own, bare, 1)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--every-thread", action="store_true", help="watch with that option")
    options = parser.parse_args()
    watcher = [str(JAYWALK), "run", *["--every-thread"] * options.every_thread, "--"]
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in STORMS.items():
            program = scenario.build(scenario.SCENARIOS / "storm", system_jdk().home, Path(folder), args=arguments)
            measure(name, program.command, program.work, watcher, options.rounds)
        measure("a script that starts 1,000 programs", SCRIPT, Path(folder), watcher, options.rounds)


if __name__ == "__main__":
    main()
