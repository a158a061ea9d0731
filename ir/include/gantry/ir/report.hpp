// Emits a kernel's side of the report buffer; see gantry_report_site.
#pragma once

#include <span>

#include "gantry/ir/builder.hpp"

namespace gantry::ir {

// The hidden parameter that stands for the buffer.
Parameter report_parameter();

// `site` is an I32 and the words are I64. Gives whether the record fitted.
Value write_record(Builder& builder, Value buffer, Value site, std::span<const Value> words);

}  // namespace gantry::ir
