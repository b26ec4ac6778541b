"""Nothing that a file holds is lost between the disk, the typed frames and the lake."""

import json
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from builder import Archive, header, moment, seal
from every_field import TIME, full_files, paths_in, with_value, write_run

import sjanalytics
from sjanalytics import sj
from sjanalytics.sj import frames

FILES = full_files()
TABLES = {"goals_text": "goals_texts", "stage": "stage_files"}
# The names that a column may have in place of a key that is a keyword or has several meanings.
RENAMED = {
    "from": ["from_at", "from_line", "from_step", "valid_from"],
    "to": ["to_at", "to_step"],
    "at": ["at_step"],
}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    archive = Archive(folder / "archive", folder / "lake")
    return archive, write_run(archive.root / "c1" / "judgments" / "j000001", FILES)


def lines_of(data):
    return [json.loads(line) for line in data.splitlines()]


def assert_stored(written, stored, where):
    if isinstance(stored, datetime):
        epoch = datetime(1970, 1, 1, tzinfo=UTC)
        assert stored == (
            moment(written) if isinstance(written, str) else epoch + timedelta(milliseconds=written)
        )
    elif isinstance(written, list):
        for item, stored_item in zip(written, stored, strict=True):
            assert_stored(item, stored_item, where)
    elif isinstance(written, dict):
        stored = json.loads(stored) if where.endswith("arguments") else stored
        stored = {pair["key"]: pair["value"] for pair in stored} if isinstance(stored, list) else stored
        for key, value in written.items():
            if name := next((name for name in [key, *RENAMED.get(key, ())] if name in stored), None):
                assert_stored(value, stored[name], f"{where}.{key}")
            else:
                columns = {n.removeprefix(f"{key}_"): v for n, v in stored.items() if n.startswith(f"{key}_")}
                assert isinstance(value, dict), f"{where}.{key} has no column"
                assert_stored(value, columns, f"{where}.{key}")
    else:
        assert (stored, type(stored)) == (written, type(written)), where
        assert written != TIME, f"{where} is a time"
        assert type(written) is not int or written < 10**12, f"{where} is a time"


def test_the_example_sets_every_declared_field(full):
    seen = {}

    def visit(value):
        if isinstance(value, msgspec.Struct):
            kind = frames.Finding if isinstance(value, frames.Finding) else type(value)
            seen.setdefault(kind, set()).update(
                name for name in kind.__struct_fields__ if getattr(value, name)
            )
            value = msgspec.structs.astuple(value)
        for item in value if isinstance(value, tuple) else ():
            visit(item)

    for file in map(sjanalytics.read, full[1].files.values()):
        visit((file.header, *file.frames))
    unset = {f"{kind.__name__}.{name}" for kind in seen for name in set(kind.__struct_fields__) - seen[kind]}
    assert unset == {"Header.labels"}  # the earlier spelling, which has its own test


@pytest.mark.parametrize("stage", FILES)
def test_a_file_survives_reading_and_writing(full, stage, tmp_path):
    original = full[1].files[stage]
    file = sjanalytics.read(original)
    path, digest = sj.write(tmp_path, file.header, file.frames)
    assert lines_of(path.read_bytes())[:-1] == lines_of(original.read_bytes())[:-1]
    assert sjanalytics.read(path).digest == digest
    assert path.name.endswith(f"-{stage}-{digest[:12]}.sj")


@pytest.mark.parametrize("stage", FILES)
def test_every_value_is_in_the_lake_with_its_type(full, stage):
    archive, run = full
    with archive.lake() as lake:
        for frame in FILES[stage]:
            frame = dict(frame)
            tag = frame.pop("t")
            table = "person_goals" if (stage, tag) == ("regroup", "goal") else TABLES.get(tag, f"{tag}s")
            (row,) = [row for row in lake.sql(f"from {table}").to_dicts() if row.get("stage", stage) == stage]
            for finding in frame.pop("findings", ()):
                (stored,) = lake.sql("from findings where stage = 'achievement'").to_dicts()
                assert_stored(finding, stored, "findings")
            assert_stored(frame, row, table)
            assert row["run_id"] == run.id


def test_null_reads_as_absent_in_every_optional_field():
    required = {"t", "schema", "conversation", "session", "run", "stage", "head", "evaluator"}
    required |= {"started", "finished", "status"}

    def without(value, path):
        copy = value.copy()
        if path[1:]:
            copy[path[0]] = without(value[path[0]], path[1:])
        else:
            del copy[path[0]]
        return copy

    def parsed(stage, frame):
        file = sj.parse((seal(frame) if frame["t"] == "header" else seal(header(stage), [frame]))[0])
        return file.header, file.frames

    for stage, lines in FILES.items():
        for frame in lines:
            for path in paths_in(frame):
                is_required = path[0] in required if frame["t"] == "header" else path == ("t",)
                if not is_required and "arguments" not in path[:-1]:
                    assert parsed(stage, with_value(frame, path, None)) == parsed(
                        stage, without(frame, path)
                    ), path


def test_a_run_of_nulls_lands_and_tool_arguments_keep_theirs(archive):
    files = full_files()
    for _, *body in files.values():
        for frame in body:
            frame |= dict.fromkeys(frame.keys() - {"t"})
    files["reference"][1]["mcp"] = {"redactions": None, "arguments": {"cursor": None, "ids": [None]}}
    write_run(archive.root / "c1" / "judgments" / "j000001", files)
    assert archive.rows("select talks, statement from targets") == [([], None)]
    assert archive.rows("select calls, usage_in, money from costs") == [(0, None, None)] * 2
    assert archive.rows("select mcp_arguments from sources") == [('{"cursor":null,"ids":[null]}',)]


def test_empty_usage_is_zero_and_absent_usage_is_unknown(archive):
    archive.add_run(headers={"targets": {"usage": {}}, "achievement": {"usage": {"out": 7}}})
    usage = "select stage, usage_in, usage_out from headers where attempts > 0 order by stage"
    assert archive.rows(usage) == [("achievement", 0, 7), ("efficiency", None, None), ("targets", 0, 0)]


def test_both_spellings_of_a_regroup_fill_the_same_tables(archive):
    run = archive.add_run()
    for version, earlier in [(1, True), (3, False)]:
        path = archive.add_regroup(run, version, goals={"Ship it": ["t1"]}, earlier=earlier)
        file = sjanalytics.read(path)
        assert [goal.statement for goal in file.of(frames.PersonGoal)] == ["Ship it"]
        assert [piece.text for piece in file.of(frames.GoalsText)] == ["Ship it"]
    goals = archive.rows("select version, statement, members from person_goals order by version")
    assert goals == [(1, "Ship it", ["t1"]), (3, "Ship it", ["t1"])]
    assert archive.rows("select version, text from goals_texts order by all") == [
        (1, "Ship it"),
        (3, "Ship it"),
    ]
    assert archive.rows("select goals_version from headers where stage = 'regroup' order by all") == [
        (1,),
        (3,),
    ]
    assert archive.rows("from goals") == []


def test_findings_of_all_four_places_get_a_source_and_a_target(archive):
    def finding(problem, **keys):
        return {"t": "finding", "target": "t1", "problem": problem, **keys}

    extra = {
        "achievement": [{"t": "achievement", "target": "t2", "findings": [{"problem": "no test"}]}],
        "efficiency": [finding("read twice")],
        "divergence": [finding("wrong cause", source="divergence")],
        "close": [finding("undone", source="asz")],
    }
    summary = {"goals": [{"goal": "g1", "first": {"target": "t1", "problem": "undone"}}]}
    archive.add_run(extra=extra, headers={"close": {"summary": summary}})
    assert archive.rows("select source, target, problem from findings order by source") == [
        ("achievement", "t2", "no test"),
        ("asz", "t1", "undone"),
        ("divergence", "t1", "wrong cause"),
        ("efficiency", "t1", "read twice"),
    ]
