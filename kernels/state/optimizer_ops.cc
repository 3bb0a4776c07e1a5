// The kernel of every optimiser op. Only an inner loop is compiled for each formula and dtype.
#include <array>

#include "kernels/cpu/checked_indices.h"
#include "kernels/cpu/float16_arrays.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/formulas/optimizer.h"
#include "kernels/state/variable_access.h"
#include "kernels/type_dispatch.h"
#include "ops/state/optimizer_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

constexpr double kCyclesPerElement = 2;

// Every scalar input fits in this type without loss.
using Scalars = formula::Hyperparameters<complex128>;

// Consecutive elements of the gradient, and those of each variable that go with them.
struct Run {
  const void* gradient;
  std::array<void*, WritableVariables::kMaxCount> variables;
  int64_t size;
};

struct OptimizerLoop {
  void (*apply)(const Scalars& scalars, const Run& run);
  const char* (*rejection)(const Scalars& scalars);  // Returns null if they are acceptable.
};

template <typename T>
formula::Hyperparameters<T> Narrowed(const Scalars& scalars, bool flag) {
  formula::Hyperparameters<T> narrowed = {{}, flag};
  for (int i = 0; i < Scalars::kMaxCount; ++i) {
    if constexpr (formula::kIsComplex<T>) {
      narrowed.values[i] = static_cast<T>(scalars[i]);
    } else {
      narrowed.values[i] = static_cast<T>(scalars[i].real());
    }
  }
  return narrowed;
}

template <template <typename> class Formula, typename T, size_t... kSlots>
void Apply(const Scalars& scalars, const Run& run) {
  const auto apply = [&](bool flag) __attribute__((always_inline)) {
    const Formula<T> step(Narrowed<T>(scalars, flag));
    const T* const gradient = static_cast<const T*>(run.gradient);
    T* const variables[] = {static_cast<T*>(run.variables[kSlots])...};
    ForEachIndex<std::is_same_v<T, float>>(
        run.size, [=](int64_t i) { step(gradient[i], variables[kSlots][i]...); });
  };
  // A loop vectorises only if the flag is a constant in it.
  if constexpr (std::is_same_v<T, float>) {
    scalars.flag ? apply(true) : apply(false);
  } else {
    apply(scalars.flag);
  }
}

template <template <typename> class Formula, typename T>
const char* Rejection([[maybe_unused]] const Scalars& scalars) {
  if constexpr (requires(Formula<T> step) { step.Rejection(); }) {
    return Formula<T>(Narrowed<T>(scalars, scalars.flag)).Rejection();
  }
  return nullptr;
}

complex128 ScalarValue(const Tensor& scalar) {
  if (IsFloat16Type(scalar.dtype())) {
    float value = 0;
    WidenArray(scalar.dtype(), scalar.data(), &value, 1);
    return value;
  }
  if (scalar.dtype() == DT_INT64) return static_cast<double>(*scalar.data<int64>());
  return DispatchType<InexactTypes>(scalar.dtype(),
                                    [&]<typename T>() -> complex128 { return *scalar.data<T>(); });
}

class OptimizerKernel : public OpKernel {
 public:
  OptimizerKernel(OpKernelConstruction* context, OptimizerLoop (*find_loop)(DataType))
      : OpKernel(context),
        inputs_(node().registration->def),
        dtype_(input_type(inputs_.gradient)),
        loop_(find_loop(IsFloat16Type(dtype_) ? DT_FLOAT : dtype_)),
        flag_(OptimizerFlag(node())) {}

  void Compute(OpKernelContext* context) override { OP_REQUIRES_OK(context, Step(context)); }

 private:
  Status Step(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(const auto variables,
                        WritableVariables::Lock(context, inputs_.variable_count, dtype_));
    const auto shape_of = [&](int i) -> SymbolicShape {
      return (i < inputs_.variable_count ? variables[i] : context->input(i)).shape();
    };
    TF_RETURN_IF_ERROR(inputs_.CheckShapes(node().registration->def, shape_of).status());
    Scalars scalars = {{}, flag_};
    for (size_t i = 0; i < inputs_.scalars.size(); ++i) {
      scalars.values[i] = ScalarValue(context->input(inputs_.scalars[i]));
    }
    if (const char* rejection = loop_.rejection(scalars)) return errors::InvalidArgument(rejection);

    Tensor gradient = context->input(inputs_.gradient);
    for (int i = 0; i < inputs_.variable_count; ++i) {
      TF_ASSIGN_OR_RETURN(gradient, ApartFrom(variables[i], gradient));
    }
    const int size = DataTypeSize(dtype_);
    const auto update = [&](int64_t gradient_offset, int64_t offset, int64_t count) {
      Run run = {static_cast<const char*>(gradient.data()) + gradient_offset * size, {}, count};
      for (int i = 0; i < inputs_.variable_count; ++i) {
        run.variables[i] = static_cast<char*>(variables[i].data()) + offset * size;
      }
      IsFloat16Type(dtype_) ? ApplyViaFloat(scalars, run) : loop_.apply(scalars, run);
    };
    if (!inputs_.indices) {
      ParallelFor(gradient.NumElements(), kCyclesPerElement,
                  [&](int64_t begin, int64_t end) { update(begin, begin, end - begin); });
      return OkStatus();
    }

    const int64_t row_count = variables[0].dim_size(0);
    TF_ASSIGN_OR_RETURN(const Tensor indices,
                        CheckedIndices(context, context->input(*inputs_.indices), row_count));
    if (gradient.NumElements() == 0) return OkStatus();
    const DimsView rows = indices.values<int64>();
    const int64_t length = gradient.NumElements() / std::ssize(rows);
    const double cycles = kCyclesPerElement * gradient.NumElements() / row_count;
    // Each thread owns some rows, so a row that is named twice gets its steps in order.
    ParallelFor(row_count, cycles, [&](int64_t begin, int64_t end) {
      for (int64_t i = 0; i < std::ssize(rows); ++i) {
        if (rows[i] >= begin && rows[i] < end) update(i * length, rows[i] * length, length);
      }
    });
    return OkStatus();
  }

  void ApplyViaFloat(const Scalars& scalars, const Run& run) const {
    constexpr int64_t kBlock = 256;
    float gradient[kBlock];
    float variables[WritableVariables::kMaxCount][kBlock];
    for (int64_t done = 0; done < run.size; done += kBlock) {
      Run wide = {gradient, {}, std::min(kBlock, run.size - done)};
      const auto narrow = [&](int i) { return static_cast<uint16*>(run.variables[i]) + done; };
      WidenArray(dtype_, static_cast<const uint16*>(run.gradient) + done, gradient, wide.size);
      for (int i = 0; i < inputs_.variable_count; ++i) {
        WidenArray(dtype_, narrow(i), variables[i], wide.size);
        wide.variables[i] = variables[i];
      }
      loop_.apply(scalars, wide);
      for (int i = 0; i < inputs_.variable_count; ++i) {
        NarrowArray(dtype_, variables[i], narrow(i), wide.size);
      }
    }
  }

  OptimizerInputs inputs_;
  DataType dtype_;
  OptimizerLoop loop_;
  bool flag_;
};

template <template <typename> class Formula, typename Types, size_t... kSlots>
OptimizerLoop FindLoop(DataType dtype) {
  return DispatchType<Types>(dtype, []<typename T>() {
    return OptimizerLoop{Apply<Formula, T, kSlots...>, Rejection<Formula, T>};
  });
}

template <template <typename> class Formula, typename Types, size_t... kSlots>
KernelFactory Factory(std::index_sequence<kSlots...> /*slots*/) {
  return [](OpKernelConstruction* context) -> OpKernel* {
    return new OptimizerKernel(context, FindLoop<Formula, Types, kSlots...>);
  };
}

// Which of Apply, SparseApply, ResourceApply and ResourceSparseApply exist.
enum Forms { kDense = 0, kAlsoSparse = 1, kResourceOnly = 2 };

void RegisterForms(std::string_view name, int forms, DataTypeSlice types, KernelFactory factory) {
  for (const bool is_resource : {false, true}) {
    for (const bool is_sparse : {false, true}) {
      if (!is_resource && (forms & kResourceOnly) != 0) continue;
      if (is_sparse && (forms & kAlsoSparse) == 0) continue;
      KernelDefBuilder(OptimizerOpName(name, is_resource, is_sparse))
          .Device(DEVICE_CPU)
          .TypeConstraint("T", types)
          .Register(factory);
    }
  }
}

template <template <typename> class Formula, int kVariables, typename Types>
void Register(std::string_view name, int forms) {
  RegisterForms(name, forms, JoinTypes<Types, Float16Types>::kDataTypes,
                Factory<Formula, Types>(std::make_index_sequence<kVariables>()));
}

[[maybe_unused]] const bool kRegistered = [] {
  Register<formula::GradientDescent, 1, InexactTypes>("GradientDescent", kDense);
  Register<formula::ProximalGradientDescent, 1, FloatTypes>("ProximalGradientDescent", kAlsoSparse);
  Register<formula::Momentum, 2, InexactTypes>("Momentum", kAlsoSparse);
  Register<formula::KerasMomentum, 2, InexactTypes>("KerasMomentum", kAlsoSparse | kResourceOnly);
  Register<formula::Adagrad, 2, InexactTypes>("Adagrad", kAlsoSparse);
  Register<formula::Adagrad, 2, InexactTypes>("AdagradV2", kAlsoSparse);
  Register<formula::ProximalAdagrad, 2, FloatTypes>("ProximalAdagrad", kAlsoSparse);
  Register<formula::AdagradDualAveraging, 3, FloatTypes>("AdagradDA", kAlsoSparse);
  Register<formula::Adadelta, 3, InexactTypes>("Adadelta", kAlsoSparse);
  Register<formula::AdadeltaUpTo1_4, 3, FloatTypes>("AdadeltaUpTo1_4", kAlsoSparse);
  Register<formula::RmsProp, 3, InexactTypes>("RMSProp", kAlsoSparse);
  Register<formula::RmsProp, 4, InexactTypes>("CenteredRMSProp", kAlsoSparse);
  Register<formula::Ftrl, 3, FloatTypes>("Ftrl", kAlsoSparse);
  Register<formula::FtrlWithShrinkage, 3, FloatTypes>("FtrlV2", kAlsoSparse);
  Register<formula::FtrlUpTo1_10, 3, FloatTypes>("FtrlV2UpTo1_10", kAlsoSparse);
  Register<formula::Adam, 3, InexactTypes>("Adam", kDense);
  Register<formula::Adam, 4, FloatTypes>("AdamWithAmsgrad", kResourceOnly);
  Register<formula::AdaMax, 3, FloatTypes>("AdaMax", kDense);
  Register<formula::AddSign, 2, FloatTypes>("AddSign", kDense);
  Register<formula::PowerSign, 2, FloatTypes>("PowerSign", kDense);
  return true;
}();

}  // namespace
}  // namespace graphrun
