// gantry/c/operation.h.
#include "gantry/c/operation.h"

#include <vector>

#include "api/lists.hpp"
#include "api/objects.hpp"
#include "operation/listing.hpp"
#include "operation/plan_cache.hpp"

using namespace gantry::core;

gantry_error* gantry_device_operations(gantry_device* device,
                                       void (*visit)(void*, const gantry_operation_info*),
                                       void* context) {
  return guard([&] {
    required(visit, "the visitor");
    const Driver& driver = object(device).driver();
    driver.check_usable();
    for (const auto& [name, standings] :
         rank_versions(object(device).setup(), driver.backend().name, driver.info())) {
      const Operation* described = standings.back().version;
      std::vector<gantry_version_info> versions;
      for (const auto& [version, status, reason] : standings) {
        if (status == GANTRY_VERSION_SERVES) described = version;
        versions.push_back({sizeof(gantry_version_info), status, version->name.c_str(),
                            version->plugin.c_str(), reason.c_str()});
      }
      const auto options = address_list(described->schema.options());
      const auto version_list = address_list(versions);
      const gantry_operation_factory& factory = described->factory;
      const gantry_operation_info info{.struct_size = sizeof info,
                                       .output_count = factory.output_count,
                                       .name = factory.name,
                                       .help = factory.help,
                                       .operands = factory.operand_names,
                                       .options = options.data(),
                                       .versions = version_list.data()};
      visit(context, &info);
    }
  });
}

gantry_error* gantry_device_serving_version(gantry_device* device, const char* name,
                                            const gantry_array* operands, size_t operand_count,
                                            const gantry_operation_setting* settings,
                                            size_t setting_count, const char** version) {
  return guard(version, [&] {
    const std::string_view operation = required_text(name, "the operation's name");
    const auto arrays = required_span(operands, operand_count, "the list of operands");
    check_operands(object(device), operation, arrays);
    const OperationRequest request(operation, arrays,
                                   required_span(settings, setting_count, "the list of options"));
    return object(device).plans().find(request)->version().name.c_str();
  });
}
