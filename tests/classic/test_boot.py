import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    boot,
    boot_ci,
    coef,
    lm,
    load_dataset,
    runif,
    set_seed,
    tidy,
)

IN_R = json.loads((Path(__file__).parent / "r" / "boot.json").read_text())
CARS = load_dataset("mtcars")
MPG = CARS["mpg"].to_numpy()
CALLS = {
    "slopes": (1, CARS, lambda d, i: coef(lm("mpg ~ wt", d, subset=i)), 200),
    "strata": (2, CARS, lambda d, i: d["hp"][i].std(), 499, "carb"),
    "drawing": (3, list(MPG), lambda v, i: v[i].mean() + runif(1), 300),
}


def mean(values, rows):
    return values[rows].mean()


@pytest.mark.parametrize("name", CALLS)
def test_resamples_tables_intervals_and_printout_are_rs(name):
    (seed, *arguments), in_r = CALLS[name], IN_R[name]
    set_seed(seed)
    result = boot(*arguments)
    np.testing.assert_allclose(result.t[:3], in_r["first"], rtol=1e-10)
    table = tidy(result, conf_int=True)
    pd.testing.assert_frame_equal(table, pd.DataFrame(in_r["tidy"]), rtol=1e-9)
    intervals = boot_ci(result, [0.9, 0.8], index=len(table) - 1)
    np.testing.assert_allclose(intervals[["conf.low", "conf.high"]], in_r["bounds"], rtol=1e-9)
    assert repr(result).splitlines()[-len(table) - 2 :] == in_r["printed"]
    assert runif(1)[0] == pytest.approx(in_r["after"])


def test_bca_works_with_fewer_resamples_than_rows():
    # R stops here. scipy's interval also takes its acceleration from the jackknife.
    values = np.random.default_rng(1).lognormal(0, 1.5, 2100)
    result = boot(values, mean, 2000, seed=1)
    given = type("Given", (), {"bootstrap_distribution": result.t[:, 0]})
    peer = stats.bootstrap([values], np.mean, n_resamples=0, bootstrap_result=given, batch=200)
    ours = boot_ci(result, type="bca")[["conf.low", "conf.high"]].to_numpy()[0]
    np.testing.assert_allclose(ours, peer.confidence_interval, rtol=3e-3)


def test_a_seed_leaves_the_global_stream_alone():
    set_seed(5)
    first = boot(MPG, mean, 20, seed=1)
    assert runif(1) == runif(1, seed=5)
    set_seed(1)
    assert (boot(MPG, mean, 20).t == first.t).all()


def test_positions_are_labels_whatever_the_index():
    shuffled = pd.Series(MPG, index=np.arange(32)[::-1])
    np.testing.assert_allclose(boot(shuffled, mean, 9, seed=1).t, boot(MPG, mean, 9, seed=1).t)


def test_named_values_are_matched_by_name():
    by_count = boot(CARS, lambda d, i: d["am"][i].value_counts(), 50, seed=1)
    in_order = boot(CARS, lambda d, i: d["am"][i].value_counts().sort_index(), 50, seed=1)
    assert (by_count.t == in_order.t).all()
    assert boot_ci(by_count, 0.5, "perc", index="1.0")["term"].item() == "1.0"


def test_missing_replicates_are_left_out_with_a_warning():
    with pytest.warns(PytidycvWarning, match="missing or infinite value in"):
        result = boot(MPG, lambda v, i: np.nan if i[0] > 20 else mean(v, i), 99, seed=1)
    assert tidy(result)["std.error"].item() == pytest.approx(np.nanstd(result.t, ddof=1))


def test_doubtful_results_are_warned_of():
    with pytest.warns(PytidycvWarning, match="same in every resample"):
        boot(MPG, lambda v, i: v.mean(), 20)
    with pytest.warns(PytidycvWarning, match="most extreme resample"):
        boot_ci(boot(MPG, mean, 10), type="perc")
    with pytest.warns(PytidycvWarning, match="no BCa interval"):
        assert boot_ci(boot(MPG, lambda v, i: v[i].min(), 99), type="bca")["conf.low"].isna().all()


def test_a_result_with_a_lambda_pickles():
    result = boot(MPG, lambda v, i: v[i].mean(), 25, seed=1)
    copy = pickle.loads(pickle.dumps(result))
    pd.testing.assert_frame_equal(boot_ci(copy, 0.5), boot_ci(result, 0.5))


def test_the_plot_holds_the_replicates():
    result = boot(MPG, mean, 20)
    assert result.autoplot().data["t"].tolist() == result.t[:, 0].tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: boot([], mean, 9), "`data` must be"),
        (lambda: boot(MPG, mean, 10**9), "`R` must be at most"),
        (lambda: boot(MPG, lambda v, i: None, 9), "must return a number"),
        (lambda: boot(MPG, lambda v, i: np.unique(i), 9), "must always give as many"),
        (lambda: boot(CARS, mean, 9, strata="cly"), "Did you mean `cyl`"),
        (lambda: boot_ci(boot(MPG, mean, 9), conf=95), "`conf` must be"),
        (
            lambda: boot_ci(boot(MPG, mean, 9), index=1),
            "`index` must be a whole number from 0 to 0",
        ),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(PytidycvError, match=message):
        call()
