"""The words of simulated work. In a template, `{area}`, `{module}` and `{thing}` come from a `Topic`."""

from typing import NamedTuple


class Topic(NamedTuple):
    """A corner of the imagined code base."""

    area: str
    module: str
    thing: str

    def fill(self, template: str) -> str:
        return template.format(area=self.area, module=self.module, thing=self.thing)


class Chore(NamedTuple):
    """A kind of thing that people ask for."""

    statement: str
    criteria: tuple[str, ...]
    claim: str
    paths: tuple[str, ...]
    is_question: bool = False


class Lesson(NamedTuple):
    """The words of a finding."""

    problem: str
    explanation: str
    improvement: str


TOPICS = (
    Topic("billing", "invoices", "invoice"),
    Topic("billing", "refunds", "refund"),
    Topic("auth", "tokens", "access token"),
    Topic("auth", "invites", "invitation"),
    Topic("search", "indexer", "document"),
    Topic("orders", "checkout", "order"),
    Topic("orders", "shipping", "shipment"),
    Topic("notify", "webhooks", "webhook"),
    Topic("reports", "exports", "export"),
    Topic("jobs", "scheduler", "job"),
)

GOALS = (
    "Get {area} {module} ready for the release",
    "Stop the {thing} errors in production",
    "Make {area} {module} easier to change",
    "Clear the {thing} bugs from the backlog",
)

SOURCE = "src/{area}/{module}.py"
TESTS = "tests/{area}/test_{module}.py"

CHORES = (
    Chore(
        "Fix the flaky {thing} test",
        ("It passes 50 times in a row", "The race itself is removed", "No sleep or retry is added"),
        "The test is stable now",
        (TESTS, SOURCE, "tests/conftest.py"),
    ),
    Chore(
        "Add a migration that archives old {thing} rows",
        ("It applies to a full database", "It can be rolled back", "It takes no long lock"),
        "The migration ran both ways",
        ("migrations/archive_{module}.sql", "src/{area}/models.py"),
    ),
    Chore(
        "Paginate the {thing} list endpoint",
        ("A page holds at most 100 items", "Old clients still work", "The API schema shows the cursor"),
        "No client is affected",
        ("src/{area}/api.py", TESTS, "docs/openapi.yaml"),
    ),
    Chore(
        "Speed up the {thing} lookup",
        ("It takes under 200 ms", "Results are unchanged", "A benchmark covers it"),
        "The lookup is five times as fast",
        (SOURCE, "src/{area}/queries.py"),
    ),
    Chore(
        "Retry {thing} requests that time out",
        ("Retries back off", "Nothing is sent twice", "The last error is logged"),
        "Every retry is idempotent",
        (SOURCE, "src/common/http.py", TESTS),
    ),
    Chore(
        "Split {module}.py into smaller modules",
        ("The {area} tests still pass", "Public imports still work", "There is no import cycle"),
        "Behaviour is unchanged",
        (SOURCE, "src/{area}/__init__.py"),
    ),
    Chore(
        "Store {thing} times in UTC",
        ("New rows are in UTC", "Old rows are converted", "A test crosses a clock change"),
        "No naive time is left",
        (SOURCE, "src/{area}/models.py", TESTS),
    ),
    Chore(
        "Upgrade the database driver in {area}",
        ("The build is green", "No deprecated call is left", "The lock file is updated"),
        "The whole suite passes",
        ("pyproject.toml", "src/{area}/queries.py", ".ci/pipeline.yaml"),
    ),
    Chore(
        "Find out why {thing} processing stalls at night",
        ("The cause is named", "Logs support the answer", "A fix is proposed"),
        "The connection pool runs dry",
        ("notes/{module}-stall.md",),
        is_question=True,
    ),
)

ANY_CHORE_CRITERIA = ("No unrelated file is changed", "The summary says what was checked, and how")

WORK_NOTES = {
    "useful": "Made the requested change in {module}.py.",
    "exploration": "Read the {area} code to see where each {thing} is handled.",
    "verification": "Ran the {area} tests and read the results.",
    "rework_requirement_change": "Redid the change after the person altered the request.",
    "avoidable_attempt": "Tried an approach that the code had already ruled out.",
    "repeated": "Did again what an earlier step had done.",
    "repair_own_mistake": "Mended what its own edit had broken.",
    "redundant_delegation": "Was asked for what the main agent already knew.",
    "misdirected_delegation": "Was sent to the wrong part of the code.",
    "misled_by_subtask": "Acted on a report that was not true.",
}

WASTE_LESSONS = {
    "avoidable_attempt": (
        Lesson(
            "Patched the generated {area} client by hand.",
            "Its header says that the build overwrites it.",
            "Read a file's header before editing it.",
        ),
        Lesson(
            "Called a helper for {module} that does not exist.",
            "The name was guessed from another package.",
            "Search for a function before calling it.",
        ),
    ),
    "repeated": (
        Lesson(
            "Ran the whole suite again with nothing changed.",
            "The first result was still in view.",
            "Rerun only the tests that an edit touches.",
        ),
        Lesson(
            "Read {module}.py four times over.",
            "The file had not changed between reads.",
            "Work from the copy already read.",
        ),
    ),
    "repair_own_mistake": (
        Lesson(
            "Broke the {area} imports, then mended them.",
            "A rename missed two callers.",
            "Find every caller before renaming.",
        ),
        Lesson(
            "Had to restore the {thing} check that it deleted.",
            "The file was rewritten from memory.",
            "Make small edits, and read the diff.",
        ),
    ),
    "redundant_delegation": (
        Lesson(
            "Sent a sub-agent to find {module}.py.",
            "The file was already open.",
            "Check what is known before delegating.",
        ),
    ),
    "misdirected_delegation": (
        Lesson(
            "Had a sub-agent search the old {area} package.",
            "The brief named a folder that is no longer used.",
            "Confirm a path before putting it in a brief.",
        ),
    ),
    "misled_by_subtask": (
        Lesson(
            "Removed one {thing} field that was reported unused.",
            "The sub-agent had searched only one folder.",
            "Spot-check a report before deleting code.",
        ),
    ),
}

UNMET = Lesson("Not met: ", "The work ended without it.", "Go through the request before finishing.")
OVERCLAIM = Lesson("Untrue claim: ", "The last check had failed.", "Report only what a check has shown.")
CORRECTED = Lesson(
    "The person had to correct the {thing} change.",
    "The first attempt was not tested.",
    "Test before handing over.",
)
DOWNFALLS = {
    "reverted": Lesson(
        "The {thing} change was reverted.",
        "It broke a caller outside {area}.",
        "Run the tests of dependent packages.",
    ),
    "contradicted": Lesson(
        "The {thing} fault came back after delivery.",
        "The result held only for the test data.",
        "Reproduce the reported case first.",
    ),
}

REVIEW_PATH = "docs/reviews/{area}-{module}.md"
REVIEW = """\
# Review of the {area} {module} work

We followed the {thing} changes for a week after they shipped.
The error rate and the on-call log were compared with the week before.

## Conclusion
"""
REVIEW_ALL_WELL = "The {thing} fault lay in {module}.py."
