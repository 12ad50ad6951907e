"""What a piece of work hands back: scores, predictions, notes and extracts. It is only data."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal

import numpy as np
from attrs import define, evolve, field, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.errors import DataError, PytidycvError, record_warnings
from pytidycv.evaluation.checksums import compute_checksums
from pytidycv.evaluation.held_out import HeldOut
from pytidycv.evaluation.job import Job
from pytidycv.fitting.model_fit import WorkflowFit
from pytidycv.scoring.score import score

Phase = Literal["predictions", "extracts"] | None


@frozen(eq=False)
class Note:
    resamples: Ints
    location: str
    text: str
    phase: Phase = None
    # For an error: its class, and where it was raised.
    error: type[PytidycvError] | None = None
    trace: str | None = None


@frozen(eq=False)
class ScoreTable:
    """The scores of some candidates on some resamples, with NaN where there is none."""

    candidates: Ints
    resamples: Ints
    # Shaped (metrics, candidates, resamples).
    values: Floats
    estimators: tuple[str, ...]
    # What was scored: see `Checksum`. Then the event's name, if there are two classes.
    checksums: Floats
    event: str | None

    @classmethod
    def merge(cls, parts: Sequence["ScoreTable"], shape: tuple[int, ...]) -> "ScoreTable":
        """Make the table of all candidates and resamples."""
        first = parts[0]
        values = np.full((len(first.values), *shape), np.nan)
        checksums = np.zeros((len(first.checksums), *shape))
        for part in parts:
            cells = slice(None), part.candidates[:, None], part.resamples
            values[cells], checksums[cells] = part.values, part.checksums
        candidates, resamples = map(np.arange, shape)
        return cls(candidates, resamples, values, first.estimators, checksums, first.event)

    def take(self, candidate: int, resamples: Ints) -> "ScoreTable":
        """Give one candidate's part of a merged table."""
        cells = slice(None), slice(candidate, candidate + 1), resamples
        return evolve(
            self,
            candidates=np.array([candidate]),
            resamples=resamples,
            values=self.values[cells],
            checksums=self.checksums[cells],
        )


class NotedFailure(Exception):
    """Some work failed, and the cause is in the notes."""


@define(eq=False)
class Record:
    """The one kind of thing that routes and workers return. Records add up in any order."""

    scores: list[ScoreTable] = field(factory=list)
    predictions: list[HeldOut] = field(factory=list)
    notes: list[Note] = field(factory=list)
    # Column names, each with the positions of the rows that its missing values cost.
    missing: list[tuple[str, Ints]] = field(factory=list)
    # By (resample, candidate).
    extracts: dict[tuple[int, int], Any] = field(factory=dict)
    # From `last_fit`.
    final_fit: WorkflowFit | None = None
    # If the run did not finish: what stopped it, and a sentence on that and how far it got.
    stop: BaseException | None = None
    interruption: str | None = None

    def require_finished(self) -> "Record":
        """Raise what stopped the run, where part of a run is of no use."""
        if self.stop is not None:
            raise self.stop
        return self

    def append(self, other: "Record") -> None:
        self.notes += other.notes
        self.missing += other.missing
        self.extracts |= other.extracts
        self.final_fit = other.final_fit or self.final_fit
        self.predictions += other.predictions
        # Last, so that Ctrl-C cannot leave a score with nothing behind it.
        self.scores += other.scores

    @contextmanager
    def catch_notes(self, resamples: Ints, location: str, phase: Phase = None) -> Iterator[None]:
        """Turn warnings into notes. An error is noted too, and raised again as `NotedFailure`."""
        with record_warnings() as messages:
            try:
                yield
            except Exception as error:
                ours = isinstance(error, PytidycvError)
                text = str(error) if ours else f"{type(error).__name__.lstrip('_')}: {error}"
                kind: Any = type(error) if ours else PytidycvError
                self.notes.append(
                    Note(resamples, location, text, phase, kind, traceback.format_exc())
                )
                raise NotedFailure from error
            finally:
                self.notes += [Note(resamples, location, message, phase) for message in messages]

    def add_predictions(self, job: Job, held: HeldOut) -> None:
        """Score held-out predictions, and keep them if they are wanted."""
        for name, values in ("outcome", held.truth.values), ("prediction", held.predictions.values):
            if np.isinf(values).any():
                raise DataError(
                    f"The {name} of a held-out row is infinite. Remove the rows with infinite "
                    "values, or make the values missing."
                )
        if job.keeps_scores:
            self.scores.append(score_held_out(job, held, self.notes))
        if job.keeps_predictions:
            self.predictions.append(held)

    def add_extract(self, job: Job, fitted: WorkflowFit, cell: tuple[int, int], where: str) -> None:
        """Call the control's `extract` on the fit of one resample and candidate."""
        assert job.control.extract is not None
        with suppress(NotedFailure), self.catch_notes(np.array(cell[:1]), where, "extracts"):
            self.extracts[cell] = job.control.extract(fitted)


def score_held_out(job: Job, held: HeldOut, notes: list[Note] | None = None) -> ScoreTable:
    """Score predictions. With `notes`, add one for each score that is missing."""
    event = held.event(job.control.event_level)
    scores = score(
        job.metrics,
        held.truth,
        held.predictions,
        held.bounds,
        weights=held.weights,
        event=event,
        explain=notes is not None,
        unused=tuple(at for at, x in enumerate(held.truth.levels) if x in job.unused_levels),
    )
    if notes is not None:
        segments: dict[str, list[int]] = {}
        for segment, _, message in scores.notes:
            segments.setdefault(message, []).append(segment)
        notes += [Note(held.resamples[np.unique(x)], "internal", y) for y, x in segments.items()]
    name = held.truth.levels[event] if len(held.truth.levels) == 2 else None
    checksums = compute_checksums(held)
    return ScoreTable(
        held.candidates, held.resamples, scores.values, scores.estimators, checksums, name
    )
