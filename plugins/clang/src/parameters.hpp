// A kernel's parameters as the manifest shows them.
#pragma once

#include "layout.hpp"

namespace gantry::frontend {

// Throws SourceError for a type that cannot be passed.
ir::Parameter describe_parameter(const clang::ParmVarDecl& declaration, const Layout& layout);

}  // namespace gantry::frontend
