"""Sizes of trees and forests that are refused before memory runs out."""

from pytidycv.core.errors import FitError
from pytidycv.engines.base import Training
from pytidycv.engines.inputs import check_class_count

MOST_BYTES = 16_000_000_000


def check_tree_size(training: Training, n_trees: int, bytes_per_tree: float) -> None:
    """Refuse too many classes for the rows, or trees that would fill the memory."""
    n_rows, n_classes = training.design.n_rows, len(training.classes)
    check_class_count(training, lambda _: n_classes)
    if (needed := n_trees * bytes_per_tree) > MOST_BYTES:
        classes = f" and {n_classes:,} classes" if n_classes else ""
        raise FitError(
            f"{n_trees:,} trees on {n_rows:,} rows{classes} could need {needed / 1e9:,.0f} GB of "
            f"memory, and the limit is {MOST_BYTES / 1e9:,.0f} GB. Use fewer trees or a larger "
            "`min_n`."
        )
