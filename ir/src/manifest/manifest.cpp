#include "gantry/ir/manifest.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "bounds.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/portable.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/sdk/rounding.hpp"

namespace gantry::ir {
namespace {

// The set of gantry_access of each parameter.
std::vector<std::uint32_t> find_access(const Function& kernel, const Roots& roots) {
  std::vector<std::uint32_t> access(kernel.parameters.size());
  std::uint32_t unrooted = 0;
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    if (!is_memory_access(instruction.op)) return;
    const std::uint32_t kind = (instruction.op != Op::Store ? GANTRY_ACCESS_READ : 0) |
                               (instruction.op != Op::Load ? GANTRY_ACCESS_WRITE : 0);
    const Value pointer = instruction.operands[0];
    const auto root = roots.of(pointer);
    if (root && root->kind == Root::Kind::Parameter) access[root->index] |= kind;
    if (!root && kernel.type_of(pointer) != Type::PrivatePointer) unrooted |= kind;
  });
  for (std::uint32_t i = 0; i < access.size(); ++i) {
    if (roots.escapes({Root::Kind::Parameter, i})) access[i] |= unrooted;
    if (kernel.parameters[i].kind == GANTRY_PARAMETER_CONSTANT) access[i] &= GANTRY_ACCESS_READ;
    if (kernel.parameters[i].kind == GANTRY_PARAMETER_VALUE) access[i] = 0;
  }
  return access;
}

// The set of gantry_feature that one instruction needs. Halves may be moved and converted anywhere.
std::uint64_t features_of(const Instruction& instruction, const Function& kernel) {
  const auto has = [&](std::span<const Value> values, Type type) {
    return std::ranges::any_of(values, [&](Value value) { return kernel.type_of(value) == type; });
  };
  const Op op = instruction.op;
  if (op == Op::Atomic) {
    return bit_width(kernel.type_of(instruction.result())) == 64 ? GANTRY_FEATURE_INT64_ATOMICS
                                                                 : GANTRY_FEATURE_ATOMICS;
  }
  // What has no operands has been moved, and a use of it names a better place.
  if (instruction.operands.empty()) return 0;
  const bool computes = is_float_arithmetic(op) || is_comparison(op) || op == Op::Builtin;
  const bool has_double =
      has(instruction.operands, Type::F64) || has(instruction.results, Type::F64);
  return (computes && has(instruction.operands, Type::F16) ? GANTRY_FEATURE_FP16 : 0) |
         (has_double ? GANTRY_FEATURE_FP64 : 0);
}

bool can_tell_groups(const Instruction& instruction, const Function& kernel) {
  switch (instruction.op) {
    case Op::LocalId:
    case Op::GroupId:
    case Op::LocalSize:
    case Op::GroupCount:
    case Op::Barrier: return true;
    case Op::Argument:
    case Op::VariableAddress: return kernel.type_of(instruction.result()) == Type::LocalPointer;
    default: return false;
  }
}

[[noreturn]] void refuse_description(const Function& kernel) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              "the manifest of kernel '" + kernel.name + "' does not describe its IR");
}

std::uint64_t local_memory_of(const Function& kernel) {
  // More than any device has, and small enough that sums cannot wrap.
  constexpr std::uint64_t kCeiling = std::numeric_limits<std::uint64_t>::max() / 4;
  std::uint64_t bytes = 0;
  for (const Variable& variable : kernel.variables) {
    if (variable.pointer_type != Type::LocalPointer) continue;
    bytes = align_up(bytes, variable.alignment);
    bytes = std::min(bytes + std::min(variable.size, kCeiling), kCeiling);
  }
  return bytes;
}

// Builds the C structs, and keeps alive all that they point to.
class ManifestStorage {
 public:
  explicit ManifestStorage(const Module& program) {
    files_.files = program.files;
    for (const ReportSite& site : program.report_sites) {
      sites_.push_back(&keep(describe_site(site)));
    }
    std::vector<const gantry_kernel_info*> kernels;
    for (const Function& function : program.functions) {
      if (!function.is_kernel) continue;
      const Module prepared = prepare_kernel(program, function.name, for_any_backend());
      kernels.push_back(&keep(describe_kernel(prepared.functions.front())));
    }
    manifest = {.struct_size = sizeof(gantry_manifest),
                .kernel_count = count(kernels),
                .kernels = keep(kernels).data()};
  }

  gantry_manifest manifest{};

 private:
  static std::uint32_t count(const auto& list) { return static_cast<std::uint32_t>(list.size()); }

  template <typename T>
  const T& keep(T object) {
    const auto kept = std::make_shared<const T>(std::move(object));
    kept_.push_back(kept);
    return *kept;
  }

  gantry_location place(Location location) const {
    return {files_.file_of(location), location.line, location.column};
  }

  gantry_report_site describe_site(const ReportSite& site) {
    return {.struct_size = sizeof(gantry_report_site),
            .value_count = site.value_count,
            .message = keep(site.message).c_str(),
            .location = place(site.location),
            .kind = site.kind};
  }

  gantry_access_bound describe_bound(const AccessBound& bound) {
    return {.struct_size = sizeof(gantry_access_bound),
            .size = bound.size,
            .terms = keep(bound.terms).data(),
            .term_count = count(bound.terms),
            .id_limits = {bound.id_limits[0], bound.id_limits[1], bound.id_limits[2]},
            .location = place(bound.location)};
  }

  gantry_parameter describe_parameter(const Parameter& parameter, std::uint32_t access,
                                      std::span<const AccessBound> found_bounds) {
    std::vector<gantry_field> fields;
    fields.reserve(parameter.fields.size());
    for (const Field& field : parameter.fields) {
      fields.push_back({field.offset, field.count, field.dtype});
    }
    std::vector<const gantry_access_bound*> bounds;
    for (const AccessBound& bound : found_bounds) bounds.push_back(&keep(describe_bound(bound)));
    return {.struct_size = sizeof(gantry_parameter),
            .kind = parameter.kind,
            .name = keep(parameter.name).c_str(),
            .type_name = keep(parameter.type_name).c_str(),
            .dtype = parameter.dtype,
            .vector_width = parameter.vector_width,
            .size = parameter.size,
            .alignment = parameter.alignment,
            .access = access,
            .field_count = count(fields),
            .fields = keep(fields).data(),
            .bound_count = count(bounds),
            .bounds = keep(bounds).data(),
            .hidden = parameter.hidden,
            .hidden_index = parameter.hidden_index,
            .opaque = parameter.opaque};
  }

  gantry_kernel_info describe_kernel(const Function& kernel) {
    const Roots roots(kernel);
    const std::vector<std::uint32_t> access = find_access(kernel, roots);
    const auto bounds = find_access_bounds(kernel, roots);
    std::vector<const gantry_parameter*> parameters;
    parameters.reserve(access.size());
    for (std::size_t i = 0; i < access.size(); ++i) {
      parameters.push_back(&keep(describe_parameter(kernel.parameters[i], access[i], bounds[i])));
    }

    std::vector<gantry_requirement> requirements;
    std::uint64_t required = 0;
    bool uses_groups = false;
    for_each_instruction(kernel.body, [&](const Instruction& instruction) {
      uses_groups = uses_groups || can_tell_groups(instruction, kernel);
      while (const std::uint64_t more = features_of(instruction, kernel) & ~required) {
        const auto feature = static_cast<gantry_feature>(more & -more);
        requirements.push_back({feature, place(instruction.location)});
        required |= feature;
      }
    });

    const bool reports =
        std::ranges::count(kernel.parameters, GANTRY_HIDDEN_REPORT, &Parameter::hidden) != 0;
    const auto& local_size = kernel.required_local_size;
    return {.struct_size = sizeof(gantry_kernel_info),
            .name = keep(kernel.name).c_str(),
            .location = place(kernel.location),
            .parameter_count = count(parameters),
            .parameters = keep(parameters).data(),
            .requirement_count = count(requirements),
            .requirements = keep(requirements).data(),
            .report_site_count = reports ? count(sites_) : 0,
            .report_sites = sites_.data(),
            .required_local_size = {local_size[0], local_size[1], local_size[2]},
            .local_memory = local_memory_of(kernel),
            .uses_groups = uses_groups};
  }

  Module files_;  // Only for its file names.
  std::vector<const gantry_report_site*> sites_;
  std::vector<std::shared_ptr<const void>> kept_;
};

}  // namespace

Manifest::Manifest(const Module& program) {
  const auto storage = std::make_shared<const ManifestStorage>(program);
  manifest_ = {storage, &storage->manifest};
}

void check_signature(const Function& kernel, const gantry_kernel_info& description) {
  const auto is_alike = [](const Parameter& own, const gantry_parameter* described) {
    return own.kind == described->kind && own.size == described->size;
  };
  const std::span parameters(description.parameters, description.parameter_count);
  if (!std::ranges::equal(kernel.parameters, parameters, is_alike) ||
      !std::ranges::equal(kernel.required_local_size, description.required_local_size)) {
    refuse_description(kernel);
  }
}

void check_use_of_groups(const Function& kernel, const gantry_kernel_info& description) {
  if (description.uses_groups) return;
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    if (can_tell_groups(instruction, kernel)) refuse_description(kernel);
  });
}

}  // namespace gantry::ir
