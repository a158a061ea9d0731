// What a config takes from the process's environment. In a set-user-ID program that is nothing: it
// must not take its plugin folders from its caller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gantry::core {

// An empty variable counts as unset.
std::optional<std::string> environment_value(const char* name);

// Replaces ${NAME} and ${NAME:-fallback}; "$${" is a literal "${". Errors name `place`.
std::string expand_variables(std::string_view text, std::string_view place);
// The text that expand_variables turns into `text`.
std::string escape_variables(std::string_view text);

// Makes a path absolute. "~" is the home folder; an empty `folder` is the working directory.
std::string absolute_path(std::string_view path, const std::string& folder, std::string_view place);

// This process's rank among those that MPI or Slurm started on this machine; 0 if neither did.
std::uint64_t local_rank();

}  // namespace gantry::core
