"""Workflows and sets of them."""

from pytidycv.workflows.mapping import option_add, workflow_map
from pytidycv.workflows.ranking import extract_workflow_set_result, rank_results
from pytidycv.workflows.sets import WorkflowSet, workflow_set
from pytidycv.workflows.weights import frequency_weights, importance_weights
from pytidycv.workflows.workflow import (
    Workflow,
    add_case_weights,
    add_formula,
    add_model,
    add_recipe,
    finalize_workflow,
    remove_case_weights,
    remove_formula,
    remove_model,
    remove_recipe,
    update_case_weights,
    update_formula,
    update_model,
    update_recipe,
    workflow,
)

__all__ = [
    "Workflow",
    "WorkflowSet",
    "add_case_weights",
    "add_formula",
    "add_model",
    "add_recipe",
    "extract_workflow_set_result",
    "finalize_workflow",
    "frequency_weights",
    "importance_weights",
    "option_add",
    "rank_results",
    "remove_case_weights",
    "remove_formula",
    "remove_model",
    "remove_recipe",
    "update_case_weights",
    "update_formula",
    "update_model",
    "update_recipe",
    "workflow",
    "workflow_map",
    "workflow_set",
]
