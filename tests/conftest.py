import pytest
from builder import Archive
from click.testing import CliRunner

import sjanalytics
from sjanalytics.cli import main
from sjanalytics.shipped import shipped


def pytest_configure(config):
    config.addinivalue_line("markers", "catalog: build sj.duckdb, which other tests skip to save time")


def _skip_catalog(patch):
    patch.setattr("sjanalytics.lake.catalog.bring_up_to_date", lambda *_, **__: None)
    patch.setattr("sjanalytics.lake.catalog.template", lambda *_: None)


@pytest.fixture(autouse=True)
def _isolated(request, monkeypatch):
    monkeypatch.delenv("SJANALYTICS_LAKE", raising=False)
    if not request.node.get_closest_marker("catalog"):
        _skip_catalog(monkeypatch)


@pytest.fixture
def archive(tmp_path):
    """An empty storage root named `archive`, with a place for its lake beside it."""
    return Archive(tmp_path / "archive", tmp_path / "lake")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command where the default lake is `archive`'s. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **options):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)

    return run


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """An open lake of both sample teams. Tests share it, so they only read."""
    folder, teams = tmp_path_factory.mktemp("samples") / "lake", shipped("data-samples") / "archive"
    with pytest.MonkeyPatch.context() as patch:
        _skip_catalog(patch)
        sjanalytics.refresh(teams / "platform", teams / "product", lake=folder, progress=False)
    with sjanalytics.open(folder) as lake:
        yield lake
