"""`load_dataset`, and the data sets that come with the package."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from pytidycv.core.checks import public, refuse
from pytidycv.core.wording import offer_nearest
from pytidycv.datasets.catalogue import DOWNLOADED, SOURCES
from pytidycv.datasets.downloads import load_downloaded

_FOLDER = Path(__file__).parent / "data"
_ROW_NAMES = "row.names"


@public
def load_dataset(name: str) -> Any:
    """Load a data set of the lessons, with R's column types and order of levels.

    Parameters
    ----------
    name
        A name from `list_datasets()`. The fuel economy and solubility data are downloaded once,
        to the folder that the environment variable `PYTIDYCV_DATA` names or else to the user's
        cache. The others come with the package.

    Returns
    -------
    A fresh DataFrame; a Series for "solTrainY" and "solTestY", which are vectors in R.

    Examples
    --------
    >>> load_dataset("Auto").shape
    (392, 9)
    """
    if not (isinstance(name, str) and name in SOURCES):
        refuse("name", "one of the names in list_datasets()", name, offer_nearest(name, SOURCES))
    return load_downloaded(name) if SOURCES[name] == DOWNLOADED else _load_bundled(name)


def _load_bundled(name: str) -> pd.DataFrame:
    declared = json.loads((_FOLDER / "column_types.json").read_bytes())[name]
    dates = [column for column, kind in declared.items() if kind == "date"]
    types: dict[Any, Any] = defaultdict(lambda: "float64", dict.fromkeys([*dates, _ROW_NAMES], str))
    for column in declared.keys() - dates:
        kind = declared[column]
        types[column] = kind if isinstance(kind, str) else pd.CategoricalDtype(**kind)
    data = pd.read_csv(
        next(_FOLDER.glob(f"{name}.csv*")),
        dtype=types,
        # "None" is a level in ames.
        keep_default_na=False,
        na_values=["", "NA"],
    )
    for column in dates:
        data[column] = pd.to_datetime(data[column])
    # The copy joins the columns into a few blocks, from which pandas takes rows far sooner.
    data = data.copy()
    return data.set_index(_ROW_NAMES).rename_axis(None) if _ROW_NAMES in data else data
