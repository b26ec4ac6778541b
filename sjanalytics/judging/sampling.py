"""Judges a share of an agent's finished jobs, under its budget."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sjanalytics.errors import UsageError
from sjanalytics.judging import agents
from sjanalytics.judging.agents import Agent
from sjanalytics.judging.anchor_checks import check_anchors, describe_check, is_checked_today
from sjanalytics.judging.calling import Budget, Call, make_calls
from sjanalytics.judging.jobs import Criteria, Job, Selection, select
from sjanalytics.judging.journal import Journal, judging
from sjanalytics.judging.judges import Answer, Judge, Question, is_same_model, judge_for
from sjanalytics.judging.policy import Policy
from sjanalytics.judging.rules import audit_policy
from sjanalytics.lake import erasure, manifest
from sjanalytics.lake.commit import writing
from sjanalytics.lake.records import AlertEvent, Sample
from sjanalytics.lake.session import Session


@dataclass
class Outcome:
    """What a run did or, in a dry run, could do at the worst prices."""

    selection: Selection
    verdicts: Counter[str] = field(default_factory=Counter)
    planned: list[tuple[str, float]] = field(default_factory=list)
    usd: float = 0.0
    waiting: int = 0
    anchors: str | None = None
    opened: list[AlertEvent] = field(default_factory=list)


class Sampler:
    """An agent as its policy has it, with its judge. At the rate 0 it only carries out erasures."""

    def __init__(self, lake: Path, agent: Agent, policy: Policy) -> None:
        if not isinstance(agent.check, agents.Sample):
            cause = (
                "has an `outcome` check, so it is not sampled" if agent.check else "has no `quality.sample`"
            )
            raise UsageError(f"{agent.path} {cause}, and no policy has a rule for {agent.name}.")
        self.lake, self.agent, self.policy, self.settings = lake, agent, policy, agent.check
        self.judge: Judge | None = None
        if agent.check.rate:
            self.judge = judge_for(
                agent, agent.check.judge, agent.rubric or "", agent.check.budget_usd, policy
            )
            if self.judge.question("", "") is None:
                raise UsageError(
                    f"A `budget_usd` of {agent.check.budget_usd:g} pays for no call to {self.judge.model}."
                )

    def run(self, jobs: Path) -> Outcome:
        with judging(self.lake, self.agent.name) as journal:
            with closing(Session(self.lake)) as session:
                outcome = Outcome(select(jobs, self._criteria(session)), opened=journal.opened)
            audit_policy(self.lake, self.agent, self.policy)
            self._erase(outcome.selection.erased)
            if self.judge:
                if self.agent.anchors and (check_id := check_anchors(journal, self.agent, self.judge)):
                    outcome.anchors = describe_check(self.lake, self.agent, check_id)
                self._judge_jobs(journal, self.judge, outcome)
        return outcome

    def dry_run(self, jobs: Path) -> Outcome:
        """Calls nothing and writes nothing."""
        budget = Budget(datetime.now(UTC).date(), self.settings.daily_budget_usd)
        anchors = self.agent.anchors
        if manifest.is_vacant(self.lake):
            outcome = Outcome(select(jobs, self._criteria(None)))
        else:
            with closing(Session(self.lake)) as session:
                outcome = Outcome(select(jobs, self._criteria(session)))
                budget = Budget.today(session, self.agent.name, self.settings.daily_budget_usd)
                anchors = [] if is_checked_today(session, self.agent) else anchors
        if not (judge := self.judge):
            return outcome
        if anchors:
            worst = sum(asked.worst_usd for it in anchors if (asked := judge.question(it.task, it.answer)))
            outcome.anchors = f"Today's anchor check comes first, for at most ${worst:.4f}."
            budget.left_usd -= worst
        for job in outcome.selection.jobs:
            if isinstance(question := self._question(judge, job), Answer):
                outcome.verdicts["error"] += 1
            elif not outcome.waiting and budget.covers(
                outcome.usd + question.worst_usd if question.worst_usd else 0
            ):
                outcome.planned.append((job.id, question.worst_usd))
                outcome.usd += question.worst_usd
            else:
                outcome.waiting += 1
        outcome.waiting += outcome.selection.beyond
        return outcome

    def _criteria(self, session: Session | None) -> Criteria:
        name, rate, allows = self.agent.name, self.settings.rate, self.policy.subjects.allow
        if session is None:
            return Criteria(name, rate, allows, frozenset(), (), None)
        sql = "select job_digest from samples where agent = $1 union select job_digest from erased_samples where agent = $1"
        judged = frozenset(digest for (digest,) in session.rows(sql, [name]))
        cut = erasure.forgotten_before(session)
        return Criteria(name, rate, allows, judged, erasure.forgotten(session, "subject"), cut)

    def _erase(self, digests: set[str]) -> None:
        """Leaves in `digests` those that were still there to erase."""
        if digests:
            with writing(self.lake) as writer, closing(Session(self.lake)) as session:
                samples = erasure.samples_where(
                    session, "job_digest in (select unnest(?::varchar[]))", list(digests)
                )
                erasure.erase(writer, erasure.Plan(samples=samples))
            digests.intersection_update(sample.job_digest for sample in samples)

    def _question(self, judge: Judge, job: Job) -> Question | Answer:
        """The call for a job, or the error that stands in for one that may not be made."""
        if not self.policy.allows(judge.model, job.level):
            return Answer("error", 0.0, error="not_allowed")
        return judge.question(job.task, job.answer) or Answer("error", 0.0, error="over_budget")

    def _judge_jobs(self, journal: Journal, judge: Judge, outcome: Outcome) -> None:
        answers: dict[str, Answer] = {}
        with closing(Session(self.lake)) as session:
            budget = Budget.today(session, self.agent.name, self.settings.daily_budget_usd)
        started = datetime.now(UTC)

        def record(job: Job, answer: Answer) -> None:
            answers[job.digest] = answer
            journal.write("samples", self._sample(judge, job, answer, started))

        def calls() -> Iterator[Call]:
            for job in outcome.selection.jobs:
                if isinstance(question := self._question(judge, job), Answer):
                    record(job, question)
                else:
                    yield Call(question, partial(record, job))

        if outcome.selection.jobs:
            make_calls(judge.client(), calls(), budget)
        outcome.verdicts.update(answer.verdict for answer in answers.values())
        outcome.usd = sum(answer.cost_usd for answer in answers.values())
        outcome.waiting = len(outcome.selection.jobs) - len(answers) + outcome.selection.beyond

    def _sample(self, judge: Judge, job: Job, answer: Answer, judged_at: datetime) -> Sample:
        work_model = job.model or self.agent.model
        return Sample(
            agent=self.agent.name,
            job_id=job.id,
            job_digest=job.digest,
            version=job.version,
            finished_at=job.finished_at,
            judged_at=judged_at,
            verdict=answer.verdict,
            error=answer.error,
            judge=judge.name,
            model=answer.model,
            rubric_digest=self.agent.rubric_digest,
            work_model=work_model,
            is_same_model=is_same_model(work_model, judge.model, answer.model),
            cost_usd=answer.cost_usd,
            subject_digests=job.subject_digests,
        )
