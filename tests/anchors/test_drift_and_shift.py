import random
from datetime import timedelta
from math import comb, prod

import pytest
from anchor_stories import FIRST_DAY, history, save

import sjanalytics
from sjanalytics.judging.anchor_import import import_verdicts

TWENTY = "pf" * 10


def turned(verdicts, count):
    return verdicts[:count].translate(str.maketrans("pf", "fp")) + verdicts[count:]


def noisy(seed):
    """Sixteen checks of twelve anchors with some errors, by a judge that changes after the tenth."""
    rng = random.Random(seed)
    judges = [[rng.choice([0.02, 0.5, 0.98, 0.98]) for _ in range(12)] for _ in range(2)]
    return [
        "".join("e" if rng.random() < 0.08 else "pf"[rng.random() > chance] for chance in judges[day >= 10])
        for day in range(16)
    ]


HALF_WRONG = turned(TWENTY, 10)
SWAPPED = turned(TWENTY[:5], 0) + turned(TWENTY[5:], 10)  # five anchors turn right and five turn wrong
HISTORIES = [
    *history("exact", TWENTY, "e" + TWENTY[1:], TWENTY, turned(TWENTY, 2), turned(TWENTY, 3)),
    *history("exact", TWENTY, turned(TWENTY, 19)[:19] + " ", first_day=4),
    *history("small", "ppf", "ppf", "fpf", "fff"),
    *history("kappa", "ppppppffff", "ppppppffff", "ppppffpfff", "ppppeeffff"),
    *history("swap", TWENTY, *[HALF_WRONG] * 10, *[SWAPPED] * 4),
    *history("outage", TWENTY, *[HALF_WRONG] * 10, SWAPPED, *["e" * 20] * 8, *[SWAPPED] * 3),
    *history("bad day", TWENTY, *[TWENTY] * 10, turned(TWENTY, 20), *[TWENTY] * 7),
    *(row for seed in range(6) for row in history(f"noisy-{seed}", "p" * 12, *noisy(seed))),
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drift")
    import_verdicts(folder / "lake", [save(HISTORIES, folder / "verdicts.jsonl")])
    with sjanalytics.open(folder / "lake") as lake:
        yield lake


@pytest.fixture(scope="module")
def checks(lake):
    everything = lake.judge_drift()
    return lambda name, *columns: everything.filter(anchor_set=name).select(columns).rows()


def test_drift_is_fifteen_points_below_the_first_complete_check(checks):
    assert checks("exact", "is_complete", "agreed", "baseline_check_id", "is_drift") == [
        (False, 19, "day-01", False),
        (True, 20, "day-01", False),
        (True, 18, "day-01", False),
        (True, 17, "day-01", True),  # exactly 15 points
        (False, 0, "day-01", False),  # one anchor's row is missing
    ]


def test_one_flip_is_never_drift(checks):
    assert checks("small", "flipped_anchors", "leaning", "is_drift") == [
        ([], None, False),
        (["a0"], "stricter", False),
        (["a0", "a1"], "stricter", True),
    ]


def test_both_numbers_of_the_threshold_are_arguments(lake):
    assert lake.judge_drift("exact", min_drop=10)["is_drift"].to_list() == [False, False, True, True, False]
    assert lake.judge_drift("small", min_flips=1)["is_drift"].to_list() == [False, True, True]


def test_kappa_and_the_agreement_on_each_verdict(checks):
    # 7 of 10 agree, and chance gives 0.5 x 0.6 + 0.5 x 0.4, so kappa is (0.7 - 0.5) / (1 - 0.5).
    found = checks("kappa", "agreement", "agreement_on_passes", "agreement_on_fails", "kappa", "error_rate")
    assert found[1:] == [pytest.approx((0.7, 4 / 6, 3 / 4, 0.4, 0)), pytest.approx((1, 1, 1, 1, 0.2))]


def test_flips_that_cancel_are_a_shift_and_no_drift(checks):
    assert checks("swap", "agreed", "is_drift") == [(10, False)] * 14
    began = FIRST_DAY + timedelta(days=10)
    assert checks("swap", "is_shift", "shift_began_at") == [(False, None)] * 12 + [(True, began)] * 2


def test_days_without_any_verdict_do_not_age_the_evidence(checks):
    columns = "is_shift", "shift_evidence", "shift_began_at"
    assert checks("outage", *columns)[11:19] == [(False, None, None)] * 8
    (flag, evidence, began), (_, same, also_began) = (
        checks("outage", *columns)[-1],
        checks("swap", *columns)[-1],
    )
    assert (flag, evidence, began) == (True, pytest.approx(same), also_began)


def test_one_bad_day_is_no_shift_however_bad(checks):
    assert checks("bad day", "shift_evidence")[10][0] > 1000
    assert checks("bad day", "is_shift") == [(False,)] * 18


def test_a_small_or_young_set_says_so(checks):
    assert checks("swap", "shift_power")[5:7] == [("too few checks",), ("enough",)]
    assert checks("noisy-0", "shift_power")[-1] == ("too few anchors",)


def evidence(days):
    def of_anchor(verdicts, length):
        k, t = verdicts.count("p"), len(verdicts) - verdicts.count("e")
        recent = verdicts[-length:]
        j, a = recent.count("p"), len(recent) - recent.count("e")
        ways = {passes: comb(k, passes) * comb(t - k, a - passes) for passes in range(a + 1)}
        return 0.75 + 0.25 / (sum(map(bool, ways.values())) * ways[j] / comb(t, a))

    return sum(prod(of_anchor(it, length) for it in zip(*days, strict=True)) for length in range(1, 8)) / 7


def test_the_shift_test_matches_its_definition_worked_out_in_python(checks):
    flags = []
    for seed in range(6):
        for today, (found, is_shift) in enumerate(checks(f"noisy-{seed}", "shift_evidence", "is_shift"), 1):
            days = noisy(seed)[:today]
            without_one = [days[:gap] + days[gap + 1 :] for gap in range(today)[-7:]]
            assert found == pytest.approx(evidence(days))
            assert is_shift == (min(map(evidence, [days, *without_one])) >= 1000)
            flags.append(is_shift)
    assert 0 < sum(flags) < len(flags)


def test_each_finding_opens_its_own_alert(lake):
    found = lake.sql("select subject, kind, detail from alerts where subject in ('swap', 'bad day')").sort(
        "kind"
    )
    assert found.select("subject", "kind").rows() == [("bad day", "drift"), ("swap", "shift")]
    assert found["detail"][1].startswith("Verdicts changed from 2026-10-11 on.")


def test_a_long_shift_is_dated_from_its_beginning():
    with sjanalytics.open_samples() as samples:
        (detail,) = samples.sql("select detail from alerts where kind = 'shift'")["detail"]
    assert detail.startswith("Verdicts changed from 2026-11-03 on.")  # the day of the stricter judge
