"""Threads, signals, fork and memory."""

import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from witnesses.cohorts import cohort

import concordant as cc
from concordant import _core
from concordant._input import thread_count, threads

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and /proc")


def run(program):
    header = (
        "import numpy as np, concordant as cc\nx = np.random.default_rng(0).random(2_000_000)\n"
    )
    command = [sys.executable, "-c", header + textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_calls_from_several_threads():
    cohorts = [cohort(100_000, seed) for seed in range(6)]

    def score(data):
        return cc.concordance(data[0], data[1], risk=data[2]), cc.cpe(data[2])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(score, cohorts)) == [score(data) for data in cohorts]


def test_the_gil_is_released():
    # With switching off, this thread can run during the call only if the call lets go.
    scores, finished = np.arange(8000.0), []
    worker = threading.Thread(
        target=lambda: finished.append(_core.cpe_pairwise(scores=scores, threads=1))
    )
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker.start()
        ran_meanwhile = not finished
        worker.join()
    finally:
        sys.setswitchinterval(usual)
    assert ran_meanwhile
    assert finished


@linux_only
def test_default_thread_count(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    monkeypatch.setattr(threads, "cpu_quota", lambda: None)
    for limit, expected in [("", 8), ("3", 3), ("2,4", 2), ("64", 8), ("0", 8), ("many", 8)]:
        monkeypatch.setenv("OMP_NUM_THREADS", limit)
        assert thread_count(None, 10**7) == expected
    assert thread_count(None, 1000) == 1
    assert thread_count(12, 10**7) == 12


def test_the_core_checks_what_could_corrupt_memory():
    sample, plain = _core.Sample(np.ones(3), np.ones(3, bool)), ("harrell", None)
    with pytest.raises(ValueError, match="sizes differ"):
        _core.concordance(sample, plain, np.ones(2), True, (False,) * 5)
    with pytest.raises(TypeError, match="contiguous"):
        _core.concordance(sample, plain, np.ones(6)[::2], True, (False,) * 5)
    with pytest.raises(ValueError, match="sizes differ"):
        _core.Horizons(sample, np.ones(1), np.ones(1), None, [[np.ones(4, int)]], True, False, 0)
    horizons = _core.Horizons(sample, np.ones(1), np.ones(1), None, [[np.ones(3)]], True, False, 0)
    with pytest.raises(ValueError, match="sizes differ"):
        horizons.for_resample(_core.Sample(np.ones(4), np.ones(4, bool)))


@pytest.mark.main_build_only
@linux_only
def test_ctrl_c_stops_a_call_that_would_take_hours():
    program = """
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            cc.cpe(x, method="pairwise")
        except KeyboardInterrupt:
            print("stopped", cc.cpe([1, 1]).estimate)
    """
    assert run(program) == "stopped 0.5"


@pytest.mark.main_build_only
@linux_only
def test_a_wide_cox_fit_checks_for_signals_within_a_thousand_rows():
    # The constant column ends this fit after one pass, so the handler must run within that pass.
    program = """
        import signal
        from concordant import _core
        fit, handled = _core.fit_cox, []
        def handle(*_):
            handled.append(1)
            if len(handled) == 2:
                raise KeyboardInterrupt
        def interrupted(*given, **named):
            signal.signal(signal.SIGALRM, handle)
            signal.setitimer(signal.ITIMER_REAL, 0.05, 0.01)
            return fit(*given, **named)
        _core.fit_cox = interrupted
        try:
            cc.cox(x[:1000], None, x[:990_000].reshape(1000, -1) * (np.arange(990) > 0))
        except KeyboardInterrupt:
            signal.setitimer(signal.ITIMER_REAL, 0)
            print("stopped")
    """
    assert run(program) == "stopped"


@pytest.mark.main_build_only
@linux_only
def test_calls_work_after_fork():
    program = """
        import multiprocessing
        def score(_):
            return cc.concordance(x, risk=x[::-1], workers=2)
        before = score(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(score, range(2)) == [before] * 2)
    """
    assert run(program) == "True"


@pytest.mark.main_build_only
@linux_only
def test_running_out_of_memory_raises():
    program = """
        import resource
        seen = set()
        for megabytes in range(2, 300, 6):
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, -1))
            try:
                seen.add(str(cc.concordance(x, risk=x, workers=4).estimate))
            except MemoryError:
                seen.add("MemoryError")
            resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
        print(*sorted(seen))
    """
    assert run(program) == "0.0 MemoryError"


@pytest.mark.main_build_only
def test_the_demonstration():
    printed = run("import runpy; runpy.run_module('concordant', run_name='__main__')")
    for part in (
        "Harrell's C: 0.",
        "95% CI",
        "1,000,000 rows",
        "Oracle's C: 0.8487",
        "CPE: 0.",
        "Computed in",
    ):
        assert part in printed


REWRITTEN_CALLS = {
    "bare": "cc.concordance(a, flags, risk=b)",
    "few values": "cc.concordance(codes, flags, risk=codes)",
    "options": "cc.concordance(a, flags, risk=b, strata=codes, cluster=codes, weights=a)",
    "auc": "cc.time_roc(a, flags, risk=b, at=9)",
    "validation": "cc.validate(x[:150_000] + 9, flags, risk=shares, at=9.5, thresholds=0.3)",
    "curve": "cc.kaplan_meier(a, flags)",
    "cpe": "cc.cpe(a, covariates=b, covariance=1)",
}


@pytest.mark.parametrize("call", REWRITTEN_CALLS)
def test_inputs_rewritten_during_a_call_never_crash_it(call):
    """Some calls must finish, or else the input checks alone were tried."""
    program = f"""
        import threading, time
        a, b = x[:150_000] + 9, x[-150_000:] + 9
        flags, codes, shares = a > 9.5, (10 * a).astype(int), a / 20
        values = [b * 10.0**power for power in (-5, 0, 9)] + [b.round(), b * 0, -b, b * np.nan]
        running = True
        def rewrite():
            while running:
                for step, each in enumerate(values):
                    a[:] = each
                    b[:] = values[step - 3]
                    shares[:] = np.nan_to_num(each) % 1
                    codes[:] = (100 * x[:150_000]).astype(int) << 7 * step
                    flags.view(np.uint8)[::2] = 41 * step
        writer = threading.Thread(target=rewrite)
        writer.start()
        start, finished = time.time(), 0
        try:
            while time.time() < start + (1 if finished >= 3 else 60):
                try:
                    {REWRITTEN_CALLS[call]}
                    finished += 1
                except ValueError:  # What it read at that moment was no valid input.
                    pass
        finally:
            running = False
            writer.join()
        print(finished)
    """
    assert int(run(program)) >= 3


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "150000 100000"}, 2),
        ({"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "max 100000"}, None),
        (
            {
                "proc/self/cgroup": "0::/a/b",
                "sys/fs/cgroup/a/cpu.max": "3000 1000",
                "sys/fs/cgroup/a/b/cpu.max": "9000 1000",
            },
            3,
        ),
        (
            {
                "proc/self/cgroup": "3:memory:/x\n2:cpu,cpuacct:/docker/id",
                "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "50000",
                "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000",
            },
            1,
        ),
        (
            {
                "proc/self/cgroup": "1:cpu:/",
                "sys/fs/cgroup/cpu/cpu.cfs_quota_us": "-1",
                "sys/fs/cgroup/cpu/cpu.cfs_period_us": "9",
            },
            None,
        ),
        (
            {
                "proc/self/cgroup": "2:cpuacct,cpu:/job",
                "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us": "400000",
                "sys/fs/cgroup/cpu/job/cpu.cfs_period_us": "100000",
            },
            4,
        ),
        ({}, None),
    ],
)
def test_a_containers_cpu_quota(files, expected, tmp_path, monkeypatch):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(threads, "cpu_quota", partial(threads.cpu_quota, tmp_path))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(61)), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert thread_count(None, 10**8) == (expected or 61)


@pytest.mark.main_build_only
def test_joblibs_worker_processes_get_their_share_of_threads():
    joblib = pytest.importorskip("joblib")
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        found = joblib.Parallel(2)(joblib.delayed(thread_count)(None, 10**8) for _ in range(2))
    assert found == [1, 1]
