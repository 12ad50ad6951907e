"""The examples run as scripts, open as notebooks, draw their plots and print R's figures."""

import ast
import io
import re
import runpy
from pathlib import Path

import jupytext
import pytest
from plotnine import ggplot

EXAMPLES = Path(__file__).parents[1] / "examples"

# In the order printed. The lectures' own figures, and for the rest what the `R:` lines print in R.
FIGURES = {
    "quickstart": "4.309313 0.259254 0.689306 0.033127 19.24821 19.24787",
    "cross_validation": """
        14 28.0198 25.6094
        -0.78739383 -0.74021798 1.00000000 -0.21128488 -0.27193887
        -0.06962168 0.28034403 0.33565285 0.12495278 0.09621127
        0.628 0.624 18.45154 18.7632 3.959213 3.959354 4.508613 4.520042
        53.5896 -4.5647 -0.8766 -1.5806 -1.7615 1.2568
        53.5896 -4.5647 -0.8766 -1.5806 -1.7615 1.2568
        3.96 4.04 4.86 5.03 4.50 4.18 4.98 4.31 4.85 4.50
        4.520042 10 0.124 4.508613 10 0.120
    """,
    "k_fold_cv_glm": "392 9 24.20520 24.19133 24.21 19.19 19.31 19.34 18.88",
    "choosing_k": "19.24821 19.44077 0.45895 19.25674 0.08114 4.3369 0.3325 4.1568 0.2017",
    "lab_polynomial_degree": "4.98341 4.42432 4.56883 6 2 4.12442 0.71165 -103.4785 38.4369",
    "lab_ridge_lasso": "398.107 315.554 25.119 316.613 409.219 525.359 102.694 -15.756",
    "lab_classification": """
        -10.97085 0.973867 0.955063 0.34719 0.995587 0.966933 2412 68 3 17 2360 37 55 48
    """,
    "lab_trees": "2384.527 6.089408 8.314054 9.067021 12.03667 2.179487 2.236614 2.353992",
}
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")


def missing(figures, printed):
    """The figures that are not printed, in order and to the digits given."""
    numbers = iter(map(float, NUMBER.findall(printed)))
    return [
        figure
        for figure in figures.split()
        if not any(
            round(number, len(figure.partition(".")[2])) == float(figure) for number in numbers
        )
    ]


def plots(notebook, scope):
    """What a notebook would show at the end of its cells, beside what is printed."""
    for cell in notebook.cells:
        last = ast.parse(cell.source).body[-1] if cell.cell_type == "code" else None
        if isinstance(last, ast.Expr) and not ast.unparse(last).startswith(("print", "glimpse")):
            yield eval(ast.unparse(last), scope)


@pytest.mark.filterwarnings("error::pytidycv.PytidycvWarning")
@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_prints_rs_figures_and_draws_its_plots(path, outside_data, capsys):
    if path.stem == "cross_validation":
        outside_data("FuelEconomy.RData")
    scope = runpy.run_path(str(path))
    assert missing(FIGURES[path.stem], capsys.readouterr().out) == []
    for plot in plots(jupytext.read(path), scope):
        assert isinstance(plot, ggplot)
        plot.save(io.BytesIO(), format="png", dpi=30, verbose=False)


@pytest.mark.parametrize("name", FIGURES)
def test_an_example_is_a_notebook_that_the_readme_lists(name):
    notebook = jupytext.read(EXAMPLES / f"{name}.py")
    assert notebook.metadata["jupytext"]["text_representation"]["format_name"] == "percent"
    assert {cell.cell_type for cell in notebook.cells} == {"markdown", "code"}
    assert f"`{name}.py`" in (EXAMPLES / "README.md").read_text(encoding="utf-8")
