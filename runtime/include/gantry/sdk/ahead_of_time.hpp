// A compiler's ahead-of-time table, generated from whichever of these members it has.
// gantry/plugin/ahead_of_time.h has the contracts.
//
//   std::vector<CodeTarget> resolve(const Tokens&);  // Without this there is no table.
//   std::string host();
//   std::uint32_t fit(std::string_view built, std::string_view device);  // Throwing means 0.
//   std::string emit(const gantry_emit_request&);
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gantry/c_strings.hpp"
#include "gantry/plugin/compiler.h"
#include "gantry/sdk/boundary.hpp"

namespace gantry::sdk {

using Tokens = std::vector<std::string>;

struct CodeTarget {
  std::string text;
  gantry_code_form form = GANTRY_CODE_BINARY;
  std::uint64_t features = 0;
  std::uint32_t capability = 0;
  std::uint32_t max_group_size = 0;
  std::uint64_t local_memory = 0;
};

inline std::span<const gantry_kernel_info* const> kernels_of(const gantry_emit_request& request) {
  return {request.manifest->kernels, request.manifest->kernel_count};
}

inline constexpr gantry_facts kNoFacts{sizeof(gantry_facts), 0, {}, nullptr};

// The request that compiles one of the kernels.
inline gantry_compile_request compile_request(const gantry_emit_request& request,
                                              const gantry_kernel_info& kernel) {
  return {sizeof(gantry_compile_request), request.ir, &kernel, request.target, &kNoFacts};
}

// For a backend whose kernels are files of their own: joins what `emit_kernel` makes of each. Text
// can be joined, but objects cannot.
template <typename EmitKernel>
std::string emit_each(const gantry_emit_request& request, EmitKernel emit_kernel) {
  if (std::string_view(request.kind) == "object" && kernels_of(request).size() != 1) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "this backend's objects hold one kernel each; name the kernel that is wanted");
  }
  std::string file;
  for (const gantry_kernel_info* kernel : kernels_of(request)) {
    if (!file.empty()) file += '\n';
    file += emit_kernel(*kernel);
  }
  return file;
}

namespace detail {

template <typename T>
gantry_ahead_of_time_table ahead_of_time_functions() {
  gantry_ahead_of_time_table table{.struct_size = sizeof table};
  if constexpr (requires { &T::resolve; }) {
    table.resolve = [](void* self, const char* const* tokens,
                       const gantry_code_target_sink* targets, const gantry_sink* error) {
      return guard(error, [&] {
        for (const CodeTarget& it : as<T>(self).resolve(gantry::detail::read_names(tokens))) {
          const gantry_code_target target{sizeof target,  it.form,       it.text.c_str(),
                                          it.features,    it.capability, it.max_group_size,
                                          it.local_memory};
          targets->add(targets->context, &target);
        }
      });
    };
  }
  if constexpr (requires { &T::host; }) {
    table.host = [](void* self, const gantry_sink* tokens, const gantry_sink* error) {
      return guard(error, [&] { write(*tokens, as<T>(self).host()); });
    };
  }
  if constexpr (requires { &T::fit; }) {
    table.fit = [](void* self, const char* built, const char* device) -> std::uint32_t {
      try {
        return as<T>(self).fit(built, device);
      } catch (...) {
        return 0;
      }
    };
  }
  if constexpr (requires { &T::emit; }) {
    table.emit = [](void* self, const gantry_emit_request* request, const gantry_sink* file,
                    const gantry_sink* error) {
      return guard(error, [&] { write(*file, as<T>(self).emit(*request)); });
    };
  }
  return table;
}

}  // namespace detail
}  // namespace gantry::sdk
