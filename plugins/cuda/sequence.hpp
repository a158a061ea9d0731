// A sequence is a CUDA graph: a chain of nodes, which are changed in place.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "gantry/sdk/device.hpp"
#include "queue.hpp"

namespace gantry::cuda {

class Sequence final : Translator {
 public:
  Sequence(const Context& context, std::span<const gantry_command> commands);

  void replay(const Queue& queue, const sdk::Replay& now);

 private:
  struct Node {
    CUgraphNode handle;
    bool is_launch = false;
    bool starts_early = false;  // Before the launch that it follows has ended.
  };
  struct Graph {
    explicit Graph(const Context& context)
        : model(context, context.driver().cuGraphDestroy),
          executable(context, context.driver().cuGraphExecDestroy) {}

    Owned<CUgraph> model;  // It owns the nodes.
    Owned<CUgraphExec> executable;
    std::vector<Node> nodes;
    std::vector<std::size_t> first_nodes;  // Of each command, and then the end.
  };

  void build(std::span<const gantry_command> commands);
  bool update(const sdk::Replay& now);

  void issue(const CUDA_KERNEL_NODE_PARAMS& launch, bool may_start_early) override;
  void issue(const Copy& copy) override;
  void issue(const CUDA_MEMSET_NODE_PARAMS& fill) override;
  template <typename Add, typename Set, typename... Inputs>
  void add_or_set(Node node, Add add, Set set, Inputs... inputs);

  const Context& context_;
  std::unique_ptr<Graph> graph_;
  // While a command is being updated: its nodes that are still to come.
  std::span<const Node> to_update_;
  bool is_update_refused_ = false;
};

}  // namespace gantry::cuda
