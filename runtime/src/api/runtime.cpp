// gantry/c/handles.h and gantry/c/runtime.h.
#include "gantry/c/runtime.h"

#include "api/config.hpp"
#include "api/objects.hpp"

using namespace gantry::core;

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a parameter's name.
#define GANTRY_DEFINE_COUNTING(type)                  \
  void gantry_##type##_retain(gantry_##type* type) {  \
    if ((type) != nullptr) object(type).retain();     \
  }                                                   \
  void gantry_##type##_release(gantry_##type* type) { \
    if ((type) != nullptr) object(type).release();    \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_DEFINE_COUNTING(runtime)
GANTRY_DEFINE_COUNTING(device)
GANTRY_DEFINE_COUNTING(buffer)
GANTRY_DEFINE_COUNTING(stream)
GANTRY_DEFINE_COUNTING(event)
GANTRY_DEFINE_COUNTING(program)
GANTRY_DEFINE_COUNTING(kernel)

gantry_error* gantry_runtime_create(const gantry_config* config, gantry_runtime** runtime) {
  return guard(runtime, [&] {
    return Ref<Runtime>::make(config != nullptr ? *config : gantry_config{}).leak();
  });
}

gantry_error* gantry_runtime_device(gantry_runtime* runtime, const char* backend,
                                    gantry_device** device) {
  return guard(device,
               [&] { return object(runtime).device(backend != nullptr ? backend : "").leak(); });
}

gantry_error* gantry_runtime_set_default_device(gantry_runtime* runtime, gantry_device* device) {
  return guard([&] { object(runtime).set_default(object(device)); });
}

gantry_error* gantry_runtime_remove_device(gantry_runtime* runtime, gantry_device* device) {
  return guard([&] { object(runtime).remove(object(device)); });
}

gantry_error* gantry_runtime_write_trace(gantry_runtime* runtime) {
  return guard([&] { object(runtime).write_trace(); });
}
