#include "sequence.hpp"

namespace gantry::cuda {

Sequence::Sequence(const Context& context, std::span<const gantry_command> commands)
    : context_(context) {
  const Context::Scope current(context_);
  build(commands);
}

// Neither changing nor destroying a graph touches the launches of it that are already queued.
void Sequence::replay(const Queue& queue, const sdk::Replay& now) {
  const Context::Scope cuda(context_);
  if (!update(now)) build(now.commands);
  cuda->check(cuda->cuGraphLaunch(graph_->executable.get(), queue.stream()), "launch a graph");
}

void Sequence::build(std::span<const gantry_command> commands) {
  const Driver& driver = context_.driver();
  graph_ = std::make_unique<Graph>(context_);
  driver.check(driver.cuGraphCreate(graph_->model.out(), 0), "create a graph");
  graph_->first_nodes.push_back(0);
  for (const gantry_command& command : commands) {
    sdk::dispatch(command, static_cast<Translator&>(*this));
    graph_->first_nodes.push_back(graph_->nodes.size());
  }
  driver.check(driver.cuGraphInstantiateWithFlags(graph_->executable.out(), graph_->model.get(), 0),
               "instantiate a graph");
}

// A command may come to need other nodes, and a node cannot move to another kind of memory.
bool Sequence::update(const sdk::Replay& now) {
  if (graph_->executable.get() == nullptr) return false;
  is_update_refused_ = false;
  for (const std::uint32_t index : now.changed) {
    const std::size_t first = graph_->first_nodes[index];
    to_update_ = std::span(graph_->nodes).subspan(first, graph_->first_nodes[index + 1] - first);
    sdk::dispatch(now.commands[index], static_cast<Translator&>(*this));
    if (is_update_refused_ || !to_update_.empty()) return false;
  }
  return true;
}

template <typename Add, typename Set, typename... Inputs>
void Sequence::add_or_set(Node node, Add add, Set set, Inputs... inputs) {
  if (CUgraphExec executable = graph_->executable.get()) {
    is_update_refused_ = is_update_refused_ || to_update_.empty() ||
                         (to_update_.front().starts_early && !node.starts_early) ||
                         set(executable, to_update_.front().handle, inputs...) != CUDA_SUCCESS;
    if (!is_update_refused_) to_update_ = to_update_.subspan(1);
    return;
  }
  const Driver& driver = context_.driver();
  std::vector<Node>& nodes = graph_->nodes;
  const CUgraphNode* const last = nodes.empty() ? nullptr : &nodes.back().handle;
  node.starts_early = node.starts_early && last != nullptr && nodes.back().is_launch;
  const std::size_t awaited = last != nullptr && !node.starts_early ? 1 : 0;
  driver.check(add(&node.handle, graph_->model.get(), last, awaited, inputs...),
               "add a node to a graph");
  if (node.starts_early) {
    const CUgraphEdgeData edge{.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                               .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    driver.check(
        driver.cuGraphAddDependencies_v2(graph_->model.get(), last, &node.handle, &edge, 1),
        "order the nodes of a graph");
  }
  nodes.push_back(node);
}

void Sequence::issue(const CUDA_KERNEL_NODE_PARAMS& launch, bool may_start_early) {
  const Driver& driver = context_.driver();
  const bool starts_early = may_start_early && driver.cuGraphAddDependencies_v2 != nullptr;
  add_or_set({.is_launch = true, .starts_early = starts_early}, driver.cuGraphAddKernelNode,
             driver.cuGraphExecKernelNodeSetParams, &launch);
}

void Sequence::issue(const Copy& copy) {
  const CUDA_MEMCPY3D row{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = copy.source,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = copy.destination,
                          .WidthInBytes = copy.size,
                          .Height = 1,
                          .Depth = 1};
  const Driver& driver = context_.driver();
  add_or_set({}, driver.cuGraphAddMemcpyNode, driver.cuGraphExecMemcpyNodeSetParams, &row,
             context_.handle());
}

void Sequence::issue(const CUDA_MEMSET_NODE_PARAMS& fill) {
  const Driver& driver = context_.driver();
  add_or_set({}, driver.cuGraphAddMemsetNode, driver.cuGraphExecMemsetNodeSetParams, &fill,
             context_.handle());
}

}  // namespace gantry::cuda
