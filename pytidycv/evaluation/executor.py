"""Run tasks on joblib's workers. What the tasks share travels once to each worker."""

import os
import pickle
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pytidycv.core.errors import ArgumentError

_Shared = TypeVar("_Shared")
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_RESTART_SECONDS = 10
# A worker's copy of the latest parcel, by its token.
_unpacked: dict[str, "_Parcel"] = {}
# The cap on BLAS threads belongs to the whole process, so runs that overlap share one.
_cap, _cap_lock, _capped_runs = ExitStack(), threading.Lock(), set[object]()


class _Parcel:
    """Pickles as one array, which joblib writes to a memory map once, and Dask scatters once."""

    def __init__(self, content: Any) -> None:
        self.content = content

    @cached_property
    def _packed(self) -> tuple[str, NDArray[np.uint8]]:
        import cloudpickle

        return uuid.uuid4().hex, np.frombuffer(cloudpickle.dumps(self.content), np.uint8)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack_job, self._packed

    def __sizeof__(self) -> int:
        return len(self._packed[1])


def _unpack_job(token: str, payload: NDArray[np.uint8]) -> _Parcel:
    parcel = _unpacked.get(token)
    if parcel is None:
        parcel = _Parcel(pickle.loads(payload.data))
        parcel.__dict__["_packed"] = token, payload
        _unpacked.clear()
        _unpacked[token] = parcel
    return parcel


def _identify_thread() -> tuple[str, int, int]:
    return socket.gethostname(), os.getpid(), threading.get_ident()


def _call_on_worker(
    function: Callable[[Any, _Task], _Result], parcel: _Parcel, task: _Task, caller: object
) -> _Result:
    # joblib works in the caller once one worker is left. A fit that killed the others must not.
    if _identify_thread() == caller:
        raise RuntimeError("Only one worker is left.")
    return function(parcel.content, task)


@contextmanager
def _cap_threads(limit: int) -> Iterator[None]:
    """Cap the threads of BLAS until the last run that overlaps this one has ended."""
    from threadpoolctl import threadpool_limits

    token = object()
    try:
        with _cap_lock:
            if not _capped_runs:
                _cap.enter_context(threadpool_limits(limit, "blas"))
            _capped_runs.add(token)
        yield
    finally:
        with _cap_lock:
            _capped_runs.discard(token)
            if not _capped_runs:
                _cap.close()


def count_workers(n_jobs: int | None) -> int:
    import joblib

    return int(joblib.effective_n_jobs(n_jobs))


def wait_for_workers(n_jobs: int | None) -> None:
    """Give a cluster time to replace the workers that it lost."""
    deadline = time.monotonic() + _RESTART_SECONDS
    while count_workers(n_jobs) < 2 and time.monotonic() < deadline:
        time.sleep(0.2)


def run_on_workers(
    function: Callable[[_Shared, _Task], _Result],
    shared: _Shared,
    tasks: Iterable[_Task],
    n_jobs: int | None,
) -> Iterator[_Result]:
    """Yield each task's result as soon as it is ready, so that an interruption loses none."""
    import joblib

    workers = count_workers(n_jobs)
    caller = _identify_thread()
    parcel, parallel = _Parcel(shared), joblib.Parallel(n_jobs, return_as="generator_unordered")
    # Worker processes are capped by their backend; this caps workers that are threads.
    with _cap_threads(max(joblib.cpu_count() // max(workers, 1), 1)):
        try:
            yield from parallel(
                joblib.delayed(_call_on_worker)(function, parcel, task, caller) for task in tasks
            )
        except pickle.PicklingError as error:
            raise ArgumentError(
                "The job cannot be sent to workers: a function in it (`extract`, a metric or a "
                "step) uses something that does not pickle, such as a lock or an open file. "
                "Remove that, or use n_jobs=1."
            ) from error
