"""Classes that are made of the plugins' schemas: a config for each backend, and the operations."""

import inspect
import keyword
import re
import sys
import textwrap
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self

from gantry._core import Config, OptionType, Runtime
from gantry._errors import InvalidArgumentError, NotFoundError
from gantry._reports import BackendInfo, OperationVersion, Option

_Parameter = inspect.Parameter


class _Annotation(str):
    """A type as source text, which a signature shows without quotes."""

    __repr__ = str.__str__


def identifier(name: str) -> str:
    """A plugin's name for something, as Python can spell it."""
    spelled = "".join(letter if letter.isalnum() else "_" for letter in name)
    if keyword.iskeyword(spelled) or spelled == "self":
        return spelled + "_"
    return spelled if spelled.isidentifier() else "_" + spelled


def annotation_of(option: Option) -> str:
    if option.type is OptionType.CHOICE:
        return _Annotation(f"Literal[{', '.join(map(repr, option.choices))}]")
    names = {
        "bool": "bool",
        "integer": "int",
        "real": "float",
        "index": "int | Literal['auto']",
        "device": "int | str",
    }
    return _Annotation(names.get(option.type, "str | tuple[object, ...]"))


def value_of(option: Option, text: str) -> Any:
    """The value that a canonical spelling stands for."""
    if option.type is OptionType.BOOL:
        return text == "true"
    if option.type is OptionType.REAL:
        return float(text)
    is_text = option.type in (OptionType.STRING, OptionType.CHOICE) or not text.lstrip("-").isdigit()
    return text if is_text else int(text)


def _keywords(options: Iterable[Option]) -> list[inspect.Parameter]:
    return [
        _Parameter(
            identifier(o.name),
            _Parameter.KEYWORD_ONLY,
            default=value_of(o, o.default),
            annotation=annotation_of(o),
        )
        for o in options
    ]


def _document(summary: str, options: Iterable[Option]) -> str:
    lines = (f"{identifier(option.name)}: {option.help}" for option in options)
    listed = "\n".join(textwrap.fill(line, 100, subsequent_indent="    ") for line in lines)
    return f"{textwrap.fill(summary, 100)}\n\n{listed}".strip()


class BackendConfig(Config):
    """A config that picks one backend, and has that backend's options as attributes."""

    __slots__ = ()  # A misspelt option is then an error.
    backend: ClassVar[BackendInfo]
    _base: ClassVar[Config]

    def __init__(self, **options: Any) -> None:
        super().__init__(self._base)
        spellings = {identifier(option.name): option.name for option in self.backend.options}
        for name, value in options.items():
            self.set(self.backend.name, spellings.get(name, name), value)

    def options(self) -> dict[str, Any]:
        """Every option's value, or else its default."""
        return {identifier(option.name): self._value(option) for option in self.backend.options}

    def _value(self, option: Option) -> Any:
        return value_of(option, self.get(self.backend.name, option.name))

    def __copy__(self) -> Self:
        copy = type(self).__new__(type(self))
        Config.__init__(copy, self)
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return typed_config_from_yaml, (self.backend.name, self.to_yaml())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.options().items())})"


def _option_property(option: Option) -> property:
    def assign(self: BackendConfig, value: Any) -> None:
        self.set(self.backend.name, option.name, value)

    return property(lambda self: self._value(option), assign, doc=option.help)


def class_name(backend: str) -> str:
    return identifier(
        backend.title().replace("_", "").replace("-", "").replace("Opencl", "OpenCL") + "Config"
    )


def config_class(runtime: Runtime, name: str) -> type[BackendConfig]:
    backends = runtime.backends()
    backend = next((one for one in backends if name.lower() in (one.name, *one.aliases)), None)
    if backend is None:
        raise NotFoundError(
            f"there is no backend {name!r}; there are {', '.join(one.name for one in backends)}"
        )

    # Its instances must find the plugin again, and take nothing else from the runtime's config.
    folders = re.search(r"^plugin_dirs:.*(\n[ -].*)*", runtime.config().to_yaml(), re.MULTILINE)
    base = Config().set_yaml(folders[0]) if folders else Config()
    members = {
        "__doc__": _document(backend.help, backend.options),
        "__module__": "gantry",
        "__signature__": inspect.Signature(_keywords(backend.options)),
        "__slots__": (),
        "backend": backend,
        "_base": base.set_backend(backend.name),
    }
    properties = {
        identifier(o.name): _option_property(o) for o in backend.options if not hasattr(BackendConfig, o.name)
    }
    return type(class_name(backend.name), (BackendConfig,), {**properties, **members})


def config_from_yaml(text: str) -> Config:
    """For pickle, which cannot name a static method of the compiled module."""
    return Config.from_yaml(text)


def typed_config_from_yaml(backend: str, text: str) -> BackendConfig:
    """For pickle, which cannot name a class that is made at run time."""
    config = Config.from_yaml(text)
    installed = getattr(sys.modules["gantry"], class_name(backend), None)
    made = installed or config_class(Runtime(config), backend)
    typed = made.__new__(made)
    Config.__init__(typed, config)
    return typed


class BaseOperations:
    """The operations of a device, a stream or a graph. Outputs come first, and each returns its output."""

    __slots__ = ("_target",)

    def __init__(self, target: Any) -> None:
        self._target = target

    def __repr__(self) -> str:
        return f"<operations of {self._target!r}: {', '.join(name for name in dir(self) if name[0] != '_')}>"


def _operation_method(versions: list[OperationVersion]) -> Callable[..., Any]:
    # The version that serves every backend says what the operation is. Others may add options.
    portable = next((version for version in versions if version.backend is None), versions[0])
    options = {option.name: option for version in (portable, *versions) for option in version.options}
    name = portable.name
    respelled = {identifier(known): known for known in options if identifier(known) != known}

    def method(self: BaseOperations, /, *operands: Any, **settings: Any) -> Any:
        if respelled:
            settings = {respelled.get(key, key): value for key, value in settings.items()}
        if len(operands) != len(portable.operands):
            wanted = ", ".join(portable.operands)
            raise InvalidArgumentError(
                f"{name} takes the operands ({wanted}) by position, but got {len(operands)}"
            )
        return self._target.run(name, *operands, **settings)

    keywords = _keywords(options.values())
    taken = {parameter.name for parameter in keywords}
    operands = [
        _Parameter(
            spelled + "_" * (spelled in taken),
            _Parameter.POSITIONAL_ONLY,
            annotation=_Annotation("ArrayLike"),
        )
        for spelled in map(identifier, portable.operands)
    ]
    signature = inspect.Signature([_Parameter("self", _Parameter.POSITIONAL_ONLY), *operands, *keywords])
    method.__name__ = method.__qualname__ = identifier(name)
    method.__doc__ = _document(portable.help, options.values())
    method.__dict__.update(__signature__=signature, output_count=portable.output_count)
    return method


def operations_class(versions: list[OperationVersion]) -> type[BaseOperations]:
    methods = {
        identifier(name): _operation_method([version for version in versions if version.name == name])
        for name in sorted({version.name for version in versions})
    }
    members = {"__doc__": BaseOperations.__doc__, "__module__": "gantry", "__slots__": ()}
    return type("Operations", (BaseOperations,), {**members, **methods})


def classes_of(runtime: Runtime) -> dict[str, type]:
    """All the classes that a runtime's plugins add, by name."""
    configs = [config_class(runtime, backend.name) for backend in runtime.backends()]
    return {made.__name__: made for made in (*configs, operations_class(runtime.operations()))}
