"""The worker process, which reads pickled requests on stdin and writes pickled replies on stdout.

The first request is a `WorkerSetup`. Its reply is None, or an error message. Every later request is
a `PlannedRun`, and its reply is a `RunOutcome`.
"""

import faulthandler
import os
import pickle
import sys
from contextlib import suppress
from functools import lru_cache
from queue import SimpleQueue
from threading import Thread
from time import monotonic
from typing import BinaryIO, NamedTuple

from smviz.core.cancelling import cancelled_by
from smviz.core.construction import build_graph
from smviz.core.errors import OUT_OF_MEMORY_MESSAGE, InputError
from smviz.core.sample import Sample
from smviz.core.word_graph import Method, WordGraph
from smviz.experiments.definition import ExperimentDefinition, PlannedRun
from smviz.experiments.measurement import measure_run
from smviz.experiments.outcomes import RunOutcome
from smviz.learning.blue_fringe.learner import load_compiled_kernel

KILL_DELAY = 2.0
"""The seconds after its timeout at which a run that reaches no checkpoint ends the process."""


class WorkerSetup(NamedTuple):
    definition: ExperimentDefinition
    compiled: bool


class _RunTimeout(BaseException):
    """Not an `Exception`, so that a user's heuristic does not catch it."""


def _describe_error(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY_MESSAGE
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())


class _RunExecutor:
    def __init__(self, setup: WorkerSetup) -> None:
        """Load the kernels, so that neither a run's time nor its timeout includes that."""
        self._definition, self._compiled = setup
        self._build_case = lru_cache(1)(self._definition.build_case)
        self._graph: WordGraph | None = None
        if self._compiled:
            load_compiled_kernel()
        if any(variant.method == "search" for variant in self._definition.variants):
            from smviz.learning import search

            search.load_compiled_kernel()

    def _get_graph(self, training: Sample, method: Method) -> WordGraph:
        """Return the graph of `training`, which consecutive runs share."""
        if not (self._graph and self._graph.sample is training and self._graph.method == method):
            self._graph = None  # free it before building the next
            self._graph = build_graph(training, method)
        return self._graph

    def execute_run(self, run: PlannedRun) -> RunOutcome:
        variant, timeout = self._definition.variants[run.variant_index], self._definition.timeout
        train_size = run.case.train_size

        def check_deadline() -> None:
            if monotonic() > deadline:
                raise _RunTimeout

        try:
            case = self._build_case(run.case)
            train_size = len(case.training)
            if self._compiled and variant.settings and (hooks := variant.settings.get_hooks()):
                hooks.get_compiled_hooks()
            deadline = monotonic() + timeout
            # This works while native code holds the GIL, and after the parent has died.
            faulthandler.dump_traceback_later(timeout + KILL_DELAY, file=2, exit=True)
            with cancelled_by(check_deadline):
                outcome = measure_run(variant, case, run.case.seed, self._compiled, self._get_graph)
            check_deadline()
            return outcome
        except _RunTimeout:
            return RunOutcome("timeout", train_size, timeout=timeout)
        except Exception as error:
            return RunOutcome("failed", train_size, error=_describe_error(error))
        finally:
            faulthandler.cancel_dump_traceback_later()


def _detach_stream(descriptor: int) -> int:
    """Return a duplicate of `descriptor`, and redirect the original to the null device.

    A heuristic that prints or reads then cannot corrupt the protocol.
    """
    duplicate = os.dup(descriptor)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return duplicate


def _read_requests(stream: BinaryIO, requests: SimpleQueue[bytes]) -> None:
    """Queue each request. End the process when the parent exits, which closes `stream`."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(stream))
    os._exit(0)


def serve_runs() -> None:
    requests: SimpleQueue[bytes] = SimpleQueue()
    request_stream = os.fdopen(_detach_stream(0), "rb")
    reply_stream = os.fdopen(_detach_stream(1), "wb")
    sys.stderr = sys.stdout  # descriptor 2 gets crash reports only
    Thread(target=_read_requests, args=(request_stream, requests), daemon=True).start()

    def send_reply(reply: RunOutcome | str | None) -> None:
        pickle.dump(reply, reply_stream)
        reply_stream.flush()

    try:
        executor = _RunExecutor(pickle.loads(requests.get()))
    except Exception as error:
        send_reply(_describe_error(error))
        return
    send_reply(None)
    while True:
        send_reply(executor.execute_run(pickle.loads(requests.get())))
