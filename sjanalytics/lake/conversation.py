"""Everything that the lake holds about one conversation."""

from dataclasses import dataclass

import polars as pl

from sjanalytics.errors import UsageError
from sjanalytics.lake.frames import as_frame
from sjanalytics.lake.html import render
from sjanalytics.lake.session import Session
from sjanalytics.text import compact, counted, inert, score, words

_QUERIES = {
    "runs": "from runs where conversation = $1 order by rank",
    "files": """
        select run_id, stage, headers.status, path, file from headers join runs using (run_id, conversation)
        where conversation = $1 order by rank, stage = 'regroup', file""",
    "targets": "from counted_targets where conversation = $1 order by worked_at, len(target), target",
    "criteria": "from target_criteria where conversation = $1 order by run_id, len(criterion), criterion",
    "costs": "from work_costs where conversation = $1 order by tokens desc nulls last, work",
    "findings": "from counted_findings where conversation = $1 order by is_restated, file, line, problem",
}


@dataclass(frozen=True, repr=False)
class Conversation:
    """All its runs and their files, and the targets, criteria, costs and findings that count."""

    id: str
    runs: pl.DataFrame
    files: pl.DataFrame
    targets: pl.DataFrame
    criteria: pl.DataFrame
    costs: pl.DataFrame
    findings: pl.DataFrame

    def __repr__(self) -> str:
        runs, targets = counted(len(self.runs), "run"), counted(len(self.targets), "target")
        return f"<Conversation {self.id!r}: {runs}, {targets}>"

    def __str__(self) -> str:
        lines = [f"Conversation {self.id}: {counted(len(self.runs), 'run')}"]
        findings = self.findings.rows_by_key(["run_id", "target"], named=True)
        for target in self.targets.iter_rows(named=True):
            cost = f"{compact(target['tokens'])} tokens, {compact(target['avoidable_tokens'])} avoidable"
            lines += ["", f"{target['target']}  {target['statement'] or ''}"]
            lines.append(
                f"    {words(target['class'])}, {score(target['score_final'])}; {cost}; {target['worked_on']}"
            )
            for found in findings.get((target["run_id"], target["target"]), ()):
                lines += [f"    - {found['problem']}", f"      {found['file']}, line {found['line']}"]
        return "\n".join(map(inert, lines))

    def _repr_html_(self) -> str:
        def by_target(frame: pl.DataFrame) -> object:
            return frame.rows_by_key(["run_id", "target"], named=True, include_key=True)

        return render(
            "conversation.html",
            id=self.id,
            runs=self.runs.to_dicts(),
            files=self.files.rows_by_key("run_id", named=True),
            targets=self.targets.to_dicts(),
            criteria=by_target(self.criteria),
            costs=by_target(self.costs),
            findings=by_target(self.findings),
        )


def conversation_id(session: Session, start: str) -> str:
    """The one conversation whose id is `start`, or else begins with it."""
    sql = "select distinct conversation from runs where starts_with(conversation, ?) order by all limit 6"
    start = str(start).strip()
    if not start:
        raise UsageError("Give a conversation's id, or the start of it. The view `runs` lists them.")
    ids = [found for (found,) in session.rows(sql, [start])]
    if start in ids or len(ids) == 1:
        return str(ids[0])
    if not ids:
        raise UsageError(f"No conversation's id begins with {start!r}. The view `runs` lists them.")
    raise UsageError(
        f"{start!r} fits several conversations, such as {', '.join(ids[:5])}. Give more of the id."
    )


def conversation_of(session: Session, start: str) -> Conversation:
    def read() -> Conversation:
        id = conversation_id(session, start)
        return Conversation(id, **{name: session.run(sql, [id], as_frame) for name, sql in _QUERIES.items()})

    return session.consistently(read)
