from pathlib import Path

import yaml
from anchor_stories import rows
from builder import target

NAMES = ["conversation-of-monday", "conversation-of-tuesday", "conversation-of-friday"]
PINS = [{"conversation": name, "head": 1, "input": "input/a", "pass": True} for name in NAMES]
CHECKS = "select check_id, agreed, errors, is_drift from judge_drift order by checked_at, set_version"


def judge(archive, when, *scores, **keys):
    for name, score in zip(NAMES, scores, strict=False):
        archive.add_run(name, targets=[target("a", score)], judged_at=when, **keys)


def pin(cli, pins=PINS):
    Path("real.yaml").write_text(yaml.safe_dump(pins))
    return cli("anchors", "pin", "real.yaml")


def test_each_utc_day_of_judging_at_the_pinned_heads_is_a_check(archive, cli):
    judge(archive, "2026-10-06T09:00", 0, 0, 0)
    judge(archive, "2026-10-07T01:30+02:00", 1, 1, 1)  # still the 6th in UTC, and that day's last
    archive.refresh(timezone="Asia/Tokyo")
    assert pin(cli).stdout.startswith("Pinned 3 anchors as real.")
    assert pin(cli, PINS[::-1]).stdout.startswith("Already pinned")

    judge(archive, "2026-10-07T09:00", 1, 0.5, 0, judge="judge-2")
    judge(archive, "2026-10-07T10:00", 1, 1, 1, windowed=True)
    judge(archive, "2026-10-07T11:00", 1, 1, 1, head_digest="parsed-again")
    judge(archive, "2026-10-08T09:00", 1, 1)
    judge(archive, "2026-10-09T09:00", 1, 1, 1, failed=["achievement"])
    judge(archive, "2026-10-10T09:00", 1, 1, 1)
    archive.add_run(NAMES[0], targets=[target("a"), target("a")], judged_at="2026-10-10T10:00")
    archive.add_run(NAMES[1], talks={"b": 1}, judged_at="2026-10-10T10:00")
    judge(archive, "2026-10-11T09:00", 0, 0, 0, kit="kit-2")
    archive.refresh()
    assert rows(CHECKS) == [
        ("2026-10-06", 3, 0, False),
        ("2026-10-07", 1, 0, True),  # another model behind the same evaluator
        ("2026-10-08", 2, 1, False),  # one was not judged
        ("2026-10-09", 0, 3, False),  # failed runs are errors
        ("2026-10-10", 1, 2, False),  # the input made two targets in one, and none in another
        ("2026-10-11", 0, 0, False),  # another prompt starts a new history
    ]
    ((kind, detail),) = rows("select kind, detail from alerts")
    assert (kind, detail.rpartition("; ")[2]) == ("drift", "model then judge-1, now judge-2")


def test_only_the_latest_pins_get_further_checks(archive, cli):
    judge(archive, "2026-10-06T09:00", 1, 1, 1)
    judge(archive, "2099-01-01T09:00", 1, 1, 1)
    archive.refresh()
    future = "select agreed, anchors from judge_drift where check_id = '2099-01-01'"
    pin(cli)
    pin(cli, [PINS[0] | {"pass": False}, *PINS[1:]])
    assert rows(future) == [(2, 3)]
    pin(cli)
    assert rows(future) == [(3, 3)]


def test_a_pin_must_name_one_target_of_one_head(archive, cli):
    judge(archive, "2026-10-06T09:00", 1, 1, 1)
    archive.add_run("split", talks={"a": 1, "b": 1}, targets=[target("a"), target("a"), target("b")])
    archive.add_run("twice", head_digest="aaa")
    archive.add_run("twice", head_digest="bbb")
    archive.refresh()
    for keys, cause in (
        (
            {"conversation": "split"},
            "pin 4: input/a created 2 targets, not one. Inputs that would do: input/b",
        ),
        ({"conversation": "twice"}, "Add `head_digest`: aaa, bbb"),
        ({"head": 2}, "no usable run judged all of conversation-of-monday at round 2"),
        ({"conversation": "unknown"}, "pin 4: "),
        ({"name": "again"}, "two pins name the same input"),
    ):
        result = pin(cli, [*PINS, PINS[0] | keys])
        assert result.exit_code == 2
        assert cause in result.stderr
    pin(cli, [*PINS, PINS[0] | {"conversation": "twice", "head_digest": "b"}])
    assert rows("select count(*), min(head_digest) from pins") == [(4, "bbb")]
