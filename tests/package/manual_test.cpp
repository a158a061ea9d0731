// The manual's tables of options are generated from the plugins' schemas. To bring them up to date:
//
//   GANTRY_UPDATE_DOCS=1 build/bin/gantry-test-manual
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "common/install_tree.hpp"
#include "gantry/runtime.hpp"

namespace gantry::test {
namespace {

std::string values_of(const gantry_option& option) {
  switch (option.type) {
    case GANTRY_OPTION_BOOL: return "`true`, `false`";
    case GANTRY_OPTION_INTEGER: return fmt::format("{} to {}", option.minimum, option.maximum);
    case GANTRY_OPTION_CHOICE:
      return fmt::format("`{}`", fmt::join(detail::read_names(option.choices), "`, `"));
    case GANTRY_OPTION_REAL: return "A number";
    case GANTRY_OPTION_INDEX: return "An index, `auto`";
    case GANTRY_OPTION_DEVICE: return "An index, `auto`, `uuid:...`, `local_rank`";
    case GANTRY_OPTION_STRING: break;
  }
  return "Text";
}

std::string table_of(const BackendReport& backend) {
  std::string table = "| Option | Short | Default | Values | Meaning |\n|---|---|---|---|---|\n";
  for (const gantry_option& option : backend.options) {
    table += fmt::format("| `{}` | {} | `{}` | {} | {}. |\n", option.name,
                         option.alias != nullptr ? fmt::format("`{}`", option.alias) : "",
                         option.default_text, values_of(option), option.help);
  }
  return table;
}

TEST(Manual, TheTablesOfOptionsAreCurrent) {
  const std::filesystem::path path = install_tree() / "share/gantry/docs/configuration.md";
  const std::string written = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  std::string current = written;
  for (const BackendReport& backend : Runtime(Config().set_use_environment(false)).backends()) {
    const std::string opening = fmt::format("<!-- options of {} -->\n", backend.name);
    ASSERT_NE(current.find(opening), std::string::npos) << "the page lacks " << opening;
    const std::size_t start = current.find(opening) + opening.size();
    current.replace(start, current.find("<!-- end -->", start) - start, table_of(backend));
  }
  if (std::getenv("GANTRY_UPDATE_DOCS") != nullptr) {
    EXPECT_TRUE(std::ofstream(path) << current << std::flush);
  } else {
    EXPECT_EQ(written, current) << "run this program with GANTRY_UPDATE_DOCS=1";
  }
}

}  // namespace
}  // namespace gantry::test
