// Config. gantry/_schemas.py derives a class from it for each backend.
#include "bindings.hpp"

namespace gantry::python {
namespace {

using ConfigSelf = As<"typing.Self">;
using LogReceiver = As<"collections.abc.Callable[[gantry.LogLevel, str], object] | logging.Logger">;

ConfigSelf chained(Self<Config> self) { return nb::borrow(self.h); }

ConfigSelf set_log(Self<Config> self, const LogReceiver& receiver,
                   const As<"gantry.LogLevel | str">& level) {
  static constinit const Import adapt{"gantry._logs", "receiver_for"};
  if (receiver.is_none()) {
    check(gantry_config_set_log(const_cast<gantry_config*>(self.p->handle()), nullptr, {}));
    return chained(self);
  }
  self.p->set_log(
      enum_from(kLogLevelNames, level, "log level"),
      [lent = lend(adapt(receiver))](gantry_log_level of_message, std::string_view message) {
        post_call(lent, [of_message, text = std::string(message)] {
          return nb::make_tuple(enum_member("LogLevel", name_of(of_message)), to_str(text));
        });
      });
  return chained(self);
}

void bind_config_setters(nb::class_<Config>& config) {
  config
      .def(
          "set_backend",
          [](Self<Config> self, const nb::str& text) {
            self.p->set_backend(text_from(text));
            return chained(self);
          },
          "text"_a, "Sets the backends and options that a backend string names.")
      .def(
          "set_yaml",
          [](Self<Config> self, const nb::str& text) {
            self.p->set_yaml(text_from(text));
            return chained(self);
          },
          "text"_a, "Sets the keys that YAML text names, such as 'memory: {step_size: 4KiB}'.")
      .def(
          "set_plugin_dirs",
          [](Self<Config> self, const PathsLike& folders) {
            self.p->set_plugin_dirs(texts_from(folders, path_from));
            return chained(self);
          },
          "folders"_a, "Sets the plugin folders. 'default' stands for the package's own.")
      .def(
          "set_use_environment",
          [](Self<Config> self, bool use) {
            self.p->set_use_environment(use);
            return chained(self);
          },
          "use"_a, "If false, GANTRY_BACKEND and GANTRY_CONFIG are ignored.")
      .def(
          "set_trace",
          [](Self<Config> self, const PathLike& path) {
            self.p->set_trace(path.is_none() ? "" : path_from(path));
            return chained(self);
          },
          "path"_a.none(), "Has a trace for Perfetto written to the file. None turns that off.")
      .def("set_log", set_log, "receiver"_a.none(), "level"_a = "info",
           "Sends messages of `level` or above to a logging.Logger, or to `receiver(level, "
           "message)`.\n\n"
           "Each is delivered when a call of Gantry's next returns.")
      .def(
          "set",
          [](Self<Config> self, const nb::str& backend, const nb::str& option, nb::handle value) {
            self.p->set(text_from(backend), text_from(option), setting_from(value));
            return chained(self);
          },
          "backend"_a, "option"_a, "value"_a,
          "Sets a backend's option. The value is checked at once if the backend is installed.");
}

}  // namespace

void bind_config(nb::module_& module) {
  nb::class_<Config> config(module, "Config",
                            "Which backends to try, their options, and where plugins are.\n\n"
                            "The methods that change it return it.");
  config.def(nb::init<>(), "A config that sets nothing.")
      .def(nb::init<const Config&>(), "other"_a, "A copy.")
      .def_static(
          "from_file", [](const PathLike& path) { return Config::from_file(path_from(path)); },
          "path"_a, "Reads a YAML file.")
      .def_static(
          "from_yaml", [](const nb::str& text) { return Config::from_yaml(text_from(text)); },
          "text"_a, "Reads YAML, whose relative paths start at the working directory.")
      .def_static(
          "from_string", [](const nb::str& text) { return Config::from_string(text_from(text)); },
          "text"_a, "Reads a backend string, such as 'cpu:num_threads=2', or a YAML map in braces.")
      .def_static(
          "for_backend",
          [](const nb::str& backend) { return Config::for_backend(text_from(backend)); },
          "backend"_a, "Picks one of the package's backends, with every option set to its default.")
      .def(
          "get",
          [](const Config& self, const nb::str& backend, const nb::str& option) {
            return to_str(self.get_text(text_from(backend), text_from(option)));
          },
          "backend"_a, "option"_a,
          "An option's value or else its default, as a file would spell it.")
      .def(
          "validate", [](const Config& self) { self.validate(); },
          "Fails as making a runtime with this config would.")
      .def(
          "to_yaml", [](const Config& self) { return to_str(self.to_yaml()); },
          "The keys that it sets, as from_yaml reads them.")
      .def(
          "to_string", [](const Config& self) { return to_str(self.to_string()); },
          "The same on one line, as from_string reads it.")
      .def("__str__", [](const Config& self) { return to_str(self.to_string()); })
      .def("__repr__",
           [](const Config& self) {
             return nb::str("gantry.Config.from_string({!r})").format(to_str(self.to_string()));
           })
      .def(
          "__eq__",
          [](const Config& self, nb::handle other) {
            return nb::isinstance<Config>(other) && self == nb::cast<const Config&>(other);
          },
          nb::arg().none())
      .def("__copy__", [](const Config& self) { return self; })
      .def(
          "__deepcopy__", [](nb::handle self, const As<"object">&) -> As<"typing.Self"> {
            return self.attr("__copy__")();
          })
      .def("__reduce__", [](const Config& self) {
        static constinit const Import unpickle{"gantry._schemas", "config_from_yaml"};
        return nb::make_tuple(unpickle.get(), nb::make_tuple(to_str(self.to_yaml())));
      });
  bind_config_setters(config);
}

}  // namespace gantry::python
