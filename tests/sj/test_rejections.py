"""Each reason to refuse a file names the file, the line and the cause, in `read` and in a refresh alike."""

import re

import pytest
from builder import Raw, header, line_of, seal

import sjanalytics
from sjanalytics.sj import parse

COST = {"t": "cost", "scope": "talk", "id": "a", "calls": 1, "usage": {"in": 100}}
GOOD = seal(header(), [COST])[0]
MIB = 2**20


def with_header(**keys):
    return seal(header() | keys if None not in keys.values() else header(**keys), [COST])[0]


def with_line(line, tag="cost"):
    return seal(header(), [COST, line if isinstance(line, dict) else Raw(line, tag)])[0]


def nested(levels, opening=b"[", closing=b"]"):
    """A frame is the first level."""
    return b'{"t":"cost","later":%s0%s}\n' % (opening * (levels - 1), closing * (levels - 1))


def of_length(length):
    start, end = b'{"t":"cost","later":"', b'"}'
    return start + b"x" * (length - len(start) - len(end)) + end + b"\n"


REFUSED = {
    "empty file": (b"", 1, "empty"),
    "no header": (seal(COST)[0], 1, "not a header"),
    "second header": (with_line(header()), 3, "second header"),
    "frame after the commit": (GOOD + line_of(COST), 4, "follows the commit"),
    "blank line after the commit": (GOOD + b"\n", 4, "follows the commit"),
    "no commit": (line_of(header()) + line_of(COST), 3, "no commit"),
    "no last newline": (GOOD[:-1], 3, "no newline"),
    "cut inside a line": (GOOD[: GOOD.index(b'"usage"')], 3, "cut short"),
    "not JSON": (with_line(b"cost: 5\n"), 3, "not valid JSON"),
    "blank line": (with_line(b"\n"), 3, "blank"),
    "not an object": (with_line(b"[1]\n"), 3, "not a frame"),
    "two objects on a line": (with_line(b'{"t":"cost"}{"t":"cost"}\n'), 3, "not valid JSON"),
    "an object over two lines": (with_line(b'{"t":\n"cost"}\n'), 3, "not valid JSON"),
    "NaN": (with_line(b'{"t":"cost","money":NaN}\n'), 3, "not valid JSON"),
    "not UTF-8": (with_line(b'{"t":"cost","later":"\xff"}\n'), 3, "not UTF-8"),
    "byte order mark": (b"\xef\xbb\xbf" + GOOD, 1, "byte order mark"),
    "UTF-16": (GOOD.decode().encode("utf-16"), 1, "UTF-8|byte order mark"),
    "CRLF": (GOOD.replace(b"\n", b"\r\n"), 3, "CRLF"),
    "no frame type": (with_line(b'{"scope":"talk"}\n'), 3, "`t` is missing"),
    "unknown frame type": (with_line({"t": "verdict"}), 3, "unknown frame type 'verdict'"),
    "text for a count": (with_line(COST | {"calls": "1"}), 3, "`calls`"),
    "fraction for a count": (with_line(COST | {"usage": {"in": 1.5}}), 3, "`usage.in`"),
    "flag for a count": (with_line(COST | {"calls": True}), 3, "`calls`"),
    "count past 64 bits": (with_line(COST | {"calls": 2**64}), 3, "`calls`"),
    "other schema": (with_header(schema="sj/2"), 1, "schema 'sj/2'"),
    "run 0": (with_header(run=0), 1, "`run` must be 1 or more"),
    "unknown stage": (seal(header("review"))[0], 1, "stage 'review'"),
    "unknown status": (with_header(status="done"), 1, "status 'done'"),
    "round 0": (with_header(head={"round": 0, "digest": "d"}), 1, "`head.round`"),
    "empty head digest": (with_header(head={"round": 1, "digest": ""}), 1, "`head.digest` is empty"),
    "empty conversation": (with_header(conversation=""), 1, "`conversation` is empty"),
    "empty evaluator name": (with_header(evaluator={"name": "", "kind": "api"}), 1, "`evaluator.name`"),
    "no evaluator kind": (with_header(evaluator={"name": "judge"}), 1, "`evaluator.kind` is missing"),
    "time without a zone": (with_header(finished="2026-10-05T12:00:00"), 1, "`finished`"),
    "edited line": (GOOD.replace(b'"in":100', b'"in":900'), 3, "digest does not match"),
    "upper-case digest": (seal(header(), digest=seal(header())[1].upper())[0], 2, "digest"),
    "count too high": (seal(header(), [COST], counts={"cost": 2})[0], 3, "counts"),
    "count left out": (seal(header(), [COST], counts={})[0], 3, "counts"),
    "count of an absent frame": (seal(header(), [COST], counts={"cost": 1, "price": 0})[0], 3, "counts"),
    "count in the other spelling": (
        seal(header("regroup"), [{"t": "label_text"}], counts={"goals_text": 1})[0], 3, "counts",
    ),
    "short stage digest": (with_line({"t": "stage", "digest": "ab" * 6}), 3, "SHA-256"),
    "upper-case stage digest": (with_line({"t": "stage", "digest": "AB" * 32}), 3, "SHA-256"),
    "stage digest with a newline": (with_line({"t": "stage", "digest": "ab" * 32 + "\n"}), 3, "SHA-256"),
    "501 nested lists": (with_line(nested(501)), 3, "nested deeper than the limit of 500"),
    "501 nested objects": (with_line(nested(501, b'{"a":', b"}")), 3, "nested deeper"),
    "100,000 nested lists": (with_line(nested(100_000)), 3, "nested deeper"),
    "nesting after an escaped backslash": (
        with_line(b'{"id":"\\\\",' + nested(501)[1:]), 3, "nested deeper",
    ),
}  # fmt: skip
for key in ["schema", "conversation", "session", "run", "head", "evaluator", "status", "started", "finished"]:
    REFUSED[f"no {key}"] = with_header(**{key: None}), 1, f"`{key}` is missing"
    REFUSED[f"null {key}"] = seal(header() | {key: None})[0], 1, f"`{key}`"

ACCEPTED = {
    "no body": seal(header())[0],
    "no counts": seal(header(), counts=None)[0],
    "frames of another stage": seal(header(), [{"t": "label"}, COST, {"t": "price"}])[0],
    "unknown keys": seal(header(later={"a": [1]}), [COST | {"later": 1}], later=True)[0],
    "words outside the vocabulary": with_line({"t": "outcome", "level": "splendid"}),
    "a whole float": with_line(b'{"t":"cost","money":1,"share":5e-7}\n'),
    "500 levels": with_line(nested(500)),
    "500 levels beside a null": with_line(b'{"calls":null,' + nested(500)[1:]),
    "500 levels of tool arguments": with_line(
        b'{"t":"source","mcp":{"arguments":{"a":%s}}}\n' % (b"[" * 497 + b"]" * 497), "source"
    ),
    "many shallow lists": with_line(COST | {"later": [[]] * 2000}),
    "brackets in text": with_line(COST | {"id": '\\"[{' * 2000}),
    "Unicode line separators": with_line('{"t":"cost","id":"a\u2028b\x85c"}\n'.encode()),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_file_the_line_and_the_cause(tmp_path, case):
    data, line, cause = REFUSED[case]
    path = tmp_path / "s1-ledger-0.sj"
    path.write_bytes(data)
    with pytest.raises(sjanalytics.FormatError) as refusal:
        sjanalytics.read(path)
    assert str(refusal.value).startswith(f"{path}: line {line}: ")
    assert re.search(cause, refusal.value.cause)


def test_a_refresh_gives_the_same_reasons(archive):
    expected = {}
    for n, (data, _, _) in enumerate(REFUSED.values()):
        run = archive.add_run(under=f"copy{n}", closed=False)
        path = run.files["ledger"]
        path.write_bytes(data)
        if digest := re.search(rb'"commit","digest":"([0-9a-f]{64})"', data):
            run.closing[1][0]["digest"] = digest[1].decode()  # so that the file's own fault is the only one
        run.close()
        with pytest.raises(sjanalytics.FormatError) as refusal:
            sjanalytics.read(path)
        expected[str(path)] = refusal.value.reason
    assert archive.refresh().added == 0
    assert dict(archive.rows("select path, reason from rejects")) == expected


@pytest.mark.parametrize("case", ACCEPTED)
def test_what_the_format_allows_is_read(case):
    assert parse(ACCEPTED[case]).header.conversation == "c1"


def test_a_refresh_takes_what_the_format_allows(archive):
    lines = [line for data in ACCEPTED.values() for line in data.split(b"\n")[1:-2]]
    frames = [Raw(line + b"\n", re.search(rb'"t":"(\w+)"', line)[1].decode()) for line in lines]
    archive.add_run(extra={"reference": frames})
    assert archive.rows("select count(*) from costs where stage = 'reference'") == [
        (sum(frame.tag == "cost" for frame in frames),)
    ]


def test_a_short_line_of_lists_that_never_close_is_refused(archive):
    archive.add_run("good")
    archive.add_run("bad", extra={"ledger": [Raw(b'{"t":"cost","later":' + b"[" * 979 + b"\n", "cost")]})
    summary = archive.refresh()
    assert (summary.added, summary.rejected) == (1, 1)


def test_a_line_may_be_16_mib_and_no_more(archive):
    fits = archive.add_run("fits", extra={"reference": [Raw(of_length(16 * MIB), "cost")]})
    long = archive.add_run("long", extra={"reference": [Raw(of_length(16 * MIB + 1), "cost")]})
    assert len(sjanalytics.read(fits.files["reference"]).frames) == 1
    with pytest.raises(sjanalytics.FormatError, match=r"line 2: .* longer than the limit of 16 MiB"):
        sjanalytics.read(long.files["reference"])
    summary = archive.refresh()
    assert (summary.added, [reject.path for reject in summary.new_rejects]) == (
        1,
        [str(long.files["reference"])],
    )


@pytest.mark.parametrize("frame", [{"t": "x" * 100_000}, COST | {"calls": 10**4000}], ids=["tag", "number"])
def test_a_reason_stays_short_whatever_it_quotes(frame):
    with pytest.raises(sjanalytics.FormatError) as refusal:
        parse(with_line(frame))
    assert len(refusal.value.cause) < 300


def test_a_wrong_type_under_a_repeated_key_is_refused_even_if_the_line_holds_a_null():
    for rest in (b'"id":"a"', b'"id":"nullable"', b'"id":null'):
        with pytest.raises(sjanalytics.FormatError, match="`calls`"):
            parse(with_line(b'{"t":"cost","calls":"many","calls":1,%s}\n' % rest))


def test_an_unknown_key_is_passed_over_even_if_the_line_holds_a_null():
    for calls in (b"0", b"null"):
        assert parse(with_line(b'{"t":"cost","later":1e999,"calls":%s}\n' % calls)).frames[1].calls == 0
