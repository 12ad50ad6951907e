"""V-fold cross-validation."""

from pytidycv.core.checks import check_whole, public
from pytidycv.core.folds import Partition
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data
from pytidycv.resampling.lazy import Ids
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.source import check_times, empty_positions, kept


@public
def vfold_cv(data: Data, v: int = 10, repeats: int = 1, *, seed: int | None = None) -> Resamples:
    """Divide the rows at random into `v` folds, and hold each out in turn."""
    frame, table = kept(data)
    n = len(frame)
    v, repeats = check_whole("v", v, 2, n), check_times("repeats", repeats, n)
    stream = stream_for(seed)
    labels = empty_positions((repeats, n), v)
    for each in labels:
        each[:] = stream.sample(n) % v
    ids = [Ids("Repeat", repeats, each=v)] * (repeats > 1) + [Ids("Fold", v, times=repeats)]
    return Resamples(
        frame, table, Partition(labels, v), "vfold_cv", f"{v}-fold cross-validation", *ids
    )
