"""The usual metrics for an outcome of either kind."""

import pandas as pd

from pytidycv.core.checks import public
from pytidycv.core.outcome import is_indicator
from pytidycv.core.table import Data
from pytidycv.scoring.classes import accuracy, kap
from pytidycv.scoring.frames import MetricCall
from pytidycv.scoring.inputs import Columns, GroupedTable
from pytidycv.scoring.numeric import mae, rmse, rsq
from pytidycv.scoring.probabilities import mn_log_loss, roc_auc


@public
def metrics(
    data: Data, truth: str, estimate: str, *columns: Columns, na_rm: bool = True
) -> pd.DataFrame:
    """Give `rmse`, `rsq` and `mae` for numbers, or `accuracy` and `kap` for classes.

    Parameters
    ----------
    data
        A table, or a grouped DataFrame.
    truth, estimate
        The columns of observed values and of predictions.
    *columns
        Class probabilities, which add `mn_log_loss` and `roc_auc`.
    na_rm
        Whether to leave out rows with a missing value. If False, one gives NaN.

    Examples
    --------
    >>> scored = pd.DataFrame({"y": [1, 2, 3], ".pred": [1, 3, 5]})
    >>> metrics(scored, "y", ".pred")[".metric"].tolist()
    ['rmse', 'rsq', 'mae']
    """
    groups = GroupedTable.of(data)
    both = groups.table.column_for("truth", truth), groups.table.column_for("estimate", estimate)
    chosen = [rmse, rsq, mae]
    if columns or any(each.is_nominal for each in both) or all(map(is_indicator, both)):
        chosen = [accuracy, kap, mn_log_loss, roc_auc] if columns else [accuracy, kap]
    return MetricCall(groups, truth, columns, estimate, na_rm, None).frame(chosen)
