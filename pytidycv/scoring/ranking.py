"""How well scores rank events above other rows: the two curves, and the areas under them."""

import numpy as np

from pytidycv.core.arrays import Bools, Floats


def _count_by_threshold(
    is_event: Bools, scores: Floats, weights: Floats | None
) -> tuple[Floats, Floats, Floats]:
    """Return each distinct score, falling, and the events and other rows that reach it."""
    order = np.argsort(scores)[::-1]
    falling, is_event = scores[order], is_event[order]
    weight = 1.0 if weights is None else weights[order]
    last_of_tie = np.append(falling[1:] != falling[:-1], True)
    events, others = (np.cumsum(rows * weight)[last_of_tie] for rows in (is_event, ~is_event))
    return falling[last_of_tie], events, others


def roc_points(is_event: Bools, scores: Floats, weights: Floats | None) -> dict[str, Floats]:
    """Return the columns of the ROC curve."""
    threshold, events, others = _count_by_threshold(is_event, scores, weights)
    return {
        ".threshold": np.concatenate([[-np.inf], threshold[::-1], [np.inf]]),
        "specificity": np.concatenate([[0.0], 1 - others[::-1] / others[-1], [1.0]]),
        "sensitivity": np.concatenate([[1.0], events[::-1] / events[-1], [0.0]]),
    }


def pr_points(is_event: Bools, scores: Floats, weights: Floats | None) -> dict[str, Floats]:
    """Return the columns of the precision-recall curve."""
    threshold, events, others = _count_by_threshold(is_event, scores, weights)
    return {
        ".threshold": np.append(np.inf, threshold),
        "recall": np.append(0.0, events / events[-1]),
        "precision": np.append(1.0, events / (events + others)),
    }


def roc_area(is_event: Bools, scores: Floats, weights: Floats | None) -> float:
    """Return the share of pairs in which the event scores higher. A tie counts as half."""
    if weights is not None:
        points = roc_points(is_event, scores, weights)
        return float(np.trapezoid(points["sensitivity"], points["specificity"]))
    events, others = scores.compress(is_event), scores.compress(~is_event)
    if not (len(events) and len(others)):
        return np.nan
    # Sorting values is several times as fast as finding their order.
    events.sort()
    others.sort()
    wins = others.searchsorted(events)
    # The search is the slow part, so only the events that tie are searched for again.
    tied = others.take(wins, mode="clip") == events
    ties = others.searchsorted(events[tied], "right") - wins[tied]
    return float((wins.sum() + ties.sum() / 2) / (len(events) * len(others)))


def pr_area(is_event: Bools, scores: Floats, weights: Floats | None) -> float:
    """Return the area under the straight lines that join the precision-recall points."""
    points = pr_points(is_event, scores, weights)
    # The rows tied for the top score have one precision: no threshold among them reaches 1.
    points["precision"][0] = points["precision"][1]
    return float(np.trapezoid(points["precision"], points["recall"]))
