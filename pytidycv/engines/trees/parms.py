"""rpart's `parms`: the impurity measure, and the classes' priors and losses."""

import math
from collections.abc import Mapping

from attrs import frozen

from pytidycv.core.checks import check_choice, check_keywords, refuse
from pytidycv.engines.arguments import read_numbers


@frozen
class Parms:
    """How a tree weighs classes."""

    entropy: bool = False
    prior: tuple[float, ...] | None = None
    # A row for each true class, and a column for each predicted one.
    loss: tuple[tuple[float, ...], ...] | None = None


def read_parms(parms: object) -> Parms:
    """Read rpart's `parms`."""
    if parms is None or isinstance(parms, Parms):
        return parms or Parms()
    if not isinstance(parms, Mapping):
        refuse("parms", 'a dict such as {"split": "information"}', parms)
    check_keywords("`parms`", parms, ["split", "prior", "loss"])
    split = check_choice("split", parms.get("split", "gini"), ["gini", "information"])
    prior, loss = parms.get("prior"), parms.get("loss")
    return Parms(
        split == "information",
        None if prior is None else _read_prior(prior),
        None if loss is None else _read_loss(loss),
    )


def _read_prior(value: object) -> tuple[float, ...]:
    rule = "a list of positive probabilities, one for each class, that add up to 1"
    prior = read_numbers("prior", rule, value)
    if not (prior.all() and math.isclose(prior.sum(), 1, rel_tol=1e-6)):
        refuse("prior", rule, value)
    return tuple(prior.tolist())


def _read_loss(value: object) -> tuple[tuple[float, ...], ...]:
    rule = (
        "a square list of lists, with a row for each true class and a column for each predicted "
        "one, zeros on the diagonal, and a positive loss in every row"
    )
    loss = read_numbers("loss", rule, value, 2)
    if len(loss) != loss.shape[1] or loss.diagonal().any() or not loss.any(axis=1).all():
        refuse("loss", rule, value)
    return tuple(map(tuple, loss.tolist()))
