// Front ends, passes and compilers. gantry/plugin/compiler.h has the contracts.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/plugin/compiler.h"
#include "gantry/sdk/ahead_of_time.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::sdk {

class ProgramOutput {
 public:
  explicit ProgramOutput(const gantry_program_sink& sink) : sink_(sink) {}

  // `ir` is a string, a vector or a span. The runtime copies both arguments.
  template <typename Container>
  void program(const Container& ir, const gantry_manifest& manifest) const {
    sink_.program(sink_.context, bytes_of(ir), &manifest);
  }
  void warning(const std::string& message) const { sink_.warning(sink_.context, message.c_str()); }
  void dependency(const std::string& path, gantry_file_state state,
                  std::string_view contents = {}) const {
    if (sink_.struct_size > offsetof(gantry_program_sink, dependency) && sink_.dependency) {
      sink_.dependency(sink_.context, path.c_str(), state, bytes_of(contents));
    }
  }

 private:
  const gantry_program_sink& sink_;
};

struct FrontendDescription {
  const char* language = nullptr;
  std::vector<const char*> file_extensions = {};  // Such as ".cl".
  const char* format = GANTRY_FORMAT_IR;
  bool is_cacheable = false;
};

// May also have `std::string print(std::string_view ir)`.
template <typename T>
concept Frontend = requires(T& frontend, const gantry_source& source, ProgramOutput output) {
  { frontend.describe() } -> std::same_as<FrontendDescription>;
  frontend.translate(source, output);
};

struct PassDescription {
  const char* name = nullptr;
  std::int32_t order = 0;  // Lower runs first.
  const char* format = GANTRY_FORMAT_IR;
};

template <typename T>
concept Pass = requires(T& pass, std::string_view ir, const gantry_manifest& manifest,
                        const gantry_build_options& options, ProgramOutput output) {
  { pass.describe() } -> std::same_as<PassDescription>;
  pass.run(ir, manifest, options, output);
};

struct CompilerDescription {
  const char* backend = nullptr;
  const char* format = GANTRY_FORMAT_IR;
  bool is_cacheable = false;
  // As in gantry_ahead_of_time_table; see gantry/sdk/ahead_of_time.hpp.
  std::vector<const char*> architectures = {};
  std::vector<const char*> tokens = {};
  std::vector<const char*> kinds = {};
};

// `compile` returns the code as a string or a vector. A compiler that makes use of facts also has
// `std::uint32_t useful_facts(const gantry_kernel_info&) noexcept`.
template <typename T>
concept Compiler = requires(T& compiler, const gantry_compile_request& request) {
  { compiler.describe() } -> std::same_as<CompilerDescription>;
  compiler.compile(request).data();
};

namespace detail {

template <Frontend T>
struct FrontendFactory {
  static gantry_status translate(void* self, const gantry_source* source,
                                 const gantry_program_sink* output, const gantry_sink* error) {
    return guard(error, [&] { as<T>(self).translate(*source, ProgramOutput(*output)); });
  }
  static decltype(gantry_frontend_factory::print) print_if_any() {
    if constexpr (requires { &T::print; }) {
      return [](void* self, gantry_bytes ir, const gantry_sink* text, const gantry_sink* error) {
        return guard(error, [&] { write(*text, as<T>(self).print(view_of(ir))); });
      };
    }
    return nullptr;
  }

  T frontend;
  FrontendDescription description = frontend.describe();
  std::vector<const char*> extensions = null_terminated(description.file_extensions);
  gantry_frontend_factory table{.struct_size = sizeof(gantry_frontend_factory),
                                .language = description.language,
                                .file_extensions = extensions.data(),
                                .format = description.format,
                                .self = &frontend,
                                .translate = translate,
                                .print = print_if_any(),
                                .is_cacheable = description.is_cacheable};
};

template <Pass T>
struct PassFactory {
  static gantry_status run(void* self, gantry_bytes ir, const gantry_manifest* manifest,
                           const gantry_build_options* options, const gantry_program_sink* output,
                           const gantry_sink* error) {
    return guard(
        error, [&] { as<T>(self).run(view_of(ir), *manifest, *options, ProgramOutput(*output)); });
  }

  T pass;
  PassDescription description = pass.describe();
  gantry_pass_factory table{.struct_size = sizeof(gantry_pass_factory),
                            .order = description.order,
                            .name = description.name,
                            .format = description.format,
                            .self = &pass,
                            .run = run};
};

template <Compiler T>
struct CompilerFactory {
  static uint32_t useful_facts([[maybe_unused]] void* self,
                               [[maybe_unused]] const gantry_kernel_info* kernel) noexcept {
    if constexpr (requires { as<T>(self).useful_facts(*kernel); }) {
      return as<T>(self).useful_facts(*kernel);
    }
    return 0;
  }
  static gantry_status compile(void* self, const gantry_compile_request* request,
                               const gantry_sink* code, const gantry_sink* error) {
    return guard(error, [&] { write(*code, as<T>(self).compile(*request)); });
  }

  CompilerFactory() {
    ahead_of_time.architectures = architectures.data();
    ahead_of_time.tokens = tokens.data();
    ahead_of_time.kinds = kinds.data();
  }

  T compiler;
  CompilerDescription description = compiler.describe();
  std::vector<const char*> architectures = null_terminated(description.architectures);
  std::vector<const char*> tokens = null_terminated(description.tokens);
  std::vector<const char*> kinds = null_terminated(description.kinds);
  gantry_ahead_of_time_table ahead_of_time = ahead_of_time_functions<T>();
  gantry_compiler_factory table{.struct_size = sizeof(gantry_compiler_factory),
                                .backend = description.backend,
                                .format = description.format,
                                .self = &compiler,
                                .useful_facts = useful_facts,
                                .compile = compile,
                                .ahead_of_time = ahead_of_time.resolve ? &ahead_of_time : nullptr,
                                .is_cacheable = description.is_cacheable};
};

}  // namespace detail
}  // namespace gantry::sdk
