#include "batches.hpp"

#include <cstring>

namespace gantry::python {
namespace {

std::span<std::byte> bytes_of(const Foreign& array) {
  return {static_cast<std::byte*>(array.data), array.bytes()};
}

// The layout of as many of the rows as take `bytes`.
ArrayLayout rows_within(ArrayLayout layout, std::uint64_t bytes) {
  layout.shape.at(0) = 1;
  layout.shape[0] = bytes / std::max<std::uint64_t>(layout.byte_size(), 1);
  return layout;
}

void check_layout(const char* what, const Foreign& array, const ArrayLayout& wanted) {
  const ArrayLayout given{array.element.dtype, array.shape};
  if (given != wanted)
    refuse("%s is %s, but must be %s", what, given.to_string().c_str(), wanted.to_string().c_str());
}

std::optional<Foreign> dense_memory_of(nb::handle given) {
  if (PyObject_CheckBuffer(given.ptr()) == 0) return std::nullopt;
  Foreign memory = Foreign::view(given);
  return memory.flaw == nullptr ? std::optional(std::move(memory)) : std::nullopt;
}

}  // namespace

nb::object to_numpy(const ArrayLayout& layout, std::span<const std::byte> bytes) {
  static constinit const Import empty{"numpy", "empty"};
  nb::object array = empty(to_tuple(layout.shape), Element{layout.dtype}.numpy_dtype());
  void* const data = Foreign::view(array).data;
  unlocked([&] { std::memcpy(data, bytes.data(), bytes.size()); });
  return array;
}

RowSource row_source(nb::handle given, std::vector<nb::object>& kept) {
  if (const auto memory = dense_memory_of(given)) {
    kept.push_back(memory->owner);
    return RowSource::from_memory({memory->element.dtype, memory->shape}, bytes_of(*memory));
  }
  const ArrayLayout layout{Foreign::values_of(given[nb::slice(0)]).element.dtype,
                           shape_from(given.attr("shape"))};
  return {layout, [given, layout](std::uint64_t first, std::span<std::byte> rows) {
            const nb::gil_scoped_acquire gil;
            const ArrayLayout wanted = rows_within(layout, rows.size());
            const Foreign part =
                Foreign::values_of(given[nb::slice(first, first + wanted.shape[0])]);
            check_layout("a slice of a source", part, wanted);
            std::memcpy(rows.data(), part.data, rows.size());
          }};
}

RowSink row_sink(const std::string& name, nb::handle given, std::vector<nb::object>& kept) {
  const std::string label = "the sink '" + name + "'";
  const auto whole = std::make_shared<ArrayLayout>();
  const auto start = [given, label, whole](const ArrayLayout& layout) {
    *whole = layout;
    const nb::gil_scoped_acquire gil;
    if (PyObject_CheckBuffer(given.ptr()) != 0)
      check_layout(label.c_str(), Foreign::view(given), layout);
  };
  if (const auto memory = dense_memory_of(given); memory && !memory->is_read_only) {
    kept.push_back(memory->owner);
    return {.write = RowSink::to_memory(bytes_of(*memory)).write, .start = start};
  }
  return {.write =
              [given, whole](std::uint64_t first, std::span<const std::byte> bytes) {
                const nb::gil_scoped_acquire gil;
                const ArrayLayout layout = rows_within(*whole, bytes.size());
                const nb::object rows = to_numpy(layout, bytes);
                if (PyCallable_Check(given.ptr()) != 0) {
                  given(first, rows);
                } else {
                  given[nb::slice(first, first + layout.shape[0])] = rows;
                }
              },
          .start = start};
}

std::function<bool(std::uint64_t, std::uint64_t)> progress_of(nb::handle progress) {
  return [progress](std::uint64_t done, std::uint64_t rows) {
    if (is_exiting()) return false;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const nb::object answer = progress.is_none() ? nb::none() : progress(done, rows);
    return answer.is_none() || static_cast<bool>(nb::bool_(answer));
  };
}

}  // namespace gantry::python
