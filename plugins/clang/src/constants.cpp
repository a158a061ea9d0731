// A program's constant data. The IR's constants are plain bytes, so an address within one is a
// code: the target's index plus one, above a signed 32-bit displacement. Null is zero.
#include <cstring>

#include "limits.hpp"
#include "program.hpp"

namespace gantry::frontend {

std::optional<std::uint32_t> ProgramLowering::constant(const Expr& initializer,
                                                       llvm::StringRef name,
                                                       std::uint64_t alignment) {
  const auto [entry, is_new] = constants_.try_emplace(&initializer);
  if (!is_new) return entry->second;
  std::optional<ConstantData> data = layout_.evaluate(initializer);
  if (!data) return std::nullopt;
  const clang::SourceLocation where = initializer.getExprLoc();
  constant_bytes_ += data->bytes.size();
  if (constant_bytes_ > kMaxObjectSize) {
    fail(where,
         "a program's constant data may have at most " + std::to_string(kMaxObjectSize) + " bytes");
  }
  const std::uint32_t index = module_.constants.size();
  entry->second = index;  // From here on, data may point back to this.
  module_.constants.push_back(
      {unique_name(name), std::move(data->bytes), static_cast<std::uint32_t>(alignment)});
  for (const ConstantData::Address& address : data->addresses) {
    const std::uint64_t code = address_code(address, where);
    std::memcpy(&module_.constants[index].bytes[address.offset], &code, sizeof code);
  }
  return index;
}

std::uint32_t ProgramLowering::constant(const clang::VarDecl& variable, clang::SourceLocation use) {
  const std::string name = variable.getNameAsString();
  const clang::VarDecl* definition = nullptr;
  const Expr* initializer = variable.getAnyInitializer(definition);
  if (initializer == nullptr) fail(use, "'" + name + "' is declared but never given a value");
  if (!is_aggregate(variable.getType())) layout_.shape_of(variable.getType(), use);
  const auto index = constant(*initializer, name, context_->getDeclAlign(definition).getQuantity());
  if (!index) {
    fail(definition->getLocation(),
         "constant data may hold only numbers known when compiling, and pointers to constant data");
  }
  return *index;
}

std::uint64_t ProgramLowering::address_code(const ConstantData::Address& address,
                                            clang::SourceLocation where) {
  const Nested nested = nest_syntax(where);
  const auto* text = address.target.dyn_cast<const Expr*>();
  const std::uint32_t target =
      text != nullptr
          ? *constant(*text, "string", layout_.alignment_of(text->getType()))
          : constant(*cast<clang::VarDecl>(address.target.get<const clang::ValueDecl*>()), where);
  addressed_constants_.insert(target);
  return std::uint64_t{target + 1} << 32 | static_cast<std::uint32_t>(address.displacement);
}

std::uint32_t ProgramLowering::address_decoder() {
  if (!address_decoder_) address_decoder_ = add_function({.name = unique_name("decode_address")});
  return *address_decoder_;
}

// Comes last, when all targets are known.
void ProgramLowering::define_address_decoder() {
  if (!address_decoder_) return;
  ir::Function& decoder = module_.functions[*address_decoder_];
  Emitter emit(decoder, decoder.body);
  const Value code = decoder.body.parameters.emplace_back(decoder.new_value(Type::I64));
  const Values halves = emit.reinterpret({code}, {Type::I32, false, 2});
  Value start = emit.zero(Type::ConstantPointer);
  for (const std::uint32_t target : addressed_constants_) {
    const Value matches = emit.binary(Op::Equal, halves[1], emit.constant(Type::I32, target + 1));
    const Value address =
        emit.append({.op = Op::ConstantAddress, .index = target}, Type::ConstantPointer);
    start = emit.select(matches, address, start);
  }
  decoder.body.yields = {emit.element(start, halves[0], true, 1)};
}

}  // namespace gantry::frontend
