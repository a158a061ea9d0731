#include "compiler/glslang.hpp"

#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>
#include <filesystem>
#include <span>

#include "gantry/error.hpp"
#include "gantry/support/file.hpp"
#include "gantry/support/text.hpp"

namespace gantry::vulkan {
namespace {

constexpr int kDefaultGlslVersion = 450;
constexpr std::size_t kMostIncludes = 1000;
constexpr std::uint64_t kLargestInclude = std::uint64_t{16} << 20;

class FolderIncluder final : public glslang::TShader::Includer {
 public:
  explicit FolderIncluder(const gantry_build_options& options)
      : folders_(options.include_dirs, options.include_dir_count) {}

  IncludeResult* includeLocal(const char* header, const char* includer, size_t /*depth*/) override {
    return read(std::filesystem::path(includer).parent_path() / header);
  }
  IncludeResult* includeSystem(const char* header, const char* /*includer*/,
                               size_t /*depth*/) override {
    for (const char* folder : folders_) {
      if (IncludeResult* found = read(std::filesystem::path(folder) / header)) return found;
    }
    return nullptr;
  }
  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  IncludeResult* read(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
    std::string name = path;
    try {
      if (results_.size() >= kMostIncludes) {
        throw Error(GANTRY_ERROR_COMPILE, fmt::format("more than {} includes", kMostIncludes));
      }
      texts_.push_back(support::read_file(name, kLargestInclude));
    } catch (const Error& error) {
      name.clear();  // To glslang, the text is then the reason.
      texts_.emplace_back(error.what());
    }
    return &results_.emplace_back(name, texts_.back().data(), texts_.back().size(), nullptr);
  }

  std::span<const char* const> folders_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

std::string preamble_for(const gantry_build_options& options) {
  std::string text = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string_view define : std::span(options.defines, options.define_count)) {
    if (define.find_first_of("\r\n") != std::string_view::npos || define.ends_with('\\')) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("the define '{}' does not end on its line", define));
    }
    const std::size_t equals = define.find('=');
    text += fmt::format("#define {} {}\n", define.substr(0, equals),
                        equals == std::string_view::npos ? "1" : define.substr(equals + 1));
  }
  return text;
}

}  // namespace

GlslOutput compile_glsl(std::string_view text, const char* name,
                        const gantry_build_options& options) {
  [[maybe_unused]] static const bool is_started = glslang::InitializeProcess();
  const auto refuse = [&](const char* log) {
    return Error(GANTRY_ERROR_COMPILE,
                 fmt::format("{} does not compile as GLSL:\n{}", name, support::trim(log)));
  };

  const std::string preamble = preamble_for(options);
  const char* const start = text.data();
  const int length = static_cast<int>(text.size());
  glslang::TShader shader(EShLangCompute);
  shader.setStringsWithLengthsAndNames(&start, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);

  // The device's own limits on the local size are checked at each launch.
  TBuiltInResource limits = *GetDefaultResources();
  limits.maxComputeWorkGroupSizeX = limits.maxComputeWorkGroupSizeY =
      limits.maxComputeWorkGroupSizeZ = INT32_MAX;
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  FolderIncluder includer(options);
  if (!shader.parse(&limits, kDefaultGlslVersion, false, rules, includer)) {
    throw refuse(shader.getInfoLog());
  }
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) throw refuse(program.getInfoLog());

  GlslOutput output{.warnings = std::string(support::trim(shader.getInfoLog()))};
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), output.code);
  return output;
}

}  // namespace gantry::vulkan
