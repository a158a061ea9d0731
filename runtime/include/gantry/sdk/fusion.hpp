// Graph fusion. gantry/plugin/fusion.h has the contracts.
#pragma once

#include <concepts>

#include "gantry/plugin/compiler.h"
#include "gantry/plugin/fusion.h"
#include "gantry/sdk/boundary.hpp"

namespace gantry::sdk {

template <typename T>
concept Fusion =
    requires(T& fusion, const gantry_fusion_request& request, const gantry_fusion_sink& answer) {
      { T::kFormat } -> std::convertible_to<const char*>;
      fusion.fuse(request, answer);
    };

namespace detail {

template <Fusion T>
struct FusionFactory {
  static gantry_status fuse(void* self, const gantry_fusion_request* request,
                            const gantry_fusion_sink* answer, const gantry_sink* error) {
    return guard(error, [&] { as<T>(self).fuse(*request, *answer); });
  }

  T fusion;
  gantry_fusion_factory table{.struct_size = sizeof(gantry_fusion_factory),
                              .format = T::kFormat,
                              .self = &fusion,
                              .fuse = fuse};
};

}  // namespace detail
}  // namespace gantry::sdk
