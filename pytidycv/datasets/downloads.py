"""The data that may not be bundled: each file is downloaded once, and checked at every use."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from pytidycv.core.errors import DataError, record_warnings
from pytidycv.core.library_warnings import pass_on_warnings
from pytidycv.datasets.r_files import read_rdata

SOURCE = (
    "https://raw.githubusercontent.com/cran/AppliedPredictiveModeling/"
    "1ff4e344a8dcb42ca6ecbb3d5cd788c1d820ff00/data/"
)
SHA256 = {
    "FuelEconomy.RData": "c12e12ddd01f45422bc9cb4338a0e55d3d54925a20b2668481bb32653a7fe8db",
    "solubility.RData": "90b3bc35a0dadfcfe41358b8c7a060563c4b880c40b55b98ca91208f36f12dfe",
}


def load_downloaded(name: str) -> Any:
    """Read one data set from the file that holds it."""
    file = "FuelEconomy.RData" if name.startswith("cars") else "solubility.RData"
    held = read_rdata(_fetch_file(file))
    if name != "solubility":
        return held[name].reset_index(drop=True)
    parts = [
        held[f"sol{part}X"].assign(solubility=held[f"sol{part}Y"].to_numpy())
        for part in ("Train", "Test")
    ]
    return pd.concat(parts, ignore_index=True)


def _fetch_file(file: str) -> Path:
    # pooch imports tqdm's notebook widget, which warns wherever ipywidgets is absent.
    with record_warnings(), pass_on_warnings():
        import pooch

    folder = Path(os.environ.get("PYTIDYCV_DATA") or pooch.os_cache("pytidycv")).expanduser()
    path, url = folder / file, SOURCE + file

    def let_others_read(name: str, action: str, _: object) -> None:
        # pooch leaves a download readable by its owner alone, which would lock out a class.
        if action != "fetch":
            os.chmod(name, 0o644)

    try:
        pooch.retrieve(url, f"sha256:{SHA256[file]}", file, folder, processor=let_others_read)
    except (OSError, ValueError) as error:
        raise DataError(_explain_failure(error, path, url)) from error
    return path


def _explain_failure(error: Exception, path: Path, url: str) -> str:
    folder = path.parent
    # A failed request is an OSError too, but has no error number.
    if isinstance(error, OSError) and (error.errno or isinstance(error, PermissionError)):
        is_reading = Path(error.filename or "").name == path.name
        problem = f"{path} cannot be read" if is_reading else f"{folder} cannot be written to"
        return (
            f"{problem}: {error.strerror or 'Permission denied'}. Ask its owner for access, or "
            "set the environment variable PYTIDYCV_DATA to a folder of your own."
        )
    found = "is not the expected file" if path.exists() else "is not there"
    failure = "gave another file" if type(error) is ValueError else "failed"
    return (
        f"{path} {found}, and the download {failure}. Get {url} and put it in {folder}, or "
        f"set the environment variable PYTIDYCV_DATA to a folder that holds {path.name}."
    )
