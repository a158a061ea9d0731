#include "device/interop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "api/boundary.hpp"
#include "config/backend_string.hpp"
#include "config/check.hpp"
#include "device/process.hpp"
#include "gantry/c_strings.hpp"
#include "gantry/support/suggest.hpp"
#include "host_loan.hpp"
#include "launch/number.hpp"
#include "registry/call.hpp"

namespace gantry::core {
namespace {

using detail::read_names;
using Names = std::vector<std::string>;

bool is_among(std::string_view name, const Names& names) {
  return std::ranges::find(names, name) != names.end();
}

void check_name(const Backend& backend, std::string_view object, const char* name,
                const Names& names) {
  if (is_among(required_text(name, "the name of a native handle"), names)) return;
  throw Error(GANTRY_ERROR_NOT_FOUND,
              fmt::format("a {} of backend '{}' has no native handle '{}'{}", object, backend.name,
                          name, support::suggestion(name, names)));
}

std::span<const gantry_native_handle> checked_handles(const Backend& backend,
                                                      std::string_view object,
                                                      gantry_native_handles given,
                                                      const Names& names) {
  const auto handles = required_span(given.handles, given.count, "the native handles");
  for (const gantry_native_handle& handle : handles)
    check_name(backend, object, handle.name, names);
  return handles;
}

void check_source(const Driver& driver, const gantry_handle_source& source, std::string_view object,
                  const char* name) {
  driver.check_usable();
  check_name(driver.backend(), object, name,
             source.get != nullptr ? read_names(source.names) : Names{});
}

std::uint64_t ask(const Driver& driver, const gantry_handle_source& source, void* object,
                  const char* name, bool retain) {
  std::uint64_t value = 0;
  call_plugin(source.get, driver.handle(), object, name, retain, &value);
  return value;
}

struct WrappedBlock final : Block {
  WrappedBlock(const Driver& owner, gantry_native_handles handles, std::uint64_t bytes)
      : driver(owner) {
    gantry_wrapped wrapped{};
    call_plugin(driver.interop().wrap, driver.handle(), handles, bytes, &wrapped);
    allocation = wrapped.allocation;
    address = wrapped.address;
    size = bytes;
    is_wrapped = true;
  }
  ~WrappedBlock() override {
    if (driver.interop().unwrap != nullptr && driver.may_destroy(allocation.handle)) {
      driver.interop().unwrap(driver.handle(), allocation.handle);
    }
  }

  const Driver& driver;
  HostLoan loan;
};

}  // namespace

std::uint64_t native_handle(const Device& device, const char* name, bool retain) {
  const Driver& driver = device.driver();
  check_source(driver, driver.interop().device, "device", name);
  return ask(driver, driver.interop().device, driver.handle(), name, retain);
}

std::uint64_t native_handle(const Stream& stream, const char* name, bool retain) {
  const Driver& driver = stream.device().driver();
  check_source(driver, driver.interop().queue, "stream", name);
  stream.queue().share_with_host();
  return ask(driver, driver.interop().queue, stream.queue().handle(), name, retain);
}

gantry_native_buffer native_handle(const Buffer& buffer, const char* name, bool retain) {
  const Driver& driver = buffer.driver();
  check_source(driver, driver.interop().allocation, "buffer", name);
  if (buffer.kind() == GANTRY_MEMORY_HOST) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "a buffer of ordinary host memory has no native handle");
  }
  Block* block = buffer.block();
  if (block == nullptr) return {};
  check_has_memory(block);
  if (const Use& use = block->inherited; use.queue) use.queue->wait_until(use.serial);
  block->is_exported = true;
  return {ask(driver, driver.interop().allocation, block->allocation.handle, name, retain),
          buffer.region().offset};
}

Ref<Device> adopt_device(std::shared_ptr<const Setup> setup, std::string_view backend_string,
                         gantry_native_handles handles) {
  const Backend& backend = setup->registry().backend(only_backend(backend_string));
  process::check_not_inherited(backend);
  const auto interop = extension_or_empty<gantry_interop_table>(backend, GANTRY_EXTENSION_INTEROP);
  if (interop.adopt_device == nullptr)
    Driver::refuse_ability(backend, "adopt a device of the host's");

  const Names queue_names = read_names(interop.queue.names);
  Names names = read_names(interop.device.names);
  names.insert(names.end(), queue_names.begin(), queue_names.end());
  const bool has_queue = std::ranges::any_of(
      checked_handles(backend, "device", handles, names),
      [&](const gantry_native_handle& handle) { return is_among(handle.name, queue_names); });

  const OptionValues options =
      options_of(backend, setup->settings_with(backend_string), setup->registry());
  DescribedDevices written;
  const gantry_device_sink sink = written.sink();
  void* handle = nullptr;
  call_plugin(interop.adopt_device, backend.factory.self, options.abi(), handles, &sink, &handle);
  BackendHandle owned(handle, backend.device.close);
  const std::vector<DeviceInfo> described = written.take();
  if (const char* reason =
          described.empty() ? "its backend did not describe it" : described[0]->unusable_reason) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, fmt::format("cannot adopt the device: {}", reason));
  }
  return Ref<Device>::make(std::move(setup), Candidate{&backend, options, described[0]},
                           std::move(owned),
                           has_queue && interop.adopt_queue != nullptr ? &handles : nullptr);
}

Ref<Stream> adopt_stream(Device& device, gantry_native_handles handles) {
  const Driver& driver = device.driver();
  if (driver.interop().adopt_queue != nullptr) {
    checked_handles(driver.backend(), "stream", handles, read_names(driver.interop().queue.names));
  }
  return Ref<Stream>::make(device, &handles, false);
}

Ref<Buffer> wrap_buffer(Device& device, gantry_native_handles handles, gantry_dtype dtype,
                        std::uint64_t count, gantry_release release) {
  const Driver& driver = device.driver();
  driver.check_usable();
  if (driver.interop().wrap == nullptr)
    Driver::refuse_ability(driver.backend(), "wrap memory of the host's");
  checked_handles(driver.backend(), "buffer", handles,
                  read_names(driver.interop().allocation.names));
  auto block = std::make_unique<WrappedBlock>(driver, handles, bytes_for(dtype, count));
  if (const std::size_t alignment = size_of(scalar_of(dtype)); block->address % alignment != 0) {
    throw Error(
        GANTRY_ERROR_INVALID_ARGUMENT,
        fmt::format("memory that holds {} must be aligned to {} bytes, but it starts at {:#x}",
                    name_of(dtype), alignment, block->address));
  }
  HostLoan& loan = block->loan;
  auto buffer = Ref<Buffer>::make(device, dtype, std::move(block));
  loan.accept(release);
  return buffer;
}

}  // namespace gantry::core
