"""Many workflows, to be run on the same resamples."""

import itertools
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import frozen

from pytidycv.core.checks import (
    check_choice,
    check_flag,
    check_type,
    public,
    refuse,
)
from pytidycv.core.design import CaseWeights
from pytidycv.core.display import PrintedAsTable, Printout, first_rows
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.wording import list_items
from pytidycv.evaluation.compare import compare_models
from pytidycv.evaluation.results import Results
from pytidycv.evaluation.select import fit_best
from pytidycv.evaluation.tables import ResultsById
from pytidycv.fitting.plan import WorkflowBase, as_preprocessor
from pytidycv.models.spec import ModelSpec
from pytidycv.workflows import mapping, plotting, ranking
from pytidycv.workflows.entries import SetEntry
from pytidycv.workflows.workflow import Workflow, as_workflow, workflow


def _name_items(argument: str, given: Any, name_of: Callable[[Any], str]) -> list[tuple[str, Any]]:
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
    first = _name_items("preproc", preproc, lambda x: as_preprocessor(x, "preproc").kind)
    second = _name_items(
        "models", models, lambda x: check_type("models", x, ModelSpec, "models").name
    )
    if check_flag("cross", cross) or 1 in (len(first), len(second)):
        pairs = list(itertools.product(first, second))
    elif len(first) == len(second):
        pairs = list(zip(first, second, strict=True))
    else:
        raise ArgumentError("With cross=False, `preproc` and `models` must be equally long.")
    flows = [(f"{one}_{other}", workflow(x, spec)) for (one, x), (other, spec) in pairs]
    if case_weights is not None:
        flows = [(id, flow.add_case_weights(case_weights)) for id, flow in flows]
    return _make_set([SetEntry(id, flow) for id, flow in flows])


def _make_set(entries: list[SetEntry], interrupted: bool = False) -> "WorkflowSet":
    if repeated := [id for id, count in Counter(x.id for x in entries).items() if count > 1]:
        raise ArgumentError(
            f"Several workflows would be named {list_items(repeated)}. Rename them."
        )
    return WorkflowSet(tuple(entries), interrupted)


@public
def as_workflow_set(**named: Workflow | Results) -> "WorkflowSet":
    """Make a set of workflows, or of results that were computed one by one, each under its id.

    Examples
    --------
    >>> results = fit_resamples(linear_reg(), "mpg ~ weight", vfold_cv(load_dataset("Auto")))
    >>> as_workflow_set(by_weight=results, by_year=workflow("mpg ~ year", linear_reg())).wflow_id
    ['by_weight', 'by_year']
    """
    if not named:
        raise ArgumentError("Name each workflow or result, as in as_workflow_set(lasso=results).")
    entries = []
    for id, each in named.items():
        if isinstance(each, Results):
            entries.append(SetEntry(id, as_workflow(each._job.plan), result=each))
        elif isinstance(each, WorkflowBase):
            entries.append(SetEntry(id, as_workflow(each.plan())))
        else:
            refuse(id, "a workflow, or the results of resampling or tuning", each)
    return _make_set(entries)


@public
def bind_rows(*sets: "WorkflowSet") -> "WorkflowSet":
    """Join workflow sets, with their options and results. For tables, use `pandas.concat`.

    Examples
    --------
    >>> one = workflow_set({"year": "mpg ~ year"}, {"lm": linear_reg()})
    >>> other = workflow_set({"origin": "mpg ~ origin"}, {"lm": linear_reg()})
    >>> bind_rows(one, other).wflow_id
    ['year_lm', 'origin_lm']
    """
    for each in sets or [None]:
        if not isinstance(each, WorkflowSet):
            refuse("sets", "workflow sets", each, "To stack tables, use pandas.concat().")
    entries = [entry for each in sets for entry in each._entries]
    return _make_set(entries, any(each._interrupted for each in sets))


@frozen(eq=False, repr=False)
class WorkflowSet(ResultsById, PrintedAsTable):
    """What `workflow_set` returns.

    Examples
    --------
    >>> workflow_set(["mpg ~ weight"], [linear_reg()]).wflow_id
    ['formula_linear_reg']
    """

    _entries: tuple[SetEntry, ...]
    # Whether Ctrl-C kept some of the work from being done.
    _interrupted: bool = False

    @property
    def wflow_id(self) -> list[str]:
        return [entry.id for entry in self._entries]

    def __len__(self) -> int:
        return len(self._entries)

    def _entry(self, id: str) -> SetEntry:
        return self._entries[self.wflow_id.index(check_choice("id", id, self.wflow_id))]

    def _results_by_id(self, purpose: str | None = None) -> dict[str, Results]:
        if self._interrupted and purpose:
            raise ArgumentError(
                f"The set's results are partial. Run it again to the end before {purpose}."
            )
        results = {x.id: x.result for x in self._entries if isinstance(x.result, Results)}
        if not results:
            raise ArgumentError("The set has no results. Run it with workflow_map() first.")
        if absent := [id for id in self.wflow_id if id not in results]:
            warn(f"These workflows failed or did not run, and are left out: {list_items(absent)}.")
        return results

    @public
    def extract_workflow(self, id: str) -> Workflow:
        """Give the workflow with this id.

        Examples
        --------
        >>> flows = workflow_set({"small": "mpg ~ weight"}, {"lm": linear_reg()})
        >>> fitted = flows.extract_workflow("small_lm").fit(load_dataset("Auto"))
        """
        return self._entry(id).workflow

    def _make_printout(self) -> Printout:
        def row(position: int) -> list[str]:
            entry = self._entries[position]
            state = "" if entry.result is None else "failed"
            if isinstance(entry.result, Results):
                state = "tuned" if entry.result._candidates.ids else "resampled"
                state += " (partial)" * bool(entry.result._interruption)
            return [entry.id, *entry.labels(), ", ".join(dict(entry.options)), state]

        header = ["wflow_id", "preproc", "model", "option", "result"]
        results = [x.result for x in self._entries if isinstance(x.result, Results)]
        events = dict.fromkeys(f'"{x._scores.event}"' for x in results if x._scores.event)
        titles = ["A workflow set", *[f"The event is {' or '.join(events)}."] * bool(events)]
        return Printout(titles, header, *first_rows(len(self), row))

    bind_rows = bind_rows
    option_add = mapping.option_add
    workflow_map = mapping.workflow_map
    collect_metrics = ranking.collect_metrics
    collect_predictions = ranking.collect_predictions
    collect_notes = ranking.collect_notes
    rank_results = ranking.rank_results
    extract_workflow_set_result = ranking.extract_workflow_set_result
    autoplot = plotting.autoplot
    compare_models = compare_models
    fit_best = fit_best
