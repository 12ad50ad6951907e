import inspect
import pkgutil
import subprocess
import sys

import pytidycv


def test_importing_loads_nothing_heavy():
    heavy = {
        "sklearn",
        "scipy",
        "matplotlib",
        "plotnine",
        "formulaic",
        "joblib",
        "xgboost",
        "pooch",
    }
    code = f"import sys, pytidycv; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_no_subpackage_shares_a_name_with_an_export():
    assert not {found.name for found in pkgutil.iter_modules(pytidycv.__path__)} & set(
        pytidycv.__all__
    )


def test_a_verb_is_one_function_in_both_call_styles():
    assert (
        pytidycv.Workflow.fit_resamples
        is pytidycv.ModelSpec.fit_resamples
        is pytidycv.fit_resamples
    )
    assert "metrics" in inspect.signature(pytidycv.workflow().fit_resamples).parameters
