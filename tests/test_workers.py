import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace

import psutil
import pytest

from mfproofs import ClaimError, workers

SPIN = "while True: pass"


@pytest.fixture(autouse=True)
def pool_of_its_own(monkeypatch):
    """These tests kill workers, and the other tests' have the provers loaded."""
    monkeypatch.setattr(workers, "_pool", workers._Pool())
    yield
    workers.stop()


def execute(code, seconds=30):
    return workers.call("builtins:exec", code, {}, seconds=seconds)


def worker_id():
    return workers.call("os:getpid", seconds=30)


def has_ended(pid):
    deadline = time.monotonic() + 30
    try:
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
            time.sleep(0.02)
    except psutil.NoSuchProcess:
        return True
    return time.monotonic() < deadline


def test_one_worker_serves_call_after_call():
    assert worker_id() == worker_id() != os.getpid()


def test_a_call_that_never_ends_is_killed_and_the_next_one_runs():
    first = worker_id()
    with pytest.raises(workers.NoAnswer, match=r"out of time after 0\.05 s"):
        execute(SPIN, seconds=0.05)
    assert has_ended(first)
    assert worker_id() != first


def test_a_call_that_takes_too_much_memory_is_killed_and_the_next_one_runs():
    hoard = "import time; held = b'x' * 10**8; time.sleep({})"
    first = worker_id()
    with pytest.raises(workers.NoAnswer, match=r"out of memory at 0\.1 GB"):
        workers.call("builtins:exec", hoard.format(600), {}, seconds=30, memory=1e8)
    assert has_ended(first)
    assert execute(hoard.format(0.2)) is None


def test_a_worker_that_holds_much_retires_after_its_answer(tmp_path, monkeypatch):
    first, weighed, weigh = worker_id(), tmp_path / "weighed", workers._Worker._weigh
    monkeypatch.setattr(workers, "MEMORY", 1e6)
    monkeypatch.setattr(workers._Worker, "_weigh", lambda worker: (weigh(worker), weighed.touch()))
    execute(f"import os, time\nwhile not os.path.exists({str(weighed)!r}): time.sleep(0.01)")
    assert has_ended(first)


def test_a_timeout_holds_in_a_thread():
    with ThreadPoolExecutor() as threads, pytest.raises(workers.NoAnswer, match="out of time"):
        threads.submit(execute, "import time; time.sleep(600)", 0.05).result()


def test_loading_a_function_does_not_count_against_its_time(tmp_path, monkeypatch):
    """By the parent's clock, loading takes 100 s and nothing else takes any time."""
    mark = tmp_path / "loading"
    loading = f"import time\ntime.sleep(0.1)\nopen({str(mark)!r}, 'w').close()\ntime.sleep(0.1)"
    (tmp_path / "heavy.py").write_text(f"{loading}\ndef answer(): return 42")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: 100 * mark.exists()))
    assert workers.call("heavy:answer", seconds=30) == 42


def test_a_worker_that_is_warmed_up_has_loaded_its_function_and_serves_the_first_call():
    def has_loaded():
        return workers.call("builtins:eval", "'colorsys' in __import__('sys').modules", {}, seconds=30)

    assert not has_loaded()
    workers.warm_up("colorsys:rgb_to_hls")
    assert not has_loaded()
    workers.stop()
    workers.warm_up("colorsys:rgb_to_hls")
    assert has_loaded()
    assert len(workers._pool.alive) == 1


def test_a_crash_costs_only_its_own_call():
    with pytest.raises(workers.NoAnswer, match="ended with status 7"):
        workers.call("os:_exit", 7, seconds=30)
    assert workers.call("math:factorial", 4, seconds=30) == 24


def test_a_worker_that_died_while_idle_is_replaced():
    first = worker_id()
    psutil.Process(first).kill()
    workers._pool.idle[-1].process.wait()
    assert worker_id() != first


def test_bad_input_passes_through_and_any_other_exception_becomes_a_reason():
    with pytest.raises(ClaimError, match="no such thing"):
        execute("import mfproofs; raise mfproofs.ClaimError('no such thing')")
    with pytest.raises(workers.NoAnswer, match=r"internal error \(ZeroDivisionError"):
        execute("1/0")


def test_printing_and_reading_do_not_touch_the_pipes():
    assert execute("import os, sys; print('noise'); os.write(1, b'noise'); assert sys.stdin.read() == ''") is None


def test_a_worker_starts_no_workers():
    nested = "__import__('mfproofs.workers').workers.call('os:getpid', seconds=30)"
    assert workers.call("builtins:eval", nested, seconds=30) == worker_id()


def test_a_worker_retires_after_its_time_of_service(monkeypatch):
    monkeypatch.setattr(workers, "SERVICE", 0)
    assert worker_id() != worker_id()


def test_each_thread_gets_its_own_answer():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda k: workers.call("operator:neg", k, seconds=30), range(50))) == [
            -k for k in range(50)
        ]


def test_a_task_starts_before_the_next_is_made_and_the_results_keep_their_order():
    started, overtaken = Event(), Event()

    def tasks():
        yield lambda: started.set() or (overtaken.wait(60) and "slow")
        assert started.wait(60)
        yield lambda: overtaken.set() or "quick"

    assert workers.in_parallel(tasks(), None, at_once=2) == ["slow", "quick"]


def test_a_worker_for_papers_starts_without_the_slowest_libraries():
    workers.warm_up("mfproofs.papers.deciding:decide")
    loaded = set(workers.call("builtins:eval", "list(__import__('sys').modules)", {}, seconds=30))
    assert loaded & {"numpy", "scipy", "sympy"} == {"numpy"}


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "3", None, True])
def test_a_timeout_must_be_a_positive_number(seconds):
    with pytest.raises(ClaimError, match="timeout"):
        workers.call("os:getpid", seconds=seconds)


def test_a_script_with_no_guard_runs_once_whatever_its_folder_holds(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit('the wrong pickle')")
    script = tmp_path / "scripts" / "unguarded.py"
    script.parent.mkdir()
    script.write_text("from mfproofs import workers\nprint('ran', workers.call('math:factorial', 3, seconds=30))")
    assert subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True).stdout == "ran 6\n"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_busy_worker_does_not_outlive_its_parent(name):
    job = f"import os; print(os.getpid(), flush=True)\n{SPIN}"
    script = f"""
import signal
from mfproofs import workers
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits it ignored.
workers.call("builtins:exec", {job!r}, {{}}, seconds=600)
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as parent:
        worker = int(parent.stderr.readline())
        parent.send_signal(getattr(signal, name))
        assert has_ended(worker)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_workers_of_its_own():
    script = """
import os
from mfproofs import workers
first = workers.call("os:getpid", seconds=30)
if os.fork() == 0:
    raise SystemExit(workers.call("os:getpid", seconds=30) == first)
raise SystemExit(os.wait()[1] or workers.call("os:getpid", seconds=30) != first)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == 0


@pytest.mark.skipif(os.name != "posix", reason="the launcher is a shell script")
def test_behind_a_launcher_it_is_the_interpreter_that_is_weighed_and_killed(tmp_path, monkeypatch):
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    interpreter = worker_id()
    assert interpreter != workers._pool.idle[-1].process.pid
    with pytest.raises(workers.NoAnswer, match="out of memory"):
        workers.call("builtins:exec", "held = b'x' * 10**8; sum(range(10**15))", {}, seconds=600, memory=1e8)
    assert has_ended(interpreter)
