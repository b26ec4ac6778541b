import csv
import json
from datetime import UTC, datetime
from hashlib import sha256

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sampling_desk import MARKER, digest, job, jobs

from sjanalytics.errors import UsageError
from sjanalytics.judging.jobs import Criteria, select


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def pick(desk):
    def pick(rows, kind="jsonl", rate=1, allows_subjects=False):
        path = desk.folder / f"jobs.{kind}"
        if kind == "parquet":
            pq.write_table(rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows), path)
        else:
            write_csv(path, rows) if kind == "csv" else desk.give(rows)
        return select(path, Criteria("support", rate, allows_subjects))

    return pick


def ids(selection):
    return [it.id for it in selection.jobs]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("rate", [0, 0.1, 0.5, 1])
def test_a_job_is_sampled_when_its_hash_falls_under_the_rate(pick, kind, rate):
    names = [f"{start}{n}" for start in ("job-", "00", "tâche-") for n in range(100)]
    share = {name: int.from_bytes(sha256(name.encode()).digest()[:8], "big") / 2**64 for name in names}
    expected = sorted((name for name in names if share[name] < rate), key=share.get)
    assert ids(pick([job(name) for name in names], kind, rate)) == expected


def test_only_the_agents_completed_jobs_of_its_own_are_sampled(pick):
    rows = [job(kind, kind=kind) for kind in ("replay", "eval", "comparison", "Judge", "chat")]
    rows += [job("failed", status="failed"), job("other", agent="billing"), job("plain"), job("plain")]
    selection = pick([*rows, job("nobody's", agent=None)])
    assert sorted(ids(selection)) == ["chat", "plain"]
    assert not selection.skipped


def test_beyond_what_is_held_the_lowest_hashes_go_first_wherever_they_stand(pick, monkeypatch):
    monkeypatch.setattr("sjanalytics.judging.jobs.MOST_AT_ONCE", 5)
    for rows in (jobs(100), jobs(100)[::-1]):
        selection = pick(rows)
        assert ids(selection) == sorted((row["id"] for row in rows), key=digest)[:5]
        assert selection.beyond == 95


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_barred_jobs_and_malformed_labels_are_never_selected(pick, kind):
    barred = [{"restricted": True}, {"erased": "TRUE"}, {"restricted": 1}, {"erased": "yes"}]
    malformed = [{"restricted": "maybe"}, {"erased": 2}, {"restricted": []}, {"level": ["a", "b"]}]
    malformed += [{"subjects": {"id": "p"}}, {"subjects": [None]}, {"subjects": [["p"]]}, {"subjects": [""]}]
    fine = [{"restricted": False, "erased": 0, "subjects": [], "level": None}, {"restricted": "no"}]
    rows = [job(f"job-{n}", **labels) for n, labels in enumerate(fine + barred + malformed)]
    selection = pick(rows, kind, allows_subjects=True)
    assert sorted(ids(selection)) == ["job-0", "job-1"]
    assert selection.skipped == {"restricted or erased": 4, "with malformed labels": 8}


@pytest.mark.parametrize("labels", [{"restricted": True}, {"subjects": ["p"]}, {"level": "secret"}])
@pytest.mark.parametrize("allows_subjects", [False, True])
def test_any_row_of_a_job_bars_it(pick, labels, allows_subjects):
    rows = [job("a"), job("a", status="running", **labels), job("b", **labels), job("b")]
    assert ids(pick(rows, allows_subjects=allows_subjects)) == []


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize(
    "labels",
    [
        {"is_restricted": True},
        {"erased_at": "2026-10-06"},
        {"subject_id": "p"},
        {"subjects.0": "p"},
        {"labels.level": "secret"},
        {"labels": {"restricted": True}},
    ],
    ids=str,
)
def test_a_label_under_another_name_stops_the_run(pick, kind, labels):
    with pytest.raises(UsageError, match="looks like it holds the label"):
        pick([job("a", **labels)], kind)


def test_other_columns_are_no_labels(pick):
    row = job("a", log_level="info", email_subject="Hi", subject="Hi", subjects=[], metadata={"team": "x"})
    assert ids(pick([row])) == ["a"]


@pytest.mark.parametrize(
    "cell", ['["Jos\\u00e9", "7"]', "['José', '7']", "['José'\n '7']", "José;7", "José, 7", "[José, 7]"]
)
def test_subjects_in_a_csv_cell(pick, cell):
    (found,) = pick([job("a", subjects=cell)], "csv", allows_subjects=True).jobs
    assert set(found.subject_digests) == {digest("José"), digest("7")}


@pytest.mark.parametrize("cell", ["[1 2]", "12.0", "{a,b}", "['a', None]", '["a"'])
def test_subjects_that_could_be_misread_are_malformed(pick, cell):
    assert pick([job("a", subjects=cell)], "csv", allows_subjects=True).skipped == {
        "with malformed labels": 1
    }


def test_parquet_as_data_frames_save_it(pick):
    noon = datetime(2026, 10, 5, 12)
    columns = {
        "id": [1, 2, 3, 4, 5],
        "agent": pa.array(["support"] * 5).dictionary_encode(),
        "status": pa.array(["completed"] * 5, pa.large_string()),
        "finished_at": pa.array([noon] * 5, pa.timestamp("ns")),
        "task": ["t"] * 5,
        "answer": ["a"] * 5,
        "kind": pa.nulls(5),
        "restricted": [0.0, None, 1.0, 0.0, 0.0],
        "erased": pa.array([0, 0, 0, 1, 0], pa.int8()),
        "subjects": pa.array([[], None, [], [], ["p"]], pa.large_list(pa.large_string())),
        "__index_level_0__": range(5),
    }
    selection = pick(pa.table(columns), "parquet")
    assert sorted(ids(selection)) == ["1", "2"]
    assert selection.jobs[0].finished_at == noon.replace(tzinfo=UTC)
    assert selection.skipped == {"restricted or erased": 2, "about a person": 1}


def test_a_file_of_other_agents_jobs_is_pointed_out(desk):
    assert "no sampled job is of the agent support" in desk.run(jobs(2, agent="support-reply"), "--dry-run")


HEADER = "id,agent,status,finished_at,task,answer\n"
ROWS = ['a,support,completed,2026-10-05,"one\ntwo",x', "b,support,completed,2026-10-05,t,y"]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}{ROWS[0]}\r\n{ROWS[1]}\n",
        f"{HEADER.strip()}\r\n{ROWS[0]}\n{ROWS[1]}\r",
        f"Export\n{HEADER.strip()}\r\n{ROWS[0]}\r\n{ROWS[1]}\r\n",
        f"{HEADER}{ROWS[0]}\n   \n{ROWS[1]}",
        f"{HEADER}{ROWS[0]}\n{ROWS[1]}".replace(",", ", "),
        "\r".join(
            json.dumps(row) for row in (job("a", task="one\ntwo", answer="x"), job("b", task="t", answer="y"))
        ),
    ],
    ids=["mixed", "all three", "under a title", "line of spaces", "typed", "json with returns"],
)
def test_line_ends_and_spaces_change_no_job(tmp_path, text):
    (path := tmp_path / "jobs").write_bytes(text.encode())
    found = select(path, Criteria("support", 1, False)).jobs
    assert sorted((it.id, it.task, it.answer) for it in found) == [("a", "one\ntwo", "x"), ("b", "t", "y")]


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_a_row_bars_its_job_though_a_tab_follows_its_id(pick, kind):
    assert digest("b") < "4" < digest("b\t")  # only the first is under the rate
    assert ids(pick([job("b", restricted=False), job("b\t", restricted=True)], kind, rate=0.25)) == []


def test_words_are_matched_as_people_type_them_and_a_near_miss_is_named(pick):
    wide = "\N{FULLWIDTH LATIN CAPITAL LETTER S}upport"
    rows = [job("a", agent=wide, status="Completed."), job("b", kind="replay."), job("c", agent="support.")]
    selection = pick(rows)
    assert (ids(selection), selection.skipped) == (["a"], {"whose `agent` differs only in punctuation": 1})


def test_a_rule_turns_sampling_off_however_the_agents_name_is_spaced(desk):
    desk.define({"name": "support desk"})
    desk.policy(agents={"Support\N{NO-BREAK SPACE}desk": {"rate": 0}})
    assert "Sampling is off" in desk.run(jobs(1, agent="support desk"))
    assert desk.judged() == []


@pytest.mark.parametrize("first_line", ["```json", "# exported today"])
def test_a_fence_or_a_comment_above_json_is_named(desk, first_line):
    (desk.folder / "jobs.jsonl").write_text(f"{first_line}\n{json.dumps(job('a'))}\n")
    assert "a code fence or a comment" in desk.run(None, "--dry-run", exit_code=2)


@pytest.mark.parametrize(
    "text",
    [
        f'{{"id": "a", "agent": "support", "task": "{MARKER}\n',
        f'{{"task": "{MARKER}"}}\n',
        f'["{MARKER}"]\n',
        f"{HEADER}a,support,completed,2026-10-05,{MARKER},{MARKER},{MARKER}\n",
        f'{HEADER}a,support,completed,2026-10-05,t,"{MARKER}\n',
        f"{HEADER}a,support,completed,{MARKER},t,a\n",
        f"a,support,completed,2026-10-05,{MARKER},{MARKER}\n",
        f"PAR1{MARKER}",
    ],
)
def test_a_malformed_file_is_refused_without_quoting_it(desk, text):
    (desk.folder / "jobs.jsonl").write_text(text)
    assert "jobs.jsonl" in desk.run(None, "--dry-run", exit_code=2)
