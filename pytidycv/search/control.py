"""Options for the searches."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from attrs import asdict, evolve, frozen

from pytidycv.core.checks import check_flag, check_number, check_type, check_whole, public, refuse
from pytidycv.evaluation.control import Control, control_resamples

_Control = TypeVar("_Control", bound=Control)


@frozen(kw_only=True)
class RaceControl(Control):
    verbose_elim: bool
    burn_in: int
    num_ties: int
    alpha: float
    randomize: bool


@frozen(kw_only=True)
class IterativeControl(Control):
    verbose_iter: bool
    no_improve: float
    # In minutes.
    time_limit: float


@frozen(kw_only=True)
class BayesControl(IterativeControl):
    uncertain: float
    seed: int | None


@frozen(kw_only=True)
class AnnealControl(IterativeControl):
    restart: float
    radius: tuple[float, float]
    flip: float
    cooling_coef: float


def read_control(given: object, default: _Control, maker: str) -> _Control:
    """Accept a search's own control, or a plain one, to which the search's defaults are added."""
    if given is None:
        return default
    if type(given) is Control:
        return evolve(default, **asdict(given, recurse=False))
    return check_type("control", given, type(default), f"made by {maker}()")


def _read_common(verbose: bool, options: dict[str, Any]) -> dict[str, Any]:
    return asdict(control_resamples(verbose, **options), recurse=False)


def _check_count(name: str, value: float) -> float:
    return value if value == math.inf else check_whole(name, value)


def _read_iterative(verbose_iter: bool, no_improve: float, minutes: float | None) -> dict[str, Any]:
    return {
        "verbose_iter": check_flag("verbose_iter", verbose_iter),
        "no_improve": _check_count("no_improve", no_improve),
        "time_limit": math.inf if minutes is None else check_number("time_limit", minutes, 0),
    }


@public
def control_race(
    verbose: bool = False,
    verbose_elim: bool = False,
    *,
    burn_in: int = 3,
    num_ties: int = 10,
    alpha: float = 0.05,
    randomize: bool = True,
    **options: Any,
) -> RaceControl:
    """Set the options of `tune_race_anova`.

    Parameters
    ----------
    verbose, **options
        As in `control_resamples`.
    verbose_elim
        Whether to print how many candidates each resample eliminates.
    burn_in
        How many resamples all candidates get before any is dropped.
    num_ties
        When two candidates have been level for this many resamples, the better one goes on alone.
    alpha
        A candidate is dropped when a one-sided test at this level finds it worse than the best.
    randomize
        Whether the resamples are taken in a random order.

    Examples
    --------
    >>> control_race(burn_in=4, save_pred=True).burn_in
    4
    """
    return RaceControl(
        **_read_common(verbose, options),
        verbose_elim=check_flag("verbose_elim", verbose_elim),
        burn_in=check_whole("burn_in", burn_in, 2),
        num_ties=check_whole("num_ties", num_ties),
        alpha=check_number("alpha", alpha, 0, 1, strict=True),
        randomize=check_flag("randomize", randomize),
    )


@public
def control_bayes(
    verbose: bool = False,
    verbose_iter: bool = False,
    no_improve: float = 10,
    uncertain: float = math.inf,
    seed: int | None = None,
    *,
    time_limit: float | None = None,
    **options: Any,
) -> BayesControl:
    """Set the options of `tune_bayes`.

    Parameters
    ----------
    verbose, **options
        As in `control_resamples`.
    verbose_iter
        Whether to print each iteration's candidate and score.
    no_improve
        The search stops after this many iterations without a new best.
    uncertain
        After this many iterations without a new best, it tries the least known candidate.
    seed
        For the search's own draws, in place of the `seed` of `tune_bayes`.
    time_limit
        No iteration starts after this many minutes.

    Examples
    --------
    >>> control_bayes(no_improve=5).no_improve
    5
    """
    return BayesControl(
        **_read_common(verbose, options),
        **_read_iterative(verbose_iter, no_improve, time_limit),
        uncertain=_check_count("uncertain", uncertain),
        seed=seed,
    )


@public
def control_sim_anneal(
    verbose: bool = False,
    verbose_iter: bool = True,
    no_improve: float = math.inf,
    restart: float = 8,
    radius: float | Sequence[float] = (0.05, 0.15),
    flip: float = 0.75,
    cooling_coef: float = 0.02,
    *,
    time_limit: float | None = None,
    **options: Any,
) -> AnnealControl:
    """Set the options of `tune_sim_anneal`.

    Parameters
    ----------
    verbose, verbose_iter, no_improve, time_limit, **options
        As in `control_bayes`.
    restart
        After this many iterations without a new best, the search goes back to the best.
    radius
        The shortest and the longest step, where each parameter's range has length 1.
    flip
        The chance that a step changes a parameter that is not a number.
    cooling_coef
        The larger it is, the less often a worse candidate is accepted.

    Examples
    --------
    >>> control_sim_anneal(radius=0.1).radius
    (0.1, 0.1)
    """
    given = radius if isinstance(radius, Sequence) else [radius]
    if len(given) not in (1, 2):
        refuse("radius", "one number or two, between 0 and 1", radius)
    lengths = [check_number("radius", each, 0, 1, strict=True) for each in given]
    return AnnealControl(
        **_read_common(verbose, options),
        **_read_iterative(verbose_iter, no_improve, time_limit),
        restart=_check_count("restart", restart),
        radius=(min(lengths), max(lengths)),
        flip=check_number("flip", flip, 0, 1),
        cooling_coef=check_number("cooling_coef", cooling_coef, 0),
    )
