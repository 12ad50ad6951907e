"""One division of the rows, and the verbs that give its parts."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from attrs import astuple, field, frozen

from pytidycv.core.arrays import Ints, read_only
from pytidycv.core.checks import check_flag, check_type, public, refuse
from pytidycv.core.display import PrintedAsTable, Printout
from pytidycv.core.table import Table, lazy_copy
from pytidycv.plots.splits import plot_split
from pytidycv.plots.style import Plot

# What R calls the two parts of a split.
ANALYSIS_ASSESSMENT = ("Analysis", "Assessment")
TRAIN_TEST = ("Training", "Testing")
TRAIN_VALIDATION = ("Training", "Validation")


def _as_positions(rows: Ints) -> Ints:
    # Resamples store narrow integers, which would overflow in the user's arithmetic.
    return read_only(np.asarray(rows, dtype=np.intp))


def _check_two_way(x: Any) -> "Split":
    if isinstance(x, ThreeWaySplit):
        advice = "Use training(), validation() and testing() on a three-way split."
        refuse("x", "a split in two", x, advice)
    return _check_split(x)  # type: ignore[return-value]


def _check_split(x: Any) -> "Split | ThreeWaySplit":
    if not isinstance(x, Split | ThreeWaySplit):
        advice = "Pick one of its splits: folds.splits[0]." if hasattr(type(x), "splits") else ""
        refuse("x", "a split, such as initial_split() gives", x, advice)
    return x


@public
def analysis(x: "Split") -> pd.DataFrame:
    """Give the rows of a resample that a model is fitted to, under their own index labels.

    Examples
    --------
    >>> analysis(vfold_cv(load_dataset("Auto"), v=4).splits[0]).shape
    (294, 9)
    """
    return _check_two_way(x).frame.take(x.in_id)


@public
def assessment(x: "Split") -> pd.DataFrame:
    """Give the rows that a resample holds out, under their own index labels.

    Examples
    --------
    >>> assessment(vfold_cv(load_dataset("Auto"), v=4).splits[0]).shape
    (98, 9)
    """
    return _check_two_way(x).frame.take(x.out_id)


@public
def training(x: "Split | ThreeWaySplit") -> pd.DataFrame:
    """Give the training rows of a split, under their own index labels.

    Examples
    --------
    >>> training(initial_split(load_dataset("Auto"))).shape
    (294, 9)
    """
    return _check_split(x).frame.take(x.in_id)


@public
def testing(x: "Split | ThreeWaySplit") -> pd.DataFrame:
    """Give the test rows of a split, under their own index labels.

    Examples
    --------
    >>> testing(initial_split(load_dataset("Auto"))).shape
    (98, 9)
    """
    return _check_split(x).frame.take(x.out_id)


# pytest would take it for a test in any module that imports it.
testing.__test__ = False  # type: ignore[attr-defined]


@public
def validation(x: "ThreeWaySplit") -> pd.DataFrame:
    """Give the validation rows of a three-way split, under their own index labels.

    Examples
    --------
    >>> validation(initial_validation_split(load_dataset("Auto"))).shape
    (78, 9)
    """
    check_type("x", x, ThreeWaySplit, "a split from initial_validation_split()")
    return x.frame.take(x.validation_id)


@frozen(eq=False, repr=False)
class _SplitBase(PrintedAsTable):
    # The snapshot of the user's data, and its columns. They are shared, so never change them.
    frame: pd.DataFrame
    table: Table
    in_id: Ints = field(converter=_as_positions)
    out_id: Ints = field(converter=_as_positions)

    @property
    def data(self) -> pd.DataFrame:
        """All the rows."""
        return lazy_copy(self.frame)

    @abstractmethod
    def _rows_by_part(self) -> dict[str, Ints]: ...

    def _make_printout(self) -> Printout:
        parts = self._rows_by_part()
        names = "/".join("Assess" if name == "Assessment" else name for name in parts)
        sizes = "/".join(str(len(rows)) for rows in parts.values())
        return Printout([], [f"<{names}/Total>"], [[f"<{sizes}/{len(self.frame)}>"]])

    @public
    def autoplot(self) -> Plot:
        """Draw which rows fall on which side of the split.

        Examples
        --------
        >>> initial_split(load_dataset("Auto")).autoplot().labels.title
        'Training: 294, Testing: 98'
        """
        return plot_split(len(self.frame), self._rows_by_part())

    def __reduce__(self) -> tuple[Any, ...]:
        # Going through the constructor makes the positions read-only again.
        return type(self), astuple(self, recurse=False)

    _internal = ("frame", "table", "parts", "lag", "repeated_rows")

    training = training
    testing = testing


@frozen(eq=False, repr=False)
class Split(_SplitBase):
    """The rows to fit to, at the positions `in_id`, and the rows held out, at `out_id`.

    Examples
    --------
    >>> initial_split(load_dataset("Auto"))
    <Training/Testing/Total>
    <294/98/392>
    """

    parts: tuple[str, str] = ANALYSIS_ASSESSMENT
    # How many of the first held-out rows are training rows that `lag=` repeats.
    lag: int = 0
    # As in `Resamples`.
    repeated_rows: Ints | None = None

    def _rows_by_part(self) -> dict[str, Ints]:
        return dict(zip(self.parts, (self.in_id, self.out_id), strict=True))

    @public
    def tidy(self, unique_ind: bool = True) -> pd.DataFrame:
        """Give each `Row`'s position, and the part that it is in as `Data`.

        `unique_ind=False` lists a row as often as it was drawn.

        Examples
        --------
        >>> initial_time_split(load_dataset("Auto")).tidy()["Data"].value_counts().tolist()
        [294, 98]
        """
        return list_rows([(self.in_id, self.out_id)], unique_ind)[0]

    analysis = analysis
    assessment = assessment


class SplitCell(Split):
    """A split in a column of a DataFrame, where it has one line to print on."""

    __slots__ = ()

    def __str__(self) -> str:
        return f"<split [{len(self.in_id)}/{len(self.out_id)}]>"


def list_rows(pairs: list[tuple[Ints, Ints]], unique_ind: bool) -> tuple[pd.DataFrame, Ints]:
    """Return the rows of some splits, by part and position, and the split that each is of."""
    check_flag("unique_ind", unique_ind)
    training = [pd.unique(rows) if unique_ind else rows for rows, _ in pairs]
    rows, owners = [], []
    for part in (training, [held for _, held in pairs]):
        every = np.concatenate(part)
        order = every.astype(np.min_scalar_type(every.max(initial=0))).argsort(kind="stable")
        rows.append(every[order].astype(np.intp))
        owners.append(np.arange(len(part)).repeat(list(map(len, part)))[order])
    parts = pd.Index(ANALYSIS_ASSESSMENT).repeat(list(map(len, rows)))
    return pd.DataFrame({"Row": np.concatenate(rows), "Data": parts}), np.concatenate(owners)


@frozen(eq=False, repr=False)
class ThreeWaySplit(_SplitBase):
    """Training, validation and test rows, at the positions `in_id`, `validation_id` and `out_id`.

    Examples
    --------
    >>> initial_validation_split(load_dataset("Auto"))
    <Training/Validation/Testing/Total>
    <235/78/79/392>
    """

    validation_id: Ints = field(converter=_as_positions)
    # The shares that were asked for, for training and validation.
    prop: tuple[float, float]

    def _rows_by_part(self) -> dict[str, Ints]:
        return {"Training": self.in_id, "Validation": self.validation_id, "Testing": self.out_id}

    validation = validation
