"""Snapshots that jaywalk saved."""

import json

import pytest

from support.product import jaywalk
from support.texts import SAMPLES, sample, snapshots_in

SCHEMA_1 = sample("saved_json/schema-1.json")


def assert_holds(read_back, saved):
    """A later release may add fields."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            assert_holds(read_back[key], value)
    elif isinstance(saved, list):
        for pair in zip(read_back, saved, strict=True):
            assert_holds(*pair)
    else:
        assert read_back == saved


def test_schema_1_opens_whole(read):
    assert_holds(read(SCHEMA_1), json.loads(SCHEMA_1))


@pytest.mark.parametrize("layout", [{"indent": 2}, {"sort_keys": True}], ids=["indented", "sorted"])
def test_another_tool_may_lay_it_out_anew(layout, read):
    assert read(json.dumps(json.loads(SCHEMA_1), **layout)) == read(SCHEMA_1)


def test_the_schema_may_come_last_and_text_may_stand_around_it(read):
    backwards = json.dumps(dict(reversed(json.loads(SCHEMA_1).items())), indent=2)
    assert read(f"See:\n```json\n{backwards}\n```\n") == read(SCHEMA_1)


def test_a_series_reads_back_as_it_was_written_with_warnings_between_its_lines(tmp_path):
    outputs = [jaywalk("stack", "--format", "json", path) for path in sorted(SAMPLES.glob("*/*"))]
    saved = "a warning\n" + "".join(output.stdout + output.stderr for output in outputs)
    assert snapshots_in(saved, tmp_path) == [json.loads(output.stdout) for output in outputs]


def test_fields_and_names_from_a_later_release_are_passed_over(read):
    later = json.loads(SCHEMA_1)
    later["novelty"] = later["threads"][0]["novelty"] = later["threads"][0]["frames"][0]["novelty"] = [{"a": "]}"}]
    later["threads"][2]["state"] = "DREAMING"
    assert read(json.dumps(later)) == read(SCHEMA_1)


def test_a_file_that_is_cut_short_gives_what_came_before(read):
    snapshot = read(SCHEMA_1[: SCHEMA_1.index('"demo.Codec.step"')])
    assert [len(thread["frames"]) for thread in snapshot["threads"]] == [2]
    assert "cut short" in snapshot["warnings"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"schema": 2, "tasks": []}', "newer jaywalk"),
        ('{"schema": 1, "reports": []}', "no snapshot"),
        ('{"schema": 1, "sou', "damaged"),
        ('{"schema": 1, "a": ' + "[" * 100_000, "damaged"),
    ],
    ids=["newer", "verdict", "cut", "deep"],
)
def test_json_that_cannot_be_read_is_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "saved.json").write_text(content)
    assert cause in jaywalk("stack", tmp_path / "saved.json", status=1).stderr
