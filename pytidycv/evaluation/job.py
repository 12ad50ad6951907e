"""What a run is asked to do. All that can be checked before any fit is checked here."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_type
from pytidycv.core.column import Column
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError
from pytidycv.core.folds import Folds, ListedFolds, WindowFolds
from pytidycv.core.random import stream_for, with_seed
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.dials import ParameterSet
from pytidycv.evaluation.candidates import Candidates, Setting
from pytidycv.evaluation.control import Control
from pytidycv.evaluation.grid import read_grid, read_parameters
from pytidycv.evaluation.schedule import Stage, make_schedule
from pytidycv.fitting.plan import Plan
from pytidycv.fitting.predicting import refuse_without_probabilities
from pytidycv.fitting.training import engine_seeds, read_weights
from pytidycv.resampling import Resamples
from pytidycv.scoring import Metric, metrics_for
from pytidycv.scoring.score import find_unused_levels

# The most scores, and the most saved predictions, that a run may hold.
MOST_SCORES = 200_000_000
MOST_PREDICTIONS = 500_000_000
# So few predictions are kept unasked, in case candidates must be compared on the same rows.
_FEW_PREDICTIONS = 2**22
_SAMPLED_RESAMPLES = 3


@frozen(eq=False)
class Job:
    """All that a worker needs, apart from a resample's rows."""

    # With its tune() marks.
    plan: Plan
    table: Table
    candidates: Candidates
    schedule: tuple[Stage, ...]
    # In the order of R's tables; then the position of the one that verbs choose by.
    metrics: tuple[Metric, ...]
    default_metric: int
    control: Control
    # The outcome's classes among all rows, where it is a column of text.
    classes: Column | None
    # The outcome's declared levels that no row has. Averages over classes leave them out.
    unused_levels: frozenset[str] = frozenset()
    # The ranges that are tuned over.
    parameters: ParameterSet | None = None
    # One for each resample, if the engine draws random numbers.
    seeds: Ints | None = None
    # What a record holds. Without scores for each resample, summary.py pools the predictions.
    keeps_scores: bool = True
    keeps_predictions: bool = False
    # In `last_fit`: the stream that the one fit draws from. That fit is kept.
    stream: Stream | None = None
    # A design of all rows, from which plain fits take theirs.
    design: Design | None = None

    @property
    def needs_probabilities(self) -> bool:
        used = self.stream or self.control.extract or self.plan.postprocessor
        return bool(used) or any(metric.needs == "prob" for metric in self.metrics)

    def without_extras(self) -> "Job":
        """Give a job for the package's own use, which neither saves predictions nor extracts."""
        return evolve(self, control=evolve(self.control, save_pred=False, extract=None))

    def for_candidates(self, positions: Ints) -> "Job":
        """Schedule only some of the candidates."""
        settings = {each: self.candidates.settings[each] for each in positions.tolist()}
        return evolve(self, schedule=make_schedule(self.plan, settings))

    def on_folds(self, folds: Folds, seed: int | None) -> "Job":
        """Settle all that depends on the resamples, and refuse a run that is too large."""
        folds = drop_lagged_rows(folds)
        count, size = len(self.candidates), f"{len(self.candidates):,} candidates on {len(folds):,}"
        if len(self.metrics) * count * len(folds) > MOST_SCORES:
            raise ArgumentError(
                f"{size} resamples would give more than {MOST_SCORES:,} scores. Use a smaller "
                "grid or fewer resamples."
            )
        pooled = folds.leave_one_out or _holds_out_single_rows(folds)
        held_out = len(folds) if pooled else _estimate_held_out(folds)
        predictions = count * held_out * self._count_classes()
        needed = pooled or self.control.save_pred
        if needed and predictions > MOST_PREDICTIONS:
            advice = "Use vfold_cv()" if pooled else "Leave out save_pred=True"
            raise ArgumentError(
                f"{size} resamples would keep more than {MOST_PREDICTIONS:,} predictions. "
                f"{advice}, or use a smaller grid."
            )
        return evolve(
            self,
            seeds=engine_seeds(self.plan.spec.engine_class(), stream_for(seed), len(folds)),
            control=evolve(self.control, save_pred=needed),
            keeps_scores=not pooled,
            keeps_predictions=needed or predictions <= _FEW_PREDICTIONS,
        )

    def _count_classes(self) -> int:
        if not self.plan.classifies:
            return 1
        columns = [self.table[x] for x in self.plan.outcome_columns if x in self.table]
        return max([2, *(len(column.levels) for column in columns)])


def drop_lagged_rows(folds: Folds) -> Folds:
    """Leave out of the held-out rows those that `lag=` repeats: the model was fitted to them."""
    if not folds.lag:
        return folds
    if isinstance(folds, WindowFolds):
        return WindowFolds(folds.n_rows, folds.edges + np.array([0, 0, folds.lag, 0]))
    held = tuple(folds.out_id(index)[folds.lag :] for index in range(len(folds)))
    return ListedFolds(folds.n_rows, tuple(map(folds.in_id, range(len(folds)))), held)


def _holds_out_single_rows(folds: Folds) -> bool:
    """Whether resamples hold out under two rows on average, as windows of an uneven index may."""
    sizes = (len(folds.out_id(index)) for index in range(len(folds)))
    few = len(folds) > 1 and all(total < 2 * len(folds) for total in accumulate(sizes))
    # Bootstraps hold out so few only by chance, and may include the apparent resample.
    return few and len(folds.in_id(0)) < folds.n_rows


def _estimate_held_out(folds: Folds) -> float:
    sampled = range(0, len(folds), -(-len(folds) // _SAMPLED_RESAMPLES))
    return sum(len(folds.out_id(index)) for index in sampled) * len(folds) / len(sampled)


def make_job(plan: Plan, table: Table, metrics: Any, control: Any) -> Job:
    """Check the arguments of a run that tunes nothing."""
    plan.refuse_tuning()
    return _make_job(plan, plan.check_table(table), [{}], metrics, control)


def make_tuning_job(
    plan: Plan,
    resamples: Resamples,
    param_info: Any,
    grid: Any,
    metrics: Any,
    control: Any,
    seed: int | None,
) -> Job:
    table, parameters = plan.check_table(resamples.table), read_parameters(plan, param_info)
    # A grid of a given size may draw random numbers.
    with with_seed(seed):
        settings = read_grid(grid, plan, parameters, table) if parameters else [{}]
        job = _make_job(plan, table, settings, metrics, control)
        return evolve(job, parameters=parameters).on_folds(resamples.folds, None)


def _make_job(plan: Plan, table: Table, grid: Sequence[Setting], metrics: Any, control: Any) -> Job:
    control = check_type("control", control or Control(), Control, "made by control_resamples()")
    chosen, candidates = metrics_for(metrics, plan.spec.mode), Candidates.of(plan, grid)
    schedule = make_schedule(plan, dict(enumerate(candidates.settings)))
    if not schedule[0].fits[0].engine.gives_probabilities:
        chosen = chosen if metrics else tuple(each for each in chosen if each.needs != "prob")
        refuse_without_probabilities(
            plan.postprocessor is None and all(each.needs != "prob" for each in chosen)
        )
    if plan.weights is not None:
        read_weights(plan.weights, table)
    first = _find_first_metric(metrics, [each.name for each in chosen])
    outcomes = [table[name] for name in plan.outcome_columns if name in table]
    unused = frozenset(x.levels[at] for x in outcomes for at in find_unused_levels(x))
    classes = plan.text_classes(table)
    return Job(plan, table, candidates, schedule, chosen, first, control, classes, unused)


def _find_first_metric(given: Any, names: list[str]) -> int:
    """Find the metric that was written first, which tables need not list first."""
    if given is None:
        return names.index("roc_auc") if "roc_auc" in names else 0
    while not isinstance(given, Metric):
        given = given[0] if isinstance(given, list | tuple) else given.metrics
    return names.index(given.name)
