"""The data of the lessons, and readers of R's files."""

from pytidycv.datasets.catalogue import list_datasets
from pytidycv.datasets.loading import load_dataset
from pytidycv.datasets.overview import glimpse
from pytidycv.datasets.r_files import read_rdata, read_rds

__all__ = ["glimpse", "list_datasets", "load_dataset", "read_rdata", "read_rds"]
