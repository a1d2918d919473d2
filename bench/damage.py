"""Damages real cores at random, and reads them under the sanitizers. Build first with `make test-sanitized`."""

import argparse
import subprocess
from pathlib import Path

from support.jdks import all_jdks
from support.measure import running
from support.product import BUILD


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10_000, help="in all")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tool = Path(f"{BUILD}-asan") / "tests" / "tool_damage"
    cases = [(name, "locks") for name in all_jdks()]
    cases += [(name, "virtual-scopes") for name, jdk in all_jdks().items() if jdk.version >= 21]
    rounds = -(-options.rounds // len(cases))
    for name, program in cases:
        with running(program, [], jdk=all_jdks()[name]) as jvm:
            command = [tool, jvm.kill_for_core(), str(rounds), str(options.seed)]
            results = int(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        print(f"{name} {program}: {rounds:,} rounds, {results:,} with a result, no crash, hang or report", flush=True)


if __name__ == "__main__":
    main()
