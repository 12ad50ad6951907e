"""Trains the candidates of a tuned recipe on one resample, doing once what they have in common."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeGuard, TypeVar, cast

from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.design import Design, Encoding
from pytidycv.core.errors import PytidycvError, recorded_warnings, warn
from pytidycv.core.matrix import Matrix
from pytidycv.core.table import Table
from pytidycv.recipes import modelling
from pytidycv.recipes.component_regression import leading_components
from pytidycv.recipes.replaying import Replayer, require_columns
from pytidycv.recipes.selection import Roles
from pytidycv.recipes.step import LearnedStep, Step
from pytidycv.recipes.steps.components import Components
from pytidycv.recipes.training import AppliedStep, LearnedRecipe, RecipeLearner

_T = TypeVar("_T")
# What a candidate learned, the design of the training rows and that of the held-out rows.
_Designs = tuple[LearnedRecipe, Design, Design]


@frozen(eq=False)
class _WidestDesigns:
    """The designs of a recipe that ends in components, from which those with fewer are cut."""

    trained: LearnedRecipe
    designs: tuple[Design, ...]
    # Each design's matrix, shaped (columns, rows), with the components last.
    blocks: tuple[Floats, ...]

    def component_names(self, step: Components) -> tuple[str, ...] | None:
        """Name a candidate's components, unless other columns have those names."""
        widest = self.trained.steps[-1].learned
        names = step.component_names(widest)
        taken = self.trained.outputs.keys() - widest.changes[0].writes
        return names if taken.isdisjoint(names) and set(names).isdisjoint(widest.columns) else None

    def cut(self, step: Components) -> _Designs | None:
        if (names := self.component_names(step)) is None:
            return None
        trained, last = self.trained, self.trained.steps[-1]
        learned, n_all = step.truncate(last.learned), len(last.learned.changes[0].writes)
        *others, (_, form) = trained.outputs.items()
        outputs = dict(others[: len(others) + 1 - n_all]) | dict.fromkeys(names, form)
        own = evolve(
            trained,
            steps=(*trained.steps[:-1], AppliedStep(step, learned, last.from_outcome)),
            outputs=outputs,
            roles={name: trained.roles.get(name, "predictor") for name in outputs},
        )
        names = self.designs[0].names[:-n_all] + names
        training, held_out = (
            evolve(design, x=Matrix(((block[: len(names)],),), design.n_rows), names=names)
            for design, block in zip(self.designs, self.blocks, strict=True)
        )
        return own, training, held_out


class CandidateWork:
    """Gives each candidate what `learn` and `replay` would, with the same errors and warnings.

    Candidates that agree up to a tuned step share the work before it, and those that differ only
    in their number of components share a decomposition. Only the latest result of each kind is
    kept, so memory does not grow with the grid.
    """

    def __init__(
        self,
        untuned: Sequence[Step],
        candidates: Sequence[Sequence[Step]],
        roles: Roles,
        training: Table,
        held_out: Table,
        encoding: Encoding,
    ) -> None:
        self.untuned, self.candidates, self.roles = untuned, candidates, roles
        self.training, self.held_out, self.encoding = training, held_out, encoding
        self.tuned = [place for place, step in enumerate(untuned) if step.tunables]
        self.values = [[self._values(steps, place) for place in self.tuned] for steps in candidates]
        self.latest: dict[Hashable, tuple[object, Any, Exception | None, list[str]]] = {}

    def designs(self, candidate: int) -> _Designs:
        widest, notes = self._cuttable(candidate)
        if widest and (designs := widest.cut(self._last_step(candidate))):
            for note in notes:
                warn(note)
            return designs
        return self._finish(candidate, self._learner(candidate, len(self.tuned)))

    def leading_columns(
        self, table: Table, rows: tuple[Ints, Ints]
    ) -> tuple[Design, Design, list[int]] | None:
        """Give two designs, and how many of their first columns are each candidate's own.

        None unless every candidate is served so, with no warning. `rows` are the positions of the
        training and the held-out rows in `table`.
        """
        every, depth = range(len(self.candidates)), len(self.tuned) - 1
        if not all(self._ends_in_components(each) for each in every):
            return None
        key = self._family(0, depth)
        if any(self._family(each, depth) != key for each in every):
            return None
        family, earlier = [self._last_step(each) for each in every], self.candidates[0][:-1]
        if not self.encoding.weights and (
            found := leading_components(earlier, family, self.roles, table, rows)
        ):
            return found
        widest, notes = self._cuttable(0)
        if widest is None or notes:
            return None
        names = [widest.component_names(step) for step in family]
        training, held_out = widest.designs
        n_others = len(training.names) - len(widest.trained.steps[-1].learned.changes[0].writes)
        widths = [n_others + len(own) for own in names if own]
        return (training, held_out, widths) if len(widths) == len(names) else None

    def _last_step(self, candidate: int) -> Components:
        return cast(Components, self.candidates[candidate][-1])

    def _ends_in_components(self, candidate: int) -> bool:
        steps = self.candidates[candidate]
        return self.tuned[-1:] == [len(steps) - 1] and _is_nested(steps[-1])

    def _cuttable(self, candidate: int) -> tuple[_WidestDesigns | None, list[str]]:
        if not self._ends_in_components(candidate):
            return None, []
        key = self._family(candidate, len(self.tuned) - 1)
        return self._try("designs", key, lambda: self._widest_designs(candidate))

    def _values(self, steps: Sequence[Step], place: int) -> dict[str, object]:
        # With their types, since to scikit-learn 1 and 1.0 mean different things.
        arguments = steps[place].arguments()
        names = (each.name for each in self.untuned[place].tunables)
        return {name: (type(arguments[name]), arguments[name]) for name in names}

    def _family(self, candidate: int, depth: int) -> object:
        """Return what is the same for the candidates that one decomposition serves."""
        values = self.values[candidate]
        own = {name: x for name, x in values[depth].items() if name not in Components.nested}
        return values[:depth], own

    def _recall(self, kind: Hashable, key: object, compute: Callable[[], _T]) -> _T:
        """Compute, unless the latest result of this kind had the same key; then raise and warn."""
        if kind not in self.latest or self.latest[kind][0] != key:
            self.latest.pop(kind, None)
            with recorded_warnings() as notes:
                try:
                    self.latest[kind] = key, compute(), None, notes
                except Exception as error:
                    self.latest[kind] = key, None, error, notes
        _, result, failure, notes = self.latest[kind]
        for note in notes:
            warn(note)
        if failure is not None:
            raise failure
        return result  # type: ignore[no-any-return]

    def _try(
        self, kind: Hashable, key: object, compute: Callable[[], _T]
    ) -> tuple[_T | None, list[str]]:
        """Recall the work for more components than were asked for, which may fail harmlessly."""
        with recorded_warnings() as notes:
            try:
                return self._recall(kind, key, compute), notes
            except PytidycvError:
                return None, notes

    def _bounds(self, depth: int) -> tuple[int, int]:
        """Return the places of the steps from one tuned step up to the next."""
        places = [0, *self.tuned, len(self.untuned)]
        return places[depth], places[depth + 1]

    def _learner(self, candidate: int, depth: int) -> RecipeLearner:
        """Train a candidate's steps, as far as the first `depth` tuned ones allow."""
        start, stop = self._bounds(depth)
        steps = self.candidates[candidate][start:stop]

        def train() -> RecipeLearner:
            if not depth:
                return modelling.start_learning(self.roles, self.training, self.encoding).run(steps)
            learner = self._learner(candidate, depth - 1)
            if _is_nested(first := steps[0]) and (widest := self._widest(candidate, depth - 1)):
                learner = learner.fork()
                learner.apply(first, first.truncate(widest[1]))
                return learner.run(steps[1:])
            return learner.run(steps)

        return self._recall(("learner", depth), self.values[candidate][:depth], train)

    def _widest(self, candidate: int, depth: int) -> tuple[Step, LearnedStep] | None:
        """Learn a step with the most components that a candidate of its family asks for."""
        place, key = self.tuned[depth], self._family(candidate, depth)

        def decompose() -> tuple[Step, LearnedStep]:
            family: list[Any] = [
                steps[place]
                for other, steps in enumerate(self.candidates)
                if self._family(other, depth) == key
            ]
            step = family[0].covering(family)
            return step, self._learner(candidate, depth).learn(step)

        return self._try(("widest", depth), key, decompose)[0]

    def _widest_designs(self, candidate: int) -> _WidestDesigns | None:
        learner = self._learner(candidate, len(self.tuned) - 1).fork()
        widest = self._widest(candidate, len(self.tuned) - 1)
        if widest is None or not widest[1].changes or widest[0].role != "predictor":
            return None
        learner.apply(*widest)
        trained, *designs = self._finish(candidate, learner)
        first = widest[1].changes[0].writes[0]
        if any(first in design.missing or design.unseen is not None for design in designs):
            return None
        blocks = tuple(read_only(design.x.dense().T) for design in designs)
        return _WidestDesigns(trained, tuple(designs), blocks)

    def _finish(self, candidate: int, learner: RecipeLearner) -> _Designs:
        trained, design = modelling.make_training_design(learner, self.encoding)
        needed = require_columns(trained, self.held_out, outcome=True)

        def replay(depth: int) -> Replayer:
            if depth:
                key = self.values[candidate][: depth - 1], needed
                earlier = self._recall(("replayer", depth - 1), key, lambda: replay(depth - 1))
            else:
                earlier = Replayer(trained.inputs, self.held_out, needed)
            return earlier.run(trained.steps[slice(*self._bounds(depth))], outcome=True)

        replayer = replay(len(self.tuned))
        return (
            trained,
            design,
            modelling.make_replayed_design(trained, replayer, self.encoding, True),
        )


def _is_nested(step: Step) -> TypeGuard[Components]:
    return isinstance(step, Components) and step.makes_components and bool(step.selectors.parts)
