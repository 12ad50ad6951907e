"""`load_dataset`, and the data sets that come with the package."""

from collections import defaultdict
from importlib import resources
from typing import Any

import pandas as pd

from pytidycv.core.checks import check_choice, public
from pytidycv.datasets.cars import CARS, load_cars

_REGIONS = pd.CategoricalDtype(
    [
        "1. New England",
        "2. Middle Atlantic",
        "3. East North Central",
        "4. West North Central",
        "5. South Atlantic",
        "6. East South Central",
        "7. West South Central",
        "8. Mountain",
        "9. Pacific",
    ]
)


def _types(usual: str, factors: str = "", **others: Any) -> dict[Any, Any]:
    return defaultdict(lambda: usual, dict.fromkeys(factors.split(), "category") | others)


# R's column types. Its levels are in alphabetical order, as pandas reads them.
_BUNDLED = {
    "Auto": _types("float64", name=str),
    "Carseats": _types("float64", "ShelveLoc Urban US"),
    "Default": _types("float64", "default student"),
    "Hitters": _types("int64", "League Division NewLeague", Salary="float64"),
    "Portfolio": _types("float64"),
    "Wage": _types(
        "float64",
        "maritl race education jobclass health health_ins",
        year="int64",
        age="int64",
        region=_REGIONS,
    ),
    "iris": _types("float64", "Species"),
    "penguins": _types(
        "float64", "species island sex", flipper_length_mm="Int64", body_mass_g="Int64"
    ),
}


@public
def load_dataset(name: str) -> pd.DataFrame:
    """Load a data set of the lessons, with R's column types and order of levels.

    Parameters
    ----------
    name
        "Auto", "Carseats", "Default", "Hitters", "Portfolio", "Wage", "iris" and "penguins" come
        with the package. "cars2010", "cars2011" and "cars2012" are downloaded once, to the
        folder that the environment variable `PYTIDYCV_DATA` names or else to the user's cache.

    Examples
    --------
    >>> load_dataset("Auto").shape
    (392, 9)
    """
    if check_choice("name", name, [*_BUNDLED, *CARS]) in CARS:
        return load_cars(name)
    with (resources.files(__package__) / "data" / f"{name}.csv").open("rb") as file:
        # pandas adds the columns that it looks up to the mapping, so it gets a copy.
        return pd.read_csv(file, dtype=_BUNDLED[name].copy())
