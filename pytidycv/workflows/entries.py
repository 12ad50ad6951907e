"""One workflow of a set, with its options and its results."""

from typing import TYPE_CHECKING, Any

from attrs import frozen

from pytidycv.core.checks import check_type
from pytidycv.core.errors import PytidycvError
from pytidycv.evaluation.results import Results
from pytidycv.workflows.workflow import Workflow

if TYPE_CHECKING:
    from pytidycv.workflows.sets import WorkflowSet


@frozen(eq=False)
class SetEntry:
    id: str
    workflow: Workflow
    options: tuple[tuple[str, Any], ...] = ()
    result: Results | PytidycvError | None = None

    def labels(self) -> tuple[str, str]:
        plan = self.workflow.plan()
        return plan.preprocessor.kind, plan.spec.name


def check_set(argument: str, value: object) -> "WorkflowSet":
    # WorkflowSet binds the verbs that call this.
    from pytidycv.workflows.sets import WorkflowSet

    return check_type(argument, value, WorkflowSet, "a workflow set")
