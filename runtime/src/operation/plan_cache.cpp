#include "operation/plan_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "aot/transcript.hpp"
#include "api/boundary.hpp"

namespace gantry::core {
namespace {

// Its length comes first, so that no two lists of texts make the same key.
void add_to_key(std::string& key, std::string_view text) {
  key += fmt::format("{}:", text.size());
  key += text;
}

std::string key_of(const gantry_program_source& source) {
  std::string key;
  add_to_key(key, source.language != nullptr ? source.language : "");
  add_to_key(key, {static_cast<const char*>(source.data), source.size});
  if (source.options == nullptr) return key;
  const gantry_build_options options = read_sized(source.options);
  for (const auto list : {std::span(options.defines, options.define_count),
                          std::span(options.include_dirs, options.include_dir_count),
                          std::span(options.flags, options.flag_count)}) {
    for (const char* text : list) add_to_key(key, required_text(text, "a build option"));
    key += ';';
  }
  return key;
}

bool is_declining(const Error& error) {
  return error.status() == GANTRY_ERROR_UNSUPPORTED || error.status() == GANTRY_ERROR_UNAVAILABLE ||
         error.status() == GANTRY_ERROR_CONFIG;  // Another version may have the option.
}

bool is_portable(const Operation* version) { return version->factory.backend == nullptr; }

}  // namespace

std::size_t PlanCache::KeyTraits::operator()(Key key) const noexcept {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  std::uint64_t hash = 0;
  for (const std::uint64_t word : key) hash = std::rotl(hash, 11) ^ word;
  return (hash ^ hash >> 32) * kOddMultiplier >> 32;
}

void PlanCache::run(Stream& stream, const char* name, std::span<const gantry_array> operands,
                    std::span<const gantry_operation_setting> settings) {
  check_operands(device_, name, operands);
  const RequestKey made(name, operands, settings);
  const Key key = made.words();
  Recent& recent = recent_[KeyTraits{}(key) % recent_.size()];
  const std::unique_lock lock(recent.lock, std::try_to_lock);
  if (!lock) return find(key, name, operands, settings)->run(stream, operands);
  if (!KeyTraits{}(recent.key, key)) {
    recent.key.clear();
    recent.plan = find(key, name, operands, settings);
    recent.key.assign(key.begin(), key.end());
  }
  recent.plan->run(stream, operands);
}

PlanCache::SharedPlan PlanCache::find(Key key, const char* name,
                                      std::span<const gantry_array> operands,
                                      std::span<const gantry_operation_setting> settings) {
  if (auto known = recall(best_, key)) return *std::move(known);
  return find(OperationRequest(name, operands, settings));
}

std::shared_ptr<const Plan> PlanCache::find(const OperationRequest& request) {
  if (auto known = recall(best_, request.key)) return *std::move(known);
  return remember(best_, request.key, ask_versions(request));
}

std::shared_ptr<const Plan> PlanCache::find_fusable(const OperationRequest& request) {
  if (auto known = recall(fusable_, request.key)) return *std::move(known);
  return remember(fusable_, request.key, ask_portable_versions(request));
}

const gantry_option& PlanCache::find_option(std::string_view operation, std::string_view name) {
  std::optional<Error> absence;
  for (const Operation* version : versions_of(operation)) {
    std::size_t position = 0;
    absence = failure_of([&] { position = version->schema.position({std::string(name)}); });
    if (!absence) return version->schema.options()[position];
  }
  throw Error(absence.value());
}

std::vector<const Operation*> PlanCache::versions_of(std::string_view operation) {
  if (transcript_ != nullptr) return transcript_->operation_versions(operation);
  return device_.setup().operation_versions(operation, device_.driver().backend().name);
}

void PlanCache::clear() {
  for (Recent& recent : recent_) {
    if (const std::unique_lock lock(recent.lock, std::try_to_lock); lock) {
      recent.key.clear();
      recent.plan.reset();
    }
  }
  std::array<Plans, 2> dropped;
  const std::lock_guard lock(mutex_);
  dropped[0].swap(best_);
  dropped[1].swap(fusable_);
  modules_.clear();
}

std::optional<PlanCache::SharedPlan> PlanCache::recall(Plans& plans, Key key) {
  const std::lock_guard lock(mutex_);
  const auto found = plans.find(key);
  if (found == plans.end()) return std::nullopt;
  found->second.used_at = ++clock_;
  return found->second.plan;
}

PlanCache::SharedPlan PlanCache::remember(Plans& plans, const std::vector<std::uint64_t>& key,
                                          SharedPlan plan) {
  Entry evicted;  // Destroyed outside the lock.
  const std::lock_guard lock(mutex_);
  if (plans.size() >= kLimit) {
    const auto oldest =
        std::ranges::min_element(plans, {}, [](const auto& entry) { return entry.second.used_at; });
    evicted = std::move(plans.extract(oldest).mapped());
  }
  plans.try_emplace(key, Entry{plan, ++clock_});
  return plan;
}

PlanCache::SharedPlan PlanCache::ask_versions(const OperationRequest& request) {
  std::string reasons;
  gantry_status status = GANTRY_ERROR_UNSUPPORTED;
  const auto versions = versions_of(request.name);
  for (const Operation* version : versions) {
    const auto log = [&](gantry_log_level level, std::string_view verdict) {
      device_.driver().log(level, fmt::format("version '{}' of operation '{}' {}", version->name,
                                              request.name, verdict));
    };
    try {
      SharedPlan plan = ask(*version, request, version == versions.back());
      log(GANTRY_LOG_DEBUG, "serves");
      return plan;
    } catch (const Error& error) {
      if (!is_declining(error)) {
        throw Error(error.status(), fmt::format("operation '{}' of plugin '{}': {}", request.name,
                                                version->plugin, error.what()));
      }
      status = error.status();
      log(status == GANTRY_ERROR_UNAVAILABLE ? GANTRY_LOG_WARNING : GANTRY_LOG_DEBUG,
          fmt::format("is passed over: {}", error.what()));
      reasons += fmt::format("\n  {}: {}", version->name, error.what());
    }
  }
  throw Error(status, fmt::format("no version of operation '{}' serves this request on {}:{}",
                                  request.name, device_.driver().label(), reasons));
}

// Whatever fails here is met again, and reported, if no other version serves.
PlanCache::SharedPlan PlanCache::ask_portable_versions(const OperationRequest& request) {
  const auto versions = versions_of(request.name);
  if (std::ranges::all_of(versions, is_portable)) return nullptr;
  for (const Operation* version : versions) {
    if (!is_portable(version)) continue;
    SharedPlan plan;
    if (failure_of([&] { plan = ask(*version, request, version == versions.back()); })) continue;
    return plan->is_preferred_if_fused() ? plan : nullptr;
  }
  return nullptr;
}

PlanCache::SharedPlan PlanCache::ask(const Operation& version, const OperationRequest& request,
                                     bool is_last_resort) {
  const std::vector<std::string>& names = version.operand_names;
  if (request.operands.size() != names.size()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("it takes {} operands ({}), but got {}", names.size(),
                            fmt::join(names, ", "), request.operands.size()));
  }
  std::vector<gantry_operand> operands;
  operands.reserve(names.size());
  for (const auto& [dtype, shape] : request.operands) {
    operands.push_back({dtype, static_cast<std::uint32_t>(shape.size()), shape.data()});
  }
  const OptionValues options = version.schema.resolve(request.settings);
  const gantry_operation_request question{
      sizeof question,          static_cast<std::uint32_t>(operands.size()),
      operands.data(),          options.abi(),
      &device_.driver().info(), is_last_resort};
  // Plans for many shapes share one module.
  return std::make_shared<Plan>(
      device_, version, question, [&](const gantry_program_source& source) {
        return share_module(key_of(source), [&] {
          return transcript_ != nullptr ? transcript_->translate(source)
                                        : translate(device_.setup(), device_.driver(), source);
        });
      });
}

std::shared_ptr<Module> PlanCache::share_module(std::string key,
                                                const std::function<Translation()>& make) {
  std::unique_lock lock(mutex_);
  if (auto known = modules_[key].lock()) return known;
  std::erase_if(modules_, [](const auto& entry) { return entry.second.expired(); });
  lock.unlock();
  Translation translation = make();
  if (transcript_ != nullptr && translation.compiler != nullptr)
    transcript_->cover_code(translation);
  auto built =
      device_.graveyard().share(std::make_unique<Module>(device_.driver(), std::move(translation)));
  lock.lock();
  modules_[std::move(key)] = built;
  return built;
}

}  // namespace gantry::core
