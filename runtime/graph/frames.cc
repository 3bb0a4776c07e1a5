#include "runtime/graph/frames.h"

#include <map>
#include <numeric>

#include "absl/algorithm/container.h"
#include "runtime/core/limit_errors.h"

namespace graphrun {
namespace {

class FrameFinder {
 public:
  explicit FrameFinder(const Graph& graph) : graph_(graph), frame_of_(graph.num_nodes()) {}

  StatusOr<std::vector<int>> Depths() && {
    std::vector<int> depths;
    for (const Node* node : graph_.nodes()) {
      TF_ASSIGN_OR_RETURN(const int outer, FrameOfInputs(*node, /*with_back_edges=*/false));
      TF_ASSIGN_OR_RETURN(frame_of_[node->id()], FrameOfOutputs(*node, outer));
      depths.push_back(frames_[frame_of_[node->id()]].depth);
    }
    for (const Node* node : graph_.nodes()) {
      if (node->control_flow() != ControlFlow::kMerge) continue;
      TF_RETURN_IF_ERROR(FrameOfInputs(*node, /*with_back_edges=*/true).status());
    }
    return depths;
  }

 private:
  struct Frame {
    std::string_view name;
    int parent = 0;
    int depth = 0;
  };

  std::string Place(const Node& node) const {
    const Frame& frame = frames_[frame_of_[node.id()]];
    if (frame.depth == 0) return StrCat("'", node.name(), "' is outside any loop");
    return StrCat("'", node.name(), "' is in loop '", frame.name, "'");
  }

  StatusOr<int> FrameOfInputs(const Node& node, bool with_back_edges) const {
    std::vector<const Node*> sources = node.control_inputs();
    for (const Output input : node.inputs()) {
      if (with_back_edges || !IsBackEdge(*input.node, node)) sources.push_back(input.node);
    }
    for (const Node* source : sources) {
      if (node.op() == "_Results" && frame_of_[source->id()] != 0) {
        return errors::InvalidArgument(Place(*source), ", so it cannot be fetched or be a target");
      }
      if (frame_of_[source->id()] != frame_of_[sources.front()->id()]) {
        return errors::InvalidArgument(node, ": its inputs are from different frames: ",
                                       Place(*sources.front()), ", and ", Place(*source));
      }
    }
    return sources.empty() ? 0 : frame_of_[sources.front()->id()];
  }

  StatusOr<int> FrameOfOutputs(const Node& node, int outer) {
    const ControlFlow role = node.control_flow();
    if ((role == ControlFlow::kExit || role == ControlFlow::kNextIteration) && outer == 0) {
      return errors::InvalidArgument(node, " is outside any loop");
    }
    if (role == ControlFlow::kExit) return frames_[outer].parent;
    if (role != ControlFlow::kEnter) return outer;
    if (frames_[outer].depth >= GetLimit(Limit::kNesting)) {
      return LimitExceeded(Limit::kNesting, StrCat(node, ": loops are nested too deeply"));
    }
    const std::string_view name = node.attrs().at("frame_name").s();
    const auto [entry, is_new] = children_.try_emplace({outer, name}, frames_.size());
    if (is_new) frames_.push_back({name, outer, frames_[outer].depth + 1});
    return entry->second;
  }

  const Graph& graph_;
  std::vector<Frame> frames_ = {Frame()};
  std::map<std::pair<int, std::string_view>, int> children_;
  std::vector<int> frame_of_;  // By node id.
};

}  // namespace

StatusOr<std::vector<int>> LoopDepths(const Graph& graph) { return FrameFinder(graph).Depths(); }

// Loops are told apart by their edges rather than their names, since a graph that was imported
// twice, or a function that was inlined twice, repeats the names.
std::vector<LoopNodes> FindOutermostLoops(const Graph& graph, const std::vector<int>& depths) {
  std::vector<int> leaders(graph.num_nodes());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&leaders](int id) {
    while (leaders[id] != id) id = leaders[id] = leaders[leaders[id]];
    return id;
  };
  for (const Node* node : graph.nodes()) {
    const auto join = [&](const Node* source) {
      if (depths[source->id()] > 0) leaders[leader_of(node->id())] = leader_of(source->id());
    };
    for (const Output input : node->inputs()) join(input.node);
    absl::c_for_each(node->control_inputs(), join);
  }

  std::vector<LoopNodes> loops;
  absl::flat_hash_map<int, size_t> loop_by_leader;
  for (const Node* node : graph.nodes()) {
    if (depths[node->id()] == 0 && node->control_flow() != ControlFlow::kExit) continue;
    const auto [entry, is_new] = loop_by_leader.try_emplace(leader_of(node->id()), loops.size());
    if (is_new) loops.emplace_back();
    loops[entry->second].push_back(node);
  }
  return loops;
}

// Pruning sorts a graph without cycles, so an edge that still runs backwards closes one.
Status CheckNoLoopWaitsForItself(const Graph& graph) {
  for (const Node* node : graph.nodes()) {
    const auto is_later = [node](const Node* source) {
      return source->id() >= node->id() && !IsBackEdge(*source, *node);
    };
    if (absl::c_any_of(node->control_inputs(), is_later) ||
        absl::c_any_of(node->inputs(), [&](Output input) { return is_later(input.node); })) {
      return errors::InvalidArgument(
          "a loop needs one of its own results before it can start, "
          "through '",
          node->name(), "'");
    }
  }
  return OkStatus();
}

}  // namespace graphrun
