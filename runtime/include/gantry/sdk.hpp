// The plugin SDK: generates the tables of gantry/plugin.h from small classes.
//
//   GANTRY_PLUGIN("mine", "1.0", registrar) {
//     registrar.add_backend<MyBackend>();
//     registrar.add_compiler<MyCompiler>();
//   }
//
// Each registered class is default-constructed once for the process, which must touch no driver,
// and is never destroyed, so no driver code runs at exit. Its methods may be called from several
// threads at once. A method fails by throwing; gantry::Error chooses the status.
#pragma once

#include "gantry/plugin.h"
#include "gantry/sdk/backend.hpp"
#include "gantry/sdk/compiler.hpp"
#include "gantry/sdk/fusion.hpp"
#include "gantry/sdk/operation.hpp"

namespace gantry::sdk {

class Registrar {
 public:
  explicit Registrar(const gantry_registrar& host) : host_(host) {}

  template <Backend T>
  void add_backend() const {
    const auto& factory = detail::immortal<detail::BackendFactory<T>>();
    host_.add_config(host_.context, &factory.config);
    host_.add_device(host_.context, &factory.device);
  }
  template <Frontend T>
  void add_frontend() const {
    host_.add_frontend(host_.context, &detail::immortal<detail::FrontendFactory<T>>().table);
  }
  template <Pass T>
  void add_pass() const {
    host_.add_pass(host_.context, &detail::immortal<detail::PassFactory<T>>().table);
  }
  template <Compiler T>
  void add_compiler() const {
    host_.add_compiler(host_.context, &detail::immortal<detail::CompilerFactory<T>>().table);
  }
  template <Operation T>
  void add_operation() const {
    host_.add_operation(host_.context, &detail::immortal<detail::OperationFactory<T>>().table);
  }
  template <Fusion T>
  void add_fusion() const {
    host_.add_fusion(host_.context, &detail::immortal<detail::FusionFactory<T>>().table);
  }

 private:
  const gantry_registrar& host_;
};

namespace detail {

template <void (*kRegister)(const Registrar&)>
gantry_status register_factories(const gantry_registrar* host, const gantry_sink* error) {
  return guard(error, [&] { kRegister(Registrar(*host)); });
}

}  // namespace detail
}  // namespace gantry::sdk

// Defines the entry point. Use it once, outside any namespace, and follow it with a function body
// in which `registrar` is a gantry::sdk::Registrar.
// NOLINTBEGIN(bugprone-macro-parentheses): `registrar` is a parameter's name.
#define GANTRY_PLUGIN(name, version, registrar)                             \
  static void gantry_register_plugin(const ::gantry::sdk::Registrar&);      \
  const gantry_plugin* gantry_plugin_entry(void) {                          \
    static constexpr gantry_plugin kPlugin{                                 \
        GANTRY_ABI_MAJOR, sizeof(gantry_plugin), name, version,             \
        ::gantry::sdk::detail::register_factories<gantry_register_plugin>}; \
    return &kPlugin;                                                        \
  }                                                                         \
  static void gantry_register_plugin(const ::gantry::sdk::Registrar& registrar)
// NOLINTEND(bugprone-macro-parentheses)
