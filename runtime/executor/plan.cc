#include "runtime/executor/plan.h"

#include "absl/algorithm/container.h"
#include "runtime/executor/schedule.h"
#include "runtime/passes/free_nodes.h"

namespace graphrun {
namespace {

class PlanBuilder {
 public:
  PlanBuilder(const CallGraph& call, const Placement& placement,
              const KernelEnvironment& environment)
      : call_(call),
        placement_(placement),
        environment_(environment),
        nodes_(call.graph.num_nodes()) {}

  StatusOr<Plan> Build() && {
    for (const Node* node : Schedule(call_.graph)) {
      if (node == call_.results) continue;
      if (FeedIndex(*node) >= 0) {
        AddFeed(*node);
      } else if (IsResident(*node)) {
        TF_RETURN_IF_ERROR(AddConstant(*node));
      } else {
        TF_RETURN_IF_ERROR(AddStep(*node));
      }
    }
    plan_.results.node = call_.results->info();
    const std::vector<MemoryType> on_host(call_.results->num_inputs(), HOST_MEMORY);
    TF_RETURN_IF_ERROR(BindInputs(*call_.results, on_host, &plan_.results));
    AssignLifetimes();
    return std::move(plan_);
  }

 private:
  struct NodeSlots {
    int first_output = kNoSlot;
    int token = kNoSlot;
    bool outputs_may_be_dead = false;
  };

  bool IsResident(const Node& node) const {
    return UnconditionalConstant(node.output(0)) != nullptr &&
           placement_[node.id()]->device == DEVICE_CPU;
  }

  int AddSlot(MemoryType memory) {
    plan_.slot_memory.push_back(memory);
    return static_cast<int>(plan_.slot_memory.size()) - 1;
  }

  int AddOutputSlots(const Node& node, const std::vector<MemoryType>& memory) {
    nodes_[node.id()].first_output = static_cast<int>(plan_.slot_memory.size());
    for (const MemoryType type : memory) AddSlot(type);
    return nodes_[node.id()].first_output;
  }

  void AddFeed(const Node& node) {
    const int slot = AddOutputSlots(node, {HOST_MEMORY});
    plan_.feeds.push_back({slot, FeedIndex(node)});
    if (!IsLiveFeed(node)) nodes_[node.id()] = {slot, /*token=*/slot, /*outputs_may_be_dead=*/true};
  }

  Status AddConstant(const Node& node) {
    const Constant& constant = *node.constant();
    StatusOr<SharedTensor> tensor = environment_.weights->Load(constant);
    TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), node));
    plan_.constants.push_back({AddOutputSlots(node, {HOST_MEMORY}), *std::move(tensor)});
    return OkStatus();
  }

  Status AddStep(const Node& node) {
    const KernelDef& kernel = *placement_[node.id()];
    const ArgMemoryTypes memory = MemoryTypesForNode(*node.info(), kernel);
    Step step{node.info()};
    step.control_flow = node.control_flow();
    step.runs_plans = node.runs_functions();
    TF_ASSIGN_OR_RETURN(step.kernel, CreateKernel(kernel, node.info(), environment_));
    TF_RETURN_IF_ERROR(BindInputs(node, memory.inputs, &step));
    step.first_output = AddOutputSlots(node, memory.outputs);
    step.guards = GuardsOf(node);
    if (!step.guards.empty()) step.token = AddSlot(HOST_MEMORY);
    nodes_[node.id()].token = step.token;
    nodes_[node.id()].outputs_may_be_dead = !step.guards.empty() || step.MayLeaveOutputsDead();
    plan_.steps.push_back(std::move(step));
    return OkStatus();
  }

  int SlotOf(Output tensor) const { return nodes_[tensor.node->id()].first_output + tensor.index; }

  Status BindInputs(const Node& node, const std::vector<MemoryType>& memory, Step* step) {
    for (int i = 0; i < node.num_inputs(); ++i) {
      const Output input = node.input(i);
      int slot = SlotOf(input);
      if (plan_.slot_memory[slot] != memory[i]) {
        return errors::Internal(node, ": input ", i, " needs a copy from another memory space");
      }
      const bool wants_ref = IsRefType(node.info()->input_types[i]);
      if (wants_ref && !node.forwards_refs()) {
        const bool needs_value = !node.info()->registration->def.allows_uninitialized_input;
        step->ref_accesses.push_back(
            {needs_value ? RefAccess::Kind::kRequireInitialized : RefAccess::Kind::kRequireVariable,
             slot});
      } else if (!wants_ref && IsRefType(input.dtype())) {
        step->ref_accesses.push_back({RefAccess::Kind::kRead, slot, AddSlot(memory[i])});
        slot = step->ref_accesses.back().value_slot;
      }
      step->inputs.push_back({slot});
    }
    return OkStatus();
  }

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

  // Going backwards, the first step to mention a slot is the one that releases it.
  void AssignLifetimes() {
    std::vector<bool> needed_later(plan_.slot_memory.size());
    std::vector<int> reads(plan_.slot_memory.size());
    for (const Plan::Resident& constant : plan_.constants) needed_later[constant.slot] = true;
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
    assign(plan_.results);
    std::for_each(plan_.steps.rbegin(), plan_.steps.rend(), assign);
    // A feed that only control edges wait for is never filled.
    std::erase_if(plan_.feeds, [&](const Plan::Feed& feed) { return !needed_later[feed.slot]; });
  }

  const CallGraph& call_;
  const Placement& placement_;
  const KernelEnvironment& environment_;
  Plan plan_;
  std::vector<NodeSlots> nodes_;  // By node id.
};

}  // namespace

StatusOr<Plan> CompilePlan(const CallGraph& call, const Placement& placement,
                           std::vector<std::string> fetch_names,
                           const KernelEnvironment& environment) {
  TF_ASSIGN_OR_RETURN(Plan plan, PlanBuilder(call, placement, environment).Build());
  plan.fetch_names = std::move(fetch_names);
  return plan;
}

}  // namespace graphrun
