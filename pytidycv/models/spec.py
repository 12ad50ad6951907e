"""A model specification: what to fit, before any data is seen."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve, frozen

from pytidycv.core.absent import Guided
from pytidycv.core.checks import check_choice, check_keywords, check_type, public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.tuning import Tunable, chosen_values, filled, marked
from pytidycv.core.wording import listed, shown
from pytidycv.dials import extract_parameter_set_dials
from pytidycv.engines.base import Engine
from pytidycv.evaluation.nested import tune_nested
from pytidycv.evaluation.resample import fit_resamples, last_fit, tune_grid
from pytidycv.fitting.fit import fit
from pytidycv.fitting.plan import Spec
from pytidycv.models.kinds import ModelKind

Arguments = tuple[tuple[str, Any], ...]


def _kept(arguments: Mapping[str, Any]) -> Arguments:
    """Copy lists, so that the user's later changes do not reach the spec."""
    return tuple((name, tuple(x) if isinstance(x, list) else x) for name, x in arguments.items())


def _checked_spec(object: Any) -> "ModelSpec":
    return check_type("object", object, ModelSpec, "a model such as linear_reg()")


@public
def set_engine(object: "ModelSpec", engine: str, **arguments: Any) -> "ModelSpec":
    """Choose how a model is fitted, by the name that R code uses.

    Parameters
    ----------
    object
        A model specification.
    engine
        One of those that `show_engines` lists.
    **arguments
        The engine's own arguments. They replace any that were set before.

    Examples
    --------
    >>> linear_reg().set_engine("lm").engine
    'lm'
    """
    check_choice("engine", engine, _checked_spec(object).kind.engines)
    return evolve(object, engine=engine, engine_args=_kept(arguments)).checked()


@public
def set_mode(object: "ModelSpec", mode: str) -> "ModelSpec":
    """Say whether a model does "regression" or "classification".

    Examples
    --------
    >>> decision_tree().set_mode("classification").mode
    'classification'
    """
    return evolve(object, mode=check_choice("mode", mode, _checked_spec(object).kind.modes))


@public
def set_args(object: "ModelSpec", **arguments: Any) -> "ModelSpec":
    """Change some of a model's arguments, or of its engine's. None restores a default.

    Examples
    --------
    >>> spec = linear_reg(penalty=1).set_engine("glmnet").set_args(penalty=0.1, mixture=0)
    """
    main = dict(_checked_spec(object).args)
    check_keywords(f"{object.name}()", arguments, [*main, *object.argument_names()])
    engine_args = dict(object.engine_args) | {k: v for k, v in arguments.items() if k not in main}
    main |= {name: value for name, value in arguments.items() if name in main}
    return evolve(object, args=_kept(main), engine_args=_kept(engine_args)).checked()


@public
def finalize_model(x: "ModelSpec", parameters: Any) -> "ModelSpec":
    """Put chosen values, as `select_best` gives or in a dict, in place of a model's `tune()` marks.

    Examples
    --------
    >>> spec = finalize_model(linear_reg(engine="glmnet", penalty=tune()), {"penalty": 0.1})
    """
    ids = [tunable.id for tunable in _checked_spec(x).tunables()]
    return x.finalized(chosen_values(parameters, ids)).checked()


@frozen(repr=False, eq=False)
class ModelSpec(Spec, Guided):
    """A kind of model with its mode, engine and arguments. Every method returns a new one.

    Examples
    --------
    >>> isinstance(linear_reg(), ModelSpec)
    True
    """

    kind: ModelKind
    mode: str
    engine: str
    # Every main argument; None where it is not set.
    args: Arguments
    engine_args: Arguments = ()

    @classmethod
    def of(cls, kind: ModelKind, mode: str, engine: str, /, **arguments: Any) -> "ModelSpec":
        """Make the spec that a constructor such as `linear_reg` returns."""
        if mode != "unknown":
            check_choice("mode", mode, kind.modes)
        elif len(kind.modes) == 1:
            mode = kind.modes[0]
        check_choice("engine", engine, kind.engines)
        return cls(kind, mode, engine, _kept(arguments)).checked()

    @property
    def name(self) -> str:
        return self.kind.name

    def engine_class(self) -> type[Engine]:
        return self.kind.engines[self.engine]

    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in (*self.engine_args, *self.args) if value is not None}

    def argument_names(self) -> list[str]:
        return list(self.engine_class().argument_names(self._given()))

    def checked(self) -> "ModelSpec":
        """Refuse bad values now. A main argument may still wait for another engine."""
        known, given = self.argument_names(), self._given()
        check_keywords(f'The engine "{self.engine}"', dict(self.engine_args), known)
        ready = given.keys() & set(known) - marked(given).keys()
        self.engine_class().build({name: given[name] for name in given if name in ready})
        return self

    def build_engine(self) -> Engine:
        given, known = self._given(), self.argument_names()
        for name in given:
            if name not in known:
                engines = self.kind.engines.items()
                others = [each for each, engine in engines if name in engine.argument_names(given)]
                raise ArgumentError(
                    f'The engine "{self.engine}" does not use `{name}`. Leave it out'
                    + (
                        f", or use set_engine({listed(others[:1], mark=chr(34))})."
                        if others
                        else "."
                    )
                )
        return self.engine_class().build(given)

    def tunables(self) -> tuple[Tunable, ...]:
        kind = self.kind
        return tuple(
            Tunable(name, id, kind.parameters.get(name, name), kind.ranges.get(name))
            for name, id in (marked(dict(self.args)) | marked(dict(self.engine_args))).items()
        )

    def finalized(self, values: Mapping[str, Any]) -> "ModelSpec":
        main, own = dict(self.args), dict(self.engine_args)
        main, own = main | filled(main, values), own | filled(own, values)
        return evolve(self, args=_kept(main), engine_args=_kept(own))

    def __repr__(self) -> str:
        mode = "unknown mode" if self.mode == "unknown" else self.mode
        blocks = [f"{self.kind.title} Model Specification ({mode})"]
        for title, arguments in (("Main", self.args), ("Engine-Specific", self.engine_args)):
            if lines := [f"  {name} = {_written(x)}" for name, x in arguments if x is not None]:
                blocks.append("\n".join([f"{title} Arguments:", *lines]))
        blocks.append(
            f"Computational engine: {self.engine} (fitted by {self.engine_class().library})"
        )
        return "\n\n".join(blocks)

    set_engine = set_engine
    set_mode = set_mode
    set_args = set_args
    update = set_args
    finalize_model = finalize_model
    extract_parameter_set_dials = extract_parameter_set_dials
    fit = fit
    fit_resamples = fit_resamples
    tune_grid = tune_grid
    tune_nested = tune_nested
    last_fit = last_fit


def _written(value: object) -> str:
    return shown(value) if getattr(value, "ndim", None) is not None else repr(value)
