"""Recipes: preprocessing that is learned from training rows and replayed on others."""

from pytidycv.recipes.holidays import list_holidays
from pytidycv.recipes.recipe import Recipe, recipe
from pytidycv.recipes.selection import Selector
from pytidycv.recipes.selectors import (
    all_nominal,
    all_nominal_predictors,
    all_numeric,
    all_numeric_predictors,
    all_of,
    all_outcomes,
    all_predictors,
    any_of,
    contains,
    ends_with,
    everything,
    has_role,
    has_type,
    matches,
    starts_with,
)
from pytidycv.recipes.step import Change, LearnedStep, Step
from pytidycv.recipes.verbs import add_step, bake, finalize_recipe, juice, prep, update_role

__all__ = [
    "Change",
    "LearnedStep",
    "Recipe",
    "Selector",
    "Step",
    "add_step",
    "all_nominal",
    "all_nominal_predictors",
    "all_numeric",
    "all_numeric_predictors",
    "all_of",
    "all_outcomes",
    "all_predictors",
    "any_of",
    "bake",
    "contains",
    "ends_with",
    "everything",
    "finalize_recipe",
    "has_role",
    "has_type",
    "juice",
    "list_holidays",
    "matches",
    "prep",
    "recipe",
    "starts_with",
    "update_role",
]
