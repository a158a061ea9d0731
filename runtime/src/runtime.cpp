#include "runtime.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "device/device.hpp"
#include "device/interop.hpp"
#include "gantry/support/text.hpp"
#include "registry/call.hpp"

namespace gantry::core {

Runtime::Runtime(const Config& config) : setup_(std::make_shared<Setup>(config)) {}

Runtime::~Runtime() = default;

Choice Runtime::choose(std::string_view backend_string) {
  const std::lock_guard lock(mutex_);
  return setup_->choose(backend_string, [&](const Candidate& candidate) { open(candidate); });
}

Ref<Device> Runtime::device(std::string_view backend_string) {
  const std::string_view request = support::trim(backend_string);
  const std::lock_guard lock(mutex_);
  if (const auto known = chosen_.find(request); known != chosen_.end()) return Ref(*known->second);
  Ref<Device> opened;
  const Choice choice =
      setup_->choose(request, [&](const Candidate& candidate) { opened = open(candidate); });
  if (!choice.chosen) throw Error(GANTRY_ERROR_UNAVAILABLE, choice.failure);
  log_passed_over(choice, request);
  chosen_.emplace(request, opened.get());
  return opened;
}

Ref<Device> Runtime::adopt(std::string_view backend_string, gantry_native_handles handles) {
  Ref<Device> adopted = adopt_device(setup_, backend_string, handles);
  const std::lock_guard lock(mutex_);
  return adopted_.emplace_back(std::move(adopted));
}

void Runtime::set_default(Device& device) {
  const std::lock_guard lock(mutex_);
  list_of(device);
  chosen_[""] = &device;
}

void Runtime::remove(Device& device) {
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(list_of(device), [&](const Ref<Device>& kept) { return kept.get() == &device; });
    std::erase_if(chosen_, [&](const auto& entry) { return entry.second == &device; });
  }
  device.synchronize();
}

void Runtime::write_trace() {
  const std::shared_ptr<Trace>& trace = setup_->journal().trace();
  if (!trace) return;
  std::unique_lock lock(mutex_);
  std::vector<Ref<Device>> devices = opened_;
  devices.insert(devices.end(), adopted_.begin(), adopted_.end());
  lock.unlock();
  for (const Ref<Device>& device : devices) {
    if (!device->driver().may_clean_up()) continue;
    for (const auto& queue : device->queues()) queue->drain();
  }
  trace->save();
}

// To fall back from a backend that was asked for by name is worth a warning.
void Runtime::log_passed_over(const Choice& choice, std::string_view backend_string) const {
  const Log& log = setup_->log();
  if (!log.takes(GANTRY_LOG_WARNING)) return;
  const auto names = setup_->settings_with(backend_string).backend;
  const bool is_named = names && !names->empty();
  for (const PassedOver& passed : choice.passed_over) {
    const bool is_fallback = is_named && passed.backend != choice.chosen->backend->name;
    log.write(passed.is_outranked ? GANTRY_LOG_DEBUG
              : is_fallback       ? GANTRY_LOG_WARNING
                                  : GANTRY_LOG_INFO,
              "passed over " + passed.text());
  }
}

Ref<Device> Runtime::open(const Candidate& candidate) {
  const Backend& backend = *candidate.backend;
  for (const Ref<Device>& device : opened_) {
    const Candidate& known = device->driver().identity();
    if (known.backend == &backend && known.info->id == candidate.info->id &&
        known.options == candidate.options) {
      return device;
    }
  }
  void* handle = nullptr;
  call_plugin(backend.factory.open, backend.factory.self, candidate.options.abi(),
              candidate.info->id, &handle);
  return opened_.emplace_back(
      Ref<Device>::make(setup_, candidate, BackendHandle(handle, backend.device.close)));
}

std::vector<Ref<Device>>& Runtime::list_of(const Device& device) {
  for (auto* list : {&opened_, &adopted_}) {
    if (std::ranges::find(*list, &device, &Ref<Device>::get) != list->end()) return *list;
  }
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              device.driver().label() + " is another runtime's, or has been removed");
}

}  // namespace gantry::core
