"""What is put off or kept so that charts and the report start quickly."""

import subprocess
import sys

import pytest
import vl_convert

from sjanalytics.charts.page import vega


def test_jsonschemas_grammar_loads_on_first_use_and_still_works():
    pytest.importorskip("jupyterlab")
    code = """if True:
        import sys, sjanalytics.charts, jsonschema
        assert "rfc3987_syntax" not in sys.modules
        conforms = jsonschema.FormatChecker().conforms
        assert (conforms("https://example.org/a", "iri"), conforms("no iri", "iri")) == (True, False)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def script(monkeypatch, tmp_path):
    """Gets the script as a new process would, with its cache in `tmp_path`."""
    monkeypatch.setattr(vega, "user_cache_path", lambda name: tmp_path / name)
    return lambda: vega.script.__wrapped__().result()


def test_vega_is_bundled_once_and_cannot_end_its_element(script, tmp_path):
    assert script() == vl_convert.javascript_bundle().replace("</script", "<\\/script")
    (kept,) = (tmp_path / "sjanalytics").iterdir()
    kept.write_text("'</script>'")
    assert script() == "'<\\/script>'"


def test_vega_needs_neither_a_cache_nor_another_process(script, monkeypatch, tmp_path):
    (tmp_path / "sjanalytics").touch()
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda: "bundled here")
    assert script() == "bundled here"
