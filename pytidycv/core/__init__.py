"""What every layer shares: errors, checks, the column table, display and R's random stream."""

from pytidycv.core.draws import rbinom, rexp, rnorm, runif
from pytidycv.core.errors import (
    ArgumentError,
    DataError,
    FitError,
    FormulaError,
    MissingExtraError,
    PytidycvError,
    PytidycvWarning,
)
from pytidycv.core.random import set_seed
from pytidycv.core.sampling import sample
from pytidycv.core.tuning import tune

__all__ = [
    "ArgumentError",
    "DataError",
    "FitError",
    "FormulaError",
    "MissingExtraError",
    "PytidycvError",
    "PytidycvWarning",
    "rbinom",
    "rexp",
    "rnorm",
    "runif",
    "sample",
    "set_seed",
    "tune",
]
