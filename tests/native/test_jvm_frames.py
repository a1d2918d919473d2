"""A JVM's native frames against eu-stack's, as far as that gets: up to the first frame of generated code."""

import itertools
import re
import signal
import subprocess

from support.peers import eu_stack
from support.product import stack


def plain_names(symbols):
    """As binutils demangles them."""
    text = "".join(re.sub(r"[.@].*", "", symbol or "?") + "\n" for symbol in symbols)
    return subprocess.run(["c++filt", "-p", "-i"], input=text, capture_output=True, text=True, check=True).stdout


def assert_agrees(snapshot, theirs):
    assert {thread["tid"] for thread in snapshot["threads"]} == set(theirs)
    names, symbols = [], []
    for thread in snapshot["threads"]:
        machine_frames = [frame for frame in thread["frames"] if not frame["inlined"]]
        ours = list(itertools.takewhile(lambda frame: frame["kind"] in ("native", "signal"), machine_frames))
        peer = theirs[thread["tid"]]
        if len(ours) < len(machine_frames):
            peer = peer[: len(ours)]
        assert [int(frame["pc"], 16) for frame in ours] == [frame.pc for frame in peer], thread["name"]
        assert thread["complete"], (thread["name"], thread["stop_reason"])
        # In libc, the two choose differently among aliases.
        pairs = [(frame, other) for frame, other in zip(ours, peer, strict=True) if frame["module"] == "libjvm.so"]
        names += [frame["name"] or "?" for frame, _ in pairs]
        symbols += [other.name for _, other in pairs]
    assert len(names) > 30
    assert names == plain_names(symbols).splitlines()


def test_a_live_jvms_native_frames_equal_eu_stacks(jdk, launch):
    jvm = launch(jdk, "jni-sandwich", flags=["-Xint"])
    jvm.process.send_signal(signal.SIGSTOP)  # So that both see the same.
    theirs = eu_stack(f"--pid={jvm.pid}")
    assert_agrees(stack(jvm.pid), theirs)


def test_a_crashed_jvms_native_frames_equal_eu_stacks(jdk, crash):
    core = crash(jdk, "jni-crash").core
    assert_agrees(stack(core), eu_stack(f"--core={core}"))
