"""R's `runif`, `rnorm`, `rbinom` and `rexp`."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import check_number, public, refuse
from pytidycv.core.random import stream_for
from pytidycv.core.stream import MOST_DRAWS

_MOST_TRIALS = 2**31 - 2


@public
def runif(n: Any, min: ArrayLike = 0, max: ArrayLike = 1, *, seed: int | None = None) -> Floats:
    """Draw the uniform numbers that R's `runif` draws.

    Parameters
    ----------
    n
        How many to draw. A sequence stands for its length, as in R.
    min, max
        The limits. Sequences are recycled to `n` values.
    seed
        Draw as if just after `set_seed(seed)`, and leave the global stream alone.

    Examples
    --------
    >>> runif(3, seed=1).round(4).tolist()
    [0.2655, 0.3721, 0.5729]
    """
    count = _count_draws(n)
    low = _recycle(_read_numbers("min", min), count)
    high = _recycle(_read_numbers("max", max), count)
    width = high - low
    _require("max", "at least `min`", high, width >= 0)
    return _shift_and_scale(stream_for(seed).uniform, count, low, width)


@public
def rnorm(n: Any, mean: ArrayLike = 0, sd: ArrayLike = 1, *, seed: int | None = None) -> Floats:
    """Draw the normal numbers that R's `rnorm` draws.

    Parameters
    ----------
    n, seed
        As in `runif`.
    mean, sd
        The mean and the standard deviation. Sequences are recycled to `n` values.

    Examples
    --------
    >>> rnorm(3, mean=[0, 10, 20], seed=1).round(4).tolist()
    [-0.6265, 10.1836, 19.1644]
    """
    count, means, spreads = _count_draws(n), _read_numbers("mean", mean), _read_numbers("sd", sd)
    _require("sd", "0 or more", spreads, spreads >= 0)
    draw = stream_for(seed).normal
    return _shift_and_scale(draw, count, _recycle(means, count), _recycle(spreads, count))


@public
def rbinom(n: Any, size: ArrayLike, prob: ArrayLike, *, seed: int | None = None) -> Ints:
    """Draw the counts of successes that R's `rbinom` draws.

    Parameters
    ----------
    n, seed
        As in `runif`.
    size, prob
        The number of trials, and the chance of success in each. Sequences are recycled.

    Examples
    --------
    >>> rbinom(5, 10, 0.5, seed=1).tolist()
    [4, 4, 5, 7, 4]
    """
    from pytidycv.core.draw_kernels import draw_binomials

    sizes, chances = _read_numbers("size", size), _read_numbers("prob", prob)
    whole = (sizes >= 0) & (sizes <= _MOST_TRIALS) & (sizes == np.floor(sizes))
    _require("size", f"a whole number from 0 to {_MOST_TRIALS:,}", sizes, whole)
    _require("prob", "from 0 to 1", chances, (chances >= 0) & (chances <= 1))
    counts = np.empty(_count_draws(n), np.int64)
    stream_for(seed).fill(counts, draw_binomials, sizes, chances)
    return counts


@public
def rexp(n: Any, rate: ArrayLike = 1, *, seed: int | None = None) -> Floats:
    """Draw the exponential numbers that R's `rexp` draws.

    Parameters
    ----------
    n, seed
        As in `runif`.
    rate
        One over the mean. A sequence is recycled to `n` values.

    Examples
    --------
    >>> rexp(3, seed=1).round(4).tolist()
    [0.7552, 1.1816, 0.1457]
    """
    from pytidycv.core.draw_kernels import draw_exponentials

    numbers, rates = np.empty(_count_draws(n)), _read_numbers("rate", rate)
    _require("rate", "above 0", rates, rates > 0)
    stream_for(seed).fill(numbers, draw_exponentials)
    numbers *= _recycle(1 / rates, len(numbers))
    return numbers


def _count_draws(n: Any) -> int:
    if isinstance(n, Sized) and not isinstance(n, str) and np.ndim(n) == 1:  # type: ignore[arg-type]
        if len(n) != 1:
            return len(n)
        (n,) = n  # type: ignore[misc]
    return int(check_number("n", n, 0, MOST_DRAWS))


def _read_numbers(name: str, value: ArrayLike) -> Floats:
    try:
        numbers = np.array(value, dtype=np.float64).ravel(order="F")
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if not len(numbers) or value is None or isinstance(value, str):
        refuse(name, "a number, or a sequence of numbers with none missing", value)
    _require(name, "finite and not missing", numbers, np.isfinite(numbers))
    return numbers


def _require(name: str, rule: str, numbers: Floats, allowed: Bools) -> None:
    if not allowed.all():
        position = int(allowed.argmin())
        advice = f"That is the value at position {position:,}." if len(numbers) > 1 else ""
        refuse(name, rule, numbers[position % len(numbers)], advice)


def _recycle(numbers: Floats, count: int) -> Floats:
    """Repeat or cut numbers to this count. One alone is left to broadcast."""
    if len(numbers) in (1, count):
        return numbers
    return np.tile(numbers, -(-count // len(numbers)))[:count]


def _shift_and_scale(draw: Any, count: int, shift: Floats, scale: Floats) -> Floats:
    numbers: Floats
    if scale.all():
        numbers = draw(count)
    else:
        # R takes nothing from the stream for a number that cannot vary.
        numbers, varies = np.zeros(count), np.broadcast_to(scale != 0, count)
        numbers[varies] = draw(np.count_nonzero(varies))
    numbers *= scale
    numbers += shift
    return numbers
