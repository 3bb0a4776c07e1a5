// The GPU kernels of the common dense optimisers. Their scalars stay on the GPU, where a schedule
// or Adam's powers are computed, so a step never waits.
#include <array>

#include "kernels/formulas/optimizer.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "kernels/state/variable_access.h"
#include "ops/state/optimizer_shapes.h"

namespace graphrun::gpu {
namespace {

template <typename T>
struct StepOperands {
  static constexpr int kMaxScalars = formula::Hyperparameters<T>::kMaxCount;

  const T* gradient;
  std::array<T*, WritableVariables::kMaxCount> variables;
  std::array<const T*, kMaxScalars> scalars;  // Null after the last.
  bool flag;
};

template <typename Formula, typename T, size_t... kSlots>
struct StepBody {
  GRAPHRUN_ON_GPU void operator()(int64_t i) const {
    formula::Hyperparameters<T> scalars = {{}, operands.flag};
    for (int j = 0; j < StepOperands<T>::kMaxScalars; ++j) {
      if (operands.scalars[j] != nullptr) scalars.values[j] = *operands.scalars[j];
    }
    const Formula step(scalars);
    step(operands.gradient[i], operands.variables[kSlots][i]...);
  }

  StepOperands<T> operands;
};

template <typename T>
class OptimizerOp final : public OpKernel {
 public:
  using Launcher = void (*)(Gpu&, int64_t, const StepOperands<T>&);

  OptimizerOp(OpKernelConstruction* context, Launcher launch)
      : OpKernel(context),
        inputs_(node().registration->def),
        flag_(OptimizerFlag(node())),
        launch_(launch) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(
        const auto variables, context,
        WritableVariables::Lock(context, inputs_.variable_count, DataTypeToEnum<T>::value));
    const auto shape_of = [&](int i) -> SymbolicShape {
      return (i < inputs_.variable_count ? variables[i] : context->input(i)).shape();
    };
    OP_REQUIRES_OK(context, inputs_.CheckShapes(node().registration->def, shape_of).status());

    // An operand may be an alias of a ref variable that this step writes.
    absl::InlinedVector<Tensor, 8> held;
    const auto operand = [&](int input) {
      Tensor& value = held.emplace_back(context->input(input));
      for (int i = 0; i < inputs_.variable_count; ++i)
        value = OrThrow(ApartFrom(variables[i], value));
      return Elements<const T>(value);
    };
    StepOperands<T> operands{operand(inputs_.gradient), {}, {}, flag_};
    for (int i = 0; i < inputs_.variable_count; ++i)
      operands.variables[i] = Elements<T>(variables[i]);
    for (size_t i = 0; i < inputs_.scalars.size(); ++i)
      operands.scalars[i] = operand(inputs_.scalars[i]);
    launch_(*gpu(), variables[0].NumElements(), operands);
  }

 private:
  OptimizerInputs inputs_;
  bool flag_;
  Launcher launch_;
};

template <typename Formula, typename T, size_t... kSlots>
KernelFactory OptimizerFactory(std::index_sequence<kSlots...> /*slots*/) {
  return [](OpKernelConstruction* context) -> OpKernel* {
    return new OptimizerOp<T>(context,
                              [](Gpu& gpu, int64_t count, const StepOperands<T>& operands) {
                                Launch(gpu, count, StepBody<Formula, T, kSlots...>{operands});
                              });
  };
}

template <template <typename> class Formula, int kVariables>
void RegisterOptimizer(std::initializer_list<const char*> ops) {
  constexpr auto kSlots = std::make_index_sequence<kVariables>();
  for (const char* op : ops) {
    KernelDefBuilder(op)
        .Device(DEVICE_GPU)
        .TypeConstraint<float>("T")
        .Register(OptimizerFactory<Formula<float>, float>(kSlots));
    KernelDefBuilder(op)
        .Device(DEVICE_GPU)
        .TypeConstraint<double>("T")
        .Register(OptimizerFactory<Formula<double>, double>(kSlots));
  }
}

[[maybe_unused]] const bool kOptimizersAreRegistered = [] {
  RegisterOptimizer<formula::GradientDescent, 1>(
      {"ApplyGradientDescent", "ResourceApplyGradientDescent"});
  RegisterOptimizer<formula::Momentum, 2>({"ApplyMomentum", "ResourceApplyMomentum"});
  RegisterOptimizer<formula::KerasMomentum, 2>({"ResourceApplyKerasMomentum"});
  RegisterOptimizer<formula::Adagrad, 2>(
      {"ApplyAdagrad", "ResourceApplyAdagrad", "ApplyAdagradV2", "ResourceApplyAdagradV2"});
  RegisterOptimizer<formula::Adadelta, 3>({"ApplyAdadelta", "ResourceApplyAdadelta"});
  RegisterOptimizer<formula::RmsProp, 3>({"ApplyRMSProp", "ResourceApplyRMSProp"});
  RegisterOptimizer<formula::RmsProp, 4>({"ApplyCenteredRMSProp", "ResourceApplyCenteredRMSProp"});
  RegisterOptimizer<formula::Adam, 3>({"ApplyAdam", "ResourceApplyAdam"});
  RegisterOptimizer<formula::Adam, 4>({"ResourceApplyAdamWithAmsgrad"});
  RegisterOptimizer<formula::AdaMax, 3>({"ApplyAdaMax", "ResourceApplyAdaMax"});
  return true;
}();

}  // namespace
}  // namespace graphrun::gpu
