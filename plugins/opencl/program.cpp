#include "program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/support/text.hpp"

namespace gantry::opencl {

Program Program::from_source(const Context& context, std::string_view source,
                             const std::string& options, std::string_view name) {
  const Api& api = context.api();
  const char* text = source.data();
  const std::size_t size = source.size();
  return {context,
          create("read the program", api.clReleaseProgram, api.clCreateProgramWithSource,
                 context.handle(), 1, &text, &size),
          options.c_str(), name};
}

// Null options mean those that the binary was built with. Drivers may make anything of "".
Program Program::from_binary(const Context& context, std::string_view binary,
                             std::string_view name) {
  const Api& api = context.api();
  cl_device_id device = context.device();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  return {context,
          create("read the program", api.clReleaseProgram, api.clCreateProgramWithBinary,
                 context.handle(), 1, &device, &size, &bytes, nullptr),
          nullptr, name};
}

Program::Program(const Context& context, Owned<cl_program> handle, const char* options,
                 std::string_view name)
    : context_(context), handle_(std::move(handle)) {
  cl_device_id device = context.device();
  const cl_int status =
      context.api().clBuildProgram(handle_.get(), 1, &device, options, nullptr, nullptr);
  if (status == CL_INVALID_BUILD_OPTIONS) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the OpenCL driver refused the options '{}': {}",
                            options != nullptr ? options : "", log()));
  }
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("the OpenCL driver could not build {}:\n{}", name, log()));
  }
  check(status, "build the program");
}

std::string Program::log() const {
  return std::string(support::trim(query_text(context_.api().clGetProgramBuildInfo, handle(),
                                              context_.device(), CL_PROGRAM_BUILD_LOG)));
}

// An adopted context may have several devices, and the driver answers for all at once.
std::string Program::binary() const {
  auto* const get = context_.api().clGetProgramInfo;
  const auto devices = query_list<cl_device_id>(get, handle(), CL_PROGRAM_DEVICES);
  const auto sizes = query_list<std::size_t>(get, handle(), CL_PROGRAM_BINARY_SIZES);
  std::vector<std::string> binaries(sizes.size());
  std::vector<char*> destinations;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    binaries[i].resize(sizes[i]);
    destinations.push_back(binaries[i].data());
  }
  check(get(handle(), CL_PROGRAM_BINARIES, destinations.size() * sizeof(char*), destinations.data(),
            nullptr),
        "give the program's binary");
  return binaries.at(std::ranges::find(devices, context_.device()) - devices.begin());
}

Owned<cl_kernel> Program::create_kernel(const std::string& name) const {
  const Api& api = context_.api();
  return create("find the kernel", api.clReleaseKernel, api.clCreateKernel, handle(), name.c_str());
}

}  // namespace gantry::opencl
