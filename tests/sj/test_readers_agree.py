"""`refresh`, `read` and an independent oracle accept and refuse the same files."""

from contextlib import suppress

import pytest
from builder import Archive, Raw, header, line_of, seal
from every_field import full_files, paths_in, with_value, write_run
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from oracle import header_if_valid

import sjanalytics
from sjanalytics.sj import parse

VIEWS = ["runs", "spend", "counted_targets", "work_costs", "score_trend", "avoidable_usage"]
FILES = full_files()
LINES = [(stage, index) for stage, lines in FILES.items() for index in range(len(lines))]
OF_EACH_TYPE = [b"null", b"true", b"0", b"0.5", b'""', b'"x"', b"[]", b"{}"]
NUMBERS = [b"-1", b"-0", b"1.0", b"1e2", b"01", b"+1", b"NaN", b"Infinity", b"1e-999", b"1e308", b"-1e308"]
NUMBERS += [b"1e999", *(b"%d" % n for n in (2**53, 2**53 + 1, -(2**53), 2**63, 2**64, 10**40, 10**400))]
TEXTS = [
    rb'"\u0000"',
    rb'"\ud800"',
    rb'"\ud83d\ude00"',
    rb'"\q"',
    b'"\xff"',
    b'"\xed\xa0\x80"',
    b'"\t"',
    b'"\xc0\x80"',
]
NESTS = [b"[null]", b"[[]]", b"[{}]", b'["x",1]', b'{"x":null}', b"[1,]", b'{"x":1,}']
TIMES = [
    "0001-01-01T00:00:00Z", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59Z", "9999-12-31T23:59:59-14:00",
    "0000-01-01T00:00:00Z", "1969-12-31T23:59:59.999999999Z", "2026-02-30T00:00:00Z", "2026-10-05T12:00:00",
    "2026-10-05", "2026-10-05T24:00:00Z", "2026-10-05T12:00:60Z", "2026-10-05T12:00:00+24:00",
    "2026-10-31T23:30:00-01:00",
]  # fmt: skip
ODD = [*OF_EACH_TYPE, *NUMBERS, *TEXTS, *NESTS, *(f'"{time}"'.encode() for time in TIMES)]


def with_json(frame, path, json):
    return line_of(with_value(frame, path, "<here>")).replace(b'"<here>"', json)


def mutated(frame, dice):
    """A frame's line with one thing changed."""
    line, odd, path = line_of(frame), dice.choice(ODD), dice.choice(list(paths_in(frame)))
    spot, key = dice.randrange(len(line)), dice.choice(list(frame)).encode()
    return dice.choice(
        [
            line,
            *[with_json(frame, path, odd)] * 4,
            line_of({name: value for name, value in frame.items() if name != path[0]}),
            line_of(dict(reversed(frame.items()))),
            b'{"later":%s,%s' % (odd, line[1:]),
            b'{"%s":%s,%s' % (key, odd, line[1:]),
            line[:spot] + bytes([dice.randrange(256)]) + line[spot + 1 :],
            line[:spot] + bytes([dice.choice(b'\n\r \0"\\,[]{}')]) + line[spot:],
            line[:spot] + line[spot + dice.randrange(1, 9) :],
            line[:-1] + dice.choice([b"", b" ", b",", b"\r"]) + line,
            dice.choice([b" ", b"\t", b"\n", b"\f", b"\xef\xbb\xbf"]) + line,
            line[:-1] + dice.choice([b" ", b"\r", b"\n", b"x", b"\0"]) + b"\n",
        ]
    )


def is_read(path):
    with suppress(sjanalytics.FormatError):
        return bool(sjanalytics.read(path))
    return False


def assert_all_agree(archive, changes):
    """Each change is a stage, the index of a line and its new bytes. It goes into a run of its own."""
    expected, files = {}, {}
    for n, (stage, index, line) in enumerate(changes):
        lines = {name: [first | {"conversation": f"c{n}"}, *body] for name, (first, *body) in FILES.items()}
        lines[stage][index] = Raw(line.replace(b'"c1"', b'"c%d"' % n, 1), lines[stage][index]["t"])
        path = write_run(archive.root / f"c{n}" / "judgments" / "j000001", lines).files[stage]
        found = header_if_valid(path.read_bytes())
        assert is_read(path) == bool(found), line
        expected[n] = bool(found) and (found["conversation"], found["run"]) == (f"c{n}", 1)
        files[n] = path

    archive.refresh()
    with archive.lake() as lake:
        landed = set(lake.sql("select file from headers")["file"])
        refused = {path.rpartition("/")[0] for path in lake.sql("from rejects")["path"]}
        for n, path in files.items():
            verdict = path.name in landed, str(path.parent) not in refused
            assert verdict == (expected[n], expected[n]), changes[n]
        for view in VIEWS:
            lake.sql(f"from {view}")


@settings(
    max_examples=5, derandomize=True, database=None, deadline=None, phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
@given(dice=st.randoms(use_true_random=True))
def test_the_readers_agree_on_resealed_mutations(tmp_path_factory, dice):
    folder = tmp_path_factory.mktemp("mutations")
    changes = [(stage, index, mutated(FILES[stage][index], dice)) for stage, index in LINES * 5]
    assert_all_agree(Archive(folder / "archive", folder / "lake"), changes)


@pytest.mark.parametrize("stage", FILES)
def test_read_and_the_oracle_agree_on_each_json_type_in_each_field(stage):
    first, *body = FILES[stage]
    for frame in FILES[stage] if stage in ("close", "regroup") else body:
        for path in paths_in(frame):
            for json in OF_EACH_TYPE:
                line = Raw(with_json(frame, path, json), frame["t"])
                data, _ = seal(line) if frame is first else seal(header(stage), [line])
                try:
                    accepted = bool(parse(data))
                except sjanalytics.FormatError:
                    accepted = False
                assert accepted == bool(header_if_valid(data)), (frame["t"], path, json)


@pytest.mark.parametrize("key", ["started", "finished"])
def test_the_readers_agree_on_odd_times(archive, key):
    places = [(stage, time) for stage in ("ledger", "close", "regroup") for time in TIMES]
    assert_all_agree(archive, [(stage, 0, line_of(FILES[stage][0] | {key: time})) for stage, time in places])


@pytest.mark.parametrize("time", ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"])
def test_a_close_outside_the_calendar_does_not_stop_the_others(archive, time):
    archive.add_run("odd", headers={"close": {"finished": time}})
    archive.add_run("plain")
    archive.refresh()
    assert ("plain",) in archive.rows("select conversation from runs")


@pytest.mark.parametrize("number", [b"-1", b"1e308", b"-1e308", b"9007199254740992", b"253402214400000"])
def test_the_views_answer_with_an_extreme_number_in_any_field_that_they_read(archive, number):
    changes = []
    for stage, index in [("ledger", 2), ("close", 1), ("close", 2)]:
        frame = FILES[stage][index]
        paths = [(key,) for key, value in frame.items() if type(value) in (int, float)]
        paths += [path for path in paths_in(frame) if path[-1] in ("in", "money") and path[0] != "rework"]
        changes += [(stage, index, with_json(frame, path, number)) for path in paths] * 2
    assert_all_agree(archive, changes)
