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

#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "gantry/gantry.hpp"

namespace gantry::test {

namespace fs = std::filesystem;

inline fs::path fixture(const std::string& name) {
  return install_tree() / "lib/gantry-tests/loading" / name;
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
    for (const char* name :
         {"GANTRY_BACKEND", "GANTRY_CONFIG", "OMPI_COMM_WORLD_LOCAL_RANK",
          "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID", "SLURM_LOCALID"}) {
      set_variable(name, std::nullopt);
    }
  }
  ~Sandbox() override {
    for (const auto& [name, value] : saved_) assign(name, value);
  }

  std::string path(const std::string& name) const { return folder_.path(name); }

  std::string write(const std::string& name, const std::string& text) const {
    return folder_.write(name, text);
  }

  std::string copy(const fs::path& file, const std::string& folder) const {
    const fs::path copied = fs::path(path(folder)) / file.filename();
    fs::create_directories(copied.parent_path());
    fs::copy_file(file, copied, fs::copy_options::skip_existing);
    return copied;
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

  ScratchFolder folder_;
  std::map<std::string, std::optional<std::string>> saved_;
};

}  // namespace gantry::test
