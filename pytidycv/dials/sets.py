"""The parameters of one model or workflow, under the ids that name a grid's columns."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self, TypeVar

from attrs import evolve, frozen

from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.display import PrintedAsTable, Printout
from pytidycv.core.errors import ArgumentError
from pytidycv.core.table import Data
from pytidycv.core.tuning import Tunable
from pytidycv.core.wording import count_noun, list_items, offer_nearest
from pytidycv.dials import of_models, of_steps
from pytidycv.dials.grids import (
    grid_latin_hypercube,
    grid_max_entropy,
    grid_random,
    grid_regular,
    grid_space_filling,
)
from pytidycv.dials.naming import Parameters, as_parameter, read_parameters
from pytidycv.dials.parameter import Parameter, describe_range

_CATALOGUE = {
    name: getattr(module, name) for module in (of_models, of_steps) for name in module.__all__
}


@frozen(repr=False)
class ParameterSet(PrintedAsTable, Mapping[str, Parameter]):
    """Parameters by id. `parameters` and `extract_parameter_set_dials` make one.

    Examples
    --------
    >>> chosen = parameters(penalty(), mixture())
    >>> chosen.ids, chosen["mixture"].range
    (('penalty', 'mixture'), (0.0, 1.0))
    """

    ids: tuple[str, ...]
    # None for an argument that is marked with `tune()` but has no default range.
    objects: tuple[Parameter | None, ...]

    grid_regular = grid_regular
    grid_random = grid_random
    grid_space_filling = grid_space_filling
    grid_latin_hypercube = grid_latin_hypercube
    grid_max_entropy = grid_max_entropy

    def __iter__(self) -> Iterator[str]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, id: object) -> bool:
        return id in self.ids

    def __getitem__(self, id: str) -> Parameter:
        found = self.objects[self._position(id)]
        if found is None:
            raise ArgumentError(
                f"`{id}` has no default range. Give it one with extract_parameter_set_dials(...)"
                f".update({id}=new_quant_param(...)), or pass a grid of its values."
            )
        return found

    def _position(self, id: str) -> int:
        if id not in self.ids:
            raise ArgumentError(f"The set has no parameter `{id}`.{offer_nearest(id, self.ids)}")
        return self.ids.index(id)

    def get(self, id: str, default: Any = None, /) -> Parameter | Any:
        """Return the parameter with this id, or `default` if there is no such object."""
        return (self.objects[self.ids.index(id)] if id in self.ids else None) or default

    @property
    def has_unknowns(self) -> bool:
        """Whether a range has an end that `finalize` is still to learn."""
        return any(each.has_unknowns for each in self.objects if each)

    @public
    def update(self, /, **parameters: Parameter) -> Self:
        """Replace parameters by id.

        Examples
        --------
        >>> parameters(neighbors()).update(neighbors=neighbors((1, 50)))["neighbors"].range
        (1, 50)
        """
        objects = list(self.objects)
        for id, parameter in parameters.items():
            position = self._position(id)
            objects[position] = as_parameter(id, parameter)
        return evolve(self, objects=tuple(objects))

    @public
    def finalize(self, x: Data) -> Self:
        """Fill in the unknown ends of the ranges from the predictors, or from their number.

        Examples
        --------
        >>> parameters(mtry(), trees()).finalize(7)["mtry"].range
        (1, 7)
        """
        return evolve(self, objects=tuple(each and each.finalize(x) for each in self.objects))

    def _make_printout(self) -> Printout:
        pairs = list(zip(self.ids, self.objects, strict=True))
        rows = [
            (id, each.label, each.type, describe_range(each)) if each else (id, "", "", "none")
            for id, each in pairs
        ]
        waiting = {
            "finalize()": [id for id, each in pairs if each and each.has_unknowns],
            "update()": [id for id, each in pairs if not each],
        }
        return Printout(
            [f"Collection of {count_noun(len(self), 'parameter')} for tuning"],
            ("identifier", "label", "type", "range"),
            rows,
            [f"A grid needs {verb} for {list_items(ids)}" for verb, ids in waiting.items() if ids],
        )


@public
def parameters(x: Parameters | None = None, *more: Parameters, **named: Parameter) -> ParameterSet:
    """Collect parameters in a set. A keyword gives a parameter another id.

    Examples
    --------
    >>> parameters(penalty(), k=neighbors())
    # Collection of 2 parameters for tuning
    identifier  label                     type     range
    penalty     Amount of Regularization  double   [-10, 0] on the log-10 scale
    k           # Nearest Neighbors       integer  [1, 10]
    """
    chosen = read_parameters((x, *more), named)
    return ParameterSet(tuple(chosen), tuple(chosen.values()))


_Open = TypeVar("_Open", Parameter, ParameterSet)


@public
def finalize(object: _Open, x: Data) -> _Open:
    """Fill in the ends of ranges that depend on the data, such as the largest `mtry`.

    Parameters
    ----------
    object
        A parameter, or a set of them.
    x
        A table of the predictors, or their number.

    Examples
    --------
    >>> finalize(mtry(), load_dataset("iris").drop(columns="Species")).range
    (1, 4)
    """
    if not isinstance(object, Parameter | ParameterSet):
        advice = "To put chosen values in a workflow, use finalize_workflow()."
        refuse("object", "a parameter or a parameter set", object, advice)
    return object.finalize(x)


def parameter_set(tunables: Sequence[Tunable]) -> ParameterSet:
    """Describe the arguments that are marked with `tune()`."""
    ids = tuple(tunable.id for tunable in tunables)
    repeated = sorted({id for id in ids if ids.count(id) > 1})
    if repeated:
        raise ArgumentError(
            f"Several arguments are tuned under the id {list_items(repeated)}. Give each its own, "
            'as in tune("my name").'
        )
    return ParameterSet(ids, tuple(map(_find_parameter, tunables)))


def _find_parameter(tunable: Tunable) -> Parameter | None:
    parameter: Parameter | None = tunable.parameter
    if parameter is None and tunable.name in _CATALOGUE:
        parameter = _CATALOGUE[tunable.name]()
    return parameter


@public
def extract_parameter_set_dials(x: Any) -> ParameterSet:
    """Give the parameters that a model, a recipe or a workflow marks with `tune()`.

    Examples
    --------
    >>> extract_parameter_set_dials(decision_tree(tree_depth=tune(), min_n=tune("leaf"))).ids
    ('tree_depth', 'leaf')
    """
    if not hasattr(type(x), "tunables"):
        refuse("x", "a model, a recipe or a workflow", x)
    return parameter_set(x.tunables())


@public
def extract_parameter_dials(x: Any, parameter: str) -> Parameter:
    """Give one parameter, by its id, of a model, a recipe, a workflow or a parameter set.

    Examples
    --------
    >>> extract_parameter_dials(decision_tree(min_n=tune("leaf")), "leaf").range
    (2, 40)
    """
    check_type("parameter", parameter, str, "the id of a parameter, as a string")
    return (x if isinstance(x, ParameterSet) else extract_parameter_set_dials(x))[parameter]
