#include "runtime/gradients/assignments.h"

#include <map>
#include <set>

#include "absl/algorithm/container.h"
#include "runtime/graph/function_library.h"

namespace graphrun {
namespace {

// Each function that state is passed down to takes a level of the stack.
constexpr int kMaxAssignmentDepth = 64;

bool IsState(DataType dtype) { return IsRefType(dtype) || dtype == DT_RESOURCE; }

// Where a ref or a handle was first made, or came into its function.
Output OriginOf(Output state) {
  while (true) {
    const Node& node = *state.node;
    if (!node.is_known()) return state;
    if (node.trait<trait::ForwardsInputs>() != nullptr ||
        FunctionUseOf(*node.info()) == FunctionUse::kWhile) {
      state = node.input(state.index);
    } else if (node.control_flow() == ControlFlow::kSwitch ||
               node.control_flow() == ControlFlow::kEnter) {
      state = node.input(0);
    } else {
      return state;
    }
  }
}

// Looks at each argument of each function once.
class AssignmentSurvey {
 public:
  // The inputs of `node` from which follows what it assigns to the state at `input`.
  std::set<int> SourcesFor(const Node& node, int input) {
    std::set<int> sources;
    if (!node.is_known()) return sources;
    const FunctionUse use = FunctionUseOf(*node.info());
    if (use == FunctionUse::kNone) {
      // An op that has a gradient, such as that of a TensorArray, sees to its state itself.
      if (input > 0 || !IsState(node.info()->input_types[0]) || GradientFunctionOf(node) != nullptr)
        return sources;
      for (int i = 1; i < node.num_inputs(); ++i) sources.insert(i);
      return sources;
    }
    const int first = FirstArgument(use);
    for (const NameAttrList* function : FunctionsOf(*node.info())) {
      const auto body = BodyOf(*function, node.functions()).value_or(nullptr);
      if (body == nullptr || std::ssize(body->feed_types) != node.num_inputs() - first) continue;
      for (const int argument : SourcesIn(body, input - first)) sources.insert(first + argument);
    }
    if (use == FunctionUse::kWhile && !sources.empty()) AddEarlierIterations(node, &sources);
    return sources;
  }

 private:
  static std::set<int> ArgumentsBehind(const CallGraph& body, const std::vector<Output>& tensors) {
    std::set<int> arguments;
    if (tensors.empty()) return arguments;
    const Activity activity(body.graph, {}, tensors);
    for (const Node* node : body.graph.nodes()) {
      const int index = FeedIndex(*node);
      if (index >= 0 && activity.LeadsToAY(node->output(0))) arguments.insert(index);
    }
    return arguments;
  }

  static void AddEarlierIterations(const Node& loop, std::set<int>* sources) {
    const auto body = BodyOf(loop.attrs().at("body").func(), loop.functions()).value_or(nullptr);
    if (body == nullptr || body->feed_types != loop.info()->input_types ||
        body->result_types() != body->feed_types) {
      return;
    }
    for (size_t known = 0; known != sources->size();) {
      known = sources->size();
      std::vector<Output> results;
      for (const int i : *sources) results.push_back(body->results->input(i));
      sources->merge(ArgumentsBehind(*body, results));
    }
  }

  std::set<int> SourcesIn(const std::shared_ptr<const CallGraph>& body, int argument) {
    // A recursive call finds no sources yet.
    const auto [entry, is_new] = sources_.try_emplace({body, argument});
    if (!is_new || depth_ == kMaxAssignmentDepth) return entry->second;
    std::vector<Output> assigned;
    ++depth_;
    for (const Node* node : body->graph.nodes()) {
      for (int i = 0; node != body->results && i < node->num_inputs(); ++i) {
        const Output input = node->input(i);
        if (!IsState(input.dtype()) || FeedIndex(*OriginOf(input).node) != argument) continue;
        for (const int source : SourcesFor(*node, i)) assigned.push_back(node->input(source));
      }
    }
    --depth_;
    return entry->second = ArgumentsBehind(*body, assigned);
  }

  std::map<std::pair<std::shared_ptr<const CallGraph>, int>, std::set<int>> sources_;
  int depth_ = 0;
};

// By node id: whether it waits for `first`. A loop also comes after its own earlier iterations.
std::vector<bool> NodesAfter(const Graph& graph, const Node& first) {
  std::vector<bool> is_after(graph.num_nodes());
  is_after[first.id()] = true;
  for (const Node* node : absl::MakeSpan(graph.nodes()).subspan(first.id() + 1)) {
    bool waits = false;
    for (const Output input : node->inputs()) waits |= is_after[input.node->id()];
    for (const Node* input : node->control_inputs()) waits |= is_after[input->id()];
    is_after[node->id()] = waits;
  }
  is_after[first.id()] = FunctionUseOf(*first.info()) == FunctionUse::kWhile;
  return is_after;
}

bool FollowsAnotherX(const Graph& graph, const std::vector<Output>& values,
                     const std::vector<Output>& xs, Output state) {
  const Activity behind(graph, {}, values);
  return absl::c_any_of(xs, [&](Output x) { return x != state && behind.LeadsToAY(x); });
}

}  // namespace

AssignedInputs FindAssignedInputs(const Graph& graph, const std::vector<Output>& xs,
                                  const Activity& activity) {
  using Input = std::pair<const Node*, int>;
  std::vector<Input> uses;
  absl::flat_hash_map<Output, std::vector<Input>> reads;  // By origin, those that lead to a y.
  for (const Node* node : graph.nodes()) {
    bool leads_to_y = false;
    for (int i = 0; i < node->num_outputs(); ++i) leads_to_y |= activity.LeadsToAY(node->output(i));
    for (int i = 0; i < node->num_inputs(); ++i) {
      if (!IsState(node->input(i).dtype())) continue;
      uses.emplace_back(node, i);
      if (leads_to_y) reads[OriginOf(node->input(i))].emplace_back(node, i);
    }
  }

  AssignedInputs found;
  AssignmentSurvey survey;
  for (const auto& [assigner, input] : uses) {
    const Output state = OriginOf(assigner->input(input));
    const std::vector<Input>& readers = reads[state];
    if (readers.empty() || readers.back().first->id() < assigner->id()) continue;
    std::vector<Output> values;
    for (const int source : survey.SourcesFor(*assigner, input)) {
      if (activity.FollowsAnX(assigner->input(source))) values.push_back(assigner->input(source));
    }
    if (values.empty() || !FollowsAnotherX(graph, values, xs, state)) continue;
    const std::vector<bool> is_after = NodesAfter(graph, *assigner);
    for (const Input& reader : readers) {
      if (!is_after[reader.first->id()]) continue;
      found.assigners.try_emplace(reader, assigner);
      found.state.push_back(state);
    }
  }
  return found;
}

}  // namespace graphrun
