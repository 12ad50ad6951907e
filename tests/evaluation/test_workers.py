"""More than one core, a cluster, the progress bar and Ctrl-C."""

import os
import re
import threading
import time
import uuid

import joblib
import numpy as np
import pandas as pd
import pytest
import threadpoolctl
from distributed import Client, LocalCluster

import pytidycv as tm
from pytidycv.evaluation import run
from pytidycv.evaluation.executor import run_on_workers

auto = tm.load_dataset("Auto")
folds = tm.vfold_cv(auto, v=6, seed=1)
forest = tm.workflow("mpg ~ weight + year", tm.rand_forest("regression", trees=tm.tune()))
splines = tm.workflow("mpg ~ ns(weight, 3)", tm.linear_reg())


def predictions(**options):
    control = tm.control_grid(save_pred=True, **options)
    return forest.tune_grid(
        folds, grid={"trees": [2, 5]}, control=control, seed=3
    ).collect_predictions()


def extracted(extract, flow=splines, **options):
    results = flow.fit_resamples(folds, control=tm.control_resamples(extract=extract, **options))
    return results.collect_extracts()[".extracts"].tolist()


def test_any_number_of_workers_gives_the_same():
    alone = predictions()
    pd.testing.assert_frame_equal(predictions(n_jobs=2), alone, check_exact=True)
    with joblib.parallel_config("threading", n_jobs=3):
        pd.testing.assert_frame_equal(predictions(), alone, check_exact=True)


def test_joblibs_configuration_is_honoured():
    with joblib.parallel_config(n_jobs=2):
        assert os.getpid() not in extracted(lambda _: os.getpid())
        assert set(extracted(lambda _: os.getpid(), allow_par=False)) == {os.getpid()}


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_inner_threads_are_capped(backend):
    with joblib.parallel_config(backend, n_jobs=2):
        counts = extracted(
            lambda _: max(
                x["num_threads"] for x in threadpoolctl.threadpool_info() if x["user_api"] == "blas"
            )
        )
    assert max(counts) <= max(joblib.cpu_count() // 2, 1)


def copies_made(**options):
    """Count how often the job is unpickled: each time gives the witness another value."""

    class Witness:
        def __reduce__(self):
            return uuid.uuid4, ()

    witness = Witness()
    return len(set(extracted(lambda _: witness, **options)))


def test_the_data_is_unpacked_once_in_each_worker():
    assert copies_made(n_jobs=2) <= 2


def test_a_cluster_gives_the_same_even_if_it_loses_a_worker(tmp_path):
    def die_once(fit):
        try:
            (tmp_path / "died").touch(exist_ok=False)
        except FileExistsError:
            return fit.coef().tolist()
        os._exit(1)

    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(
            n_workers=2, processes=True, local_directory=tmp_path, silence_logs=50, **settings
        ) as cluster,
        Client(cluster),
        joblib.parallel_config("dask"),
    ):
        assert copies_made() <= 2
        on_cluster, survived = predictions(), extracted(die_once)
    pd.testing.assert_frame_equal(on_cluster, predictions(), check_exact=True)
    assert (tmp_path / "died").exists()
    assert survived == extracted(lambda fit: fit.coef().tolist())


def test_a_short_run_shows_no_bar(capsys):
    splines.fit_resamples(folds)
    assert capsys.readouterr().err == ""
    splines.fit_resamples(folds, control=tm.control_resamples(verbose=True))
    assert "0/6" in capsys.readouterr().err


def interrupting_after(count):
    calls = iter(range(1000))

    def extract(_):
        if next(calls) == count:
            raise KeyboardInterrupt

    return tm.control_resamples(extract=extract)


def test_ctrl_c_keeps_the_finished_resamples_and_says_so():
    with pytest.warns(tm.PytidycvWarning, match="partial: 4 of 6 resamples"):
        partial = splines.fit_resamples(folds, control=interrupting_after(4))
    with pytest.warns(tm.PytidycvWarning, match="partial"):
        table = partial.collect_metrics(summarize=False)
    whole = splines.fit_resamples(folds)
    np.testing.assert_array_equal(table[".estimate"], whole.collect_metrics(False)[".estimate"][:8])
    assert table[".partial"].all()
    assert "(partial)" in repr(partial)
    for choose in (
        partial.select_best,
        partial.fit_best,
        lambda: tm.compare_models(partial, whole),
    ):
        with pytest.raises(tm.PytidycvError, match="partial"):
            choose()


def test_ctrl_c_before_anything_is_finished_is_raised():
    with pytest.raises(KeyboardInterrupt):
        splines.fit_resamples(folds, control=interrupting_after(0))


def test_ctrl_c_stops_a_set():
    flows = tm.workflow_set(["mpg ~ year", "mpg ~ weight", "mpg ~ origin"], [tm.linear_reg()])
    with pytest.warns(tm.PytidycvWarning, match="partial"):
        stopped = flows.workflow_map(resamples=folds, control=interrupting_after(8))
    assert [line.split()[3:] for line in repr(stopped).splitlines()[2:]] == [
        ["resampled"],
        ["resampled", "(partial)"],
        [],
    ]
    for choose in (stopped.rank_results, stopped.compare_models):
        with pytest.raises(tm.PytidycvError, match="partial"):
            choose()


def test_ctrl_c_keeps_the_finished_candidates_of_shared_work():
    calls = iter(range(1000))

    def error(truth, estimate):
        if next(calls) == len(folds):
            raise KeyboardInterrupt
        return abs(truth - estimate).mean()

    steps = tm.recipe("mpg ~ weight", auto).step_poly("weight", degree=tm.tune())
    metric = tm.new_numeric_metric(error, direction="minimize")
    with pytest.warns(tm.PytidycvWarning, match="6 of 12 fits"):
        table = (
            tm.linear_reg()
            .tune_grid(steps, folds, grid={"degree": [1, 2]}, metrics=metric)
            .collect_metrics()
        )
    assert table[["degree", "n", ".partial"]].to_numpy().tolist() == [[1, 6, True]]


def test_a_job_that_cannot_travel_says_so():
    lock = threading.Lock()
    with pytest.raises(tm.PytidycvError, match="does not pickle"):
        extracted(lambda _: lock.locked(), n_jobs=2)


def test_ctrl_c_keeps_the_finished_fits_of_an_unfinished_resample():
    steps = tm.recipe("mpg ~ weight", auto).step_ns("weight", deg_free=tm.tune())
    with pytest.warns(tm.PytidycvWarning, match="2 of 18 fits"):
        results = tm.linear_reg().tune_grid(
            steps, folds, grid={"deg_free": [2, 3, 4]}, control=interrupting_after(2)
        )
    with pytest.warns(tm.PytidycvWarning, match="partial"):
        assert results.collect_metrics()["deg_free"].unique().tolist() == [2, 3]


def test_work_for_workers_is_never_done_in_the_calling_thread():
    with pytest.raises(RuntimeError, match="one worker"):
        list(run_on_workers(lambda *_: pytest.fail("It ran here."), None, [0], 1))


def test_runs_that_overlap_leave_the_number_of_threads_as_it_was(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    with threadpoolctl.threadpool_limits(2, "blas"), joblib.parallel_config("threading"):
        before = threadpoolctl.threadpool_info()
        runs = [run_on_workers(lambda _, task: task, None, [0, 1], 2) for _ in range(2)]
        for finish in next, list:
            for each in runs:
                finish(each)
        assert threadpoolctl.threadpool_info() == before


def test_nested_tuning_stops_when_it_has_lost_its_workers(monkeypatch):
    workers = [2]

    def lose_workers(*_):
        workers[0] = 1
        raise RuntimeError("A worker died.")

    monkeypatch.setattr(run, "count_workers", lambda _: workers[0])
    monkeypatch.setattr(run, "run_on_workers", lose_workers)
    monkeypatch.setattr(run, "wait_for_workers", lambda _: None)
    steps = tm.recipe("mpg ~ weight", auto).step_ns("weight", deg_free=tm.tune())
    nested = tm.nested_cv(auto, folds, lambda rows: tm.vfold_cv(rows, 2), seed=1)
    with pytest.raises(tm.PytidycvError, match="workers failed"):
        tm.tune_nested(tm.linear_reg(), steps, nested, grid={"deg_free": [2, 3]}, metrics=tm.rmse)


def test_an_extract_runs_on_the_workers_even_where_work_could_be_shared():
    linear = tm.workflow("mpg ~ weight", tm.linear_reg())
    assert os.getpid() not in extracted(lambda _: os.getpid(), linear, n_jobs=2)


def test_a_slow_extract_of_shared_work_moves_the_bar(capsys):
    linear = tm.workflow("mpg ~ weight", tm.linear_reg())
    assert len(extracted(lambda _: time.sleep(0.13), linear, verbose=True)) == len(folds)
    assert re.search("[1-5]/6", capsys.readouterr().err)
