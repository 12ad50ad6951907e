"""What principal components and partial least squares have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, row_blocks
from pytidycv.core.checks import check_whole
from pytidycv.core.column import Column
from pytidycv.core.wording import number_names
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.arguments import argument, check_text
from pytidycv.recipes.inputs import as_doubles, complete_block
from pytidycv.recipes.step import Change, DerivingStep, LearnedStep, TrainingRows


@frozen(eq=False)
class Projection:
    """Shifts and scales columns, then combines them."""

    centres: Floats
    scales: Floats
    # Shaped (components, columns).
    loadings: Floats

    def __call__(self, *columns: Column) -> list[Column]:
        out = np.empty((len(self.loadings), len(columns[0])))
        for rows in row_blocks(len(columns[0]), len(columns)):
            out[:, rows] = self.project(np.array([column.values[rows] for column in columns]))
        return as_doubles(out)

    def project(self, block: Floats) -> Floats:
        """Give the components of an array shaped (columns, rows), which is written over."""
        block -= self.centres[:, None]
        return (self.loadings / self.scales) @ block


class Components(DerivingStep):
    """A step whose first components are the same however many follow them."""

    accepts, tidy_columns = "numbers", ("value", "component")
    # The arguments that only decide how many components are kept.
    nested: ClassVar[tuple[str, ...]] = ("num_comp", "threshold")

    num_comp: int = argument(check_whole, 0, parameter=dials.num_comp((1, 4)))
    prefix: str = argument(check_text)

    @abstractmethod
    def decompose(
        self, names: tuple[str, ...], block: Floats, data: TrainingRows
    ) -> tuple[Projection, dict[str, Any]]:
        """Find at least the components that are wanted, and what `report` needs of them."""

    @property
    def makes_components(self) -> bool:
        return self.num_comp > 0

    def count_components(self, learned: LearnedStep) -> int:
        """Say how many components to keep, at most."""
        return int(self.num_comp)

    def widen(self, others: Sequence[Self]) -> Self:
        """Return a step that keeps as many components as any of the others."""
        return max(others, key=lambda step: step.num_comp)

    def may_clash(self, names: Iterable[str]) -> bool:
        """Whether one of these columns could have the name of a component."""
        return any(x.startswith(self.prefix) and x[len(self.prefix) :].isdigit() for x in names)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        if not names or not self.makes_components:
            return LearnedStep(names)
        return self.learn_from(names, complete_block(names, data.columns), data)

    def learn_from(self, names: tuple[str, ...], block: Floats, data: TrainingRows) -> LearnedStep:
        """Learn from an array of the columns, shaped (columns, rows), which is written over."""
        projection, tidy = self.decompose(names, block, data)
        every = Change(names, number_names(self.prefix, len(projection.loadings)), projection)
        return self.truncate(LearnedStep(names, [every], tidy=tidy))

    def truncate(self, widest: LearnedStep) -> LearnedStep:
        """Give what this step learns, from what one with more components learned."""
        if not widest.changes:
            return widest
        names, whole = widest.columns, self.projection(widest)
        writes = self.name_components(widest)
        change = Change(names, writes, evolve(whole, loadings=whole.loadings[: len(writes)]))
        return LearnedStep(names, [change], self.list_drops(names), widest.tidy)

    def projection(self, learned: LearnedStep) -> Projection:
        return cast(Projection, learned.changes[0].make)

    def name_components(self, widest: LearnedStep) -> tuple[str, ...]:
        count = min(self.count_components(widest), len(widest.changes[0].writes))
        return number_names(self.prefix, count)
