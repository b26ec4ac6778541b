"""One run in which every field of every frame is set, each to a value of its own.

It is written from the format, not from the product's declarations. A word such as `TEXT` stands for a fresh
value of that type, so a value that lands in the wrong column shows.
"""

from itertools import count

from builder import Run, header

TEXT, INT, FLOAT, MILLIS = "<text>", "<int>", "<float>", "<millis>"
TIME = "2026-10-05T09:30:00Z"
TEXTS = [TEXT, TEXT]


def _shape(texts="", ints="", floats="", flags="", lists="", **others):
    kinds = ((texts, TEXT), (ints, INT), (floats, FLOAT), (flags, True), (lists, TEXTS))
    shape = {name: kind for names, kind in kinds for name in names.split()}
    return shape | {name.removesuffix("_"): kind for name, kind in others.items()}


REF = _shape(ints="seq row block")
CITE = [_shape("node", ref=REF)]
USAGE = _shape(ints="in out cache_read cache_write")
AMOUNT = _shape(ints="unpriced unknown output_unknown", floats="money", usage=USAGE)
GIVEN = _shape("scope reason", counts=_shape(ints="steps opened listed none unavailable"))
SAID = _shape("text", cite=CITE)
TRIED = [_shape("what found limits", cite=CITE)]
OBSERVATION = _shape("node excerpt status interpretation", ref=REF)
CHECKS = [_shape("id text state reason given_reason", observations=[OBSERVATION], cite=CITE)]
FINDING = _shape(
    "target source conclusion cause from at problem explanation improvement",
    flags="asserted", given=GIVEN, ref=REF, cite=CITE,
)  # fmt: skip
GOALS_FILE = _shape("file sha256", "version")
HEADER = _shape(
    "parser policy note mode", "chunks attempts prompt_bytes", "credits reported_cost_usd",
    window=_shape("from_talk to_talk", "before", lists="talks", from_=TIME, to=TIME, end=MILLIS),
    builds_on=[_shape("stage digest")], evaluator=_shape("name kind program model version"),
    kit=_shape("version prompt"), usage=USAGE, reading=_shape(ints="calls bytes budget refused"),
    requests=_shape(ints="count largest context_window unknown", flags="whole_only"),
    coverage=_shape(
        ints="inputs inputs_read targets targets_judged goals unplaced subtasks subtasks_judged talks "
        "talks_labeled calls calls_without_usage"
    ),
)  # fmt: skip
SUMMARY = _shape(
    "currency",
    "targets achieved partly not_achieved cannot_verify unknown output_unknown unpriced judging_ms",
    "money judging_reported_usd", lists="unassigned_operations", usage=USAGE, avoidable=USAGE,
    avoidable_by_subtasks=USAGE, avoidable_cause_unknown=USAGE, judging=AMOUNT,
    score=_shape("unit", "judged", "achievement final efficiency reviewed delivered"),
    goals=[_shape("goal main worst first_order", floats="score_main score_mean", first=FINDING)],
)  # fmt: skip
COST = AMOUNT | _shape("id target work cause currency", "calls children", "share", from_=MILLIS, to=MILLIS)
PERSON_GOAL = _shape(
    "id statement main class note", flags="worked asserted", lists="members judge", given=GIVEN, cite=CITE
)
FRAMES = {
    "price": _shape("model key from currency", per_million=_shape(floats="in out cache_read cache_write")),
    "cost": COST | {"scope": "talk", "id": "a"},
    "input": _shape(
        "node talk",
        actions=[_shape("target action")],
        relations=[_shape("kind goal follows request statement")],
    ),
    "target": _shape(
        "statement status replaced_by",
        id="t1",
        talks=["a"],
        cite=CITE,
        criteria=[_shape("id text", flags="dropped")],
    ),
    "goal": _shape(
        "id statement main main_reason",
        lists="members",
        main_cite=CITE,
        cite=CITE,
        evolution=[_shape("input statement")],
    ),
    "achievement": _shape(
        "target level basis note",
        criteria=CHECKS,
        claims=CHECKS,
        findings=[FINDING],
        cite=CITE,
        events=[_shape("id kind artifact text", lists="criteria replaces undoes", cite=CITE)],
        contradictions=[_shape("event text", flags="conclusion", lists="criteria", cite=CITE)],
        rework=[
            _shape(
                "id trigger cause from to note", flags="finished", attempt=CITE, trigger_cite=CITE, redo=CITE
            )
        ],
        account=_shape(
            answer=_shape(asked=SAID, checked=TRIED, ruled_out=TRIED, answered=SAID),
            files=[_shape("area category summary", lists="operations")],
            remote=[_shape("system operation via", request=SAID, response=SAID, confirmed=SAID)],
        ),
    ),
    "subtask": _shape("id parent started_by outcome report use dispatch work note", cite=CITE),
    "label": _shape("target talk from label subtask note", cite=CITE),
    "finding": FINDING,
    "source": _shape(
        "id source method outcome error content_type sha256 revision published author",
        "bytes lines",
        flags="cut query_removed",
        captured=TIME,
        text=_shape("sha256", "bytes"),
        mcp=_shape(
            "server era version tool",
            "blocks_omitted redactions",
            flags="structured_omitted",
            arguments={"page": 7, "tags": ["ops"]},
        ),
    ),
    "source_text": _shape("source text", "from"),
    "conclusion": _shape(
        "id source kind statement expectation support author revision environment superseded_by ambiguity "
        "not_covered",
        lists="scope builds_on conflicts unbound",
        context=[_shape("source note", lines=[INT, INT])],
    ),
    "divergence": _shape(
        "conclusion verdict target event note",
        flags="whole asserted",
        lists="criteria",
        given=GIVEN,
        cite=CITE,
    ),
    "rollback": _shape("conclusion target event note", lists="criteria", cite=CITE),
    "outcome": _shape(
        "statement status level basis class",
        "met criteria unknown contradicted span_ms avoidable_span_ms",
        "score_record score_final",
        lists="standing undone corrections references",
        target="t1",
        cost=AMOUNT,
        avoidable=AMOUNT,
        avoidable_by_subtasks=AMOUNT,
        avoidable_cause_unknown=AMOUNT,
        not_reviewed=AMOUNT,
        rework=[_shape("work cause", cost=AMOUNT)],
        operations=[_shape("id", floats="share")],
    ),
    "operation": _shape(
        "id step record workspace path operation source status attribution", "added removed", ref=REF
    ),
    "stage": _shape("stage file status evaluator", digest="0" * 64),
    "goals_text": _shape("text", "from"),
    "placement": _shape("target goal note", flags="unknown", cite=CITE),
    "agreement": _shape(ints="goals", lists="extra unknown", classes={"agree": INT, "split": INT}),
}
BODIES = {
    "ledger": "price cost",
    "targets": "input target goal",
    "achievement": "achievement",
    "subtasks": "subtask",
    "efficiency": "label finding",
    "reference": "source source_text conclusion",
    "divergence": "divergence rollback",
    "close": "outcome cost operation",
    "regroup": "goals_text goal placement agreement",
}


def _filled(shape, numbers):
    if isinstance(shape, dict):
        return {key: _filled(value, numbers) for key, value in shape.items()}
    if isinstance(shape, list):
        return [_filled(item, numbers) for item in shape]
    n = next(numbers)
    return {TEXT: f"é{n}", INT: n, FLOAT: n / 4096, MILLIS: 1_790_000_000_000 + n}.get(shape, shape)


def full_files(conversation="c1"):
    """The lines of each stage, header first. The close's `stage` frames are left to `write_run`."""
    numbers, files = count(2), {}
    for stage, tags in BODIES.items():
        own = {"close": {"summary": SUMMARY}, "regroup": {"goals": GOALS_FILE}}.get(stage, {})
        shapes = FRAMES | ({"goal": PERSON_GOAL} if stage == "regroup" else {})
        if stage == "close":
            shapes["cost"] = COST | {"scope": "work", "target": "t1", "work": "repeated"}
        files[stage] = [header(stage, conversation=conversation, **_filled(HEADER | own, numbers))]
        files[stage] += [{"t": tag} | _filled(shapes[tag], numbers) for tag in tags.split()]
    return files


def write_run(folder, files):
    """Seal the lines of each stage into a run's folder, with a close that names the others."""
    run, named = Run(folder, files["close"][0]), []
    for stage, (first, *body) in files.items():
        run.write(
            first, body + (named if stage == "close" else []), "g1" if stage == "regroup" else None, stage
        )
        keys = {"file": run.files[stage].name, "digest": run.digests[stage]}
        named.append({"t": "stage", "stage": stage, **keys, "status": "complete", "evaluator": "asz"})
    return run


def paths_in(value, path=()):
    """The path to every value inside a frame."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (*path, key)
        yield from paths_in(item, (*path, key))


def with_value(value, path, new):
    """A copy of a frame with the value at a path replaced."""
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = with_value(value[path[0]], path[1:], new)
    return copy
