#include "image_arguments.hpp"

#include <fmt/core.h>

#include "gantry/image_names.hpp"
#include "gantry/support/image_shape.hpp"
#include "gantry/support/suggest.hpp"

namespace gantry::jobs {
namespace {

constexpr auto kCoordsNames =
    std::to_array<Named<bool>>({{false, "unnormalized"}, {true, "normalized"}});

template <typename Enum, std::size_t N>
Enum choice_under(const yaml::Node& map, std::string_view key,
                  const std::array<Named<Enum>, N>& names, Enum otherwise) {
  const yaml::Node* node = map.find(key);
  if (node == nullptr) return otherwise;
  if (const auto value = value_named(names, node->as_string())) return *value;
  node->fail(fmt::format("unknown {} '{}'{}", key, node->as_string(),
                         support::suggestion(node->as_string(), all_names(names))));
}

}  // namespace

Image read_image_argument(const yaml::Node& argument, const Buffer& buffer,
                          const ArrayLayout& layout, const gantry_parameter* parameter) {
  const std::size_t axes = parameter != nullptr ? image_axes(parameter->opaque) : 0;
  if (axes == 0) return {buffer, {}, GANTRY_ORDER_R};  // The runtime says what belongs here.

  const auto image = support::image_shape(layout.shape, axes);
  if (!image) {
    argument.fail(fmt::format(
        "{} takes a buffer with {} size{}, and perhaps 1 to 4 channels last, but '{}' is {}",
        parameter->type_name, axes, axes == 1 ? "" : "s", argument.at("image").as_string(),
        layout.to_string()));
  }
  const auto& [size, channels, usual_order] = *image;
  const gantry_channel_order order =
      choice_under(argument, "order", kChannelOrderNames, usual_order);
  if (gantry::channel_count(order) != channels) {
    argument.fail(fmt::format("the order '{}' does not suit the {} channel{} of '{}'",
                              name_of(order), channels, channels == 1 ? "" : "s",
                              argument.at("image").as_string()));
  }
  const yaml::Node* normalized = argument.find("normalized");
  return {buffer, Sizes(std::span(size).first(axes)), order,
          normalized != nullptr && normalized->as_bool() ? Image::Normalized : Image::Plain};
}

Sampler read_sampler_argument(const yaml::Node& settings) {
  settings.check_keys({"coords", "address", "filter"});
  return {choice_under(settings, "coords", kCoordsNames, false),
          choice_under(settings, "address", kAddressModeNames, GANTRY_ADDRESS_CLAMP_TO_EDGE),
          choice_under(settings, "filter", kFilterModeNames, GANTRY_FILTER_NEAREST)};
}

}  // namespace gantry::jobs
