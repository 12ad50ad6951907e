"""Every example in the docstrings, the README and docs/ runs and prints what it says."""

import contextlib
import doctest
import importlib
import inspect
import io
import pkgutil
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pytidycv

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {name: getattr(pytidycv, name) for name in pytidycv.__all__}
MODULES = [found.name for found in pkgutil.walk_packages(pytidycv.__path__, "pytidycv.")]
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n?```text\n(.*?)^```\n)?", re.M | re.S)


def docstrings(module):
    for name, value in vars(module).items():
        if callable(value) and getattr(value, "__module__", None) == module.__name__:
            members = vars(value).items() if inspect.isclass(value) else ()
            own = [
                (key, x) for key, x in members if getattr(x, "__module__", None) == module.__name__
            ]
            yield from ((key, x.__doc__ or "") for key, x in [(name, value), *own])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param(name, text, id=f"{module}.{name}")
        for module in MODULES
        for name, text in docstrings(importlib.import_module(module))
        if ">>>" in text
    ],
)
def test_a_docstrings_example_runs(name, text):
    example = doctest.DocTestParser().get_doctest(
        text, {**PUBLIC, "pd": pd, "np": np}, name, None, 0
    )
    report = io.StringIO()
    pytidycv.set_seed(1)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
        example, out=report.write
    )
    assert not outcome.failed, report.getvalue()


def test_every_public_name_has_an_example():
    assert [name for name, value in PUBLIC.items() if ">>>" not in (value.__doc__ or "")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    text, scope = page.read_text(encoding="utf-8"), {}
    links = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+|[^)#\s]+/)[)#]", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    for code, shown in BLOCK.findall(text):
        with (
            contextlib.redirect_stdout(io.StringIO()) as printed,
            pd.option_context("display.width", 120, "display.max_columns", 20),
        ):
            exec(compile(code, page.name, "exec"), scope)
        if shown:
            assert printed.getvalue().split() == shown.split(), printed.getvalue()
