#include "graph/segment.hpp"

#include <algorithm>
#include <utility>

#include "launch/binding.hpp"
#include "launch/launch.hpp"
#include "stream/command.hpp"

namespace gantry::core {
namespace {

Sequence::Command command_for(const Work& work) {
  if (work.kind == Work::Kind::Launch) {
    LaunchArguments arguments = work.launch_arguments();
    Binding binding(*work.kernel, arguments.get(), Binding::Types::Ignored);
    const gantry_launch_command launch =
        settle_launch(*work.kernel, binding, work.range, work.round_up);
    binding.bind_hidden(launch.range);
    return store_command(command_of(launch));
  }
  work.check();
  const gantry_region destination = work.operands[0].argument->buffer()->region();
  const Argument& source = *work.operands[1].argument;
  if (work.kind == Work::Kind::Copy) {
    const gantry_copy_command copy{sizeof copy, destination, source.buffer()->region()};
    return store_command(command_of(copy));
  }
  const std::string& pattern = source.value.bytes;
  gantry_fill_command fill{
      sizeof fill, static_cast<std::uint32_t>(pattern.size()), {}, destination};
  std::ranges::copy(pattern, fill.pattern);
  return store_command(command_of(fill));
}

}  // namespace

Segment::Segment(Device& device, std::span<const Work> work)
    : work_(work), blocks_of_(work.size()) {
  std::vector<Sequence::Command> commands;
  commands.reserve(work.size());
  for (std::uint32_t i = 0; i < work.size(); ++i) {
    commands.push_back(bind(i));
    if (work[i].kernel != nullptr) resources_.push_back(&work[i].kernel->module);
  }
  sequence_ =
      device.graveyard().share(std::make_unique<Sequence>(device.driver(), std::move(commands)));
  std::ranges::sort(resources_);
  resources_.erase(std::unique(resources_.begin(), resources_.end()), resources_.end());
  resources_.push_back(sequence_.get());
  first_block_ = resources_.size();
}

void Segment::rebind(std::uint32_t index) {
  Sequence::Command command = bind(index);
  changed_[index] = std::move(command);
}

Sequence::Command Segment::bind(std::uint32_t index) {
  Sequence::Command command;
  in_step(work_[index].step, [&] { command = command_for(work_[index]); });
  set_blocks(index);
  return command;
}

void Segment::set_blocks(std::uint32_t index) {
  const std::vector<Work::Operand>& operands = work_[index].operands;
  std::vector<Block*>& blocks = blocks_of_[index];
  blocks.resize(operands.size());
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Buffer* buffer = operands[i].argument->buffer();
    Block* const block = buffer != nullptr ? buffer->block() : nullptr;
    if (block == blocks[i]) continue;
    if (block != nullptr) ++block_counts_[block];
    if (blocks[i] != nullptr && --block_counts_[blocks[i]] == 0) block_counts_.erase(blocks[i]);
    blocks[i] = block;
    have_blocks_changed_ = true;
  }
}

void Segment::list_resources() {
  resources_.resize(first_block_);
  for (const auto& [block, count] : block_counts_) resources_.push_back(block);
  have_blocks_changed_ = false;
}

void Segment::queue_on(Stream& stream) {
  if (have_blocks_changed_) list_resources();
  for (const Resource* block : std::span(resources_).subspan(first_block_)) {
    stream.admit(static_cast<const Block*>(block));
  }
  const std::uint64_t replay = ++replays_;
  for (const auto& [index, command] : changed_) sequence_->change(replay, index, command);
  changed_.clear();
  Queue& queue = stream.queue();
  queue.submit_through([sequence = sequence_.get(), replay, handle = queue.handle()](
                           const Error*) { sequence->submit(replay, handle); },
                       resources_, "graph", work_.size());
}

}  // namespace gantry::core
