"""Runs a batch of programs in one boot of the arm64 guest, and reads what they left."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support.product import Json, stack

HERE = Path(__file__).resolve().parent
PREPARED = Path(os.environ["JAYWALK_AARCH64"])
COMPILER = "aarch64-linux-gnu-gcc"
PROTECTIONS = {"standard": "-mbranch-protection=standard", "b-key": "-mbranch-protection=pac-ret+leaf+b-key"}


def java_home(version: int) -> Path:
    return Path(f"/usr/lib/jvm/java-{version}-openjdk-arm64")


def root_with_jdk(version: int) -> Path:
    (root,) = (root for root in PREPARED.iterdir() if (root / java_home(version).relative_to("/")).exists())
    return root


@dataclass(frozen=True)
class Observed:
    """What tests/aarch64/observe left of one program."""

    root: Path
    folder: Path

    def text(self, name: str) -> str:
        path = self.folder / name
        logs = "".join(log.read_text(errors="replace")[-2000:] for log in sorted(self.folder.glob("*.log")))
        assert path.exists() and path.stat().st_size, f"the guest left no {path}:\n{logs}"
        return path.read_text(errors="replace")

    def live(self) -> list[Json]:
        return [json.loads(line) for line in self.text("live.json").splitlines()]

    def core_in_guest(self) -> Json:
        return json.loads(self.text("core.json"))

    def core_on_host(self) -> Json:
        return stack("--sysroot", self.root, "--lib-path", self.folder, self.folder / "core")

    def core_holds_signed(self, frames: Iterable[Json]) -> bool:
        """Whether the core holds the pc of any of these frames with a signature, which is in bits 48 to 54."""
        pcs = b"|".join(re.escape(int(frame["pc"], 16).to_bytes(6, "little")) for frame in frames)
        return bool(re.search(b"(" + pcs + b")[\x01-\x7f]\x00", (self.folder / "core").read_bytes()))


@dataclass
class Guest:
    root: Path
    work: Path
    commands: list[str] = field(default_factory=list)

    def add(self, how: str, folder: Path, command: Sequence[object]) -> Observed:
        """`folder` is within `work`. The result can be read after boot()."""
        self.commands.append(shlex.join(["./observe", how, str(folder), *map(str, command)]))
        return Observed(self.root, folder)

    def boot(self) -> None:
        shutil.copy(PREPARED / "build" / "jaywalk-static", self.work / "jaywalk")
        shutil.copy(HERE / "observe", self.work)
        script = "\n".join(["export LC_ALL=C.UTF-8", *self.commands, "exit 0"])
        command = [HERE / "run-in-guest", PREPARED / "kernel", self.root, self.work, "--", "sh", "-c", script]
        subprocess.run(command, env={"GUEST_TIMEOUT": "1800", **os.environ}, check=True)


def frames_by_thread(snapshot: Json) -> list[tuple[int | None, str | None, list[Json]]]:
    return [(thread["tid"], thread["name"], thread["frames"]) for thread in snapshot["threads"]]
