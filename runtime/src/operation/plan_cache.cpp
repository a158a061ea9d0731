#include "operation/plan_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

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

std::vector<std::uint64_t> checked_shape(const Stream& stream, const gantry_array& operand) {
  const auto& buffer = static_cast<const Buffer&>(required(operand.buffer, "its buffer"));
  stream.check_own(buffer);
  if (buffer.kind() == GANTRY_MEMORY_HOST) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "it is in ordinary host memory, not device or pinned memory");
  }
  if (operand.shape == nullptr) return {buffer.count()};
  std::vector shape(operand.shape, operand.shape + operand.rank);
  std::uint64_t count = 1;
  bool overflows = false;
  for (const std::uint64_t size : shape) overflows |= __builtin_mul_overflow(count, size, &count);
  if (overflows || count != buffer.count()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the shape [{}] does not match its buffer's {} elements",
                            fmt::join(shape, ", "), buffer.count()));
  }
  return shape;
}

bool is_declining(const Error& error) {
  return error.status() == GANTRY_ERROR_UNSUPPORTED || error.status() == GANTRY_ERROR_UNAVAILABLE ||
         error.status() == GANTRY_ERROR_CONFIG;  // Another version may have the option.
}

}  // namespace

struct PlanCache::Request {
  std::string key() const {
    std::string text;
    add_to_key(text, name);
    for (const auto& [dtype, shape] : operands) {
      text += fmt::format("{}[{}]", name_of(dtype), fmt::join(shape, ","));
    }
    for (const OptionSetting& setting : settings) {
      add_to_key(text, setting.name);
      add_to_key(text, setting.text);
    }
    return text;
  }

  std::string_view name;
  std::vector<std::pair<gantry_dtype, std::vector<std::uint64_t>>> operands;
  std::vector<OptionSetting> settings;
};

void PlanCache::run(Stream& stream, std::string_view name, std::span<const gantry_array> operands,
                    std::span<const gantry_operation_setting> settings) {
  device_.driver().check_usable();
  Request request{.name = name};
  for (const gantry_array& operand : operands) {
    try {
      auto shape = checked_shape(stream, operand);
      request.operands.emplace_back(static_cast<Buffer*>(operand.buffer)->dtype(),
                                    std::move(shape));
    } catch (const Error& error) {
      throw Error(error.status(), fmt::format("operation '{}': operand {}: {}", name,
                                              request.operands.size() + 1, error.what()));
    }
  }
  for (const auto& [option, text] : settings) {
    request.settings.push_back({std::string(required_text(option, "an option's name")),
                                std::string(required_text(text, "an option's value"))});
  }
  find_plan(request)->run(stream, operands);
}

void PlanCache::clear() {
  std::map<std::string, Entry> dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(plans_);
  modules_.clear();
}

std::shared_ptr<const Plan> PlanCache::find_plan(const Request& request) {
  std::string key = request.key();
  Entry evicted;  // Destroyed outside the lock.
  std::unique_lock lock(mutex_);
  if (const auto found = plans_.find(key); found != plans_.end()) {
    found->second.used_at = ++clock_;
    return found->second.plan;
  }
  lock.unlock();
  std::shared_ptr<const Plan> plan = ask_versions(request);
  lock.lock();
  if (plans_.size() >= kLimit) {
    const auto oldest = std::ranges::min_element(
        plans_, {}, [](const auto& entry) { return entry.second.used_at; });
    evicted = std::move(plans_.extract(oldest).mapped());
  }
  plans_.try_emplace(std::move(key), Entry{plan, ++clock_});
  return plan;
}

std::shared_ptr<const Plan> PlanCache::ask_versions(const Request& request) {
  std::string reasons;
  gantry_status status = GANTRY_ERROR_UNSUPPORTED;
  for (const Operation* version :
       device_.setup().operation_versions(request.name, device_.driver().backend().name)) {
    try {
      return ask(*version, request);
    } catch (const Error& error) {
      if (!is_declining(error)) {
        throw Error(error.status(), fmt::format("operation '{}' of plugin '{}': {}", request.name,
                                                version->plugin, error.what()));
      }
      status = error.status();
      reasons += fmt::format("\n  {}: {}", version->plugin, error.what());
    }
  }
  throw Error(status, fmt::format("no version of operation '{}' serves this request on {}:{}",
                                  request.name, device_.driver().label(), reasons));
}

std::shared_ptr<const Plan> PlanCache::ask(const Operation& version, const Request& request) {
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
  const gantry_operation_request question{sizeof question,
                                          static_cast<std::uint32_t>(operands.size()),
                                          operands.data(), options.abi(), &device_.driver().info()};
  return std::make_shared<Plan>(
      device_, version, question,
      [this](const gantry_program_source& source) { return build(source); });
}

std::shared_ptr<Module> PlanCache::build(const gantry_program_source& source) {
  std::string key = key_of(source);
  std::unique_lock lock(mutex_);
  std::erase_if(modules_, [](const auto& entry) { return entry.second.expired(); });
  if (auto known = modules_[key].lock()) return known;
  lock.unlock();
  const Driver& driver = device_.driver();
  auto built = device_.graveyard().share(
      std::make_unique<Module>(driver, translate(device_.setup(), driver, source)));
  lock.lock();
  modules_[std::move(key)] = built;
  return built;
}

}  // namespace gantry::core
