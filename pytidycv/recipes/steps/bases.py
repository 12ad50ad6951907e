"""Steps that expand a column into a basis, and the simplest of them: polynomials."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_whole, public
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError
from pytidycv.core.wording import number_name
from pytidycv.dials import of_steps as dials
from pytidycv.formula.bases import MAX_DEGREE, learn_poly
from pytidycv.recipes.arguments import argument, options_argument
from pytidycv.recipes.inputs import as_doubles
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import Change, DerivingStep, LearnedStep, TrainingRows, add_built_in

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_Basis = Callable[[Floats], Floats]


def _expand(basis: _Basis, column: Column) -> list[Column]:
    return as_doubles(basis(column.values))


class Expansion(DerivingStep):
    accepts = "numbers"

    @abstractmethod
    def basis(self, values: Floats) -> _Basis: ...

    def column_name(self, name: str, number: int, count: int) -> str:
        return number_name(f"{name}_{self.name}_", number, count)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes, made = [], []
        for name in names:
            try:
                make = partial(_expand, self.basis(data.columns[name].values))
            except DataError as error:
                raise DataError(f"Column `{name}` cannot be expanded. {error}") from None
            made.append(make(data.columns[name]))
            count = len(made[-1])
            writes = tuple(self.column_name(name, number + 1, count) for number in range(count))
            changes.append(Change((name,), writes, make))
        return LearnedStep(names, changes, self.list_drops(names), made=made)


class Polynomial(Expansion):
    name, title, tidy_columns = "poly", "Polynomial expansion on", ("degree",)
    invariance = Invariance.ROWS

    degree: int = argument(check_whole, 1, MAX_DEGREE, parameter=dials.degree_int())
    options: Mapping[str, Any] = options_argument(raw=check_flag)

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {"degree": self.degree}

    def basis(self, values: Floats) -> _Basis:
        return learn_poly(values, self.degree, **self.options)

    def column_name(self, name: str, number: int, count: int) -> str:
        return f"{name}_poly_{number}"

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        learned = super().learn(names, data)
        if self.options.get("raw"):
            return learned
        invariance = Invariance.NONE if self.keep_original_cols else Invariance.SPAN
        return evolve(learned, invariance=invariance)


@public
def step_poly(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    degree: int = 2,
    options: Mapping[str, Any] | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each column by orthogonal polynomials of it.

    Parameters
    ----------
    options
        {"raw": True} gives the plain powers.

    Examples
    --------
    >>> list(recipe("mpg ~ weight", load_dataset("Auto")).step_poly("weight").prep().juice())
    ['mpg', 'weight_poly_1', 'weight_poly_2']
    """
    return add_built_in(Polynomial, **locals())
