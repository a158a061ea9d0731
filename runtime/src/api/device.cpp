// gantry/c/device.h.
#include "gantry/c/device.h"

#include "api/objects.hpp"
#include "device/describe.hpp"

using namespace gantry::core;

const char* gantry_device_backend(const gantry_device* device) {
  return property(device, "", [](Device& d) { return d.driver().backend().name.c_str(); });
}

const gantry_device_info* gantry_device_get_info(const gantry_device* device) {
  static constexpr gantry_device_info kNone{.struct_size = sizeof kNone, .name = ""};
  return property(device, &kNone, [](Device& d) { return &d.driver().info(); });
}

bool gantry_device_supports(const gantry_device* device, gantry_feature feature) {
  return (gantry_device_get_info(device)->features & feature) == feature;
}

gantry_error* gantry_device_describe(const gantry_device* device, bool verbose,
                                     const gantry_sink* text) {
  return guard_text(text, [&] {
    return describe_device(object(const_cast<gantry_device*>(device)).driver(), verbose);
  });
}

gantry_error* gantry_device_synchronize(gantry_device* device) {
  return guard([&] { object(device).synchronize(); });
}

gantry_error* gantry_device_reset(gantry_device* device) {
  return guard([&] { object(device).reset(); });
}

gantry_memory_statistics gantry_device_memory_statistics(const gantry_device* device,
                                                         gantry_memory_kind kind) {
  return property(device, gantry_memory_statistics{},
                  [&](Device& d) { return d.pool().statistics(kind); });
}

gantry_error* gantry_device_memory_report(const gantry_device* device, const gantry_sink* text) {
  return guard_text(text,
                    [&] { return object(const_cast<gantry_device*>(device)).pool().report(); });
}

gantry_error* gantry_device_collect(gantry_device* device) {
  return guard([&] { object(device).pool().collect(); });
}

gantry_error* gantry_device_redirect_printf(gantry_device* device, const gantry_sink* text) {
  return guard([&] {
    object(device).printer().redirect(text != nullptr && text->write != nullptr ? text : nullptr);
  });
}

uint64_t gantry_device_step_size(const gantry_device* device) {
  return property(device, uint64_t{0}, [](Device& d) { return d.pool().step_size(); });
}

gantry_error* gantry_device_set_step_size(gantry_device* device, uint64_t bytes) {
  return guard([&] { object(device).pool().set_step_size(bytes); });
}

uint64_t gantry_device_cache_limit(const gantry_device* device) {
  return property(device, uint64_t{0}, [](Device& d) { return d.pool().cache_limit(); });
}

gantry_error* gantry_device_set_cache_limit(gantry_device* device, uint64_t bytes) {
  return guard([&] { object(device).pool().set_cache_limit(bytes); });
}
