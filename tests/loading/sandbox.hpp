// A scratch folder, with plugins copied into it, and an environment that is put back afterwards.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "gantry/gantry.hpp"

namespace gantry::test {

namespace fs = std::filesystem;

// Holds bin/ and lib/.
inline fs::path install_root() {
  return fs::canonical("/proc/self/exe").parent_path().parent_path();
}
inline fs::path fixture(const std::string& name) {
  return install_root() / GANTRY_FIXTURE_DIR / name;
}

// The message of the gantry::Error that `action` throws, which must have this status.
template <typename Action>
std::string failure_of(gantry_status status, Action action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    return error.what();
  }
  return "(nothing was thrown)";
}

inline void expect_parts(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) EXPECT_THAT(text, testing::HasSubstr(part));
}

class Sandbox : public testing::Test {
 protected:
  Sandbox() {
    std::string pattern = fs::temp_directory_path() / "gantry-loading-XXXXXX";
    root_ = fs::canonical(mkdtemp(pattern.data()));
    for (const char* name :
         {"GANTRY_BACKEND", "GANTRY_CONFIG", "OMPI_COMM_WORLD_LOCAL_RANK",
          "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
      set_variable(name, std::nullopt);
    }
  }
  ~Sandbox() override {
    for (const auto& [name, value] : saved_) assign(name, value);
    std::error_code ignored;
    fs::remove_all(root_, ignored);
  }

  std::string path(const std::string& name) const { return root_ / name; }

  std::string write(const std::string& name, const std::string& text) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name, std::ios::binary) << text;
    return path(name);
  }

  std::string copy(const fs::path& file, const std::string& folder) const {
    fs::create_directories(root_ / folder);
    fs::copy_file(file, root_ / folder / file.filename(), fs::copy_options::skip_existing);
    return root_ / folder / file.filename();
  }

  std::string install(const std::string& plugin, const std::string& folder = "plugins") const {
    return copy(fixture(plugin + ".so"), folder);
  }

  // The file deploy.yaml, which sees only the sandbox's plugins.
  Config config(const std::string& yaml = {}) const {
    return Config::from_file(write("deploy.yaml", yaml)).set_plugin_dirs({path("plugins")});
  }

  void set_variable(const std::string& name, const std::optional<std::string>& value) {
    const char* old = std::getenv(name.c_str());
    saved_.try_emplace(name, old ? std::optional<std::string>(old) : std::nullopt);
    assign(name, value);
  }

 private:
  static void assign(const std::string& name, const std::optional<std::string>& value) {
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  fs::path root_;
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace gantry::test
