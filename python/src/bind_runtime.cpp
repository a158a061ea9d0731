// Runtime.
#include "bindings.hpp"
#include "reports.hpp"

namespace gantry::python {
namespace {

using BackendLike = As<"str | gantry.Config">;
using ConfigLike = As<"gantry.Config | gantry.hints.PathLike">;

std::string backend_string_from(nb::handle backend) {
  if (backend.is_none()) return {};
  return nb::isinstance<Config>(backend) ? nb::cast<const Config&>(backend).to_string()
                                         : text_from(backend);
}

Config config_from(nb::handle given) {
  if (given.is_none()) return {};
  if (nb::isinstance<Config>(given)) return nb::cast<Config>(given);
  const std::string path = path_from(given);
  try {
    return Config::from_file(path);
  } catch (const Error& error) {
    if (error.status() != GANTRY_ERROR_IO || path.find_first_of("./") != std::string::npos) throw;
    throw Error(GANTRY_ERROR_IO,
                std::string(error.what()) + "; for a backend, write backend='" + path + "'");
  }
}

void construct_runtime(RuntimeObject* self, const ConfigLike& given, const nb::str& backend) {
  Config config = config_from(given);
  new (self) RuntimeObject(
      unlocked([&, text = text_from(backend)] { return Runtime(config.set_backend(text)); }));
}

DeviceHint open_device(RuntimeObject& self, const BackendLike& backend) {
  const std::string text = backend_string_from(backend);
  return self.object_for(unlocked([&] { return self.runtime.device(text); })).object();
}

DeviceHint adopt_device(RuntimeObject& self, const BackendLike& backend,
                        const HandlesLike& handles) {
  const std::string text = backend_string_from(backend);
  const NativeHandles native(handles);
  return self.object_for(unlocked([&] { return self.runtime.adopt(text, native.get()); })).object();
}

void remove_device(RuntimeObject& self, const DeviceObject& device) {
  device.outlast_long_work();
  unlocked([&] { self.runtime.remove_device(device.device); });
  const auto forgotten = self.devices.extract(device.device.handle());
}

As<"gantry.Choice"> choose_device(const RuntimeObject& self, const BackendLike& backend) {
  const std::string text = backend_string_from(backend);
  const ChoiceReport choice = unlocked([&] { return self.runtime.choose(text); });
  return report("Choice", choice.chosen ? to_report(*choice.chosen) : nb::none(),
                to_reports(choice.passed_over));
}

void bind_inspection(nb::class_<RuntimeObject>& runtime) {
  runtime
      .def(
          "config", [](const RuntimeObject& self) { return self.runtime.config(); },
          "A copy of its config, with the environment applied.")
      .def(
          "notes",
          [](const RuntimeObject& self) -> StrList { return to_list(self.runtime.notes()); },
          "What in the config is allowed, but perhaps not meant.")
      .def(
          "plugins", [](const RuntimeObject& self) -> As<"list[gantry.PluginInfo]"> {
            return to_reports(self.runtime.plugins());
          },
          "Every file that was considered, in the order of the search.")
      .def(
          "backends", [](const RuntimeObject& self) -> As<"list[gantry.BackendInfo]"> {
            return to_reports(self.runtime.backends());
          },
          "The installed backends, in the order in which 'auto' asks them.")
      .def(
          "operations", [](const RuntimeObject& self) -> As<"list[gantry.OperationVersion]"> {
            return to_reports(self.runtime.operations());
          },
          "Every version of every operation, highest priority first.")
      .def(
          "config_class",
          [](nb::pointer_and_handle<RuntimeObject> self,
             const nb::str& backend) -> As<"type[gantry.installed.BackendConfig]"> {
            static constinit const Import make_class{"gantry._schemas", "config_class"};
            return make_class(self.h, backend);
          },
          "backend"_a, "The typed config of one of its backends, from that plugin's schema.")
      .def(
          "list_devices",
          [](const RuntimeObject& self,
             const BackendLike& backend) -> As<"list[gantry.DeviceInfo]"> {
            const std::string text = backend_string_from(backend);
            return to_reports(unlocked([&] { return self.runtime.list_devices(text); }));
          },
          "backend"_a,
          "All the devices of a backend, none opened. Raises UnavailableError if it has no driver.")
      .def(
          "is_usable",
          [](const RuntimeObject& self, const BackendLike& backend) {
            const std::string text = backend_string_from(backend);
            return unlocked([&] { return self.runtime.is_usable(text); });
          },
          "backend"_a,
          "Whether a device of this backend meets the config's requirements, and opens.")
      .def("choose", choose_device, "backend"_a = nb::none(),
           "Chooses a device as device() does, and says why each other was passed over.");
}

}  // namespace

void bind_runtime(nb::module_& module) {
  nb::class_<RuntimeObject> runtime(module, "Runtime", nb::is_final(),
                                    "Plugins and settings, and the devices opened through them.");
  runtime
      .def("__init__", construct_runtime, "config"_a = nb::none(), nb::kw_only(), "backend"_a = "",
           "Loads the plugins, and touches no driver.\n\n"
           "`config` is a Config or the path of a YAML file. `backend` is a backend string, such "
           "as\n"
           "'cuda,cpu', which overrides both it and GANTRY_BACKEND.")
      .def("device", open_device, "backend"_a = nb::none(),
           "The default device, or the one that a string such as 'opencl:device=1' picks.")
      .def(
          "set_default_device",
          [](const RuntimeObject& self, const DeviceObject& device) {
            unlocked([&] { self.runtime.set_default_device(device.device); });
          },
          "device"_a, "Replaces the default device with another of this runtime's.")
      .def("remove_device", remove_device, "device"_a,
           "Waits for the device's work and forgets it. It closes once its objects have gone.")
      .def("adopt", adopt_device, "backend"_a, "handles"_a,
           "Makes a device of the host's own context, given as native handles by name.")
      .def(
          "extension",
          [](const RuntimeObject& self, const nb::str& backend, const nb::str& name) {
            return to_native(&self.runtime.extension<char>(text_from(backend), text_from(name)));
          },
          "backend"_a, "name"_a, "The address of a backend's own table of functions, for ctypes.")
      .def(
          "write_trace",
          [](const RuntimeObject& self) { unlocked([&] { self.runtime.write_trace(); }); },
          "Waits for all work, and writes the config's trace file now.")
      .def("__repr__", [](const RuntimeObject& self) {
        return nb::str("<gantry.Runtime {!r}>").format(to_str(self.runtime.config().to_string()));
      });
  bind_inspection(runtime);
}

}  // namespace gantry::python
