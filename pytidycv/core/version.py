"""The version, and the stamp that lets a pickle be loaded only by the version that saved it.

Pickles refer to this module and its two functions by name, so those names must never change.
"""

from collections.abc import Callable
from typing import Any

from pytidycv.core.errors import PytidycvError

__version__ = "0.2.1"


def check_version(saved_by: str, class_name: str) -> None:
    """Refuse an object that another version saved."""
    if saved_by != __version__:
        raise PytidycvError(
            f"This {class_name} was saved by pytidycv {saved_by}, and cannot be loaded by pytidycv "
            f"{__version__}, which is installed here. Run the code that made it again, or load it "
            f"where pytidycv {saved_by} is installed."
        )


class VersionStamp:
    """Checks the version when it is unpickled."""

    def __init__(self, class_name: str) -> None:
        self.class_name = class_name

    def __reduce__(self) -> tuple[Any, ...]:
        return check_version, (__version__, self.class_name)


def rebuild(stamp: object, build: Callable[..., Any], *arguments: Any) -> Any:
    """Build an unpickled object. The stamp comes first, so it is read before any class."""
    return build(*arguments)
