#include "codegen/frame.hpp"

#include <llvm/IR/Module.h>

#include <cstddef>

namespace gantry::cpu {
namespace {

using Kind = ir::Root::Kind;

// The Entry's parameters. The function behind it has the roots in place of the last.
enum EntryParameter : unsigned {
  kGeometry,
  kArguments,
  kXBegin,
  kXEnd,
  kY,
  kZ,
  kItemStorage,
  kLocalMemory,
};

llvm::Function* declare_function(Simd& simd, const char* name, std::size_t trailing_pointers) {
  llvm::Type* const pointer = simd.getPtrTy();
  llvm::Type* const size = simd.getInt64Ty();
  std::vector<llvm::Type*> parameters{pointer, pointer, size, size, size, size, pointer};
  parameters.insert(parameters.end(), trailing_pointers, pointer);
  auto* const function =
      llvm::Function::Create(llvm::FunctionType::get(simd.getVoidTy(), parameters, false),
                             llvm::Function::ExternalLinkage, name, simd.module());
  function->setDoesNotThrow();
  return function;
}

}  // namespace

Frame::Frame(Simd& simd, const Subject& subject, Part part)
    : simd_(simd), subject_(subject), part_(part) {
  std::uint64_t words = 0;
  for (const ir::Parameter& parameter : subject.kernel.parameters) {
    argument_offsets_.push_back(words * sizeof(std::uint64_t));
    words += argument_words(parameter.kind, parameter.size);
  }

  const std::vector<ir::Root> roots = shared_roots();
  llvm::Function* const body = declare_function(simd, "gantry_row", roots.size());
  for (const unsigned own : {kGeometry, kArguments, kItemStorage}) {
    body->addParamAttr(own, llvm::Attribute::NoAlias);
  }
  for (unsigned i = 0; i < roots.size(); ++i) {
    if (!may_alias(roots[i])) body->addParamAttr(kLocalMemory + i, llvm::Attribute::NoAlias);
    bases_[roots[i]] = body->getArg(kLocalMemory + i);
  }
  body->addFnAttr(llvm::Attribute::NoInline);
  body->setVisibility(llvm::Function::HiddenVisibility);
  define_entry(body, roots);
  define_constants();

  geometry_ = body->getArg(kGeometry);
  arguments_ = body->getArg(kArguments);
  storage_ = body->getArg(kItemStorage);
  row_ = {body->getArg(kXBegin), body->getArg(kXEnd), body->getArg(kY), body->getArg(kZ)};
  llvm::BasicBlock* const prologue = llvm::BasicBlock::Create(simd.getContext(), "", body);
  simd.SetInsertPoint(prologue);
  simd.jump_into(simd.new_block());
  end_of_prologue_ = prologue->getTerminator();
}

std::vector<ir::Root> Frame::shared_roots() const {
  const ir::Function& kernel = subject_.kernel;
  std::vector<ir::Root> roots;
  for (std::uint32_t i = 0; i < kernel.parameters.size(); ++i) {
    if (kernel.parameters[i].kind != GANTRY_PARAMETER_VALUE) roots.push_back({Kind::Parameter, i});
  }
  for (std::uint32_t i = 0; i < kernel.variables.size(); ++i) {
    if (kernel.variables[i].pointer_type == ir::Type::LocalPointer) {
      roots.push_back({Kind::Variable, i});
    }
  }
  return roots;
}

bool Frame::may_alias(ir::Root root) const {
  const bool is_local = root.kind == Kind::Variable ||
                        subject_.kernel.parameters[root.index].kind == GANTRY_PARAMETER_LOCAL;
  return subject_.roots.escapes(root) || !(is_local || subject_.knows(GANTRY_FACT_NO_ALIASING));
}

void Frame::define_entry(llvm::Function* body, const std::vector<ir::Root>& roots) {
  llvm::Function* const entry =
      declare_function(simd_, part_ == Part::Main ? kMainEntry : kRemainderEntry, 1);
  simd_.SetInsertPoint(llvm::BasicBlock::Create(simd_.getContext(), "", entry));
  llvm::Value* const local_memory = entry->getArg(kLocalMemory);

  const auto address_of_root = [&](ir::Root root) {
    if (root.kind == Kind::Variable) {
      const std::uint64_t offset = align_up(local_bytes_, kAlignment);
      local_bytes_ = offset + subject_.kernel.variables[root.index].size;
      return simd_.CreatePtrAdd(local_memory, simd_.getInt64(offset));
    }
    llvm::Value* const word = simd_.CreatePtrAdd(entry->getArg(kArguments),
                                                 simd_.getInt64(argument_offsets_[root.index]));
    if (subject_.kernel.parameters[root.index].kind == GANTRY_PARAMETER_LOCAL) {
      return simd_.CreatePtrAdd(local_memory, simd_.CreateLoad(simd_.getInt64Ty(), word));
    }
    return static_cast<llvm::Value*>(simd_.CreateLoad(simd_.getPtrTy(), word));
  };

  Values passed;
  for (unsigned i = 0; i < kLocalMemory; ++i) passed.push_back(entry->getArg(i));
  for (const ir::Root root : roots) passed.push_back(address_of_root(root));
  simd_.CreateCall(body, passed);
  simd_.CreateRetVoid();
}

void Frame::define_constants() {
  const std::vector<ir::Constant>& constants = subject_.module.constants;
  for (std::uint32_t i = 0; i < constants.size(); ++i) {
    llvm::Constant* const bytes =
        llvm::ConstantDataArray::get(simd_.getContext(), constants[i].bytes);
    auto* const global = new llvm::GlobalVariable(simd_.module(), bytes->getType(), true,
                                                  llvm::GlobalValue::PrivateLinkage, bytes);
    global->setAlignment(llvm::Align{constants[i].alignment});
    global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    bases_[{Kind::Constant, i}] = global;
  }
}

llvm::Value* Frame::load_up_front(llvm::Value* memory, std::uint64_t offset, llvm::Type* type) {
  const llvm::IRBuilderBase::InsertPointGuard restore{simd_};
  simd_.SetInsertPoint(end_of_prologue_);
  return simd_.CreateAlignedLoad(type, simd_.CreatePtrAdd(memory, simd_.getInt64(offset)),
                                 llvm::Align{1});
}

llvm::Value* Frame::geometry(std::size_t offset, unsigned axis) {
  return load_up_front(geometry_, offset + axis * sizeof(std::uint64_t), simd_.getInt64Ty());
}

llvm::Value* Frame::query(ir::Op op, unsigned axis) {
  switch (op) {
    case ir::Op::GlobalId: return position.global[axis];
    case ir::Op::LocalId: return position.local[axis];
    case ir::Op::GroupId: return position.group[axis];
    case ir::Op::GlobalSize: return geometry(offsetof(Geometry, global_size), axis);
    case ir::Op::GlobalOffset: return geometry(offsetof(Geometry, global_offset), axis);
    case ir::Op::GroupCount: return geometry(offsetof(Geometry, group_count), axis);
    case ir::Op::LocalSize:
      if (subject_.knows(GANTRY_FACT_LOCAL_SIZE)) {
        return simd_.getInt64(subject_.facts.local_size[axis]);
      }
      return geometry(offsetof(Geometry, local_size), axis);
    default:
      return simd_.CreateTrunc(geometry(offsetof(Geometry, dimensions), 0), simd_.getInt32Ty());
  }
}

llvm::Value* Frame::argument(std::uint32_t parameter, std::uint64_t offset, ir::Type type) {
  return load_up_front(arguments_, argument_offsets_[parameter] + offset, simd_.scalar_type(type));
}

llvm::Value* Frame::bypass_cache() {
  return simd_.CreateIsNotNull(geometry(offsetof(Geometry, bypass_cache), 0));
}

Frame::Storage Frame::reserve(std::uint64_t size, std::uint64_t alignment) {
  const Storage storage{align_up(vector_bytes_, alignment), align_up(size, alignment)};
  vector_bytes_ = storage.offset + storage.size;
  return storage;
}

// How many of a group's vectors come before the one that starts at this place.
llvm::Value* Frame::vectors_before(const Axes& local_id) {
  llvm::Value* const lanes = simd_.getInt64(simd_.width());
  llvm::Value* const per_row = simd_.CreateUDiv(
      simd_.CreateNUWAdd(query(ir::Op::LocalSize, 0), simd_.getInt64(simd_.width() - 1)), lanes);
  llvm::Value* const rows =
      simd_.CreateNUWAdd(simd_.CreateNUWMul(local_id[2], query(ir::Op::LocalSize, 1)), local_id[1]);
  return simd_.CreateNUWAdd(simd_.CreateNUWMul(rows, per_row),
                            simd_.CreateExactUDiv(local_id[0], lanes));
}

// The copies of one reservation lie together, so a loop over vectors walks through them in order.
llvm::Value* Frame::address(Storage storage) {
  llvm::Value* offset = simd_.getInt64(storage.offset);
  if (subject_.has_barriers) {
    llvm::Value* const zero = simd_.getInt64(0);
    llvm::Value* const copies = vectors_before({zero, zero, query(ir::Op::LocalSize, 2)});
    offset = simd_.CreateNUWAdd(
        simd_.CreateNUWMul(offset, copies),
        simd_.CreateNUWMul(vectors_before(position.local), simd_.getInt64(storage.size)));
  }
  return simd_.CreateInBoundsPtrAdd(storage_, offset);
}

CodeHeader Frame::header() const {
  return {.width = simd_.width(),
          .remainder_width = simd_.width(),
          .local_bytes = local_bytes_,
          .vector_bytes = vector_bytes_,
          .has_barriers = subject_.has_barriers ? 1U : 0U,
          .has_loops = subject_.has(ir::Op::Loop) ? 1U : 0U};
}

}  // namespace gantry::cpu
