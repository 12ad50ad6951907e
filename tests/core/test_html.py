from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

AUTO = tm.load_dataset("Auto")
FOLDS = tm.vfold_cv(AUTO, v=2, seed=1)
SCRIPT = "<script>alert('&')</script>"
TAGS = {"div", "strong", "table", "thead", "tbody", "tr", "th", "td"}


def named(id):
    resamples = tm.manual_rset(list(FOLDS.splits), [id, "other"])
    results = tm.fit_resamples(tm.linear_reg(), "mpg ~ weight", resamples)
    return [resamples, results, tm.workflow_set({id: "mpg ~ weight"}, [tm.linear_reg()])]


@pytest.mark.parametrize("shown", named(SCRIPT), ids=lambda x: type(x).__name__)
def test_html_is_the_text_escaped_with_no_script_and_no_colour(shown):
    html = shown._repr_html_()
    root = ElementTree.fromstring(html)
    assert {each.tag for each in root.iter()} <= TAGS
    assert "color" not in html
    assert "mathjax_ignore" in root.get("class")
    text = " ".join(root.itertext())
    assert SCRIPT in text
    assert text.split() == repr(shown).replace("# ", "").split()


def test_titles_and_footers_are_escaped():
    scored = pd.DataFrame({"y": ["a", "b"], "guess": ["a", "b"]})
    matrix = tm.conf_mat(scored, "y", "guess", dnn=(SCRIPT, "Truth"))
    for shown in (matrix, tm.weight_func([SCRIPT])):
        assert "<script" not in shown._repr_html_()
        assert "&lt;script" in shown._repr_html_()


def test_a_long_id_of_many_lines_takes_one_short_row():
    for shown, plain in zip(named("line\n" * 1000), named("line"), strict=True):
        assert repr(shown).count("\n") == repr(plain).count("\n")
        assert len(shown._repr_html_()) < len(plain._repr_html_()) + 60


def test_a_million_splits_take_ten_rows():
    x = np.arange(1_000_000.0)
    resamples = tm.loo_cv(pd.DataFrame({"x": x, "y": x % 7}), seed=1)
    for shown in (resamples, tm.fit_resamples(tm.linear_reg(), "y ~ x", resamples)):
        html = shown._repr_html_()
        assert (html.count("<tr>"), len(html) < 4000) == (11, True)
        assert "999,990 more" in html
