"""The names that a Python expression sees beside the columns: the user's, then formulaic's."""

import io
import pickle
import sys
import weakref
from collections import ChainMap
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

import cloudpickle
import numpy as np
from formulaic.transforms import TRANSFORMS, stateful_transform

_SPOILT_BY_NAN = ("cc", "center", "cr", "cs", "scale", "standardize")


def _skip_missing(transform: Callable[..., Any]) -> Any:
    """Have a transform learn from the known values: one NaN would make all its results NaN."""

    def skipping(data: Any, *arguments: Any, _state: Any, **keywords: Any) -> Any:
        values = np.asarray(data, dtype=np.float64)
        known = ~np.isnan(values.reshape(len(values), -1)).any(axis=1)
        if not _state and not known.all():
            transform(values[known], *arguments, _state=_state, **keywords)
        return transform(values, *arguments, _state=_state, **keywords)

    return stateful_transform(skipping)


def _extend_bs(data: Any, *arguments: Any, _state: Any, **keywords: Any) -> Any:
    """By default formulaic's `bs` fails on any held-out value beyond the training values."""
    keywords.setdefault("extrapolation", "extend")
    return TRANSFORMS["bs"](data, *arguments, _state=_state, **keywords)


BUILT_IN = {
    **TRANSFORMS,
    **{name: _skip_missing(TRANSFORMS[name]) for name in _SPOILT_BY_NAN},
    "bs": stateful_transform(_extend_bs),
}


class UserNames(dict[str, Any]):
    """The user's own functions and constants. They pickle even if they were typed in a notebook."""

    @classmethod
    def of_caller(cls, names: Iterable[str]) -> "UserNames":
        """Look names up where the user's code called this package."""
        frame: FrameType = sys._getframe()
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("pytidycv."):
            frame = frame.f_back
        scope = ChainMap(dict(frame.f_locals), frame.f_globals)
        found = {name: scope[name] for name in names if name in scope}
        # `from pytidycv import *` must not hide `scale` or `poly`, nor should importing theirs.
        return cls({name: value for name, value in found.items() if not _is_built_in(name, value)})

    def __reduce__(self) -> tuple[Any, ...]:
        saved = io.BytesIO()
        _TransformPickler(saved).dump(dict(self))
        return _load_names, (saved.getvalue(),)


def _is_built_in(name: str, value: object) -> bool:
    is_ours = str(getattr(value, "__module__", "")).startswith("pytidycv.")
    return name in TRANSFORMS and (value is TRANSFORMS[name] or is_ours)


def _load_names(saved: bytes) -> UserNames:
    return UserNames(pickle.loads(saved))


class _TransformPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # `stateful_transform` keeps a cache of this type, which does not pickle by itself.
        if isinstance(value, weakref.WeakKeyDictionary):
            return weakref.WeakKeyDictionary, (), None, None, iter(list(value.items()))
        return super().reducer_override(value)
