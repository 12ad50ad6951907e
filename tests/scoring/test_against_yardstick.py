import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pytidycv import scoring

TABLES = json.loads((Path(__file__).parent / "r" / "yardstick.json").read_text())

pytestmark = pytest.mark.filterwarnings("ignore::pytidycv.core.errors.PytidycvWarning")


def departs_from_r(data, name, estimator):
    """Whether this is a case in which R rewards a worse model: see test_fairness.py."""
    if data["y"].dtype != "category" or not estimator:
        return False
    on_classes = not name.endswith("_auc")
    used = data.filter(regex="^(y|w|estimate)$" if on_classes else r"^(y|w|\.pred_.*)$").dropna()
    used = used[used["w"] > 0] if "w" in used else used
    levels, true = list(data["y"].cat.categories), set(used["y"])
    averaged = estimator.startswith(("macro", "micro"))
    keeps_absent = ("sens", "recall", "precision", "f_meas", "j_index" * (estimator != "micro"))
    if averaged and name not in keeps_absent and len(true) < len(levels):
        return True
    if name == "pr_auc":
        scores = {level: used[f".pred_{level}"] for level in levels[: None if averaged else 1]}
        tops = [(used["y"] == level)[each == each.max()] for level, each in scores.items()]
        return any(top.nunique() > 1 for top in tops)
    return name == "f_meas" and not true <= set(used["estimate"])


@pytest.mark.parametrize("table", TABLES)
def test_same_as_yardstick(table):
    data = pd.DataFrame(table["data"])
    if "levels" in table:
        data = data.astype(dict.fromkeys(["y", "estimate"], pd.CategoricalDtype(table["levels"])))
    weights = "w" if "w" in data else None
    for name, options, estimator, expected in table["answers"]:
        function, options = getattr(scoring, name), dict(options)
        is_curve = name.endswith("_curve")
        on_probabilities = is_curve or getattr(function, "needs", None) == "prob"
        columns = table["columns"] if on_probabilities else ["estimate"]
        result = function(data, "y", *columns, case_weights=weights, **options)
        if name == "conf_mat":
            found = result.table.to_numpy().ravel(order="F")
        elif is_curve:
            found = result.iloc[:, -3:].to_numpy().ravel(order="F")
        else:
            assert result.iloc[0, :2].tolist() == [name, estimator]
            found = getattr(scoring, f"{name}_vec")(
                data["y"], data[columns], case_weights=data.get("w"), **options
            )
            np.testing.assert_array_equal(result[".estimate"], found)
        if departs_from_r(data, name, estimator):
            continue
        np.testing.assert_allclose(
            found, np.array(expected, dtype=float), 1e-10, 1e-12, err_msg=f"{name} {options}"
        )
