#include "registry/factories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "gantry/c_strings.hpp"
#include "registry/call.hpp"
#include "registry/sized.hpp"

namespace gantry::core {
namespace {

struct RequiredField {
  template <typename Pointer>
  RequiredField(const char* field, Pointer pointer) : name(field), is_set(pointer != nullptr) {}

  const char* name;
  bool is_set;
};

void require_fields(const char* owner, std::initializer_list<RequiredField> fields) {
  for (const RequiredField& field : fields) {
    if (!field.is_set) fail_at({}, fmt::format("its {} lacks '{}'", owner, field.name));
  }
}

// Backend strings and configs must be able to spell it.
void check_backend_name(const std::string& name) {
  if (name.empty() || name == "auto" ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") != std::string::npos) {
    fail_at({}, fmt::format("'{}' cannot name a backend; use a-z, 0-9, '_', '-' and '.'", name));
  }
}

void add_device(Factories& found, const gantry_device_factory& factory) {
  require_fields("device factory", {{"backend", factory.backend},
                                    {"device", factory.device},
                                    {"list", factory.list},
                                    {"open", factory.open}});
  check_backend_name(factory.backend);
  const auto device = read_sized(factory.device);
  require_fields("device table", {{"queue", device.queue},
                                  {"target", device.target},
                                  {"allocate", device.allocate},
                                  {"deallocate", device.deallocate},
                                  {"create_queue", device.create_queue},
                                  {"load", device.load},
                                  {"unload", device.unload},
                                  {"close", device.close}});
  if (device.prepare != nullptr) {
    require_fields("device table", {{"replay", device.replay}, {"discard", device.discard}});
  }
  const auto queue = read_sized(device.queue);
  require_fields("queue table", {{"submit", queue.submit},
                                 {"finish", queue.finish},
                                 {"mark", queue.mark},
                                 {"check_mark", queue.check_mark},
                                 {"seconds_between", queue.seconds_between},
                                 {"destroy_mark", queue.destroy_mark},
                                 {"destroy", queue.destroy}});
  found.backends.push_back(
      {.name = factory.backend,
       .schema = OptionSchema(fmt::format("backend '{}'", factory.backend), nullptr, 0),
       .factory = factory,
       .device = device,
       .queue = queue});
}

void add_frontend(Factories& found, const gantry_frontend_factory& factory) {
  require_fields("front end", {{"language", factory.language},
                               {"format", factory.format},
                               {"translate", factory.translate}});
  found.frontends.push_back(factory);
}

void add_pass(Factories& found, const gantry_pass_factory& factory) {
  require_fields("pass",
                 {{"name", factory.name}, {"format", factory.format}, {"run", factory.run}});
  found.passes.push_back(factory);
}

void add_compiler(Factories& found, const gantry_compiler_factory& factory) {
  require_fields(
      "compiler",
      {{"backend", factory.backend}, {"format", factory.format}, {"compile", factory.compile}});
  found.compilers.push_back(factory);
}

void add_operation(Factories& found, gantry_operation_factory factory) {
  require_fields("operation", {{"name", factory.name},
                               {"operand_names", factory.operand_names},
                               {"answer", factory.answer}});
  if (!factory.help) factory.help = "";
  factory.output_count = std::max(factory.output_count, 1U);
  found.operations.push_back({.schema = OptionSchema(fmt::format("operation '{}'", factory.name),
                                                     factory.options, factory.option_count),
                              .operand_names = detail::read_names(factory.operand_names),
                              .factory = factory});
}

void add_fusion(Factories& found, const gantry_fusion_factory& factory) {
  require_fields("fusion", {{"format", factory.format}, {"fuse", factory.fuse}});
  found.fusions.push_back(factory);
}

void attach_config(Factories& found, const gantry_config_factory& config) {
  require_fields("config factory", {{"backend", config.backend}});
  const auto backend = std::ranges::find(found.backends, config.backend, &Backend::name);
  if (backend == found.backends.end()) {
    fail_at({}, fmt::format("it has a config but no device for backend '{}'", config.backend));
  }
  backend->help = config.help ? config.help : "";
  backend->aliases = detail::read_names(config.aliases);
  std::ranges::for_each(backend->aliases, check_backend_name);
  backend->schema = OptionSchema(fmt::format("backend '{}'", config.backend), config.options,
                                 config.option_count);
}

// What a plugin passed to its registrar. It is checked afterwards, so that no exception has to
// cross the plugin's frames.
struct Registrations {
  std::vector<gantry_config_factory> configs;
  std::vector<gantry_device_factory> devices;
  std::vector<gantry_frontend_factory> frontends;
  std::vector<gantry_pass_factory> passes;
  std::vector<gantry_compiler_factory> compilers;
  std::vector<gantry_operation_factory> operations;
  std::vector<gantry_fusion_factory> fusions;
  DeferredFailure failure;
};

template <auto kList, typename Factory>
void record_factory(void* context, const Factory* factory) noexcept {
  auto& given = *static_cast<Registrations*>(context);
  given.failure.catch_from(
      [&] { (given.*kList).push_back(factory ? read_sized(factory) : Factory{}); });
}

}  // namespace

Factories collect_factories(const gantry_plugin& plugin) {
  Registrations given;
  const gantry_registrar registrar{.struct_size = sizeof(gantry_registrar),
                                   .context = &given,
                                   .add_config = record_factory<&Registrations::configs>,
                                   .add_device = record_factory<&Registrations::devices>,
                                   .add_frontend = record_factory<&Registrations::frontends>,
                                   .add_pass = record_factory<&Registrations::passes>,
                                   .add_compiler = record_factory<&Registrations::compilers>,
                                   .add_operation = record_factory<&Registrations::operations>,
                                   .add_fusion = record_factory<&Registrations::fusions>};
  call_plugin(plugin.register_factories, &registrar);
  given.failure.rethrow();

  Factories found;
  for (const auto& factory : given.devices) add_device(found, factory);
  for (const auto& factory : given.configs) attach_config(found, factory);
  for (const auto& factory : given.frontends) add_frontend(found, factory);
  for (const auto& factory : given.passes) add_pass(found, factory);
  for (const auto& factory : given.compilers) add_compiler(found, factory);
  for (const auto& factory : given.operations) add_operation(found, factory);
  for (const auto& factory : given.fusions) add_fusion(found, factory);
  for (Backend& backend : found.backends) backend.plugin = plugin.name;
  for (Operation& version : found.operations) {
    version.plugin = plugin.name;
    version.name = version.factory.version ? version.factory.version : plugin.name;
  }
  return found;
}

}  // namespace gantry::core
