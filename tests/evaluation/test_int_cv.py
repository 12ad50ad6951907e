"""Intervals for the prediction error."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pytidycv as tm

auto = tm.load_dataset("Auto").head(90)
flow = tm.workflow("mpg ~ weight + year", tm.linear_reg())
BOUNDS = [".lower", ".estimate", ".upper"]


def by_hand(flow, data, v, repeats, loss):
    folds = tm.vfold_cv(data, v, repeats, seed=1)
    terms, inner_all, outer_all, plain = [], [], [], []

    def losses(*held):
        rows = np.concatenate([each.out_id for each in held])
        return loss(flow.fit(data.drop(index=rows)).augment(data.iloc[held[0].out_id])).to_numpy()

    for start in range(0, v * repeats, v):
        splits = [folds[start + each] for each in range(v)]
        outers = [losses(split) for split in splits]
        for split, outer in zip(splits, outers, strict=True):
            inner = np.concatenate([losses(x, split) for x in splits if x is not split])
            terms.append((inner.mean() - outer.mean()) ** 2 - outer.var(ddof=1) / len(outer))
            inner_all.append(inner)
        outer_all += outers
        plain.append(np.concatenate(outers).var(ddof=1) / len(data))
    inner, outer = (np.concatenate(each).mean() for each in (inner_all, outer_all))
    error = np.sqrt(np.clip((v - 1) / v * np.mean(terms), np.mean(plain), v * np.mean(plain)))
    return inner - (1 + (v - 2) / v) * (inner - outer) + stats.norm.ppf([0.05, 0.5, 0.95]) * error


@pytest.mark.parametrize("formula", ["mpg ~ weight + year", "mpg ~ ns(weight, 3)"])
def test_it_is_the_loop_one_would_write(formula):
    this = flow.update_formula(formula)
    table = tm.int_cv(this, auto, v=4, repeats=2, metrics=[tm.mse, tm.rmse], alpha=0.1, seed=1)
    expected = by_hand(this, auto, 4, 2, lambda rows: rows[".resid"] ** 2)
    np.testing.assert_allclose(table[BOUNDS], [expected, np.sqrt(expected)])
    assert list(table) == ["term", *BOUNDS, ".alpha", ".method"]


def test_classes():
    seats = tm.load_dataset("Carseats").head(100)
    this = tm.workflow("US ~ Advertising", tm.logistic_reg())
    table = this.int_cv(seats, v=3, repeats=2, alpha=0.1, seed=1).set_index("term")
    expected = by_hand(this, seats, 3, 2, lambda rows: (rows[".pred_class"] == rows["US"]) * 1.0)
    assert table.index.tolist() == ["accuracy", "brier_class"]
    np.testing.assert_allclose(table.loc["accuracy", BOUNDS].astype(float), expected)


def test_sharing_and_workers_change_nothing():
    data = auto.assign(weight=auto["weight"].mask(auto.index == 3))
    controls = [tm.control_resamples(share_work=x, n_jobs=n) for x, n in [(True, 1), (False, 2)]]
    with pytest.warns(tm.PytidycvWarning, match="missing"):
        tables = [flow.int_cv(data, v=3, repeats=2, control=x, seed=1) for x in controls]
    pd.testing.assert_frame_equal(*tables)


def test_ctrl_c_keeps_the_finished_repeats():
    calls = itertools.count()

    class Stopping(tm.linear_reg().engine_class()):
        def fit(self, training):
            if next(calls) == 14:
                raise KeyboardInterrupt
            return super().fit(training)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tm.ModelSpec, "build_engine", lambda self: Stopping())
        with pytest.warns(tm.PytidycvWarning, match="the 2 repeats"):
            stopped = flow.int_cv(
                auto, 3, 9, control=tm.control_resamples(share_work=False), seed=1
            )
    pd.testing.assert_frame_equal(stopped, flow.int_cv(auto, 3, 2, seed=1))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"metrics": tm.rsq}, "`rsq`"), ({"v": 80}, "two rows"), ({"repeats": 10**6}, "limit")],
)
def test_what_it_cannot_do_is_refused(options, message):
    with pytest.raises(tm.PytidycvError, match=message):
        flow.int_cv(auto, **options)


def test_data_that_no_fit_can_use_is_refused_before_any_is_tried(monkeypatch):
    monkeypatch.delattr("pytidycv.evaluation.run.refit_resample")
    with pytest.raises(tm.DataError, match="`weight` is infinite"):
        tm.int_cv(flow, auto.assign(weight=auto["weight"].mask(auto.index == 3, np.inf)))
