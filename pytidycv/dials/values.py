"""A parameter's values: spaced evenly, drawn at random, or matched to places from 0 to 1."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import refuse
from pytidycv.core.stream import Stream
from pytidycv.dials.parameter import Parameter, usable_ends


def spaced_values(parameter: Parameter, count: int, original: bool) -> NDArray[Any]:
    """Return up to `count` distinct values, spaced evenly on the parameter's scale."""
    if parameter.values is not None:
        return _as_array(parameter.values[:count])
    scaled = np.linspace(*usable_ends(parameter), count)
    return np.asarray(pd.unique(_unscale(parameter, scaled, original, np.floor)))


def random_values(parameter: Parameter, count: int, original: bool, stream: Stream) -> NDArray[Any]:
    """Draw values as R does, uniformly on the parameter's scale."""
    if parameter.values is not None:
        return _as_array(parameter.values)[stream.sample(len(parameter.values), count, True)]
    low, high = usable_ends(parameter)
    if parameter.type == "integer" and not parameter.log_base:
        return int(low) + stream.sample(int(high - low) + 1, count, True).astype(np.int64)
    # R draws nothing for a range of one point.
    shares = stream.uniform(count) if low < high else np.zeros(count)
    return _unscale(parameter, low + (high - low) * shares, original, np.floor)


def values_at(parameter: Parameter, places: Floats, original: bool = True) -> NDArray[Any]:
    """Return the values at places from 0 to 1. Listed values each take an equal slice."""
    if parameter.values is not None:
        count = len(parameter.values)
        slices = np.ceil(places * count).astype(np.intp) - 1
        return np.take(_as_array(parameter.values), slices.clip(0, count - 1))
    low, high = usable_ends(parameter)
    return _unscale(parameter, (low + (high - low) * places).clip(low, high), original, np.rint)


def from_unit_cube(parameters: Mapping[str, Parameter], points: Floats) -> list[dict[str, Any]]:
    """Return the candidate at each point. Points are shaped (candidates, parameters)."""
    pairs = zip(parameters.values(), points.T, strict=True)
    columns = [values_at(parameter, places).tolist() for parameter, places in pairs]
    return [dict(zip(parameters, row, strict=True)) for row in zip(*columns, strict=True)]


def to_unit_cube(
    parameters: Mapping[str, Parameter], candidates: Sequence[Mapping[str, Any]]
) -> Floats:
    """Return each candidate's point. A value outside its range lies outside the cube."""
    return np.column_stack(
        [_find_places(id, each, [one[id] for one in candidates]) for id, each in parameters.items()]
    )


def _find_places(id: str, parameter: Parameter, values: Sequence[Any]) -> Floats:
    """Return the places from 0 to 1 at which `values_at` gives these values."""
    if parameter.values is not None:
        for value in values:
            if value not in parameter.values:
                refuse(id, f"one of its parameter's values, {list(parameter.values)}", value)
        positions = np.array(list(map(parameter.values.index, values)), dtype=np.float64)
        return (positions + 0.5) / len(parameter.values)
    low, high = usable_ends(parameter)
    scaled = np.array(values, dtype=np.float64)
    if parameter.log_base:
        # Zero, as in a penalty of 0, has no logarithm: it is put at the low end.
        positive = np.where(scaled > 0, scaled, float(parameter.log_base) ** low)
        scaled = np.log(positive) / np.log(parameter.log_base)
    places: Floats = (scaled - low) / (high - low or 1)
    return places


def _unscale(parameter: Parameter, scaled: Floats, original: bool, whole: np.ufunc) -> NDArray[Any]:
    if parameter.log_base and not original:
        return scaled
    values = scaled
    if parameter.log_base:
        # numpy's vectorised power can miss 1e-5 by a last digit, which shows in `==`.
        values = np.array([parameter.log_base**power for power in scaled.tolist()])
    return whole(values).astype(np.int64) if parameter.type == "integer" else values


def _as_array(values: tuple[Any, ...]) -> NDArray[Any]:
    """Keep each value as it is, even None or a tuple of layer sizes."""
    if len(set(map(type, values))) == 1 and isinstance(values[0], Real):
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))
