"""Commands that judge a share of an agent's finished jobs."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sjanalytics.cli.options import (
    FILE,
    announce,
    echo_json,
    json_option,
    lake_option,
    opens_lake,
    policy_option,
    prints_frame,
    span_options,
    warn,
)
from sjanalytics.text import counted, inert

if TYPE_CHECKING:
    from sjanalytics.judging.sampling import Outcome
    from sjanalytics.lake.lake import Lake

_SHOWN_JOBS = 50
_ANSWERS = {
    "worse": "The candidate is significantly worse.",
    "too few samples": "There are too few samples to tell: each version needs 30 from days that they share.",
    "not shown to be worse": "The candidate is not shown to be worse.",
}


@click.group()
def samples() -> None:
    """Judge a share of finished jobs, and compare versions."""


@samples.command()
@click.argument("definition", type=FILE, metavar="AGENT.yaml")
@click.option("--jobs", type=FILE, required=True, help="The finished jobs, as JSON Lines, CSV or Parquet.")
@policy_option
@click.option("--dry-run", is_flag=True, help="Show what would be judged and what it could cost.")
@lake_option
def run(definition: Path, jobs: Path, policy: Path | None, dry_run: bool, lake: str | None) -> None:
    """Judge the sampled jobs that have not been judged, after the day's anchor check.

    Example: sjanalytics samples run support-reply.yaml --jobs jobs.jsonl --dry-run
    """
    from sjanalytics.judging.agents import load_agent
    from sjanalytics.judging.judges import is_same_model
    from sjanalytics.judging.policy import load_policy
    from sjanalytics.judging.rules import under_policy
    from sjanalytics.judging.sampling import Sampler
    from sjanalytics.lake.manifest import locate

    rules = load_policy(policy)
    sampler = Sampler(locate(lake), under_policy(load_agent(definition), rules), rules)
    if sampler.judge is None:
        click.echo("Sampling is off: the rate is 0.")
    elif is_same_model(sampler.agent.model, sampler.judge.model):
        warn(["the judge runs on the agent's own model, so its verdicts are weaker"])
    outcome = sampler.dry_run(jobs) if dry_run else sampler.run(jobs)
    if outcome.selection.has_only_other_agents:
        warn([f"no sampled job is of the agent {sampler.agent.name}; check `name` in {definition}"])
    click.echo("\n".join(map(inert, _account(outcome, dry_run))))
    announce(outcome.opened)


def _account(outcome: "Outcome", is_dry: bool) -> Iterator[str]:
    verdicts, selection = outcome.verdicts, outcome.selection
    if outcome.anchors:
        yield outcome.anchors
    yield from (f"  {job_id}  at most ${usd:.4f}" for job_id, usd in outcome.planned[:_SHOWN_JOBS])
    if is_dry:
        if (unshown := len(outcome.planned) - _SHOWN_JOBS) > 0:
            yield f"  and {unshown:,} more"
        yield f"Would judge {counted(len(outcome.planned), 'job')} for at most ${outcome.usd:.4f}."
        if outcome.covered < len(outcome.planned):
            yield f"If every call costs its worst, today's budget ends after {outcome.covered:,} of them."
    else:
        tally = (
            f"{verdicts['pass']:,} passed, {verdicts['fail']:,} failed, {counted(verdicts['error'], 'error')}"
        )
        yield f"Judged {counted(verdicts.total(), 'job')} for ${outcome.usd:.4f}: {tally}."
    if outcome.errors:
        yield f"{'Errors without a call' if is_dry else 'Errors'}: {_tally(outcome.errors)}."
    if outcome.waiting:
        yield f"Left for a later run: {counted(outcome.waiting, 'job')}."
    if outcome.too_dear:
        yield f"No day's budget is sure to cover {outcome.too_dear:,} of them. Raise `daily_budget_usd`."
    if selection.skipped:
        yield f"Skipped: {_tally(selection.skipped)}."
    if selection.erased:
        yield f"{'Marked as erased' if is_dry else 'Erased'}: {counted(len(selection.erased), 'sample')}."


def _tally(causes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {cause}" for cause, count in sorted(causes.items()))


@samples.command("list")
@click.option("--agent", metavar="NAME", help="Show one agent's.")
@prints_frame
@opens_lake
def list_(lake: "Lake", agent: str | None) -> Any:
    """Show each sampled job's verdict, the latest first.

    Example: sjanalytics samples list --agent support-reply
    """
    sql = "select * exclude (job_digest, subject_digests) from samples where agent = coalesce(?, agent)"
    frame = lake.sql(f"{sql} order by finished_at desc, job_id", [agent])
    return frame, "agent version job_id finished_at verdict error judge model cost_usd"


@samples.command()
@click.option(
    "--period", type=click.Choice(["day", "week", "month", "all"]), default="week", show_default=True
)
@span_options
@prints_frame
@opens_lake
def scorecard(lake: "Lake", **arguments: Any) -> Any:
    """Show jobs judged and passed for each agent, version and period.

    Example: sjanalytics samples scorecard --period month
    """
    columns = "period agent version judged passed errors pass_rate pass_rate_low:low pass_rate_high:high"
    return lake.scorecard(**arguments), f"{columns} judging_usd is_judge_drifted:judge_drifted"


@samples.command()
@click.option("--agent", required=True, metavar="NAME")
@click.option("--installed", required=True, metavar="VERSION")
@click.option("--candidate", required=True, metavar="VERSION")
@json_option
@opens_lake
def compare(lake: "Lake", agent: str, installed: str, candidate: str, as_json: bool) -> None:
    """Exit 1 if the same judge and rubric find the candidate significantly worse. Safe to run daily.

    Example: sjanalytics samples compare --agent support-reply --installed 1.4 --candidate 1.5
    """
    sql = "select distinct version from samples where agent = ? and version is not null order by version"
    known = lake.sql(sql, [agent])["version"].to_list()
    warn(
        [
            f"{agent} has no sample of version {version}; it has: {', '.join(known) or 'none'}"
            for version in (installed, candidate)
            if version not in known
        ]
    )
    row = lake.compare_versions(agent, installed, candidate).row(0, named=True)
    if as_json:
        echo_json(row)
    else:
        for side, version in (("installed", installed), ("candidate", candidate)):
            passed, judged = row[f"{side}_passed"], row[f"{side}_judged"]
            click.echo(f"{inert(version)}: {passed:,} of {judged:,} comparable samples passed")
        click.echo(f"{_ANSWERS[row['answer']]} The evidence is {row['evidence']:.3g}, and 20 blocks.")
    raise SystemExit(1 if row["answer"] == "worse" else 0)


COMMANDS = [samples]
