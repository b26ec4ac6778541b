"""One conversation, and the lake's card, as a notebook shows them."""

from html.parser import HTMLParser

import pytest
from builder import target, used

from sjanalytics import UsageError

HOSTILE = '<script>alert(1)</script><img src=x onerror="y">{{ 7 * 7 }}'


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_the_start_of_an_id_is_enough_and_a_whole_id_wins(archive):
    for name in ("7722", "7722b", "80ab"):
        archive.add_run(name)
    lake = archive.lake()
    assert [lake.conversation(start).id for start in ("8", "7722", " 7722 ", 7722)] == ["80ab", *["7722"] * 3]
    for start, message in {
        "77": "7722, 7722b",
        "9": "No conversation",
        "%": "No conversation",
        "": "Give",
    }.items():
        with pytest.raises(UsageError, match=message):
            lake.conversation(start)


def test_it_shows_every_run_but_only_the_targets_that_count(archive):
    old = archive.add_run(targets=[target("a", statement="Superseded")])
    latest = target("a", work={"repeated": 300}, statement="Standing")
    new = archive.add_run(head=2, talks={"a": used(1200, unpriced=1)}, targets=[latest])
    archive.add_run("no targets", failed=["targets"], has_calls=False, worked_at=None)
    shown = archive.lake().conversation("c1")
    assert shown.runs["run_id"].to_list() == [new.id, old.id]
    assert shown.costs.select("work", "tokens").rows() == [("useful", 900), ("repeated", 300)]
    text = Page(shown).text
    for words in ("Standing", "1.2k tokens (unpriced)", "300 avoidable", old.files["close"].name):
        assert words in text
    assert "Superseded" not in text
    assert "No target" in Page(archive.lake().conversation("no")).text


def test_judged_text_stays_text(archive):
    verdict = {
        "criteria": [{"id": "c", "text": HOSTILE, "reason": HOSTILE}],
        "findings": [{"problem": HOSTILE}],
    }
    archive.add_run(targets=[target("a", statement=HOSTILE, verdict=verdict)], judge=HOSTILE)
    page = Page(archive.lake().conversation("c1"))
    assert page.text.count(HOSTILE) == 5
    assert not page.tags & {"script", "img"}


def test_the_card_sums_up_the_lake(archive):
    archive.refresh(source="<b>web")
    assert "none yet" in Page(archive.lake()).text
    archive.add_run()
    archive.add_run(head=2)
    archive.refresh(source="<b>web")
    text = Page(archive.lake(as_of="2026-12-31")).text
    for words in ("2, of 1 conversation", "2026-10-05 to 2026-10-05 (UTC)", "as of 2026-12-31", "<b>web"):
        assert words in text
