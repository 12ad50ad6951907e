"""The table in docs/r-to-python.md lists what the package has: no less, and no more."""

import re
from pathlib import Path

import pytidycv

PAGE = (Path(__file__).parents[1] / "docs" / "r-to-python.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("## Every function")[2]
ROWS = "\n".join(line for line in SECTION.splitlines() if line.startswith("|"))
LISTED = set(re.findall(r"`(\w+)`", ROWS))
OFFERED = {*pytidycv.__all__, *(name for name in dir(pytidycv.Recipe) if name.startswith("step_"))}


def test_every_name_is_in_the_table():
    # One sentence covers the `_vec` form of each metric.
    assert "`rmse_vec" in SECTION
    assert {name.removesuffix("_vec") for name in OFFERED} - LISTED == set()


def test_every_name_in_the_table_exists():
    assert sorted(LISTED - OFFERED) == []
