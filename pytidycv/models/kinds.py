"""What a kind of model is: its modes, engines and tunable arguments."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from attrs import field, frozen

from pytidycv.engines.base import Engine

Mode: TypeAlias = Literal["regression", "classification"]

REGRESSION: tuple[Mode, ...] = ("regression",)
CLASSIFICATION: tuple[Mode, ...] = ("classification",)
BOTH_MODES: tuple[Mode, ...] = ("classification", "regression")

# As in parsnip, a search over `mixture` stops short of pure ridge.
GLMNET_RANGES = {"mixture": (0.05, 1.0)}


@frozen(eq=False)
class ModelKind:
    """Everything that a constructor such as `linear_reg` knows."""

    # The constructor's name.
    name: str
    # As printed: "Linear Regression".
    title: str
    modes: tuple[Mode, ...]
    # By R's name for them. The default comes first.
    engines: Mapping[str, type[Engine]]
    # For an argument, the function in `dials` that describes it, where their names differ.
    parameters: Mapping[str, str] = field(factory=dict)
    # For an argument, the range to tune over, where it is not that parameter's default.
    ranges: Mapping[str, tuple[float, float]] = field(factory=dict)
