"""A bundle from someone else opens whole, or is refused quickly, clearly and with nothing written."""

import gzip
import json
import random
import re
import subprocess
import tarfile
import zlib
from pathlib import Path

import pytest

from support.product import BUILD, JAYWALK, frame_names, stack
from support.texts import SAMPLES

# Made by jaywalk 0.1.0, as format-1.c says. It must never be made again.
FORMAT_1 = Path(__file__).with_name("format-1.tar.gz")


def members():
    with tarfile.open(FORMAT_1) as archive:
        return {entry.name: archive.extractfile(entry).read() for entry in archive}


def entry(name, content=b"", **fields):
    header = tarfile.TarInfo(name)
    header.size = len(content)
    for field, value in fields.items():
        setattr(header, field, value)
    return header.tobuf() + content + bytes(-len(content) % 512)


def archive_of(contents, *more):
    return gzip.compress(b"".join([*(entry(*item) for item in contents.items()), *more, bytes(1024)]), 1)


def with_manifest(**changes):
    contents = members()
    return contents | {"manifest.json": json.dumps(json.loads(contents["manifest.json"]) | changes).encode()}


@pytest.fixture
def attempt(tmp_path):
    def run_stack(content):
        work = tmp_path / "a/b"
        work.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bundle").write_bytes(content)
        command = ["prlimit", "--fsize=0", JAYWALK, "stack", "--format", "json", tmp_path / "bundle"]
        done = subprocess.run(command, cwd=work, capture_output=True, text=True, timeout=60, check=False)
        assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "b", "bundle"]
        return done

    return run_stack


@pytest.fixture
def refusal(attempt):
    def refused(content):
        done = attempt(content)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    return refused


def test_a_bundle_of_format_1_opens_whole():
    snapshot, stored = stack(FORMAT_1), json.loads(members()["snapshot.json"])
    assert frame_names(snapshot["threads"][0]) == ["parse_header", "decode", "serve", "begin"]
    assert (snapshot["crash"]["signal"], snapshot["crash"]["address"]) == ("SIGSEGV", "0x8")
    for thread, original in zip(snapshot["threads"], stored["threads"], strict=True):
        for frame, was in zip(thread["frames"], original["frames"], strict=True):
            assert frame.items() >= was.items()


def test_a_bundle_of_format_1_gives_the_java_threads_that_it_stores(attempt):
    """The sample is of no JVM, so the sample of saved JSON takes the place of its snapshot."""
    saved = SAMPLES / "saved_json/schema-1.json"
    text, listed = saved.read_bytes(), json.loads(members()["manifest.json"])["members"]
    contents = with_manifest(members=listed | {"snapshot.json": {"size": len(text), "crc32": zlib.crc32(text)}})
    snapshot = json.loads(attempt(archive_of(contents | {"snapshot.json": text})).stdout)
    assert snapshot == stack(saved) | {"source": "bundle"}
    assert any(frame["kind"] == "java" for thread in snapshot["threads"] for frame in thread["frames"])


def test_a_bundle_of_format_1_can_be_walked_again():
    again = subprocess.run([BUILD / "tests/tool_rewalk", FORMAT_1], capture_output=True, check=True).stdout
    walks = [(frame_names(thread), thread["complete"]) for thread in json.loads(again)["threads"]]
    assert walks == [(["parse_header", "serve", "begin"], True), (["rest", "sleeper"], True)]


def test_a_bundle_opens_after_it_was_unpacked_and_packed_again(attempt):
    contents = {f"./{name}": content for name, content in sorted(members().items())} | {"./notes.txt": b"hello"}
    for content in (archive_of(contents), gzip.decompress(FORMAT_1.read_bytes())):
        assert json.loads(attempt(content).stdout) == stack(FORMAT_1)


def test_a_newer_format_asks_for_an_upgrade(refusal):
    assert "format version 2, newer" in refusal(archive_of(with_manifest(version=2, members=None)))


@pytest.mark.parametrize("name", ["../escape", "a/../../escape", "/escape"])
def test_a_name_that_climbs_out_is_refused(refusal, name):
    assert "leads out of the folder" in refusal(archive_of(members(), entry(name, b"x")))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_a_link_or_a_device_is_refused(refusal, kind):
    assert "link or a device" in refusal(archive_of(members(), entry("odd", type=kind, linkname="..")))


@pytest.mark.parametrize("name", ["snapshot.json", "bytes.bin", "other"])
def test_an_oversized_member_is_refused_by_its_header(refusal, name):
    contents = {"manifest.json": members()["manifest.json"]}
    assert "too large" in refusal(archive_of(contents, entry(name, size=20 << 30)))


def test_endless_padding_is_refused(refusal):
    assert "unpacks to far more" in refusal(FORMAT_1.read_bytes() + gzip.compress(bytes(16 << 20)) * 1000)


@pytest.mark.parametrize("name", ["snapshot.json", "target.json", "bytes.bin"])
def test_a_changed_missing_or_repeated_member_is_named(refusal, name):
    contents = members()
    assert f"holds {name} twice" in refusal(archive_of(contents, entry(name, contents[name])))
    assert f"{name} does not match" in refusal(archive_of(contents | {name: contents[name][::-1]}))
    del contents[name]
    assert f"{name} is missing" in refusal(archive_of(contents))


def test_another_tar_archive_is_said_to_be_none(refusal):
    assert "no jaywalk bundle" in refusal(archive_of({"hs_err_pid1.log": b"#"}))


def test_a_bundle_cut_anywhere_is_refused(refusal):
    whole = FORMAT_1.read_bytes()
    for size in (20, 200, 600, *range(1000, len(whole), len(whole) // 20), len(whole) - 9, len(whole) - 1):
        assert re.search("truncated|ends early", refusal(whole[:size]))


def test_a_flipped_bit_never_gives_a_different_result(attempt):
    whole, right, chance = FORMAT_1.read_bytes(), stack(FORMAT_1), random.Random(1)
    for _ in range(60):
        content = bytearray(whole)
        content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
        done = attempt(content)
        assert done.returncode == 1 or json.loads(done.stdout) == right
