#include "kernel/source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gantry/error.hpp"
#include "gantry/support/file.hpp"
#include "gantry/support/text.hpp"
#include "registry/sized.hpp"

namespace gantry::core {
namespace {

std::string source_text(const gantry_program_source& source, const char* name) {
  if (source.name == nullptr && source.data == nullptr) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the source has neither a text nor a file's name");
  }
  if (source.data == nullptr) return support::read_file(name, GANTRY_MAX_SOURCE_SIZE);
  if (source.size > GANTRY_MAX_SOURCE_SIZE) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("{}: the source has {} bytes; the limit is {}", name, source.size,
                            support::readable_byte_size(GANTRY_MAX_SOURCE_SIZE)));
  }
  return {static_cast<const char*>(source.data), source.size};
}

gantry_build_options checked_options(const gantry_build_options* written) {
  if (written == nullptr) return {.struct_size = sizeof(gantry_build_options)};
  const gantry_build_options options = read_sized(written);
  const auto has_null = [](const char* const* list, std::uint32_t count) {
    return count != 0 && (list == nullptr || std::count(list, list + count, nullptr) != 0);
  };
  if (has_null(options.defines, options.define_count) ||
      has_null(options.include_dirs, options.include_dir_count) ||
      has_null(options.flags, options.flag_count)) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "a build option is null");
  }
  return options;
}

}  // namespace

Source::Source(const gantry_program_source& given)
    : name(given.name != nullptr ? given.name : "<source>"),
      language(given.language),
      text(source_text(given, name)),
      options(checked_options(given.options)) {}

}  // namespace gantry::core
