// gantry/c/inspect.h.
#include "gantry/c/inspect.h"

#include <algorithm>

#include "api/boundary.hpp"
#include "api/config.hpp"
#include "api/lists.hpp"
#include "config/backend_string.hpp"
#include "config/check.hpp"
#include "runtime.hpp"

using namespace gantry::core;

namespace {

// Runs `body` with the runtime and a function that hands one entry to the caller.
template <typename Entry, typename Body>
gantry_error* deliver(const gantry_runtime* runtime, void (*visit)(void*, const Entry*),
                      void* context, Body body) {
  return guard([&] {
    required(visit, "the visitor");
    body(static_cast<const Runtime&>(required(runtime, "the runtime")).setup(),
         [&](const Entry& entry) { visit(context, &entry); });
  });
}

}  // namespace

gantry_error* gantry_runtime_config(const gantry_runtime* runtime, gantry_config** config) {
  return guard(config, [&] {
    const Setup& setup = static_cast<const Runtime&>(required(runtime, "the runtime")).setup();
    return new gantry_config{{.file = Settings{}, .calls = setup.settings()}};
  });
}

gantry_error* gantry_runtime_notes(const gantry_runtime* runtime, void (*visit)(void*, const char*),
                                   void* context) {
  return deliver(runtime, visit, context, [](const Setup& setup, auto emit) {
    for (const std::string& note : setup.notes()) emit(*note.c_str());
  });
}

gantry_error* gantry_runtime_plugins(const gantry_runtime* runtime,
                                     void (*visit)(void*, const gantry_plugin_report*),
                                     void* context) {
  return deliver(runtime, visit, context, [](const Setup& setup, auto emit) {
    for (const PluginRecord& plugin : setup.registry().plugins()) {
      emit({.struct_size = sizeof(gantry_plugin_report),
            .status = plugin.status,
            .path = plugin.path.c_str(),
            .name = plugin.name.c_str(),
            .version = plugin.version.c_str(),
            .reason = plugin.reason.c_str(),
            .hides = name_list(plugin.hides).data()});
    }
  });
}

size_t gantry_runtime_backend_count(const gantry_runtime* runtime) {
  return runtime ? static_cast<const Runtime*>(runtime)->setup().registry().backends().size() : 0;
}

gantry_error* gantry_runtime_backends(const gantry_runtime* runtime,
                                      void (*visit)(void*, const gantry_backend_report*),
                                      void* context) {
  return deliver(runtime, visit, context, [](const Setup& setup, auto emit) {
    const auto names = setup.settings().backend.value_or(std::vector<std::string>{});
    for (const Backend& backend : setup.registry().backends()) {
      emit({.struct_size = sizeof(gantry_backend_report),
            .priority = backend.factory.priority,
            .name = backend.name.c_str(),
            .plugin = backend.plugin.c_str(),
            .help = backend.help.c_str(),
            .aliases = name_list(backend.aliases).data(),
            .options = address_list(backend.schema.options()).data(),
            .is_requested = names.empty() || std::ranges::count(names, backend.name) != 0});
    }
  });
}

gantry_error* gantry_runtime_operations(const gantry_runtime* runtime,
                                        void (*visit)(void*, const gantry_operation_report*),
                                        void* context) {
  return deliver(runtime, visit, context, [](const Setup& setup, auto emit) {
    for (const Operation& operation : setup.registry().operations()) {
      const gantry_operation_factory& factory = operation.factory;
      emit({.struct_size = sizeof(gantry_operation_report),
            .priority = factory.priority,
            .name = factory.name,
            .plugin = operation.plugin.c_str(),
            .help = factory.help,
            .backend = factory.backend ? factory.backend : "",
            .operands = factory.operand_names,
            .options = address_list(operation.schema.options()).data(),
            .version = operation.name.c_str(),
            .output_count = factory.output_count});
    }
  });
}

gantry_error* gantry_runtime_list_devices(const gantry_runtime* runtime, const char* backend,
                                          void (*visit)(void*, const gantry_device_info*),
                                          void* context) {
  return deliver(runtime, visit, context, [&](const Setup& setup, auto emit) {
    const Backend& installed =
        setup.registry().backend(only_backend(required_text(backend, "the backend")));
    const OptionValues options =
        options_of(installed, setup.settings_with(backend), setup.registry());
    for (const gantry::DeviceInfo& device : list_devices(installed, options)) emit(*device);
  });
}

bool gantry_runtime_is_usable(gantry_runtime* runtime, const char* backend) {
  const LogDeferral deferral;
  try {
    return runtime && backend && static_cast<Runtime*>(runtime)->choose(backend).chosen;
  } catch (...) {
    return false;
  }
}

gantry_error* gantry_runtime_choose(gantry_runtime* runtime, const char* backend,
                                    void (*visit)(void*, const gantry_verdict*), void* context) {
  return deliver(runtime, visit, context, [&](const Setup&, auto emit) {
    const Choice choice = static_cast<Runtime*>(runtime)->choose(backend ? backend : "");
    if (const auto& chosen = choice.chosen) {
      emit({sizeof(gantry_verdict), true, chosen->backend->name.c_str(), &*chosen->info, ""});
    }
    for (const PassedOver& passed : choice.passed_over) {
      emit({sizeof(gantry_verdict), false, passed.backend.c_str(),
            passed.device ? &**passed.device : nullptr, passed.reason.c_str()});
    }
  });
}
