// A program that the driver has built for one device.
#pragma once

#include <string>
#include <string_view>

#include "context.hpp"

namespace gantry::opencl {

class Program {
 public:
  // These two throw GANTRY_ERROR_COMPILE with the driver's messages, under the heading `name`.
  static Program from_source(const Context& context, std::string_view source,
                             const std::string& options, std::string_view name);
  static Program from_binary(const Context& context, std::string_view binary,
                             std::string_view name);

  cl_program handle() const { return handle_.get(); }
  std::string log() const;
  std::string binary() const;  // Empty if the driver has none.
  Owned<cl_kernel> create_kernel(const std::string& name) const;

 private:
  Program(const Context& context, Owned<cl_program> handle, const char* options,
          std::string_view name);

  const Context& context_;
  Owned<cl_program> handle_;
};

}  // namespace gantry::opencl
