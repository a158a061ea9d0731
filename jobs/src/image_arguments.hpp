// The arguments `{image: BUFFER, ...}` and `{sampler: {...}}`.
#ifndef GANTRY_JOBS_IMAGE_ARGUMENTS_HPP
#define GANTRY_JOBS_IMAGE_ARGUMENTS_HPP

#include "frame.hpp"

namespace gantry::jobs {

// `argument` is the whole map. The buffer's shape gives the sizes and the number of channels.
Image read_image_argument(const yaml::Node& argument, const Buffer& buffer,
                          const ArrayLayout& layout, const gantry_parameter* parameter);

// `settings` is what stands under `sampler`.
Sampler read_sampler_argument(const yaml::Node& settings);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_IMAGE_ARGUMENTS_HPP
