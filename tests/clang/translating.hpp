// Short ways to take a source through the front end.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/repeated.hpp"
#include "gantry/frontend/translate.hpp"

namespace gantry::frontend::test {

struct Build {
  std::string name = "test.cl";
  std::vector<const char*> defines;
  std::vector<const char*> include_dirs;
  std::vector<const char*> flags;
  std::uint64_t features = ~std::uint64_t{0};
};

// Also verifies the module. The device is called "Tiny".
Translation translated(std::string_view source, const Build& build = {});

// The message that translating fails with, or "no error".
std::string error_of(std::string_view source, const Build& build = {});

// The kernel `k` as a backend with only the core built-ins gets it.
ir::Module prepared(std::string_view source, const Build& build = {});

// Runs a prepared kernel as one work-item, with the reference interpreter.
void interpret_bytes(const ir::Module& kernel,
                     std::initializer_list<std::span<const std::byte>> values,
                     std::span<std::byte> buffer);

// The kernel takes `buffer`, and then `values`.
template <typename T, std::size_t N, typename... Values>
void interpret(const ir::Module& kernel, std::span<T, N> buffer, const Values&... values) {
  interpret_bytes(kernel, {std::as_bytes(std::span(&values, 1))...},
                  std::as_writable_bytes(buffer));
}

// In all of the module's functions.
std::size_t count_of(const ir::Module& module, ir::Op op);

using gantry::test::repeated;

}  // namespace gantry::frontend::test
