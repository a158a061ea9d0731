"""Configs, runtimes, what they report, and compiling ahead of time."""

import copy
import inspect
import json
import logging
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import SOURCE

import gantry
import gantry.stubs


def test_a_config_parses_and_serialises() -> None:
    config = gantry.Config.from_yaml("backend: [cuda, cpu]\nmemory: {step_size: 4KiB}").set(
        "cpu", "simd", False
    )
    assert config.get("cpu", "enable_simd") == "false"
    assert (
        gantry.Config.from_string(str(config))
        == config
        == eval(repr(config))
        == pickle.loads(pickle.dumps(config))
    )
    assert copy.deepcopy(config).set_backend("cpu") != config
    with pytest.raises(gantry.ConfigError, match="did you mean 'backend'"):
        gantry.Config.from_yaml("backnd: cpu")


def test_a_typed_config(runtime: gantry.Runtime) -> None:
    config = gantry.CpuConfig(num_threads=2)
    config.enable_simd = False
    assert repr(config).startswith("CpuConfig(num_threads=2, enable_simd=False, isa='auto'")
    assert str(config) == "cpu:enable_simd=false,num_threads=2"
    assert runtime.device(config) is runtime.device("cpu:threads=2,simd=false")
    assert gantry.Runtime(copy.copy(config)).device().info.compute_units == 2
    assert "num_threads: " in str(gantry.CpuConfig.__doc__)
    assert str(inspect.signature(gantry.CpuConfig)).startswith(
        "(*, num_threads: int = 0, enable_simd: bool = True"
    )
    assert gantry.OpenCLConfig(device_id=1).options()["platform_id"] == "auto"
    assert "VulkanConfig" in dir(gantry)


def test_a_typed_config_refuses_mistakes() -> None:
    config: Any = gantry.CpuConfig()
    with pytest.raises(gantry.ConfigError, match="num_threads"):
        config.num_threads = "many"
    with pytest.raises(AttributeError):
        config.num_treads = 2
    with pytest.raises(gantry.Error, match="did you mean 'num_threads'"):
        type(config)(num_treads=2)
    assert not hasattr(gantry, "AbsentConfig")


def test_a_third_party_backend_gets_a_config_and_a_stub(tmp_path: Path) -> None:
    plugin = os.environ.get("GANTRY_TEST_PLUGIN") or pytest.skip("GANTRY_TEST_PLUGIN is not set")
    (tmp_path / "plain.so").symlink_to(plugin)
    runtime = gantry.Runtime(gantry.Config().set_plugin_dirs([tmp_path]))
    config: Any = runtime.config_class("plain")(modulus=7)
    assert repr(config) == "PlainConfig(modulus=7)"
    out = np.zeros(3, np.uint32)
    operations: Any = gantry.Runtime(config).device().ops
    assert operations.power(out, np.array([2, 3, 4], np.uint32), exponent=3).tolist() == [1, 6, 1]

    stub = gantry.stubs.stub_for(runtime)
    assert "def __init__(self, /, *, modulus: int = 1000) -> None" in stub
    assert "def power(self, out: _Output, in_: ArrayLike, /, *, exponent: int = 2) -> _Output" in stub
    compile(stub, "plain.pyi", "exec")


def test_a_runtime_takes_a_file(tmp_path: Path) -> None:
    file = tmp_path / "deploy.yaml"
    file.write_text("backend: [absent, cpu]\nbackends: {cpu: {num_threads: 3}}")
    runtime = gantry.Runtime(file)
    choice = runtime.choose()
    assert choice.chosen is not None
    assert choice.chosen.device == runtime.device().info
    assert [(verdict.backend, verdict.device) for verdict in choice.passed_over] == [("absent", None)]
    assert gantry.Runtime(str(file), backend="cpu:simd=false").device().info.compute_units == 3
    with pytest.raises(gantry.UnavailableError, match="absent"):
        runtime.list_devices("absent")
    with pytest.raises(gantry.Error, match=r"absent\.yaml"):
        gantry.Runtime(tmp_path / "absent.yaml")


def test_reports(runtime: gantry.Runtime, cpu: gantry.Device) -> None:
    (info,) = runtime.list_devices("cpu")
    assert (info.name, info.kind, info.unusable_reason) == (cpu.name, gantry.DeviceKind.CPU, None)
    assert gantry.Feature.FP64 in info.features
    assert cpu.supports("fp64")
    assert cpu.name in cpu.describe()
    plugin = next(plugin for plugin in runtime.plugins() if plugin.name == "cpu")
    assert (plugin.status, plugin.version, Path(plugin.path).name) == (
        "loaded",
        gantry.__version__,
        "gantry-cpu.so",
    )
    option = next(backend for backend in runtime.backends() if backend.name == "cpu").options[0]
    assert (option.name, option.alias, option.type, option.default) == (
        "num_threads",
        "threads",
        "integer",
        "0",
    )


def test_the_default_device_can_change() -> None:
    runtime = gantry.Runtime(backend="cpu")
    other = runtime.device("cpu:threads=5")
    runtime.set_default_device(other)
    assert runtime.device() is other
    runtime.remove_device(other)
    assert runtime.device() is not other
    assert other.full(1, 2).item() == 2


def test_logs_and_traces(tmp_path: Path, caplog: pytest.LogCaptureFixture) -> None:
    config = gantry.Config.from_yaml("{backend: cpu, cache: false}").set_trace(tmp_path / "trace.json")
    runtime = gantry.Runtime(config.set_log(logging.getLogger("gantry"), gantry.LogLevel.INFO))
    with caplog.at_level(logging.DEBUG):
        runtime.device().build(SOURCE).slowly_add_one(np.zeros(1, np.float32), 1, global_size=1)
    assert any("slowly_add_one" in record.message and record.levelname == "INFO" for record in caplog.records)
    runtime.write_trace()
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert any(event["name"] == "slowly_add_one" for event in events)


def test_bundles(runtime: gantry.Runtime, cpu: gantry.Device, tmp_path: Path) -> None:
    host = gantry.Target(runtime)
    assert (host.bits, host.backends, host) == (64, ["cpu"], gantry.Target(runtime, str(host)))
    compiled = gantry.compile(runtime, SOURCE, targets=[host])
    bundle = gantry.Bundle.from_bytes(compiled.data)
    assert (bundle.targets(), bundle.fit_on(cpu)) == ([str(host)], gantry.BundleFit.RUNS_AS_BUILT)
    assert [(image.backend, image.is_binary) for image in bundle.images()] == [("cpu", True)]
    assert not bundle.has_code(90, "at least")
    y = np.ones(2, np.float32)
    cpu.build(compiled.data).saxpy(y, y.copy(), 2, global_size=2)
    assert y.tolist() == [3, 3]
    (tmp_path / "a.cl").write_text(SOURCE)
    assert b"saxpy" in gantry.compile_file(runtime, tmp_path / "a.cl", emit="ir").data


def test_the_command() -> None:
    command = [sys.executable, "-m", "gantry", "info", "--json", "--backend", "cpu"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert "plugins" in json.loads(done.stdout)


def test_a_typed_config_keeps_its_class_and_a_deep_copy_its_log() -> None:
    config = gantry.CpuConfig(num_threads=2)
    messages: list[str] = []
    config.set_log(lambda _, message: messages.append(message), "debug")
    for other in (copy.deepcopy(config), pickle.loads(pickle.dumps(config))):
        assert (type(other), other.num_threads) == (gantry.CpuConfig, 2)
    gantry.Runtime(copy.deepcopy(config))
    assert messages


def test_a_backend_given_as_a_file_gets_a_hint() -> None:
    with pytest.raises(gantry.FileError, match="write backend='cpu'"):
        gantry.Runtime("cpu")
