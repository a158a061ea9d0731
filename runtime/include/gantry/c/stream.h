// Streams and events. A stream runs its work in order, and its calls return without waiting for it
// unless the stream is many thousands of steps behind. Only events order one stream after another.
#ifndef GANTRY_C_STREAM_H
#define GANTRY_C_STREAM_H

#include "gantry/c/buffer.h"
#include "gantry/c/launch.h"

GANTRY_API gantry_stream* gantry_device_default_stream(gantry_device* device);
GANTRY_API gantry_error* gantry_device_create_stream(gantry_device* device, gantry_stream** stream);
GANTRY_API gantry_device* gantry_stream_device(const gantry_stream* stream);

// These borrow the host's memory until the copy completes.
GANTRY_API gantry_error* gantry_stream_upload(gantry_stream* stream, gantry_buffer* destination,
                                              gantry_host_array source);
GANTRY_API gantry_error* gantry_stream_download(gantry_stream* stream, gantry_buffer* source,
                                                gantry_host_array destination);
// Copies between buffers that do not overlap, of any kind and on any device. They must match as a
// gantry_host_array matches its buffer.
GANTRY_API gantry_error* gantry_stream_copy(gantry_stream* stream, gantry_buffer* destination,
                                            gantry_buffer* source);
// Sets every element to a number, which takes the buffer's dtype, or repeats 1, 2, 4, 8 or 16
// bytes. Two numbers make a complex one.
GANTRY_API gantry_error* gantry_stream_fill(gantry_stream* stream, gantry_buffer* buffer,
                                            const gantry_argument* value);

// Waits for all that is queued. Reports the first failure since the last wait, and forgets it.
GANTRY_API gantry_error* gantry_stream_wait(gantry_stream* stream);
// Whether all that is queued has ended, well or not.
GANTRY_API gantry_error* gantry_stream_query(gantry_stream* stream, bool* done);

// `failure` is null, or what the next wait will report; it is lent for the call.
typedef void (*gantry_host_callback)(void* user_data, const gantry_error* failure);

// Calls `callback` once, on a Gantry thread, after the work before it, even if that failed. Later
// work waits for it. It may use the API, but not to wait for work that comes after it.
GANTRY_API gantry_error* gantry_stream_call(gantry_stream* stream, gantry_host_callback callback,
                                            void* user_data);
// Makes the next wait fail, unless an earlier failure will. For a callback whose own work failed.
GANTRY_API void gantry_stream_fail(gantry_stream* stream, gantry_status status,
                                   const char* message);

// An event stands for the work that was queued before it.
GANTRY_API gantry_error* gantry_stream_record(gantry_stream* stream, bool timed,
                                              gantry_event** event);
// Holds later work until the event, which may be any device's. Its failure becomes this stream's.
GANTRY_API gantry_error* gantry_stream_wait_for(gantry_stream* stream, gantry_event* event);

// Reports a failure of the work before the event, which its stream's next wait reports too.
GANTRY_API gantry_error* gantry_event_wait(gantry_event* event);
GANTRY_API gantry_error* gantry_event_query(gantry_event* event, bool* done);
// Waits for two timed events of one device, and gives the device's time between them.
GANTRY_API gantry_error* gantry_event_seconds_between(gantry_event* start, gantry_event* end,
                                                      double* seconds);

#endif  // GANTRY_C_STREAM_H
