"""Whether the scores of two models can be set side by side."""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.folds import Folds, Partition
from pytidycv.evaluation.fingerprint import Mark
from pytidycv.evaluation.state import ResultState

_SAME_FOR_ANY_EVENT = ("accuracy", "kap", "mcc", "roc_auc", "mn_log_loss", "brier_class")


@frozen(eq=False)
class Entrant:
    """One candidate of some results."""

    name: str
    results: ResultState
    candidate: int

    @property
    def order(self) -> Ints:
        """The resamples that count, in an order that is the same for any leave-one-out."""
        folds = self.results.resamples.folds
        if isinstance(folds, Partition) and folds.leave_one_out:
            rows_fold: Ints = folds.labels[0]
            return rows_fold
        return np.flatnonzero(self.results.counted)


def _same_folds(one: Folds, other: Folds) -> bool:
    if (one.n_rows, len(one)) != (other.n_rows, len(other)):
        return False
    if one is other or (one.leave_one_out and other.leave_one_out):
        return True
    if isinstance(one, Partition) and isinstance(other, Partition):
        return np.array_equal(one.labels, other.labels)
    return all(
        np.array_equal(one.in_id(index), other.in_id(index))
        and np.array_equal(one.out_id(index), other.out_id(index))
        for index in range(len(one))
    )


def mismatch(one: Entrant, other: Entrant, metric: str) -> str | None:
    """Say why the scores of two entrants do not measure the same thing, if they do not."""
    both, start = (one, other), f"`{one.name}` and `{other.name}` were scored"
    if not _same_folds(one.results.resamples.folds, other.results.resamples.folds):
        return f"{start} on different resamples. Use one set of them for both."
    done = [each.results.run.predicted[each.candidate, each.order] for each in both]
    if not np.array_equal(done[0], done[1]):
        return f"{start} on different resamples, because some failed. See collect_notes()."
    ours, theirs = (np.nan_to_num(each.results.tally.marks[:, each.candidate]) for each in both)
    sizes = abs(ours) + abs(theirs)
    sizes[Mark.TRUTH] = sizes[Mark.TRUTH_SIZE]
    differs = abs(ours - theirs) > 1e-12 * sizes
    if differs[[Mark.TRUTH, Mark.TRUTH_SIZE]].any():
        return (
            f"{start} against different outcomes, or on different scales, such as y and log(y). "
            "Give both the same outcome."
        )
    if differs[Mark.WEIGHTS].any():
        return f"{start} with different frequency weights. Give both the same weights."
    if differs[Mark.UNSCORED_ROWS].any():
        return (
            f"{start} on different rows, because of missing values or unseen levels. Drop or "
            "impute those rows first."
        )
    if one.results.tally.event != other.results.tally.event and metric not in _SAME_FOR_ANY_EVENT:
        return f"{start} for different events. Give both the same `event_level`."
    return None
