import pytest
from loopback_judge import LoopbackJudge
from sampling_desk import PRICED, Desk


@pytest.fixture
def desk(tmp_path, cli):
    return Desk(tmp_path, cli)


@pytest.fixture
def server(desk, monkeypatch):
    """The desk's judge, priced, on loopback."""
    desk.define(judge="local/judge")
    desk.policy(**PRICED)
    with LoopbackJudge(monkeypatch) as server:
        yield server
