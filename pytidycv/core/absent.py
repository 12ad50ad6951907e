"""What to say when R habits reach for a name that is not here."""

import inspect
from collections.abc import Collection
from typing import TYPE_CHECKING, ClassVar, NoReturn

from pytidycv.core.alternatives import describe_alternative
from pytidycv.core.errors import ArgumentError
from pytidycv.core.version import VersionStamp, __version__, check_version, rebuild
from pytidycv.core.wording import did_you_mean, list_items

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


def _list_offered_names(kind: type) -> list[str]:
    return [name for name in dir(kind) if name not in getattr(kind, "_internal", ())]


def _advise_on_name(owner: str, name: str, holder: type | list[str]) -> str:
    names = holder if isinstance(holder, list) else _list_offered_names(holder)
    known = [x for x in names if x[0] != "_"]
    if name in _AFTER_FITTING and "fit_resamples" in known and isinstance(holder, type):
        return f"{name}() needs a fitted model. Call fit() first."
    if name in _AFTER_FITTING and "fit_best" in known:
        return f"{name}() needs a fit: use fit_best(), or after last_fit() extract_workflow()."
    if _VERB_FOR.get(name) in known:
        return f"{owner} has no `{name}`. Use {_VERB_FOR[name]}()."
    if alternative := describe_alternative(name):
        return f"pytidycv does not have {name}(). {alternative}"
    if name.startswith("step_") and "step_dummy" not in known:
        return f"Steps are methods of a recipe: recipe(...).{name}(...)."
    # Only a slip of the keys, or half a name, is worth a guess: `confint` is no `contains`.
    longer = [each for each in known if each.startswith(f"{name}_")]
    if offer := did_you_mean(name, known, likeness=0.8) or did_you_mean(name, longer, likeness=0):
        return f"{owner} has no `{name}`.{offer}"
    if isinstance(holder, list) or name.startswith("step_"):
        return f"{owner} has no `{name}`, and nothing that is known to take its place."
    return f"{owner} has no `{name}`." + f" It has {list_items(known, most=40)}." * bool(known)


class _UnknownName(AttributeError):
    """Looks for the nearest name only when it is shown: `hasattr` raises these all the time."""

    def __str__(self) -> str:
        return _advise_on_name(*self.args)


def refuse_name(owner: str, name: str, holder: type | list[str]) -> NoReturn:
    """Raise the AttributeError for a name that a class, or a list of names, lacks."""
    raise _UnknownName(owner, name, holder)


class PublicObject:
    """The base of public objects.

    It answers an unknown method with the nearest one, is not iterable unless a subclass says
    how, and stamps its pickles with the version.
    """

    __slots__ = ()

    # What only the package's other layers call. Completion and advice do not offer these.
    _internal: ClassVar[Collection[str]] = ()

    def __dir__(self) -> list[str]:
        return _list_offered_names(type(self))

    # Hidden from type checkers, which would otherwise accept any name.
    if not TYPE_CHECKING:
        # Python would otherwise iterate by calling `__getitem__` with 0, 1, 2 and so on.
        __iter__ = None

        def __getattr__(self, name):
            refuse_name(f"This {type(self).__name__}", name, type(self))

        def __getitem__(self, key):
            name, kind = str(key).lstrip("."), type(self)
            advice = f"Write .{name}." if hasattr(kind, name) else _advise_on_name("It", name, kind)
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
