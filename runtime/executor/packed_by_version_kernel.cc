// A product or convolution whose weights are a variable that keeps changing, though not in this
// call. They are packed when a version comes for the second time, and stay so until the next one.
#include "runtime/executor/plan_compiler.h"
#include "runtime/graph/unfused.h"
#include "runtime/registry/step_context.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

class PackedByVersionOp final : public OpKernel {
 public:
  explicit PackedByVersionOp(OpKernelConstruction* context)
      : OpKernel(context), compiler_(*EnvironmentOf(context).compiler) {
    const NameAttrList& declared = context->attrs().at("variable").func();
    OP_REQUIRES_VALUE(const NodeInfoPtr declaration, context,
                      MakeNodeInfoForInputs("", declared.name, declared.attrs, {}));
    OP_REQUIRES_VALUE(variable_, context,
                      VariableOf(*declaration, EnvironmentOf(context).resources));
    OP_REQUIRES_VALUE(plain_, context, compiler_.Compile(Member(), Caller::kCpuKernel));
  }

  void Compute(OpKernelContext* context) override {
    StepContext& step = StepOf(context);
    OP_REQUIRES_VALUE(const std::shared_ptr<Executor> plan, context, PlanFor(step.input(1)));
    Slot operands[] = {step.take_input(0), step.take_input(1)};
    // To a profile, this is one step.
    StepObserver* const observer = std::exchange(step.run()->observer, nullptr);
    context->SetStatus(plan->RunNested(absl::MakeSpan(operands), Executor::Feeds::kMove, step.run(),
                                       step.output_slots()));
    step.run()->observer = observer;
  }

 private:
  CallGraph Member() const {
    CallGraph call = CopyCall(*UnfusedOf(node()));
    call.SetFeedShape(call.Feed(0), {node().attrs.at("input_shape").shape()});
    return call;
  }

  // Nothing if a write has come since the weights were read.
  std::optional<uint64_t> VersionOf(const Tensor& weights) const {
    RefCell& cell = variable_->cell;
    const std::lock_guard lock(cell.mutex);
    const StatusOr<Tensor*> value = cell.Value();
    if (!value.ok() || (*value)->data() != weights.data()) return std::nullopt;
    return cell.version();
  }

  StatusOr<std::shared_ptr<Executor>> PlanFor(const Tensor& weights) {
    const std::optional<uint64_t> version = VersionOf(weights);
    if (!version) return plain_;
    const std::lock_guard lock(mutex_);
    if (std::exchange(version_, version) != version) {
      packed_ = nullptr;
      return plain_;
    }
    if (packed_ == nullptr) {
      TF_ASSIGN_OR_RETURN(packed_, CompilePacked(weights));
    }
    return packed_;
  }

  StatusOr<std::unique_ptr<Executor>> CompilePacked(const Tensor& weights) const {
    const Constant value(DT_FLOAT, weights.shape(), Fingerprint::Unique(),
                         [weights] { return weights; });
    CallGraph call = Member();
    const Node* feed = call.Feed(1);
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(feed->name(), "Const", {{"dtype", DT_FLOAT}, {"value", value}}, {}));
    call.graph.ReplaceNode(feed, std::move(info), {});
    return compiler_.Compile(std::move(call), Caller::kCpuKernel);
  }

  const PlanCompiler& compiler_;
  std::shared_ptr<Variable> variable_;
  std::shared_ptr<Executor> plain_;

  std::mutex mutex_;
  std::optional<uint64_t> version_;
  std::shared_ptr<Executor> packed_;
};

REGISTER_KERNEL_BUILDER(Name("_PackedByVersion").Device(DEVICE_CPU), PackedByVersionOp);

}  // namespace
}  // namespace graphrun
