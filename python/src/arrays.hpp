// Making arrays, and copying between them and the host.
#pragma once

#include "foreign.hpp"

namespace gantry::python {

ArrayObject make_array(const DeviceRef& device, Buffer buffer, Shape shape, Element element);
ArrayObject allocate(const DeviceRef& device, Shape shape, Element element,
                     gantry_memory_kind kind = GANTRY_MEMORY_DEVICE);
ArrayObject allocate_in_order(const StreamObject& stream, Shape shape, Element element);
// A new array with the values of anything array-like. `dtype` may be None.
ArrayObject copy_to(const DeviceRef& device, nb::handle data, nb::handle dtype,
                    gantry_memory_kind kind = GANTRY_MEMORY_DEVICE);

// Why the device cannot use the memory in place, or null.
const char* obstacle_to_sharing(const DeviceObject& device, const Foreign& foreign);
ArrayObject share(const DeviceRef& device, const Foreign& foreign);

// Says that what `stream` has queued makes the array's first contents.
void make_ready_on(const StreamObject& stream, ArrayObject& array);
void wait_until_ready(Storage& storage);
// Holds the stream's later work until the array is ready.
void follow_ready(Timeline& timeline, Storage& storage);

bool is_host_visible(const ArrayObject& array);
void check_writable(const ArrayObject& array);
// Equal sizes are the runtime's to check. This refuses axes in another order or of other sizes.
void check_shapes_agree(const Shape& destination, const Shape& source);
void check_destination(const Foreign& destination, const ArrayObject& source);
// The dtype to give `data` on its way into `array`: none for data that has one of its own.
nb::object dtype_for_list(const ArrayObject& array, nb::handle data);

// `stream` is a Stream or None.
void fill(Self<ArrayObject> array, nb::handle value, nb::handle stream);

// These wait for the work that uses the array. Ctrl-C ends the wait.
void wait_for_uses(const ArrayObject& array);
void read_into(const ArrayObject& array, const Foreign& destination);
void write_from(const ArrayObject& array, const Foreign& source);
nb::object to_numpy(const ArrayObject& array);

}  // namespace gantry::python
