"""Kernels are cached, say when they compile, and work where nothing can be written."""

import os
import subprocess
import sys

HEAD = "from pytidycv.core.compiled import kernel, subroutine\n"
INNER = HEAD + "@subroutine()\ndef inner(x):\n    return x + {}\n"
OUTER = HEAD + "from inner import inner\n@kernel()\ndef outer(x):\n    return inner(x)\n"


def run(folder, addend, **environment):
    (folder / "inner.py").write_text(INNER.format(addend))
    # Some releases of numba judge a kernel's file by when it was written.
    if not (folder / "outer.py").exists():
        (folder / "outer.py").write_text(OUTER)
    code = "from outer import outer; print(outer(1), outer(0.5))"
    environment = os.environ | {"NUMBA_CACHE_DIR": ""} | environment
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout.strip(), done.stderr


def test_a_kernel_compiles_once_and_again_when_what_it_calls_changes(tmp_path):
    answer, said = run(tmp_path, 1)
    assert (answer, said.count("is compiling")) == ("2 1.5", 1)
    assert run(tmp_path, 1) == ("2 1.5", "")
    assert run(tmp_path, 2)[0] == "3 2.5"


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    # A file in the way stops even a user who may write anywhere.
    (blocked := tmp_path / "__pycache__").touch()
    answer, said = run(tmp_path, 1, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert answer == "2 1.5"
    assert "NUMBA_CACHE_DIR" in said or sys.platform == "win32"
