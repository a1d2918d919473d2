"""How jaywalk stack's time and memory grow with threads, frames and the heap."""

from collections.abc import Sequence

from support.jdks import all_jdks
from support.measure import cost_of, running
from support.product import JAYWALK, stack
from support.scenario import Jdk

RUNS = 5


def measure(label: str, name: str, args: Sequence[str], flags: Sequence[str] = (), jdk: Jdk | None = None) -> None:
    with running(name, args, flags, jdk) as jvm:
        live = cost_of([JAYWALK, "stack", jvm.pid], RUNS)
        path = jvm.kill_for_core()
        core = cost_of([JAYWALK, "stack", path], RUNS)
        threads = stack(path)["threads"]
    assert live.succeeded and core.succeeded and all(thread["complete"] for thread in threads)
    frames = sum(len(thread["frames"]) for thread in threads)
    costs = " | ".join(f"{cost.seconds * 1000:,.0f} ms, {cost.mebibytes:.0f} MiB" for cost in (live, core))
    print(f"| {label} | {frames:,} | {costs} |", flush=True)


def main() -> None:
    print("| JVM | frames | live | core |\n|---|---:|---:|---:|")
    for threads in 10, 1_000, 10_000:
        measure(f"{threads:,} threads", "many-threads", [str(threads), "50", "different"])
    for depth in 10_000, 100_000:
        measure(f"one thread, {depth:,} deep", "many-threads", ["1", str(depth), "same"], ["-Xss64m"])
    measure("1,000 threads, 16 GiB heap", "many-threads", ["1000", "50", "different"], ["-Xms16g", "-Xmx16g"])
    newest = max(all_jdks().values(), key=lambda jdk: jdk.version)
    if newest.version >= 21:
        measure("100,000 virtual threads", "virtual-threads", ["100000"], ["-Xmx1g"], newest)


if __name__ == "__main__":
    main()
