#include "aot/stored_operation.hpp"

#include <fmt/core.h>

#include <span>

#include "aot/transcript.hpp"
#include "gantry/c_strings.hpp"
#include "gantry/sdk/boundary.hpp"
#include "registry/call.hpp"
#include "store/archive.hpp"
#include "store/seal.hpp"

namespace gantry::core {
namespace {

// As gantry_plan_argument.
struct KeptArgument {
  static auto fields(auto& self) { return std::tie(self.buffer, self.size, self.value); }

  std::int32_t buffer = -1;
  std::uint64_t size = 0;
  std::string value;
};

struct KeptLaunch {
  static auto fields(auto& self) {
    return std::tie(self.program, self.kernel, self.range, self.arguments);
  }

  std::string program;
  std::string kernel;
  gantry_range range{};
  std::vector<KeptArgument> arguments;
};

struct KeptPlan {
  static auto fields(auto& self) {
    return std::tie(self.temporaries, self.launches, self.is_preferred_if_fused);
  }

  std::vector<std::uint64_t> temporaries;
  std::vector<KeptLaunch> launches;
  bool is_preferred_if_fused = false;
};

// The context of an answer's sink.
struct PlanKeeper {
  static PlanKeeper& of(void* context) { return *static_cast<PlanKeeper*>(context); }

  static std::int32_t temporary(void* context, std::uint64_t size) noexcept {
    PlanKeeper& self = of(context);
    const std::size_t index = self.operand_count + self.plan.temporaries.size();
    self.failure.catch_from([&] { self.plan.temporaries.push_back(size); });
    return static_cast<std::int32_t>(index);
  }
  static void launch(void* context, const gantry_plan_launch* step) noexcept {
    of(context).failure.catch_from([&] { of(context).add(read_sized(step)); });
  }
  static void call(void* context, const gantry_opaque_call* step) noexcept {
    if (step->destroy != nullptr) step->destroy(step->state);
    of(context).failure.catch_from(
        [] { throw Error(GANTRY_ERROR_UNSUPPORTED, "a library's call cannot be bundled"); });
  }
  static void prefer_if_fused(void* context) noexcept {
    of(context).plan.is_preferred_if_fused = true;
  }

  void add(const gantry_plan_launch& step) {
    KeptLaunch kept{transcript.keep_program(source_of(step)), step.kernel, step.range};
    for (const auto& [buffer, size, value] : std::span(step.arguments, step.argument_count)) {
      const bool has_value = buffer < 0 && value != nullptr;
      kept.arguments.push_back(
          {buffer, size, std::string(sdk::view_of({value, has_value ? size : 0}))});
    }
    plan.launches.push_back(std::move(kept));
  }

  Transcript& transcript;
  std::size_t operand_count;
  KeptPlan plan{};
  DeferredFailure failure{};
};

KeptPlan ask_for_plan(Transcript& transcript, const Operation& version,
                      const gantry_operation_request& request) {
  PlanKeeper keeper{transcript, request.operand_count};
  const gantry_answer_sink sink{sizeof sink,        &keeper,          PlanKeeper::temporary,
                                PlanKeeper::launch, PlanKeeper::call, PlanKeeper::prefer_if_fused};
  call_plugin(version.factory.answer, version.factory.self, &request, &sink);
  keeper.failure.rethrow();
  return std::move(keeper.plan);
}

void give_plan(const KeptPlan& plan, const gantry_answer_sink& sink) {
  for (const std::uint64_t size : plan.temporaries) sink.temporary(sink.context, size);
  for (const KeptLaunch& kept : plan.launches) {
    std::vector<gantry_plan_argument> arguments;
    arguments.reserve(kept.arguments.size());
    for (const auto& [buffer, size, value] : kept.arguments) {
      arguments.push_back(value.empty() ? gantry_plan_argument{buffer, size, nullptr}
                                        : gantry_plan_argument{buffer, value.size(), value.data()});
    }
    const gantry_plan_launch launch{.struct_size = sizeof launch,
                                    .language = StoredOperation::kKeptLanguage,
                                    .source = sdk::bytes_of(kept.program),
                                    .kernel = kept.kernel.c_str(),
                                    .range = kept.range,
                                    .argument_count = static_cast<std::uint32_t>(arguments.size()),
                                    .arguments = arguments.data()};
    sink.launch(sink.context, &launch);
  }
  if (plan.is_preferred_if_fused) sink.prefer_if_fused(sink.context);
}

std::string digest_of_question(const StoredVersion& version,
                               const gantry_operation_request& request) {
  Writer question;
  question(version.operation, version.plugin, version.name);
  for (const auto& [dtype, rank, shape] : std::span(request.operands, request.operand_count)) {
    question(dtype, std::span(shape, rank));
  }
  for (const gantry_option_value& option :
       std::span(request.options.values, request.options.count)) {
    question(option.text);
  }
  return digest_of(question.bytes);
}

}  // namespace

StoredVersion StoredOperation::describe(const Operation& version) {
  const gantry_operation_factory& factory = version.factory;
  StoredVersion stored{factory.name,          version.name, version.plugin,
                       version.operand_names, {},           factory.output_count,
                       factory.works_in_place};
  for (const gantry_option& option : version.schema.options()) {
    stored.options.push_back({option.type, option.name, option.alias != nullptr ? option.alias : "",
                              option.default_text, option.minimum, option.maximum,
                              detail::read_names(option.choices)});
  }
  return stored;
}

StoredOperation::StoredOperation(Transcript& transcript, StoredVersion stored,
                                 const Operation* original)
    : transcript_(transcript), original_(original), stored_(std::move(stored)) {
  std::vector<gantry_option> options;
  std::vector<const gantry_option*> addresses;
  options.reserve(stored_.options.size());
  for (const StoredOption& it : stored_.options) {
    if (it.type > GANTRY_OPTION_REAL)
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "an option has an unknown type");
    choices_.push_back(sdk::detail::null_terminated(detail::c_strings(it.choices)));
    addresses.push_back(&options.emplace_back(gantry_option{
        sizeof(gantry_option), static_cast<gantry_option_type>(it.type), it.name.c_str(),
        it.alias.empty() ? nullptr : it.alias.c_str(), it.default_text.c_str(), "", it.minimum,
        it.maximum, choices_.back().data()}));
  }
  const auto answer = [](void* self, const gantry_operation_request* request,
                         const gantry_answer_sink* sink, const gantry_sink* error) {
    return sdk::guard(error, [&] { static_cast<StoredOperation*>(self)->answer(*request, *sink); });
  };
  version_ = {
      .name = stored_.name,
      .plugin = stored_.plugin,
      .schema = OptionSchema(fmt::format("operation '{}'", stored_.operation), addresses.data(),
                             static_cast<std::uint32_t>(addresses.size())),
      .operand_names = stored_.operand_names,
      .factory = {.struct_size = sizeof(gantry_operation_factory),
                  .name = stored_.operation.c_str(),
                  .help = "",
                  .self = this,
                  .answer = answer,
                  .output_count = stored_.output_count,
                  .works_in_place = stored_.works_in_place}};
}

void StoredOperation::answer(const gantry_operation_request& request,
                             const gantry_answer_sink& sink) const {
  const std::optional<std::string> plan =
      transcript_.recall(&Answers::plans, digest_of_question(stored_, request),
                         [&] { return encode(ask_for_plan(transcript_, *original_, request)); });
  if (!plan)
    throw Error(GANTRY_ERROR_UNAVAILABLE, "the bundle has no plan for these operands and options");
  give_plan(decode<KeptPlan>(*plan), sink);
}

}  // namespace gantry::core
