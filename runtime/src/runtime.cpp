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
  setup_->choose(request, [&](const Candidate& candidate) { opened = open(candidate); }).value();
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
  return opened_.emplace_back(Ref<Device>::make(setup_, candidate, handle));
}

std::vector<Ref<Device>>& Runtime::list_of(const Device& device) {
  for (auto* list : {&opened_, &adopted_}) {
    if (std::ranges::find(*list, &device, &Ref<Device>::get) != list->end()) return *list;
  }
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              device.driver().label() + " is another runtime's, or has been removed");
}

}  // namespace gantry::core
