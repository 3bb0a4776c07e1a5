#include "runtime/inspect/plan_description.h"

#include "absl/algorithm/container.h"
#include "runtime/core/limit_errors.h"
#include "runtime/core/machine.h"
#include "runtime/executor/copy_kernel.h"
#include "runtime/executor/prepared_call.h"
#include "runtime/gradients/function_gradients.h"
#include "runtime/graph/function_library.h"
#include "runtime/graph/step_names.h"
#include "runtime/registry/gpu_backend.h"

namespace graphrun {
namespace {

class PlanDescriber {
 public:
  explicit PlanDescriber(const PlanCompiler& compiler) : compiler_(compiler) {}

  StatusOr<PlanDescription> Describe(const Plan& plan) && {
    TF_ASSIGN_OR_RETURN(description_.fetches, AddSteps(plan, std::nullopt));
    return std::move(description_);
  }

 private:
  // Each place of call has a plan of its own, so a small file can stand for very many.
  static constexpr size_t kMaxSteps = 1'000'000;

  static std::vector<PlannedTensor> InputsOf(const Step& step, std::vector<PlannedTensor>* slots) {
    for (const RefAccess& access : step.ref_accesses) {
      if (access.value_slot != kNoSlot) (*slots)[access.value_slot] = (*slots)[access.slot];
    }
    std::vector<PlannedTensor> inputs;
    for (const InputBinding& input : step.inputs) inputs.push_back((*slots)[input.slot]);
    return inputs;
  }

  // Returns the plan's results.
  StatusOr<std::vector<PlannedTensor>> AddSteps(const Plan& plan, std::optional<size_t> parent) {
    std::vector<PlannedTensor> slots(plan.slot_memory.size());
    for (const Plan::Feed& feed : plan.feeds) {
      slots[feed.slot] = {feed.node->name, feed.node->output_types[0], plan.slot_memory[feed.slot],
                          PlannedTensor::Source::kFeed};
    }
    for (const Plan::Resident& constant : plan.constants) {
      slots[constant.slot] = {constant.node->name, constant.node->output_types[0],
                              plan.slot_memory[constant.slot], PlannedTensor::Source::kConstant};
    }
    for (const Step& step : plan.size_steps) {
      slots[step.first_output] = {step.node->name, step.node->output_types[0], HOST_MEMORY,
                                  PlannedTensor::Source::kSizes};
    }
    for (const Step& step : plan.steps) {
      const size_t index = description_.steps.size();
      if (index == kMaxSteps) {
        return errors::ResourceExhausted("the plan has more than ", kMaxSteps, " steps");
      }
      const NodeInfo& node = *step.node;
      PlannedStep planned{.name = WithoutRoles(node.name),
                          .op = node.op,
                          .is_copy = step.definition == &CopyKernel(HOST_MEMORY) ||
                                     step.definition == &CopyKernel(DEVICE_MEMORY),
                          .is_on_gpu = step.definition->device == DEVICE_GPU,
                          .why_on_cpu = step.why_on_cpu,
                          .inputs = InputsOf(step, &slots),
                          .parent = parent,
                          .depth = static_cast<int>(open_bodies_.size())};
      for (int i = 0; i < std::ssize(node.output_types); ++i) {
        const int slot = step.first_output + i;
        slots[slot] = {planned.is_copy ? planned.name : StrCat(planned.name, ":", i),
                       node.output_types[i], plan.slot_memory[slot], PlannedTensor::Source::kStep,
                       index};
        planned.outputs.push_back(slots[slot]);
      }
      description_.steps.push_back(std::move(planned));
      TF_RETURN_IF_ERROR(AddBodies(step, index));
    }
    return InputsOf(plan.results, &slots);
  }

  Status AddBodies(const Step& step, size_t index) {
    const NodeInfo& node = *step.node;
    const std::vector<const NameAttrList*> functions = FunctionsOf(node);
    for (int i = 0; i < std::ssize(functions); ++i) {
      NameAttrList function = *functions[i];
      if (node.op == "SymbolicGradient") {
        TF_ASSIGN_OR_RETURN(function, SymbolicGradientOf(node, compiler_.functions()));
      }
      TF_ASSIGN_OR_RETURN(const auto body, BodyOf(function, compiler_.functions()));
      if (absl::c_linear_search(open_bodies_, body.get())) continue;
      if (std::ssize(open_bodies_) >= GetLimit(Limit::kCallDepth)) {
        return LimitExceeded(Limit::kCallDepth, "calls are nested too deeply");
      }
      TF_RETURN_IF_ERROR(CheckStackSpace());
      const std::string scope = node.op == "_Loop" ? "" : ScopeOfFunction(node, i);
      TF_ASSIGN_OR_RETURN(const Plan plan,
                          compiler_.LayOut(CopyCall(*body, scope), CallerOf(*step.definition)));
      open_bodies_.push_back(body.get());
      TF_RETURN_IF_ERROR(AddSteps(plan, index).status());
      open_bodies_.pop_back();
    }
    return OkStatus();
  }

  const PlanCompiler& compiler_;
  PlanDescription description_;
  std::vector<const CallGraph*> open_bodies_;
};

}  // namespace

StatusOr<PlanDescription> DescribePlan(std::shared_ptr<const Graph> graph,
                                       const CallSignature& signature,
                                       absl::Span<const Tensor> feeds,
                                       const SessionOptions& options, SavedState variables) {
  if (options.device == DeviceKind::kGpu) TF_RETURN_IF_ERROR(LoadGpuKernels());
  const auto session = std::make_shared<SessionState>(std::move(graph), options);
  TF_RETURN_IF_ERROR(LoadState(session->resources.get(), std::move(variables)));
  TF_ASSIGN_OR_RETURN(const auto call, PreparedCall::Create(session, signature));
  TF_ASSIGN_OR_RETURN(const Plan plan, call->LayOut(feeds));
  return PlanDescriber(session->compiler).Describe(plan);
}

}  // namespace graphrun
