"""Monte Carlo cross-validation."""

from pytidycv.core.checks import public
from pytidycv.core.folds import ListedFolds
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data
from pytidycv.resampling.checks import check_both_sides, check_prop, check_times, read_data
from pytidycv.resampling.draws import draw_rows
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.strata import read_strata


@public
def mc_cv(
    data: Data,
    prop: float = 3 / 4,
    times: int = 25,
    strata: str | None = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    seed: int | None = None,
) -> Resamples:
    """Split the rows in two at random, several times.

    Parameters
    ----------
    data
        A table.
    prop
        The share of the rows to fit to. The count is rounded down, in each stratum.
    times
        The number of splits.
    strata, breaks, pool, seed
        As in `vfold_cv`.

    Examples
    --------
    >>> mc_cv(load_dataset("Auto"), prop=0.8, times=5).splits[0]
    <Analysis/Assess/Total>
    <313/79/392>
    """
    frame = read_data(data)
    n = len(frame)
    prop, times = check_prop(prop), check_times("times", times, n)
    classes = read_strata(frame, strata, breaks, pool)
    drawn = draw_rows(stream_for(seed), n, classes, prop, times, replace=False)
    check_both_sides(prop, drawn.shape[1], n)
    title = f"Monte Carlo cross-validation ({prop:.2g}/{1 - prop:.2g}) with {times} resamples"
    title += " using stratification" * (strata is not None)
    folds = ListedFolds(n, tuple(drawn), (None,) * times)
    return new_rset(frame, folds, title=title, scheme="mc_cv")
