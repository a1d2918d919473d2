"""The JDKs to test against: the system's, and each home in $JAYWALK_JDKS, separated by colons."""

import functools
import os
import shutil
from pathlib import Path

from support.scenario import Jdk, ScenarioError, open_jdk


@functools.cache
def system_jdk() -> Jdk:
    javac = shutil.which("javac")
    if not javac:
        raise ScenarioError("the tests need a JDK, and javac is not on PATH")
    return open_jdk(Path(javac).resolve().parents[1])


@functools.cache
def all_jdks() -> dict[str, Jdk]:
    """By a short name for test ids, such as jdk21 or system17."""
    found = {f"system{system_jdk().version}": system_jdk()}
    for home in filter(None, os.environ.get("JAYWALK_JDKS", "").split(":")):
        jdk = open_jdk(Path(home))
        if jdk not in found.values():
            name = f"jdk{jdk.version}"
            found[name if name not in found else f"{name}_{len(found)}"] = jdk
    return found
