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


def test_vega_is_bundled_once_and_cannot_end_its_element(monkeypatch, tmp_path):
    bundles = iter(["'</script>'"])
    monkeypatch.setattr(vega, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda: next(bundles))
    assert [vega.script(), vega.script()] == ["'<\\/script>'"] * 2


def test_vega_needs_no_cache(monkeypatch, tmp_path):
    (tmp_path / "sjanalytics").touch()
    monkeypatch.setattr(vega, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda: "bundled here")
    assert vega.script() == "bundled here"
