// Program, Kernel, and the arguments that have no counterpart in Python.
#include "bindings.hpp"
#include "gantry/image_names.hpp"
#include "reports.hpp"
#include "work.hpp"

namespace gantry::python {
namespace {

struct ProgramObject {
  DeviceRef device;
  Held<Program> program;
};

using KernelHint = As<"gantry.Kernel">;

// The keywords of a call, in the order of their names.
struct Keywords {
  static constexpr std::array kNames{"global_size", "local_size", "offset", "round_up", "stream"};

  nb::handle& operator[](PyObject* name) {
    static const auto interned = [] {
      std::array<PyObject*, kNames.size()> names{};
      std::ranges::transform(kNames, names.begin(), PyUnicode_InternFromString);
      return names;
    }();
    auto found = std::ranges::find(interned, name);
    if (found == interned.end()) {
      found = std::ranges::find_if(
          interned, [&](PyObject* known) { return PyUnicode_Compare(known, name) == 0; });
    }
    if (found == interned.end())
      refuse_name(name, "keyword of a launch", {kNames.begin(), kNames.end()});
    return values[found - interned.begin()];
  }

  std::array<nb::handle, kNames.size()> values{Py_None, Py_None, Py_None, Py_False, Py_None};
};

// Calls come straight here: by way of `__call__`, each would first be packed in a tuple and a dict.
PyObject* call_kernel(PyObject* self, PyObject* const* values, std::size_t flagged_count,
                      PyObject* names) noexcept {
  try {
    const KernelObject& kernel = *nb::inst_ptr<KernelObject>(self);
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    Keywords keywords;
    for (Py_ssize_t i = 0; names != nullptr && i < PyTuple_GET_SIZE(names); ++i) {
      keywords[PyTuple_GET_ITEM(names, i)] = values[count + i];
    }
    const auto [global_size, local_size, offset, round_up, stream] = keywords.values;
    if (global_size.is_none())
      refuse("%s: the keyword global_size is missing", kernel.kernel.info().name);
    const int rounds_up = PyObject_IsTrue(round_up.ptr());
    if (rounds_up < 0) return nullptr;
    launch(kernel, stream, {global_size, local_size, offset, rounds_up != 0},
           {values, values + count});
    Py_RETURN_NONE;
  } catch (nb::python_error& error) {
    error.restore();
  } catch (...) {
    const auto [status, message] = current_failure();
    set_python_error({status, message});
  }
  return nullptr;
}

void enable_vectorcall(nb::handle type) {
  const nb::object sample = nb::inst_alloc(type);
  auto* const raw = reinterpret_cast<PyTypeObject*>(type.ptr());
  raw->tp_vectorcall_offset = nb::inst_ptr<char>(sample) - reinterpret_cast<char*>(sample.ptr());
  raw->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  raw->tp_new = nullptr;  // An instance that was never constructed would have no function to call.
}

KernelObject find_kernel(const ProgramObject& self, const nb::str& name) {
  return make_kernel(self.device,
                     unlocked([&, text = text_from(name)] { return self.program.kernel(text); }));
}

// The instance's dictionary answers from then on.
KernelHint kernel_attribute(Self<ProgramObject> self, const nb::str& name) {
  try {
    const nb::object kernel = nb::cast(find_kernel(*self.p, name));
    nb::setattr(self.h, name, kernel);
    return kernel;
  } catch (const Error& error) {
    if (error.status() != GANTRY_ERROR_NOT_FOUND) throw;
    throw nb::attribute_error(error.what());
  }
}

nb::str declaration_of(const KernelObject& kernel) {
  std::string text = kernel.kernel.name() + "(";
  for (const char* separator = ""; const gantry_parameter* parameter : kernel.parameters) {
    text.append(std::exchange(separator, ", "))
        .append(parameter->type_name)
        .append(" ")
        .append(parameter->name);
  }
  return to_str(text + ")");
}

void bind_kernel(nb::module_& module) {
  nb::class_<KernelObject> kernel(module, "Kernel", nb::is_final(),
                                  "A kernel. Calling it queues a launch.");
  kernel
      .def(
          "__call__",
          [](const KernelObject& self, const nb::args& arguments, const SizesLike& global_size,
             const SizesLike& local_size, const SizesLike& offset, bool round_up,
             const StreamHint& stream) {
            launch(self, stream, {global_size, local_size, offset, round_up}, items_of(arguments));
          },
          "arguments"_a, "global_size"_a, "local_size"_a = nb::none(), "offset"_a = nb::none(),
          "round_up"_a = false, "stream"_a = nb::none(),
          "Queues a launch. Sizes go x first, and with no `local_size` Gantry chooses one.\n\n"
          "Pointers take arrays of a matching dtype, or None. Numbers take their parameter's type, "
          "and\n"
          "vectors and structs take sequences, NumPy records or bytes. With an array in host "
          "memory\n"
          "and no `stream`, the call waits for the kernel.")
      .def_prop_ro("name", [](const KernelObject& self) { return to_str(self.kernel.name()); })
      .def_prop_ro("device",
                   [](const KernelObject& self) -> DeviceHint { return self.device.object(); })
      .def_prop_ro(
          "info", [](const KernelObject& self) -> As<"gantry.KernelInfo"> {
            return to_report(&self.kernel.info(), self.parameters.size());
          },
          "Its parameters, and what it needs of a device.")
      .def(
          "max_group_size",
          [](const KernelObject& self) {
            return unlocked([&] { return self.kernel.max_group_size(); });
          },
          "The most work-items that a group may have. Generates the kernel's code if need be.")
      .def("__repr__", [](const KernelObject& self) {
        return nb::str("<gantry.Kernel {}>").format(declaration_of(self));
      });
  enable_vectorcall(kernel);
}

void bind_arguments(nb::module_& module) {
  nb::class_<Local>(module, "Local", nb::is_final(), "An argument that asks for local memory.")
      .def(nb::init<std::uint64_t>(), "nbytes"_a)
      .def_ro("nbytes", &Local::bytes)
      .def("__repr__",
           [](const Local& self) { return nb::str("gantry.Local({})").format(self.bytes); });

  nb::class_<ImageObject>(
      module, "Image", nb::is_final(),
      "An array as the argument of an image parameter, which also takes a plain array.")
      .def(
          "__init__",
          [](ImageObject* self, const ArrayLike& pixels,
             const As<"gantry.ChannelOrder | str">& order, bool normalized) {
            new (self) ImageObject{
                pixels,
                order.is_none() ? std::nullopt
                                : std::optional(enum_from(kChannelOrderNames, order, "order")),
                normalized};
          },
          "pixels"_a, "order"_a = nb::none(), nb::kw_only(), "normalized"_a = false,
          "The shape is the image's, rows first, and then perhaps its channels. With "
          "`normalized`,\n"
          "integers of 8 or 16 bits stand for 0 to 1 or, if signed, -1 to 1.");

  nb::class_<Sampler>(module, "Sampler", nb::is_final(), "The argument of a sampler_t parameter.")
      .def(
          "__init__",
          [](Sampler* self, bool normalized_coords, const As<"gantry.AddressMode | str">& address,
             const As<"gantry.FilterMode | str">& filter) {
            new (self)
                Sampler{normalized_coords, enum_from(kAddressModeNames, address, "address mode"),
                        enum_from(kFilterModeNames, filter, "filter")};
          },
          nb::kw_only(), "normalized_coords"_a = false, "address"_a = "clamp_to_edge",
          "filter"_a = "nearest");
}

}  // namespace

KernelObject make_kernel(DeviceRef device, Kernel kernel, bool is_python_function) {
  const auto all = kernel.parameters();
  return {call_kernel,        std::move(device),
          std::move(kernel),  is_python_function ? all.first(all.size() / 2) : all,
          is_python_function, std::make_shared<Pace>()};
}

nb::object program_object(const DeviceRef& device, Program program) {
  return nb::cast(ProgramObject{device, std::move(program)});
}

BuildOptions build_options_from(nb::handle defines, nb::handle include_dirs, nb::handle flags,
                                nb::handle language) {
  BuildOptions options{.defines = texts_from(defines),
                       .include_dirs = texts_from(include_dirs, path_from),
                       .flags = texts_from(flags),
                       .language = language.is_none() ? "" : text_from(language)};
  if (!nb::hasattr(defines, "keys")) return options;
  for (std::string& define : options.defines) {
    const nb::object value = defines[define.c_str()];
    if (value.is_none()) continue;
    // The preprocessor knows no `True`.
    define +=
        "=" + (PyBool_Check(value.ptr()) ? std::to_string(value.is(Py_True)) : setting_from(value));
  }
  return options;
}

void bind_program(nb::module_& module) {
  nb::class_<ProgramObject>(
      module, "Program", nb::is_final(), nb::dynamic_attr(),
      "Kernels that were built together. Each is an attribute: program.saxpy(...).")
      .def("kernel", find_kernel, "name"_a,
           "A kernel by its name, which may also be that of one of these methods.")
      .def("__getattr__", kernel_attribute)
      .def(
          "kernels", [](const ProgramObject& self) -> As<"list[gantry.KernelInfo]"> {
            return to_reports(self.program.kernels());
          })
      .def(
          "kernel_names",
          [](const ProgramObject& self) -> StrList { return to_list(self.program.kernel_names()); })
      .def(
          "warnings",
          [](const ProgramObject& self) -> StrList { return to_list(self.program.warnings()); },
          "What the compiler said of the source.")
      .def_prop_ro("device",
                   [](const ProgramObject& self) -> DeviceHint { return self.device.object(); })
      .def("__dir__",
           [](Self<ProgramObject> self) -> StrList {
             return nb::steal(PyObject_Dir(self.h.type().ptr())) +
                    to_list(self.p->program.kernel_names());
           })
      .def("__repr__", [](const ProgramObject& self) {
        return nb::str("<gantry.Program {}>").format(to_list(self.program.kernel_names()));
      });
  bind_kernel(module);
  bind_arguments(module);
}

}  // namespace gantry::python
