// The kernels of the ops that run functions. They run plans, so they live with the executor.
#include "runtime/core/memory_space.h"
#include "runtime/executor/counter_limits.h"
#include "runtime/executor/function_runner.h"
#include "runtime/gradients/function_gradients.h"
#include "runtime/graph/function_library.h"
#include "runtime/registry/kernel_runner.h"

namespace graphrun {
namespace {

using Feeds = Executor::Feeds;
using Slots = absl::InlinedVector<Slot, 8>;

// Taking the inputs lets a body update a list or reuse a buffer in place.
Slots TakeInputs(OpKernelContext* context, int first) {
  Slots slots;
  for (int i = first; i < context->num_inputs(); ++i)
    slots.push_back(StepOf(context).take_input(i));
  return slots;
}

StatusOr<bool> IsTrue(const Tensor& condition) {
  if (condition.gpu() != nullptr) {
    TF_ASSIGN_OR_RETURN(const Tensor on_host, CopiedTo(nullptr, condition));
    return IsTrue(on_host);
  }
  if (condition.dtype() == DT_BOOL && condition.dims() == 0) return *condition.data<bool>();
  TF_ASSIGN_OR_RETURN(const NodeInfoPtr node,
                      MakeNodeInfoForInputs("condition", "ToBool", {}, {condition.dtype()}));
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> outputs, EvaluateNode(node, {condition}));
  return *outputs.front().data<bool>();
}

// Runs one of its functions. A call has just one to choose from.
class BranchOp final : public OpKernel {
 public:
  explicit BranchOp(OpKernelConstruction* context)
      : OpKernel(context), use_(FunctionUseOf(node())) {
    const DataTypeSlice types = DataTypeSlice(node().input_types).subspan(FirstArgument(use_));
    for (const NameAttrList* function : FunctionsOf(node())) {
      const int index = static_cast<int>(branches_.size());
      OP_REQUIRES_VALUE(branches_.emplace_back(), context,
                        FunctionRunner::Create(*context, *function, index, types));
      branches_.back()->ExpectResults(node().output_types);
    }
  }

  void Compute(OpKernelContext* context) override {
    const StatusOr<size_t> branch = Choose(*context);
    OP_REQUIRES_OK(context, errors::WithContext(branch.status(), node()));
    Slots arguments = TakeInputs(context, FirstArgument(use_));
    OP_REQUIRES_OK(context,
                   branches_[*branch]->Run(absl::MakeSpan(arguments), Feeds::kMove,
                                           StepOf(context).run(), StepOf(context).output_slots()));
  }

 private:
  StatusOr<size_t> Choose(const OpKernelContext& context) const {
    if (use_ == FunctionUse::kCall) return 0;
    const Tensor& selector = context.input(0);
    if (use_ == FunctionUse::kIf) {
      TF_ASSIGN_OR_RETURN(const bool is_true, IsTrue(selector));
      return is_true ? 0 : 1;
    }
    if (selector.dims() != 0) {
      return errors::InvalidArgument("the branch index must be a scalar, found shape ",
                                     selector.shape());
    }
    return BranchOfCase(node(), *selector.data<int32>());
  }

  FunctionUse use_;
  std::vector<std::unique_ptr<FunctionRunner>> branches_;
};

class SymbolicGradientOp final : public OpKernel {
 public:
  explicit SymbolicGradientOp(OpKernelConstruction* context) : OpKernel(context) {
    const PlanCompiler* compiler = EnvironmentOf(context).compiler;
    OP_REQUIRES_VALUE(
        const NameAttrList function, context,
        SymbolicGradientOf(node(), compiler == nullptr ? nullptr : compiler->functions()));
    OP_REQUIRES_VALUE(gradient_, context,
                      FunctionRunner::Create(*context, function, 0, node().input_types));
    gradient_->ExpectResults(node().output_types);
  }

  void Compute(OpKernelContext* context) override {
    Slots arguments = TakeInputs(context, 0);
    OP_REQUIRES_OK(context, gradient_->Run(absl::MakeSpan(arguments), Feeds::kMove,
                                           StepOf(context).run(), StepOf(context).output_slots()));
  }

 private:
  std::unique_ptr<FunctionRunner> gradient_;
};

class WhileOp final : public OpKernel {
 public:
  explicit WhileOp(OpKernelConstruction* context) : OpKernel(context) {
    const DataTypeVector& types = node().input_types;
    const auto create = [&](const char* attr, int index) {
      return FunctionRunner::Create(*context, node().attrs.at(attr).func(), index, types);
    };
    OP_REQUIRES_VALUE(cond_, context, create("cond", 0));
    OP_REQUIRES_VALUE(body_, context, create("body", 1));
    body_->ExpectResults(types);
    const CallGraph* condition = node().attrs.at("cond").func().body.get();
    if (EnvironmentOf(context).compiler->optimizes() && condition != nullptr &&
        condition->feed_types == types) {
      limits_ = CounterLimits::Of(*condition);
    }
  }

  void Compute(OpKernelContext* context) override {
    Slots slots = TakeInputs(context, 0);
    const absl::Span<Slot> values = absl::MakeSpan(slots);
    while (true) {
      OP_REQUIRES_VALUE(const bool goes_on, context, GoesOn(values, StepOf(context)));
      if (!goes_on) break;
      OP_REQUIRES_OK(context, body_->Run(values, Feeds::kMove, StepOf(context).run(), values));
    }
    std::move(values.begin(), values.end(), StepOf(context).output_slots().begin());
  }

 private:
  StatusOr<bool> GoesOn(absl::Span<Slot> values, const StepContext& step) {
    if (const std::optional<bool> holds = limits_ ? limits_->HoldFor(values) : std::nullopt)
      return *holds;
    Slot condition;
    TF_RETURN_IF_ERROR(cond_->Run(values, Feeds::kCopy, step.run(), {&condition, 1}));
    const StatusOr<bool> is_true = IsTrue(condition.tensor);
    step.buffer_pool()->Recycle(&condition.tensor);
    return is_true.ok() ? is_true : errors::WithContext(is_true.status(), node());
  }

  std::optional<CounterLimits> limits_;
  std::unique_ptr<FunctionRunner> cond_;
  std::unique_ptr<FunctionRunner> body_;
};

class ForOp final : public OpKernel {
 public:
  explicit ForOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_VALUE(body_, context,
                      FunctionRunner::Create(*context, node().attrs.at("body").func(), 0,
                                             DataTypeSlice(node().input_types).subspan(2)));
    body_->ExpectResults(node().output_types);
  }

  void Compute(OpKernelContext* context) override {
    for (int i = 0; i < 3; ++i) {
      OP_REQUIRES(context, context->input(i).dims() == 0,
                  errors::InvalidArgument(node(), ": start, limit and delta must be scalars"));
    }
    const int64_t start = *context->input(0).data<int32>();
    const int64_t limit = *context->input(1).data<int32>();
    const int64_t delta = *context->input(2).data<int32>();
    OP_REQUIRES(context, start == limit || (start < limit ? delta > 0 : delta < 0),
                errors::InvalidArgument(node(), ": steps of ", delta, " do not lead from ", start,
                                        " to ", limit));
    Slots slots = TakeInputs(context, 2);  // The index takes the place of delta.
    const absl::Span<Slot> values = absl::MakeSpan(slots).subspan(1);
    for (int64_t i = start; delta > 0 ? i < limit : i > limit; i += delta) {
      slots.front().tensor = Tensor::Scalar(static_cast<int32>(i));
      OP_REQUIRES_OK(
          context, body_->Run(absl::MakeSpan(slots), Feeds::kMove, StepOf(context).run(), values));
    }
    std::move(values.begin(), values.end(), StepOf(context).output_slots().begin());
  }

 private:
  std::unique_ptr<FunctionRunner> body_;
};

REGISTER_KERNEL_BUILDER(Name("PartitionedCall").Device(DEVICE_CPU), BranchOp);
REGISTER_KERNEL_BUILDER(Name("StatefulPartitionedCall").Device(DEVICE_CPU), BranchOp);
REGISTER_KERNEL_BUILDER(Name("If").Device(DEVICE_CPU), BranchOp);
REGISTER_KERNEL_BUILDER(Name("StatelessIf").Device(DEVICE_CPU), BranchOp);
REGISTER_KERNEL_BUILDER(Name("Case").Device(DEVICE_CPU), BranchOp);
REGISTER_KERNEL_BUILDER(Name("StatelessCase").Device(DEVICE_CPU), BranchOp);
REGISTER_KERNEL_BUILDER(Name("While").Device(DEVICE_CPU), WhileOp);
REGISTER_KERNEL_BUILDER(Name("StatelessWhile").Device(DEVICE_CPU), WhileOp);
REGISTER_KERNEL_BUILDER(Name("XlaIf").Device(DEVICE_CPU), BranchOp);
REGISTER_KERNEL_BUILDER(Name("XlaWhile").Device(DEVICE_CPU), WhileOp);
REGISTER_KERNEL_BUILDER(Name("SymbolicGradient").Device(DEVICE_CPU), SymbolicGradientOp);
REGISTER_KERNEL_BUILDER(Name("For").Device(DEVICE_CPU), ForOp);

}  // namespace
}  // namespace graphrun
