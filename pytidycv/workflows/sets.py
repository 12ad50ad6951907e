"""Many workflows, run on the same resamples and ranked."""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.checks import (
    check_choice,
    check_flag,
    check_keywords,
    check_type,
    public,
    refuse,
)
from pytidycv.core.design import CaseWeights
from pytidycv.core.display import Summarised, Summary, first_rows
from pytidycv.core.errors import ArgumentError, PytidycvError, recorded_warnings, warn
from pytidycv.core.random import stream_for
from pytidycv.core.wording import listed
from pytidycv.evaluation.compare import Entrant, compare_models, mismatch
from pytidycv.evaluation.resample import checked_resamples, fit_resamples, tune_grid
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.select import as_loss, best_candidate
from pytidycv.fitting.plan import as_preprocessor
from pytidycv.fitting.printing import preprocessor_kind
from pytidycv.models.spec import ModelSpec
from pytidycv.scoring.metric import Metric
from pytidycv.workflows.plotting import autoplot
from pytidycv.workflows.workflow import Workflow, workflow

_TUNING_OPTIONS = ("grid", "param_info")
_OPTIONS = ("resamples", "metrics", "control", *_TUNING_OPTIONS)


@frozen(eq=False)
class _Entry:
    id: str
    workflow: Workflow
    options: tuple[tuple[str, Any], ...] = ()
    result: Results | PytidycvError | None = None

    def labels(self) -> tuple[str, str]:
        plan = self.workflow.plan()
        return preprocessor_kind(plan.preprocessor), plan.spec.name


def _named(argument: str, given: Any, name_of: Callable[[Any], str]) -> list[tuple[str, Any]]:
    """Name the items of a list as R does: by their kind, numbered where that repeats."""
    if isinstance(given, Mapping) and given:
        return [(str(name), item) for name, item in given.items()]
    if isinstance(given, str) or not isinstance(given, Sequence) or not given:
        refuse(argument, "a dict or a list, with at least one item", given)
    names = [name_of(item) for item in given]
    return [
        (name if names.count(name) == 1 else f"{name}_{number}", item)
        for number, (name, item) in enumerate(zip(names, given, strict=True), start=1)
    ]


@public
def workflow_set(
    preproc: Any, models: Any, cross: bool = True, case_weights: CaseWeights | None = None
) -> "WorkflowSet":
    """Make a workflow of each formula or recipe with each model.

    Parameters
    ----------
    preproc, models
        Dicts or lists. A workflow's id joins its two names: "small_lm".
    cross
        False pairs them in order instead.
    case_weights
        From `frequency_weights` or `importance_weights`, for every workflow.

    Examples
    --------
    >>> workflow_set({"small": "mpg ~ weight", "full": "mpg ~ weight + year"}, {"lm": linear_reg()})
    # A workflow set
    wflow_id  preproc  model       option  result
    small_lm  formula  linear_reg
    full_lm   formula  linear_reg
    """
    first = _named("preproc", preproc, lambda x: preprocessor_kind(as_preprocessor(x, "preproc")))
    second = _named("models", models, lambda x: check_type("models", x, ModelSpec, "models").name)
    if check_flag("cross", cross) or 1 in (len(first), len(second)):
        pairs = list(itertools.product(first, second))
    elif len(first) == len(second):
        pairs = list(zip(first, second, strict=True))
    else:
        raise ArgumentError("With cross=False, `preproc` and `models` must be equally long.")
    flows = [(f"{one}_{other}", workflow(x, spec)) for (one, x), (other, spec) in pairs]
    if case_weights is not None:
        flows = [(id, flow.add_case_weights(case_weights)) for id, flow in flows]
    if repeated := [id for id, count in Counter(id for id, _ in flows).items() if count > 1]:
        raise ArgumentError(f"Several workflows would be named {listed(repeated)}. Rename them.")
    return WorkflowSet(tuple(_Entry(id, flow) for id, flow in flows))


def _checked(argument: str, value: object) -> "WorkflowSet":
    return check_type(argument, value, WorkflowSet, "a workflow set")


@public
def option_add(
    x: "WorkflowSet", *, id: str | Sequence[str] | None = None, **options: Any
) -> "WorkflowSet":
    """Give some workflows, or all, arguments of their own for `workflow_map`, such as a `grid`.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight"], [nearest_neighbor("regression", neighbors=tune())])
    >>> flows = flows.option_add(grid={"neighbors": [5, 25]}, id="formula_nearest_neighbor")
    """
    check_keywords("option_add()", options, _OPTIONS)
    known = _checked("x", x).wflow_id
    ids = (
        known
        if id is None
        else [x._entry(each).id for each in ([id] if isinstance(id, str) else id)]
    )
    return WorkflowSet(
        tuple(
            evolve(entry, options=tuple((dict(entry.options) | options).items()))
            if entry.id in ids
            else entry
            for entry in x.entries
        )
    )


@public
def workflow_map(
    object: "WorkflowSet",
    fn: Any = "tune_grid",
    verbose: bool = False,
    seed: int | None = None,
    **options: Any,
) -> "WorkflowSet":
    """Resample or tune every workflow of a set. One that fails is reported, and the rest go on.

    Parameters
    ----------
    object
        A workflow set.
    fn
        "tune_grid", which resamples a workflow that has nothing to tune, or "fit_resamples".
    verbose
        Whether to print each workflow's id as it starts.
    seed
        For models that draw random numbers. Each workflow starts from it.
    **options
        `resamples`, `metrics`, `control`, `grid` and `param_info`. Those of `option_add` win.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
    >>> flows = flows.workflow_map("fit_resamples", resamples=vfold_cv(load_dataset("Auto")))
    """
    check_keywords("workflow_map()", options, _OPTIONS)
    verb = check_choice("fn", getattr(fn, "__name__", fn), ("tune_grid", "fit_resamples"))
    entries = [evolve(entry, result=None) for entry in _checked("object", object).entries]
    for entry in entries:
        checked_resamples((options | dict(entry.options)).get("resamples"))
    if seed is None:
        # R takes this draw from the stream whatever the models are.
        seed = int(stream_for(None).sample(10_000, 1)[0]) + 1
    for position, entry in enumerate(entries):
        if check_flag("verbose", verbose):
            print(f"{position + 1} of {len(entries)}: {entry.id}")
        try:
            result = _run(entry, verb, options | dict(entry.options), seed)
        except KeyboardInterrupt:
            if not position:
                raise
            warn(f"Ctrl-C stopped the set: {listed(x.id for x in entries[position:])} did not run.")
            break
        entries[position] = evolve(entry, result=result)
        if isinstance(result, Results) and result.run.stopped_by:
            break
    errors = [entry.result for entry in entries if isinstance(entry.result, PytidycvError)]
    if len(errors) == len(entries):
        raise errors[0]
    return WorkflowSet(tuple(entries))


def _run(entry: _Entry, verb: str, options: dict[str, Any], seed: int) -> Results | PytidycvError:
    tunes = verb == "tune_grid" and bool(entry.workflow.plan().tunables())
    used = {name: value for name, value in options.items() if tunes or name not in _TUNING_OPTIONS}
    result: Results | PytidycvError
    with recorded_warnings() as messages:
        try:
            result = (tune_grid if tunes else fit_resamples)(entry.workflow, seed=seed, **used)
        except PytidycvError as error:
            result = error
            messages.append(f"It failed. {error}")
    for message in messages:
        warn(f"`{entry.id}`: {message}")
    return result


@public
def extract_workflow_set_result(x: "WorkflowSet", id: str) -> Results:
    """Give the results of one workflow of a set.

    Examples
    --------
    >>> flows = workflow_set({"small": "mpg ~ weight"}, {"lm": linear_reg()})
    >>> flows = flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"), seed=1))
    >>> len(extract_workflow_set_result(flows, "small_lm").collect_metrics())
    2
    """
    result = _checked("x", x)._entry(id).result
    if not isinstance(result, Results):
        cause = f"It failed: {result}" if result else "Run the set with workflow_map() first."
        raise ArgumentError(f"`{id}` has no results. {cause}")
    return result


@public
def rank_results(
    x: "WorkflowSet", rank_metric: str | Metric | None = None, *, select_best: bool = False
) -> pd.DataFrame:
    """Rank every candidate of every workflow by a metric: by default, the first.

    Candidates scored on fewer resamples than the others come last. Workflows that were not scored
    on the same rows and the same scale give a warning.

    Parameters
    ----------
    x
        A workflow set that `workflow_map` has run.
    rank_metric
        The metric's name.
    select_best
        Whether to keep only each workflow's best candidate.

    Examples
    --------
    >>> flows = workflow_set({"year": "mpg ~ year", "weight": "mpg ~ weight"}, {"lm": linear_reg()})
    >>> flows = flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"), seed=1), metrics=rmse)
    >>> rank_results(flows)["wflow_id"].tolist()
    ['weight_lm', 'year_lm']
    """
    results = _checked("x", x).results_by_id()
    first = next(iter(results.values()))
    metric = first.job.metrics[first.metric_position(rank_metric, "rank_metric")]
    entrants = [
        Entrant(id, each, best_candidate(each, each.metric_position(metric, "rank_metric")))
        for id, each in results.items()
    ]
    reasons = [reason for other in entrants[1:] if (reason := mismatch(entrants[0], other))]
    if reasons:
        warn("This ranking compares unlike scores. " + " ".join(reasons[:3]))
    keys = ["wflow_id", ".config"]
    table = x._stacked(Results.collect_metrics, results).rename(columns={"preproc": "preprocessor"})
    ranked = table[table[".metric"] == metric.name]
    ranked = ranked.assign(
        loss=as_loss(metric, ranked["mean"]), short=ranked["n"] < ranked["n"].max()
    )
    ranked = ranked.sort_values(["short", "loss"], kind="stable")
    if check_flag("select_best", select_best):
        ranked = ranked.drop_duplicates("wflow_id")
    table = ranked[keys].assign(rank=range(1, len(ranked) + 1)).merge(table, on=keys)
    return table[[*keys, ".metric", "mean", "std_err", "n", "preprocessor", "model", "rank"]]


@frozen(eq=False, repr=False)
class WorkflowSet(Summarised):
    """What `workflow_set` returns.

    Examples
    --------
    >>> workflow_set(["mpg ~ weight"], [linear_reg()]).wflow_id
    ['formula_linear_reg']
    """

    entries: tuple[_Entry, ...]

    @property
    def wflow_id(self) -> list[str]:
        return [entry.id for entry in self.entries]

    def __len__(self) -> int:
        return len(self.entries)

    def _entry(self, id: str) -> _Entry:
        return self.entries[self.wflow_id.index(check_choice("id", id, self.wflow_id))]

    def results_by_id(self) -> dict[str, Results]:
        """Give the results that there are, and say which workflows have none."""
        results = {x.id: x.result for x in self.entries if isinstance(x.result, Results)}
        if not results:
            raise ArgumentError("The set has no results. Run it with workflow_map() first.")
        if absent := [id for id in self.wflow_id if id not in results]:
            warn(f"Left out, because they failed or did not run: {listed(absent)}.")
        return results

    def _stacked(
        self, collect: Callable[[Results], pd.DataFrame], results: Mapping[str, Results]
    ) -> pd.DataFrame:
        tables = []
        for id, each in results.items():
            table = collect(each).drop(columns=list(each.job.schedule.ids), errors="ignore")
            preproc, model = self._entry(id).labels()
            config = {".config": table.pop(".config")} if ".config" in table else {}
            front = pd.DataFrame(
                {"wflow_id": id, **config, "preproc": preproc, "model": model}, table.index
            )
            tables.append(pd.concat([front, table], axis=1))
        return pd.concat(tables, ignore_index=True)

    @public
    def collect_metrics(self, summarize: bool = True) -> pd.DataFrame:
        """Give the metrics of every workflow in one table.

        Examples
        --------
        >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
        >>> len(flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"))).collect_metrics())
        4
        """
        return self._stacked(lambda each: each.collect_metrics(summarize), self.results_by_id())

    @public
    def collect_predictions(self, summarize: bool = True) -> pd.DataFrame:
        """Give the held-out predictions of every workflow in one table.

        Examples
        --------
        >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
        >>> keep, folds = control_grid(save_pred=True), vfold_cv(load_dataset("Auto"))
        >>> len(flows.workflow_map(resamples=folds, control=keep).collect_predictions())
        784
        """
        return self._stacked(lambda each: each.collect_predictions(summarize), self.results_by_id())

    @public
    def collect_notes(self) -> pd.DataFrame:
        """Give the notes of every workflow in one table.

        Examples
        --------
        >>> flows = workflow_set(["mpg ~ weight"], [linear_reg()])
        >>> len(flows.workflow_map(resamples=vfold_cv(load_dataset("Auto"))).collect_notes())
        0
        """
        return self._stacked(Results.collect_notes, self.results_by_id())

    @public
    def extract_workflow(self, id: str) -> Workflow:
        """Give the workflow with this id.

        Examples
        --------
        >>> flows = workflow_set({"small": "mpg ~ weight"}, {"lm": linear_reg()})
        >>> fitted = flows.extract_workflow("small_lm").fit(load_dataset("Auto"))
        """
        return self._entry(id).workflow

    def _summary(self) -> Summary:
        def row(position: int) -> list[str]:
            entry = self.entries[position]
            state = "" if entry.result is None else "failed"
            if isinstance(entry.result, Results):
                state = "tuned" if entry.result.job.schedule.ids else "resampled"
                state += " (partial)" * bool(entry.result.run.stopped_by)
            return [entry.id, *entry.labels(), ", ".join(dict(entry.options)), state]

        header = ["wflow_id", "preproc", "model", "option", "result"]
        return Summary(["A workflow set"], header, *first_rows(len(self), row))

    option_add = option_add
    workflow_map = workflow_map
    rank_results = rank_results
    extract_workflow_set_result = extract_workflow_set_result
    compare_models = compare_models
    autoplot = autoplot
