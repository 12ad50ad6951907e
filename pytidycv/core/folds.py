"""Which rows each resample trains on and holds out, stored as compactly as the scheme allows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Ints, bounds_of


class Folds(ABC):
    """Pairs of row positions, derived when they are asked for."""

    __slots__ = ()
    n_rows: int
    # How many of each resample's first held-out rows are training rows that `lag=` repeats.
    lag: int = 0

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def in_id(self, index: int) -> Ints:
        """The rows that a resample trains on. They may repeat."""

    @abstractmethod
    def out_id(self, index: int) -> Ints:
        """The rows that a resample holds out."""

    @property
    def leave_one_out(self) -> bool:
        """Whether each row is held out alone, against all the others."""
        return False

    def held_out(self, indices: Ints) -> tuple[Ints, Ints]:
        """Return the held-out rows of some resamples end to end, and the bounds between them."""
        return concatenate_rows(self.out_id(index) for index in indices.tolist())

    def batches(self, most_rows: int) -> Iterator[tuple[int, "Folds"]]:
        """Yield runs of resamples that hold out about this many rows at most, with their starts."""
        step = max(most_rows // self.n_rows, 1)
        for start in range(0, len(self), step):
            yield start, ChosenFolds(self, range(start, min(start + step, len(self))))

    def lacks_a_level(self, codes: Ints, n_levels: int) -> Bools:
        """Mark the resamples whose training rows lack one of the levels. -1 is no level."""
        shifted = codes.astype(np.intp) + 1
        counts = (
            np.bincount(shifted[self.in_id(index)], minlength=n_levels + 1)
            for index in range(len(self))
        )
        return np.array([not count[1:].all() for count in counts])


def concatenate_rows(runs: Iterable[Ints]) -> tuple[Ints, Ints]:
    """Return runs of rows end to end, and the bounds between them."""
    every = list(runs)
    return np.concatenate([np.empty(0, np.intp), *every]), bounds_of([len(run) for run in every])


@frozen(eq=False)
class Partition(Folds):
    """Each row is held out once per repeat: v-fold, grouped v-fold and leave-one-out."""

    # Shaped (repeats, rows): the fold, from 0, that holds each row out. A narrow type sorts fast.
    labels: Ints
    v: int

    @property
    def n_rows(self) -> int:  # type: ignore[override]
        return int(self.labels.shape[1])

    def __len__(self) -> int:
        return len(self.labels) * self.v

    def in_id(self, index: int) -> Ints:
        return np.flatnonzero(self.labels[index // self.v] != index % self.v)

    def out_id(self, index: int) -> Ints:
        rows, bounds = self._sorted
        return rows[bounds[index] : bounds[index + 1]]

    @property
    def leave_one_out(self) -> bool:
        return self.labels.shape == (1, self.v)

    @cached_property
    def _sorted(self) -> tuple[Ints, Ints]:
        if self.leave_one_out:
            rows = np.empty(self.labels.shape, dtype=np.intp)
            np.put_along_axis(rows, self.labels, np.arange(self.v)[None], axis=1)
            return rows.ravel(), np.arange(rows.size + 1)
        sizes = np.concatenate([np.bincount(each, minlength=self.v) for each in self.labels])
        return np.argsort(self.labels, axis=1, kind="stable").ravel(), bounds_of(sizes)

    def held_out(self, indices: Ints) -> tuple[Ints, Ints]:
        rows, bounds = self._sorted
        if len(indices) == len(self):
            return rows, bounds
        if self.leave_one_out:
            return rows[indices], np.arange(len(indices) + 1)
        return super().held_out(indices)

    def batches(self, most_rows: int) -> Iterator[tuple[int, Folds]]:
        step = max(most_rows // self.n_rows, 1)
        for start in range(0, len(self.labels), step):
            whole = step >= len(self.labels)
            yield (
                start * self.v,
                self if whole else Partition(self.labels[start : start + step], self.v),
            )

    def lacks_a_level(self, codes: Ints, n_levels: int) -> Bools:
        known = codes >= 0
        levels = codes[known].astype(np.intp)
        lacking = np.zeros((len(self.labels), self.v), dtype=bool)
        for repeat, labels in enumerate(self.labels):
            # Only the fold that holds out all of a level's rows lacks it: so try one row's fold.
            folds, one_fold = labels[known], np.zeros(n_levels, dtype=labels.dtype)
            one_fold[levels] = folds
            elsewhere = np.bincount(levels[folds != one_fold[levels]], minlength=n_levels)
            lacking[repeat, one_fold[elsewhere == 0]] = True
        return lacking.ravel()

    def __reduce__(self) -> tuple[Any, ...]:
        return Partition, (self.labels, self.v)


@frozen(eq=False)
class ListedFolds(Folds):
    """Training rows are listed: bootstraps, random splits and splits made by hand."""

    n_rows: int
    training: tuple[Ints, ...]
    # None stands for the rows that are not trained on.
    held: tuple[Ints | None, ...]
    lag: int = 0

    def __len__(self) -> int:
        return len(self.training)

    def in_id(self, index: int) -> Ints:
        return self.training[index]

    def out_id(self, index: int) -> Ints:
        held = self.held[index]
        if held is not None:
            return held
        unused = np.ones(self.n_rows, dtype=bool)
        unused[self.training[index]] = False
        return unused.nonzero()[0]


@frozen(eq=False)
class WindowFolds(Folds):
    """Runs of consecutive rows: resamples that move through time."""

    n_rows: int
    # Shaped (resamples, 4): start and stop of the training rows, then of the held-out rows.
    edges: Ints
    lag: int = 0

    def __len__(self) -> int:
        return len(self.edges)

    def in_id(self, index: int) -> Ints:
        return np.arange(self.edges[index, 0], self.edges[index, 1])

    def out_id(self, index: int) -> Ints:
        return np.arange(self.edges[index, 2], self.edges[index, 3])

    def held_out(self, indices: Ints) -> tuple[Ints, Ints]:
        starts = self.edges[indices, 2]
        sizes = self.edges[indices, 3] - starts
        bounds = bounds_of(sizes)
        return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes), bounds

    def batches(self, most_rows: int) -> Iterator[tuple[int, Folds]]:
        bounds, start = bounds_of(self.edges[:, 3] - self.edges[:, 2]), 0
        while start < len(self):
            stop = max(int(bounds.searchsorted(bounds[start] + most_rows, "right")) - 1, start + 1)
            yield start, WindowFolds(self.n_rows, self.edges[start:stop], self.lag)
            start = stop

    def lacks_a_level(self, codes: Ints, n_levels: int) -> Bools:
        lacking = np.zeros(len(self), dtype=bool)
        order = np.argsort(codes, kind="stable")
        for rows in np.split(order, codes[order].searchsorted(np.arange(n_levels)))[1:]:
            lacking |= rows.searchsorted(self.edges[:, 0]) == rows.searchsorted(self.edges[:, 1])
        return lacking


@frozen(eq=False)
class ChosenFolds(Folds):
    """Some resamples of other folds."""

    folds: Folds
    indices: Sequence[int]
    # Whether each "holds out" its own training rows, to measure the training error.
    on_training: bool = False

    @property
    def n_rows(self) -> int:  # type: ignore[override]
        return self.folds.n_rows

    @property
    def lag(self) -> int:  # type: ignore[override]
        return 0 if self.on_training else self.folds.lag

    def __len__(self) -> int:
        return len(self.indices)

    def in_id(self, index: int) -> Ints:
        return self.folds.in_id(self.indices[index])

    def out_id(self, index: int) -> Ints:
        return self.in_id(index) if self.on_training else self.folds.out_id(self.indices[index])
