"""The manual is true: its examples run, its links lead somewhere, and it leaves no command out."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import sjanalytics
from sjanalytics.cli import main, reference
from sjanalytics.lake.definitions import definitions
from sjanalytics.samples import build_sample_lake

PROJECT = Path(__file__).parents[1]
GENERATED = ("tables.md", "views.md", "commands.md")
PAGES = [
    PROJECT / "README.md",
    *(page for page in sorted(PROJECT.glob("docs/*.md")) if page.name not in GENERATED),
]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(group=main, path=()):
    for name, command in group.commands.items():
        yield from (
            commands(command, (*path, name))
            if isinstance(command, click.Group)
            else [((*path, name), command)]
        )


@pytest.fixture
def workplace(tmp_path, monkeypatch, sample_lake):
    """A folder like a checkout after `make demo`, with the samples as the default lake."""
    shutil.copytree(sample_lake, tmp_path / "sjanalytics-demo")
    shutil.copytree(PROJECT / "data-samples" / "agents", tmp_path / "data-samples" / "agents")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SJANALYTICS_LAKE", "sjanalytics-demo")
    return tmp_path


@pytest.fixture(scope="module")
def sample_lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "lake"
    build_sample_lake(folder)
    return folder


@pytest.mark.catalog
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, workplace, cli):
    """`python`, `sql` and `console` blocks run on the samples. The others need a user's own data."""
    sjanalytics.refresh(progress=False)  # points sj.duckdb at the copy
    with sjanalytics.open() as lake:
        names = {"sj": sjanalytics, "lake": lake}
        for code in blocks(page, "python"):
            exec(code, names)
        for query in blocks(page, "sql"):
            assert lake.sql(query).width
    for line in re.findall(
        r"^\$ sjanalytics (.*)", "".join(blocks(page, "console")).replace("\\\n", ""), re.MULTILINE
    ):
        result = cli(*shlex.split(line, comments=True))
        assert result.exit_code in (0, 1), f"{line}: {result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_every_command_is_in_the_manual_and_has_an_example():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    for path, command in commands():
        assert re.search(rf"(sjanalytics |`){' '.join(path)}\b", manual), path
        assert f"sjanalytics {' '.join(path)}" in command.help, path


def test_the_reference_is_current_and_describes_every_column():
    for name, content in reference.pages().items():
        assert (PROJECT / "docs" / name).read_text(encoding="utf-8") == content, "run `make docs`"
        assert "|  |" not in content
    assert all(found.description for found in definitions().values())


@pytest.mark.parametrize(
    "start",
    ["import sjanalytics", "from sjanalytics.cli import main; main(['--help'], standalone_mode=False)"],
)
def test_starting_loads_no_data_library(start):
    heavy = "{'altair', 'duckdb', 'numpy', 'polars', 'pyarrow', 'msgspec'}"
    code = f"{start}; import sys; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "[]"
