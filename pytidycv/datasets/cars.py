"""The fuel economy data, which may not be bundled: it is downloaded once and checked."""

import os
from pathlib import Path

import pandas as pd

from pytidycv.core.errors import DataError

CARS = ("cars2010", "cars2011", "cars2012")

FILE = "FuelEconomy.RData"
URL = (
    "https://raw.githubusercontent.com/cran/AppliedPredictiveModeling/"
    f"1ff4e344a8dcb42ca6ecbb3d5cd788c1d820ff00/data/{FILE}"
)
SHA256 = "c12e12ddd01f45422bc9cb4338a0e55d3d54925a20b2668481bb32653a7fe8db"


def load_cars(name: str) -> pd.DataFrame:
    """Read one model year."""
    import rdata

    frame: pd.DataFrame = rdata.read_rda(_fetched(name), default_encoding="ascii")[name]
    return pd.DataFrame({str(label): _plain(column) for label, column in frame.items()})


def _plain(column: "pd.Series[float]") -> object:
    """Swap the types that rdata gives for those of the bundled data."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return pd.Categorical(column).rename_categories(str)
    return column.to_numpy("int64" if column.dtype.kind == "i" else "float64")


def _fetched(name: str) -> Path:
    import pooch

    folder = Path(os.environ.get("PYTIDYCV_DATA") or pooch.os_cache("pytidycv")).expanduser()
    try:
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", FILE, folder))
    except (OSError, ValueError) as error:
        found = "is not the expected file" if (folder / FILE).exists() else "is not there"
        failure = "gave another file" if type(error) is ValueError else "failed"
        raise DataError(
            f"{name} is read from {folder / FILE}, which {found}, and the download {failure}. "
            f"Get {URL} and put it in {folder}, or set the environment variable PYTIDYCV_DATA "
            f"to a folder that holds {FILE}."
        ) from error
