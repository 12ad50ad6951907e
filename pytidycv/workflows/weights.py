"""Saying what a column of case weights means."""

from pytidycv.core.checks import check_type, public
from pytidycv.core.design import CaseWeights

_RULE = 'the name of a column, as in add_case_weights(frequency_weights("n"))'


@public
def frequency_weights(x: str) -> CaseWeights:
    """Name a column that counts how often each row occurs. It weighs fits and metrics.

    Examples
    --------
    >>> counted = workflow("mpg ~ weight", linear_reg()).add_case_weights(frequency_weights("n"))
    """
    return CaseWeights(check_type("x", x, str, _RULE), frequency=True)


@public
def importance_weights(x: str) -> CaseWeights:
    """Name a column that says how much each row matters. It weighs fits, but not metrics.

    Examples
    --------
    >>> recent = workflow("mpg ~ weight", linear_reg()).add_case_weights(importance_weights("year"))
    """
    return CaseWeights(check_type("x", x, str, _RULE), frequency=False)
