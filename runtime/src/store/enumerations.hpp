// The last enumerator of each enumeration that is stored. Those of C can hold no larger number.
#pragma once

#include "gantry/c/code.h"
#include "gantry/c/manifest.h"
#include "gantry/plugin/compiler.h"

namespace gantry::core {

constexpr auto last_enumerator(gantry_code_form /*of*/) { return GANTRY_CODE_INTERMEDIATE; }
constexpr auto last_enumerator(gantry_dtype /*of*/) { return GANTRY_DTYPE_BOOL; }
constexpr auto last_enumerator(gantry_feature /*of*/) { return GANTRY_FEATURE_HOST_MAPPING; }
constexpr auto last_enumerator(gantry_file_state /*of*/) { return GANTRY_FILE_VOLATILE; }
constexpr auto last_enumerator(gantry_hidden /*of*/) { return GANTRY_HIDDEN_IMAGE_LAYOUT; }
constexpr auto last_enumerator(gantry_opaque /*of*/) { return GANTRY_OPAQUE_IMAGE_2D_ARRAY; }
constexpr auto last_enumerator(gantry_parameter_kind /*of*/) { return GANTRY_PARAMETER_UNKNOWN; }
constexpr auto last_enumerator(gantry_report_kind /*of*/) { return GANTRY_REPORT_PRINT; }

}  // namespace gantry::core
