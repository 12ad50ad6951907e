"""Which fits a grid needs: a preprocessor once per setting, and one fit per set of submodels."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.collation import sort_key
from pytidycv.core.wording import numbered
from pytidycv.engines.base import Engine
from pytidycv.fitting.plan import Plan

Setting = Mapping[str, Any]


@frozen(eq=False)
class Fit:
    """One fit, which serves one candidate or several values of the submodel parameter."""

    # Each candidate's position, plan and engine.
    candidates: Ints
    plans: tuple[Plan, ...]
    engines: tuple[Engine, ...]
    # Where notes say that they come from.
    location: str

    @property
    def submodels(self) -> list[Any] | None:
        name = self.engines[0].submodel
        return [getattr(each, name) for each in self.engines] if name and self.engines[1:] else None

    @property
    def engine(self) -> Engine:
        """The engine whose fit serves all the candidates."""
        submodels = self.submodels
        first = self.engines[0]
        return (
            first if submodels is None else self.engines[submodels.index(first.covering(submodels))]
        )

    def separately(self) -> list["Fit"]:
        parts = (slice(start, start + 1) for start in range(len(self.candidates)))
        return [
            Fit(self.candidates[x], self.plans[x], self.engines[x], self.location) for x in parts
        ]


@frozen(eq=False)
class Stage:
    """One setting of the preprocessor, and the fits that use its output."""

    plan: Plan
    fits: tuple[Fit, ...]
    location: str


@frozen(eq=False)
class Schedule:
    # The tuned arguments, and each candidate's values for them, in the order of `configs`.
    ids: tuple[str, ...]
    settings: tuple[Setting, ...]
    configs: tuple[str, ...]
    stages: tuple[Stage, ...]


# One nameless candidate, for results whose fits were scheduled one by one.
UNTUNED = Schedule((), ({},), ("pre0_mod0_post0",), ())


def order_key(value: object) -> tuple[int, Any]:
    """Order the values of a grid, whatever their types."""
    if isinstance(value, Real):
        return 0, value
    return (1, sort_key(value)) if isinstance(value, str) else (2, repr(value))


def _numbers(settings: Sequence[Setting], ids: Sequence[str]) -> tuple[list[int], int]:
    """Number the distinct values of some arguments in rising order, from 1; 0 if there are none."""
    keys = [tuple(order_key(setting[id]) for id in ids) for setting in settings]
    numbers = {key: number for number, key in enumerate(sorted(set(keys)), start=bool(ids))}
    return [int(numbers[key]) for key in keys], len(numbers)


def make_schedule(plan: Plan, grid: Sequence[Setting]) -> Schedule:
    """Order and name the candidates as R does. Every bad value is refused here, before any fit."""
    model_ids = {tunable.name: tunable.id for tunable in plan.spec.tunables()}
    step_ids = [tunable.id for tunable in plan.preprocessor.tunables()]
    steps, n_steps = _numbers(grid, step_ids)
    models, n_models = _numbers(grid, list(model_ids.values()))
    distinct = sorted(dict(zip(zip(steps, models, strict=True), grid, strict=True)).items())
    settings = [setting for _, setting in distinct]
    configs = [
        f"{numbered('pre', step, n_steps)}_{numbered('mod', model, n_models)}_post0"
        for (step, model), _ in distinct
    ]
    submodel = plan.spec.engine_class().submodel
    fit_numbers, _ = _numbers(settings, [id for name, id in model_ids.items() if name != submodel])
    groups: dict[int, dict[int, list[int]]] = {}
    for candidate, ((step, _), _) in enumerate(distinct):
        groups.setdefault(step, {}).setdefault(fit_numbers[candidate], []).append(candidate)
    stages = [
        _stage(plan, settings, list(fits.values()), f"preprocessor {number}/{n_steps}")
        for number, fits in enumerate(groups.values(), start=1)
    ]
    ids = (*model_ids.values(), *step_ids)
    return Schedule(ids, tuple(settings), tuple(configs), tuple(stages))


def _stage(
    plan: Plan, settings: Sequence[Setting], groups: list[list[int]], location: str
) -> Stage:
    plan = evolve(plan, preprocessor=plan.preprocessor.finalized(settings[groups[0][0]]))
    fits = []
    for number, group in enumerate(groups, start=1):
        plans = tuple(evolve(plan, spec=plan.spec.finalized(settings[each])) for each in group)
        engines = tuple(each.spec.build_engine() for each in plans)
        fits.append(
            Fit(np.array(group), plans, engines, f"{location}, model {number}/{len(groups)}")
        )
    return Stage(plan, tuple(fits), location)
