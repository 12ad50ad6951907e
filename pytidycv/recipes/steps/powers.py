"""Steps that make a column more symmetric: by a power, or by its ranks."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, check_whole, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.errors import warn
from pytidycv.core.wording import list_items
from pytidycv.recipes.arguments import argument, freeze_list, options_argument
from pytidycv.recipes.inputs import complete_values, known_values
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.statistics import varies_enough
from pytidycv.recipes.step import Change, LearnedStep, Step, TrainingRows, add_built_in

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# R's tolerances: for the search, and for taking a power to be 0, 2 or one of the limits.
_SEARCH_TOLERANCE = 1e-4
_NEAR = 1e-3
# A power that squeezes a column into this share of its size would leave little but rounding.
_FLAT = 1e-12
# The most values that the tails of `step_orderNorm` are fitted to, by default.
_TAIL_VALUES = 10_000
_MOST_ITERATIONS = 50


def _apply_power(logs: Floats, power: float) -> Floats:
    """Return (x^power - 1) / power, from log(x)."""
    return logs if abs(power) < _NEAR else np.expm1(power * logs) / power


def _variance(values: Floats) -> float:
    centred = values - np.add.reduce(values) / len(values)
    return float(centred @ centred) / len(values)


def _one_sided_misfit(logs: Floats) -> Callable[[float], float]:
    """Return the function of a power that is least where `_apply_power` is likeliest to be normal.

    That is its variance, once the values are divided by their geometric mean.
    """
    centred = logs - logs.mean()
    return lambda power: float(np.log(_variance(_apply_power(centred, power))))


def _check_limits(name: str, value: Any) -> None:
    pair = isinstance(value, tuple) and len(value) == 2
    if not pair or check_number(name, value[0]) >= check_number(name, value[1]):
        refuse(name, "two numbers, the lower first", value)


class _PowerTransformation(Step):
    accepts, tidy_columns = "numbers", ("value",)

    limits: Sequence[float] = argument(_check_limits, converter=freeze_list)
    num_unique: int = argument(check_whole, 0)

    @abstractmethod
    def transform(self, name: str, power: float, values: Floats) -> Floats: ...

    @abstractmethod
    def misfit(self, values: Floats) -> Callable[[float], float] | None:
        """Return what the likeliest power minimises, or None if these values allow no power."""

    def read(self, name: str, column: Column) -> Floats:
        return known_values(name, column)[0]

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        powers = {
            name: power
            for name in names
            if (power := self._find_power(name, data.columns[name])) is not None
        }
        changes = [Change.of_numbers(x, partial(self.transform, x, powers[x])) for x in powers]
        return LearnedStep(tuple(powers), changes, tidy={"value": list(powers.values())})

    def _find_power(self, name: str, column: Column) -> float | None:
        from scipy.optimize import minimize_scalar

        values = self.read(name, column)
        if not varies_enough(values, self.num_unique) or not (misfit := self.misfit(values)):
            return None
        low, high = self.limits
        options: Any = {"xatol": _SEARCH_TOLERANCE}
        power = minimize_scalar(misfit, bounds=(low, high), method="bounded", options=options).x
        ends = self.transform(name, power, np.array([values.min(), values.max()]))
        flattened = np.ptp(ends) <= _FLAT * abs(ends).max()
        return float(power) if low + _NEAR < power < high - _NEAR and not flattened else None


class YeoJohnson(_PowerTransformation):
    name, title = "YeoJohnson", "Yeo-Johnson transformation on"

    na_rm: bool = argument(check_flag)

    def read(self, name: str, column: Column) -> Floats:
        return super().read(name, column) if self.na_rm else complete_values(name, column)

    def transform(self, name: str, power: float, values: Floats) -> Floats:
        logs = np.log1p(abs(values))
        return np.where(values < 0, -_apply_power(logs, 2 - power), _apply_power(logs, power))

    def misfit(self, values: Floats) -> Callable[[float], float]:
        above, below = np.log1p(values[values >= 0]), np.log1p(-values[values < 0])
        if not len(below):
            return _one_sided_misfit(above)
        if not len(above):
            mirrored = _one_sided_misfit(below)
            return lambda power: mirrored(2 - power)
        stretch = (above.sum() - below.sum()) / len(values)

        def misfit(power: float) -> float:
            both = np.concatenate([_apply_power(above, power), -_apply_power(below, 2 - power)])
            return float(np.log(_variance(both)) - 2 * power * stretch)

        return misfit


class BoxCox(_PowerTransformation):
    name, title = "BoxCox", "Box-Cox transformation on"

    def transform(self, name: str, power: float, values: Floats) -> Floats:
        if (values < 0).any():
            warn(f"{self.call} met negative values in `{name}`, and made them missing.")
        return _apply_power(np.log(values), power)

    def misfit(self, values: Floats) -> Callable[[float], float] | None:
        return _one_sided_misfit(np.log(values)) if values.min() > 0 else None

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        learned = super().learn(names, data)
        if left := [name for name in names if name not in learned.columns]:
            warn(
                f"{self.call} did not transform {list_items(left)}. A column needs all its values "
                f"above 0, at least {self.num_unique} different values, and a best power within "
                "`limits`. For zeros and negative values, use step_YeoJohnson()."
            )
        return learned


@frozen(eq=False, repr=False)
class _NormalScores:
    """Maps the training values to the normal quantiles of their ranks, with lines in between."""

    values: Floats
    scores: Floats
    # A logistic curve of the ranks, which shapes the scores beyond the training range.
    centre: float
    slope: float

    def __repr__(self) -> str:
        return f"<orderNorm of {len(self.values):,} values>"

    def __call__(self, x: Floats) -> Floats:
        # In order, neighbouring searches hit the same memory.
        order, scores = x.argsort(), np.empty(len(x))
        scores[order] = np.interp(x[order], self.values, self.scores)
        for end, beyond in ((0, x < self.values[0]), (-1, x > self.values[-1])):
            if beyond.any():
                scores[beyond] += self._curve(x[beyond]) - self._curve(self.values[end])
        return scores

    def _curve(self, x: Any) -> Any:
        from scipy.special import log_expit, ndtri_exp

        odds = (x - self.centre) * self.slope
        return -np.sign(odds) * ndtri_exp(log_expit(-abs(odds)))


def _rank_shares(ordered: Floats) -> tuple[Floats, Floats, Floats]:
    """Give the distinct values, how many rows have each, and the share below its middle rank."""
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    counts = np.diff(starts, append=len(ordered)).astype(np.float64)
    return ordered[starts], counts, (starts + counts / 2) / len(ordered)


def _fit_logistic_curve(ordered: Floats) -> tuple[float, float]:
    """Regress the ranks' shares on the values, and give the curve's midpoint and slope."""
    from scipy.special import expit, logit

    values, counts, shares = _rank_shares(ordered)
    middle, spread = float(np.median(ordered)), float(np.ptp(values))
    if not spread:
        return middle, 0.0
    x, odds = (values - middle) / spread, logit(shares)
    for _ in range(_MOST_ITERATIONS):
        fitted = expit(odds).clip(1e-15, 1 - 1e-15)
        weights = counts * fitted * (1 - fitted)
        target = weights * odds + counts * (shares - fitted)
        mean = weights @ x / weights.sum()
        slope = (x - mean) @ target / (weights @ (x - mean) ** 2)
        intercept = target.sum() / weights.sum() - slope * mean
        previous, odds = odds, intercept + slope * x
        if np.allclose(odds, previous, 1e-7, 1e-7):
            break
    return middle - spread * intercept / slope, slope / spread


class OrderNorm(Step):
    name, title = "orderNorm", "orderNorm transformation on"
    accepts, tidy_columns = "numbers", ("value",)

    transform_options: Mapping[str, Any] = options_argument(
        n_logit_fit=partial(check_whole, low=2), warn=None
    )
    num_unique: int = argument(check_whole, 0)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        from scipy.special import ndtri

        maps = {}
        for name in names:
            ordered = np.sort(known_values(name, data.columns[name])[0])
            if varies_enough(ordered, self.num_unique):
                values, _, shares = _rank_shares(ordered)
                count = min(self.transform_options.get("n_logit_fit", _TAIL_VALUES), len(ordered))
                spaced = np.linspace(1, len(ordered), int(count)).round().astype(np.intp) - 1
                curve = _fit_logistic_curve(ordered[spaced])
                maps[name] = _NormalScores(values, ndtri(shares), *curve)
        changes = [Change.of_numbers(name, scores) for name, scores in maps.items()]
        return LearnedStep(names, changes, tidy={"value": [maps.get(name) for name in names]})


@public
def step_YeoJohnson(
    self: "Recipe",
    *selectors: Selection,
    limits: Sequence[float] = (-5, 5),
    num_unique: int = 5,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Make each column more symmetric, by the Yeo-Johnson power that fits it best.

    Parameters
    ----------
    limits
        The range of powers to search. A column whose best power is at an end is left alone.
    num_unique
        A column with fewer distinct values is left alone.
    na_rm
        Whether to pass over missing values in the training rows, rather than refuse them.

    Examples
    --------
    >>> rec = recipe("mpg ~ horsepower", load_dataset("Auto")).step_YeoJohnson("horsepower")
    >>> rec.prep().tidy(1).value.round(1).tolist()
    [-0.5]
    """
    return add_built_in(YeoJohnson, **locals())


@public
def step_BoxCox(
    self: "Recipe",
    *selectors: Selection,
    limits: Sequence[float] = (-5, 5),
    num_unique: int = 5,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Make each positive column more symmetric, by the Box-Cox power that fits it best.

    Parameters
    ----------
    limits
        The range of powers to search. A column whose best power is at an end is left alone.
    num_unique
        A column with fewer distinct values is left alone.

    Examples
    --------
    >>> rec = recipe("mpg ~ horsepower", load_dataset("Auto")).step_BoxCox("horsepower")
    >>> rec.prep().tidy(1).value.round(1).tolist()
    [-0.5]
    """
    return add_built_in(BoxCox, **locals())


@public
def step_orderNorm(
    self: "Recipe",
    *selectors: Selection,
    transform_options: Mapping[str, Any] | None = None,
    num_unique: int = 5,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each value by the normal quantile of its rank among the training values.

    The trained step keeps the distinct training values. New values between them are interpolated,
    and those beyond them follow a logistic curve that is fitted to the ranks.

    Parameters
    ----------
    transform_options
        "n_logit_fit": how many values that curve is fitted to, at most.
    num_unique
        A column with fewer distinct values is left alone.

    Examples
    --------
    >>> rec = recipe("~ x", pd.DataFrame({"x": [1, 2, 4, 8, 100]})).step_orderNorm("x")
    >>> rec.prep().juice().x.round(2).tolist()
    [-1.28, -0.52, 0.0, 0.52, 1.28]
    """
    return add_built_in(OrderNorm, **locals())
