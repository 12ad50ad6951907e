"""Options for a resampling run."""

from collections.abc import Callable
from typing import Any

from attrs import frozen

from pytidycv.core.checks import check_flag, check_whole, public, refuse
from pytidycv.core.outcome import EventLevel


@frozen
class Control:
    """What `control_resamples` returns."""

    verbose: bool = False
    allow_par: bool = True
    extract: Callable[[Any], Any] | None = None
    save_pred: bool = False
    event_level: EventLevel = None
    n_jobs: int | None = None
    share_work: bool = True


@public
def control_resamples(
    verbose: bool = False,
    allow_par: bool = True,
    extract: Callable[[Any], Any] | None = None,
    save_pred: bool = False,
    *,
    pkgs: Any = None,
    save_workflow: bool = False,
    event_level: EventLevel = None,
    parallel_over: str | None = None,
    n_jobs: int | None = None,
    share_work: bool = True,
) -> Control:
    """Set the options of `fit_resamples`, `tune_grid` or `last_fit`.

    `control_grid` and `control_last_fit` are other names for this function.

    Parameters
    ----------
    verbose
        Whether to show the progress bar at once, rather than after two seconds.
    allow_par
        False keeps the work in this process, whatever `n_jobs` says.
    extract
        A function of each fitted workflow, whose results `collect_extracts` gives.
    save_pred
        Whether to keep the held-out predictions, for `collect_predictions` and `augment`.
    pkgs, save_workflow, parallel_over
        Accepted so that R code carries over. They change nothing: the workflow is always kept.
    event_level
        "first", "second" or a level's name. By default the first level, or True, or 1.
    n_jobs
        The number of workers, with -1 for all cores. By default, what `joblib.parallel_config`
        says, which is one unless it is set.
    share_work
        False refits every resample from scratch. The results are the same, only slower.

    Examples
    --------
    >>> control_resamples(save_pred=True).save_pred
    True
    """
    if extract is not None and not callable(extract):
        refuse("extract", "a function of a fitted workflow, such as tidy", extract)
    if n_jobs is not None and not check_whole("n_jobs", n_jobs, -4096, 4096):
        refuse("n_jobs", "a number of workers, or -1 for all cores", n_jobs)
    return Control(
        check_flag("verbose", verbose),
        check_flag("allow_par", allow_par),
        extract,
        check_flag("save_pred", save_pred),
        event_level,
        None if n_jobs is None else int(n_jobs),
        check_flag("share_work", share_work),
    )


control_grid = control_resamples
control_last_fit = control_resamples
