"""Everything that a reader has to cope with does occur, and can be turned off."""

from collections import Counter
from itertools import combinations

import pytest

from sjanalytics.simulate import Oddities
from sjanalytics.sj import frames as f


@pytest.fixture(scope="module")
def frames(odd_runs):
    files = [file for run in odd_runs for file in (*run.stages.values(), *run.regroups)]
    return [frame for file in files for frame in (file.header, *file.frames)]


@pytest.fixture(scope="module")
def pairs(closed_runs):
    """Two runs of one conversation, the earlier first."""
    return [(a, b) for a, b in combinations(closed_runs, 2) if a.header.conversation == b.header.conversation]


@pytest.mark.parametrize(
    ("kind", "field", "words"),
    [
        (f.Header, "status", "complete partial failed"),
        (f.Cost, "scope", "conversation talk loose unattributed target shared unassigned work subtask"),
        (f.Cost, "work", "avoidable_attempt repeated redundant_delegation repair_own_mistake not_reviewed"),
        (f.Cost, "work", "misdirected_delegation misled_by_subtask useful rework_requirement_change"),
        (f.Cost, "cause", "main unknown"),
        (f.Cost, "currency", "USD EUR"),
        (f.Price, "model", "agent-large-1 agent-small-1"),
        (f.Outcome, "class_", "contradicted reverted not_achieved partly achieved cannot_verify replaced"),
        (f.Target, "status", "open closed cancelled replaced"),
        (f.Subtask, "dispatch", "reasonable redundant misdirected unknown"),
        (f.Subtask, "report", "accurate inaccurate unverifiable"),
        (f.Subtask, "use", "used unused misled unknown"),
        (f.Divergence, "verdict", "reached contradicted not_observed"),
        (f.PersonGoal, "class_", "agree split merged absent"),
    ],
)
def test_these_words_occur(frames, kind, field, words):
    assert {getattr(frame, field) for frame in frames if isinstance(frame, kind)} >= set(words.split())


FEATURES = {
    "refused reads": (f.Header, lambda header: header.reading and header.reading.refused),
    "idle stage": (f.Header, lambda header: header.kit and not header.attempts),
    "earlier spelling": (f.Header, lambda header: header.labels),
    "later spelling": (f.Header, lambda header: header.goals),
    "goal roll-ups": (f.Header, lambda header: header.summary and header.summary.goals),
    "unpriced calls": (f.Cost, lambda cost: cost.unpriced and cost.money),
    "no price file": (f.Cost, lambda cost: cost.scope == "conversation" and cost.calls and not cost.money),
    "unknown calls": (f.Cost, lambda cost: cost.unknown),
    "unfinished calls": (f.Cost, lambda cost: cost.output_unknown),
    "no calls": (f.Cost, lambda cost: cost.scope == "conversation" and not cost.calls),
    "a talk shared by three": (f.Cost, lambda cost: cost.share == 1 / 3),
    "waste by a sub-task": (f.Cost, lambda cost: cost.cause and cost.cause.startswith("stream/")),
    "rework": (f.Outcome, lambda outcome: outcome.rework and outcome.corrections),
    "contradicted claim": (f.Outcome, lambda outcome: outcome.contradicted),
    "undoing": (f.Achievement, lambda verdict: any(event.kind == "undone" for event in verdict.events)),
    "source text": (f.SourceText, lambda piece: piece.text),
    "rollback": (f.Rollback, lambda rollback: rollback.target),
    "finding in a verdict": (f.Achievement, lambda verdict: verdict.findings),
    "finding on efficiency": (f.FindingFrame, lambda finding: finding.source is None),
    "finding on a divergence": (f.FindingFrame, lambda finding: finding.source == "divergence"),
    "finding on the close": (f.FindingFrame, lambda finding: finding.source == "asz"),
}


@pytest.mark.parametrize("feature", FEATURES)
def test_this_feature_occurs(frames, feature):
    kind, shows = FEATURES[feature]
    assert any(shows(frame) for frame in frames if isinstance(frame, kind))


def inputs(run):
    return {(frame.talk, frame.node) for frame in run.of("targets", f.Input)}


def test_runs_of_one_conversation_overlap_in_every_way(pairs):
    shared = [(a.header, b.header) for a, b in pairs if inputs(a) & inputs(b)]
    assert any(a.head == b.head for a, b in shared)
    assert any(a.head.round < b.head.round and not b.window for a, b in shared)
    assert any(a.window and b.window and a.window != b.window for a, b in shared)


def test_some_runs_are_late_and_some_never_close(odd_runs, closed_runs):
    ends = [(run.header.finished, run.costs("ledger", "conversation")[0].to_at) for run in closed_runs]
    lags = [judged.timestamp() - worked / 1000 for judged, worked in ends if worked]
    assert min(lags) > 0
    assert max(lags) > 7 * 86_400
    assert len(closed_runs) < len(odd_runs)


def test_regroups_share_a_goals_file(odd_runs):
    digests = Counter(file.header.goals_file.sha256 for run in odd_runs for file in run.regroups)
    assert max(digests.values()) > 1


def test_without_oddities_each_conversation_has_one_whole_priced_and_scored_run(simulated):
    runs = simulated(conversations=30, oddities=Oddities.only())
    assert len(runs) == 30
    for run in runs:
        assert (len(run.stages), run.regroups, run.header.window) == (6, [], None)
        assert run.header.summary.score.unit == "money"
        assert run.header.summary.score.judged == run.header.summary.targets
