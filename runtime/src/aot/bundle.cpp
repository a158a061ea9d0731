// Inside its envelope a bundle is a list of named sections. A reader skips those it does not know,
// so a later version can add others, such as a job and its files.
#include "aot/bundle.hpp"

#include <fmt/core.h>

#include <span>

#include "gantry/c/bundle.h"
#include "gantry/support/text.hpp"
#include "store/archive.hpp"
#include "store/seal.hpp"

namespace gantry::core {
namespace {

constexpr FileFormat kBundleFormat{GANTRY_BUNDLE_SIGNATURE, 1};

struct BundleSection {
  static auto fields(auto& self) { return std::tie(self.name, self.data); }

  std::string name;
  std::string data;
};

void read_section(Bundle& bundle, const BundleSection& section) {
  Reader reader(section.data);
  if (section.name == "targets") {
    reader(bundle.targets, bundle.features);
  } else if (section.name == "program") {
    std::string format;
    StoredProgram stored;
    reader(format, stored);
    bundle.programs.push_back({std::move(format), std::move(stored).restore()});
  } else if (section.name == "image") {
    reader(bundle.images.emplace_back());
  }
}

void check_bundle(const Bundle& bundle) {
  if (bundle.programs.empty()) throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "it holds no program");
  for (const Bundle::Image& image : bundle.images) {
    if (image.program >= bundle.programs.size() ||
        image.kernels.size() !=
            bundle.programs[image.program].built.manifest->full().kernel_count) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "its code does not match its kernels");
    }
  }
}

std::uint32_t fit_of(const gantry_compiler_factory& compiler, const std::string& built,
                     const char* device) {
  const auto fit = ahead_of_time_of(compiler).fit;
  if (fit != nullptr) return fit(compiler.self, built.c_str(), device);
  return built == device ? 1 : 0;
}

}  // namespace

bool Bundle::is_in(const Source& source) {
  return source.text.starts_with(kBundleFormat.signature) ||
         support::to_lower(source.name).ends_with(GANTRY_BUNDLE_EXTENSION);
}

Bundle Bundle::read(const Source& source) {
  const gantry_build_options& options = source.options;
  if (options.define_count != 0 || options.include_dir_count != 0 || options.flag_count != 0) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("{}: a bundle is already compiled, so it takes no defines, include "
                            "folders or build options",
                            source.name));
  }
  try {
    Bundle bundle;
    const auto sections = decode<std::vector<BundleSection>>(unseal(kBundleFormat, source.text));
    for (const BundleSection& section : sections) read_section(bundle, section);
    check_bundle(bundle);
    return bundle;
  } catch (const Error& error) {
    throw Error(error.status(),
                fmt::format("{}: cannot read the bundle: {}", source.name, error.what()));
  }
}

std::string Bundle::write() const {
  std::vector<BundleSection> sections{{"targets", encode(targets, features)}};
  for (const auto& [format, built] : programs) {
    sections.push_back({"program", encode(format, StoredProgram::of(built))});
  }
  for (const Image& image : images) sections.push_back({"image", encode(image)});
  std::string file = seal(kBundleFormat, encode(sections));
  if (file.size() > GANTRY_MAX_SOURCE_SIZE) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the bundle would have {} bytes; the limit is {}", file.size(),
                            support::readable_byte_size(GANTRY_MAX_SOURCE_SIZE)));
  }
  return file;
}

const Bundle::Program& Bundle::program_for(std::uint64_t available) const {
  for (const Program& program : programs) {
    if ((required_features(*program.built.manifest) & ~available) == 0) return program;
  }
  return programs.front();
}

const Bundle::Image* Bundle::image_for(const Registry& registry, const Driver& driver) const {
  const Image* best = nullptr;
  std::uint32_t best_fit = 0;
  for (const Image& image : images) {
    const Program& program = programs[image.program];
    const auto* compiler = registry.find_compiler(image.backend, program.format);
    if (image.backend != driver.backend().name || compiler == nullptr ||
        (required_features(*program.built.manifest) & ~driver.info().features) != 0) {
      continue;
    }
    const std::uint32_t fit = fit_of(*compiler, image.target.text, driver.target());
    if (fit > best_fit) std::tie(best, best_fit) = std::pair(&image, fit);
  }
  return best;
}

std::uint64_t required_features(const Manifest& manifest) {
  std::uint64_t features = 0;
  for (const gantry_kernel_info* kernel : kernels_of(manifest.full())) {
    for (const auto& needed : std::span(kernel->requirements, kernel->requirement_count)) {
      features |= needed.feature;
    }
  }
  return features;
}

}  // namespace gantry::core
