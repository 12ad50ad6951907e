"""`autoplot` for one split."""

from typing import Any

from pytidycv.core.checks import public
from pytidycv.plots.splits import plot_split
from pytidycv.plots.style import Plot


@public
def autoplot(object: Any) -> Plot:
    """Draw which rows fall on which side of the split.

    Examples
    --------
    >>> initial_split(load_dataset("Auto")).autoplot().labels.title
    'Training: 294, Testing: 98'
    """
    if hasattr(object, "validation_id"):
        roles, rows = ["Training", "Validation", "Testing"], [object.in_id, object.validation_id]
    else:
        roles, rows = object.parts.replace("Assess", "Assessment").split("/"), [object.in_id]
    return plot_split(len(object.frame), dict(zip(roles, [*rows, object.out_id], strict=True)))
