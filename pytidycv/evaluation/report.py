"""What a piece of work reports: scores, notes and whatever is to be kept. It is only data."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from attrs import define, field, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.column import Column
from pytidycv.core.design import Design
from pytidycv.core.errors import DataError, PytidycvError, recorded_warnings
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.engines.base import LinearFits
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.fingerprint import fingerprint
from pytidycv.evaluation.held_out import HeldOut
from pytidycv.evaluation.schedule import Schedule
from pytidycv.fitting.model_fit import WorkflowFit
from pytidycv.scoring.metric import Metric
from pytidycv.scoring.score import score


@frozen(eq=False)
class Job:
    """All that a worker needs, apart from a resample's rows."""

    table: Table
    schedule: Schedule
    metrics: tuple[Metric, ...]
    control: Control
    # The outcome's classes among all rows, where it is a column of text.
    classes: Column | None = None
    # Whether the predictions are scored at the end, all together: leave-one-out.
    pooled: bool = False
    keeps_fits: bool = False
    # The stream that the one fit of `last_fit` draws from, in place of a task's seed.
    stream: Stream | None = None
    # A design of all rows, from which plain fits take theirs.
    design: Design | None = None

    @property
    def needs_probabilities(self) -> bool:
        kept = self.keeps_fits or self.control.extract is not None
        return kept or any(metric.needs == "prob" for metric in self.metrics)


@frozen(eq=False)
class Note:
    resamples: Ints
    location: str
    text: str
    # For an error: its class, and where it was raised.
    error: type[PytidycvError] | None = None
    trace: str | None = None


@frozen(eq=False)
class Scored:
    candidates: Ints
    resamples: Ints
    # Shaped (metrics, candidates, resamples).
    values: Floats
    estimators: tuple[str, ...]
    # As `fingerprint` gives them, and the name of the event. Comparisons need these to agree.
    marks: Floats
    event: str | None


@define(eq=False)
class Report:
    # Which candidates have predictions for which resamples.
    predicted: list[tuple[Ints, Ints]] = field(factory=list)
    scored: list[Scored] = field(factory=list)
    held_out: list[HeldOut] = field(factory=list)
    notes: list[Note] = field(factory=list)
    # Column names, each with the positions of rows that its gaps cost.
    missing: list[tuple[str, Ints]] = field(factory=list)
    # By (resample, candidate).
    extracts: dict[tuple[int, int], Any] = field(factory=dict)
    fits: dict[tuple[int, int], WorkflowFit] = field(factory=dict)
    # In place of `fits` where work was shared: the resamples, their fits, and every row's design.
    linear_fits: list[tuple[Ints, LinearFits, Design]] = field(factory=list)

    def absorb(self, other: "Report") -> None:
        self.scored += other.scored
        self.held_out += other.held_out
        self.notes += other.notes
        self.missing += other.missing
        self.extracts |= other.extracts
        self.fits |= other.fits
        self.linear_fits += other.linear_fits
        # Last, so that Ctrl-C cannot leave a claim with nothing behind it.
        self.predicted += other.predicted

    @contextmanager
    def noting(self, resamples: Ints, location: str) -> Iterator[None]:
        """Turn warnings into notes. An error is noted too, and raised again as `Failed`."""
        with recorded_warnings() as messages:
            try:
                yield
            except Exception as error:
                ours = isinstance(error, PytidycvError)
                text = str(error) if ours else f"{type(error).__name__.lstrip('_')}: {error}"
                kind: Any = type(error) if ours else PytidycvError
                self.notes.append(Note(resamples, location, text, kind, traceback.format_exc()))
                raise Failed from error
            finally:
                self.notes += [Note(resamples, location, message) for message in messages]

    def take_in(self, job: Job, held: HeldOut) -> None:
        """Score held-out predictions, and keep them if they are wanted."""
        for name, values in (
            ("outcome", held.truth.values),
            ("prediction", held.predictions.values),
        ):
            if np.isinf(values).any():
                raise DataError(
                    f"The {name} of a held-out row is infinite. Remove the rows with infinite "
                    "values, or make the values missing."
                )
        if not job.pooled:
            scored, notes = score_held_out(held, job.metrics, job.control)
            self.scored.append(scored)
            self.notes += notes
        if job.pooled or job.control.save_pred:
            self.held_out.append(held)
        self.predicted.append((held.candidates, held.resamples))


class Failed(Exception):
    """A step failed, and the cause is in the notes."""


def score_held_out(
    held: HeldOut, metrics: Sequence[Metric], control: Control, *, explain: bool = True
) -> tuple[Scored, list[Note]]:
    event = held.event(control.event_level)
    scores = score(
        metrics,
        held.truth,
        held.predictions,
        held.bounds,
        weights=held.weights,
        event=event,
        explain=explain,
    )
    segments: dict[str, list[int]] = {}
    for segment, _, message in scores.notes:
        segments.setdefault(message, []).append(segment)
    notes = [Note(held.resamples[np.unique(x)], "internal", text) for text, x in segments.items()]
    name = held.truth.levels[event] if len(held.truth.levels) == 2 else None
    marks = fingerprint(held)
    return Scored(
        held.candidates, held.resamples, scores.values, scores.estimators, marks, name
    ), notes
