"""One pool of persistent child processes, in which any call can be stopped.

A call ends within its time and its memory, whatever it does and whichever thread made it, because its process can be
killed. A worker is a fresh interpreter: it is not forked, and it never runs the caller's script again. It does not
outlive its parent, and it never starts workers of its own.

>>> call("math:factorial", 5, seconds=10)
120
"""

import atexit
import faulthandler
import os
import pickle
import pkgutil
import queue
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from typing import IO, Any, TypeAlias, TypeVar, cast

from mfproofs.errors import ClaimError, OverruledProof, Unsupported
from mfproofs.memory import tune_for_provers, uncollected
from mfproofs.terms.work import OutOfTime

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

GRACE = 0.5
"""The seconds that a call is given past its time, to stop by itself and say how far it got."""

START_UP = 120.0
"""The seconds that a worker is given to load a function. They do not count against the call."""

SERVICE = 120.0
"""A worker retires after this many seconds of work, or once it holds half of `MEMORY`, which bounds its caches."""

MEMORY = 0.8e9
"""The bytes at which a worker is stopped, which leaves room below 1 GB for what it takes between two looks."""

MAX_TIMEOUT = 1e6

T = TypeVar("T")

Progress: TypeAlias = Callable[[int, int], None]
"""Is told how many checks are done, and of how many."""

_BETWEEN_LOOKS = 0.05
_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from mfproofs.workers import serve; serve()"
_OWN_GROUP_ON_WINDOWS = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
_SINGLE_THREADED = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class NoAnswer(Exception):
    """A call ran out of time, met a form that it cannot treat, or failed. The message is a reason for a user."""


class _Worker:
    """`pid` is the interpreter's. On Windows, `process` is only the launcher of a virtual environment, its parent."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # A fixed seed for hashes makes a search take the same path in every worker.
            env=os.environ | _SINGLE_THREADED | {"PYTHONHASHSEED": "0"},
            # Ctrl-C then reaches only the parent, which ends its workers quietly.
            start_new_session=True,
            creationflags=_OWN_GROUP_ON_WINDOWS,
        )
        self.requests = cast(IO[bytes], self.process.stdin)
        self.replies = _listen(cast(IO[bytes], self.process.stdout), at_end=lambda: None)
        self.pid, self.worked, self.held = self.process.pid, 0.0, 0

    def send(self, request: bytes) -> None:
        # If the worker is dead, the missing reply says so.
        with suppress(OSError, ValueError):
            _send(self.requests, request)

    def ask(self, request: bytes, seconds: float, memory: float) -> bytes:
        self.send(request)
        self.pid = int(self._reply(START_UP, memory))
        start = time.monotonic()
        reply = self._reply(seconds + GRACE, memory)
        self.worked += time.monotonic() - start
        return reply

    def _reply(self, seconds: float, memory: float) -> bytes:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                if (reply := self.replies.get(timeout=_BETWEEN_LOOKS)) is None:
                    raise NoAnswer(f"the worker process ended with status {self.process.wait()}")
                return reply
            self._weigh()
            if self.held > memory:
                raise NoAnswer(f"out of memory at {memory / 1e9:g} GB")
        raise TimeoutError

    def _weigh(self) -> None:
        import psutil

        with suppress(psutil.Error):
            self.held = psutil.Process(self.pid).memory_info().rss

    def kill(self) -> None:
        if self.pid != self.process.pid and self.process.poll() is None:
            import psutil

            with suppress(psutil.Error):
                psutil.Process(self.pid).kill()
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.requests.close()


class _Pool:
    def __init__(self) -> None:
        self.idle: list[_Worker] = []
        self.alive: set[_Worker] = set()
        self.lock = threading.Lock()
        # More places than cores, so that a few slow calls do not hold up the other threads.
        self.places = threading.Semaphore(4 * CORES)

    def take(self) -> _Worker:
        with self.lock:
            while self.idle:
                worker = self.idle.pop()
                if worker.process.poll() is None:
                    return worker
                self.retire(worker)
            return self.start()

    def start(self) -> _Worker:
        worker = _Worker()
        self.alive.add(worker)
        return worker

    def give_back(self, worker: _Worker) -> None:
        if worker.worked < SERVICE and worker.held < MEMORY / 2:
            self.idle.append(worker)
        else:
            self.retire(worker)

    def retire(self, worker: _Worker) -> None:
        worker.kill()
        self.alive.discard(worker)


_pool = _Pool()
_serving = False


def call(function: str, *args: object, seconds: float, memory: float = MEMORY) -> Any:
    """Call `"module:name"` in a worker, which alone imports it. Raises only `ClaimError` and `NoAnswer`."""
    refuse_bad_timeout(seconds)
    if _serving:
        value, error = _attempt(lambda: pkgutil.resolve_name(function)(*args), seconds)
    else:
        reply, overruled = pickle.loads(_ask(_request(function, args, seconds), seconds, memory))
        for warning in overruled:
            warnings.warn(warning, stacklevel=2)
        value, error = pickle.loads(reply)
    if error:
        raise error
    return value


def refuse_bad_timeout(seconds: object) -> None:
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds <= MAX_TIMEOUT:
        raise ClaimError(
            f"a timeout must be a number of seconds above 0 and at most {MAX_TIMEOUT:.0f}, not {seconds!r}"
        )


def warm_up(*functions: str) -> None:
    """Start a worker for each function, which loads it while the caller goes on. Those that are running count."""
    with _pool.lock:
        for function in functions[len(_pool.alive) : 0 if _serving else CORES]:
            worker = _pool.start()
            worker.send(_request(function, None, 0))
            _pool.idle.insert(0, worker)


def in_parallel(tasks: Iterable[Callable[[], T]], progress: Progress | None, at_once: int | None = None) -> list[T]:
    """The results of tasks, each of which starts as it comes. The threads only wait: workers do the work."""
    with ThreadPoolExecutor(at_once or CORES) as threads:
        futures: list[Future[T]] = []
        try:
            futures += (threads.submit(task) for task in tasks)
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                if progress:
                    progress(done, len(futures))
        except BaseException:
            running = [future for future in futures if not future.cancel()]
            while wait(running, timeout=0.02).not_done:
                stop()
            raise
    return [future.result() for future in futures]


def stop() -> None:
    """End every worker. Calls in progress get `NoAnswer`, and later ones get new workers."""
    for worker in list(_pool.alive):
        _pool.retire(worker)


def _request(function: str, args: tuple[object, ...] | None, seconds: float) -> bytes:
    """With no `args`, the function is only loaded, and there is no reply."""
    return pickle.dumps((function, args, seconds, sys.path))


def _ask(request: bytes, seconds: float, memory: float) -> bytes:
    with _pool.places:
        worker = _pool.take()
        try:
            reply = worker.ask(request, seconds, memory)
        except BaseException as error:
            _pool.retire(worker)
            if isinstance(error, TimeoutError):
                raise _too_slow(seconds) from None
            raise
        _pool.give_back(worker)
        return reply


def serve() -> None:
    """Be a worker: answer each request with the id of this process once it is loaded, and then with its outcome."""
    global _serving
    _serving = True
    sys.setrecursionlimit(5000)
    tune_for_provers()
    # The pipes move to private descriptors, where nothing that a call prints or reads can touch them.
    replies, silence = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_RDWR)
    requests = _listen(os.fdopen(os.dup(0), "rb"), at_end=lambda: os._exit(0))
    os.dup2(silence, 0)
    os.dup2(2, 1)
    loaded = set()
    while request := requests.get():
        function, args, seconds, sys.path[:] = pickle.loads(request)
        if function not in loaded:
            loaded.add(function)
            with uncollected(), suppress(Exception):  # The same fault is met again below, and reported.
                pkgutil.resolve_name(function)
        if args is None:
            continue
        _send(replies, b"%d" % os.getpid())
        # A long call into C keeps the listener from seeing that the parent has died. This timer needs no interpreter.
        faulthandler.dump_traceback_later(seconds + 4 * GRACE, exit=True, file=silence)
        reply = _answer(function, args, seconds)
        faulthandler.cancel_dump_traceback_later()
        with suppress(OSError):  # A full disk is no reason to lose the answer.
            sys.stdout.flush()
        _send(replies, reply)


def _answer(function: str, args: tuple[object, ...], seconds: float) -> bytes:
    """The outcome of a call, and the proofs that were overruled during it, of which the caller is warned."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", OverruledProof)
        reply, error = _attempt(lambda: pickle.dumps((pkgutil.resolve_name(function)(*args), None)), seconds)
    for other in (warning for warning in caught if warning.category is not OverruledProof):
        warnings.showwarning(other.message, other.category, other.filename, other.lineno)
    overruled = [warning.message for warning in caught if warning.category is OverruledProof]
    return pickle.dumps((reply or pickle.dumps((None, error)), overruled))


def _attempt(action: Callable[[], Any], seconds: float) -> tuple[Any, Exception | None]:
    try:
        return action(), None
    except ClaimError as error:
        return None, ClaimError(str(error))
    except OutOfTime:
        return None, _too_slow(seconds)
    except Unsupported as error:
        return None, NoAnswer(str(error))
    except Exception as error:
        return None, NoAnswer(f"internal error ({type(error).__name__}: {error})")


def _too_slow(seconds: float) -> NoAnswer:
    return NoAnswer(f"out of time after {seconds:g} s")


def _send(stream: IO[bytes], message: bytes) -> None:
    pickle.dump(message, stream)
    stream.flush()


def _listen(stream: IO[bytes], at_end: Callable[[], None]) -> queue.SimpleQueue[bytes | None]:
    """The messages that arrive on a stream, and then None. Unlike a pipe, a queue can be read with a timeout."""
    messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

    def relay() -> None:
        with stream, suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(stream))
        at_end()
        messages.put(None)

    threading.Thread(target=relay, daemon=True).start()
    return messages


def _disown() -> None:
    """A forked child must not talk to its parent's workers, nor keep them alive."""
    global _pool
    for worker in _pool.idle:
        worker.requests.close()
    _pool = _Pool()


atexit.register(stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
