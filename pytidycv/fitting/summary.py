"""R's `summary` of an `lm` or `glm` fit."""

import math

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.absent import Guided
from pytidycv.core.checks import public
from pytidycv.engines.linear.lm import LeastSquaresModel
from pytidycv.engines.printing import aligned_numbers, named_numbers, p_value_text
from pytidycv.fitting.diagnostics import training_rows
from pytidycv.fitting.printing import call_of
from pytidycv.fitting.state import FitState

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


@frozen(eq=False, repr=False)
class ModelSummary(Guided):
    """What `summary` gives for a model. Printing it shows R's table.

    The last three attributes are NaN for `glm`; `glance` has its measures of fit.
    """

    # By term: Estimate, Std. Error, t (or z) value and its p-value.
    coefficients: pd.DataFrame
    text: str
    r_squared: float
    adj_r_squared: float
    sigma: float

    def __repr__(self) -> str:
        return self.text


@public
def summary(object: FitState) -> ModelSummary:
    """Give R's coefficient table for a model fitted by "lm" or "glm".

    Examples
    --------
    >>> lm("mpg ~ weight", load_dataset("Auto")).summary().coefficients.shape
    (2, 4)
    """
    model = object.regression("summary()")
    letter = "z" if math.isinf(model.test_df) else "t"
    headers = ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]
    table = model.tidy(None).set_index("term").rename_axis(None).set_axis(headers, axis=1)
    blocks = [f"Call:\n{object.call or call_of(object.origin)}"]
    if isinstance(model, LeastSquaresModel) and object.frame is not None:
        _, training = training_rows(object, "summary()")
        quartiles = np.quantile(model.pearson_residuals(training), [0, 0.25, 0.5, 0.75, 1])
        title = "Residuals" if training.weights is None else "Weighted Residuals"
        blocks.append(
            f"{title}:\n" + named_numbers(["Min", "1Q", "Median", "3Q", "Max"], quartiles)
        )
    aliased = int(table["Estimate"].isna().sum())
    undefined = f" ({aliased} not defined because of singularities)" if aliased else ""
    blocks += [f"Coefficients:{undefined}\n{_coefficient_lines(table)}", model.footer()]
    measures = model.glance().reindex(columns=["r.squared", "adj.r.squared", "sigma"])
    defined = table.dropna(subset="Estimate")
    return ModelSummary(defined, "\n\n".join(blocks), *measures.iloc[0].tolist())


def _coefficient_lines(table: pd.DataFrame) -> str:
    estimate, error, statistic, p = table.to_numpy().T
    numbers = aligned_numbers([*estimate, *error])
    columns = [
        numbers[: len(table)],
        numbers[len(table) :],
        [f"{value:.3f}".replace("nan", "NA") for value in statistic],
        [p_value_text(value) for value in p],
    ]
    names = ["", *table.index]
    lines = [name.ljust(max(map(len, names))) for name in names]
    for header, texts in zip(table.columns, columns, strict=True):
        width = max(map(len, [header, *texts]))
        lines = [
            f"{line} {text:>{width}}" for line, text in zip(lines, [header, *texts], strict=True)
        ]
    stars = ["", *(next((mark for limit, mark in _STARS if value < limit), "") for value in p)]
    key = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
    starred = (f"{line} {mark}".rstrip() for line, mark in zip(lines, stars, strict=True))
    return "\n".join([*starred, "---", key])
