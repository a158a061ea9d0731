// A portable program's manifest as bytes.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "kernel/manifest.hpp"

namespace gantry::core {

std::string encode_manifest(const Manifest& manifest);
// Throws if the bytes are cut short, or describe a malformed manifest.
std::shared_ptr<const Manifest> decode_manifest(std::string_view bytes);

}  // namespace gantry::core
