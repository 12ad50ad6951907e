"""What to say when R habits reach for a name that is not here."""

import inspect
from typing import TYPE_CHECKING, NoReturn

from pytidycv.core.errors import ArgumentError
from pytidycv.core.version import VersionStamp, __version__, check_version, rebuild
from pytidycv.core.wording import nearest

# The nearest thing that we have, and the functions of tidymodels that it stands in for.
_STAND_INS = {
    "tune_grid()": "tune_bayes tune_race_anova tune_race_win_loss tune_sim_anneal",
    "control_grid()": "control_bayes control_race control_sim_anneal",
    "grid_space_filling()": "grid_latin_hypercube grid_max_entropy",
    "fit() with a formula": "fit_xy",
    "add_formula()": "add_variables",
    "predict(penalty=)": "multi_predict",
    "extract_fit_parsnip()": "pull_workflow_fit",
    "extract_recipe()": "pull_workflow_prepped_recipe extract_preprocessor extract_mold",
    "extract_workflow_set_result()": "pull_workflow_set_result",
    "sklearn_model()": "mlp mars bag_tree bag_mars bag_mlp bart cubist_rules C5_rules rule_fit "
    "pls discrim_flexible discrim_regularized stacks",
    "linear_reg() with ns() terms": "gen_additive_mod",
    "int_pctl()": "int_t int_bca reg_intervals",
    "bootstraps()": "group_bootstraps apparent permutations",
    "group_vfold_cv()": "group_mc_cv clustering_cv",
    "initial_validation_split()": "validation_split validation_time_split "
    "initial_validation_time_split group_initial_validation_split",
    "sliding_window()": "sliding_index sliding_period",
    "compare_models()": "perf_mod contrast_models anova",
    "roc_curve()": "gain_curve lift_curve",
    "pr_auc()": "average_precision gain_capture",
    "new_numeric_metric()": "mase mpe msd rpd rpiq iic huber_loss_pseudo poisson_log_loss",
    "step_mutate()": "step_inverse step_logit step_invlogit step_relu step_hyperbolic step_ratio "
    "step_rename step_mutate_at step_num2factor step_string2factor step_bin2factor "
    "step_indicate_na step_ordinalscore",
    "step_YeoJohnson()": "step_BoxCox",
    "step_cut()": "step_discretize",
    "step_ns()": "step_spline_natural",
    "step_bs()": "step_spline_b",
    "step_impute_knn()": "step_impute_bag step_impute_linear step_knnimpute",
    "step_corr()": "step_lincomb",
    "step_rm()": "step_select step_filter_missing",
    "step_date()": "step_holiday step_time",
    "step_upsample()": "step_smote step_rose step_adasyn",
    "step_sklearn()": "step_kpca step_ica step_isomap step_umap step_nnmf step_spatialsign "
    "step_lencode_glm step_lencode_mixed",
    "pandas, before the recipe": "step_filter step_slice step_arrange step_sample step_lag",
    "a dict as `grid=`, which gives every combination": "crossing expand_grid",
    "pandas.DataFrame": "tibble data_frame",
    "update_role()": "add_role remove_role",
}
_ABSENT = {name: ours for ours, names in _STAND_INS.items() for name in names.split()}
_AFTER_FITTING = ("predict", "augment", "tidy", "glance", "vi", "extract_fit_parsnip")
# What R keeps in a column or a slot, and the verb that gives it here.
_VERB_FOR = {
    "workflow": "extract_workflow",
    "metrics": "collect_metrics",
    "predictions": "collect_predictions",
    "notes": "collect_notes",
    "extracts": "collect_extracts",
    "result": "extract_workflow_set_result",
    "fit": "extract_fit_engine",
}


def _advice(owner: str, name: str, holder: type | list[str]) -> str:
    known = [x for x in (holder if isinstance(holder, list) else dir(holder)) if x[0] != "_"]
    if name in _ABSENT:
        return f"pytidycv does not have {name}(). The nearest is {_ABSENT[name]}."
    if name.startswith("step_") and "step_dummy" not in known:
        return f"Steps are methods of a recipe: recipe(...).{name}(...)."
    if name in _AFTER_FITTING and "fit_resamples" in known:
        return f"{name}() needs a fitted model. Call fit() first."
    if name in _AFTER_FITTING and "fit_best" in known:
        return f"{name}() needs a fit: use fit_best(), or after last_fit() extract_workflow()."
    if _VERB_FOR.get(name) in known:
        return f"{owner} has no `{name}`. Use {_VERB_FOR[name]}()."
    return f"{owner} has no `{name}`.{nearest(name, known)}"


class _UnknownName(AttributeError):
    """Looks for the nearest name only when it is shown: `hasattr` raises these all the time."""

    def __str__(self) -> str:
        return _advice(*self.args)


def refuse_name(owner: str, name: str, holder: type | list[str]) -> NoReturn:
    """Raise the AttributeError for a name that a class, or a list of names, lacks."""
    raise _UnknownName(owner, name, holder)


class Guided:
    """The base of public objects.

    It answers an unknown method with the nearest one, is not iterable unless a subclass says
    how, and stamps its pickles with the version.
    """

    __slots__ = ()

    # Hidden from type checkers, which would otherwise accept any name.
    if not TYPE_CHECKING:
        # Python would otherwise iterate by calling `__getitem__` with 0, 1, 2 and so on.
        __iter__ = None

        def __getattr__(self, name):
            refuse_name(f"This {type(self).__name__}", name, type(self))

        def __getitem__(self, key):
            name, kind = str(key).lstrip("."), type(self)
            advice = f"Write .{name}." if hasattr(kind, name) else _advice("It", name, kind)
            raise ArgumentError(f"A {kind.__name__} cannot be indexed with [{key!r}]. {advice}")

        def __reduce_ex__(self, protocol):
            build, arguments, *state = super().__reduce_ex__(max(protocol, 2))
            return rebuild, (VersionStamp(type(self).__name__), build, *arguments), *state

        def __getnewargs__(self):
            return (__version__,)

        def __new__(cls, *arguments, **keywords):
            # Only a pickle without a stamp makes an object with none of the arguments it needs.
            if not arguments and not keywords and _needs_arguments(cls):
                check_version("0.1.0", cls.__name__)
            return super().__new__(cls)


def _needs_arguments(kind: type) -> bool:
    try:
        inspect.signature(kind.__init__).bind(None)  # type: ignore[misc]
    except TypeError:
        return True
    return False
