#include "device/sequence.hpp"

#include <algorithm>

namespace gantry::vulkan {
namespace {

constexpr int kQuietReplaysBeforeRecording = 8;

bool has_many_bindings(const gantry_command& command) {
  return command.kind == GANTRY_COMMAND_LAUNCH &&
         static_cast<const Kernel*>(command.launch->kernel)->shader().bindings.size() >
             kMostDescriptors / Recording::kMostAtOnce;
}

}  // namespace

std::unique_ptr<Sequence> Sequence::make(const Context& context, Allocator& allocator,
                                         std::span<const gantry_command> commands) {
  if (std::ranges::any_of(commands, has_many_bindings)) return nullptr;
  return std::make_unique<Sequence>(context, allocator, commands);
}

Sequence::Sequence(const Context& context, Allocator& allocator,
                   std::span<const gantry_command> commands)
    : context_(context),
      allocator_(allocator),
      parts_(commands, [this](auto some) { return std::make_shared<Part>(Part{record(some)}); }) {}

std::shared_ptr<Recording> Sequence::record(std::span<const gantry_command> commands) const {
  auto recording = std::make_shared<Recording>(context_, allocator_, Recording::Use::Repeated);
  recording->begin(std::nullopt);
  recording->add(commands);
  recording->end();
  return recording;
}

void Sequence::replay(Queue& queue, const sdk::Replay& now) {
  const auto forget = [](auto /*commands*/) { return std::make_shared<Part>(); };
  parts_.replay(now, forget, [&](const std::shared_ptr<Part>& part, auto commands) {
    if (!part->recording && ++part->quiet_replays > kQuietReplaysBeforeRecording) {
      part->recording = record(commands);
    }
    queue.timeline().record([&](Batch& batch) {
      if (part->recording) return batch.execute(part->recording);
      batch.add(commands);
    });
  });
  queue.timeline().schedule();
}

}  // namespace gantry::vulkan
