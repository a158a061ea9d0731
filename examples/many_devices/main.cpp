// Splits one computation across all the devices of this machine, whatever their backends.
//
//   many_devices [--every-route] [COUNT]
//
// A thread for each device takes the next piece whenever its device is free, so a fast device does
// more of them, and nothing need be known about speeds. Hardware that several backends reach is
// used through the first, unless --every-route is given.
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <future>
#include <gantry/gantry.hpp>
#include <iostream>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "collatz_bundle.h"

namespace {

constexpr std::size_t kPiecesPerDevice = 16;

// The backend string that picks one listed device, as in "cuda:device_id=1".
std::string route_to(const gantry::BackendReport& backend, const gantry_device_info& device) {
  const auto option =
      std::ranges::find(backend.options, GANTRY_OPTION_DEVICE, &gantry_option::type);
  if (option == backend.options.end()) return backend.name;
  return backend.name + ":" + option->name + "=" + std::to_string(device.id);
}

// The same for two routes to one piece of hardware.
std::string identity_of(const gantry_device_info& device, const std::string& route) {
  if (device.kind == GANTRY_DEVICE_CPU || device.is_software) return "the processor";
  const std::string uuid = gantry::uuid_text(device.uuid);
  return uuid.empty() ? route : uuid;
}

std::vector<gantry::Device> open_all(const gantry::Runtime& runtime, bool takes_every_route) {
  struct Route {
    std::string text;
    gantry::DeviceInfo device;
  };
  std::vector<Route> routes;
  for (const gantry::BackendReport& backend : runtime.backends()) {
    if (!backend.is_requested || !runtime.is_usable(backend.name)) continue;
    for (const gantry::DeviceInfo& device : runtime.list_devices(backend.name)) {
      routes.push_back({route_to(backend, *device), device});
    }
  }
  // The backend `cpu` is the best route to the processor.
  std::ranges::stable_partition(routes, [](const Route& route) { return route.text == "cpu"; });

  std::vector<gantry::Device> devices;
  std::set<std::string> in_use;
  for (const auto& [text, device] : routes) {
    const std::string identity = takes_every_route ? text : identity_of(*device, text);
    if (in_use.contains(identity) || !runtime.is_usable(text)) continue;
    in_use.insert(identity);
    devices.push_back(runtime.device(text));
  }
  if (devices.empty()) devices.push_back(runtime.device());  // Throws, with every reason.
  return devices;
}

struct Work {
  std::span<std::uint32_t> steps;  // Of the numbers from 1.
  std::size_t piece_size;
  std::atomic<std::size_t> next_piece;
};

// Does `piece`, then whichever are left. Returns how many it did.
int work_on(const gantry::Device& device, Work& work, std::size_t piece) {
  const gantry::Kernel collatz = device.build(collatz_bundle()).kernel("collatz");
  const gantry::Buffer buffer = device.allocate<std::uint32_t>(work.piece_size);
  int done = 0;
  for (; piece * work.piece_size < work.steps.size(); piece = work.next_piece++, ++done) {
    const std::size_t start = piece * work.piece_size;
    const std::size_t count = std::min(work.piece_size, work.steps.size() - start);
    const gantry::Buffer results = buffer.view(0, count);
    device.stream()
        .launch(collatz, {.global = {count}}, results, start + 1)
        .download(results, work.steps.subspan(start, count))
        .wait();
  }
  return done;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const bool takes_every_route = std::erase(arguments, "--every-route") != 0;
  const long long count = arguments.empty() ? 10'000'000 : std::stoll(arguments[0]);
  if (count < 1) throw std::invalid_argument("COUNT must be at least 1");

  const std::vector<gantry::Device> devices = open_all(gantry::Runtime(), takes_every_route);
  std::vector<std::uint32_t> steps(count);
  Work work{steps, steps.size() / (kPiecesPerDevice * devices.size()) + 1, devices.size()};
  std::vector<std::future<int>> shares;
  shares.reserve(devices.size());
  for (const gantry::Device& device : devices) {
    shares.push_back(
        std::async(std::launch::async, work_on, device, std::ref(work), shares.size()));
  }
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const int pieces = shares[i].get();
    std::cout << devices[i].backend() << " device " << devices[i].info().id << " ("
              << devices[i].name() << "): " << pieces << " pieces\n";
  }

  const auto longest = std::ranges::max_element(steps);
  std::cout << longest - steps.begin() + 1 << " takes the most steps: " << *longest << ", of "
            << std::accumulate(steps.begin(), steps.end(), std::uint64_t{0}) << " in all\n";
} catch (const std::exception& error) {
  std::cerr << "many_devices: " << error.what() << '\n';
  return 1;
}
