import json
from pathlib import Path

import pytest
from anchor_stories import ANCHORS, write_agent

from sjanalytics.judging.agents import load_agent


def numbered(count):
    return [{"name": f"a{n}", "task": "t", "answer": "a", "pass": n % 2 == 0} for n in range(count)]


def changed(**keys):
    return [ANCHORS[0] | keys, *ANCHORS[1:]]


@pytest.mark.parametrize("anchors", [numbered(3), numbered(30), changed(task="é" * 4096, answer="x" * 8192)])
def test_a_set_at_the_limits_is_fine(cli, anchors):
    result = cli("anchors", "lint", write_agent(anchors=anchors))
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.startswith(f"notes: {len(anchors)} anchors, version ")


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        ({"anchors": numbered(2)}, "needs 3 to 30 anchors, and this has 2"),
        ({"anchors": numbered(31)}, "needs 3 to 30 anchors, and this has 31"),
        ({"anchors": changed(task="é" * 4097)}, "the task of 'complete' has 8,194 bytes"),
        ({"anchors": changed(answer="x" * 8193)}, "the answer of 'complete' has 8,193 bytes"),
        ({"anchors": changed(name=" no\N{NO-BREAK SPACE}date")}, "2 anchors have the name 'no date'"),
        ({"anchors": changed(**{"pass": "maybe"})}, "'maybe' is neither true nor false"),
        ({"anchors": changed(**{"pass": None})}, "missing required field `pass`"),
        ({"anchors": changed(answer={"1.4.0": "exports"})}, "put it in quotes"),
        ({"rubric": " \n"}, "is empty"),
        ({"rubric_file": "gone.md"}, "Cannot read gone.md"),
        ({"daily_budget": 5}, "there is no key `daily_budget`"),
        ({"daily_budget_usd": 101}, "<= 100"),
        ({"judge": "test/maybe"}, "The stand-ins are test/pass and test/fail"),
        ({"judge": "openai/gpt-4o", "top": {"data": "local"}}, "must be local/ or test/"),
        ({"top": {"quality": {"sample": {"rate": 1, "judge": "j", "rubric_file": "r"}}}}, "beside `outcome`"),
    ],
)
def test_lint_names_the_rule_that_is_broken(cli, definition, cause):
    result = cli("anchors", "lint", write_agent(**definition))
    assert result.exit_code == 1
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("definition", "warning"),
    [
        ({"anchors": changed(**{"pass": False})}, "says fail to everything"),
        ({"judge": "openai/gpt-4o", "top": {"model": "gpt-4o-2024-08-06"}}, "the agent's own model"),
        ({"judge": "judge"}, "is an alias"),
    ],
)
def test_lint_warns_of_a_weak_set(cli, definition, warning):
    result = cli("anchors", "lint", write_agent(**definition))
    assert result.exit_code == 0
    assert warning in result.stderr


def test_the_agent_is_named_by_its_name_or_else_its_file(cli):
    assert load_agent(write_agent()).name == "notes"
    assert load_agent(write_agent(top={"name": "release-notes"})).name == "release-notes"


def test_the_anchors_the_rubric_and_the_judge_make_the_version(cli):
    edits = [{"anchors": changed(**{key: "no"})} for key in ("name", "task", "answer", "pass")]
    edits += [{}, {"rubric": "Be brief."}, {"judge": "test/fail"}]
    assert len({load_agent(write_agent(**edit)).set_version for edit in edits}) == 7


def test_layout_order_line_ends_and_budgets_leave_the_version_alone(cli):
    anchors = changed(answer="Exports 🎉\nand more")
    version = load_agent(write_agent(anchors=anchors, rubric="One.\nTwo.")).set_version
    agent = write_agent(daily_budget_usd=5)
    Path("rubric.md").write_bytes("One.\r\nTwo.\r\n".encode("utf-8-sig"))
    Path("anchors.yaml").write_text(json.dumps(anchors[::-1]))
    assert load_agent(agent).set_version == version
    Path("anchors.yaml").write_bytes(
        "# three\r\n- name: complete\r\n  task: &task 'Write the notes'\r\n  pass: Yes\r\n"
        "  answer: |\r\n    Exports 🎉\r\n    and more\r\n"
        "- {name: no date, task: *task, answer: '1.4.0: exports', pass: FALSE}\r\n"
        "- {name: no version, task: *task, answer: Exports, pass: no}\r\n".encode("utf-16")
    )
    assert load_agent(agent).set_version == version


def test_a_rubric_that_is_not_utf8_is_refused_with_the_fix(cli):
    agent = write_agent()
    Path("rubric.md").write_text("Be brief.", encoding="utf-16")
    assert "rubric.md: this is not UTF-8 text. Save it as UTF-8." in cli("anchors", "lint", agent).stderr


def test_an_answer_that_looks_like_a_number_or_a_flag_stays_as_written(cli):
    agent = write_agent()
    lines = [f"- {{name: {text}, task: t, answer: {text}, pass: true}}\n" for text in ("1.40", "no", "007")]
    Path("anchors.yaml").write_text("".join(lines))
    assert [anchor.answer for anchor in load_agent(agent).anchors] == ["1.40", "no", "007"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"- name: a\n  answer: 1.4: gone\n", "line 2: this is not valid YAML"),
        (b"- name: a\n  name: b\n", "line 2: `name` is given twice"),
        (b"- name: caf\xe9\n", "not UTF-8"),
        (b"- name: a\x1b\n", "character 10 is a control character"),
        (b"[" * 100, "nested deeper"),
        (b"", "is empty"),
    ],
)
def test_a_broken_file_is_explained(cli, text, cause):
    Path("anchors.yaml").write_bytes(text)
    assert cause in cli("anchors", "lint", "anchors.yaml").stderr
