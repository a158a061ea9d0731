// Built-in functions that reach memory. Their bodies, in ir/builtins/routines, become helpers of
// the program that calls them, so that its manifest sees their accesses and barriers.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::frontend {

enum class Library : std::uint8_t { Images, WorkGroup };

class Routines {
 public:
  // Gives the index in `program` of the library's function `name`, and adds it when first asked.
  std::uint32_t import(Library library, std::string_view name, ir::Module& program);

 private:
  std::uint32_t import(const ir::Module& library, const ir::Function& function,
                       ir::Module& program);

  std::map<Library, ir::Module> libraries_;
  std::map<const ir::Function*, std::uint32_t> imported_;
};

}  // namespace gantry::frontend
