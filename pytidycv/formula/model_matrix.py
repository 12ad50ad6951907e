"""A formula's design as a DataFrame, to look at."""

import numpy as np
import pandas as pd

from pytidycv.core.checks import public
from pytidycv.core.column import any_marked
from pytidycv.core.design import Encoding
from pytidycv.core.errors import warn
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import count_noun, list_items
from pytidycv.formula.formula import FormulaLike, as_formula


@public
def model_matrix(formula: FormulaLike, data: Data) -> pd.DataFrame:
    """Show the columns that a formula makes, as R's `model.matrix` does.

    Parameters
    ----------
    formula
        A formula; it needs no outcome.
    data
        The table. Rows with a missing value in any variable are left out, with a warning.

    Returns
    -------
    DataFrame
        One column for each coefficient, under the index of the rows that are kept.

    Examples
    --------
    >>> design = model_matrix("~ log(Petal.Width) + Species", load_dataset("iris"))
    >>> list(design.columns)
    ['(Intercept)', 'log(Petal.Width)', 'Speciesversicolor', 'Speciesvirginica']
    """
    parsed, frame = as_formula(formula), as_frame(data)
    table, encoding = Table.of(frame), Encoding(keep_unused_levels=True)
    design = parsed.preview(table, encoding)
    missing, index = dict(design.missing), frame.index
    if design.outcome is not None and (marks := design.outcome.missing()) is not None:
        missing = {design.outcome_name: marks, **missing}
    if (incomplete := any_marked(missing.values())) is not None:
        count = count_noun(int(incomplete.sum()), "row")
        warn(f"Left out {count} with missing values in {list_items(missing)}.")
        kept = np.flatnonzero(~incomplete)
        design, index = design.take(kept), index[kept]
    names = ["(Intercept)"] * design.intercept + list(design.names)
    values = np.empty((len(names), len(index)))
    values[: int(design.intercept)] = 1
    design.x.write(slice(None), values[int(design.intercept) :])
    return pd.DataFrame(values.T, index, names, copy=False)
