// gantry/c/stream.h and gantry/c/launch.h.
#include "gantry/c/stream.h"

#include "api/objects.hpp"
#include "launch/launch.hpp"
#include "launch/number.hpp"
#include "operation/plan_cache.hpp"

using namespace gantry::core;

gantry_stream* gantry_device_default_stream(gantry_device* device) {
  return property<Stream*>(device, nullptr, [](Device& d) { return &d.default_stream(); });
}

gantry_error* gantry_device_create_stream(gantry_device* device, gantry_stream** stream) {
  return guard(stream, [&] { return Ref<Stream>::make(object(device), nullptr, false).leak(); });
}

gantry_device* gantry_stream_device(const gantry_stream* stream) {
  return property<Device*>(stream, nullptr, [](Stream& s) { return &s.device(); });
}

bool gantry_number_store(const gantry_argument* number, gantry_dtype dtype, void* destination) {
  return number != nullptr && destination != nullptr && is_number(*number) &&
         store_number(*number, dtype, destination);
}

gantry_error* gantry_stream_launch(gantry_stream* stream, gantry_kernel* kernel,
                                   const gantry_range* range, uint32_t flags,
                                   const gantry_argument* arguments, size_t count) {
  return guard([&] {
    check_launch_flags(flags);
    launch(object(stream), object(kernel).code(), required(range, "the range"), flags,
           required_span(arguments, count, "the list of arguments"));
  });
}

gantry_error* gantry_stream_run(gantry_stream* stream, const char* name,
                                const gantry_array* operands, size_t operand_count,
                                const gantry_operation_setting* settings, size_t setting_count) {
  return guard([&] {
    object(stream).device().plans().run(
        object(stream), &required(name, "the operation's name"),
        required_span(operands, operand_count, "the list of operands"),
        required_span(settings, setting_count, "the list of options"));
  });
}

gantry_error* gantry_stream_upload(gantry_stream* stream, gantry_buffer* destination,
                                   gantry_host_array source) {
  return guard(
      [&] { object(stream).transfer(GANTRY_COMMAND_UPLOAD, object(destination), source); });
}

gantry_error* gantry_stream_download(gantry_stream* stream, gantry_buffer* source,
                                     gantry_host_array destination) {
  return guard(
      [&] { object(stream).transfer(GANTRY_COMMAND_DOWNLOAD, object(source), destination); });
}

gantry_error* gantry_stream_copy(gantry_stream* stream, gantry_buffer* destination,
                                 gantry_buffer* source) {
  return guard([&] { object(stream).copy(object(destination), object(source)); });
}

gantry_error* gantry_stream_fill(gantry_stream* stream, gantry_buffer* buffer,
                                 const gantry_argument* value) {
  return guard([&] { object(stream).fill(object(buffer), required(value, "the value")); });
}

gantry_error* gantry_stream_wait(gantry_stream* stream) {
  return guard([&] { object(stream).wait(); });
}

gantry_error* gantry_stream_query(gantry_stream* stream, bool* done) {
  return guard(done, [&] { return object(stream).queue().query(); });
}

gantry_error* gantry_stream_call(gantry_stream* stream, gantry_host_callback callback,
                                 void* user_data) {
  return guard([&] { object(stream).call(&required(callback, "the callback"), user_data); });
}

void gantry_stream_fail(gantry_stream* stream, gantry_status status, const char* message) {
  if (stream == nullptr) return;
  try {  // With no memory for the message, that is the failure.
    throw gantry::Error(status != GANTRY_OK ? status : GANTRY_ERROR_INTERNAL,
                        message != nullptr ? message : "a host callback failed");
  } catch (...) {
    object(stream).queue().fail(caught_error());
  }
}

gantry_error* gantry_stream_record(gantry_stream* stream, bool timed, gantry_event** event) {
  return guard(event, [&] { return Ref<Event>::make(object(stream), timed).leak(); });
}

gantry_error* gantry_stream_wait_for(gantry_stream* stream, gantry_event* event) {
  return guard([&] { object(stream).wait_for(object(event)); });
}

gantry_error* gantry_event_wait(gantry_event* event) {
  return guard([&] { object(event).wait(); });
}

gantry_error* gantry_event_query(gantry_event* event, bool* done) {
  return guard(done, [&] { return object(event).query(); });
}

gantry_error* gantry_event_seconds_between(gantry_event* start, gantry_event* end,
                                           double* seconds) {
  return guard(seconds, [&] { return object(end).seconds_since(object(start)); });
}
