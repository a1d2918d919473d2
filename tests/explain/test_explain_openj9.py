"""OpenJ9 cannot be installed for the tests, so a C program stands in for it, and the texts are written here."""

import json
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from support.capped import capped
from support.reports import explain, report_on

JAVACORE = """\
0SECTION       TITLE subcomponent dump routine
1TISIGINFO     Dump Event "user" (00004000) received
0SECTION       ENVINFO subcomponent dump routine
1CIPROCESSID   Process ID: {pid} ({pid:#x})
0SECTION       THREADS subcomponent dump routine
1XMTHDINFO     Thread Details
3XMTHREADINFO      "tree-walker" J9VMThread:0x0000000000012300, omrthread_t:0x00007F0000001000, state:R, prio=5
3XMTHREADINFO1            (native thread ID:{tid:#x}, native priority:0x5, native policy:UNKNOWN)
3XMTHREADINFO3           Java callstack:
4XESTACKTRACE                at demo/Tree.walk(Native Method)
4XESTACKTRACE                at demo/Tree.main(Tree.java:7)
"""

CONSOLE = """\
Unhandled exception
Type=Segmentation error vmState={state}
J9Generic_Signal_Number=00000018 Signal_Number=0000000b Error_Value=00000000 Signal_Code=00000001
Handler1=00007F0000001000 Handler2=00007F0000002000 InaccessibleAddress=0000000000000008
Module=/opt/jdk/lib/default/{module}
Module_base_address=00007F0000100000
{more}
Target=2_90_20260101_000000 (Linux 6.1.0)
----------- Stack Backtrace -----------
 (0x00007F0000100400 [{module}+0x400])
---------------------------------------
"""


@pytest.fixture
def dead_vm(tmp_path):
    """Its core, pid and the id of the thread that crashed."""
    source = Path(__file__).with_name("fake_openj9.c")
    for command in (
        ["gcc", "-D_GNU_SOURCE", "-O0", "-pthread", "-shared", "-fPIC", "-o", "libj9vm29.so", source],
        ["gcc", "-o", "java", "-L.", "-lj9vm29", f"-Wl,-rpath,{tmp_path}"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    with subprocess.Popen(
        tmp_path / "java",
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most)),
    ) as process:
        tid = int(process.stdout.read())
    (core,) = tmp_path.glob("core*")
    return core, process.pid, tid


def test_a_core_gets_its_recursion_and_says_that_the_java_frames_were_not_read(dead_vm):
    report = report_on(dead_vm[0])
    assert (report["vm"]["kind"], report["cause"]) == ("openj9", "stack-overflow")
    assert report["recursion"]["cycle"] == ["visit_node", "visit_tree"]
    assert any("Java frames were not" in line for line in report["evidence"])


def test_a_javacore_beside_the_core_gives_it_java_frames_and_leaves_its_signature(dead_vm, tmp_path):
    core, pid, tid = dead_vm
    own, foreign = tmp_path / "javacore.1.txt", tmp_path / "javacore.2.txt"
    own.write_text(JAVACORE.format(pid=pid, tid=tid))
    foreign.write_text(JAVACORE.format(pid=pid + 1, tid=tid).replace("tree-walker", "stranger"))
    (joined,) = (report for report in explain(core, own, foreign)["reports"] if report["source"] == "core")
    assert joined["crashed_thread"] == "tree-walker"
    assert "demo.Tree.main (Tree.java:7)" in joined["stack"]
    assert not any("Java frames were not" in line for line in joined["evidence"])
    assert joined["signature"] == report_on(core)["signature"]


def test_64_cores_are_joined_with_their_javacores(dead_vm, tmp_path):
    core, pid, tid = dead_vm
    javacore = tmp_path / "javacore.1.txt"
    javacore.write_text(JAVACORE.format(pid=pid, tid=tid))
    copies = [shutil.copy(core, tmp_path / f"core.copy{number}") for number in range(65)]
    reports = json.loads(capped("explain", "--format", "json", *copies, javacore).stdout)["reports"]
    joined = ["demo.Tree.main (Tree.java:7)" in report["stack"] for report in reports if report["source"] == "core"]
    assert (joined.count(True), joined.count(False)) == (64, 1)


@pytest.mark.parametrize(
    ("state", "module", "more", "cause", "workaround"),
    [
        (
            "0x000514ff",
            "libj9jit29.so",
            "Method_being_compiled=a/B.c(I)V",
            "jit-compiler",
            ["-Xjit:exclude={a/B.c(I)V}"],
        ),
        ("0x0002000f", "libj9jit29.so", "", "gc", []),
        ("0x00040000", "libcodec.so", "", "native-library", []),
        ("0x00000000", "libj9vm29.so", "", "vm-internal", []),
    ],
)
def test_a_console_block_is_judged_by_its_state_and_module(tmp_path, state, module, more, cause, workaround):
    path = tmp_path / "console.txt"
    path.write_text(CONSOLE.format(state=state, module=module, more=more))
    report = report_on(path)
    assert (report["cause"], report["workaround"]) == (cause, workaround)
