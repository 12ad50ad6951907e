"""The examples run, draw their plots, and show the tables that their `R:` lines give in R."""

import ast
import io
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plotnine import ggplot

from pytidycv import set_seed

pytestmark = pytest.mark.filterwarnings("error::pytidycv.PytidycvWarning")

EXAMPLES = Path(__file__).parents[2] / "examples"
NOTEBOOKS = sorted(path.stem for path in EXAMPLES.glob("*.ipynb"))

# By a cell's tag: where its notebook says that the figures are not R's, and by how much.
DEPARTURES = {
    "near-r": {"rtol": 0.1},
    "tied-split": {"atol": 0.004},
    "unconverged": {"atol": 0.001},
}

# What the prose says of the cells that R has no answer for.
CLAIMS = {
    "cross_validation": lambda comparison, **_: comparison["p.value"].item() > 0.05,
    "lab_ridge_lasso": lambda comparison, **_: comparison["p.value"].item() > 0.05,
    "lab_trees": lambda comparison, **_: comparison["conf.high"].item() < 0,
    "trusting_an_estimate": lambda coverage, **_: (
        coverage["holds_truth"].min() < 0.75 and coverage.loc["int_cv", "holds_truth"] > 0.85
    ),
}


@pytest.fixture(autouse=True)
def _todays_sampler():
    """One notebook asks for R's old sampler, which must not reach later tests."""
    yield
    set_seed(1, sample_kind="Rejection")


def read_cells(name):
    cells = json.loads((EXAMPLES / f"{name}.ipynb").read_text(encoding="utf-8"))["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def r_lines(source):
    return re.findall(r"^ *# R: (.*)", source, re.M)


def read_answers(name, source):
    """R's answer for each cell that has R, provided that it was recorded from this very R."""
    answers = json.loads((Path(__file__).parent / "r" / f"{name}.json").read_text(encoding="utf-8"))
    recorded = [line for answer in answers for line in answer["r"]]
    assert recorded == r_lines(source), f"Run: Rscript tests/examples/r/record.R {name}"
    return (answer["table"] for answer in answers)


def run_cell(source, scope):
    """Run a cell, and return what a notebook would show below it."""
    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), "<cell>", "exec"), scope)
    return last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), scope)


def as_table(shown):
    if hasattr(shown, "splits"):
        return pd.DataFrame({"id": shown.id, "held_out": [x.out_id.sum() for x in shown.splits]})
    return shown.reset_index() if isinstance(shown, pd.DataFrame) else shown.table


def assert_columns_match(table, answer, rtol=1e-6, atol=0):
    for name, expected in answer.items():
        if isinstance(expected[0], str):
            assert list(table[name]) == expected
        else:
            np.testing.assert_allclose(table[name], expected, rtol=rtol, atol=atol, err_msg=name)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_shows_rs_tables_and_draws_its_plots(name, outside_data, capsys):
    if name == "cross_validation":
        outside_data("FuelEconomy.RData")
    cells = [cell for cell in read_cells(name) if cell["cell_type"] == "code"]
    answers = read_answers(name, "\n".join(cell["source"] for cell in cells))
    scope, compared = {}, 0
    for cell in cells:
        shown = run_cell(cell["source"], scope)
        if isinstance(shown, ggplot):
            shown.save(io.BytesIO(), format="png", dpi=30, verbose=False)
        else:
            assert shown is None or shown._repr_html_()
        if r_lines(cell["source"]) and (answer := next(answers)):
            (tag,) = cell["metadata"].get("tags", [None])
            assert_columns_match(as_table(shown), answer, **DEPARTURES.get(tag, {}))
            compared += 1
    assert compared >= 2
    assert name not in CLAIMS or CLAIMS[name](**scope)
    assert capsys.readouterr().out == ""


def test_the_quickstart_labels_and_prints_rs_figures(capsys):
    path = EXAMPLES / "quickstart.py"
    scores, delta = filter(None, read_answers("quickstart", path.read_text(encoding="utf-8")))
    assert_columns_match(runpy.run_path(str(path))["scores"], scores)
    printed = capsys.readouterr().out
    assert f"rmse {scores['mean'][0]:.6f}" in printed
    assert "Mean squared error {:.5f}, or {:.5f} adjusted".format(*delta["value"]) in printed


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_ready_to_hand_out(name):
    first, *_, last = cells = read_cells(name)
    assert re.fullmatch(r'# %pip install "pytidycv\[plot\] @ git\+\S+"', first["source"])
    assert "## Exercises" in last["source"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    assert f"({name}.ipynb)" in (EXAMPLES / "README.md").read_text(encoding="utf-8")
