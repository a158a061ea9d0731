"""Host arrays of other libraries: as arguments, and by DLPack."""

import gc
import mmap
import threading
import weakref
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from test_arrays import misaligned

import gantry


class OnlyDLPack:
    """An array that offers nothing else, as a tensor does."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def __dlpack__(self, **keywords: Any) -> Any:
        return self.values.__dlpack__(**keywords)

    def __dlpack_device__(self) -> Any:
        return self.values.__dlpack_device__()


class OldDLPack(OnlyDLPack):
    def __dlpack__(self, stream: Any = None) -> Any:  # type: ignore[override]
        return self.values.__dlpack__(stream=stream)


@pytest.mark.parametrize("offer", [np.asarray, memoryview, OnlyDLPack, OldDLPack])
def test_a_host_array_is_changed_when_the_call_returns(program: gantry.Program, offer: Any) -> None:
    y, x = np.ones(64, np.float32), np.arange(64, dtype=np.float32)
    program.saxpy(offer(y), offer(x), 2, global_size=64)
    assert_array_equal(y, 1 + 2 * x)
    program.saxpy(offer(y), offer(y), 1, global_size=64)
    assert_array_equal(y, 2 + 4 * x)


def test_inputs_in_any_layout_are_read_for_their_values(program: gantry.Program) -> None:
    base = np.arange(16, dtype=np.float32)
    for x in (
        base[::2],
        base[:7:-1],
        base[:8].astype(">f4"),
        misaligned(base[:8]),
        base[:8].reshape(2, 4).T,
        np.frombuffer(base.tobytes(), np.float32)[:8],
    ):
        for given in (x, OnlyDLPack(x)) if x.dtype.isnative else (x,):
            y = misaligned(np.zeros(8, np.float32))
            program.saxpy(y, given, 1, global_size=8)
            assert_array_equal(y, x.ravel())


def test_outputs_that_cannot_be_written_in_place_are_refused(
    cpu: gantry.Device, cpu_program: gantry.Program
) -> None:
    x = np.zeros(4, np.float32)
    frozen = np.frombuffer(bytes(16), np.float32)
    y: Any
    for y, reason in [
        (np.zeros(8, np.float32)[::2], "not contiguous"),
        (x.astype(">f4"), "byte order"),
        (frozen, "read-only"),
        (OnlyDLPack(frozen), "read-only"),
        (cpu.from_dlpack(frozen), "read-only"),
    ]:
        with pytest.raises(gantry.InvalidArgumentError, match=f"saxpy: 'y' may be written, but .*{reason}"):
            cpu_program.saxpy(y, x, 1, global_size=4)
    shared = cpu.from_dlpack(frozen)
    for write in (
        lambda: shared[1:].fill(1),
        lambda: shared.write(x),
        lambda: cpu.stream().upload(shared, x),
    ):
        with pytest.raises(ValueError, match="read-only"):
            write()
    assert not np.from_dlpack(shared).flags.writeable


def test_copies_do_not_hide_an_overlap(cpu_program: gantry.Program) -> None:
    host = misaligned(np.zeros(8, np.float32))
    with pytest.raises(ValueError, match="overlaps another argument"):
        cpu_program.saxpy(host[:4], host[2:6], 1, global_size=4)


def test_the_cpu_shares_memory_both_ways(cpu: gantry.Device, cpu_program: gantry.Program) -> None:
    host = np.zeros((2, 4), np.float32)
    requests = cpu.memory_statistics().requests
    array = cpu.from_dlpack(OnlyDLPack(host), copy=False)
    cpu_program.slowly_add_one(host, 0, global_size=8)
    cpu_program.slowly_add_one(array, 1_000_000, global_size=8)
    back = np.from_dlpack(array[1], copy=False)
    assert back.tolist() == [2] * 4  # The export has waited for the kernel.
    assert back.ctypes.data == host[1].ctypes.data == np.asarray(array[1], copy=False).ctypes.data
    assert cpu.memory_statistics().requests == requests
    assert not np.shares_memory(np.from_dlpack(array, copy=True), host)
    assert not np.shares_memory(np.asarray(array), host)
    assert np.from_dlpack(OldDLPack(array)).ctypes.data == host.ctypes.data


def test_what_cannot_be_shared_is_copied_or_refused(device: gantry.Device) -> None:
    strided = np.arange(8)[::2]
    array = device.from_dlpack(strided)
    assert_array_equal(np.from_dlpack(array, device="cpu"), strided)
    with pytest.raises(ValueError, match="cannot share an array that is not contiguous"):
        device.from_dlpack(strided, copy=False)
    if device.backend != "cpu":
        with pytest.raises(BufferError, match="without a copy"):
            np.from_dlpack(array, device="cpu", copy=False)


def test_an_export_keeps_the_array_alive(cpu: gantry.Device) -> None:
    gc.collect()
    used = cpu.memory_statistics().used_buffers
    exported = np.from_dlpack(cpu.full(4, 7))
    unused_capsule = cpu.zeros(4).__dlpack__()
    assert (cpu.memory_statistics().used_buffers, exported.tolist()) == (used + 2, [7] * 4)
    del exported, unused_capsule
    assert cpu.memory_statistics().used_buffers == used


def test_queued_work_keeps_host_memory_alive(device: gantry.Device, program: gantry.Program) -> None:
    stream, gate = device.create_stream(), threading.Event()
    y = device.empty(4)
    uploaded, argument, downloaded = (np.ones(4, np.float32) for _ in range(3))
    watched = [weakref.ref(host) for host in (uploaded, argument, downloaded)]
    stream.call(lambda _: gate.wait())
    try:
        stream.upload(y, uploaded).launch(program.saxpy, y, OnlyDLPack(argument), 2, global_size=4)
        stream.download(y, downloaded)
        del uploaded, argument, downloaded
        assert all(host() is not None for host in watched)
    finally:
        gate.set()
    stream.wait()
    assert y.numpy().tolist() == [3] * 4
    assert all(host() is None for host in watched)


@pytest.mark.parametrize("is_argument", [False, True])
def test_loans_end_without_a_wait_for_the_stream(
    cpu: gantry.Device, cpu_program: gantry.Program, is_argument: bool
) -> None:
    array, watched = cpu.zeros(1 << 20), []
    for _ in range(12):
        host = np.zeros(array.shape, np.float32)
        watched.append(weakref.ref(host))
        if is_argument:
            cpu.stream().launch(cpu_program.saxpy, array, host, 1, global_size=1)
        else:
            cpu.stream().upload(array, host)
        array[0].item()
    assert sum(host() is not None for host in watched) <= 2


def test_a_dropped_stream_finishes_its_copies(cpu: gantry.Device) -> None:
    array = cpu.empty(1 << 20)
    cpu.create_stream().upload(array, np.ones(array.shape, np.float32))
    assert array.numpy().all()


def test_wrapped_memory_keeps_its_owner(cpu: gantry.Device) -> None:
    host = np.frombuffer(mmap.mmap(-1, 8), np.int16)
    host[:] = range(4)
    assert host.ctypes.data > 2**32  # A handle has 64 bits.
    array = cpu.wrap({"pointer": host.ctypes.data}, (2, 2), "int16", owner=host)
    assert array[1].native("pointer") == (host.ctypes.data, 4)
    watched = weakref.ref(host)
    del host
    assert array.numpy().tolist() == [[0, 1], [2, 3]]
    del array
    assert watched() is None
