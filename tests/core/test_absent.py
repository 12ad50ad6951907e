import re

import pytest

import pytidycv as tm
from pytidycv.core import alternatives

RECIPE = tm.recipe("mpg ~ weight", tm.load_dataset("Auto"))


def exists(name):
    return name in tm.__all__ or hasattr(RECIPE, name)


def test_the_table_lists_only_names_that_are_absent():
    tables = [*alternatives._STAND_INS.values(), *alternatives._OUT_OF_SCOPE.values()]
    names = " ".join(tables).split()
    assert len(names) == len(set(names))
    assert list(filter(exists, names)) == []


def test_every_alternative_exists():
    offered = re.findall(r"(?<![.\w])(\w+)\((?![xz],)", " ".join(alternatives._STAND_INS))
    assert [name for name in offered if not exists(name)] == []


@pytest.mark.parametrize(
    ("owner", "name", "message"),
    [
        (tm, "lda", r"The nearest is discrim_linear\(\)"),
        (tm, "pcr", "step_pca"),
        (tm, "coxph", "Survival models are out of its scope"),
        (RECIPE, "step_tfidf", "text are out of its scope"),
        (RECIPE, "step_depth", "nothing that is known to take its place"),
        (RECIPE, "step_normalise", "Did you mean `step_normalize`"),
        (tm, "vfold_vc", "Did you mean `vfold_cv`"),
        (tm, "vfold", "Did you mean `vfold_cv`"),
        (tm, "constant", r"no `constant`, and nothing that is known to take its place\.$"),
        (tm, "step_dummy", "methods of a recipe"),
        (tm.linear_reg(), "predict", r"Call fit\(\) first"),
    ],
)
def test_an_absent_name_gets_a_true_alternative_or_none(owner, name, message):
    with pytest.raises(AttributeError, match=message):
        getattr(owner, name)
