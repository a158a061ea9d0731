// Inside its envelope a bundle is a list of named sections. A reader skips those it does not know,
// so a later version can add others.
#include "aot/bundle.hpp"

#include <fmt/format.h>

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
  } else if (section.name == "answers") {
    std::uint32_t version = 0;
    reader(version);
    if (version != Answers::kVersion) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("its plans are version {}, but this Gantry reads version {}", version,
                              Answers::kVersion));
    }
    reader(bundle.answers.emplace_back());
  } else if (section.name == "attachments") {
    reader(bundle.attachments);
  }
}

void check_bundle(const Bundle& bundle) {
  if (bundle.programs.empty() && bundle.answers.empty()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "it holds no program");
  }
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

Bundle Bundle::read_program(const Source& source) {
  Bundle bundle = read(source);
  if (!bundle.programs.empty()) return bundle;
  throw Error(
      GANTRY_ERROR_INVALID_ARGUMENT,
      fmt::format("{}: the bundle is no program: it holds a job, or other graphs", source.name));
}

std::string Bundle::write() const {
  std::vector<BundleSection> sections{{"targets", encode(targets, features)}};
  for (const auto& [format, built] : programs) {
    sections.push_back({"program", encode(format, StoredProgram::of(built))});
  }
  for (const Image& image : images) sections.push_back({"image", encode(image)});
  for (const Answers& it : answers) sections.push_back({"answers", encode(Answers::kVersion, it)});
  if (!attachments.empty()) sections.push_back({"attachments", encode(attachments)});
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

std::pair<const Answers*, Answers::Fit> Bundle::answers_for(const Registry& registry,
                                                            const Driver& driver) const {
  const Answers* best = nullptr;
  std::pair<Answers::Fit, std::uint32_t> best_fit;
  for (const Answers& it : answers) {
    const auto* compiler = registry.find_compiler(driver.backend().name, it.format);
    if (compiler == nullptr || (it.required_features & ~driver.info().features) != 0) continue;
    const bool is_own = it.backend == driver.backend().name;
    const std::uint32_t score = is_own ? fit_of(*compiler, it.target.text, driver.target()) : 0;
    if (score == 0 && driver.info().no_compiler_reason != nullptr) continue;
    const std::pair fit{score != 0 ? Answers::Fit::Code
                        : is_own   ? Answers::Fit::Plans
                                   : Answers::Fit::Programs,
                        score};
    if (best == nullptr || fit > best_fit) std::tie(best, best_fit) = std::pair(&it, fit);
  }
  if (best != nullptr) return {best, best_fit.first};
  const char* no_compiler = driver.info().no_compiler_reason;
  throw Error(
      GANTRY_ERROR_UNAVAILABLE,
      fmt::format("the bundle, built for {}, has no plan that runs on {}: {}",
                  fmt::join(targets, ", "), driver.label(),
                  no_compiler != nullptr ? no_compiler
                                         : "its kernels need features that the device lacks"));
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
