"""Judges a share of an agent's finished jobs, under its budget."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sjanalytics.errors import UsageError
from sjanalytics.judging import agents
from sjanalytics.judging.agents import Agent
from sjanalytics.judging.anchor_checks import check_anchors, describe_check, is_checked_today
from sjanalytics.judging.calling import Budget, Call, make_calls
from sjanalytics.judging.forgetting import Forgotten, Lookout
from sjanalytics.judging.jobs import Criteria, Job, Selection, select
from sjanalytics.judging.journal import Journal, journal_path, judging
from sjanalytics.judging.judges import FORGOTTEN, Answer, Judge, Question, is_same_model, judge_for
from sjanalytics.judging.policy import Policy
from sjanalytics.judging.rules import audit_policy
from sjanalytics.lake import erasure, manifest
from sjanalytics.lake.commit import writing
from sjanalytics.lake.records import AlertEvent, Sample
from sjanalytics.lake.session import Session


@dataclass
class Outcome:
    """What a run did or, in a dry run, could do. The budget is sure to cover `covered` planned jobs."""

    selection: Selection
    verdicts: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    covered: int = 0
    planned: list[tuple[str, float]] = field(default_factory=list)
    usd: float = 0.0
    waiting: int = 0
    too_dear: int = 0
    anchors: str | None = None
    opened: list[AlertEvent] = field(default_factory=list)


class Sampler:
    """An agent as its policy has it, with its judge. At the rate 0 it only carries out erasures."""

    def __init__(self, lake: Path, agent: Agent, policy: Policy) -> None:
        if not isinstance(agent.check, agents.Sample):
            raise UsageError(
                f"{agent.path} has an `outcome` check, which judges every job, so it is not sampled."
                if agent.check
                else f"{agent.path} has no `quality.sample`, and no --policy has a rule for {agent.name}."
            )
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
                with closing(Session(self.lake)) as session:
                    self._judge_jobs(session, journal, self.judge, outcome)
        return outcome

    def dry_run(self, jobs: Path) -> Outcome:
        """Calls nothing and writes nothing."""
        left_usd, anchors = self.settings.daily_budget_usd, self.agent.anchors
        criteria = self._criteria(None)
        if not manifest.is_vacant(self.lake):
            with closing(Session(self.lake)) as session:
                criteria, budget = self._criteria(session), Budget.today(session, self.agent.name, left_usd)
                anchors = [] if is_checked_today(session, self.agent) else anchors
            pending = Journal(self.lake, journal_path(self.lake, self.agent.name)).pending("samples")
            criteria = replace(criteria, judged=criteria.judged | {row.job_digest for row in pending})
            left_usd = budget.left_usd - sum(
                it.cost_usd for it in pending if it.judged_at.date() == budget.day
            )
        outcome = Outcome(select(jobs, criteria))
        if not (judge := self.judge):
            return outcome
        anchors_usd = sum(asked.worst_usd for it in anchors if (asked := judge.question(it.task, it.answer)))
        if anchors:
            outcome.anchors = f"Today's anchor check comes first, for at most ${anchors_usd:.4f}."
        for job in outcome.selection.jobs:
            if isinstance(question := self._question(judge, job), Answer):
                outcome.errors[str(question.error)] += 1
            else:
                outcome.planned.append((job.id, question.worst_usd))
                outcome.usd += question.worst_usd
                outcome.covered += not outcome.usd or outcome.usd <= left_usd - anchors_usd
        # Calls mostly cost less than their worst, so a run goes on past those that are sure to be covered.
        outcome.usd, outcome.waiting = min(outcome.usd, max(left_usd, 0)), outcome.selection.beyond
        return outcome

    def _criteria(self, session: Session | None) -> Criteria:
        criteria = Criteria(self.agent.name, self.settings.rate, self.policy.subjects.allow)
        if session is None:
            return criteria
        sql = "select job_digest from {} where lower(agent) = lower(?)"
        kept, erased = (
            {digest for (digest,) in session.rows(sql.format(table), [self.agent.name])}
            for table in ("samples", "erased_samples")
        )
        return replace(criteria, judged=kept | erased, erasable=kept, forgotten=Forgotten.of(session))

    def _erase(self, digests: set[str]) -> None:
        if digests:
            with writing(self.lake) as writer, closing(Session(self.lake)) as session:
                ours = "lower(agent) = lower(?) and job_digest in (select unnest(?::varchar[]))"
                samples = erasure.samples_where(session, ours, self.agent.name, list(digests))
                erasure.erase(writer, erasure.Plan(samples=samples))

    def _question(self, judge: Judge, job: Job) -> Question | Answer:
        """The call for a job, or the error that stands in for one that may not be made."""
        if not self.policy.allows(judge.model, job.level):
            return Answer("error", 0.0, error="not_allowed")
        return judge.question(job.task, job.answer) or Answer("error", 0.0, error="over_budget")

    def _judge_jobs(self, session: Session, journal: Journal, judge: Judge, outcome: Outcome) -> None:
        answers: dict[str, Answer] = {}
        forgotten: set[str] = set()
        budget = Budget.today(session, self.agent.name, self.settings.daily_budget_usd)
        lookout, started = Lookout(session), datetime.now(UTC)

        def is_forgotten(job: Job) -> bool:
            if lookout.latest().covers(job.subject_digests, job.finished_at):
                forgotten.add(job.digest)
            return job.digest in forgotten

        def record(job: Job, answer: Answer) -> None:
            answers[job.digest] = answer
            journal.write("samples", self._sample(judge, job, answer, started))

        def calls() -> Iterator[Call]:
            for job in outcome.selection.jobs:
                if is_forgotten(job):
                    continue
                if isinstance(question := self._question(judge, job), Answer):
                    record(job, question)
                elif question.worst_usd > max(self.settings.daily_budget_usd - budget.anchors_usd, 0):
                    outcome.too_dear += 1  # at the head of the queue, it would hold up the rest for ever
                else:
                    yield Call(
                        question._replace(is_forgotten=partial(is_forgotten, job)), partial(record, job)
                    )

        if outcome.selection.jobs:
            make_calls(judge.client(), calls(), budget)
        answers = {digest: answer for digest, answer in answers.items() if answer != FORGOTTEN}
        outcome.verdicts.update(answer.verdict for answer in answers.values())
        outcome.errors.update(answer.error for answer in answers.values() if answer.error)
        outcome.selection.skipped.update("forgotten" for _ in forgotten)
        outcome.usd = sum(answer.cost_usd for answer in answers.values())
        done = len(answers) + len(forgotten)
        outcome.waiting = len(outcome.selection.jobs) - done + outcome.selection.beyond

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
