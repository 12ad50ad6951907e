"""A formula's design as a DataFrame, to look at."""

import numpy as np
import pandas as pd

from pytidycv.core.checks import public
from pytidycv.core.design import Encoding
from pytidycv.core.errors import warn
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import counted, listed
from pytidycv.formula.formula import as_formula, checked_layout
from pytidycv.formula.learned import any_marked
from pytidycv.formula.training import Training


@public
def model_matrix(formula: str, data: Data) -> pd.DataFrame:
    """Show the columns that a formula makes, as R's `model.matrix` does.

    Parameters
    ----------
    formula
        A formula; it needs no outcome.
    data
        The table. Rows with a gap in any variable are left out, with a warning.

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
    _, design = Training(checked_layout(parsed, table, encoding), table, encoding).learn()
    gaps, index = dict(design.missing), frame.index
    if design.outcome is not None and (missing := design.outcome.missing()) is not None:
        gaps = {design.outcome_name: missing, **gaps}
    if (incomplete := any_marked(list(gaps.values()))) is not None:
        warn(f"Left out {counted(int(incomplete.sum()), 'row')} with gaps in {listed(gaps)}.")
        kept = np.flatnonzero(~incomplete)
        design, index = design.take(kept), index[kept]
    names = ["(Intercept)"] * design.intercept + list(design.names)
    values = np.empty((len(names), len(index)))
    values[: int(design.intercept)] = 1
    design.x.write(slice(None), values[int(design.intercept) :])
    return pd.DataFrame(values.T, index, names, copy=False)
