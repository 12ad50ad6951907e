"""What scoring needs to know about a metric."""

from collections.abc import Callable
from typing import Any, Literal, Self, TypeAlias

from attrs import evolve, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_flag, check_keywords, check_number, refuse
from pytidycv.core.outcome import EventLevel

Direction: TypeAlias = Literal["minimize", "maximize", "zero"]
Needs: TypeAlias = Literal["numeric", "class", "prob"]
# Takes a `Batch` and the metric's options; gives values shaped (candidates, segments).
Kernel: TypeAlias = Callable[..., Floats]

_USUAL = ("estimate", "na_rm", "case_weights")
_OPTION_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "beta": lambda name, value: check_number(name, value, 0),
    "bias": check_flag,
    "delta": lambda name, value: check_number(name, value, 0),
    "prevalence": lambda name, value: value is None or check_number(name, value, 0, 1),
    "sum": check_flag,
    "weighting": lambda name, value: check_choice(name, value, ("none", "linear", "quadratic")),
}


@frozen(slots=False, repr=False)
class Scorer:
    """A kernel with its settings. `Metric` makes it callable on tables."""

    name: str
    direction: Direction
    needs: Needs
    kernel: Kernel
    # If set, the kernel gives a value per row, and the metric is their mean or its root.
    over_rows: Literal["mean", "root"] | None = None
    # The ways to average over classes, with the default first. The kernel takes `estimator`.
    averages: tuple[str, ...] = ()
    # When the metric has no finite value, to complete "... because".
    undefined: str = "some values are infinite"
    options: tuple[tuple[str, Any], ...] = ()
    # The further keywords of a user's function, whose values are not checked.
    own_keywords: tuple[str, ...] = ()
    estimator: str | None = None
    event_level: EventLevel = None

    def with_settings(
        self, estimator: str | None = None, event_level: EventLevel = None, **options: Any
    ) -> Self:
        """Return a copy with the given settings. One that is None stays as it is."""
        known = dict(self.options)
        offered = [*known, *self.own_keywords, "estimator", "event_level"]
        # The usual arguments are never options, but one may be what a misspelling meant.
        usual = [name for name in _USUAL if name not in options]
        check_keywords(f"{self.name}()", options, [*offered, *usual])
        for name, value in options.items():
            if name not in self.own_keywords:
                _OPTION_CHECKS[name](name, value)
        if estimator is not None:
            every = ("macro", "macro_weighted", "micro", "hand_till", "multiclass", "standard")
            check_choice("estimator", estimator, ("binary", *(self.averages or every)))
        return evolve(
            self,
            options=tuple({**known, **options}.items()),
            estimator=estimator or self.estimator,
            event_level=self.event_level if event_level is None else event_level,
        )

    def estimator_for(self, n_classes: int, weighted: bool) -> str:
        """Return the `.estimator` that is used for an outcome with this many classes."""
        if self.needs == "numeric":
            return "standard"
        if not self.averages:
            return "binary" if n_classes <= 2 else "multiclass"
        # Hand and Till's measure is not defined for weighted rows.
        usable = [each for each in self.averages if not (weighted and each == "hand_till")]
        if self.estimator is None:
            return "binary" if n_classes <= 2 else usable[0]
        if self.estimator == "binary" and n_classes > 2:
            refuse("estimator", f'an average such as "macro" for {n_classes} classes', "binary")
        if self.estimator not in ("binary", *usable):
            refuse("estimator", '"macro" or "macro_weighted" with case weights', self.estimator)
        return self.estimator
