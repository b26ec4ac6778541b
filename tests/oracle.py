"""A slow, strict reader built on the standard library, against which the product's readers are held."""

import json
import math
import re
from collections import Counter
from datetime import datetime
from hashlib import sha256

import every_field as shapes
from every_field import FLOAT, INT, MILLIS

STAGES = {*shapes.BODIES}
TIME = re.compile(r"\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:?[0-5]\d)", re.ASCII)


class Refused(Exception):
    pass


class Pairs(list):
    """A JSON object with its repeated keys kept."""


def _require(holds):
    if not holds:
        raise Refused


def _is_name(value):
    return type(value) is str and value != ""


def _is_ordinal(value):
    return type(value) is int and 1 <= value <= 2**53


def _is_time(value):
    """RFC 3339, and within the years 1 to 9999 in UTC."""
    return (
        type(value) is str and TIME.fullmatch(value) and 1 < datetime.fromisoformat(value.upper()).year < 9999
    )


def _is_score(value):
    return type(value) in (int, float) and 0 <= value <= 1


def _is_digest(value):
    return type(value) is str and re.fullmatch("[0-9a-f]{64}", value)


def _one_of(*words):
    return lambda value: type(value) is str and value in words


def _is_counts(value):
    return type(value) is Pairs and all(n is None or (type(n) is int and abs(n) <= 2**53) for _, n in value)


def _is_free_form(value):
    return type(value) is Pairs and json.dumps(value, allow_nan=False)


# A key whose shape is a function must be there and pass it. One whose shape is an `Optional` may be absent.
class Optional:
    def __init__(self, test):
        self.test = test


HEADER = shapes.HEADER | {"summary": shapes.SUMMARY, "goals": shapes.GOALS_FILE, "labels": shapes.GOALS_FILE}
HEADER |= {"schema": _one_of("sj/1"), "conversation": _is_name, "session": _is_name, "run": _is_ordinal}
HEADER |= {"stage": _one_of(*STAGES), "status": _one_of("complete", "partial", "failed")}
HEADER |= {"started": _is_time, "finished": _is_time}
HEADER["head"] = lambda value: _check(value, {"round": _is_ordinal, "digest": _is_name})
HEADER["evaluator"] = lambda value: _check(
    value, shapes.HEADER["evaluator"] | {"name": _is_name, "kind": _is_name}
)
BODY = shapes.FRAMES | {"label_text": shapes.FRAMES["goals_text"], "label_goal": shapes.PERSON_GOAL}
BODY["stage"] = BODY["stage"] | {"digest": _is_digest}
BODY["agreement"] = BODY["agreement"] | {"classes": Optional(_is_counts)}
BODY["source"] = BODY["source"] | {"mcp": BODY["source"]["mcp"] | {"arguments": Optional(_is_free_form)}}
BODY["outcome"] = BODY["outcome"] | dict.fromkeys(["score_final", "score_record"], Optional(_is_score))
COMMIT = {"digest": _is_digest, "counts": Optional(_is_counts)}


def _check(value, shape):
    if callable(shape) or isinstance(shape, Optional):
        _require(getattr(shape, "test", shape)(value))
    elif isinstance(shape, dict):
        _require(type(value) is Pairs)
        given = [(key, item) for key, item in value if key in shape and item is not None]
        _require({key for key in shape if callable(shape[key])} <= {key for key, _ in given})
        for key, item in given:
            _check(item, shape[key])
    elif isinstance(shape, list):
        _require(type(value) is list)
        for item in value:
            _require(item is None or _check(item, shape[0]))
    elif shape == INT:
        _require(type(value) is int and abs(value) <= 2**53)
    elif shape == MILLIS:
        _require(type(value) is int and -62_135_510_400_000 <= value <= 253_402_214_400_000)
    elif shape == FLOAT:
        _require(type(value) in (int, float) and math.isfinite(value))
    else:
        _require(type(value) is type(shape))
    return True


def _frame(line, known):
    frame = json.loads(line.decode(), object_pairs_hook=Pairs, parse_constant=lambda _: _require(False))
    json.dumps(frame, ensure_ascii=False).encode()  # half of a surrogate pair is not text
    _require(type(frame) is Pairs)
    tag = dict(frame).get("t")
    _require(type(tag) is str and tag in known)
    _check(frame, known[tag] | {"t": _one_of(tag)})
    return dict(frame)


def header_if_valid(data):
    """The header of a valid stage file, else None."""
    try:
        *lines, rest = data.split(b"\n")
        _require(rest == b"" and len(lines) >= 2)
        header, commit = _frame(lines[0], {"header": HEADER}), _frame(lines[-1], {"commit": COMMIT})
        known = BODY | ({"goal": shapes.PERSON_GOAL} if header["stage"] == "regroup" else {})
        counts = Counter(_frame(line, known)["t"] for line in lines[1:-1])
        _require(commit["digest"] == sha256(data[: -len(lines[-1]) - 1]).hexdigest())
        _require(dict(commit.get("counts") or ()) == dict(counts))
    except (Refused, ValueError, OverflowError):
        return None
    return header
