// The enumerations.
#include "bindings.hpp"
#include "gantry/image_names.hpp"
#include "reports.hpp"

namespace gantry::python {
namespace {

template <typename Names>
std::vector<std::string> names_or_unknown(const Names& names) {
  std::vector<std::string> all = all_names(names);
  all.emplace_back("unknown");
  return all;
}

}  // namespace

void bind_enums(nb::module_& module) {
  define_enum(module, "AddressMode", "What a read outside an image gives.",
              all_names(kAddressModeNames));
  define_enum(module, "AddressSpace",
              "Where a parameter lives, or what it points to. A value is private.",
              names_or_unknown(kAddressSpaceNames));
  define_enum(module, "ChannelOrder", "The channels of a pixel, as they lie in memory.",
              all_names(kChannelOrderNames));
  define_enum(module, "DType", "The types of number that Gantry knows, in NumPy's spelling.",
              all_names(kDtypeNames));
  define_enum(module, "DeviceKind", "What sort of processor a device is.",
              all_names(kDeviceKindNames));
  define_enum(module, "Feature", "An ability that a device may lack.", all_names(kFeatureNames));
  define_enum(module, "FilterMode", "How an image is read between its pixels.",
              all_names(kFilterModeNames));
  define_enum(module, "LogLevel", "How much a message matters.", all_names(kLogLevelNames));
  define_enum(module, "MemoryKind", "Where an array lies. Kernels take device and pinned memory.",
              all_names(kMemoryKindNames));
  define_enum(module, "OptionType", "The values that an option takes.",
              all_names(kOptionTypeNames));
  define_enum(module, "Platform", "Whose driver serves a device.", all_names(kPlatformNames));
  define_enum(module, "PluginStatus", "What became of a plugin's file.",
              all_names(kPluginStatusNames));
  define_enum(module, "Role", "What a kernel's parameter is to its caller.",
              names_or_unknown(kRoleNames));
  define_enum(module, "VersionStatus", "Whether a version of an operation serves on a device.",
              all_names(kVersionStatusNames));
}

}  // namespace gantry::python
