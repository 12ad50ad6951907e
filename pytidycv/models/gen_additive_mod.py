"""Generalised additive models."""

from pytidycv.core.checks import public
from pytidycv.engines.additive.engine import Mgcv
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

GEN_ADDITIVE_MOD = ModelKind("gen_additive_mod", "GAM", BOTH_MODES, {"mgcv": Mgcv})


@public
def gen_additive_mod(
    mode: str = "unknown",
    select_features: bool | None = None,
    adjust_deg_free: float | None = None,
    engine: str = "mgcv",
) -> ModelSpec:
    """Specify a sum of smooth curves, written `s(x)` in the formula, and of ordinary terms.

    The data choose how smooth each curve is: by GCV for numbers, and by UBRE for two classes.

    Parameters
    ----------
    mode
        "regression" or "classification".
    select_features
        Whether a curve may shrink past a straight line, to nothing. False by default.
    adjust_deg_free
        How much each degree of freedom counts: above 1 (the default), curves are smoother.
    engine
        Only "mgcv".

    Examples
    --------
    >>> model = gen_additive_mod("regression").fit("mpg ~ s(weight) + year", load_dataset("Auto"))
    >>> model.tidy()["term"].tolist()
    ['s(weight)']
    """
    return new_model_spec(
        GEN_ADDITIVE_MOD,
        mode,
        engine,
        select_features=select_features,
        adjust_deg_free=adjust_deg_free,
    )
