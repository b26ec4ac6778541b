import pytest

from sjanalytics.shipped import shipped


@pytest.fixture
def launches(monkeypatch):
    """The environments in which JupyterLab would have been started."""
    found = []
    monkeypatch.setattr(
        "sjanalytics.cli.notebooks._hand_over", lambda _, environment: found.append(environment)
    )
    return found


def test_copying_keeps_a_users_edits(cli, tmp_path, launches):
    cli("notebooks", "mine", "--no-open")
    edited, deleted, *_ = copies = sorted((tmp_path / "mine").iterdir())
    assert [copy.name for copy in copies] == sorted(
        path.name for path in shipped("notebooks").glob("*.ipynb")
    )
    edited.write_text("my work")
    deleted.unlink()
    result = cli("notebooks", "mine", "--no-open")
    assert (edited.read_text(), deleted.exists(), launches) == ("my work", True, [])
    assert result.stdout.count("Wrote") == 1


def test_the_kernels_get_the_lake_as_an_absolute_path(cli, archive, launches):
    cli("notebooks")
    archive.refresh()
    cli("notebooks")
    assert [found.get("SJANALYTICS_LAKE") for found in launches] == [None, str(archive.lake_path.resolve())]


def test_a_lake_that_is_not_there_is_an_error(cli, launches):
    assert (cli("notebooks", "--lake", "nowhere").exit_code, launches) == (2, [])


def test_without_jupyterlab_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setattr("sjanalytics.cli.notebooks.find_spec", lambda name: None)
    result = cli("notebooks")
    assert (result.exit_code, '".[notebooks]"' in result.stderr) == (2, True)
