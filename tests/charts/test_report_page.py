import re
from datetime import datetime, timedelta

import pytest
from builder import used

import sjanalytics as sj
from sjanalytics.charts.page.sections import SECTIONS


def words_of(path):
    """What a reader sees, charts aside."""
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", path.read_text(encoding="utf-8"))
    return " ".join(re.sub("<[^>]+>", " ", page).split())


def work_daily(archive, tokens_on, days=36, judged_after=4):
    for day in range(days):
        when = datetime(2026, 9, 1, 12) + timedelta(days=day)
        for n in range(2):
            talks = {"a": used(tokens_on(day), money=tokens_on(day) / 100)}
            archive.add_run(
                f"{day}-{n}", talks=talks, worked_at=when, judged_at=when + timedelta(judged_after)
            )


def test_the_report_on_the_samples(samples, tmp_path):
    path = sj.charts.report(samples, tmp_path / "report.html")
    words, page = words_of(path), path.read_text(encoding="utf-8")
    score = samples.headlines().row(0, named=True)
    assert f"Final score {score['after']:.2f} Down from {score['before']:.2f} (worse)" in words
    assert "may be the judge" in words
    assert samples.costly_targets(limit=1)["statement"].item() in words
    assert samples.findings(limit=1)["problem"].item() in words
    assert "Calls without a price" in words
    assert '"title": "Source"' in page
    assert len(page) < 2_000_000  # Vega is there once
    assert str(samples.path) not in page


def test_a_flat_workload_judged_late_shows_no_saving(archive, tmp_path):
    work_daily(archive, lambda day: 1000)
    words = words_of(sj.charts.report(archive.lake(as_of="2026-10-06"), tmp_path / "r.html", days=10))
    assert "Tokens used 12k No clear change from 12k" in words
    assert not re.search("(?i)down from|sav(ed|ing)", words)


def test_a_real_fall_is_called_one(archive, tmp_path):
    work_daily(archive, lambda day: 1000 if day < 26 else 100, judged_after=0.01)
    words = words_of(sj.charts.report(archive.lake(), tmp_path / "r.html", days=10))
    assert re.search(r"Money spent in USD [\d.]+ USD Down from", words)


def test_unpriced_money_is_not_zero(archive, tmp_path):
    archive.add_run(talks={"a": used(100, unpriced=3)})
    words = words_of(sj.charts.report(archive.lake(), tmp_path / "r.html"))
    assert "Money spent unpriced" in words
    assert "Leaves out 3 calls of unknown price" in words


def test_each_currency_has_its_own_tile_and_its_own_unpriced_calls(archive, tmp_path):
    archive.add_run("dollars", talks={"a": used(100, money=2, unpriced=3)})
    archive.add_run("euros", talks={"a": used(100, money=1, unpriced=5)}, currency="EUR")
    archive.add_run("pounds", talks={"a": used(100, money=0.5)}, currency="GBP")

    def tiles():
        words = words_of(sj.charts.report(archive.lake(), tmp_path / "r.html"))
        return dict(re.findall(r"Money spent in (\w+) .*? conversation\.(?: Leaves out (.*?)\.)?", words))

    assert tiles() == {"USD": "3 calls of unknown price", "EUR": "5 calls of unknown price", "GBP": ""}
    archive.add_run("no prices", talks={"a": used(100, unpriced=2)})
    assert tiles() == {
        "USD": "5 calls of unknown price, 2 of them in runs that have no currency",
        "EUR": "7 calls of unknown price, 2 of them in runs that have no currency",
        "GBP": "2 calls of unknown price, all in runs that have no currency",
    }


def test_a_price_lost_in_one_currency_leaves_the_other_comparable(archive):
    for day in range(15):
        when = datetime(2026, 9, 1, 12) + timedelta(days=day)
        euros = used(100, money=1) if day < 9 else used(100, unpriced=1)
        archive.add_run(f"usd{day}", talks={"a": used(100, money=2)}, worked_at=when)
        archive.add_run(f"eur{day}", talks={"a": euros}, worked_at=when, currency="EUR")
    money = archive.lake().headlines(7).filter(measure="money")
    assert money.select("currency", "before", "after", "difference", "calls_left_out").rows() == [
        ("USD", 14, 14, 0, 0),
        ("EUR", 7, 1, None, 6),
    ]


def test_a_section_can_be_added_to_the_report_of_an_empty_lake(archive, tmp_path, monkeypatch):
    more = [("Extra", lambda scope: [f"Over {scope.days} days."]), ("Silent", lambda scope: [])]
    monkeypatch.setattr("sjanalytics.charts.page.SECTIONS", [*SECTIONS, *more])
    words = words_of(sj.charts.report(archive.lake(), tmp_path / "r.html", days=7))
    assert "No judged work" in words
    assert "Extra Over 7 days." in words
    assert "Silent" not in words


def test_the_command_passes_on_its_options(samples, cli, tmp_path):
    options = "--source product --since 2026-10 --until 2026-10 --days 14 --as-of 2026-11-20"
    result = cli("report", "--lake", samples.path, "-o", "out.html", *options.split())
    assert (result.exit_code, result.stdout) == (0, "Wrote out.html\n")
    words = words_of(tmp_path / "out.html")
    assert re.search("Work from 2026-10-.. to 2026-10-.. · source: product", words)
    assert "The 14 days up to 2026-11-20" in words


@pytest.mark.parametrize(
    ("options", "hint"),
    [("--days 0", "days must be"), ("--source nobody", "platform"), ("-o no/r.html", "no folder")],
)
def test_a_mistake_writes_nothing(samples, cli, tmp_path, options, hint):
    result = cli("report", "--lake", samples.path, *options.split())
    assert (result.exit_code, hint in result.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_the_demo_writes_a_report_and_can_be_run_again(cli, tmp_path):
    cli("demo")
    said = cli("demo").stdout
    assert "report.html" in said
    assert "Drift alert: on 2026-11-03" in said
    assert "October to November: judge." in said
    words = words_of(tmp_path / "sjanalytics-demo" / "report.html")
    for expected in ("Final score", "moved because the judge did", "Open alerts", "support-reply 2.0"):
        assert expected in words
