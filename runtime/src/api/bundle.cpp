// gantry/c/bundle.h, and what of gantry/c/transcript.h reads a bundle.
#include "gantry/c/bundle.h"

#include <algorithm>
#include <deque>
#include <ranges>
#include <string_view>

#include "aot/bundle.hpp"
#include "aot/transcript.hpp"
#include "api/lists.hpp"
#include "api/objects.hpp"
#include "gantry/c/transcript.h"
#include "gantry/names.hpp"

using namespace gantry::core;

struct gantry_bundle {
  explicit gantry_bundle(Bundle read)
      : bundle(std::move(read)), targets(name_list(bundle.targets)) {
    for (const Bundle::Image& it : bundle.images) describe(it.backend, it.target, it.kernels);
    for (const Answers& it : bundle.answers)
      describe(it.backend, it.target, std::views::values(it.code));
    static constexpr gantry_manifest kNoKernels{.struct_size = sizeof kNoKernels};
    info = {.struct_size = sizeof info,
            .image_count = static_cast<std::uint32_t>(images.size()),
            .images = images.data(),
            .targets = targets.data(),
            .features = bundle.features,
            .manifest = bundle.programs.empty()
                            ? &kNoKernels
                            : &bundle.programs.front().built.manifest->visible()};
  }

  void describe(const std::string& backend, const CodeTarget& built, const auto& kernels) {
    auto& [target, described] = storage.emplace_back();
    target = {sizeof target, built.form, built.text.c_str(), built.features, built.capability};
    described = {sizeof described, backend.c_str(), &target, 0};
    for (const std::string& code : kernels) described.size += code.size();
    images.push_back(&described);
  }

  Bundle bundle;
  std::vector<const char*> targets;
  std::deque<std::pair<gantry_code_target, gantry_bundle_image>> storage;
  std::vector<const gantry_bundle_image*> images;
  gantry_bundle_info info{};
};

gantry_error* gantry_bundle_open(const gantry_program_source* source, gantry_bundle** bundle) {
  return guard(bundle, [&] {
    gantry_program_source given = read_sized(&required(source, "the source"));
    given.options = nullptr;
    return new gantry_bundle(Bundle::read(Source(given)));
  });
}

void gantry_bundle_destroy(gantry_bundle* bundle) { delete bundle; }

const gantry_bundle_info* gantry_bundle_get_info(const gantry_bundle* bundle) {
  return bundle != nullptr ? &bundle->info : nullptr;
}

bool gantry_bundle_built_with(const gantry_bundle* bundle, const char* feature) {
  if (bundle == nullptr || feature == nullptr) return false;
  if (const auto named = gantry::value_named(gantry::kFeatureNames, feature)) {
    return (bundle->info.features & *named) != 0;
  }
  return std::ranges::any_of(bundle->bundle.targets, [&](const std::string& target) {
    return std::ranges::any_of(std::views::split(target, '-'), [&](const auto& token) {
      return std::ranges::equal(token, std::string_view(feature));
    });
  });
}

bool gantry_bundle_has_code(const gantry_bundle* bundle, uint32_t forms,
                            gantry_comparison comparison, uint32_t capability) {
  const auto matches = [&](const gantry_bundle_image* image) {
    const std::uint32_t built = image->target->capability;
    if (built == 0 || (image->target->form & forms) == 0) return false;
    return built == capability ||
           comparison == (built < capability ? GANTRY_AT_MOST : GANTRY_AT_LEAST);
  };
  return bundle != nullptr && std::ranges::any_of(bundle->images, matches);
}

gantry_error* gantry_bundle_fit_on(const gantry_bundle* bundle, gantry_device* device,
                                   gantry_bundle_fit* fit) {
  return guard(fit, [&] {
    const Bundle& held = required(bundle, "the bundle").bundle;
    const Registry& registry = object(device).setup().registry();
    const Driver& driver = object(device).driver();
    driver.check_usable();
    if (held.programs.empty()) {
      auto best = Answers::Fit::Programs;
      if (failure_of([&] { best = held.answers_for(registry, driver).second; }))
        return GANTRY_BUNDLE_DOES_NOT_RUN;
      return best == Answers::Fit::Code ? GANTRY_BUNDLE_RUNS_AS_BUILT : GANTRY_BUNDLE_RUNS_FROM_IR;
    }
    if (held.image_for(registry, driver) != nullptr) return GANTRY_BUNDLE_RUNS_AS_BUILT;
    const auto& [format, built] = held.program_for(driver.info().features);
    const bool runs = (required_features(*built.manifest) & ~driver.info().features) == 0 &&
                      driver.info().no_compiler_reason == nullptr &&
                      registry.find_compiler(driver.backend().name, format) != nullptr;
    return runs ? GANTRY_BUNDLE_RUNS_FROM_IR : GANTRY_BUNDLE_DOES_NOT_RUN;
  });
}

gantry_error* gantry_bundle_open_transcript(const gantry_bundle* bundle, gantry_device* device,
                                            gantry_transcript** transcript) {
  return guard(transcript, [&] {
    const Bundle& held = required(bundle, "the bundle").bundle;
    if (held.answers.empty()) {
      throw gantry::Error(GANTRY_ERROR_INVALID_ARGUMENT,
                          "the bundle holds a program, and no transcript");
    }
    Device& on = object(device);
    on.driver().check_usable();
    const auto [answers, fit] = held.answers_for(on.setup().registry(), on.driver());
    return Ref<Transcript>::make(on, *answers, fit).leak();
  });
}

gantry_bytes gantry_bundle_attachment(const gantry_bundle* bundle, const char* name) {
  if (bundle == nullptr || name == nullptr) return {};
  const auto found = bundle->bundle.attachments.find(name);
  if (found == bundle->bundle.attachments.end()) return {};
  return {found->second.data(), found->second.size()};
}
