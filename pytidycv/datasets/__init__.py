"""The data of the lessons."""

from pytidycv.datasets.loading import load_dataset
from pytidycv.datasets.overview import glimpse

__all__ = ["glimpse", "load_dataset"]
