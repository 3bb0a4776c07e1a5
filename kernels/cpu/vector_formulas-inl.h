// The functions of vector_math.h on one SIMD register, for code that Highway compiles once for each
// instruction set. Each is called as `Exp()(d, x)`, where `d` is Highway's tag for the vector `x`.
//
// Highway's own math is undefined outside a range, and its Min and Max may drop NaN. Call them only
// through the guards here.

// Highway flips HWY_TARGET_TOGGLE for each instruction set, which reopens this guard.
#if defined(GRAPHRUN_KERNELS_CPU_VECTOR_FORMULAS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHRUN_KERNELS_CPU_VECTOR_FORMULAS_INL_H_
#undef GRAPHRUN_KERNELS_CPU_VECTOR_FORMULAS_INL_H_
#else
#define GRAPHRUN_KERNELS_CPU_VECTOR_FORMULAS_INL_H_
#endif

#include "kernels/cpu/vector_targets.h"

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/nn/selu_constants.h"
#include "runtime/graph/activation_constants.h"

HWY_BEFORE_NAMESPACE();
namespace graphrun::vector_math::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// Calls `body(d, index)` for pieces that cover [0, n): whole vectors, and then single lanes. A
// lambda must be marked HWY_ATTR.
template <typename Body>
HWY_INLINE void ForEachVector(int64_t n, Body body) {
  const hn::ScalableTag<float> whole;
  const int64_t lanes = hn::Lanes(whole);
  int64_t index = 0;
  for (; index + lanes <= n; index += lanes) body(whole, index);
  for (; index < n; ++index) body(hn::CappedTag<float, 1>(), index);
}

// The same as `body(d, index, count)`, for one that uses LoadFirst and StoreFirst. Where those are
// quick, the last piece is part of a vector.
template <typename Body>
HWY_INLINE void ForEachPiece(int64_t n, Body body) {
#if HWY_MEM_OPS_MIGHT_FAULT
  ForEachVector(n, [&body](auto d, int64_t index) HWY_ATTR { body(d, index, hn::Lanes(d)); });
#else
  const hn::ScalableTag<float> d;
  const int64_t lanes = hn::Lanes(d);
  int64_t index = 0;
  for (; index + lanes <= n; index += lanes) body(d, index, lanes);
  if (index < n) body(d, index, n - index);
#endif
}

// The first `count` lanes, or all if there are fewer. Memory beyond them is not touched.
template <typename D>
HWY_INLINE hn::Vec<D> LoadFirst(D d, const float* from, size_t count) {
  if (HWY_LIKELY(count >= hn::Lanes(d))) return hn::LoadU(d, from);
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN float lanes[hn::MaxLanes(D())] = {};
  for (size_t i = 0; i < count; ++i) lanes[i] = from[i];
  return hn::Load(d, lanes);
#else
  return hn::MaskedLoad(hn::FirstN(d, count), d, from);
#endif
}
template <typename D>
HWY_INLINE void StoreFirst(D d, hn::Vec<D> x, float* to, size_t count) {
  if (HWY_LIKELY(count >= hn::Lanes(d))) return hn::StoreU(x, d, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  HWY_ALIGN float lanes[hn::MaxLanes(D())];
  hn::Store(x, d, lanes);
  for (size_t i = 0; i < count; ++i) to[i] = lanes[i];
#else
  hn::BlendedStore(x, hn::FirstN(d, count), d, to);
#endif
}

// Calls `body(d)` with the widest vectors that divide `count`, which is a multiple of kMultiple.
template <size_t kMultiple, typename Body>
HWY_INLINE auto WithDividingVectors(int64_t count, Body body) {
  const hn::ScalableTag<float> whole;
  if (count % hn::Lanes(whole) == 0) return body(whole);
  return body(hn::CappedTag<float, kMultiple>());
}

// Horner's rule. The coefficient of the highest power comes first.
template <typename D, typename V, typename... Floats>
HWY_INLINE V Polynomial(D d, V x, float leading, Floats... others) {
  V sum = hn::Set(d, leading);
  ((sum = hn::MulAdd(sum, x, hn::Set(d, others))), ...);
  return sum;
}

// Bounds that let NaN through, as x86's instructions do for their second operand.
template <typename D, typename V>
HWY_INLINE V AtLeast(D d, V x, float low) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4) return hn::Max(hn::Set(d, low), x);
  return hn::IfThenElse(hn::Lt(x, hn::Set(d, low)), hn::Set(d, low), x);
}
template <typename D, typename V>
HWY_INLINE V AtMost(D d, V x, float high) {
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4) return hn::Min(hn::Set(d, high), x);
  return hn::IfThenElse(hn::Gt(x, hn::Set(d, high)), hn::Set(d, high), x);
}
template <typename D, typename V>
HWY_INLINE V Clamped(D d, V x, float low, float high) {
  return AtMost(d, AtLeast(d, x, low), high);
}

// Whether low < x < high, which NaN is not.
template <typename D, typename V>
HWY_INLINE auto IsBetween(D d, V x, float low, float high) {
  return hn::And(hn::Gt(x, hn::Set(d, low)), hn::Lt(x, hn::Set(d, high)));
}

// The slow way out for the rare vector with an argument that Highway does not take: `fast` where
// `is_in_range`, and libm's `exact(x)` elsewhere.
template <typename D, typename V, typename Mask>
HWY_INLINE V Guarded(D d, V x, Mask is_in_range, V fast, float (*exact)(float)) {
  if (HWY_LIKELY(hn::AllTrue(d, is_in_range))) return fast;
  HWY_ALIGN float lanes[hn::MaxLanes(D())];
  hn::Store(x, d, lanes);
  for (size_t i = 0; i < hn::Lanes(d); ++i) lanes[i] = exact(lanes[i]);
  return hn::IfThenElse(is_in_range, fast, hn::Load(d, lanes));
}

// Softmax and the activations need the exponential only of arguments that are at most zero, where
// it cannot overflow and takes half the instructions of the general one.

inline constexpr float kLogOfSmallestNormal = -87.3365f;

// Splits exp(x) into power * (1 + rest), with `power` a power of two.
template <typename D, typename V>
HWY_INLINE void SplitExp(D d, V x, V& power, V& rest) {
  // Adding 1.5 * 2^23 rounds to an integer, which lands in the low bits. 127 is the exponent's
  // bias.
  const V shift = hn::Set(d, 0x1.8p23f + 127);
  const V shifted = hn::MulAdd(x, hn::Set(d, 1.44269504f), shift);
  const V exponent = hn::Sub(shifted, shift);
  power = hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted)));

  // log(2) comes in two parts, the first short enough for its product to be exact.
  V r = hn::NegMulAdd(exponent, hn::Set(d, 0.693359375f), x);
  r = hn::NegMulAdd(exponent, hn::Set(d, -2.12194440e-4f), r);
  const V taylor = Polynomial(d, r, 1.f / 5040, 1.f / 720, 1.f / 120, 1.f / 24, 1.f / 6, 1.f / 2);
  rest = hn::MulAdd(hn::Mul(r, r), taylor, r);
}

template <typename D, typename V>
HWY_INLINE V ExpOfNonPositive(D d, V x) {
  const auto underflows = hn::Lt(x, hn::Set(d, kLogOfSmallestNormal));
  V power, rest;
  SplitExp(d, hn::IfThenZeroElse(underflows, x), power, rest);
  return hn::IfThenZeroElse(underflows, hn::MulAdd(power, rest, power));
}

// exp(x) - 1, accurate near zero.
template <typename D, typename V>
HWY_INLINE V Expm1OfNonPositive(D d, V x) {
  V power, rest;
  SplitExp(d, AtLeast(d, x, -20), power, rest);
  return hn::MulAdd(power, rest, hn::Sub(power, hn::Set(d, 1)));
}

// 1 + exp(-x), which is infinite from x = -88.4 down. Some networks spend a third of their time
// here, so it has a shorter series than SplitExp: a minimax fit with a relative error of 1e-7.
template <typename D, typename V>
HWY_INLINE V OnePlusExpOfMinus(D d, V x) {
  const V bounded = Clamped(d, x, -89, 30);
  const V shift = hn::Set(d, 0x1.8p23f + 127);
  const V shifted = hn::MulAdd(bounded, hn::Set(d, -1.44269504f), shift);
  const V exponent = hn::Sub(shifted, shift);
  const V power =
      hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted)));
  // The rest of -x, negated.
  V r = hn::MulAdd(exponent, hn::Set(d, 0.693359375f), bounded);
  r = hn::MulAdd(exponent, hn::Set(d, -2.12194440e-4f), r);
  const V rest = Polynomial(d, r, -0.00829020981f, 0.0418984964f, -0.166676417f, 0.499991447f,
                            -0.999999702f, 1.f);
  return hn::MulAdd(power, rest, hn::Set(d, 1));
}

// 2^x where that is a normal float, by a minimax fit with a relative error of 1e-7.
template <typename D, typename V>
HWY_INLINE V Exp2InRange(D d, V x) {
  const V shift = hn::Set(d, 0x1.8p23f + 127);
  const V shifted = hn::Add(x, shift);
  const V power =
      hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted)));
  const V fraction = hn::Sub(x, hn::Sub(shifted, shift));
  return hn::Mul(power, Polynomial(d, fraction, 1.32647273e-3f, 9.67151286e-3f, 0.0555073375f,
                                   0.240222421f, 0.693146978f, 1.f));
}

// Defines a function object, whose body follows. It sees the tag `d` and the parameters listed.
#define GRAPHRUN_VECTOR_FORMULA(Name, ...)                            \
  struct Name {                                                       \
    template <typename D, typename V>                                 \
    HWY_INLINE V operator()([[maybe_unused]] D d, __VA_ARGS__) const; \
  };                                                                  \
  template <typename D, typename V>                                   \
  HWY_INLINE V Name::operator()([[maybe_unused]] D d, __VA_ARGS__) const

GRAPHRUN_VECTOR_FORMULA(Add, V x, V y) { return hn::Add(x, y); }
GRAPHRUN_VECTOR_FORMULA(Sub, V x, V y) { return hn::Sub(x, y); }
GRAPHRUN_VECTOR_FORMULA(Mul, V x, V y) { return hn::Mul(x, y); }
GRAPHRUN_VECTOR_FORMULA(Div, V x, V y) { return hn::Div(x, y); }

GRAPHRUN_VECTOR_FORMULA(Maximum, V x, V y) {
  return hn::IfThenElse(hn::Or(hn::Lt(x, y), hn::IsNaN(y)), y, x);
}

GRAPHRUN_VECTOR_FORMULA(Minimum, V x, V y) {
  return hn::IfThenElse(hn::Or(hn::Gt(x, y), hn::IsNaN(y)), y, x);
}

GRAPHRUN_VECTOR_FORMULA(SquaredDifference, V x, V y) {
  const V difference = hn::Sub(x, y);
  return hn::Mul(difference, difference);
}

GRAPHRUN_VECTOR_FORMULA(Abs, V x) { return hn::Abs(x); }
GRAPHRUN_VECTOR_FORMULA(Neg, V x) { return hn::Neg(x); }
GRAPHRUN_VECTOR_FORMULA(Square, V x) { return hn::Mul(x, x); }
GRAPHRUN_VECTOR_FORMULA(Cube, V x) { return hn::Mul(hn::Mul(x, x), x); }
GRAPHRUN_VECTOR_FORMULA(Sqrt, V x) { return hn::Sqrt(x); }
GRAPHRUN_VECTOR_FORMULA(Reciprocal, V x) { return hn::Div(hn::Set(d, 1), x); }
GRAPHRUN_VECTOR_FORMULA(Rsqrt, V x) { return hn::Div(hn::Set(d, 1), hn::Sqrt(x)); }
GRAPHRUN_VECTOR_FORMULA(Floor, V x) { return hn::CopySign(hn::Floor(x), x); }
GRAPHRUN_VECTOR_FORMULA(Ceil, V x) { return hn::CopySign(hn::Ceil(x), x); }

GRAPHRUN_VECTOR_FORMULA(Round, V x) {
  // From 2^23 on, floats have no fraction, so adding it makes the hardware round.
  const V big = hn::Set(d, 0x1p23f);
  const V rounded = hn::Sub(hn::Add(hn::Abs(x), big), big);
  return hn::IfThenElse(hn::Lt(hn::Abs(x), big), hn::CopySign(rounded, x), x);
}

GRAPHRUN_VECTOR_FORMULA(Exp, V x) {
  const auto is_number = hn::Eq(x, x);
  const V bounded = AtLeast(d, AtMost(d, hn::IfThenElseZero(is_number, x), 89), -105);
  return hn::IfThenElse(is_number, hn::Exp(d, bounded), x);
}

GRAPHRUN_VECTOR_FORMULA(Log, V x) {
  const auto is_in_range = IsBetween(d, x, 0, kInfinity);
  const V fast = hn::IfThenElse(is_in_range, hn::Log(d, hn::IfThenElseZero(is_in_range, x)),
                                hn::Set(d, -kInfinity));
  return Guarded(d, x, hn::Or(is_in_range, hn::Eq(x, hn::Zero(d))), fast, logf);
}

GRAPHRUN_VECTOR_FORMULA(Log1p, V x) {
  const auto is_in_range = IsBetween(d, x, -1, 1e30f);
  return Guarded(d, x, is_in_range, hn::Log1p(d, hn::IfThenElseZero(is_in_range, x)), log1pf);
}

// Highway's argument reduction loses digits as angles grow.
inline constexpr float kLargestFastAngle = 8192;

GRAPHRUN_VECTOR_FORMULA(Sin, V x) {
  const auto is_in_range = IsBetween(d, x, -kLargestFastAngle, kLargestFastAngle);
  return Guarded(d, x, is_in_range, hn::Sin(d, hn::IfThenElseZero(is_in_range, x)), sinf);
}

GRAPHRUN_VECTOR_FORMULA(Cos, V x) {
  const auto is_in_range = IsBetween(d, x, -kLargestFastAngle, kLargestFastAngle);
  return Guarded(d, x, is_in_range, hn::Cos(d, hn::IfThenElseZero(is_in_range, x)), cosf);
}

GRAPHRUN_VECTOR_FORMULA(Tanh, V x) {
  const V m = Expm1OfNonPositive(d, hn::Mul(hn::Abs(x), hn::Set(d, -2)));
  return hn::CopySign(hn::Div(m, hn::Add(m, hn::Set(d, 2))), x);
}

GRAPHRUN_VECTOR_FORMULA(Sigmoid, V x) { return hn::Div(hn::Set(d, 1), OnePlusExpOfMinus(d, x)); }
GRAPHRUN_VECTOR_FORMULA(Swish, V x) { return hn::Div(x, OnePlusExpOfMinus(d, x)); }

GRAPHRUN_VECTOR_FORMULA(Erf, V x) {
  // A minimax fit of log(erfc(a)) / a, weighted for a relative error in erf(a) of 4e-8. Beyond 4,
  // erf rounds to 1.
  const V a = AtMost(d, hn::Abs(x), 4);
  const V fit = Polynomial(d, a, -4.07088046e-5f, 3.81007296e-4f, -1.25176611e-3f, -2.05687888e-4f,
                           1.9321695e-2f, -0.102814406f, -0.636616468f, -1.12837923f);
  return hn::CopySign(Expm1OfNonPositive(d, hn::Mul(a, fit)), x);
}

GRAPHRUN_VECTOR_FORMULA(Erfc, V x) {
  // erfc(a) = exp(-a * a) * t * fit(t), where the minimax fit has a relative error of 4e-8.
  const V a = AtMost(d, hn::Abs(x), 10);
  const V t = hn::Div(hn::Set(d, 2), hn::Add(a, hn::Set(d, 2)));
  const V fit = Polynomial(d, hn::Sub(t, hn::Set(d, 0.5f)), -0.0590962644f, 0.0483239891f,
                           0.0953284573f, -0.103000429f, -0.17186804f, 0.145740897f, 0.55893924f,
                           0.687160972f, 0.510791372f);
  // The exponential magnifies what the square loses to rounding. That of the high bits is exact.
  const V high = hn::And(a, hn::BitCast(d, hn::Set(hn::RebindToUnsigned<D>(), 0xFFFFF000)));
  const V square = hn::Mul(a, a);
  const V lost = hn::MulAdd(hn::Sub(a, high), hn::Add(a, high), hn::MulSub(high, high, square));
  const V rough = hn::Mul(ExpOfNonPositive(d, hn::Neg(square)), hn::Mul(t, fit));
  const V tail = hn::NegMulAdd(rough, lost, rough);
  return hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Sub(hn::Set(d, 2), tail), tail);
}

GRAPHRUN_VECTOR_FORMULA(Gelu, V x) {
  // A minimax fit of log2 of the normal distribution's tail, weighted by the tail's size. Beyond
  // 7, the tail is taken for zero.
  const V a = hn::Abs(x);
  const V fit =
      Polynomial(d, a, 1.012759e-7f, -2.65164066e-6f, 2.68552319e-5f, -1.04503887e-4f,
                 -3.74140492e-4f, 7.42072392e-3f, -0.0527748345f, -0.45910746f, -1.1511173f, -1.f);
  const V tail = hn::IfThenElseZero(hn::Lt(a, hn::Set(d, 7)), Exp2InRange(d, fit));
  return hn::Mul(x, hn::IfThenElse(hn::Lt(x, hn::Zero(d)), tail, hn::Sub(hn::Set(d, 1), tail)));
}

// (1 + tanh(u)) / 2 is the sigmoid of 2 * u.
GRAPHRUN_VECTOR_FORMULA(TanhGelu, V x) {
  const V slope = Polynomial(d, hn::Mul(x, x), 2 * kTanhGeluCubic, 2 * kTanhGeluLinear);
  return hn::Div(x, OnePlusExpOfMinus(d, hn::Mul(x, slope)));
}

GRAPHRUN_VECTOR_FORMULA(Relu, V x) { return hn::IfThenZeroElse(hn::Lt(x, hn::Zero(d)), x); }
GRAPHRUN_VECTOR_FORMULA(Relu6, V x) { return AtMost(d, Relu()(d, x), 6); }

GRAPHRUN_VECTOR_FORMULA(HardSwish, V x) {
  return hn::Mul(x, hn::Mul(Relu6()(d, hn::Add(x, hn::Set(d, 3))), hn::Set(d, 1.f / 6)));
}

GRAPHRUN_VECTOR_FORMULA(LeakyRelu, V x, V alpha) {
  return hn::IfThenElse(hn::Gt(x, hn::Zero(d)), x, hn::Mul(x, alpha));
}

GRAPHRUN_VECTOR_FORMULA(Elu, V x) {
  const auto is_negative = hn::Lt(x, hn::Zero(d));
  return hn::IfThenElse(is_negative, Expm1OfNonPositive(d, hn::IfThenElseZero(is_negative, x)), x);
}

GRAPHRUN_VECTOR_FORMULA(Selu, V x) {
  const V scale = hn::IfThenElse(hn::Lt(x, hn::Zero(d)), hn::Set(d, kSeluScale * kSeluAlpha),
                                 hn::Set(d, kSeluScale));
  return hn::Mul(scale, Elu()(d, x));
}

GRAPHRUN_VECTOR_FORMULA(Softplus, V x) {
  const V e = ExpOfNonPositive(d, hn::Or(x, hn::SignBit(d)));
  return hn::Add(Relu()(d, x), Log1p()(d, e));
}

#undef GRAPHRUN_VECTOR_FORMULA

}  // namespace graphrun::vector_math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // GRAPHRUN_KERNELS_CPU_VECTOR_FORMULAS_INL_H_
