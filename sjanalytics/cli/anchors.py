"""Commands for the fixed examples that tell a changed judge from a changed agent."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sjanalytics.cli.options import (
    FILE,
    announce,
    ignores_lake,
    lake_option,
    opens_lake,
    policy_option,
    prints_frame,
    warn,
)
from sjanalytics.text import counted, inert

if TYPE_CHECKING:
    from sjanalytics.lake.lake import Lake

_CHECKS = (
    "anchor_set:set set_version:version checked_at anchors errors agreed baseline_agreed:baseline flipped"
    " leaning is_drift:drift is_shift:shift shift_power:power model"
)


@click.group()
def anchors() -> None:
    """Watch a judge with fixed examples."""


@anchors.command()
@click.argument("file", type=FILE)
@policy_option
@ignores_lake
def lint(file: Path, policy: Path | None) -> None:
    """Check an agent's definition and its anchors. Exits 1 if they break a rule.

    Example: sjanalytics anchors lint release-notes.yaml
    """
    from sjanalytics.judging.lint import lint

    summary, warnings = lint(file, policy)
    warn(warnings)
    click.echo(inert(summary))


@anchors.command()
@click.argument("file", type=FILE)
@policy_option
@lake_option
def run(file: Path, policy: Path | None, lake: str | None) -> None:
    """Have the judge judge every anchor, at most once a UTC day.

    Example: sjanalytics anchors run release-notes.yaml --policy policy.yaml
    """
    from sjanalytics.judging.agents import load_agent
    from sjanalytics.judging.anchor_checks import anchors_judge, check_anchors, describe_check
    from sjanalytics.judging.journal import judging
    from sjanalytics.judging.policy import load_policy
    from sjanalytics.judging.rules import audit_policy, under_policy
    from sjanalytics.lake.manifest import locate

    rules = load_policy(policy)
    agent = under_policy(load_agent(file), rules)
    judge = anchors_judge(agent, rules)
    with judging(locate(lake), agent.name) as journal:
        if policy:
            audit_policy(journal.lake, agent, rules)
        check_id = check_anchors(journal, agent, judge)
    click.echo(inert(describe_check(journal.lake, agent, check_id)))
    announce(journal.opened)


@anchors.command("import")
@click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
@lake_option
def import_(files: tuple[Path, ...], lake: str | None) -> None:
    """Add verdicts recorded elsewhere, from JSON Lines, CSV or Parquet.

    The columns are anchor_set, set_version, check_id, checked_at, anchor, expected and verdict, and
    optionally judge, model and cost_usd. Exits 1, adding nothing, if a row contradicts a stored one.

    Example: sjanalytics anchors import verdicts.csv
    """
    from sjanalytics.judging.anchor_import import import_verdicts
    from sjanalytics.lake.manifest import locate

    result = import_verdicts(locate(lake), files)
    warn(result.warnings)
    click.echo(f"Imported {counted(result.added, 'verdict')} ({result.already_there:,} already there).")
    announce(result.opened)


@anchors.command()
@click.argument("file", type=FILE)
@lake_option
def pin(file: Path, lake: str | None) -> None:
    """Make anchors of targets that asz has judged.

    Each entry of FILE has a conversation, a head round, the input that created the target, and pass.

    Example: sjanalytics anchors pin pins.yaml
    """
    from sjanalytics.judging.pins import pin
    from sjanalytics.lake.manifest import locate

    result = pin(locate(lake), file)
    warn(result.warnings)
    click.echo(
        f"{'Pinned' if result.is_new else 'Already pinned:'} {counted(result.pins, 'anchor')} as "
        f"{inert(result.anchor_set)}. Each UTC day on which asz judges these heads again is a check."
    )
    announce(result.opened)


@anchors.command("list")
@click.argument("anchor_set", required=False, metavar="[SET]")
@prints_frame
@opens_lake
def list_(lake: "Lake", anchor_set: str | None) -> Any:
    """Show every check beside its baseline, the latest first.

    Example: sjanalytics anchors list release-notes
    """
    return lake.judge_drift(anchor_set).sort("checked_at", descending=True, maintain_order=True), _CHECKS


COMMANDS = [anchors]
