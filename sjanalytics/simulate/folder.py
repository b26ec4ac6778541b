"""A run's folder: puts a header on each stage, and seals it into a file."""

from pathlib import Path

from sjanalytics import sj
from sjanalytics.simulate.calls import ANY_JUDGE, MICROCENTS, Call, Tokens
from sjanalytics.simulate.clock import SECOND, moment
from sjanalytics.simulate.dice import digest_of
from sjanalytics.simulate.run import Run
from sjanalytics.simulate.scenario import Scenario
from sjanalytics.simulate.stages import Draft, Sealed
from sjanalytics.sj import frames as f

_ASZ = f.Evaluator("asz", "computed", program="asz")
_READING_BUDGET = 2**17
_BUILDS_ON = {
    "targets": ("ledger",),
    "achievement": ("ledger", "targets"),
    "subtasks": ("targets",),
    "efficiency": ("ledger", "targets"),
    "reference": ("targets",),
    "divergence": ("achievement", "reference"),
    "regroup": ("targets",),
}


class RunFolder:
    """Keeps the run's clock, and its `files` so far by stage."""

    def __init__(self, root: Path, run: Run) -> None:
        self._run, self._judge = run, run.judge
        self._path = root / run.conversation.id / "judgments" / f"j{run.number:06}"
        self.now = run.visit.at // SECOND * SECOND
        self.files: dict[str, Sealed] = {}

    def wait(self, duration: int, scenario: Scenario) -> None:
        """Let time pass, in which the judge can change."""
        self.now += duration
        self._judge = scenario.judge(moment(self.now))

    def write(self, draft: Draft) -> Sealed:
        header = self._header(draft)
        call = None
        if draft.stage not in ("ledger", "close"):
            judge = self._judge
            header.evaluator = f.Evaluator(judge.name, "cli", model=judge.model)
            header.kit = f.Kit(digest_of(judge.kit), digest_of(judge.kit, draft.stage))
            if not draft.is_idle:
                call = self._ask_judge(header)
        path, digest = sj.write(self._path, header, draft.frames)
        self.files[draft.stage] = sealed = Sealed(header, path.name, digest, call)
        return sealed

    def _header(self, draft: Draft) -> f.Header:
        run, conversation, now = self._run, self._run.conversation.id, moment(self.now)
        has_failed = draft.stage == run.failed
        return f.Header(
            schema="sj/1",
            conversation=conversation,
            session=conversation,
            run=run.number,
            stage=draft.stage,
            head=f.Head(run.visit.head, digest_of(conversation, run.visit.head)),
            parser="v1",
            policy="v1+idle=10m0s",
            window=self._window() if run.is_windowed else None,
            builds_on=tuple(f.Dependency(s, self.files[s].digest) for s in _BUILDS_ON.get(draft.stage, ())),
            goals=None if run.is_earlier_spelling else draft.goals_file,
            labels=draft.goals_file if run.is_earlier_spelling else None,
            evaluator=_ASZ,
            started=now,
            finished=now,
            status="failed" if has_failed else "partial" if draft.shortfall else "complete",
            note="no answer came in three attempts" if has_failed else draft.shortfall,
            coverage=draft.coverage,
            summary=draft.summary,
        )

    def _window(self) -> f.Window:
        talks = self._run.talks
        return f.Window(
            from_talk=talks[0].id,
            to_talk=talks[-1].id,
            talks=tuple(talk.id for talk in talks),
            before=min(2, self._run.visit.window_start or 0),
            end=talks[-1].ended,
        )

    def _ask_judge(self, header: f.Header) -> Call:
        """Spend the judge's time and tokens on a stage, and note them in its header."""
        run, dice = self._run, self._run.dice
        self.now += dice.between(15, 150) * SECOND
        header.finished = moment(self.now)
        header.mode, header.chunks = "single", 1
        header.prompt_bytes = dice.between(6000, 30_000)
        if header.status == "failed":
            header.attempts, header.requests = 3, f.Requests(count=3, unknown=3)
            return Call(self.now, ANY_JUDGE, None)

        used = Tokens(*(dice.between(most // 8, most) for most in (400, 6000, 160_000, 30_000)))
        call = Call(self.now, ANY_JUDGE, used)
        header.attempts = 2 if dice.chance(0.04) else 1
        header.usage = f.Usage(*used)
        header.reported_cost_usd = round((call.microcents("USD") or 0) / MICROCENTS, 4)
        if not run.is_terse:
            header.requests = f.Requests(dice.between(2, 24), largest=dice.between(20_000, 90_000))
        header.reading = f.Reading(dice.between(1, 25), dice.between(2000, 100_000), _READING_BUDGET)
        if run.has_refused_reads and header.stage == "achievement":
            header.reading.bytes, header.reading.refused = _READING_BUDGET, dice.between(1, 6)
        return call
