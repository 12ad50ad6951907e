"""Which fits candidates need: a preprocessor once per setting, and a fit per set of submodels."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Ints
from pytidycv.engines.base import Engine
from pytidycv.evaluation.candidates import Setting, number_settings
from pytidycv.fitting.plan import Plan, Spec


@frozen(eq=False)
class ScheduledFit:
    """One fit. It serves candidates that differ only in submodel arguments or after the model."""

    # Each candidate's position, plan and engine.
    candidates: Ints
    plans: tuple[Plan, ...]
    engines: tuple[Engine, ...]
    # The model, with tune() marks left only on the submodel arguments.
    open_spec: Spec
    # Where notes say that they come from.
    location: str

    @cached_property
    def _values(self) -> list[tuple[Any, ...]]:
        names = _submodel_arguments(type(self.engines[0]))
        return [tuple(getattr(engine, name) for name in names) for engine in self.engines]

    @cached_property
    def submodels(self) -> list[Any] | None:
        """The distinct submodels to predict with; None if the fit itself serves all."""
        distinct = list(dict.fromkeys(self._values))
        if len(distinct) == 1:
            return None
        return [x[0] for x in distinct] if isinstance(self.engines[0].submodel, str) else distinct

    @cached_property
    def submodel_of_candidates(self) -> list[int]:
        positions = {value: at for at, value in enumerate(dict.fromkeys(self._values))}
        return [positions[value] for value in self._values]

    @cached_property
    def engine(self) -> Engine:
        """The engine whose fit serves all the candidates."""
        first = self.engines[0]
        if self.submodels is None:
            return first
        covering = first.find_covering(self.submodels)
        values = [covering] if isinstance(first.submodel, str) else covering
        by_name = dict(zip(_submodel_arguments(type(first)), values, strict=True))
        spec = self.open_spec.finalize_marks(
            {x.id: by_name[x.name] for x in self.open_spec.tunables()}
        )
        return spec.build_engine()

    def split_by_candidate(self) -> list["ScheduledFit"]:
        if len(self.candidates) == 1:
            return [self]
        parts = (slice(start, start + 1) for start in range(len(self.candidates)))
        return [
            evolve(
                self, candidates=self.candidates[x], plans=self.plans[x], engines=self.engines[x]
            )
            for x in parts
        ]


@frozen(eq=False)
class Stage:
    """One setting of the preprocessor, and the fits that use its output."""

    plan: Plan
    fits: tuple[ScheduledFit, ...]
    location: str


def _submodel_arguments(engine: type[Engine]) -> tuple[str, ...]:
    return (engine.submodel,) if isinstance(engine.submodel, str) else engine.submodel or ()


def make_schedule(plan: Plan, settings: dict[int, Setting]) -> tuple[Stage, ...]:
    """Group candidates, given by their positions. Every bad value is refused before any fit."""
    served, values = _submodel_arguments(plan.spec.engine_class()), list(settings.values())
    stages = number_settings(values, [each.id for each in plan.preprocessor.tunables()])
    refitted = [each.id for each in plan.spec.tunables() if each.name not in served]
    fits = number_settings(values, refitted)
    groups: dict[int, dict[int, list[int]]] = {}
    for candidate, stage, fit in zip(settings, stages, fits, strict=True):
        groups.setdefault(stage, {}).setdefault(fit, []).append(candidate)
    return tuple(
        _make_stage(
            plan, settings, refitted, list(each.values()), f"preprocessor {number}/{len(groups)}"
        )
        for number, each in enumerate(groups.values(), start=1)
    )


def _finalize_model(plan: Plan, setting: Setting) -> Plan:
    if not setting:
        return plan
    post = plan.postprocessor and plan.postprocessor.finalize_marks(setting)
    return evolve(plan, spec=plan.spec.finalize_marks(setting), postprocessor=post)


def _make_stage(
    plan: Plan,
    settings: dict[int, Setting],
    refitted: list[str],
    groups: Sequence[list[int]],
    location: str,
) -> Stage:
    plan = evolve(plan, preprocessor=plan.preprocessor.finalize_marks(settings[groups[0][0]]))
    fits = []
    for number, group in enumerate(groups, start=1):
        plans = tuple(_finalize_model(plan, settings[each]) for each in group)
        engines = tuple(each.spec.build_engine() for each in plans)
        where = f"{location}, model {number}/{len(groups)}"
        spec = (
            plan.spec.finalize_marks({id: settings[group[0]][id] for id in refitted})
            if refitted
            else plan.spec
        )
        fits.append(ScheduledFit(np.array(group), plans, engines, spec, where))
    return Stage(plan, tuple(fits), location)
