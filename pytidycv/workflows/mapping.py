"""Running every workflow of a set."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from attrs import evolve

from pytidycv.core.checks import (
    check_choice,
    check_flag,
    check_keywords,
    public,
)
from pytidycv.core.errors import PytidycvError, record_warnings, warn
from pytidycv.core.random import stream_for
from pytidycv.core.wording import list_items
from pytidycv.evaluation.resample import check_resamples, fit_resamples, tune_grid
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.run import WorkersLost
from pytidycv.search import tune_bayes, tune_race_anova, tune_sim_anneal
from pytidycv.workflows.entries import SetEntry, check_set

if TYPE_CHECKING:
    from pytidycv.workflows.sets import WorkflowSet

_TUNING_OPTIONS = ("grid", "param_info", "iter", "initial", "objective")
_VERBS: dict[str, Callable[..., Results]] = {
    verb.__name__: verb
    for verb in (tune_grid, fit_resamples, tune_race_anova, tune_bayes, tune_sim_anneal)
}
_OPTIONS = ("resamples", "metrics", "control", *_TUNING_OPTIONS)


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
    known = check_set("x", x).wflow_id
    named = known if id is None else [id] if isinstance(id, str) else id
    chosen = [x._entry(each) for each in named]
    entries = (
        evolve(entry, options=tuple((dict(entry.options) | options).items()))
        if entry in chosen
        else entry
        for entry in x._entries
    )
    return type(x)(tuple(entries), x._interrupted)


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
        "tune_grid", "tune_race_anova", "tune_bayes" or "tune_sim_anneal", each of which just
        resamples a workflow that has nothing to tune; or "fit_resamples".
    verbose
        Whether to print each workflow's id as it starts.
    seed
        For models that draw random numbers. Each workflow starts from it.
    **options
        The arguments of `fn`, such as `resamples` and `grid`. Those of `option_add` win.

    Examples
    --------
    >>> flows = workflow_set(["mpg ~ weight", "mpg ~ year"], [linear_reg()])
    >>> flows = flows.workflow_map("fit_resamples", resamples=vfold_cv(load_dataset("Auto")))
    """
    check_keywords("workflow_map()", options, _OPTIONS)
    verb = check_choice("fn", getattr(fn, "__name__", fn), _VERBS)
    entries = [evolve(entry, result=None) for entry in check_set("object", object)._entries]
    for entry in entries:
        check_resamples((options | dict(entry.options)).get("resamples"))
    if seed is None:
        # R takes this draw from the stream whatever the models are.
        seed = int(stream_for(None).sample(10_000, 1)[0]) + 1
    for position, entry in enumerate(entries):
        if check_flag("verbose", verbose):
            print(f"{position + 1} of {len(entries)}: {entry.id}")
        try:
            result = _run_workflow(entry, verb, options | dict(entry.options), seed)
        except KeyboardInterrupt:
            if not position:
                raise
            left = list_items(x.id for x in entries[position:])
            warn(f"Ctrl-C stopped the set: {left} did not run.")
            break
        entries[position] = evolve(entry, result=result)
        # With one worker left, joblib would fit the next workflow in the user's process.
        if isinstance(result, WorkersLost):
            if not position:
                raise result
            break
        if isinstance(result, Results) and (result._interruption or result._stopped_early):
            break
    else:
        errors = [entry.result for entry in entries if isinstance(entry.result, PytidycvError)]
        if len(errors) == len(entries):
            raise errors[0]
        return type(object)(tuple(entries))
    return type(object)(tuple(entries), interrupted=True)


def _run_workflow(
    entry: SetEntry, verb: str, options: dict[str, Any], seed: int
) -> Results | PytidycvError:
    tunes = verb != "fit_resamples" and bool(entry.workflow.plan().tunables())
    used = {name: value for name, value in options.items() if tunes or name not in _TUNING_OPTIONS}
    result: Results | PytidycvError
    with record_warnings() as messages:
        try:
            result = (_VERBS[verb] if tunes else fit_resamples)(entry.workflow, seed=seed, **used)
        except PytidycvError as error:
            result = error
            messages.append(f"It failed. {error}")
    for message in messages:
        warn(f"`{entry.id}`: {message}")
    return result
