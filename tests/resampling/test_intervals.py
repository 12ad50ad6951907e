import numpy as np
import pandas as pd
import pytest

from pytidycv.core.errors import PytidycvError, PytidycvWarning
from pytidycv.resampling import bootstraps, int_pctl, vfold_cv

DATA = pd.DataFrame({"x": np.arange(30.0) ** 2})
FEW = bootstraps(DATA, times=20, seed=1)


def mean(split):
    return DATA["x"].to_numpy()[split.in_id].mean()


@pytest.mark.filterwarnings("error")
def test_the_interval_is_the_quantiles_of_the_samples_without_the_apparent_one():
    samples = bootstraps(DATA, times=1000, apparent=True, seed=1)
    means = [mean(split) for split in samples.splits[:1000]]
    assert int_pctl(samples, mean, alpha=0.1).to_dict("records") == [
        {
            "term": "statistic",
            ".lower": pytest.approx(np.quantile(means, 0.05)),
            ".estimate": pytest.approx(np.mean(means)),
            ".upper": pytest.approx(np.quantile(means, 0.95)),
            ".alpha": 0.1,
            ".method": "percentile",
        }
    ]


@pytest.mark.parametrize(
    "shape",
    [dict, pd.Series, lambda x: pd.DataFrame({"term": list(x), "estimate": x.values(), "p": 1})],
)
def test_terms_are_sorted_as_in_r_and_missing_values_are_passed_over(shape):
    def statistic(split):
        return shape({"b": 1, "B": np.inf, "(I)": 3 if split.in_id[0] % 2 else np.nan})

    with pytest.warns(PytidycvWarning, match="fewer than 1,000"):
        table = int_pctl(FEW, statistic)
    assert table["term"].tolist() == ["(I)", "B", "b"]
    assert table[".upper"].tolist() == [3, np.inf, 1]


def test_dotted_columns_tell_rows_of_one_term_apart():
    rows = pd.DataFrame({"term": "a", "estimate": [1.0, 2.0], ".at": [20, 10]})
    with pytest.warns(PytidycvWarning):
        table = int_pctl(FEW, lambda split: rows)
    assert table.iloc[:, :3].to_numpy().tolist() == [["a", 10, 2.0], ["a", 20, 1.0]]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: int_pctl(vfold_cv(DATA), mean), "bootstraps"),
        (lambda: int_pctl(FEW, "coefs"), "a function of a split"),
        (lambda: int_pctl(FEW, mean, alpha=95), "`alpha`"),
        (lambda: int_pctl(FEW, lambda split: "1"), "gives a number"),
        (lambda: int_pctl(FEW, lambda split: None), "missing in every sample"),
        (lambda: int_pctl(FEW, lambda split: {}), "empty result"),
        (lambda: int_pctl(FEW, lambda split: DATA), "needs `term` and `estimate`"),
        (lambda: int_pctl(FEW, lambda split: pd.Series([1, 2], ["a", "a"])), "one row"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(PytidycvError, match=words):
        call()
