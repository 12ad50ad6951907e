"""A model specification: what to fit, before any data is seen."""

import inspect
from collections.abc import Collection, Mapping
from typing import Any

from attrs import evolve, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import check_choice, check_keywords, check_type, public
from pytidycv.core.display import printable
from pytidycv.core.errors import ArgumentError
from pytidycv.core.tuning import Tunable, fill_marks, find_marks, read_candidate
from pytidycv.core.wording import show_value
from pytidycv.dials import extract_parameter_dials, extract_parameter_set_dials
from pytidycv.engines.base import Engine
from pytidycv.evaluation.nested import tune_nested
from pytidycv.evaluation.resample import fit_resamples, last_fit, tune_grid
from pytidycv.fitting import fit, fit_xy
from pytidycv.fitting.plan import Spec
from pytidycv.models.kinds import ModelKind, check_engine
from pytidycv.search import tune_bayes, tune_race_anova, tune_sim_anneal

Arguments = tuple[tuple[str, Any], ...]


def _freeze(arguments: Mapping[str, Any]) -> Arguments:
    """Copy lists, so that the user's later changes do not reach the spec."""
    return tuple((name, tuple(x) if isinstance(x, list) else x) for name, x in arguments.items())


def _check_spec(value: Any, argument: str = "object") -> "ModelSpec":
    return check_type(argument, value, ModelSpec, "a model such as linear_reg()")


@public
def new_model_spec(kind: ModelKind, mode: str, engine: str, /, **arguments: Any) -> "ModelSpec":
    """Make the specification that a function such as `linear_reg` returns.

    Parameters
    ----------
    kind
        The model's `ModelKind`.
    mode
        One of its modes, or "unknown".
    engine
        The name of one of its engines.
    **arguments
        Every main argument, with None for those that are left to the engine's default.

    Examples
    --------
    >>> new_model_spec(linear_reg().kind, "regression", "glmnet", penalty=1, mixture=None).engine
    'glmnet'
    """
    check_type("kind", kind, ModelKind, "a ModelKind")
    if mode != "unknown":
        check_choice("mode", mode, kind.modes)
    elif len(kind.modes) == 1:
        mode = kind.modes[0]
    check_choice("engine", engine, kind.engines)
    return _check_arguments(ModelSpec(kind, mode, engine, _freeze(arguments)))


def _get_given_arguments(spec: "ModelSpec") -> dict[str, Any]:
    return {name: value for name, value in (*spec.engine_args, *spec.args) if value is not None}


def _list_known_arguments(spec: "ModelSpec") -> Collection[str]:
    return spec.engine_class().argument_names(_get_given_arguments(spec))


def _check_arguments(spec: "ModelSpec") -> "ModelSpec":
    """Refuse bad values now. A main argument may still wait for another engine."""
    known, given = _list_known_arguments(spec), _get_given_arguments(spec)
    check_keywords(f'The engine "{spec.engine}"', dict(spec.engine_args), known)
    ready = given.keys() & set(known) - find_marks(given).keys()
    spec.engine_class().build({name: given[name] for name in given if name in ready})
    return spec


def _refuse_unused_arguments(spec: "ModelSpec") -> None:
    given, known = _get_given_arguments(spec), _list_known_arguments(spec)
    for name in given:
        if name not in known:
            engines = spec.kind.engines.items()
            users = [each for each, engine in engines if name in engine.argument_names(given)]
            other = f', or use set_engine("{users[0]}")' if users else ""
            raise ArgumentError(
                f'The engine "{spec.engine}" does not use `{name}`. Leave it out{other}.'
            )


@public
def set_engine(object: "ModelSpec", engine: str | type[Engine], **arguments: Any) -> "ModelSpec":
    """Choose how a model is fitted, by the name that R code uses.

    Parameters
    ----------
    object
        A model specification.
    engine
        One of those that `show_engines` lists, or your own subclass of `Engine`.
    **arguments
        The engine's own arguments. They replace any that were set before.

    Examples
    --------
    >>> linear_reg().set_engine("lm").engine
    'lm'
    """
    kind = _check_spec(object).kind
    if isinstance(engine, type | Engine):
        own = check_engine("engine", engine)
        kind, engine = evolve(kind, engines={**kind.engines, own.__name__: own}), own.__name__
    check_choice("engine", engine, kind.engines)
    return _check_arguments(
        evolve(object, kind=kind, engine=engine, engine_args=_freeze(arguments))
    )


@public
def set_mode(object: "ModelSpec", mode: str) -> "ModelSpec":
    """Say whether a model does "regression" or "classification".

    Examples
    --------
    >>> decision_tree().set_mode("classification").mode
    'classification'
    """
    return evolve(object, mode=check_choice("mode", mode, _check_spec(object).kind.modes))


@public
def set_args(object: "ModelSpec", **arguments: Any) -> "ModelSpec":
    """Change some of a model's arguments, or of its engine's. None restores a default.

    Examples
    --------
    >>> spec = linear_reg(penalty=1).set_engine("glmnet").set_args(penalty=0.1, mixture=0)
    """
    main = dict(_check_spec(object).args)
    check_keywords(f"{object.name}()", arguments, [*main, *_list_known_arguments(object)])
    engine_args = dict(object.engine_args) | {k: v for k, v in arguments.items() if k not in main}
    main |= {name: value for name, value in arguments.items() if name in main}
    return _check_arguments(evolve(object, args=_freeze(main), engine_args=_freeze(engine_args)))


@public
def finalize_model(x: "ModelSpec", parameters: Any) -> "ModelSpec":
    """Put chosen values, as `select_best` gives or in a dict, in place of a model's `tune()` marks.

    Examples
    --------
    >>> spec = finalize_model(linear_reg(engine="glmnet", penalty=tune()), {"penalty": 0.1})
    """
    ids = [tunable.id for tunable in _check_spec(x, "x").tunables()]
    return _check_arguments(x.finalize_marks(read_candidate(parameters, ids)))


@public
def translate(x: "ModelSpec", engine: str | None = None) -> "ModelSpec":
    """Show what a model's engine will be given, with its defaults filled in.

    Parameters
    ----------
    x
        A model specification.
    engine
        Another engine to set first.

    Examples
    --------
    >>> print(repr(translate(nearest_neighbor("regression", neighbors=tune()))).splitlines()[-1])
    kknn(neighbors=tune(), weight_func='optimal', dist_power=2.0)
    """
    if engine not in (None, _check_spec(x, "x").engine):
        x = set_engine(x, engine)
    _refuse_unused_arguments(x)
    return evolve(x, translated=True)


@frozen(repr=False, eq=False)
class ModelSpec(Spec, PublicObject):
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
    # Whether the printout shows what the engine is given.
    _translated: bool = False

    _internal = (*Spec.__abstractmethods__ - {"name"}, "kind")

    @property
    def name(self) -> str:
        return self.kind.name

    def engine_class(self) -> type[Engine]:
        return self.kind.engines[self.engine]

    def build_engine(self) -> Engine:
        _refuse_unused_arguments(self)
        self.engine_class().check_installed()
        return self.engine_class().build(_get_given_arguments(self))

    def tunables(self) -> tuple[Tunable, ...]:
        parameters = {**self.kind.parameters, **self.engine_class().parameters}
        ids = find_marks(dict(self.args)) | find_marks(dict(self.engine_args))
        return tuple(Tunable(name, id, parameters.get(name)) for name, id in ids.items())

    def finalize_marks(self, values: Mapping[str, Any]) -> "ModelSpec":
        main, own = dict(self.args), dict(self.engine_args)
        main, own = main | fill_marks(main, values), own | fill_marks(own, values)
        return evolve(self, args=_freeze(main), engine_args=_freeze(own))

    def __repr__(self) -> str:
        mode = "unknown mode" if self.mode == "unknown" else self.mode
        blocks = [f"{self.kind.title} Model Specification ({mode})"]
        for title, arguments in (("Main", self.args), ("Engine-Specific", self.engine_args)):
            if lines := [
                f"  {name} = {_describe_value(x)}" for name, x in arguments if x is not None
            ]:
                blocks.append("\n".join([f"{title} Arguments:", *lines]))
        blocks.append(
            f"Computational engine: {self.engine} (fitted by {self.engine_class().library})"
        )
        if self._translated:
            blocks.append(f"Model fit template:\n{_describe_call(self)}")
        return printable("\n\n".join(blocks))

    set_engine = set_engine
    set_mode = set_mode
    set_args = set_args
    update = set_args
    finalize_model = finalize_model
    extract_parameter_set_dials = extract_parameter_set_dials
    extract_parameter_dials = extract_parameter_dials
    translate = translate
    fit = fit
    fit_xy = fit_xy
    fit_resamples = fit_resamples
    tune_grid = tune_grid
    tune_nested = tune_nested
    tune_race_anova = tune_race_anova
    tune_bayes = tune_bayes
    tune_sim_anneal = tune_sim_anneal
    last_fit = last_fit


def _describe_call(spec: ModelSpec) -> str:
    parameters = inspect.signature(spec.engine_class()).parameters.values()
    # Any other default stands for one that depends on the data, or for no argument at all.
    defaults = {x.name: x.default for x in parameters if type(x.default) in (bool, int, float, str)}
    arguments = (defaults | _get_given_arguments(spec)).items()
    return f"{spec.engine}({', '.join(f'{name}={_describe_value(x)}' for name, x in arguments)})"


def _describe_value(value: object) -> str:
    return show_value(value) if getattr(value, "ndim", None) is not None else repr(value)
