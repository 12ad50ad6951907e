"""Leave-one-out cross-validation."""

from attrs import evolve

from pytidycv.core.checks import public
from pytidycv.core.table import Data, as_frame
from pytidycv.resampling.lazy import Ids
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.vfold import vfold_cv


@public
def loo_cv(data: Data, *, seed: int | None = None) -> Resamples:
    """Hold out each row in turn. As in R, the order is random.

    Examples
    --------
    >>> len(loo_cv(load_dataset("Auto")))
    392
    """
    frame = as_frame(data)
    return evolve(
        vfold_cv(frame, len(frame), seed=seed),
        scheme="loo_cv",
        title="Leave-one-out cross-validation",
        id=Ids("Resample", len(frame), padded=False),
    )
