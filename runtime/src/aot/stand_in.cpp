#include "aot/stand_in.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "gantry/c_strings.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::core {
namespace {

// What most GPUs have, where a compiler does not say.
constexpr std::uint32_t kUsualMaxGroupSize = 1024;
constexpr std::uint64_t kUsualLocalMemory = std::uint64_t{32} << 10;
constexpr std::uint32_t kUsualGroupSize = 256;
constexpr std::uint64_t kBoundlessMemory = std::uint64_t{1} << 56;

// The handle of the device. It owns the backend that the runtime calls it through.
struct StandIn {
  Backend backend;
  gantry_native_table native;
  std::string target;
};

// The runtime tells queues, marks, allocations and kernels apart by their handles.
gantry_status make_token(void** token, const gantry_sink* error) {
  return sdk::guard(error, [&] { *token = new char; });
}

void drop_token(void* token) { delete static_cast<char*>(token); }

constexpr gantry_queue_table kIdleQueue{
    .struct_size = sizeof kIdleQueue,
    .submit = [](void*, const gantry_command*, size_t, const gantry_sink*) { return GANTRY_OK; },
    .finish = [](void*, const gantry_sink*) { return GANTRY_OK; },
    .mark = [](void*, bool, void** mark,
               const gantry_sink* error) { return make_token(mark, error); },
    .check_mark =
        [](void*, bool, bool* reached, const gantry_sink*) {
          *reached = true;
          return GANTRY_OK;
        },
    .seconds_between =
        [](void*, void*, double* seconds, const gantry_sink*) {
          *seconds = 0;
          return GANTRY_OK;
        },
    .destroy_mark = drop_token,
    .destroy = drop_token};

gantry_status allocate_nothing(void* /*device*/, gantry_memory_kind kind, uint64_t /*size*/,
                               gantry_allocation* allocation, const gantry_sink* error) {
  if (kind == GANTRY_MEMORY_DEVICE) return make_token(&allocation->handle, error);
  sdk::write(*error, std::string_view("a stand-in has no memory that the host can reach"));
  return GANTRY_ERROR_UNSUPPORTED;
}

constexpr gantry_device_table kIdleDevice{
    .struct_size = sizeof kIdleDevice,
    .queue = &kIdleQueue,
    .target = [](void* device) { return static_cast<StandIn*>(device)->target.c_str(); },
    .allocate = allocate_nothing,
    .deallocate = [](void*, void* allocation) { drop_token(allocation); },
    .create_queue = [](void*, void** queue,
                       const gantry_sink* error) { return make_token(queue, error); },
    .load = [](void*, gantry_bytes, const gantry_kernel_info*, gantry_loaded_kernel* kernel,
               const gantry_sink* error) { return make_token(&kernel->handle, error); },
    .unload = [](void*, void* kernel) { drop_token(kernel); },
    .close = [](void* device) { delete static_cast<StandIn*>(device); },
    .traits = GANTRY_TRAIT_ASYNC_TRANSFERS | GANTRY_TRAIT_SURVIVES_FORK};

// It knows the backend's own languages, to refuse them by name.
gantry_native_table refusing_native_table(const Backend& backend) {
  const auto real = extension_or_empty<gantry_native_table>(backend, GANTRY_EXTENSION_NATIVE);
  gantry_native_table table{.struct_size = sizeof table};
  table.languages = real.languages;
  table.language_count = real.language_count;
  table.build = [](void*, const char* language, const gantry_source* source,
                   const gantry_program_sink*, const gantry_sink* error) {
    return sdk::guard(error, [&] {
      throw Error(GANTRY_ERROR_UNSUPPORTED,
                  std::string(source->name) + ": it is in the backend's own language '" + language +
                      "', and only portable programs can be bundled");
    });
  };
  return table;
}

DeviceInfo describe_stand_in(const gantry_compiler_factory& compiler, const CodeTarget& target) {
  const bool is_processor = !detail::read_names(ahead_of_time_of(compiler).architectures).empty();
  const std::uint32_t group =
      target.max_group_size != 0 ? target.max_group_size : kUsualMaxGroupSize;
  const std::string name = "a stand-in for " + target.text;
  return DeviceInfo(
      {.struct_size = sizeof(gantry_device_info),
       .name = name.c_str(),
       .kind = is_processor ? GANTRY_DEVICE_CPU : GANTRY_DEVICE_GPU,
       .compute_major = target.capability / 10,
       .compute_minor = target.capability % 10,
       .compute_units = is_processor ? 16U : 128U,
       .preferred_group_size = std::min(kUsualGroupSize, group),
       .max_group_size = group,
       .max_group_extent = {group, group, is_processor ? group : 64U},
       .features = target.features,
       .local_memory = target.local_memory != 0 ? target.local_memory : kUsualLocalMemory,
       .total_memory = kBoundlessMemory,
       .free_memory = GANTRY_UNKNOWN_SIZE,
       .max_allocation = kBoundlessMemory});
}

}  // namespace

Ref<Device> open_stand_in(const std::shared_ptr<const Setup>& setup,
                          const gantry_compiler_factory& compiler, const CodeTarget& target) {
  const Backend& real = setup->registry().backend(compiler.backend);
  auto stand_in = std::make_unique<StandIn>(real, refusing_native_table(real), target.text);
  Backend& backend = stand_in->backend;
  backend.factory.device = &kIdleDevice;  // Or exit and fork would take it for the real driver.
  backend.device = kIdleDevice;
  backend.queue = kIdleQueue;
  backend.factory.self = stand_in.get();
  backend.factory.extension = [](void* self, const char* name) -> const void* {
    const bool is_native = std::string_view(name) == GANTRY_EXTENSION_NATIVE;
    return is_native ? &static_cast<StandIn*>(self)->native : nullptr;
  };
  const Candidate identity{&backend, backend.schema.resolve(), describe_stand_in(compiler, target)};
  BackendHandle handle(stand_in.release(), identity.backend->device.close);
  return Ref<Device>::make(setup, identity, std::move(handle));
}

}  // namespace gantry::core
