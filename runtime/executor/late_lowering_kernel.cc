// Runs a node that is lowered late, where its plan knew too little to do that.
#include <algorithm>
#include <list>
#include <mutex>

#include "runtime/executor/function_runner.h"
#include "runtime/graph/late_lowering.h"

namespace graphrun {
namespace {

// Keeps a plan for each of the latest few sets of shapes and fixed values that it has met.
class LateLoweringOp final : public OpKernel {
 public:
  explicit LateLoweringOp(OpKernelConstruction* context)
      : OpKernel(context),
        compiler_(EnvironmentOf(context).compiler),
        fixed_inputs_(FixedInputsOf(node())) {
    OP_REQUIRES(context, compiler_ != nullptr,
                errors::FailedPrecondition("it can only run within a session"));
  }

  void Compute(OpKernelContext* context) override {
    const StatusOr<std::shared_ptr<FunctionRunner>> runner = RunnerFor(*context);
    OP_REQUIRES_OK(context, errors::WithContext(runner.status(), node()));
    StepContext& step = StepOf(context);
    absl::InlinedVector<Slot, 8> arguments;
    for (int i = 0; i < context->num_inputs(); ++i) arguments.push_back(step.take_input(i));
    OP_REQUIRES_OK(context, (*runner)->Run(absl::MakeSpan(arguments), Executor::Feeds::kMove,
                                           step.run(), step.output_slots()));
  }

 private:
  static constexpr size_t kMostPlans = 8;

  struct Entry {
    Fingerprint key;
    std::shared_ptr<FunctionRunner> runner;  // A run may still need one that has been dropped.
  };

  Fingerprint KeyOf(const OpKernelContext& context) const {
    Fingerprint key;
    for (int i = 0; i < context.num_inputs(); ++i) {
      const TensorShape& shape = context.input(i).shape();
      key = key.With(shape.dims());
      for (const int64_t size : shape.dim_sizes()) key = key.With(size);
    }
    for (const int i : fixed_inputs_) key = key.With(context.input(i).tensor_data());
    return key;
  }

  StatusOr<NameAttrList> FunctionFor(const OpKernelContext& context) const {
    KnownInputs known{.library = compiler_->functions()};
    for (int i = 0; i < context.num_inputs(); ++i)
      known.facts.push_back({context.input(i).shape()});
    for (const int i : fixed_inputs_) {
      TF_ASSIGN_OR_RETURN(known.facts[i].value, context.input(i).DeepCopy());  // It may be lent.
    }
    TF_ASSIGN_OR_RETURN(NameAttrList function, LowerLate(node(), known));
    function.name = node().name;  // Its nodes are named after this.
    return function;
  }

  StatusOr<std::shared_ptr<FunctionRunner>> RunnerFor(const OpKernelContext& context) {
    const Fingerprint key = KeyOf(context);
    const std::lock_guard lock(mutex_);
    if (const auto found = std::ranges::find(latest_, key, &Entry::key); found != latest_.end()) {
      latest_.splice(latest_.begin(), latest_, found);
    } else {
      TF_ASSIGN_OR_RETURN(const NameAttrList function, FunctionFor(context));
      if (latest_.size() == kMostPlans) latest_.pop_back();
      latest_.push_front({key, std::make_shared<FunctionRunner>(function, *compiler_)});
    }
    return latest_.front().runner;
  }

  const PlanCompiler* compiler_;
  std::vector<int> fixed_inputs_;
  std::mutex mutex_;
  std::list<Entry> latest_;
};

REGISTER_KERNEL_BUILDER(Name(kLateLoweringKernel).Device(DEVICE_CPU), LateLoweringOp);

}  // namespace
}  // namespace graphrun
