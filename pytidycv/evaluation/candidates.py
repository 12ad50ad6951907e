"""The candidates of a run: a value for each tuned argument, and R's name for it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.collation import sort_key
from pytidycv.core.wording import number_name
from pytidycv.fitting.plan import Plan

Setting = Mapping[str, Any]


@frozen(eq=False)
class Candidates:
    """A candidate is known everywhere by its position here."""

    ids: tuple[str, ...]
    settings: tuple[Setting, ...]
    configs: tuple[str, ...]
    # In an iterative search, the iteration that added each.
    iterations: tuple[int, ...] = ()

    @classmethod
    def of(cls, plan: Plan, grid: Sequence[Setting]) -> "Candidates":
        """Order and name a grid's distinct rows as R does."""
        parts: dict[str, Any] = {
            "pre": plan.preprocessor,
            "mod": plan.spec,
            "post": plan.postprocessor,
        }
        ids = {
            name: [x.id for x in part.tunables()] if part else [] for name, part in parts.items()
        }
        numbers = [number_settings(grid, each) for each in ids.values()]
        counts = [max(each) for each in numbers]
        distinct = sorted(dict(zip(zip(*numbers, strict=True), grid, strict=True)).items())
        return cls(
            (*ids["mod"], *ids["pre"], *ids["post"]),
            tuple(setting for _, setting in distinct),
            tuple("_".join(map(number_name, ids, key, counts)) for key, _ in distinct),
        )

    def __len__(self) -> int:
        return len(self.configs)

    def append(self, setting: Setting, config: str, iteration: int) -> "Candidates":
        settings, configs = (*self.settings, setting), (*self.configs, config)
        return Candidates(self.ids, settings, configs, (*self.iterations, iteration))

    @cached_property
    def _columns(self) -> dict[str, Any]:
        columns = {id: [each[id] for each in self.settings] for id in self.ids}
        # pandas would turn None, which asks for a default, into NaN.
        return {
            id: pd.Series(values, dtype=object if any(x is None for x in values) else None).array
            for id, values in columns.items()
        }

    def columns(self, positions: Ints) -> dict[str, Any]:
        """Give some candidates' values, with a column for each tuned argument."""
        return {id: values.take(positions) for id, values in self._columns.items()}


def order_key(value: object) -> tuple[int, Any]:
    """Order the values of a grid, whatever their types."""
    if isinstance(value, Real):
        return 0, value
    return (1, sort_key(value)) if isinstance(value, str) else (2, repr(value))


def number_settings(settings: Sequence[Setting], ids: Sequence[str]) -> list[int]:
    """Number the distinct values of some arguments in rising order, from 1; 0 if there are none."""
    if not ids:
        return [0] * len(settings)
    keys = [tuple(order_key(setting[id]) for id in ids) for setting in settings]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)), start=1)}
    return [numbers[key] for key in keys]
