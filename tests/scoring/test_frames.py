import numpy as np
import pandas as pd
import polars as pl
import pytest

from pytidycv.core.errors import PytidycvError, PytidycvWarning
from pytidycv.scoring import (
    accuracy,
    accuracy_vec,
    brier_class,
    brier_class_vec,
    conf_mat,
    f_meas,
    kap,
    mae,
    mape_vec,
    metric_set,
    metrics,
    mn_log_loss,
    pr_auc,
    pr_curve,
    rmse,
    rmse_vec,
    roc_auc,
    roc_auc_vec,
    roc_curve,
    rsq_trad_vec,
    rsq_vec,
    sens,
    sens_vec,
)

Y = np.array([0, 0, 1, 0, 1, 0, 1, 1])
# The fitted logistic probabilities of Y on 1..8.
P = 1 / (1 + np.exp(-0.5940844 * (np.arange(1, 9) - 4.5)))
TWO = pd.DataFrame(
    {
        "y": np.where(Y, "Yes", "No"),
        ".pred_class": np.where(P > 0.75, "Yes", "No"),
        ".pred_No": 1 - P,
        ".pred_Yes": P,
        "g": list("vvvvuuuu"),
        "x": np.arange(8.0),
    }
)
THREE = pd.DataFrame(
    {
        "y": list("abcab"),
        ".pred_class": list("abcca"),
        ".pred_a": [0.5, 0.2, 0.1, 0.3, 0.6],
        ".pred_b": [0.3, 0.5, 0.2, 0.3, 0.1],
        ".pred_c": [0.2, 0.3, 0.7, 0.4, 0.3],
    }
)
NAMES = [".pred_a", ".pred_b", ".pred_c"]


def value(result):
    return result[".estimate"].item()


@pytest.mark.parametrize(
    ("truth", "event", "other"),
    [
        (Y, "1", "0"),
        (Y.astype(float), "1", "0"),
        (Y == 1, "True", "False"),
        (pd.array(Y == 1, dtype="boolean"), "TRUE", "FALSE"),
        (TWO["y"], "Yes", "No"),
        (pd.Categorical(TWO["y"], ["Yes", "No"]), "Yes", "No"),
    ],
)
def test_a_probability_is_tied_to_the_level_in_its_name(truth, event, other):
    names = [f".pred_{event}", f".pred_{other}"]
    data = pd.DataFrame({"y": truth, names[0]: P, names[1]: 1 - P})
    for columns in (names[:1], names[1:], names, names[::-1]):
        for event_level in (None, "first", "second"):
            assert value(roc_auc(data, "y", *columns, event_level=event_level)) == 0.8125
    assert roc_auc_vec(data["y"], data[names[1]]) == 0.8125


def test_the_event_of_a_curve_is_the_named_level_unless_one_is_asked_for():
    np.testing.assert_allclose(pr_curve(TWO, "y", ".pred_Yes")[".threshold"][1:], P[::-1])
    asked = pr_curve(TWO, "y", ".pred_Yes", event_level="No")
    pd.testing.assert_frame_equal(asked, pr_curve(TWO, "y", ".pred_No"))


def test_a_probability_that_names_no_level_warns():
    with pytest.warns(PytidycvWarning, match="`.pred_yes` names no class.*`No`"):
        assert value(roc_auc(TWO.assign(**{".pred_yes": P}), "y", ".pred_yes")) == 1 - 0.8125


def test_auc_with_tiny_and_tied_scores():
    assert roc_auc_vec([0, 1, 0, 1], np.array([1, 3, 2, 4]) * 1e-14) == 1
    assert roc_auc_vec([0, 1, 0, 1], np.array([1, 3, 2, 4]) * 1e-200) == 1
    assert roc_auc_vec([0, 1, 0, 1, 1, 0], [0.2, 0.2, 0.6, 0.6, 0.9, 0.1]) == pytest.approx(7 / 9)


@pytest.mark.parametrize("scale", [1, 1000])
def test_weighted_brier_score_ignores_the_scale_of_the_weights(scale):
    weights = scale * np.array([1, 1, 1, 1, 1, 1, 5, 5])
    assert brier_class_vec(Y, P, case_weights=weights) == pytest.approx(0.1029868, abs=1e-7)


def test_the_two_kinds_of_r_squared():
    assert rsq_vec([1, 2, 3], [30, 20, 10]) == pytest.approx(1)
    assert rsq_trad_vec([1, 2, 3], [30, 20, 10]) == pytest.approx(-606)
    with pytest.warns(PytidycvWarning, match="`rsq` is undefined.*all the same"):
        assert np.isnan(rsq_vec([1, 2, 3], [2, 2, 2]))


def test_an_infinite_value_is_explained():
    with pytest.warns(PytidycvWarning, match="`mape` is infinite, because a true value is 0"):
        assert mape_vec([0, 1], [1, 1]) == np.inf


@pytest.mark.parametrize("truth", [Y, Y == 1, Y.astype(float)])
@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x,
        lambda x: x.astype(int),
        lambda x: x.astype(str),
        lambda x: pd.Categorical(x.astype(int), [1, 0]),
        lambda x: pd.array(x, dtype="bool[pyarrow]"),
        pl.Series,
    ],
)
def test_indicators_match_in_any_spelling(truth, convert):
    assert sens_vec(truth, convert(P > 0.75)) == 0.5


def test_a_polars_categorical_has_sorted_levels_and_needs_no_pyarrow(monkeypatch):
    monkeypatch.setattr(pl.Series, "to_arrow", lambda *_, **__: pytest.fail("This needs pyarrow."))
    truth = pl.Series(list("baabb"), dtype=pl.Categorical)
    assert roc_auc_vec(truth, pl.Series([0.1, 0.9, 0.8, 0.3, 0.2])) == 1
    assert sens_vec(truth, list("babbb")) == 0.5


def test_classes_are_matched_by_name():
    turned = pd.Categorical(TWO[".pred_class"], ["Yes", "No"])
    assert sens_vec(TWO["y"], turned) == 1
    assert sens_vec(TWO["y"], turned, event_level="Yes") == 0.5
    assert accuracy_vec(pd.Categorical([1, 2, 3]), [1, 2, 2]) == pytest.approx(2 / 3)


def test_text_need_not_show_every_class():
    assert accuracy_vec(["a", "a"], ["a", "b"]) == 0.5
    assert value(brier_class(THREE.iloc[:2], "y", NAMES)) == pytest.approx(0.19)
    assert value(brier_class(TWO.iloc[:2], "y", ".pred_Yes")) == pytest.approx(np.mean(P[:2] ** 2))


def test_ways_to_name_probabilities():
    expected = value(mn_log_loss(THREE, "y", *NAMES))
    for columns in (NAMES, NAMES[::-1], ".pred_a:.pred_c", THREE.columns[2:]):
        assert value(mn_log_loss(THREE, "y", columns)) == expected
    assert value(mn_log_loss(pl.from_pandas(THREE), "y", NAMES)) == expected
    expected = value(roc_auc(THREE, "y", NAMES))
    for matrix in (THREE[NAMES].to_numpy(), THREE[NAMES].to_numpy().tolist(), THREE[NAMES[::-1]]):
        assert roc_auc_vec(THREE["y"], matrix) == expected


def test_vectors_are_matched_by_position():
    assert rmse_vec(pd.Series([1, 2], index=[1, 0]), pd.Series([1, 2])) == 0
    assert rmse_vec([1, 2, None], np.array([[2], [3], [4]])) == 1


@pytest.mark.parametrize("sort", [True, False])
@pytest.mark.parametrize("as_index", [True, False])
@pytest.mark.parametrize("dropna", [True, False])
@pytest.mark.parametrize("observed", [True, False])
@pytest.mark.filterwarnings("ignore:Left out 1 row with no group")
def test_groups_keep_their_keys(sort, as_index, dropna, observed):
    keys = pd.Categorical(["z", None, "m", "z", "m", "m"], ["q", "m", "z"])
    data = pd.DataFrame({"g": keys, "h": [2, 2, 1, 2, 1, 3], "y": 0.0}, index=[7] * 6)
    data["p"] = [10, 20, 30, 10, 30, 40]
    grouped = data.groupby(
        ["g", "h"], sort=sort, as_index=as_index, dropna=dropna, observed=observed
    )
    result = mae(grouped, "y", "p")
    assert list(result) == ["g", "h", ".metric", ".estimator", ".estimate"]
    found = {row[-1]: (str(row[0]), row[1]) for row in result.to_numpy()}
    assert found == {10: ("z", 2), 30: ("m", 1), 40: ("m", 3)} | (
        {} if dropna else {20: ("nan", 2)}
    )


def test_a_mixed_set_lists_class_metrics_first_and_groups_within_them():
    chosen = metric_set(roc_auc, accuracy)
    result = chosen(TWO.groupby("g"), "y", ".pred_No", estimate=".pred_class")
    assert result[["g", ".metric"]].sum(axis=1).tolist() == [
        "uaccuracy",
        "vaccuracy",
        "uroc_auc",
        "vroc_auc",
    ]
    assert result[".estimate"].tolist() == pytest.approx([0.75, 0.75, 2 / 3, 2 / 3])
    assert result.equals(chosen(TWO.groupby("g"), "y", ".pred_class", ".pred_No"))


def test_a_missing_value_spoils_only_its_own_group():
    data = TWO.assign(p=[np.nan, *range(2, 9)]).groupby("g")
    np.testing.assert_array_equal(rmse(data, "x", "p", na_rm=False)[".estimate"], [1, np.nan])
    np.testing.assert_array_equal(rmse(data, "x", "p")[".estimate"], [1, 1])


def test_undefined_groups_give_one_warning():
    with pytest.warns(PytidycvWarning, match="In 8 groups, starting with x = 0.0") as caught:
        roc_auc(TWO.groupby("x"), "y", ".pred_No")
    assert len(caught) == 1


def test_curves_by_group_and_by_class():
    curves = roc_curve(TWO.groupby("g"), "y", ".pred_No")
    one = curves[curves["g"] == "v"].drop(columns="g").reset_index(drop=True)
    pd.testing.assert_frame_equal(one, roc_curve(TWO.iloc[:4], "y", ".pred_No"))
    assert roc_curve(THREE, "y", NAMES)[".level"].unique().tolist() == ["a", "b", "c"]


def test_usual_metrics():
    found = metrics(THREE, "y", ".pred_class", *NAMES)
    assert found[".metric"].tolist() == ["accuracy", "kap", "mn_log_loss", "roc_auc"]
    assert found[".estimator"].tolist() == ["multiclass"] * 3 + ["hand_till"]
    indicators = pd.DataFrame({"y": Y, "class": P > 0.5, "p": P})
    assert metrics(indicators, "y", "class")[".metric"].tolist() == ["accuracy", "kap"]
    assert metrics(indicators, "y", "p")[".metric"].tolist() == ["rmse", "rsq", "mae"]


@pytest.mark.parametrize(
    "data", [TWO, THREE, pd.DataFrame({"y": Y == 1, ".pred_class": P > 0.75})], ids=range(3)
)
def test_the_summary_of_a_confusion_matrix_is_its_metrics(data):
    summary = conf_mat(data, "y", ".pred_class").summary(beta=2).set_index(".metric")
    assert len(summary) == 13
    for metric in (accuracy, kap, sens, f_meas.with_settings(beta=2)):
        _, estimator, estimate = metric(data, "y", ".pred_class").iloc[0]
        assert summary.loc[metric.name].tolist() == [estimator, pytest.approx(estimate)]


def test_confusion_matrices_by_group():
    found = conf_mat(TWO.groupby("g"), "y", ".pred_class", dnn=("Said", "Was"))
    tables = [each.table for each in found["conf_mat"]]
    assert [each.to_numpy().tolist() for each in tables] == [[[1, 1], [0, 2]], [[3, 1], [0, 0]]]
    assert (tables[0].index.name, tables[0].columns.name) == ("Said", "Was")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rmse(TWO, "x", ".pred_Yse"), "Did you mean `.pred_Yes`"),
        (lambda: rmse(TWO, "y", "x"), "`y` holds text.*accuracy"),
        (lambda: rmse(TWO, "x"), "needs one column"),
        (lambda: rmse(TWO, "x", TWO["x"]), "_vec"),
        (lambda: rmse(TWO.iloc[:0], "x", "x"), "empty"),
        (lambda: rmse(TWO, "x", "x", narm=True), "Did you mean `na_rm`"),
        (lambda: rmse(TWO.assign(w=-1), "x", "x", case_weights="w"), "not negative"),
        (lambda: rmse_vec([1, 2], [1]), "same length"),
        (lambda: rmse_vec([], []), "empty"),
        (lambda: rmse_vec("y", "x"), "leave out `_vec`"),
        (lambda: accuracy(TWO, "y", ".pred_No"), "must be predicted classes"),
        (lambda: accuracy(TWO, "x", "y"), "needs classes"),
        (lambda: accuracy(TWO, "y", "g"), "same classes"),
        (lambda: accuracy_vec(["No", "Yes"], ["No", "yes"]), "same classes"),
        (lambda: accuracy_vec(["a"], ["a"]), "at least two classes"),
        (lambda: accuracy_vec(pd.Categorical(range(3000)), range(3000)), "limit is 2,000"),
        (lambda: sens(TWO, "y", "y", event_level="yes"), "`event_level` must be"),
        (lambda: sens(THREE, "y", "y", estimator="binary"), "for 3 classes"),
        (lambda: f_meas(TWO, "y", "y", beta=-1), "`beta` must be"),
        (lambda: roc_auc(TWO, "y"), "needs columns of probabilities"),
        (lambda: roc_auc(TWO, "y", ".pred_class"), "must be numbers"),
        (lambda: roc_auc(THREE, "y", ".pred_a"), "3 classes"),
        (lambda: roc_auc(THREE, "y", ".pred_a", ".pred_a", ".pred_b"), "each class"),
        (
            lambda: roc_auc(THREE, "y", NAMES, estimator="hand_till", case_weights=".pred_a"),
            "with case weights",
        ),
        (lambda: pr_auc(THREE, "y", NAMES, estimator="micro"), "must be one of"),
        (lambda: mn_log_loss(TWO, "y", "x"), "from 0 to 1"),
        (lambda: roc_curve(TWO.assign(x=np.nan), "y", "x"), "No row"),
        (lambda: roc_curve(TWO.assign(x=np.nan), "y", "x", na_rm=False), "missing values"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(PytidycvError, match=message):
        call()
