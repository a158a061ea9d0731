#include "codegen/addresses.hpp"

#include <fmt/core.h>

#include "codegen/streams.hpp"
#include "codegen/window.hpp"
#include "gantry/error.hpp"

namespace gantry::cpu {
namespace {

constexpr std::uint64_t kMaxPrivateBytes = std::uint64_t{16} << 20;
// The thread may be the host's, with a small stack.
constexpr std::uint64_t kMaxStackBytes = 16384;
// The private address of a record's first byte: no variable may be at null.
constexpr std::uint64_t kRecordAddress = kAlignment;

// For each variable, the size of the aligned scalars that it is accessed as; 0 if there are
// several.
std::vector<unsigned> access_sizes(const Subject& subject) {
  const ir::Function& kernel = subject.kernel;
  std::vector<unsigned> sizes(kernel.variables.size());
  std::vector<bool> seen(sizes.size());
  for_each_instruction(kernel.body, [&](const ir::Instruction& access) {
    if (access.op != ir::Op::Load && access.op != ir::Op::Store) return;
    const auto root = subject.roots.of(access.operands[0]);
    if (!root || root->kind != ir::Root::Kind::Variable) return;
    const unsigned size =
        byte_size(kernel.type_of(access.op == ir::Op::Load ? access.result() : access.operands[1]));
    const bool is_aligned =
        access.immediate >= size && kernel.variables[root->index].alignment >= size;
    sizes[root->index] =
        is_aligned && (!seen[root->index] || sizes[root->index] == size) ? size : 0;
    seen[root->index] = true;
  });
  return sizes;
}

// For each parameter, whether one store is all that the kernel does with it. A group that empties a
// tile may take several.
std::vector<bool> written_once(const Subject& subject) {
  std::vector<unsigned> stores(subject.info.parameter_count);
  for_each_instruction(subject.kernel.body, [&](const ir::Instruction& store) {
    const auto root =
        store.op == ir::Op::Store ? subject.roots.of(store.operands[0]) : std::nullopt;
    if (root && root->kind == ir::Root::Kind::Parameter) ++stores[root->index];
  });
  std::vector<bool> is_once(stores.size());
  for (std::size_t i = 0; i < stores.size(); ++i) {
    is_once[i] = (stores[i] == 1 || subject.has_barriers) &&
                 subject.info.parameters[i]->access == GANTRY_ACCESS_WRITE &&
                 subject.knows(GANTRY_FACT_NO_ALIASING);
  }
  return is_once;
}

}  // namespace

Addresses::Addresses(Simd& simd, const Subject& subject, Frame& frame)
    : simd_(simd),
      subject_(subject),
      frame_(frame),
      is_written_once_(written_once(subject)),
      variables_(subject.kernel.variables.size()) {
  if (frame.part() == Frame::Part::Main) streams_ = find_streams(subject);
  lay_out_private_variables();
}

void Addresses::lay_out_private_variables() {
  const std::vector<unsigned> sizes = access_sizes(subject_);
  std::uint64_t total = 0;
  std::uint64_t record_alignment = 1;
  for (std::uint32_t i = 0; i < variables_.size(); ++i) {
    const ir::Variable& variable = subject_.kernel.variables[i];
    if (variable.pointer_type != ir::Type::PrivatePointer) continue;
    total += std::min(variable.size, kMaxPrivateBytes + 1);
    if (total > kMaxPrivateBytes) {
      throw Error(
          GANTRY_ERROR_UNSUPPORTED,
          fmt::format("{}:{}: '{}' takes kernel '{}' past the CPU backend's limit of {} MiB "
                      "of private memory for a work-item",
                      subject_.module.files[variable.location.file], variable.location.line,
                      variable.name, subject_.kernel.name, kMaxPrivateBytes >> 20));
    }
    if (sizes[i] != 0 && !subject_.roots.escapes({ir::Root::Kind::Variable, i})) {
      variables_[i] = {.interleaved_size = sizes[i],
                       .home = make_home(align_up(variable.size, sizes[i]))};
    } else {
      variables_[i].record_offset = align_up(record_size_, variable.alignment);
      record_size_ = variables_[i].record_offset + variable.size;
      record_alignment = std::max<std::uint64_t>(record_alignment, variable.alignment);
    }
  }
  record_size_ = align_up(record_size_, record_alignment);
  records_ = make_home(record_size_);
}

Addresses::Home Addresses::make_home(std::uint64_t bytes_per_lane) {
  constexpr std::uint64_t kCacheLine = 64;
  const std::uint64_t size = bytes_per_lane * simd_.width();
  if (subject_.has_barriers || stack_bytes_ + size > kMaxStackBytes) {
    return {.storage = frame_.reserve(size, kCacheLine)};
  }
  stack_bytes_ += size;
  llvm::AllocaInst* const memory = simd_.stack_slot(llvm::ArrayType::get(simd_.getInt8Ty(), size));
  memory->setAlignment(llvm::Align{kCacheLine});
  return {.stack = memory};
}

llvm::Value* Addresses::address_of(const Home& home) {
  return home.stack != nullptr ? home.stack : frame_.address(home.storage);
}

Lanes Addresses::absolute(ir::Value value, Lanes lanes) {
  const auto root = subject_.roots.of(value);
  if (!root) return lanes;
  if (subject_.kernel.type_of(value) != ir::Type::PrivatePointer) {
    return simd_.shifted(lanes, simd_.CreatePtrToInt(frame_.base(*root), simd_.getInt64Ty()));
  }
  // An interleaved variable's address is only ever compared, so any that is its own will do.
  const PrivateVariable& variable = variables_[root->index];
  const std::uint64_t offset = variable.interleaved_size == 0
                                   ? variable.record_offset
                                   : (root->index + std::uint64_t{1}) << 32;
  return simd_.shifted(lanes, simd_.getInt64(kRecordAddress + offset));
}

Address Addresses::locate(ir::Value pointer, const Lanes& lanes) {
  const ir::Type type = subject_.kernel.type_of(pointer);
  const auto root = subject_.roots.of(pointer);
  if (type == ir::Type::PrivatePointer) return locate_private(root, lanes);
  if (!root) return {.offset = lanes};
  const bool is_buffer = root->kind == ir::Root::Kind::Parameter && type != ir::Type::LocalPointer;
  Address address{.base = frame_.base(*root),
                  .offset = lanes,
                  .fits_32_bits = !is_buffer || subject_.knows(GANTRY_FACT_SMALL_BUFFERS)};
  address.is_buffer = is_buffer;
  if (is_buffer && is_written_once_[root->index]) address.bypass_cache = frame_.bypass_cache();
  if (is_buffer && streams_.contains(pointer)) address.read_ahead = frame_.bypass_cache();
  return address;
}

// The address is `lanes` * scale + lane number * pitch.
Address Addresses::locate_private(std::optional<ir::Root> root, const Lanes& lanes) {
  Address address{.fits_32_bits = true, .is_private = true};
  std::uint64_t scale = 1;
  std::uint64_t pitch = record_size_;
  if (const unsigned size = root ? variables_[root->index].interleaved_size : 0; size != 0) {
    address.base = address_of(variables_[root->index].home);
    scale = simd_.width();
    pitch = size;
    address.spacing = pitch * scale;
  } else {
    const std::uint64_t start = root ? variables_[root->index].record_offset : -kRecordAddress;
    address.base = simd_.CreatePtrAdd(address_of(records_), simd_.getInt64(start));
  }

  const auto stride = static_cast<std::int64_t>(pitch);
  if (lanes.step.is_uniform()) {
    address.offset.first = simd_.CreateMul(lanes.first, simd_.getInt64(scale));
    if (simd_.width() > 1) address.offset.step = {ir::Step::Kind::Strided, stride};
  } else {
    llvm::Value* const scaled =
        simd_.CreateMul(simd_.vector_of(lanes), simd_.splat(simd_.getInt64(scale)));
    address.offset =
        Lanes::varying(simd_.CreateAdd(scaled, simd_.ramp(simd_.getInt64Ty(), stride)));
  }
  return address;
}

}  // namespace gantry::cpu
