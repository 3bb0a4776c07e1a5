// The real functions of array_formulas.h.
#include "kernels/cpu/array_formulas.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/cpu/array_blocks.h"
#include "kernels/cpu/libm_arrays.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/nn/selu_constants.h"

namespace graphrun::array_formula {

#define GRAPHRUN_FROM_LIBM(Formula, name, T)                         \
  void Apply(Of<formula::Formula>, const T* in, T* out, int64_t n) { \
    static const LibmFunction<T> function(#name, std::name);         \
    function(in, out, n);                                            \
  }

GRAPHRUN_FROM_LIBM(Acos, acos, float)
GRAPHRUN_FROM_LIBM(Acosh, acosh, float)
GRAPHRUN_FROM_LIBM(Asin, asin, float)
GRAPHRUN_FROM_LIBM(Asinh, asinh, float)
GRAPHRUN_FROM_LIBM(Atan, atan, float)
GRAPHRUN_FROM_LIBM(Atanh, atanh, float)
GRAPHRUN_FROM_LIBM(Cosh, cosh, float)
GRAPHRUN_FROM_LIBM(Expm1, expm1, float)
GRAPHRUN_FROM_LIBM(Sinh, sinh, float)
GRAPHRUN_FROM_LIBM(Tan, tan, float)
GRAPHRUN_FROM_LIBM(Atan, atan, double)
GRAPHRUN_FROM_LIBM(Atanh, atanh, double)
GRAPHRUN_FROM_LIBM(Erf, erf, double)
GRAPHRUN_FROM_LIBM(Erfc, erfc, double)
GRAPHRUN_FROM_LIBM(Exp, exp, double)
GRAPHRUN_FROM_LIBM(Expm1, expm1, double)
GRAPHRUN_FROM_LIBM(Log, log, double)
GRAPHRUN_FROM_LIBM(Log1p, log1p, double)
GRAPHRUN_FROM_LIBM(Tanh, tanh, double)

#undef GRAPHRUN_FROM_LIBM

namespace {

// Those of float are in vector_math.h.
template <typename Formula, auto kFloatFunction, typename T>
void ApplyToEither(const T* in, T* out, int64_t n) {
  if constexpr (std::is_same_v<T, float>) {
    kFloatFunction(in, out, n);
  } else {
    Apply(Of<Formula>(), in, out, n);
  }
}

template <typename T>
void ExpInPlace(T* values, int64_t n) {
  ApplyToEither<formula::Exp, vector_math::Exp>(values, values, n);
}

// out = finish(x, f(prepare(y))), where `f(values, size)` works in place.
template <typename T, typename Prepare, typename Function, typename Finish>
void Compose(Operand<T> x, Operand<T> y, T* out, int64_t n, Prepare prepare, Function f,
             Finish finish) {
  const auto compute = [&](int64_t size, T* to, Operand<T> x_block, Operand<T> y_block) {
    ArrayBlock<T> inner;
    MapWide(size, prepare, inner.data, y_block);
    f(inner.data, size);
    MapWide(size, finish, to, x_block, inner.operand());
  };
  ForEachArrayBlock(n, out, compute, x, y);
}

void ScaledElu(double scale, double negative_scale, const double* in, double* out, int64_t n) {
  Compose<double>(
      {in}, {in}, out, n, [](double x) { return x < 0 ? x : 0; },
      [](double* values, int64_t size) { Apply(Of<formula::Expm1>(), values, values, size); },
      [=](double x, double below) { return x < 0 ? negative_scale * below : scale * x; });
}

template <typename Logarithm, auto kFloatFunction, typename T>
void TimesLogarithm(Operand<T> x, Operand<T> y, T* out, int64_t n) {
  Compose(
      x, y, out, n, [](T value) { return value; },
      [](T* values, int64_t size) {
        ApplyToEither<Logarithm, kFloatFunction>(values, values, size);
      },
      [](T factor, T logarithm) { return factor == 0 ? 0 : factor * logarithm; });
}

// Wichura's PPND7 (Applied Statistics, algorithm AS 241), from `p` and the logarithm of its tail.
float NormalQuantile(float p, float log_tail) {
  const float q = p - 0.5F;
  const float c = 0.180625F - q * q;
  const float central =
      q * (((59.109374720F * c + 159.29113202F) * c + 50.434271938F) * c + 3.3871327179F) /
      (((67.187563600F * c + 78.757757664F) * c + 17.895169469F) * c + 1);
  const float root = std::sqrt(-log_tail);
  const float a = root - 1.6F;
  const float near =
      (((0.17023821103F * a + 1.3067284816F) * a + 2.7568153900F) * a + 1.4234372777F) /
      ((0.12021132975F * a + 0.73700164250F) * a + 1);
  const float b = root - 5;
  const float far =
      (((0.017337203997F * b + 0.42868294337F) * b + 3.0812263860F) * b + 6.6579051150F) /
      ((0.012258202635F * b + 0.24197894225F) * b + 1);
  const float finite_tail = b <= 0 ? near : far;
  const float tail = root == std::numeric_limits<float>::infinity() ? root : finite_tail;
  return c >= 0 ? central : std::copysign(tail, q);
}

}  // namespace

void Apply(Of<formula::Ndtri>, const float* in, float* out, int64_t n) {
  Compose<float>(
      {in}, {in}, out, n, [](float p) { return p < 0.5F ? p : 1 - p; },
      [](float* tails, int64_t size) { vector_math::Log(tails, tails, size); },
      [](float p, float log_tail) { return NormalQuantile(p, log_tail); });
}

void Apply(Of<formula::Erfinv>, const float* in, float* out, int64_t n) {
  const auto compute = [](int64_t size, float* to, Operand<float> from) {
    MapWide(
        size, [](float x) { return x / 2 + 0.5F; }, to, from);
    Apply(Of<formula::Ndtri>(), to, to, size);
    MapWide(
        size, [](float x) { return x / std::numbers::sqrt2_v<float>; }, to, Operand<float>{to});
  };
  ForEachArrayBlock(n, out, compute, Operand<float>{in});
}

void Apply(Of<formula::Elu>, const double* in, double* out, int64_t n) {
  ScaledElu(1, 1, in, out, n);
}

void Apply(Of<formula::Selu>, const double* in, double* out, int64_t n) {
  ScaledElu(kSeluScale, kSeluScale * kSeluAlpha, in, out, n);
}

void Apply(Of<formula::Sigmoid>, const double* in, double* out, int64_t n) {
  const double one = 1;
  Apply<double>(Of<formula::SoftplusGrad>(), {&one, /*repeats=*/true}, {in}, out, n);
}

void Apply(Of<formula::Softplus>, const double* in, double* out, int64_t n) {
  Compose<double>(
      {in}, {in}, out, n, [](double x) { return -std::abs(x); },
      [](double* values, int64_t size) {
        ExpInPlace(values, size);
        Apply(Of<formula::Log1p>(), values, values, size);
      },
      [](double x, double excess) { return (x < 0 ? 0 : x) + excess; });
}

template <typename T>
void Apply(Of<formula::Atan2>, Operand<T> y, Operand<T> x, T* out, int64_t n) {
  static const LibmFunction<T> atan2("atan2", std::atan2);
  const auto compute = [](int64_t size, T* to, Operand<T> y_block, Operand<T> x_block) {
    ArrayBlock<T> copies[2];
    atan2(copies[0].Consecutive(y_block, size), copies[1].Consecutive(x_block, size), to, size);
  };
  ForEachArrayBlock(n, out, compute, y, x);
}

template <typename T>
void Apply(Of<formula::SoftplusGrad>, Operand<T> dy, Operand<T> x, T* out, int64_t n) {
  Compose(
      dy, x, out, n, [](T value) { return -value; }, ExpInPlace<T>,
      [](T gradient, T power) { return gradient / (power + 1); });
}

template void Apply(Of<formula::Atan2>, Operand<float>, Operand<float>, float*, int64_t);
template void Apply(Of<formula::Atan2>, Operand<double>, Operand<double>, double*, int64_t);
template void Apply(Of<formula::SoftplusGrad>, Operand<float>, Operand<float>, float*, int64_t);
template void Apply(Of<formula::SoftplusGrad>, Operand<double>, Operand<double>, double*, int64_t);

void Apply(Of<formula::Xlogy>, Operand<float> x, Operand<float> y, float* out, int64_t n) {
  TimesLogarithm<formula::Log, vector_math::Log>(x, y, out, n);
}

void Apply(Of<formula::Xlogy>, Operand<double> x, Operand<double> y, double* out, int64_t n) {
  TimesLogarithm<formula::Log, vector_math::Log>(x, y, out, n);
}

void Apply(Of<formula::Xlog1py>, Operand<float> x, Operand<float> y, float* out, int64_t n) {
  TimesLogarithm<formula::Log1p, vector_math::Log1p>(x, y, out, n);
}

void Apply(Of<formula::Xlog1py>, Operand<double> x, Operand<double> y, double* out, int64_t n) {
  TimesLogarithm<formula::Log1p, vector_math::Log1p>(x, y, out, n);
}

}  // namespace graphrun::array_formula
