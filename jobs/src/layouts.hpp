// Works out every buffer's dtype and shape, and with them the job's named sizes.
#ifndef GANTRY_JOBS_LAYOUTS_HPP
#define GANTRY_JOBS_LAYOUTS_HPP

#include "gantry/ndarray.hpp"
#include "spec.hpp"

namespace gantry::jobs {

using Shape = std::vector<std::uint64_t>;

// What is known of the data that a buffer starts with. Nothing is, for one that is only filled.
struct Evidence {
  std::string subject;  // For messages: "'photo.npy'".
  std::optional<gantry_dtype> dtype;
  // Only a bound buffer may have both of these.
  std::optional<Shape> shape;
  std::optional<std::uint64_t> bytes;
  // The layout of the job's own data where other data replaces it. It stands for a `dtype` or a
  // `shape` that the job leaves out.
  std::optional<ArrayLayout> replaced;
};

// Of the file or the values that the job gives the buffer.
Evidence own_evidence(const BufferSpec& spec);
Evidence file_evidence(const BufferSpec& spec, const std::string& path);
Evidence bound_evidence(const BufferSpec& spec, const Buffer& buffer);
// For Evidence::replaced. The job's own file need not exist when it is replaced.
std::optional<ArrayLayout> replaced_layout(const BufferSpec& spec);

// `evidence` and the result run parallel to `specs`. Adds the named sizes to `scope`.
std::vector<ArrayLayout> resolve_layouts(std::span<const BufferSpec> specs,
                                         std::span<const Evidence> evidence, Scope& scope);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_LAYOUTS_HPP
