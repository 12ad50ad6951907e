import copy
import io
import pickle
import sys
from collections.abc import Iterable

import pytest

import pytidycv as tm
from pytidycv.core.absent import PublicObject
from pytidycv.core.display import printable
from pytidycv.core.version import __version__

AUTO = tm.load_dataset("Auto")
FIT = tm.linear_reg().fit("mpg ~ weight", AUTO)
OBJECTS = [FIT, tm.linear_reg(), tm.recipe("mpg ~ weight", AUTO), tm.workflow()]


@pytest.mark.parametrize("thing", OBJECTS, ids=lambda x: type(x).__name__)
def test_an_object_copies_and_pickles_but_is_not_iterable(thing):
    assert not isinstance(thing, Iterable)
    with pytest.raises(TypeError, match="not iterable"):
        list(thing)
    for twin in copy.copy(thing), copy.deepcopy(thing), pickle.loads(pickle.dumps(thing)):
        assert repr(twin) == repr(thing)


def test_another_version_is_named_even_if_its_classes_have_moved():
    other = "9" * len(__version__)
    saved = pickle.dumps(FIT).replace(__version__.encode(), other.encode())
    with pytest.raises(tm.PytidycvError, match=f"saved by pytidycv {other}.*{__version__}"):
        pickle.loads(saved.replace(b"pytidycv.fitting", b"pytidycv.nowhere"))


def test_a_pickle_without_a_stamp_is_refused(monkeypatch):
    monkeypatch.delattr(PublicObject, "__reduce_ex__")
    monkeypatch.delattr(PublicObject, "__getnewargs__")
    with pytest.raises(tm.PytidycvError, match=r"saved by pytidycv 0\.1\.0"):
        pickle.loads(pickle.dumps(FIT))


@pytest.mark.parametrize(
    ("encoding", "expected"), [("utf-8", "── é 値"), ("cp1252", "-- é \\u5024")]
)
def test_text_is_fitted_to_the_encoding_of_the_output(monkeypatch, encoding, expected):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    assert printable("── é 値") == expected


@pytest.mark.parametrize(
    "thing",
    [*OBJECTS, tm.tailor(), tm.binomial(), tm.all_predictors(), tm.initial_split(AUTO, seed=1)],
    ids=lambda x: type(x).__name__,
)
def test_completion_offers_nothing_that_only_the_package_calls(thing):
    internal = {
        "plan",
        "tunables",
        "finalize_marks",
        "check",
        "outline",
        "pick",
        "table",
        "deviances",
    }
    assert not internal & set(dir(thing))
