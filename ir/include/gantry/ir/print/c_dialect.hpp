// What the dialects of CUDA C and OpenCL C have in common: C's casts, OpenCL's names for types,
// pointers to bytes, and variables and constants as arrays of bytes.
#pragma once

#include <string>
#include <string_view>

#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/print/dialect.hpp"

namespace gantry::ir {

// The parts of a built-in's name: "exp" and "f32".
struct BuiltinName {
  explicit BuiltinName(std::string_view name)
      : function(name.substr(0, name.find('.'))), type(name.substr(name.rfind('.') + 1)) {}

  bool is_real() const { return type == "f32" || type == "f64"; }

  std::string_view function;
  std::string_view type;
};

// Whether both languages have this function of floats under its C name, with the accuracy and the
// special values that OpenCL asks for.
bool is_common_math_function(std::string_view function);

// An F16 is held as its bits, in a ushort.
class CDialect : public Dialect {
 public:
  std::string type_name(Type type) const override;
  std::string signed_type_name(Type integer) const override;
  std::string cast(std::string_view type, std::string_view operand) const override;
  std::string bitcast(Type from, Type to, std::string_view operand) const override;
  std::string null_pointer(Type pointer) const override;
  std::string variable_address(std::uint32_t index) const override;
  std::string constant_address(std::uint32_t index) const override;
  std::string offset(const Operand& pointer, const Operand& bytes) const override;
  std::string unroll_hint(std::uint32_t copies) const override;
  std::string load(const Access& access) const override;
  std::string store(const Access& access, Operands values) const override;

 protected:
  explicit CDialect(const GpuKernel& kernel) : kernel_(kernel) {}

  const GpuKernel& kernel() const { return kernel_; }

  // The qualifier of what a pointer points to, with a space after it, or nothing.
  virtual std::string_view address_space(Type pointer) const = 0;
  // The type to read and write memory through, when other types may share that memory.
  virtual std::string memory_type(Type number, unsigned count) const = 0;
  virtual std::string make_vector(Operands components) const = 0;

  // `pointer`, cast to point to a `type`.
  std::string pointer_to(std::string_view type, const Operand& pointer) const;
  // One line for each of the module's constants, starting with `qualifiers`.
  std::string define_constants(std::string_view qualifiers) const;
  // One line for each variable but the dynamic block. Local ones start with `local_qualifier`.
  std::string define_variables(std::string_view local_qualifier) const;

 private:
  const GpuKernel& kernel_;
};

}  // namespace gantry::ir
