"""Cooperative cancellation: long computations call `checkpoint`, where a callback may raise."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from threading import Lock, Thread
from typing import TypeVar

T = TypeVar("T")
CancellationCheck = Callable[[], object]
POLL_INTERVAL = 0.05  # polling interval of blocking waits, in seconds

_active_checks: ContextVar[tuple[CancellationCheck, ...]] = ContextVar(
    "cancellation_checks", default=()
)


@contextmanager
def cancelled_by(check: CancellationCheck | None) -> Iterator[None]:
    """Return a context manager that makes the computations in its block cancellable.

    Blocks may be nested. Each applies to the current thread only.

    Parameters
    ----------
    check
        A callback that every `checkpoint` calls, and that cancels by raising. None adds no
        callback.

    Returns
    -------
    context manager
        The exception that `check` raises propagates out of its block.
    """
    token = _active_checks.set((*_active_checks.get(), check) if check else _active_checks.get())
    try:
        yield
    finally:
        _active_checks.reset(token)


def checkpoint() -> None:
    """Call every active cancellation callback, outermost first."""
    for check in _active_checks.get():
        check()


def iter_with_checkpoints(items: Iterable[T]) -> Iterator[T]:
    """Yield `items`, calling `checkpoint` before each batch of 100."""
    iterator = iter(items)
    while batch := list(islice(iterator, 100)):
        checkpoint()
        yield from batch


@contextmanager
def hold_lock(lock: "Lock") -> Iterator[None]:
    """Hold `lock` in this block, calling `checkpoint` while waiting to acquire it."""
    while not lock.acquire(timeout=POLL_INTERVAL):
        checkpoint()
    try:
        yield
    finally:
        lock.release()


def run_on_threads(*tasks: Callable[[], T], stop: Callable[[], object] | None = None) -> list[T]:
    """Run each of `tasks` on a daemon thread and return their results, calling `checkpoint`.

    On cancellation, call `stop`, which must make the tasks return promptly, and wait for them.
    If `stop` is None, the tasks continue in the background.
    """

    def run_task(task: Callable[[], T], future: Future[T]) -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    futures: list[Future[T]] = []
    try:
        for task in tasks:
            Thread(target=run_task, args=(task, future := Future[T]()), daemon=True).start()
            futures.append(future)
        while wait(futures, POLL_INTERVAL).not_done:
            checkpoint()
    except BaseException:
        if stop:
            stop()
            while wait(futures, POLL_INTERVAL).not_done:
                pass  # on Windows, Ctrl+C cannot interrupt a wait that has no timeout
        raise
    return [future.result() for future in futures]
