// DLPack, both ways. nanobind's own support ignores streams.
#pragma once

#include <optional>

#include "foreign.hpp"

namespace gantry::python::dlpack {

enum class Kind : std::uint8_t { Int = 0, UInt = 1, Float = 2, Complex = 5, Bool = 6 };

std::optional<gantry_dtype> dtype_with(Kind kind, std::size_t bytes);

bool is_producer(nb::handle value);
// Whether it is a producer, and its memory is not the host's.
bool is_on_gpu(nb::handle value);
// See Foreign::view.
Foreign consume(nb::handle producer, const StreamObject* consumer);

// `__dlpack_device__` and `__dlpack__`. Memory that cannot be shared is offered as a host's copy.
nb::object device_of(const ArrayObject& array);
nb::object produce(Self<ArrayObject> array, nb::handle stream, nb::handle max_version,
                   nb::handle device, nb::handle copy);

}  // namespace gantry::python::dlpack
