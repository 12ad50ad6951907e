"""Trains the candidates of a tuned recipe on one resample, doing once what they have in common."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeGuard, TypeVar, cast

from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.design import Design, Encoding
from pytidycv.core.errors import PytidycvError, record_warnings, warn
from pytidycv.core.matrix import Matrix
from pytidycv.core.table import Table
from pytidycv.recipes.component_regression import make_component_designs
from pytidycv.recipes.modelling import make_replayed_design, make_training_design, start_learning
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
    training: Design
    held_out: Design
    # Their matrices, shaped (columns, rows), with the components last.
    blocks: tuple[Floats, ...]

    def name_columns(self, step: Components) -> tuple[str, ...]:
        """Name the columns of a candidate's design, which are the first of these designs'."""
        widest = self.trained.steps[-1].learned
        return self.training.names[: -len(widest.changes[0].writes)] + step.name_components(widest)

    def cut(self, step: Components) -> _Designs:
        trained, last, names = self.trained, self.trained.steps[-1], self.name_columns(step)
        learned = step.truncate(last.learned)
        every, kept = last.learned.changes[0].writes, learned.changes[0].writes
        outputs = dict(list(trained.outputs.items())[: -len(every)])
        outputs |= dict.fromkeys(kept, trained.outputs[every[0]])
        own = evolve(
            trained,
            steps=(*trained.steps[:-1], AppliedStep(step, learned, last.from_outcome)),
            outputs=outputs,
            roles={name: trained.roles.get(name, "predictor") for name in outputs},
        )
        training, held_out = (
            evolve(design, x=Matrix(((block[: len(names)],),), design.n_rows), names=names)
            for design, block in zip((self.training, self.held_out), self.blocks, strict=True)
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
        # For each candidate, and each tuned step: the values that it gives that step.
        self.values = [
            [_read_values(untuned[at], steps[at]) for at in self.tuned] for steps in candidates
        ]
        self.latest: dict[Hashable, tuple[object, Any, Exception | None, list[str]]] = {}

    def make_designs(self, candidate: int) -> _Designs:
        if self._ends_in_components(candidate):
            widest, notes = self._make_widest_designs(candidate)
            if widest is not None:
                for note in notes:
                    warn(note)
                return widest.cut(cast(Components, self.candidates[candidate][-1]))
        return self._finish(candidate, self._train(candidate, len(self.tuned)))

    def make_leading_designs(
        self, table: Table, rows: tuple[Ints, Ints]
    ) -> tuple[Design, Design, list[int]] | None:
        """Do `Preprocessor.learn_leading`, unless a candidate would warn."""
        if not all(map(self._ends_in_components, range(len(self.candidates)))):
            return None
        family = self._list_family(0, len(self.tuned) - 1)
        if len(family) < len(self.candidates):
            return None
        earlier = self.candidates[0][:-1]
        if not self.encoding.weights and (
            found := make_component_designs(earlier, family, self.roles, table, rows)
        ):
            return found
        widest, notes = self._make_widest_designs(0)
        if widest is None or notes:
            return None
        return widest.training, widest.held_out, [len(widest.name_columns(x)) for x in family]

    def _ends_in_components(self, candidate: int) -> bool:
        steps = self.candidates[candidate]
        return self.tuned[-1:] == [len(steps) - 1] and _is_nested(steps[-1])

    def _family_key(self, candidate: int, depth: int) -> object:
        """Return what is the same for the candidates that one decomposition serves."""
        values = self.values[candidate]
        own = {name: x for name, x in values[depth].items() if name not in Components.nested}
        return values[:depth], own

    def _list_family(self, candidate: int, depth: int) -> list[Components]:
        """Give that tuned step of each of those candidates."""
        key = self._family_key(candidate, depth)
        return [
            cast(Components, steps[self.tuned[depth]])
            for other, steps in enumerate(self.candidates)
            if self._family_key(other, depth) == key
        ]

    def _recall(self, kind: Hashable, key: object, compute: Callable[[], _T]) -> _T:
        """Compute, unless the latest result of this kind had the same key; then raise and warn."""
        if kind not in self.latest or self.latest[kind][0] != key:
            self.latest.pop(kind, None)
            with record_warnings() as notes:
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

    def _try_recall(
        self, kind: Hashable, key: object, compute: Callable[[], _T]
    ) -> tuple[_T | None, list[str]]:
        """Recall the work for more components than were asked for, which may fail harmlessly."""
        with record_warnings() as notes:
            try:
                return self._recall(kind, key, compute), notes
            except PytidycvError:
                return None, notes

    def _bounds(self, depth: int) -> tuple[int, int]:
        """Return the places of the steps from one tuned step up to the next."""
        places = [0, *self.tuned, len(self.untuned)]
        return places[depth], places[depth + 1]

    def _train(self, candidate: int, depth: int) -> RecipeLearner:
        """Train a candidate's steps, as far as the first `depth` tuned ones allow."""
        start, stop = self._bounds(depth)
        steps = self.candidates[candidate][start:stop]

        def train() -> RecipeLearner:
            if not depth:
                return start_learning(self.roles, self.training, self.encoding).run(steps)
            learner, first = self._train(candidate, depth - 1), steps[0]
            if _is_nested(first) and (widest := self._learn_widest(candidate, depth - 1)):
                learner = learner.fork()
                learner.apply(first, first.truncate(widest[1]))
                return learner.run(steps[1:])
            return learner.run(steps)

        return self._recall(("learner", depth), self.values[candidate][:depth], train)

    def _learn_widest(self, candidate: int, depth: int) -> tuple[Components, LearnedStep] | None:
        """Learn a step with the most components that a candidate of its family asks for."""

        def decompose() -> tuple[Components, LearnedStep]:
            family = self._list_family(candidate, depth)
            step = family[0].widen(family)
            return step, self._train(candidate, depth).learn(step)

        return self._try_recall(("widest", depth), self._family_key(candidate, depth), decompose)[0]

    def _make_widest_designs(self, candidate: int) -> tuple[_WidestDesigns | None, list[str]]:
        """Give the designs, if a candidate's own can be cut from them, and the warnings met."""
        depth = len(self.tuned) - 1

        def make() -> _WidestDesigns | None:
            learner = self._train(candidate, depth).fork()
            if (widest := self._learn_widest(candidate, depth)) is None:
                return None
            step, learned = widest
            if not learned.changes or step.role != "predictor" or step.may_clash(learner.columns):
                return None
            learner.apply(step, learned)
            trained, training, held_out = self._finish(candidate, learner)
            first = learned.changes[0].writes[0]
            if any(first in x.missing or x.unseen is not None for x in (training, held_out)):
                return None
            blocks = tuple(read_only(design.x.dense().T) for design in (training, held_out))
            return _WidestDesigns(trained, training, held_out, blocks)

        return self._try_recall("designs", self._family_key(candidate, depth), make)

    def _finish(self, candidate: int, learner: RecipeLearner) -> _Designs:
        trained, design = make_training_design(learner, self.encoding)
        needed = require_columns(trained, self.held_out, outcome=True)

        def replay(depth: int) -> Replayer:
            if depth:
                key = self.values[candidate][: depth - 1], needed
                earlier = self._recall(("replayer", depth - 1), key, lambda: replay(depth - 1))
            else:
                earlier = Replayer(trained.inputs, self.held_out, needed)
            return earlier.run(trained.steps[slice(*self._bounds(depth))], outcome=True)

        replayed = make_replayed_design(trained, replay(len(self.tuned)), self.encoding, True)
        return trained, design, replayed


def _read_values(untuned: Step, step: Step) -> dict[str, object]:
    # With their types, since to scikit-learn 1 and 1.0 mean different things.
    arguments, names = step.arguments(), (each.name for each in untuned.tunables)
    return {name: (type(arguments[name]), arguments[name]) for name in names}


def _is_nested(step: Step) -> TypeGuard[Components]:
    return isinstance(step, Components) and step.makes_components and bool(step.selectors.parts)
