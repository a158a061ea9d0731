#include "options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "gantry/error.hpp"

namespace gantry::frontend {
namespace {

// These change how the source is read.
constexpr std::array kClangFlags = {
    "-w",
    "-Werror",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-single-precision-constant",
    "-ffp-contract=off",
};

// These ask for what Gantry does anyway, or permit what it need not do.
constexpr std::array kSatisfiedFlags = {
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-opt-disable",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-cl-strict-aliasing",
    "-cl-unsafe-math-optimizations",
};

[[noreturn]] void reject_option(const std::string& message) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, message);
}

bool is_identifier(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, [&](char c) {
    return c == '_' || is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
}

void add_define(Options& options, std::string_view define) {
  if (!is_identifier(define.substr(0, define.find_first_of("=(")))) {
    reject_option(fmt::format("define '{}' must have the form NAME or NAME=VALUE", define));
  }
  if (define.find_first_of("\r\n") != std::string_view::npos) {
    reject_option(fmt::format("define '{}' must be one line", define));
  }
  options.defines.emplace_back(define);
}

void add_flags(Options& options, std::span<const char* const> flags) {
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string_view flag = flags[i];
    // The value of -D or -I is the rest of the flag, or else the next one.
    const auto take_value = [&]() -> std::string_view {
      const std::size_t start = flag.find_first_not_of(' ', 2);
      if (start != std::string_view::npos) return flag.substr(start);
      if (++i == flags.size()) reject_option(fmt::format("build option '{}' needs a value", flag));
      return flags[i];
    };
    if (flag.starts_with("-D")) {
      add_define(options, take_value());
    } else if (flag.starts_with("-I")) {
      options.include_dirs.emplace_back(take_value());
    } else if (const auto* known = std::ranges::find(kClangFlags, flag);
               known != kClangFlags.end()) {
      options.clang_flags.push_back(*known);
    } else if (std::ranges::find(kSatisfiedFlags, flag) == kSatisfiedFlags.end()) {
      reject_option(fmt::format("unknown build option '{}'; give one at a time of -D, -I, {}, {}",
                                flag, fmt::join(kClangFlags, ", "),
                                fmt::join(kSatisfiedFlags, ", ")));
    }
  }
}

}  // namespace

Options read_options(const gantry_build_options* given) {
  Options options;
  if (given == nullptr) return options;
  for (const char* define : std::span{given->defines, given->define_count}) {
    add_define(options, define);
  }
  options.include_dirs.assign(given->include_dirs, given->include_dirs + given->include_dir_count);
  add_flags(options, {given->flags, given->flag_count});
  return options;
}

}  // namespace gantry::frontend
