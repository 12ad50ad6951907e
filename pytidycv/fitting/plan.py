"""What to fit: a preprocessor, a model and weights. Specs and workflows both come down to this."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.design import (
    CaseWeights,
    Design,
    Encoding,
    Invariance,
    LearnedPreprocessor,
    Preprocessor,
)
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import as_classes
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.tuning import Tunable
from pytidycv.core.wording import list_items
from pytidycv.engines.base import Engine
from pytidycv.fitting.tailor import Tailor
from pytidycv.formula.formula import Formula, as_formula, is_formula


class Spec(ABC):
    """A model specification, as the layers below `models` know it."""

    __slots__ = ()
    mode: str
    engine: str

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def engine_class(self) -> type[Engine]: ...

    @abstractmethod
    def build_engine(self) -> Engine: ...

    @abstractmethod
    def tunables(self) -> tuple[Tunable, ...]: ...

    @abstractmethod
    def finalize_marks(self, values: Mapping[str, Any]) -> "Spec": ...


@frozen(eq=False)
class Plan:
    preprocessor: Preprocessor
    spec: Spec
    weights: CaseWeights | None = None
    # False for a model fitted straight from a formula, which drops unused levels as `lm` does.
    as_workflow: bool = True
    postprocessor: Tailor | None = None

    @property
    def classifies(self) -> bool:
        return self.spec.mode == "classification"

    @property
    def encoding(self) -> Encoding:
        engine = self.spec.engine_class()
        return Encoding(
            engine.indicators,
            self.as_workflow or engine.keeps_unused_levels,
            self.weights,
            engine.codes_categories,
            engine.takes_missing,
            engine.takes_smooths,
            engine.keeps_unused_levels,
        )

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self.preprocessor.outcome_columns

    def learn(
        self, table: Table, stream: Stream | None = None
    ) -> tuple[LearnedPreprocessor, Design]:
        return self.preprocessor.learn(table, self.encoding, stream)

    def learn_for_all_resamples(
        self, table: Table, needed: Invariance
    ) -> tuple[LearnedPreprocessor, Design] | None:
        """Make one design of all rows, if it depends on them as little as is `needed`."""
        if self.preprocessor.invariance(table, self.encoding) < needed:
            return None
        learned, design = self.learn(table)
        return (learned, design) if design.rows is None and design.unseen is None else None

    def tunables(self) -> tuple[Tunable, ...]:
        last = () if self.postprocessor is None else self.postprocessor.tunables()
        return (*self.spec.tunables(), *self.preprocessor.tunables(), *last)

    def finalize_marks(self, values: Mapping[str, Any]) -> "Plan":
        return evolve(
            self,
            preprocessor=self.preprocessor.finalize_marks(values),
            spec=self.spec.finalize_marks(values),
            postprocessor=self.postprocessor and self.postprocessor.finalize_marks(values),
        )

    def refuse_tuning(self) -> None:
        if ids := [tunable.id for tunable in self.tunables()]:
            raise ArgumentError(
                f"tune() still marks {list_items(ids)}. Search for values with tune_grid(), then "
                "put them in with finalize_workflow() or finalize_model()."
            )

    def text_classes(self, table: Table) -> Column | None:
        """Give the classes among all rows, if the outcome is a column of text as it stands."""
        preprocessor = self.preprocessor
        name = (
            preprocessor.outcome_name
            if isinstance(preprocessor, Formula)
            else preprocessor.outcome_columns[0]
        )
        if not (self.classifies and name in table and table[name].kind == "text"):
            return None
        return as_classes(name, table[name]).take(np.arange(0))

    def check_table(self, table: Table) -> Table:
        """Raise what would fail on any rows of the table, and keep the columns that are used."""
        if self.spec.mode == "unknown":
            raise ArgumentError(
                f"{self.spec.name}() can do regression or classification, so it needs a mode: "
                'add .set_mode("regression") or .set_mode("classification").'
            )
        if self.postprocessor is not None:
            self.postprocessor.check(self.spec.mode)
        if self.weights is not None and not self.spec.engine_class().takes_weights:
            raise ArgumentError(
                f'The engine "{self.spec.engine}" does not take case weights. Leave them out, or '
                "choose another engine or model."
            )
        weights = () if self.weights is None else (self.weights.column,)
        table.select(weights)
        used = {*self.preprocessor.check(table, self.encoding), *weights}
        return table.select(name for name in table.names if name in used)


class WorkflowBase(ABC):
    """A workflow, fitted or not."""

    __slots__ = ()

    @abstractmethod
    def plan(self) -> Plan: ...

    def tunables(self) -> tuple[Tunable, ...]:
        return self.plan().tunables()


def as_preprocessor(value: object, argument: str) -> Preprocessor:
    if is_formula(value):
        return as_formula(value, argument)
    if not isinstance(value, Preprocessor):
        refuse(argument, 'a formula such as "y ~ x", or a recipe', value)
    return value


def plan_and_input(
    object: Any, second: Any, third: Any, names: tuple[str, str]
) -> tuple[Plan, Any]:
    """Sort out `verb(workflow, input)` and `verb(spec, preprocessor, input)`.

    `names` are the second and third arguments' names.
    """
    if isinstance(object, WorkflowBase):
        if (second is not None and third is not None) or is_formula(second):
            advice = (
                f"A workflow already has its formula or recipe. Pass only `{names[1]}` by "
                "position, and any other argument by name."
            )
            refuse(names[0], "left out", second, advice)
        return object.plan(), third if second is None else second
    if not isinstance(object, Spec):
        refuse("object", "a workflow, or a model such as linear_reg()", object)
    return Plan(as_preprocessor(second, names[0]), object), third
