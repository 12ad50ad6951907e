"""Held-out predictions: what the shared and the plain route both hand on."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints, bounds_of
from pytidycv.core.collation import sort_key
from pytidycv.core.column import MISSING, Column, Kind
from pytidycv.core.design import Design
from pytidycv.core.outcome import EventLevel, Predictions, event_code
from pytidycv.evaluation.schedule import ScheduledFit


@frozen(eq=False)
class HeldOut:
    """Some candidates' predictions for the held-out rows of some resamples, end to end."""

    candidates: Ints
    resamples: Ints
    bounds: Ints
    # Positions in the data.
    rows: Ints
    # Numbers, or a category whose levels the probabilities follow.
    truth: Column
    predictions: Predictions
    outcome_name: str
    # The outcome's kind before it was read as classes.
    outcome_kind: Kind
    # Frequency weights.
    weights: Floats | None = None

    @classmethod
    def of(
        cls,
        fit: ScheduledFit,
        design: Design,
        where: tuple[Ints, Ints, Ints],
        truth: Column,
        predictions: Predictions,
        weights: Floats | None,
    ) -> "HeldOut":
        """Give a fit's predictions, one set for each submodel, to the candidates that it serves.

        `where` is the resamples, the bounds between them, and their rows.
        """
        assert design.outcome is not None
        name, kind = design.outcome_name, design.outcome.kind
        if fit.plans[0].postprocessor is not None:
            event = event_code(Column(kind, np.empty(0)), truth, None)
            adjusted = [
                plan.postprocessor.apply(predictions.take(slice(at, at + 1)), truth, event)
                for plan, at in zip(fit.plans, fit.submodel_of_candidates, strict=True)
                if plan.postprocessor
            ]
            predictions = _concatenate_parts(adjusted, axis=0)
        elif len(predictions.values) < len(fit.candidates):
            taken = (predictions.take(slice(at, at + 1)) for at in fit.submodel_of_candidates)
            predictions = _concatenate_parts(list(taken), axis=0)
        return cls(fit.candidates, *where, truth, predictions, name, kind, weights)

    def event(self, event_level: EventLevel) -> int:
        if not self.truth.is_nominal:
            return 0
        return event_code(Column(self.outcome_kind, np.empty(0)), self.truth, event_level)

    def resample_of_rows(self) -> Ints:
        return self.resamples.repeat(np.diff(self.bounds))

    def scorable(self) -> Bools:
        """Mark, for each candidate, the rows that have a truth, a prediction and a weight."""
        values = self.predictions.values
        marks: Bools = ~np.isnan(values if values.ndim == 2 else values[..., 0])
        if (missing := self.truth.missing()) is not None:
            marks &= ~missing
        return marks if self.weights is None else marks & (self.weights > 0)

    def outcome(self) -> Column:
        """Give the truth in the user's own type: booleans and 0/1 values are not categories."""
        if self.truth.is_nominal and self.outcome_kind not in ("text", "category"):
            codes = self.truth.values
            return Column(self.outcome_kind, np.where(codes < 0, np.nan, codes))
        return self.truth

    def of_candidate(self, position: int) -> "HeldOut":
        one = slice(position, position + 1)
        return evolve(self, candidates=self.candidates[one], predictions=self.predictions.take(one))

    def only(self, marked: Bools) -> "HeldOut":
        """Keep the resamples that are marked among all of them."""
        kept = marked[self.resamples]
        return self if kept.all() else self.of_resamples(np.flatnonzero(kept))

    def in_order(self) -> "HeldOut":
        rising = (self.resamples[1:] > self.resamples[:-1]).all()
        return self if rising else self.of_resamples(np.argsort(self.resamples))

    def of_resamples(self, positions: Ints) -> "HeldOut":
        sizes = np.diff(self.bounds)[positions]
        bounds = bounds_of(sizes)
        taken = np.arange(bounds[-1]) + (self.bounds[positions] - bounds[:-1]).repeat(sizes)
        return self.of_rows(taken, self.resamples[positions], bounds)

    def of_rows(self, taken: Ints, resamples: Ints, bounds: Ints) -> "HeldOut":
        return evolve(
            self,
            resamples=resamples,
            bounds=bounds,
            rows=self.rows[taken],
            truth=self.truth.take(taken),
            predictions=self.predictions.take(rows=taken),
            weights=None if self.weights is None else self.weights[taken],
        )


def _concatenate_parts(parts: Sequence[Predictions], axis: int) -> Predictions:
    values = np.concatenate([part.values for part in parts], axis)
    if values.ndim == 2:
        return Predictions(values)
    return Predictions(values, np.concatenate([part.class_codes() for part in parts], axis))


def unite_classes(columns: Sequence[Column]) -> Column:
    """Give a category with every level of several: those of text depend on the rows at hand."""
    widest = max(columns, key=lambda column: len(column.levels))
    labels = {
        level: label
        for column in columns
        for level, label in zip(column.levels, column.labels or column.levels, strict=True)
    }
    if len(labels) == len(widest.levels):
        return widest
    levels = tuple(sorted(labels, key=sort_key))
    return evolve(widest, levels=levels, labels=tuple(map(labels.get, levels)))


def pad_classes(predictions: Predictions, fitted: Column, classes: Column) -> Predictions:
    """Give probability zero to the classes that a model never saw."""
    if fitted.levels == classes.levels:
        return predictions
    places = [classes.levels.index(level) for level in fitted.levels]
    values = np.zeros((*predictions.values.shape[:2], len(classes.levels)))
    values[..., places] = predictions.values
    values[np.isnan(predictions.values[..., 0])] = np.nan
    return Predictions(values, np.array([*places, MISSING])[predictions.class_codes()])


def group_by_candidate(parts: Sequence[HeldOut], n_candidates: int) -> dict[int, HeldOut]:
    """Give each candidate's predictions in one piece, with the resamples in no order."""
    classes = unite_classes([part.truth for part in parts]) if parts[0].truth.is_nominal else None
    pieces: list[list[HeldOut]] = [[] for _ in range(n_candidates)]
    for part in parts:
        if classes is not None and part.truth.levels != classes.levels:
            truth = evolve(classes, values=part.truth.recode(classes.levels)[0])
            part = evolve(
                part, truth=truth, predictions=pad_classes(part.predictions, part.truth, classes)
            )
        for position, candidate in enumerate(part.candidates.tolist()):
            pieces[candidate].append(part.of_candidate(position))
    return {candidate: concatenate_held_out(own) for candidate, own in enumerate(pieces) if own}


def concatenate_held_out(parts: list[HeldOut]) -> HeldOut:
    """Put pieces of one candidate each end to end."""
    first = parts[0]
    if len(parts) == 1:
        return first
    weights = [part.weights for part in parts if part.weights is not None]
    return evolve(
        first,
        resamples=np.concatenate([part.resamples for part in parts]),
        bounds=bounds_of(np.concatenate([np.diff(part.bounds) for part in parts])),
        rows=np.concatenate([part.rows for part in parts]),
        truth=evolve(
            first.truth, values=np.concatenate([x.truth.values for x in parts]), exact=None
        ),
        predictions=_concatenate_parts([part.predictions for part in parts], axis=1),
        weights=np.concatenate(weights) if weights else None,
    )
