"""Where a sweep's jobs run. Leaving a pool has the jobs that still run save and end."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

from maskgcrl.core.errors import UserError, require
from maskgcrl.evaluation.sweep.job import stop

_CONNECT_S = 10


@contextmanager
def local_pool(workers: int, sweep: str) -> Iterator[Executor]:
    with ThreadPoolExecutor(workers) as pool:
        try:
            yield pool
        finally:
            stop(sweep)


@contextmanager
def dask_pool(scheduler: str, sweep: str) -> Iterator[Executor]:
    try:
        client = require("distributed", "cluster").Client(scheduler, timeout=_CONNECT_S)
    except OSError as error:
        raise UserError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    except ValueError as error:
        if isinstance(error, UserError):
            raise
        raise UserError(f"{scheduler!r} is not of the form tcp://HOST:PORT.") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {scheduler}.", flush=True)
        try:
            yield client.get_executor(pure=False)
        finally:
            if client.status == "running":
                client.run(stop, sweep, on_error="ignore")
