#include "layouts.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "context.hpp"
#include "files/array_file.hpp"
#include "gantry/names.hpp"

namespace gantry::jobs {
namespace {

// One buffer's declaration, held against its data.
class Declaration {
 public:
  Declaration(const BufferSpec& spec, const Evidence& data) : spec_(spec), data_(data) {}

  // Gives each new name in the shape the size of its axis.
  void name_axes(const Shape& actual, Scope& scope) const {
    if (!spec_.shape || spec_.shape->size() != actual.size()) return;
    for (std::size_t axis = 0; axis < actual.size(); ++axis) {
      if (const std::string* name = (*spec_.shape)[axis].bare_name()) {
        scope.emplace(*name, Scalar(actual[axis]));
      }
    }
  }

  // Data with no shape of its own can give one name its size: what the other axes leave over.
  void name_remainder(Scope& scope) const {
    if (!spec_.shape || !data_.bytes) return;
    const std::string* name = nullptr;
    ArrayLayout known{dtype()};
    for (const Expression& size : *spec_.shape) {
      if (size.is_known_in(scope)) {
        known.shape.push_back(size.size(scope));
      } else if (!name && size.bare_name()) {
        name = size.bare_name();
      } else {
        return;
      }
    }
    const std::uint64_t unit = byte_size(known);
    if (!name || unit == 0) return;
    if (*data_.bytes % unit != 0) {
      fail(fmt::format("{} holds {}, which is no whole multiple of {}", data_.subject,
                       amount(*data_.bytes), amount(unit)));
    }
    scope.emplace(*name, Scalar(*data_.bytes / unit));
  }

  ArrayLayout layout(const Scope& scope) const {
    const gantry_dtype type = dtype();
    ArrayLayout result{type, shape(scope)};
    const std::uint64_t bytes = byte_size(result);
    if (data_.shape && *data_.shape != result.shape) {
      fail(fmt::format("{} has the shape {}, and the job expects {}", data_.subject, *data_.shape,
                       describe(result.shape)));
    }
    if (data_.bytes && *data_.bytes != bytes) {
      fail(fmt::format("{} holds {}, and {} {} takes {}", data_.subject, amount(*data_.bytes),
                       name_of(type), describe(result.shape), amount(bytes)));
    }
    return result;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(GANTRY_ERROR_CONFIG, fmt::format("{}: {}", spec_.context(), cause));
  }

  std::uint64_t byte_size(const ArrayLayout& layout) const {
    return with_context([&] { return spec_.context(); }, [&] { return layout.byte_size(); });
  }

  gantry_dtype dtype() const {
    std::optional<gantry_dtype> expected = spec_.dtype;
    if (!expected && data_.replaced) expected = data_.replaced->dtype;
    if (expected && data_.dtype && expected != data_.dtype) {
      fail(fmt::format("{} holds {}, and the job expects {}", data_.subject, name_of(*data_.dtype),
                       name_of(*expected)));
    }
    if (!expected && !data_.dtype)
      fail(fmt::format("{} is raw bytes, so it needs a 'dtype'", data_.subject));
    return expected ? *expected : *data_.dtype;
  }

  Shape shape(const Scope& scope) const {
    if (!spec_.shape) {
      if (data_.replaced) return data_.replaced->shape;
      return data_.shape ? *data_.shape : Shape{*data_.bytes / size_of(dtype())};
    }
    if (data_.shape && data_.shape->size() != spec_.shape->size()) {
      fail(fmt::format("{} has the shape {}, and the job expects {}", data_.subject, *data_.shape,
                       written_shape()));
    }
    Shape sizes;
    for (const Expression& size : *spec_.shape) {
      if (data_.bytes && size.bare_name() && !size.is_known_in(scope)) {
        fail(fmt::format("the length of {} cannot settle '{}' in {}; make all names but one params",
                         data_.subject, *size.bare_name(), written_shape()));
      }
      sizes.push_back(size.size(scope));
    }
    return sizes;
  }

  std::string written_shape() const {
    std::vector<std::string_view> sizes;
    for (const Expression& size : *spec_.shape) sizes.emplace_back(size.node().as_string());
    return fmt::format("[{}]", fmt::join(sizes, ", "));
  }

  // "[h, 4] = [480, 4]".
  std::string describe(const Shape& sizes) const {
    std::string text = fmt::format("{}", sizes);
    if (spec_.shape && written_shape() != text) return written_shape() + " = " + text;
    return text;
  }

  std::string amount(std::uint64_t bytes) const {
    const std::uint64_t width = size_of(dtype());
    if (!data_.dtype || bytes % width != 0) return fmt::format("{} bytes", bytes);
    return fmt::format("{} elements", bytes / width);
  }

  const BufferSpec& spec_;
  const Evidence& data_;
};

std::size_t stated_rank(const BufferSpec& spec) { return spec.shape ? spec.shape->size() : 0; }

}  // namespace

Evidence file_evidence(const BufferSpec& spec, const std::string& path) {
  Evidence evidence{fmt::format("'{}'", path)};
  if (is_raw_file(path)) {
    evidence.bytes = raw_file_size(path);
  } else {
    const ArrayLayout layout = peek_layout(path, stated_rank(spec));
    evidence.dtype = layout.dtype;
    evidence.shape = layout.shape;
  }
  return evidence;
}

Evidence own_evidence(const BufferSpec& spec) {
  if (spec.bundled && spec.bundled->data) {
    const ArrayLayout& layout = spec.bundled->data->layout();
    return {"the bundle's data", layout.dtype, layout.shape};
  }
  if (spec.file) return file_evidence(spec, *spec.file);
  if (!spec.values) return {};
  Evidence evidence{"'values'", spec.dtype};
  if (!spec.shape || spec.shape->size() == spec.values->shape.size()) {
    evidence.shape = spec.values->shape;
  } else {
    evidence.bytes = ArrayLayout{*spec.dtype, spec.values->shape}.byte_size();
  }
  return evidence;
}

Evidence bound_evidence(const BufferSpec& spec, const Buffer& buffer) {
  Evidence evidence{"the bound buffer"};
  if (buffer.dtype() != GANTRY_DTYPE_NONE && !(spec.reinterpret && spec.dtype)) {
    evidence.dtype = buffer.dtype();
  }
  evidence.bytes = buffer.bytes();
  return evidence;
}

std::optional<ArrayLayout> replaced_layout(const BufferSpec& spec) {
  if (spec.bundled) return spec.bundled->stated;
  if (spec.values) return ArrayLayout{*spec.dtype, spec.values->shape};
  if (spec.file && file_exists(*spec.file) && !is_raw_file(*spec.file))
    return peek_layout(*spec.file, stated_rank(spec));
  return std::nullopt;
}

std::vector<ArrayLayout> resolve_layouts(std::span<const BufferSpec> specs,
                                         std::span<const Evidence> evidence, Scope& scope) {
  const auto for_each_buffer = [&](const auto& action) {
    for (std::size_t i = 0; i < specs.size(); ++i)
      action(Declaration(specs[i], evidence[i]), evidence[i]);
  };
  // From the surest source of a size to the least sure.
  for_each_buffer([&](const Declaration& buffer, const Evidence& data) {
    if (data.shape) buffer.name_axes(*data.shape, scope);
  });
  for_each_buffer(
      [&](const Declaration& buffer, const Evidence&) { buffer.name_remainder(scope); });
  for_each_buffer([&](const Declaration& buffer, const Evidence& data) {
    buffer.name_remainder(scope);
    if (data.bytes && data.replaced) buffer.name_axes(data.replaced->shape, scope);
  });

  // Inputs go first: a fault in one is the cause of the unknown names in other buffers.
  std::vector<ArrayLayout> layouts;
  for_each_buffer([&](const Declaration& buffer, const Evidence& data) {
    if (data.shape || data.bytes) buffer.layout(scope);
  });
  for_each_buffer(
      [&](const Declaration& buffer, const Evidence&) { layouts.push_back(buffer.layout(scope)); });
  return layouts;
}

}  // namespace gantry::jobs
