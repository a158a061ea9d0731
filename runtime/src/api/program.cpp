// gantry/c/program.h and gantry/c/function.h.
#include "gantry/c/program.h"

#include <memory>

#include "api/objects.hpp"
#include "gantry/c/function.h"

using namespace gantry::core;

gantry_error* gantry_device_build(gantry_device* device, const gantry_program_source* source,
                                  gantry_program** program) {
  return guard(program, [&] {
    Device& target = object(device);
    Translation translation =
        translate(target.setup(), target.driver(), read_sized(&required(source, "the source")));
    return Ref<Program>::make(target,
                              std::make_unique<Module>(target.driver(), std::move(translation)))
        .leak();
  });
}

gantry_error* gantry_device_build_function(gantry_device* device, const gantry_kernel_info* info,
                                           gantry_host_function function, gantry_release release,
                                           gantry_kernel** kernel) {
  return guard(kernel, [&] {
    Device& target = object(device);
    if (function.call == nullptr) refuse_null("the function");
    const auto program = Ref<Program>::make(
        target, std::make_unique<Module>(target.driver(),
                                         required(info, "the kernel's description"), function));
    auto made = Ref<Kernel>::make(*program, program->module().manifest().kernels[0]->name);
    program->module().loan().accept(release);
    return made.leak();
  });
}

gantry_device* gantry_program_device(const gantry_program* program) {
  return property<Device*>(program, nullptr, [](Program& p) { return &p.device(); });
}

const gantry_manifest* gantry_program_manifest(const gantry_program* program) {
  static constexpr gantry_manifest kNone{.struct_size = sizeof kNone};
  return property(program, &kNone, [](Program& p) { return &p.module().manifest(); });
}

size_t gantry_program_warning_count(const gantry_program* program) {
  return property(program, size_t{0}, [](Program& p) { return p.module().warnings().size(); });
}

const char* gantry_program_warning(const gantry_program* program, size_t index) {
  if (index >= gantry_program_warning_count(program)) return nullptr;
  return static_cast<const Program*>(program)->module().warnings()[index].c_str();
}

gantry_error* gantry_program_kernel(gantry_program* program, const char* name,
                                    gantry_kernel** kernel) {
  return guard(kernel, [&] {
    return Ref<Kernel>::make(object(program), required_text(name, "the kernel's name")).leak();
  });
}

gantry_device* gantry_kernel_device(const gantry_kernel* kernel) {
  return property<Device*>(kernel, nullptr, [](Kernel& k) { return &k.device(); });
}

const gantry_kernel_info* gantry_kernel_get_info(const gantry_kernel* kernel) {
  static constexpr gantry_kernel_info kNone{
      .struct_size = sizeof kNone, .name = "", .location = {.file = ""}};
  return property(kernel, &kNone, [](Kernel& k) { return &k.code().visible; });
}

gantry_error* gantry_kernel_max_group_size(gantry_kernel* kernel, uint32_t* size) {
  return guard(size, [&] { return object(kernel).code().variants.get({}).max_group_size; });
}

gantry_parameter_role gantry_parameter_get_role(const gantry_parameter* parameter) {
  switch (parameter != nullptr ? parameter->kind : GANTRY_PARAMETER_UNKNOWN) {
    case GANTRY_PARAMETER_VALUE: return GANTRY_ROLE_SCALAR;
    case GANTRY_PARAMETER_LOCAL: return GANTRY_ROLE_LOCAL_MEMORY;
    case GANTRY_PARAMETER_UNKNOWN: return GANTRY_ROLE_UNKNOWN;
    default:
      return (parameter->access & GANTRY_ACCESS_WRITE) != 0 ? GANTRY_ROLE_OUTPUT_BUFFER
                                                            : GANTRY_ROLE_INPUT_BUFFER;
  }
}
