"""Tuning parameters, and grids of their values."""

from pytidycv.dials import of_models, of_steps
from pytidycv.dials.grids import (
    grid_latin_hypercube,
    grid_max_entropy,
    grid_random,
    grid_regular,
    grid_space_filling,
)
from pytidycv.dials.of_models import *  # noqa: F403
from pytidycv.dials.of_steps import *  # noqa: F403
from pytidycv.dials.parameter import Parameter, new_qual_param, new_quant_param, unknown
from pytidycv.dials.sets import (
    ParameterSet,
    extract_parameter_dials,
    extract_parameter_set_dials,
    finalize,
    parameters,
)
from pytidycv.dials.sets import parameter_set as parameter_set

__all__ = [
    "Parameter",
    "ParameterSet",
    "extract_parameter_dials",
    "extract_parameter_set_dials",
    "finalize",
    "grid_latin_hypercube",
    "grid_max_entropy",
    "grid_random",
    "grid_regular",
    "grid_space_filling",
    "new_qual_param",
    "new_quant_param",
    "parameters",
    "unknown",
]
__all__ += of_models.__all__
__all__ += of_steps.__all__
