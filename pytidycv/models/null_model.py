"""The baseline that any model should beat."""

from pytidycv.core.checks import public
from pytidycv.engines.null import NullEngine
from pytidycv.models.kinds import BOTH_MODES, ModelKind
from pytidycv.models.spec import ModelSpec, new_model_spec

NULL_MODEL = ModelKind("null_model", "Null", BOTH_MODES, {"parsnip": NullEngine})


@public
def null_model(mode: str = "classification", engine: str = "parsnip") -> ModelSpec:
    """Specify a model that predicts the mean, or the most common class, for every row.

    Parameters
    ----------
    mode
        "classification" or "regression".
    engine
        Only "parsnip".

    Examples
    --------
    >>> model = null_model(mode="regression").fit("mpg ~ weight", load_dataset("Auto"))
    >>> round(model.tidy()["value"].item(), 2)
    23.45
    """
    return new_model_spec(NULL_MODEL, mode, engine)
