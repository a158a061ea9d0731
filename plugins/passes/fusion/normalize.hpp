// Rewrites of one step that use its range and its arguments.
#pragma once

#include "fusion/step.hpp"

namespace gantry::fusion {

// A kernel that uses its group and local ids only to work out global ones comes to ask for those,
// and no longer uses groups.
void drop_needless_groups(Step& step);

// Gives a kernel without groups one work-item for each piece of its work, and no other: a loop that
// strides by the global size becomes the range, and guards such as `x < width` bound it. The code
// then asks for nothing but global ids. The step must be analysed afterwards.
void detach_from_range(Step& step);

// Inlining divides a flat index into ids, from which the inlined code often makes the same index
// again. This uses the first one, so that neighbouring work-items still have neighbouring
// addresses.
void shorten_indices(Step& step);

}  // namespace gantry::fusion
