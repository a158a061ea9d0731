// C++ functions as kernels; see gantry/c/function.h and Device::build_function.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "gantry/c/function.h"
#include "gantry/dtype.hpp"
#include "gantry/names.hpp"
#include "gantry/program.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry {

using WorkGroup = gantry_work_group;

// A parameter that takes a `Local` argument: memory of the work-group's own.
template <typename T>
struct LocalPointer {
  T* data;
};

namespace detail {

template <typename T>
gantry_parameter describe_parameter(gantry_parameter_kind kind, std::uint32_t access) {
  gantry_parameter parameter{};
  parameter.struct_size = sizeof parameter;
  parameter.kind = kind;
  parameter.access = access;
  if constexpr (!std::is_void_v<T>) {
    parameter.dtype = scalar_of(dtype_of<T>());
    parameter.vector_width = parameter.dtype == dtype_of<T>() ? 1 : 2;
    parameter.size = sizeof(T);
    parameter.alignment = alignof(T);
  }
  return parameter;
}

// How a parameter of a C++ type is described, and how its argument is read.
template <typename T>
struct ParameterOf {
  static gantry_parameter describe() {
    return describe_parameter<T>(GANTRY_PARAMETER_VALUE, GANTRY_ACCESS_READ);
  }
  static T read(const void* address) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), address, sizeof(T));
    return std::bit_cast<T>(bytes);
  }
};

template <typename T>
struct ParameterOf<T*> {
  static gantry_parameter describe() {
    const std::uint32_t writes = std::is_const_v<T> ? 0 : GANTRY_ACCESS_WRITE;
    return describe_parameter<T>(GANTRY_PARAMETER_GLOBAL, GANTRY_ACCESS_READ | writes);
  }
  static T* read(void* address) { return static_cast<T*>(address); }
};

template <typename T>
struct ParameterOf<LocalPointer<T>> {
  static gantry_parameter describe() {
    return describe_parameter<T>(GANTRY_PARAMETER_LOCAL, GANTRY_ACCESS_READ | GANTRY_ACCESS_WRITE);
  }
  static LocalPointer<T> read(void* address) { return {static_cast<T*>(address)}; }
};

template <typename Function, typename Signature = decltype(std::function{std::declval<Function>()})>
struct HostKernel;

template <typename Function, typename... Parameters>
struct HostKernel<Function, std::function<void(const WorkGroup&, Parameters...)>> {
  static Kernel build(gantry_device* device, const std::string& name, Function function) {
    const std::array<gantry_parameter, sizeof...(Parameters)> parameters{
        ParameterOf<std::remove_cvref_t<Parameters>>::describe()...};
    std::array<const gantry_parameter*, sizeof...(Parameters)> pointers{};
    for (std::size_t i = 0; const gantry_parameter& parameter : parameters)
      pointers[i++] = &parameter;
    gantry_kernel_info info{};
    info.struct_size = sizeof info;
    info.name = name.c_str();
    info.parameter_count = sizeof...(Parameters);
    info.parameters = pointers.data();

    auto owned = std::make_unique<Function>(std::move(function));
    Kernel kernel = make<Kernel>(gantry_device_build_function, device, &info,
                                 gantry_host_function{call, owned.get()},
                                 gantry_release{sdk::detail::destroy<Function>, owned.get()});
    std::ignore = owned.release();
    return kernel;
  }

  static gantry_status call(void* function, void* const* arguments, const WorkGroup* group,
                            const gantry_sink* error) {
    return sdk::guard(error, [&] {
      apply(*static_cast<const Function*>(function), *group, arguments,
            std::index_sequence_for<Parameters...>{});
    });
  }

  template <std::size_t... Index>
  static void apply(const Function& function, const WorkGroup& group,
                    [[maybe_unused]] void* const* arguments, std::index_sequence<Index...>) {
    function(group, ParameterOf<std::remove_cvref_t<Parameters>>::read(arguments[Index])...);
  }
};

}  // namespace detail
}  // namespace gantry
