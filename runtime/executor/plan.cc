#include "runtime/executor/plan.h"

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/executor/copy_kernel.h"
#include "runtime/executor/schedule.h"
#include "runtime/graph/body_survey.h"
#include "runtime/graph/unfused.h"
#include "runtime/passes/free_nodes.h"
#include "runtime/registry/dataset_traits.h"
#include "runtime/registry/lowered_trait.h"
#include "runtime/registry/op_roles.h"
#include "runtime/registry/size_traits.h"

namespace graphrun {
namespace {

bool OpensContainer(const NodeInfo& node) {
  const auto is_container = [](DataType dtype) {
    return dtype == DT_RESOURCE || dtype == DT_VARIANT;
  };
  return absl::c_any_of(node.input_types, is_container) ||
         absl::c_any_of(node.output_types, is_container);
}

// The errors of a kernel that runs a plan name a node of that.
bool NamesNodeInErrors(const Node& node) {
  if (node.trait<trait::UsesDatasets>() != nullptr) return false;
  return node.runs_functions() || IsLoweredLate(*node.info()) || UnfusedOf(*node.info()) != nullptr;
}

// Going backwards, the first step to mention a slot is the one that releases it.
void AssignLifetimes(Plan* plan) {
  std::vector<bool> needed_later(plan->slot_memory.size());
  std::vector<int> reads(plan->slot_memory.size());
  for (const Plan::Resident& constant : plan->constants) needed_later[constant.slot] = true;
  for (const Step& step : plan->size_steps) needed_later[step.first_output] = true;
  const auto assign = [&](Step& step) {
    for (const InputBinding& input : step.inputs) ++reads[input.slot];
    for (InputBinding& input : step.inputs) {
      input.is_last_use = !needed_later[input.slot] && reads[input.slot] == 1;
    }
    const auto mention = [&](int slot) {
      if (slot == kNoSlot || needed_later[slot]) return;
      step.releases.push_back(slot);
      needed_later[slot] = true;
    };
    for (const InputBinding& input : step.inputs) mention(input.slot);
    for (const RefAccess& access : step.ref_accesses) mention(access.slot);
    for (const int guard : step.guards) mention(guard);
    for (size_t i = 0; i < step.node->output_types.size(); ++i) {
      mention(step.first_output + static_cast<int>(i));
    }
    mention(step.token);
  };
  assign(plan->results);
  std::for_each(plan->steps.rbegin(), plan->steps.rend(), assign);
  std::for_each(plan->size_steps.rbegin(), plan->size_steps.rend(), assign);
  // A feed that only control edges wait for is never filled.
  std::erase_if(plan->feeds, [&](const Plan::Feed& feed) { return !needed_later[feed.slot]; });
}

class PlanBuilder {
 public:
  PlanBuilder(const CallGraph& call, Placement placement)
      : call_(call), placement_(std::move(placement)), nodes_(call.graph.num_nodes()) {}

  Plan Build() && {
    plan_.steps.reserve(absl::c_count_if(call_.graph.nodes(), std::mem_fn(&Node::num_inputs)));
    for (const Node* node : Schedule(call_.graph)) {
      if (node == call_.results) continue;
      if (FeedIndex(*node) >= 0) {
        AddFeed(*node);
      } else if (IsResident(*node)) {
        plan_.constants.push_back({AddOutputSlots(*node), node->info()});
      } else if (FollowsFeedShapes(*node)) {
        AddSizeStep(*node);
      } else {
        AddStep(*node);
      }
    }
    plan_.results.node = call_.results->info();
    BindInputs(*call_.results, &plan_.results);
    AssignLifetimes(&plan_);
    return std::move(plan_);
  }

 private:
  struct NodeSlots {
    int first_output = kNoSlot;
    int token = kNoSlot;
    bool outputs_may_be_dead = false;
    std::optional<size_t> step;
  };

  static bool IsResident(const Node& node) {
    return UnconditionalConstant(node.output(0)) != nullptr;
  }

  static bool FollowsFeedShapes(const Node& node) {
    return node.trait<trait::FollowsFeedShapes>() != nullptr && node.control_inputs().empty() &&
           absl::c_all_of(node.inputs(), [](Output input) { return IsLiveFeed(*input.node); });
  }

  bool ChangesNoState(const Node& node) {
    if (node.runs_functions()) return !survey_.Of(node).may_have_effects;
    return node.is_pure() || node.trait<trait::ReadsVariable>() != nullptr ||
           node.trait<trait::DeclaresVariable>() != nullptr ||
           node.trait<trait::ReadsTable>() != nullptr ||
           node.trait<trait::DeclaresTable>() != nullptr;
  }

  int AddSlot(MemoryType memory) {
    plan_.slot_memory.push_back(memory);
    return static_cast<int>(plan_.slot_memory.size()) - 1;
  }

  int AddOutputSlots(const Node& node) {
    nodes_[node.id()].first_output = static_cast<int>(plan_.slot_memory.size());
    for (const MemoryType type : placement_[node.id()].memory.outputs) AddSlot(type);
    return nodes_[node.id()].first_output;
  }

  void AddFeed(const Node& node) {
    const int slot = AddOutputSlots(node);
    plan_.feeds.push_back({slot, FeedIndex(node), node.info()});
    if (!IsLiveFeed(node)) nodes_[node.id()] = {slot, /*token=*/slot, /*outputs_may_be_dead=*/true};
  }

  // A shape can be read in any memory, so there are no copies.
  void AddSizeStep(const Node& node) {
    Step step{.first_output = AddOutputSlots(node),
              .node = node.info(),
              .definition = placement_[node.id()].kernel};
    for (const Output feed : node.inputs()) {
      step.inputs.push_back({SlotOf(feed)});
      if (sized_feeds_.insert(SlotOf(feed)).second) plan_.sized_feeds.push_back(SlotOf(feed));
    }
    plan_.size_steps.push_back(std::move(step));
  }

  void AddStep(const Node& node) {
    NodePlacement& placed = placement_[node.id()];
    Step step{.guards = GuardsOf(node),
              .control_flow = node.control_flow(),
              .names_node_in_errors = NamesNodeInErrors(node),
              .opens_container = OpensContainer(*node.info()),
              .changes_no_state = ChangesNoState(node),
              .is_plain_function = node.is_pure() && !node.runs_functions() &&
                                   node.control_flow() == ControlFlow::kNone,
              .node = node.info(),
              .definition = placed.kernel,
              .why_on_cpu = std::move(placed.why_on_cpu)};
    BindInputs(node, &step);
    step.first_output = AddOutputSlots(node);
    if (!step.guards.empty()) step.token = AddSlot(HOST_MEMORY);
    for (const Node* input : node.control_inputs()) {
      if (const std::optional<size_t> other = nodes_[input->id()].step)
        step.awaited.push_back(*other);
    }
    nodes_[node.id()].step = plan_.steps.size();
    nodes_[node.id()].token = step.token;
    nodes_[node.id()].outputs_may_be_dead = !step.guards.empty() || step.MayLeaveOutputsDead();
    plan_.steps.push_back(std::move(step));
    if (MayWriteVariable(node)) copies_of_aliases_.clear();
  }

  int SlotOf(Output tensor) const { return nodes_[tensor.node->id()].first_output + tensor.index; }

  void BindInputs(const Node& node, Step* step) {
    for (int i = 0; i < node.num_inputs(); ++i) {
      const Output input = node.input(i);
      const MemoryType memory = placement_[node.id()].memory.inputs[i];
      const bool wants_ref = IsRefType(node.info()->input_types[i]);
      const bool is_ref = IsRefType(input.dtype());
      int slot = SlotOf(input);
      if (plan_.slot_memory[slot] != memory && !(is_ref && wants_ref)) {
        slot = is_ref ? CopyOfVariable(input, memory, *step) : CopyOf(input, memory);
      } else if (is_ref && !wants_ref) {
        slot = ReadRef(slot, memory, step);
      }
      if (wants_ref && !node.forwards_refs()) {
        const bool needs_value = !node.info()->registration->def.allows_uninitialized_input;
        step->ref_accesses.push_back(
            {needs_value ? RefAccess::Kind::kRequireInitialized : RefAccess::Kind::kRequireVariable,
             memory, slot});
      }
      step->inputs.push_back({slot});
    }
  }

  // The functions below return the slot that will have the value.

  int ReadRef(int slot, MemoryType memory, Step* step) {
    step->ref_accesses.push_back({RefAccess::Kind::kRead, memory, slot, AddSlot(memory)});
    return step->ref_accesses.back().value_slot;
  }

  // All readers share one copy, unless an assignment may have changed the original since.
  int CopyOf(Output tensor, MemoryType target) {
    const bool may_change = placement_[tensor.node->id()].may_alias_variable;
    const auto [copy, is_new] = (may_change ? copies_of_aliases_ : copies_).try_emplace(tensor);
    if (!is_new) return copy->second;
    if (IsResident(*tensor.node)) {
      copy->second = AddSlot(target);
      plan_.constants.push_back({copy->second, tensor.node->info()});
    } else {
      copy->second = AddCopy(tensor, target, {});
    }
    return copy->second;
  }

  // A variable is read when its reader runs, and only if it does.
  int CopyOfVariable(Output ref, MemoryType target, const Step& reader) {
    const bool needs_all = reader.control_flow != ControlFlow::kMerge;
    return AddCopy(ref, target, needs_all ? reader.guards : std::vector<int>());
  }

  int AddCopy(Output tensor, MemoryType target, std::vector<int> guards) {
    int slot = SlotOf(tensor);
    if (nodes_[tensor.node->id()].outputs_may_be_dead) guards.push_back(slot);
    const std::string name = FeedIndex(*tensor.node) >= 0 ? tensor.node->name() : tensor.name();
    Step step{.guards = std::move(guards),
              .names_node_in_errors = true,
              .node = MakeCopyNode(name, BaseType(tensor.dtype()), target),
              .definition = &CopyKernel(target)};
    if (IsRefType(tensor.dtype())) slot = ReadRef(slot, plan_.slot_memory[slot], &step);
    step.inputs.push_back({slot});
    step.first_output = AddSlot(target);
    return plan_.steps.emplace_back(std::move(step)).first_output;
  }

  // These are the slots of the originals, with which any copies are dead too.
  std::vector<int> GuardsOf(const Node& node) const {
    // A loop passes dead inputs on to its body.
    if (node.control_flow() == ControlFlow::kTrigger || node.control_flow() == ControlFlow::kLoop) {
      return {};
    }
    std::vector<int> guards;
    for (const Output input : node.inputs()) {
      if (nodes_[input.node->id()].outputs_may_be_dead) guards.push_back(SlotOf(input));
    }
    if (node.control_flow() == ControlFlow::kMerge) {
      // One input that is always live makes it run, and its control inputs only delay it.
      if (guards.size() < node.inputs().size()) guards.clear();
      return guards;
    }
    for (const Node* input : node.control_inputs()) {
      if (nodes_[input->id()].token != kNoSlot) guards.push_back(nodes_[input->id()].token);
    }
    return guards;
  }

  const CallGraph& call_;
  Placement placement_;
  Plan plan_;
  BodySurvey survey_;
  std::vector<NodeSlots> nodes_;  // By node id.
  absl::flat_hash_set<int> sized_feeds_;
  absl::flat_hash_map<Output, int> copies_;
  absl::flat_hash_map<Output, int> copies_of_aliases_;
};

}  // namespace

Plan LayOutPlan(const CallGraph& call, Placement placement) {
  return PlanBuilder(call, std::move(placement)).Build();
}

void MarkResultSteps(Plan* plan) {
  std::vector<bool> is_result(plan->slot_memory.size());
  for (const InputBinding& result : plan->results.inputs) is_result[result.slot] = true;
  for (auto step = plan->steps.rbegin(); step != plan->steps.rend(); ++step) {
    const NodeInfo& node = *step->node;
    const bool hands_on =
        node.trait<trait::ForwardsInputs>() != nullptr || node.trait<trait::Reshapes>() != nullptr;
    for (int i = 0; i < std::ssize(node.output_types); ++i) {
      if (!is_result[step->first_output + i]) continue;
      step->makes_results = true;
      if (hands_on) is_result[step->inputs[i].slot] = true;
    }
  }
}

Status InstantiatePlan(const KernelEnvironment& environment, Plan* plan) {
  plan->gpu = environment.gpu;
  for (Plan::Resident& constant : plan->constants) {
    StatusOr<SharedTensor> tensor = environment.weights->Load(
        constant.node->attrs.at("value").tensor(), plan->GpuOf(plan->slot_memory[constant.slot]));
    TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), *constant.node));
    constant.tensor = *std::move(tensor);
  }
  for (std::vector<Step>* steps : {&plan->size_steps, &plan->steps}) {
    for (Step& step : *steps) {
      TF_ASSIGN_OR_RETURN(step.kernel, CreateKernel(*step.definition, step.node, environment));
    }
  }
  return OkStatus();
}

}  // namespace graphrun
