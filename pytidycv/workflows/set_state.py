"""What a workflow set holds. The verbs work on this; `sets.py` binds them."""

from typing import Any

from attrs import frozen

from pytidycv.core.checks import (
    check_choice,
    check_type,
)
from pytidycv.core.errors import ArgumentError, PytidycvError, warn
from pytidycv.core.wording import listed
from pytidycv.evaluation.results import Results
from pytidycv.fitting.printing import preprocessor_kind
from pytidycv.workflows.workflow import Workflow


@frozen(eq=False)
class Entry:
    id: str
    workflow: Workflow
    options: tuple[tuple[str, Any], ...] = ()
    result: Results | PytidycvError | None = None

    def labels(self) -> tuple[str, str]:
        plan = self.workflow.plan()
        return preprocessor_kind(plan.preprocessor), plan.spec.name


@frozen(eq=False, repr=False)
class SetState:
    entries: tuple[Entry, ...]
    # Whether Ctrl-C kept some of the work from being done.
    interrupted: bool = False

    @property
    def wflow_id(self) -> list[str]:
        return [entry.id for entry in self.entries]

    def __len__(self) -> int:
        return len(self.entries)

    def entry(self, id: str) -> Entry:
        return self.entries[self.wflow_id.index(check_choice("id", id, self.wflow_id))]

    def results_by_id(self, purpose: str | None = None) -> dict[str, Results]:
        """Give the results that there are. With a `purpose`, the run must have been whole."""
        if self.interrupted and purpose:
            raise ArgumentError(
                f"The set's results are partial. Run it again, whole, before {purpose}."
            )
        results = {x.id: x.result for x in self.entries if isinstance(x.result, Results)}
        if not results:
            raise ArgumentError("The set has no results. Run it with workflow_map() first.")
        if absent := [id for id in self.wflow_id if id not in results]:
            warn(f"Left out, because they failed or did not run: {listed(absent)}.")
        return results


def checked_set(argument: str, value: object) -> SetState:
    return check_type(argument, value, SetState, "a workflow set")
