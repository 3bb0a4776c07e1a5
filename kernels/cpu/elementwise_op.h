// Turns a scalar formula into a CPU kernel. A function from vector_math.h, where one is named,
// takes the formula's place for float, as does one from array_formulas.h for its type. Half and
// bfloat16 compute in float.
//
//   REGISTER_CPU_UNARY_OP("Erfc", FloatTypes, formula::Erfc);
//   REGISTER_CPU_BINARY_OP("Sub", ArithmeticTypes, formula::Sub, vector_math::Sub);
#ifndef GRAPHRUN_KERNELS_CPU_ELEMENTWISE_OP_H_
#define GRAPHRUN_KERNELS_CPU_ELEMENTWISE_OP_H_

#include <algorithm>
#include <type_traits>

#include "kernels/cpu/array_formulas.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/type_dispatch.h"
#include "runtime/core/float16.h"

namespace graphrun {

// An inner loop, and what one element costs in it.
template <typename Formula>
struct FormulaLoop {
  // Returns a callable that is a StretchLoop.
  auto Bind(const Formula& formula) const {
    return [this, &formula](const Stretch& stretch) {
      if (!IsFloat16Type(dtype)) return run(formula, stretch);
      RunStretchViaFloat(dtype, inputs, is_predicate, stretch,
                         [&](const Stretch& wide) { run(formula, wide); });
    };
  }

  void (*run)(Formula formula, const Stretch& stretch);  // It is for float if `dtype` has 16 bits.
  double cycles;
  DataType dtype;
  int inputs;
  bool is_predicate;
};

namespace elementwise_internal {

template <typename T, auto kVectorFunction>
inline constexpr bool kUsesVectorMath =
    std::is_same_v<T, float> && !std::is_null_pointer_v<decltype(kVectorFunction)>;

template <typename Formula>
constexpr double Cycles(bool uses_vector_math) {
  double cycles = 1;
  if constexpr (requires { Formula::kCycles; }) cycles = Formula::kCycles;
  return uses_vector_math ? 0.25 + cycles / 16 : cycles;
}

// Costlier formulas call libm. No CPU divides vectors of integers.
template <typename Formula, typename T>
inline constexpr bool kVectorises =
    std::is_floating_point_v<T> ? Cycles<Formula>(false) <= 8
                                : std::is_trivially_copyable_v<T>&& Cycles<Formula>(false) <= 2;

template <typename Formula, typename T, auto kVectorFunction>
void RunUnary([[maybe_unused]] Formula formula, const Stretch& stretch) {
  const T* const in = stretch.input<T>(0).data;
  auto* const out = stretch.output<decltype(formula(*in))>();
  const int64_t n = stretch.size;
  if constexpr (kUsesVectorMath<T, kVectorFunction> && std::is_empty_v<Formula>) {
    kVectorFunction(in, out, n);
  } else if constexpr (kUsesVectorMath<T, kVectorFunction>) {
    kVectorFunction(formula, in, out, n);
  } else if constexpr (requires { Apply(array_formula::Of<Formula>(), in, out, n); }) {
    Apply(array_formula::Of<Formula>(), in, out, n);
  } else if constexpr (kVectorises<Formula, T>) {
    MapWide(n, formula, out, Operand<T>{in});
  } else {
    for (int64_t i = 0; i < n; ++i) out[i] = formula(in[i]);
  }
}

template <typename Formula, typename T, auto kVectorFunction>
void RunBinary([[maybe_unused]] Formula formula, const Stretch& stretch) {
  const Operand<T> x = stretch.input<T>(0);
  const Operand<T> y = stretch.input<T>(1);
  auto* const out = stretch.output<decltype(formula(x[0], y[0]))>();
  const int64_t n = stretch.size;
  if constexpr (kUsesVectorMath<T, kVectorFunction>) {
    kVectorFunction(x, y, out, n);
  } else if constexpr (requires { Apply(array_formula::Of<Formula>(), x, y, out, n); }) {
    Apply(array_formula::Of<Formula>(), x, y, out, n);
  } else if constexpr (kVectorises<Formula, T>) {
    MapWide(n, formula, out, x, y);
  } else {
    for (int64_t i = 0; i < n; ++i) out[i] = formula(x[i], y[i]);
  }
}

}  // namespace elementwise_internal

// The inner loop of a formula for `dtype`, which must be in `Types`, or be half or bfloat16.

template <typename Types, typename Formula, auto kVectorFunction = nullptr>
FormulaLoop<Formula> UnaryLoop(DataType dtype) {
  namespace internal = elementwise_internal;
  return DispatchType<Types>(IsFloat16Type(dtype) ? DT_FLOAT : dtype, [dtype]<typename T>() {
    return FormulaLoop<Formula>{
        internal::RunUnary<Formula, T, kVectorFunction>,
        internal::Cycles<Formula>(internal::kUsesVectorMath<T, kVectorFunction>), dtype,
        /*inputs=*/1, std::is_same_v<std::invoke_result_t<Formula, T>, bool>};
  });
}

template <typename Types, typename Formula, auto kVectorFunction = nullptr>
FormulaLoop<Formula> BinaryLoop(DataType dtype) {
  namespace internal = elementwise_internal;
  return DispatchType<Types>(IsFloat16Type(dtype) ? DT_FLOAT : dtype, [dtype]<typename T>() {
    return FormulaLoop<Formula>{
        internal::RunBinary<Formula, T, kVectorFunction>,
        internal::Cycles<Formula>(internal::kUsesVectorMath<T, kVectorFunction>), dtype,
        /*inputs=*/2, std::is_same_v<std::invoke_result_t<Formula, T, T>, bool>};
  });
}

// A kernel whose formula depends on attrs derives from one of these, and passes the formula on. The
// vector function of such a UnaryOp takes the formula as its first argument.

template <typename Types, typename Formula, auto kVectorFunction = nullptr>
class UnaryOp : public OpKernel {
 public:
  explicit UnaryOp(OpKernelConstruction* context, Formula formula = {})
      : OpKernel(context),
        formula_(formula),
        loop_(UnaryLoop<Types, Formula, kVectorFunction>(context->input_type(0))) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, ComputeElementwise(context, loop_.cycles, loop_.Bind(formula_)));
  }

 private:
  Formula formula_;
  FormulaLoop<Formula> loop_;
};

template <typename Types, typename Formula, auto kVectorFunction = nullptr>
class BinaryOp : public OpKernel {
 public:
  explicit BinaryOp(OpKernelConstruction* context, Formula formula = {})
      : OpKernel(context),
        formula_(formula),
        loop_(BinaryLoop<Types, Formula, kVectorFunction>(context->input_type(0))) {}

  void Compute(OpKernelContext* context) override {
    if constexpr (requires { Formula::kRejection; }) {
      OP_REQUIRES(context, context->input(0).NumElements() == 0 || Accepts(context->input(1)),
                  errors::InvalidArgument(Formula::kRejection));
    }
    OP_REQUIRES_OK(context, ComputeElementwise(context, loop_.cycles, loop_.Bind(formula_)));
  }

 private:
  static bool Accepts(const Tensor& y) {
    if (IsFloat16Type(y.dtype())) return true;
    return DispatchType<Types>(y.dtype(), [&]<typename T>() {
      if constexpr (std::is_integral_v<T>) {
        for (const T value : y.values<T>()) {
          if (!Formula::Accepts(value)) return false;
        }
      }
      return true;
    });
  }

  Formula formula_;
  FormulaLoop<Formula> loop_;
};

}  // namespace graphrun

// For an op whose attr T is in `Types`, which includes float, or is half or bfloat16.
#define REGISTER_CPU_UNARY_OP(op, Types, ...) \
  REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO(op, Types, UnaryOp<Types, __VA_ARGS__>)
#define REGISTER_CPU_BINARY_OP(op, Types, ...) \
  REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO(op, Types, BinaryOp<Types, __VA_ARGS__>)

#endif  // GRAPHRUN_KERNELS_CPU_ELEMENTWISE_OP_H_
