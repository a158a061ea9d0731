#include "store/manifest_bytes.hpp"

#include <vector>

#include "store/archive.hpp"

namespace gantry::core {
namespace {

// One description of each struct serves both directions. A new field belongs here too, with a new
// version of the bundle format.
void transfer(auto& archive, gantry_location& it) { archive(it.file, it.line, it.column); }
void transfer(auto& archive, gantry_field& it) { archive(it.offset, it.count, it.dtype); }
void transfer(auto& archive, gantry_requirement& it) { archive(it.feature, it.location); }
void transfer(auto& archive, gantry_affine_term& it) {
  archive(it.coefficient, it.axis, it.parameter);
}
void transfer(auto& archive, gantry_access_bound& it) {
  archive(it.size, it.id_limits[0], it.id_limits[1], it.id_limits[2], it.location);
  archive.list(it.terms, it.term_count);
}
void transfer(auto& archive, gantry_parameter& it) {
  archive(it.kind, it.name, it.type_name, it.dtype, it.vector_width, it.size, it.alignment,
          it.access, it.hidden, it.hidden_index, it.is_optional, it.opaque);
  archive.list(it.fields, it.field_count);
  archive.list(it.bounds, it.bound_count);
}
void transfer(auto& archive, gantry_report_site& it) {
  archive(it.value_count, it.message, it.location, it.kind);
}
void transfer(auto& archive, gantry_kernel_info& it) {
  archive(it.name, it.location, it.required_local_size[0], it.required_local_size[1],
          it.required_local_size[2], it.local_memory, it.uses_groups);
  archive.list(it.parameters, it.parameter_count);
  archive.list(it.requirements, it.requirement_count);
  archive.list(it.report_sites, it.report_site_count);
}
void transfer(auto& archive, gantry_manifest& it) { archive.list(it.kernels, it.kernel_count); }

class ManifestWriter {
 public:
  void operator()(auto... fields) { (write(fields), ...); }

  template <typename T>
  void list(const T* items, std::uint32_t count) {
    writer(count);
    for (const T& item : std::span(items, count)) write(item);
  }

  Writer writer;

 private:
  template <typename T>
  void write(T field) {
    if constexpr (PlainValue<T> || std::same_as<T, const char*>) {
      writer(field);
    } else if constexpr (std::is_pointer_v<T>) {
      write(*field);
    } else {
      transfer(*this, field);
    }
  }
};

// Owns all that the structs it reads point to.
class ManifestReader {
 public:
  explicit ManifestReader(std::string_view bytes) : reader_(bytes) {}

  void operator()(auto&... fields) { (read(fields), ...); }

  template <typename T>
  void list(const T*& items, std::uint32_t& count) {
    auto& kept = keep<std::vector<T>>();
    reader_(count);
    while (kept.size() < count) read(kept.emplace_back());
    items = kept.data();
  }

 private:
  template <typename T>
  T& keep() {
    return *static_cast<T*>(storage_.emplace_back(std::make_shared<T>()).get());
  }

  template <typename T>
  void read(T& field) {
    if constexpr (PlainValue<T>) {
      reader_(field);
    } else if constexpr (std::same_as<T, const char*>) {
      auto& text = keep<std::string>();
      reader_(text);
      field = text.c_str();
    } else if constexpr (std::is_pointer_v<T>) {
      auto& pointee = keep<std::remove_const_t<std::remove_pointer_t<T>>>();
      read(pointee);
      field = &pointee;
    } else {
      if constexpr (requires { field.struct_size; }) field.struct_size = sizeof field;
      transfer(*this, field);
    }
  }

  Reader reader_;
  std::vector<std::shared_ptr<void>> storage_;
};

}  // namespace

std::string encode_manifest(const Manifest& manifest) {
  ManifestWriter archive;
  archive(manifest.full());
  return std::move(archive.writer.bytes);
}

std::shared_ptr<const Manifest> decode_manifest(std::string_view bytes) {
  ManifestReader archive(bytes);
  gantry_manifest manifest{};
  archive(manifest);
  return std::make_shared<Manifest>(manifest, /*is_native=*/false);
}

}  // namespace gantry::core
