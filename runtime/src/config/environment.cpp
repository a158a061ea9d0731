#include "config/environment.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "gantry/support/text.hpp"
#include "registry/options.hpp"

namespace gantry::core {
namespace {

// `reference` is what stands between the braces.
std::string variable_value(std::string_view reference, std::string_view place) {
  constexpr std::string_view kNameCharacters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  const std::string name(reference.substr(0, reference.find_first_not_of(kNameCharacters)));
  const std::string_view rest = reference.substr(name.size());
  if (name.empty() || !(rest.empty() || rest.starts_with(":-")) || rest.find("${") != rest.npos) {
    fail_at(place, fmt::format("expected ${{NAME}} or ${{NAME:-fallback}}, with no variable in the "
                               "fallback, found '${{{:.80}}}'",
                               reference));
  }
  if (!rest.empty()) return environment_value(name.c_str()).value_or(std::string(rest.substr(2)));
  const char* value = secure_getenv(name.c_str());
  if (!value) fail_at(place, fmt::format("the environment variable {:.80} is not set", name));
  return value;
}

// Services often run without HOME.
std::string home_folder(std::string_view place) {
  if (auto home = environment_value("HOME")) return *home;
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings;
  getpwuid_r(geteuid(), &entry, strings.data(), strings.size(), &found);
  if (!found) fail_at(place, "'~' needs the environment variable HOME, which is not set");
  return found->pw_dir;
}

}  // namespace

std::optional<std::string> environment_value(const char* name) {
  const char* value = secure_getenv(name);
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

std::string expand_variables(std::string_view text, std::string_view place) {
  std::string result;
  for (std::size_t start; (start = text.find("${")) != std::string_view::npos;) {
    result += text.substr(0, start);
    if (start > 0 && text[start - 1] == '$') {
      result += '{';
      text.remove_prefix(start + 2);
      continue;
    }
    const std::size_t end = text.find('}', start);
    if (end == std::string_view::npos) fail_at(place, "'${' has no closing '}'");
    result += variable_value(text.substr(start + 2, end - start - 2), place);
    text.remove_prefix(end + 1);
  }
  return result += text;
}

std::string escape_variables(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("${")) result += '$';
    result += text[i];
  }
  return result;
}

std::string absolute_path(std::string_view path, const std::string& folder,
                          std::string_view place) {
  if (path.empty()) fail_at(place, "expected a path, found nothing");
  const bool from_home = path == "~" || path.starts_with("~/");
  const std::string expanded =
      from_home ? home_folder(place).append(path.substr(1)) : std::string(path);
  return std::filesystem::absolute(std::filesystem::path(folder) / expanded);
}

std::uint64_t local_rank() {
  // Slurm's comes last: under mpirun it is the rank of the launcher, the same for every process.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                           "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
    const auto text = environment_value(name);
    if (!text) continue;
    if (const auto rank = support::parse_unsigned(*text)) return *rank;
    fail_at(name, fmt::format("expected a local rank, found '{:.80}'", *text));
  }
  return 0;
}

}  // namespace gantry::core
