"""Time each job beside its peers, check that the answers agree, and print a Markdown table.

The peers in R run where Rscript is on the PATH.
"""

import argparse
import fnmatch
import importlib
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import numpy as np

_JOB_FILES = sorted(Path(__file__).parent.glob("*_jobs.py"))
JOBS = [job for path in _JOB_FILES for job in importlib.import_module(path.stem).JOBS]
R_PROGRAM = """
suppressMessages(library(tidymodels))
d <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
{setup}
job <- function() {{ {code} }}
seconds <- Inf
for (run in 1:3) {{
  start <- Sys.time()
  answer <- suppressMessages(job())
  seconds <- min(seconds, as.numeric(Sys.time() - start, units = "secs"))
}}
cat(format(c(seconds, answer), digits = 15))
"""


def timed(run, fresh=lambda: None):
    """Give the best time of at least three runs, and of as many as fit in two seconds."""
    times = []
    while len(times) < 3 or (sum(times) < 2 and len(times) < 200):
        given, start = fresh(), time.perf_counter()
        answer = run(given)
        times.append(time.perf_counter() - start)
    return min(times), np.ravel(answer)


def peak_megabytes(run, given=None):
    tracemalloc.start()
    run(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.0f}" if peak > 1e7 else f"{peak / 1e6:.1f}"


def timed_in_r(rival, data):
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "job.R"), Path(folder, "data.csv")
        script.write_text(R_PROGRAM.format(setup=rival.setup, code=rival.code))
        data.to_csv(table, index=False)
        printed = subprocess.check_output(["Rscript", script, table], text=True)
    seconds, *answer = map(float, printed.split())
    return seconds, np.array(answer)


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def rows_of(job, scale):
    """Yield a row of the table for each rival, and whether its answer agrees."""
    contest = job(scale)
    seconds, answer = timed(contest.ours, contest.fresh)
    memory = peak_megabytes(contest.ours, contest.fresh())
    for rival in contest.rivals:
        if rival.run:
            their_seconds, theirs = timed(lambda _, run=rival.run: run())
            their_memory = peak_megabytes(lambda _, run=rival.run: run())
        elif shutil.which("Rscript"):
            (their_seconds, theirs), their_memory = timed_in_r(rival, contest.data), "n/a"
        else:
            continue
        difference = np.max(abs(answer - theirs) / np.maximum(abs(theirs), 1e-300))
        ratio, agrees = their_seconds / seconds, difference <= rival.tolerance
        yield (
            agrees,
            [
                job.__doc__,
                rival.name,
                duration(seconds),
                duration(their_seconds),
                f"**{ratio:,.0f}x**" if ratio >= 10 else f"**{ratio:.2f}x**",
                f"{rival.target:g}x" + (" (missed)" if ratio < rival.target else ""),
                f"{memory} / {their_memory}",
                (f"{difference:.0e}" if difference else "0") + ("" if agrees else " (DISAGREES)"),
            ],
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join(job.__name__ for job in JOBS)
    parser.add_argument("patterns", nargs="*", default=["*"], help=f"globs over: {names}")
    parser.add_argument(
        "--scale", type=int, default=1, help="multiplies the size of simulated data"
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Job | Peer | Ours | Theirs | Ratio | Target | Peak MB | Answers differ by |")
    print("|---" * 8 + "|")
    all_agree = True
    for job in JOBS:
        if any(fnmatch.fnmatch(job.__name__, pattern) for pattern in arguments.patterns):
            for agrees, cells in rows_of(job, arguments.scale):
                print(f"| {' | '.join(cells)} |", flush=True)
                all_agree &= agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
