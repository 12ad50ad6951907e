"""R's tidymodels for Python: the same code, the same seed, the same numbers."""

import typing as _typing

from pytidycv.classic import *
from pytidycv.core import *
from pytidycv.core.absent import refuse_name as _refuse_name
from pytidycv.core.version import __version__ as __version__
from pytidycv.datasets import *
from pytidycv.dials import *
from pytidycv.evaluation import *
from pytidycv.fitting import *
from pytidycv.formula import *
from pytidycv.generics import *
from pytidycv.models import *
from pytidycv.plots import *
from pytidycv.recipes import *
from pytidycv.resampling import *
from pytidycv.scoring import *
from pytidycv.search import *
from pytidycv.workflows import *

# Hidden from type checkers, which read the imports above and would otherwise accept any name.
if not _typing.TYPE_CHECKING:
    _PACKAGES = [x for x in vars().values() if getattr(x, "__name__", "").startswith("pytidycv.")]
    __all__ = sorted(name for package in _PACKAGES for name in getattr(package, "__all__", ()))

    def __getattr__(name):
        _refuse_name("pytidycv", name, __all__)
