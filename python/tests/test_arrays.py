"""Making arrays, viewing them, and copying them to and from the host."""

import array as plain_array
import copy as copying
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gantry

PARTICLE = np.dtype([("position", "f4", 3), ("id", "i4")])


def misaligned(values: Any) -> Any:
    shifted = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    shifted[...] = values
    return shifted


@pytest.mark.parametrize("dtype", list(gantry.DType))
def test_every_dtype_makes_the_round_trip(cpu: gantry.Device, dtype: gantry.DType) -> None:
    host = np.arange(6).reshape(2, 3).astype(dtype)
    array = cpu.array(host)
    assert (array.shape, array.dtype, array.size, array.ndim, array.nbytes) == (
        (2, 3),
        host.dtype,
        6,
        2,
        host.nbytes,
    )
    assert_array_equal(array.numpy(), host, strict=True)
    assert_array_equal(np.from_dlpack(array), host, strict=True)
    assert cpu.empty(2, host.dtype).dtype == cpu.empty(2, host.dtype.type).dtype == cpu.empty(2, dtype).dtype


def test_any_layout_is_read_for_its_values(device: gantry.Device) -> None:
    base = np.arange(24, dtype=np.float32).reshape(4, 6)
    for host in (
        base.T,
        base[::2, 1::3],
        base[::-1],
        base.astype(">f4"),
        misaligned(base),
        np.asfortranarray(base),
        np.broadcast_to(base[0], (3, 6)),
        base[1, 2],
        base[:0],
    ):
        array = device.array(host)
        assert_array_equal(array.numpy(), np.array(host, np.float32), strict=True)


def test_a_large_copy_is_whole_even_onto_itself(cpu: gantry.Device) -> None:
    host = np.arange(3_000_001, dtype=np.int32)
    array = cpu.array(host)
    assert_array_equal(array.numpy(), host)
    array[1:] = np.from_dlpack(array[:-1])
    assert_array_equal(array[1:].numpy(), host[:-1])


def test_other_kinds_of_data(cpu: gantry.Device) -> None:
    assert cpu.array([[1, 2], [3, 4]], "int16").numpy().tolist() == [[1, 2], [3, 4]]
    assert cpu.array(np.array([1.5]), np.float32).dtype == np.float32
    assert cpu.array(b"\x01\xff").numpy().tolist() == [1, 255]
    assert cpu.array(plain_array.array("h", [-3, 4])).numpy().tolist() == [-3, 4]
    assert cpu.array(2.5).item() == 2.5


@pytest.mark.parametrize("dtype", [object, "U3", "S3", "datetime64[s]", np.longdouble, [("name", object)]])
def test_what_is_not_numbers_is_refused(cpu: gantry.Device, dtype: Any) -> None:
    with pytest.raises(gantry.InvalidArgumentError, match="cannot hold"):
        cpu.array(np.zeros(2, dtype))


def test_records_keep_their_dtype(device: gantry.Device) -> None:
    host = np.array([((1, 2, 3), 7), ((4, 5, 6), 8), ((0, 0, 1), 9)], PARTICLE)
    array = device.array(host.astype(PARTICLE.newbyteorder(">")))
    assert (array.dtype, array.size, array.itemsize) == (PARTICLE, 3, 16)
    assert_array_equal(array[1:].numpy(), host[1:])
    with array.map() as values:
        values["id"] += 1
    assert array.numpy()["id"].tolist() == [8, 9, 10]


def test_constructors(device: gantry.Device) -> None:
    assert_array_equal(device.zeros((2, 3)).numpy(), np.zeros((2, 3), np.float32), strict=True)
    assert device.full(2, 1 - 2j, "complex64").numpy().tolist() == [1 - 2j] * 2
    assert device.full(2, np.float16(0.5)).numpy().tolist() == [0.5] * 2
    assert_array_equal(device.zeros_like(np.ones(3, PARTICLE)).numpy(), np.zeros(3, PARTICLE), strict=True)
    assert device.empty_like(device.empty((4, 1)), "uint8").nbytes == 4
    assert device.zeros(0).numpy().size == 0


def test_bad_shapes_and_values(cpu: gantry.Device) -> None:
    shapes: list[Any] = [-1, (2, -1), 2.5, "3"]
    for shape in shapes:
        with pytest.raises(gantry.InvalidArgumentError, match="a shape takes whole numbers"):
            cpu.empty(shape)
    with pytest.raises(MemoryError):
        cpu.empty((2**40, 2**40))
    with pytest.raises(gantry.InvalidArgumentError, match="does not fit uint8"):
        cpu.full(1, 256, "uint8")
    with pytest.raises(gantry.InvalidArgumentError, match="did you mean 'pinned'"):
        cpu.empty(1, memory="pined")


@pytest.mark.parametrize(
    "key", [1, -1, slice(1, None), slice(5, 2), (2, 1), (2, slice(-1, 9)), (0, 1, 2), ..., (1, ...)]
)
def test_indexing_is_numpys(cpu: gantry.Device, key: Any) -> None:
    host = np.arange(24, dtype=np.int32).reshape(4, 2, 3)
    array = cpu.array(host)
    assert_array_equal(array[key].numpy(), host[key], strict=True)
    array[key] = host[key] = -1
    assert_array_equal(array.numpy(), host)


def test_views_that_would_have_strides_are_refused(cpu: gantry.Device) -> None:
    array = cpu.empty((4, 4))
    keys: list[Any] = [slice(None, None, 2), (slice(1, 3), 0), [0, 1], True, None]
    for key in keys:
        with pytest.raises(TypeError):
            array[key]
    for key in (4, -5, (0, 0, 0)):
        with pytest.raises(IndexError):
            array[key]


def test_views_share_memory(device: gantry.Device) -> None:
    array = device.zeros(8, "uint16")
    array.reshape(-1, 2)[1] = [1, 2]
    array.view("uint8")[:2].fill(255)
    assert array.numpy().tolist() == [65535, 0, 1, 2, 0, 0, 0, 0]
    assert array.reshape((2, 4)).view("uint64").shape == (2, 1)
    with pytest.raises(ValueError, match=r"cannot reshape \(8,\) into \(3, -1\)"):
        array.reshape(3, -1)
    with pytest.raises(ValueError, match="no multiple"):
        array[:3].view("float32")


def test_a_copy_is_never_a_conversion(cpu: gantry.Device) -> None:
    array = cpu.zeros((2, 3))
    with pytest.raises(TypeError, match="holds float32, but the host's array holds int32"):
        array.write(np.zeros((2, 3), np.int32))
    with pytest.raises(ValueError, match=r"shape \(3, 2\) into one of shape \(2, 3\)"):
        array.write(np.zeros((3, 2), np.float32))
    with pytest.raises(ValueError, match="not contiguous"):
        array.numpy(out=np.zeros((3, 2), np.float32).T)
    with pytest.raises(ValueError, match="byte order"):
        array.numpy(out=np.zeros((2, 3), ">f4"))
    with pytest.raises(ValueError, match="read-only"):
        array.numpy(out=np.frombuffer(bytes(24), np.float32))


@pytest.mark.parametrize("memory", list(gantry.MemoryKind))
def test_kinds_of_memory(device: gantry.Device, memory: gantry.MemoryKind) -> None:
    array = device.array(np.arange(3), memory=memory)
    with array.map() as values:
        values += 1
    copy = array.copy()
    array.fill(0)
    assert (copy.memory, copy.numpy().tolist()) == (memory, [1, 2, 3])


def test_arrays_cross_devices(cpu: gantry.Device, device: gantry.Device) -> None:
    there = device.array(cpu.full((2, 2), 3))
    assert there.device is device
    assert np.asarray(cpu.array(there, "int8")).tolist() == [[3, 3], [3, 3]]


def test_the_pool(runtime: gantry.Runtime) -> None:
    device = runtime.device("cpu:threads=1,simd=false")
    device.step_size = 4096
    array = device.empty(1)
    assert (device.memory_statistics().used_bytes, device.step_size) == (4096, 4096)
    del array
    assert (device.memory_statistics().used_bytes, device.memory_statistics().held_bytes) == (0, 4096)
    device.collect()
    assert device.memory_statistics().held_bytes == 0
    assert "step size 4" in device.memory_report()


def test_python_sees_an_arrays_values(cpu: gantry.Device) -> None:
    array = cpu.array([[0.0, 2.5]])
    assert (bool(array[0, 0]), bool(array[0, 1]), int(array[0, 1]), float(array[0, 1])) == (
        False,
        True,
        2,
        2.5,
    )
    with pytest.raises(gantry.InvalidArgumentError, match="one element"):
        bool(array)
    copies = [copying.copy(array), copying.deepcopy(array)]
    array.fill(7)
    assert [copy.tolist() for copy in copies] == [[[0, 2.5]]] * 2


def test_a_list_is_not_rounded_into_integers(cpu: gantry.Device) -> None:
    array = cpu.zeros(2, "int32")
    array.write([1.0, 2])
    with pytest.raises(gantry.InvalidArgumentError, match="fit int32"):
        array[:] = [3, 4.5]
    with pytest.raises(gantry.InvalidArgumentError, match="fit int32"):
        cpu.stream().upload(array, [0.5, 1])
    assert array.tolist() == [1, 2]
