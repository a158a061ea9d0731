"""What Gantry reports. The compiled module gives the fields in this order."""

from dataclasses import dataclass, field

from gantry._core import (
    AddressSpace,
    DeviceKind,
    DType,
    Feature,
    OptionType,
    Platform,
    PluginStatus,
    Role,
    VersionStatus,
)

__all__ = [
    "BackendInfo",
    "BatchReport",
    "BundleImage",
    "Choice",
    "Compiled",
    "DeviceInfo",
    "KernelInfo",
    "MemoryStatistics",
    "OperationInfo",
    "OperationVersion",
    "Option",
    "Parameter",
    "PluginInfo",
    "Summary",
    "Verdict",
    "VersionInfo",
    "WorkGroup",
]


@dataclass(frozen=True)
class DeviceInfo:
    """What is known of a device without opening it. None means that its API cannot say."""

    id: int  # What the option `device_id` calls it.
    name: str
    vendor: str | None
    kind: DeviceKind
    platform: Platform
    uuid: str | None
    driver_version: str | None
    toolkit_version: str | None
    is_software: bool  # A GPU API emulated on the processor.
    rank: int  # Among one backend's devices, `auto` takes the highest.
    compute_capability: tuple[int, int]
    compute_units: int
    preferred_group_size: int
    max_group_size: int
    max_group_extent: tuple[int, int, int]
    features: frozenset[Feature]
    local_memory: int
    total_memory: int
    free_memory: int | None
    max_allocation: int
    unusable_reason: str | None  # Why this build cannot run on it.
    no_compiler_reason: str | None  # Why it runs only code that was compiled ahead of time.
    vector_bytes: int  # The size of the registers whose lanes run work-items, or 0.


@dataclass(frozen=True)
class Verdict:
    """What became of a device when one was chosen. With no `device`, it is on the whole backend."""

    backend: str
    device: DeviceInfo | None
    reason: str | None


@dataclass(frozen=True)
class Choice:
    """The device that qualifies, if any does, and why each other was passed over."""

    chosen: Verdict | None
    passed_over: list[Verdict]


@dataclass(frozen=True)
class PluginInfo:
    """A file in a plugin folder. `hides` has the paths of later plugins with its name."""

    name: str
    version: str
    path: str
    status: PluginStatus
    reason: str | None
    hides: list[str]


@dataclass(frozen=True)
class Option:
    """An option of a backend or an operation. `default` is spelled as in a file."""

    name: str
    type: OptionType
    default: str
    help: str
    alias: str | None
    minimum: int
    maximum: int
    choices: list[str]


@dataclass(frozen=True)
class BackendInfo:
    """An installed backend. It is requested if the config names it, or says `auto`."""

    name: str
    plugin: str
    help: str
    priority: int
    aliases: list[str]
    options: list[Option]
    is_requested: bool


@dataclass(frozen=True)
class OperationVersion:
    """One version of an operation. With no `backend`, it serves them all. Outputs come first."""

    name: str
    version: str
    plugin: str
    help: str
    backend: str | None
    priority: int
    operands: list[str]
    output_count: int
    options: list[Option]


@dataclass(frozen=True)
class VersionInfo:
    """A version of an operation, as one device sees it. `reason` says why it is unavailable."""

    name: str
    plugin: str
    status: VersionStatus
    reason: str | None


@dataclass(frozen=True)
class OperationInfo:
    """An operation on one device, with its versions in the order they are asked. Outputs come first."""

    name: str
    help: str
    operands: list[str]
    output_count: int
    options: list[Option]
    versions: list[VersionInfo]


@dataclass(frozen=True)
class MemoryStatistics:
    """A pool's memory. What it holds is in use or cached; `reuses` are the requests that the cache served."""

    held_bytes: int
    held_buffers: int
    used_bytes: int
    used_buffers: int
    requests: int
    reuses: int


@dataclass(frozen=True)
class Parameter:
    """A kernel's parameter. `dtype` to `alignment` describe the value, or what the pointer points to."""

    name: str
    type_name: str
    role: Role
    address_space: AddressSpace
    dtype: DType | None  # None for void and structs.
    vector_width: int
    size: int
    alignment: int
    is_read: bool
    is_written: bool


@dataclass(frozen=True)
class KernelInfo:
    """A kernel's parameters, and what it needs of a device."""

    name: str
    parameters: list[Parameter]
    features: frozenset[Feature]
    required_local_size: tuple[int, int, int] | None
    local_memory: int  # Bytes, without local arguments.
    uses_groups: bool
    file: str | None
    line: int


@dataclass(frozen=True)
class WorkGroup:
    """One work-group of a launch: the global ids from `begin` up to `end` on each axis, x first."""

    id: tuple[int, ...]
    begin: tuple[int, ...]
    end: tuple[int, ...]


@dataclass(frozen=True)
class Summary:
    """What preparing made of the steps of a graph or a job. It prints as its explanation."""

    command_count: int  # The launches, copies, fills and library calls of a replay.
    temporary_bytes: int
    explanation: str

    def __str__(self) -> str:
        return self.explanation


@dataclass(frozen=True)
class BatchReport:
    """How a streamed job went. `rows` are those that reached their sinks, and `saved` has paths."""

    is_cancelled: bool
    rows: int
    batches: int
    compute_seconds: float
    saved: list[str]


@dataclass(frozen=True)
class Compiled:
    """The file that compiling ahead of time made."""

    data: bytes = field(repr=False)
    warnings: str
    included_files: list[str]


@dataclass(frozen=True)
class BundleImage:
    """A bundle's code for one target. A driver finishes what is not binary: PTX, SPIR-V or OpenCL C."""

    backend: str
    target: str
    is_binary: bool
    capability: int  # 10 * major + minor, or 0.
    features: frozenset[Feature]
    size: int
