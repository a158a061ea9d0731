// A plugin, with one operation, that takes its file's name, so that each copy is another plugin.
#include <dlfcn.h>

#include <cstring>

#include "gantry/plugin.h"

namespace {

const char* file_name() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(file_name), &library);
  return std::strrchr(library.dli_fname, '/') + 1;
}

gantry_status decline(void* /*self*/, const gantry_operation_request* /*request*/,
                      const gantry_answer_sink* /*answer*/, const gantry_sink* /*error*/) {
  return GANTRY_ERROR_UNSUPPORTED;
}

gantry_status register_operation(const gantry_registrar* registrar, const gantry_sink* /*error*/) {
  static constexpr const char* kOperands[] = {"out", nullptr};
  static const gantry_operation_factory factory{.struct_size = sizeof factory,
                                                .name = file_name(),
                                                .operand_names = kOperands,
                                                .answer = decline};
  registrar->add_operation(registrar->context, &factory);
  return GANTRY_OK;
}

}  // namespace

const gantry_plugin* gantry_plugin_entry() {
  static const gantry_plugin plugin{GANTRY_ABI_MAJOR, sizeof plugin, file_name(), "1",
                                    register_operation};
  return &plugin;
}
