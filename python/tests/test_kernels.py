"""Building programs, and what a launch takes."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gantry

VALUES = """
typedef struct { float2 at; int id; uchar flag; } Mark;
kernel void numbers(global double* out, char a, ulong b, float c, float2 d) {
  out[0] = a; out[1] = b >> 32; out[2] = c; out[3] = d.x; out[4] = d.y;
}
kernel void mark(global float* out, Mark m, global int* unused) {
  out[0] = m.at.x; out[1] = m.at.y; out[2] = m.id; out[3] = m.flag + (unused == 0);
}
kernel void ids(global int* out) {
  out[get_global_id(1) * 8 + get_global_id(0)] = get_local_size(0);
}
kernel void reverse(global int* data, local int* scratch) {
  scratch[get_local_id(0)] = data[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_local_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void sample(global float4* out, read_only image2d_t image, sampler_t sampler) {
  *out = read_imagef(image, sampler, (int2)(2, 0));
}
kernel void greet(int n) { printf("hello %d\\n", n); }
"""


@pytest.fixture(scope="module")
def values(cpu: gantry.Device) -> gantry.Program:
    return cpu.build(VALUES)


def test_saxpy(device: gantry.Device, program: gantry.Program) -> None:
    y = device.array(np.ones(100, np.float32))
    x = device.array(np.arange(100, dtype=np.float32))
    program.saxpy(y, x, 2.0, global_size=y.size)
    device.stream().launch(program.saxpy, y, x, np.float32(1), global_size=y.shape).wait()
    program.saxpy.__call__(y, x, 1, global_size=np.int64(100))
    device.stream().dry_run(program.saxpy, y, x, 1, global_size=100)
    assert_array_equal(y.numpy(), 1 + 4 * np.arange(100))


@pytest.mark.parametrize(
    "arguments",
    [
        (-1, 2**63, 3, (4, 5)),
        (np.int64(-1), np.uint64(2**63), np.float16(3), np.array([4.0, 5.0])),
        (-1.0, 2.0**63, np.array(3, ">f8"), 4 + 5j),
        (np.int8(-1), 2**63, np.float64(3), np.complex64(4 + 5j)),
        (-1, 2**63, 3.0, [np.float32(4), np.uint8(5)]),
        (-1, 2**63, 3.0, np.arange(4, 6, 0.5)[::2]),
    ],
)
def test_numbers_take_the_parameters_type(values: gantry.Program, arguments: tuple[Any, ...]) -> None:
    out = np.zeros(5)
    values.numbers(out, *arguments, global_size=1)
    assert out.tolist() == [-1, 2**31, 3, 4, 5]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((128, 0, 0, (0, 0)), "128 does not fit int8"),
        ((np.float32(0.5), 0, 0, (0, 0)), "0.5 does not fit int8"),
        ((0, 2**64, 0, (0, 0)), "does not fit 64 bits"),
        ((0, 0, 1j, (0, 0)), "takes a number"),
        ((0, 0, "3", (0, 0)), "'c' cannot be given a str"),
        ((0, 0, 0, (0, 0, 0)), "a list of 2 numbers"),
        ((0, 0, 0), "takes 5 arguments"),
    ],
)
def test_values_that_do_not_fit(values: gantry.Program, arguments: tuple[Any, ...], message: str) -> None:
    with pytest.raises(gantry.InvalidArgumentError, match=message):
        values.numbers(np.zeros(5), *arguments, global_size=1)


def test_a_list_that_holds_itself(values: gantry.Program) -> None:
    endless: list[Any] = []
    endless.append(endless)
    with pytest.raises(gantry.InvalidArgumentError, match="too large"):
        values.numbers(np.zeros(5), 0, 0, 0, endless, global_size=1)


def test_structs(values: gantry.Program) -> None:
    record = np.array(((1, 2), 3, 4), np.dtype([("at", "f4", 2), ("id", "i4"), ("flag", "u1")], align=True))
    for mark in (((1, 2), 3, 4), record, record[()], struct.pack("ffiB3x", 1, 2, 3, 4)):
        out = np.zeros(4, np.float32)
        values.mark(out, mark, None, global_size=1)
        assert out.tolist() == [1, 2, 3, 5]


def test_a_dtype_mismatch_is_an_error(device: gantry.Device, program: gantry.Program) -> None:
    y = device.zeros(4)
    for x in (np.zeros(4), device.zeros(4, "int32")):
        with pytest.raises(TypeError, match="reads its buffer as float32"):
            program.saxpy(y, x, 1, global_size=4)
    program.saxpy(y, device.array(np.ones(4, np.float32).view(np.int32)).reinterpret(), 1, global_size=4)
    assert y.numpy().tolist() == [1] * 4
    with pytest.raises(TypeError, match="takes a buffer"):
        program.saxpy(y, np.float32(1), 1, global_size=1)


def test_ranges(values: gantry.Program) -> None:
    out = np.zeros((4, 8), np.int32)
    values.ids(out, global_size=(3, 2), local_size=(4, 1), offset=[2, 1], round_up=True)
    assert_array_equal(out, np.pad(np.full((2, 4), 4), ((1, 1), (2, 2))))
    keywords: Any
    for keywords, message in [
        ({}, "global_size is missing"),
        ({"global_size": -1}, "whole numbers"),
        ({"global_size": (1,) * 4}, "1 to 3 sizes"),
        ({"globalsize": 1}, "'global_size'"),
        ({"global_size": 1, "stream": 0}, "takes a gantry.Stream"),
    ]:
        with pytest.raises(TypeError, match=message):
            values.ids(out, **keywords)


def test_local_memory_images_and_samplers(values: gantry.Program) -> None:
    data = np.arange(4, dtype=np.int32)
    values.reverse(data, gantry.Local(data.nbytes), global_size=4, local_size=4)
    assert data.tolist() == [3, 2, 1, 0]

    out = values.device.empty(4)
    pixels = np.array([[[0] * 4, [255, 0, 51, 0]]], np.uint8)
    values.sample(out, gantry.Image(pixels, "bgra", normalized=True), gantry.Sampler(), global_size=1)
    assert out.numpy() == pytest.approx([0.2, 0, 1, 0])
    values.sample(
        out, np.ones((1, 2), np.float32), gantry.Sampler(address=gantry.AddressMode.CLAMP), global_size=1
    )
    assert out[0].item() == 0
    with pytest.raises(ValueError, match=r"not one of shape \(1, 2, 4\)"):
        values.sample(out, gantry.Image(pixels, "rg"), gantry.Sampler(), global_size=1)


def test_printf(cpu: gantry.Device, values: gantry.Program) -> None:
    printed: list[str] = []
    cpu.redirect_printf(printed.append)
    values.greet(7, global_size=1)
    cpu.synchronize()
    cpu.redirect_printf(None)
    assert printed == ["hello 7\n"]


def test_build_options_and_errors(cpu: gantry.Device, tmp_path: Path) -> None:
    (tmp_path / "one.h").write_text("#define ONE 1\n")
    source = tmp_path / "put.cl"
    source.write_text(
        "#include <one.h>\nkernel void device(global int* out) { *out = ONE + N + FLAG + BARE; }"
    )
    program = cpu.build_file(source, defines={"N": 10, "FLAG": True, "BARE": None}, include_dirs=[tmp_path])
    out = np.zeros(1, np.int32)
    program.kernel("device")(out, global_size=1)
    assert out == 13
    with pytest.raises(gantry.CompileError, match=r"mine\.cl:1:"):
        cpu.build("kernel void broken(", name="mine.cl")
    with pytest.raises(OSError, match=r"absent\.cl"):
        cpu.build_file(tmp_path / "absent.cl")


def test_a_program_describes_itself(cpu_program: gantry.Program) -> None:
    assert repr(cpu_program.saxpy) == "<gantry.Kernel saxpy(global float* y, const global float* x, float a)>"
    assert "saxpy" in dir(cpu_program)
    assert cpu_program.kernels()[0] == cpu_program.saxpy.info
    y, x, a = cpu_program.saxpy.info.parameters
    assert [y.role, x.role, a.role] == [
        gantry.Role.OUTPUT_BUFFER,
        gantry.Role.INPUT_BUFFER,
        gantry.Role.SCALAR,
    ]
    assert (x.name, x.dtype, x.address_space, x.is_written) == (
        "x",
        gantry.DType.FLOAT32,
        gantry.AddressSpace.GLOBAL,
        False,
    )
    assert cpu_program.saxpy.max_group_size() >= 64
    with pytest.raises(AttributeError, match="did you mean 'saxpy'"):
        _ = cpu_program.saxpi


def test_a_python_function_as_a_kernel(cpu: gantry.Device) -> None:
    def scale(group: gantry.WorkGroup, y: Any, x: Any, a: Any, scratch: Any) -> None:
        assert (y.size, scratch.size, x.flags.writeable) == (8, 2, False)
        part = slice(group.begin[0], group.end[0])
        y[part] = a * x[part] + group.id[0]

    kernel = cpu.build_function(scale, ["float32*", "const int16*", "float32", "local int32*"])
    y = cpu.zeros(8)
    kernel(y, np.arange(8, dtype=np.int16), 2, gantry.Local(8), global_size=8, local_size=4)
    assert y.numpy().tolist() == [0, 2, 4, 6, 9, 11, 13, 15]
    with pytest.raises(gantry.DeviceError, match="AssertionError"):
        kernel(y[:4], np.arange(8, dtype=np.int16), 2, gantry.Local(8), global_size=4)
