"""Every step against R's answers, and the promises that all steps keep."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from pytidycv import sample, set_seed
from pytidycv.core.design import CaseWeights, Encoding
from pytidycv.core.table import Table
from pytidycv.recipes import (
    Recipe,
    all_nominal,
    all_nominal_predictors,
    all_numeric,
    all_numeric_predictors,
    all_outcomes,
    all_predictors,
    recipe,
)

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")

NUMBERS = "y ~ x + z + u + v + k"
NOMINAL = "y ~ g + f + o + x"
PATCHY = "y ~ xm + km + gm + f + l + same"
EACH = all_predictors()
DATE_PARTS = ["doy", "mday", "week", "decimal", "quarter", "semester", "dow", "month"]


def plus_one(x):
    return x + 1


# The same recipes as in r/record.R.
IN_R = {
    "none": ("y ~ .", lambda r: r.step_rm("day")),
    "center": (NUMBERS, lambda r: r.step_center(all_numeric(), -all_outcomes(), "-u")),
    "scale": (NUMBERS, lambda r: r.step_scale("k", "x", factor=2)),
    "normalize": (PATCHY, lambda r: r.step_normalize(all_numeric_predictors())),
    "range": (NUMBERS, lambda r: r.step_range(EACH, min=-1, max=2)),
    "range_open": ("y ~ xm + z", lambda r: r.step_range("xm", "z", clipping=False)),
    "zv": ("y ~ same + rare + gm + l", lambda r: r.step_zv(EACH)),
    "zv_group": ("y ~ rare + x + o", lambda r: r.step_zv("rare", "x", group="o")),
    "nzv": ("y ~ same + rare + k + gm", lambda r: r.step_nzv(EACH)),
    "nzv_loose": ("y ~ x + k + g + gm", lambda r: r.step_nzv(EACH, freq_cut=1.1, unique_cut=20)),
    "corr": (NUMBERS, lambda r: r.step_corr(EACH, threshold=0.6)),
    "corr_missing": ("y ~ xm + z + u + same + km", lambda r: r.step_corr(EACH)),
    "corr_ranks": (
        "y ~ xm + z + u + v",
        lambda r: r.step_corr(EACH, threshold=0.85, use="complete.obs", method="spearman"),
    ),
    "rm": (NUMBERS, lambda r: r.step_rm("-x", -all_outcomes())),
    "log": (NUMBERS, lambda r: r.step_log("x", "k", base=2, offset=1).step_log("y", skip=True)),
    "log_signed": (NUMBERS, lambda r: r.step_log("z", signed=True)),
    "sqrt": (NUMBERS, lambda r: r.step_sqrt("x", "z")),
    "yeo_johnson": ("y ~ x + z + xm + rare", lambda r: r.step_YeoJohnson(all_numeric())),
    "poly": (NUMBERS, lambda r: r.step_poly("x", "z", degree=3)),
    "poly_raw": (
        "y ~ x",
        lambda r: r.step_poly("x", options={"raw": True}, keep_original_cols=True),
    ),
    "ns": ("y ~ x + z", lambda r: r.step_ns("x", "z", deg_free=4)),
    "ns_wide": ("y ~ z", lambda r: r.step_ns("z", deg_free=10)),
    "ns_knots": ("y ~ z", lambda r: r.step_ns("z", options={"knots": [-1, 0, 2]})),
    "bs": ("y ~ x + z", lambda r: r.step_bs("x").step_bs("z", deg_free=5, degree=2)),
    "bs_few": ("y ~ z", lambda r: r.step_bs("z", deg_free=2)),
    "bs_knots": (
        "y ~ z",
        lambda r: r.step_bs("z", options={"knots": (-1, 2), "Boundary.knots": (-9, 9)}),
    ),
    "cut": ("y ~ z + k", lambda r: r.step_cut("z", "k", breaks=[2, 4.5])),
    "cut_open": ("y ~ z", lambda r: r.step_cut("z", breaks=0, include_outside_range=True)),
    "dummy": (NOMINAL, lambda r: r.step_dummy(all_nominal_predictors())),
    "one_hot": (
        "y ~ gm + o + f",
        lambda r: r.step_dummy(all_nominal(), one_hot=True, keep_original_cols=True),
    ),
    "dummy_sum": ("y ~ g", lambda r: r.step_dummy("g", contrasts="contr.sum")),
    "dummy_helmert": ("y ~ f + o", lambda r: r.step_dummy("f", "o", contrasts="contr.helmert")),
    "interact": (NUMBERS, lambda r: r.step_interact("~ (x + z + u)^2 + k:x:v", sep="_by_")),
    "interact_selectors": (
        NOMINAL,
        lambda r: r.step_dummy("f", "o").step_interact(
            '~ starts_with("f_"):starts_with("o_") + x:f_p', keep_original_cols=False
        ),
    ),
    "interact_factors": ("y ~ x + z + f + o + l", lambda r: r.step_interact("~ x:f + o:l + x:z:f")),
    "mutate": (
        NUMBERS,
        lambda r: r.step_mutate(a="x^2 / k", x="log(a)", big='ifelse(z > 0, "yes", "no")', one=1),
    ),
    "other": (NOMINAL, lambda r: r.step_other("g", "f", "o", threshold=0.2)),
    "other_count": (NOMINAL, lambda r: r.step_other("g", threshold=100, other="rest")),
    "novel": (NOMINAL, lambda r: r.step_novel(all_nominal_predictors())),
    "unknown": ("y ~ gm + g + o", lambda r: r.step_unknown(all_nominal(), new_level="?")),
    "relevel": (
        "y ~ f + gm",
        lambda r: r.step_relevel("f", ref_level="q"),
    ),
    "impute_mean": (PATCHY, lambda r: r.step_impute_mean("xm", "km")),
    "impute_trimmed": (PATCHY, lambda r: r.step_impute_mean("xm", trim=0.2)),
    "impute_median": (PATCHY, lambda r: r.step_impute_median("xm", "km")),
    "impute_mode": (PATCHY, lambda r: r.step_impute_mode("gm")),
    "impute_knn": (PATCHY, lambda r: r.step_impute_knn("xm", "km", "gm", neighbors=3)),
    "impute_knn_with": (
        "y ~ xm + o + l + x",
        lambda r: r.step_impute_knn("xm", impute_with=["o", "l"]),
    ),
    "naomit": (PATCHY, lambda r: r.step_naomit("xm", "gm")),
    "naomit_new": (PATCHY, lambda r: r.step_naomit(EACH, skip=False)),
    "pca": (NUMBERS, lambda r: r.step_normalize(EACH).step_pca(EACH, num_comp=2)),
    "pca_share": (NUMBERS, lambda r: r.step_pca(EACH, threshold=0.95, prefix="Z")),
    "pca_scaled": (
        NUMBERS,
        lambda r: r.step_pca("x", "z", "u", options={"center": True, "scale.": True}),
    ),
    "pls": (NUMBERS, lambda r: r.step_pls(EACH, outcome="y", num_comp=3)),
    "pls_sparse": (NUMBERS, lambda r: r.step_pls(EACH, outcome="y", predictor_prop=0.5)),
    "pls_unscaled": (NUMBERS, lambda r: r.step_pls(EACH, outcome="y", options={"scale": False})),
    "pls_missing": ("xm ~ x + z + u + k", lambda r: r.step_pls(EACH, outcome="xm")),
    "pls_classes": ("o ~ x + z + u + k", lambda r: r.step_pls(EACH, outcome="o")),
    "date": ("y ~ day", lambda r: r.step_date("day", keep_original_cols=False)),
    "date_all": (
        "y ~ day",
        lambda r: r.step_date(
            "day", features=DATE_PARTS, abbr=False, ordinal=True, keep_original_cols=False
        ),
    ),
    "date_numbers": (
        "y ~ day",
        lambda r: r.step_date("day", label=False, keep_original_cols=False),
    ),
    "ns_ties": ("y ~ x", lambda r: r.step_mutate(x="pmax(x, 0.8)").step_ns("x", deg_free=5)),
    "bs_ties": (
        "y ~ x + z",
        lambda r: r.step_mutate(x="pmax(x, 0.8)", z="pmin(z, -1)").step_bs("x", "z", deg_free=6),
    ),
    "spline_natural": ("y ~ z + xm", lambda r: r.step_spline_natural("z", "xm")),
    "spline_natural_one_knot": ("y ~ x + z", lambda r: r.step_spline_natural(EACH, deg_free=2)),
    "spline_natural_complete": (
        "y ~ z",
        lambda r: r.step_spline_natural("z", deg_free=2, complete_set=True),
    ),
    "spline_natural_ties": ("y ~ k", lambda r: r.step_spline_natural("k", deg_free=12)),
    "spline_b": ("y ~ x + z", lambda r: r.step_spline_b("x", "z", deg_free=5)),
    "spline_b_steps": (
        "y ~ z",
        lambda r: r.step_spline_b("z", deg_free=3, degree=0, complete_set=True),
    ),
    "spline_b_knots": (
        "y ~ z",
        lambda r: r.step_spline_b("z", deg_free=4, degree=2, options={"knots": [-1, 1]}),
    ),
    "box_cox": ("y ~ x + z + k + rare", lambda r: r.step_BoxCox(all_numeric())),
    "order_norm": (
        "y ~ x + z + k + rare",
        lambda r: r.step_mutate(z="z^3").step_orderNorm(all_numeric()),
    ),
    "discretize": ("y ~ z + xm + k", lambda r: r.step_discretize(EACH, min_unique=3)),
    "discretize_named": (
        "y ~ z + xm",
        lambda r: r.step_discretize(
            EACH, num_breaks=3, min_unique=2, options={"prefix": None, "infs": False}
        ),
    ),
    "num2factor": (
        "y ~ rare",
        lambda r: r.step_num2factor("rare", transform=plus_one, levels=["no", "yes"], ordered=True),
    ),
    "spatialsign": ("y ~ x + z + xm", lambda r: r.step_spatialsign(EACH)),
    "spatialsign_missing": ("y ~ x + xm", lambda r: r.step_spatialsign(EACH, na_rm=False)),
    "lincomb": (
        "y ~ o + f + x + z",
        lambda r: (
            r.step_mutate(s="x - 2 * z").step_dummy("o", "f", one_hot=True).step_lincomb(EACH)
        ),
    ),
    "filter_missing": (PATCHY, lambda r: r.step_filter_missing(EACH, threshold=0.05)),
    "indicate_na": (PATCHY, lambda r: r.step_indicate_na("xm", "gm", "l")),
    "impute_linear": (
        "y ~ xm + km + z + o + l",
        lambda r: r.step_impute_linear("xm", "km", impute_with=["z", "o", "l"]),
    ),
    "holiday": ("y ~ day", lambda r: r.step_holiday("day", keep_original_cols=False)),
    "downsample": ("o ~ x + g", lambda r: r.step_downsample("o", seed=3)),
    "smote": ("o ~ x + z + k", lambda r: r.step_smote("o", over_ratio=1.5, neighbors=3, seed=3)),
}


def ratio(data):
    return data.x / data.k


CASES = IN_R | {
    "lencode_glm": (NOMINAL, lambda r: r.step_lencode_glm("g", "f")),
    "upsample": ("o ~ x + g", lambda r: r.step_upsample("o")),
    "sklearn": (NUMBERS, lambda r: r.step_sklearn(PCA(2), EACH)),
    "mutate_learning": (NUMBERS, lambda r: r.step_mutate(x="x - mean(x)", k="factor(k)")),
    "mutate_function": (NUMBERS, lambda r: r.step_mutate(a=ratio)),
}
TREES = Encoding(indicators="none")


def build(case, data):
    formula, steps = CASES[case]
    return steps(recipe(formula, data))


def assert_as_in_r(table, expected):
    assert list(table) == list(expected)
    for name, values in expected.items():
        ours = [None if pd.isna(value) else value for value in table[name]]
        ours = [np.sign(x) * 1e300 if x in (-np.inf, np.inf) else x for x in ours]
        close = [
            pytest.approx(x, rel=1e-8, abs=1e-10) if type(x) in (int, float) else x for x in values
        ]
        assert ours == close, name


def test_the_cases_cover_every_step(train):
    used = {step.call for case in CASES for step in build(case, train)._steps}
    assert used == {f"{name}()" for name in dir(Recipe) if name.startswith("step_")}


@pytest.mark.parametrize("case", IN_R)
def test_a_step_gives_what_r_gives(case, train, new, answers):
    expected, trained = answers[case], build(case, train).prep()
    baked = trained.bake(new)
    assert_as_in_r(baked, expected["new"])
    levels = {name: list(baked[name].cat.categories) for name in baked.select_dtypes("category")}
    assert levels == dict(expected["levels"])
    assert len(trained.juice()) == expected["n_rows"]
    assert_as_in_r(trained.juice().tail(2), expected["last_rows"])
    # R's answers leave out the columns that hold fitted models.
    models = {"impute_linear": ["model"], "order_norm": ["value"]}.get(case, [])
    table = trained.tidy(len(trained._steps)).drop(columns=["id", *models])
    assert_as_in_r(table, expected["tidy"])
    assert list(trained.summary().role) == expected["roles"]


def test_pca_reports_variances_as_r_does(train, answers):
    table = build("pca", train).prep().tidy(2, type="variance")
    assert_as_in_r(table.drop(columns="id"), answers["pca_variance"])


def test_frequency_weights_count_as_in_r(train, answers):
    rec = recipe("y ~ x + xm + gm + g + k", train).step_impute_median("xm").step_impute_mode("gm")
    rec = rec.step_other("g", threshold=0.25).step_normalize(all_numeric_predictors())
    encoding = Encoding(indicators="none", weights=CaseWeights("k", frequency=True))
    trained, _ = rec.learn(Table.of(train), encoding)
    for number, expected in enumerate(answers["weighted"], 1):
        assert_as_in_r(trained.tidy(number).drop(columns="id"), expected)


def test_steps_leave_the_random_stream_where_r_does(train, answers):
    set_seed(1)
    rec = recipe(PATCHY, train).step_impute_mode("gm").step_zv(EACH)
    assert (sample(1000, 3) + 1).tolist() == answers["stream"]["after_steps"]
    rec.prep()
    assert (sample(1000, 3) + 1).tolist() == answers["stream"]["after_prep"]


@pytest.mark.parametrize("case", CASES)
def test_every_step_keeps_the_promises(case, train, new):
    whole = pd.concat([new, train])
    before, training_rows = whole.copy(deep=True), np.arange(len(new), len(whole))
    set_seed(1)
    rec = build(case, whole)
    trained, design = rec.learn(Table.of(whole).take(training_rows), TREES)

    # Held-out rows, whether in the table or in the recipe's own data, teach it nothing.
    other = pd.concat([train.iloc[-6:].assign(x=99.0, z=-50.0, g="odd", y=1e6), train])
    set_seed(1)
    again, same = build(case, other).learn(Table.of(other).take(training_rows), TREES)
    np.testing.assert_array_equal(same.x.dense(), design.x.dense())
    assert again.tidy(len(rec._steps)).to_csv() == trained.tidy(len(rec._steps)).to_csv()

    # A row's result does not depend on its batch, nor on the outcome being there.
    together = trained.replay(Table.of(new), outcome=True).x.dense()
    unlabelled = new.drop(columns=list(rec.outcome_columns))
    for row in range(len(new)):
        alone = trained.replay(Table.of(unlabelled.iloc[[row]]), outcome=False)
        np.testing.assert_allclose(alone.x.dense(), together[[row]], rtol=1e-12, atol=1e-14)
    assert list(trained.bake(new.iloc[:0])) == list(trained.bake(new))

    # Training rows get the same when they come back as new rows.
    replayed = trained.replay(Table.of(train), outcome=True)
    replayed = replayed if design.rows is None else replayed.take(design.rows)
    real = slice(len(train) if case == "smote" else None)
    np.testing.assert_allclose(replayed.x.dense()[real], design.x.dense()[real], 1e-12, 1e-14)

    revived = pickle.loads(pickle.dumps(trained))
    np.testing.assert_array_equal(revived.replay(Table.of(new), outcome=False).x.dense(), together)
    assert repr(pickle.loads(pickle.dumps(rec))) == repr(rec)
    assert list(rec.tidy(1))[-1] == "id"
    assert "| Trained" in repr(trained)
    pd.testing.assert_frame_equal(whole, before)


@pytest.mark.parametrize("case", [case for case in CASES if "knn" not in case])
def test_a_recipe_trained_in_a_fit_holds_no_rows(case, train):
    sizes = []
    for data in (train, pd.concat([train] * 25)):
        trained, _ = build(case, data).learn(Table.of(data), TREES)
        sizes.append(len(pickle.dumps(trained)))
    # One byte for each further row would be 960.
    assert sizes[1] < sizes[0] + 700
