"""Streams, events and callbacks; and threads, Ctrl-C, fork and exit."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import RunScript, open_or_skip

import gantry


def test_events_order_streams(device: gantry.Device, program: gantry.Program) -> None:
    first, second, gate = device.create_stream(), device.create_stream(), threading.Event()
    x, y = device.zeros(4), device.zeros(4)
    start = first.record(timed=True)
    end = first.call(lambda _: gate.wait()).fill(x, 5).record(timed=True)
    program.saxpy(y, x, 1, global_size=4, stream=second.wait_for(end))
    is_early = end.query() or second.query()
    gate.set()
    assert not is_early
    assert y.numpy().tolist() == [5] * 4
    assert end.seconds_since(start) >= 0
    assert device.stream() == device.stream() != first


def test_a_new_array_is_ready_on_every_stream(cpu: gantry.Device, cpu_program: gantry.Program) -> None:
    other, gate = cpu.create_stream(), threading.Event()
    cpu.stream().call(lambda _: gate.wait())
    y = cpu.full(4, 10)
    cpu_program.slowly_add_one(y, 0, global_size=4, stream=other)
    threading.Timer(0.05, gate.set).start()
    other.wait()
    assert y.numpy().tolist() == [11] * 4


def test_a_callbacks_exception_is_the_streams_failure(cpu: gantry.Device) -> None:
    seen: list[gantry.Error | None] = []
    stream = cpu.create_stream().call(seen.append).call(lambda _: 1 / 0).call(seen.append)
    with pytest.raises(gantry.DeviceError, match="ZeroDivisionError"):
        stream.wait()
    assert seen[0] is None
    assert isinstance(seen[1], gantry.DeviceError)
    with pytest.raises(gantry.DeviceError, match="cannot wait for its own stream"):
        stream.call(lambda _: stream.wait()).wait()
    stream.wait()


def test_a_long_backlog_behind_a_callback(cpu: gantry.Device, cpu_program: gantry.Program) -> None:
    y, gate = cpu.zeros(1), threading.Event()
    cpu.stream().call(lambda _: gate.wait())
    threading.Timer(0.1, gate.set).start()  # Both need the GIL while a launch is held back.
    for _ in range(25_000):
        cpu_program.slowly_add_one(y, 0, global_size=1)
    assert y.item() == 25_000


def test_threads_share_a_kernel(cpu: gantry.Device, cpu_program: gantry.Program) -> None:
    def work(a: int) -> float:
        y, stream = np.zeros(16, np.float32), cpu.create_stream()
        for _ in range(200):
            cpu_program.saxpy(y, cpu.full(16, 1), a, global_size=16, stream=stream)
        stream.wait()
        return float(y.sum())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == [3200 * a for a in range(8)]


@pytest.mark.parametrize(
    "wait",
    [
        "device.stream().wait()",
        "device.stream().record().wait()",
        "device.synchronize()",
        "y.numpy()",
        "time.sleep(9)",
        "program.slowly_add_one(memoryview(bytearray(4)).cast('f'), 0, global_size=1)",
    ],
)
def test_ctrl_c_ends_a_wait_and_the_process(run_script: RunScript, wait: str) -> None:
    done = run_script(f"""
        import numpy, os, signal, threading, time
        y = device.zeros(1)
        for steps in (1, 1, 1):
            program.slowly_add_one(y, steps, global_size=1)
            device.stream().wait()
        program.slowly_add_one(y, 10**15, global_size=1)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        {wait}
    """)
    assert done.stderr.endswith("KeyboardInterrupt\n")
    assert done.returncode == -2


def test_an_interrupted_wait_loses_no_failure(run_script: RunScript) -> None:
    done = run_script("""
        import signal, threading
        gate = threading.Event()
        stream = device.stream().call(lambda _: gate.wait() and 1 / 0)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            stream.wait()
        except KeyboardInterrupt:
            gate.set()
            print("interrupted")
        stream.wait()
    """)
    assert done.stdout == "interrupted\n"
    assert "gantry.DeviceError: a host callback failed" in done.stderr


def test_exit_with_work_queued(run_script: RunScript) -> None:
    done = run_script("""
        import numpy, threading, time
        host, y, stream = numpy.zeros(64, "float32"), device.zeros(64), device.create_stream()
        exported = numpy.from_dlpack(y)
        program.slowly_add_one(host, 3_000_000, global_size=64, stream=stream)
        stream.download(y, numpy.empty_like(host)).call(lambda _: print(host.sum()))
        stream.launch(program.slowly_add_one, numpy.zeros(64, "float32"), 3_000_000, global_size=64)

        def keep_busy():
            while True:
                program.slowly_add_one(y, 1000, global_size=64)
                y.numpy()

        threading.Thread(target=keep_busy, daemon=True).start()
        time.sleep(0.01)
    """)
    assert (done.returncode, done.stdout, done.stderr) == (0, "64.0\n", "")


def test_a_forked_child_computes_and_exits(run_script: RunScript) -> None:
    done = run_script("""
        import os, sys, threading
        y, gate = device.zeros(64), threading.Event()
        program.slowly_add_one(y, 100_000, global_size=64)
        held = device.create_stream().call(lambda _: gate.wait())
        child = os.fork()
        program.slowly_add_one(y, 1 if child else 200_000, global_size=64)
        if child == 0:
            sys.exit(int(y.numpy().sum()))
        gate.set()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), y.numpy().sum())
    """)
    assert done.stdout == "128 128.0\n"


def test_a_forked_child_is_told_that_a_gpu_is_lost(runtime: gantry.Runtime, run_script: RunScript) -> None:
    open_or_skip(runtime, "vulkan")
    done = run_script("""
        import os
        gpu = gantry.Runtime(backend="vulkan").device()
        y = gpu.array([1, 2])
        gpu.stream().upload(y, [3, 4]).wait()
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        print(y.numpy())
    """)
    assert done.stdout == "1\n[3 4]\n"
    assert "fork" in done.stderr.splitlines()[-1]


def test_importing_starts_nothing() -> None:
    code = """import os, sys, gantry
print(len(os.listdir("/proc/self/task")), "numpy" in sys.modules, "gantry-cpu.so" in open("/proc/self/maps").read())"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "1 False False\n"
