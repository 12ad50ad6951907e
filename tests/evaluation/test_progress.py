import sys

import pytest

from pytidycv.evaluation import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_a_bar_unless_its_output_is_redirected(terminal, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.show_progress(5, "fit", verbose=False) as reached:
        reached(1)
    assert ("0/5" in capsys.readouterr().err) == terminal
