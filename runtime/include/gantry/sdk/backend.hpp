// A backend: its name and options, and how its devices are listed and opened.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gantry/sdk/device.hpp"
#include "gantry/sdk/extensions.hpp"
#include "gantry/sdk/log.hpp"
#include "gantry/sdk/options.hpp"

namespace gantry::sdk {

struct BackendDescription {
  const char* name = nullptr;  // Lower case.
  const char* help = "";
  std::int32_t priority = 0;  // `auto` asks backends with a higher one first.
  std::vector<const char*> aliases = {};
  std::vector<Option> options = {};
};

// May also have `const void* extension(std::string_view name) noexcept`, for tables of its own,
// and what gantry/sdk/extensions.hpp and gantry/sdk/log.hpp list.
template <typename T>
concept Backend = requires(T& backend, Options options, DeviceList devices, std::uint32_t id) {
  { backend.describe() } -> std::same_as<BackendDescription>;
  backend.list(options, devices);
  requires Device<Owned<decltype(backend.open(options, id))>>;
};

namespace detail {

template <Backend T>
struct BackendFactory {
  using D = Owned<decltype(std::declval<T&>().open(std::declval<Options&>(), 0U))>;

  static gantry_status list(void* self, gantry_option_values options,
                            const gantry_device_sink* devices, const gantry_sink* error) {
    return guard(error, [&] { as<T>(self).list(Options(options), DeviceList(*devices)); });
  }
  static gantry_status open(void* self, gantry_option_values options, uint32_t id, void** opened,
                            const gantry_sink* error) {
    return guard(error, [&] { *opened = as<T>(self).open(Options(options), id).release(); });
  }
  static const void* extension([[maybe_unused]] void* self, const char* name) noexcept {
    if (const void* table = standard_extension<T, D>(name)) return table;
    if (std::string_view(name) == GANTRY_EXTENSION_LOG) return log_table_if_any<D>();
    if constexpr (requires { as<T>(self).extension(name); }) return as<T>(self).extension(name);
    return nullptr;
  }

  T backend;
  BackendDescription description = backend.describe();
  std::vector<const char*> aliases = null_terminated(description.aliases);
  std::vector<const gantry_option*> schema = declarations(description.options);
  gantry_config_factory config{.struct_size = sizeof(gantry_config_factory),
                               .backend = description.name,
                               .help = description.help,
                               .aliases = aliases.data(),
                               .option_count = static_cast<uint32_t>(schema.size()),
                               .options = schema.data()};
  gantry_device_factory device{.struct_size = sizeof(gantry_device_factory),
                               .priority = description.priority,
                               .backend = description.name,
                               .self = &backend,
                               .device = &DeviceTable<D>::kTable,
                               .list = list,
                               .open = open,
                               .extension = extension};
};

}  // namespace detail
}  // namespace gantry::sdk
