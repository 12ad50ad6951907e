"""The package's errors and warnings."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType


class PytidycvError(ValueError):
    """The base of every error that pytidycv raises.

    Examples
    --------
    >>> try:
    ...     lm("mpg ~ wieght", load_dataset("Auto"))
    ... except PytidycvError as error:
    ...     print("weight" in str(error))
    True
    """


class ArgumentError(PytidycvError, TypeError):
    """An argument has the wrong name, type or value.

    Examples
    --------
    >>> try:
    ...     vfold_cv(load_dataset("Auto"), v=1)
    ... except ArgumentError:
    ...     print("refused")
    refused
    """


class DataError(PytidycvError):
    """A column is absent, or holds values that cannot be used.

    Examples
    --------
    >>> try:
    ...     lm("mpg ~ wieght", load_dataset("Auto"))
    ... except DataError:
    ...     print("refused")
    refused
    """


class FormulaError(PytidycvError):
    """A formula or an expression cannot be read or evaluated.

    Examples
    --------
    >>> try:
    ...     lm("mpg ~ weight +", load_dataset("Auto"))
    ... except FormulaError:
    ...     print("refused")
    refused
    """


class FitError(PytidycvError):
    """A model cannot be fitted to the rows it was given.

    Examples
    --------
    >>> try:
    ...     logistic_reg().fit("default ~ balance", load_dataset("Default").head())
    ... except FitError:
    ...     print("refused")
    refused
    """


class MissingExtraError(PytidycvError, ImportError):
    """An optional dependency is not installed.

    Examples
    --------
    >>> issubclass(MissingExtraError, ImportError)
    True
    """


class PytidycvWarning(UserWarning):
    """The category of every warning that pytidycv gives.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=PytidycvWarning):
    ...     model = lm("Salary ~ Years", load_dataset("Hitters"))
    """


_recorded: ContextVar[list[str] | None] = ContextVar("recorded", default=None)


def warn(message: str) -> None:
    """Warn at the user's own line, or add to the notes that are being recorded."""
    recorded = _recorded.get()
    if recorded is not None:
        if message not in recorded:
            recorded.append(message)
        return
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("pytidycv."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, PytidycvWarning, stacklevel=level)


@contextmanager
def record_warnings() -> Iterator[list[str]]:
    """Collect the messages given to `warn` in this thread, instead of showing them."""
    messages: list[str] = []
    token = _recorded.set(messages)
    try:
        yield messages
    finally:
        _recorded.reset(token)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Turn a failed import into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the package {error.name}. Install pytidycv's `{extra}` extra: "
            f'pip install ".[{extra}]" in a clone of the project.'
        ) from error
