#include "objects.hpp"

#include "cuda.hpp"

namespace gantry::python {
namespace {

Sharing sharing_of(const std::string& backend) {
  if (backend == "cpu") return Sharing::Host;
  return backend == "cuda" ? Sharing::Cuda : Sharing::None;
}

}  // namespace

DeviceObject::DeviceObject(Runtime owner, Device opened)
    : runtime(std::move(owner)),
      device(std::move(opened)),
      sharing(sharing_of(device.backend())),
      default_timeline(add_timeline(device.stream())) {}

DeviceObject::~DeviceObject() {
  if (!printf_receiver) return;
  gantry_error_destroy(gantry_device_redirect_printf(device.handle(), nullptr));
}

std::shared_ptr<Timeline> DeviceObject::add_timeline(Stream stream, nb::object owner) {
  auto timeline = std::make_shared<Timeline>(std::move(stream), std::move(owner));
  std::erase_if(all_timelines, [](const auto& known) { return known.expired(); });
  all_timelines.push_back(timeline);
  return timeline;
}

std::vector<std::shared_ptr<Timeline>> DeviceObject::timelines() const {
  std::vector<std::shared_ptr<Timeline>> alive;
  for (const auto& known : all_timelines) {
    if (auto timeline = known.lock()) alive.push_back(std::move(timeline));
  }
  return alive;
}

bool DeviceObject::is_brief() const {
  return std::ranges::all_of(all_timelines, [](const auto& known) {
    const auto timeline = known.lock();
    return !timeline || timeline->is_brief();
  });
}

void DeviceObject::outlast_long_work() const {
  for (const auto& timeline : timelines()) timeline->outlast_long_work();
}

void DeviceObject::notice_ended_work() const {
  for (const auto& timeline : timelines()) {
    if (!timeline->forecast().is_brief()) timeline->query();
  }
}

DeviceRef RuntimeObject::object_for(const Device& device) {
  if (const auto known = devices.find(device.handle()); known != devices.end())
    return known->second;
  const DeviceRef made(DeviceObject(runtime, device));
  return devices.emplace(device.handle(), made).first->second;
}

void wait_for_event(const EventObject& event) {
  Timeline& timeline = *event.origin.timeline;
  if (!timeline.is_brief()) outlast(event.event);
  unlocked([&] { event.event.wait(); });
  if (!timeline.forecast().is_brief()) timeline.query();
}

// The pool would hand the memory on at once, knowing nothing of the other library's work.
Storage::~Storage() {
  if (is_lent_on_gpu && !is_exiting()) unlocked([&] { cuda::finish_all_work(device->device); });
}

}  // namespace gantry::python
