// The element-wise functions of vector_math.h.
#include "kernels/cpu/vector_math.h"
#include "kernels/cpu/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/vector_maps.cc"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector_formulas-inl.h"

// clang-format off
#define GRAPHRUN_FOR_EACH_UNARY_FUNCTION(m)                                                    \
  m(Abs) m(Ceil) m(Cos) m(Cube) m(Elu) m(Erf) m(Erfc) m(Exp) m(Floor) m(Log) m(Log1p) m(Neg)   \
  m(Reciprocal) m(Relu) m(Relu6) m(Round) m(Rsqrt) m(Selu) m(Sigmoid) m(Sin) m(Softplus)       \
  m(Sqrt) m(Square) m(Swish) m(Tanh) m(Gelu) m(HardSwish) m(TanhGelu)
#define GRAPHRUN_FOR_EACH_BINARY_FUNCTION(m) \
  m(Add) m(Div) m(LeakyRelu) m(Maximum) m(Minimum) m(Mul) m(SquaredDifference) m(Sub)
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace graphrun::vector_math::HWY_NAMESPACE {
namespace {

// The last vector is padded, rather than done lane by lane, since these formulas are long.
template <typename Formula>
HWY_INLINE void Map(const float* in, float* out, int64_t n) {
  const hn::ScalableTag<float> d;
  const int64_t lanes = hn::Lanes(d);
  int64_t i = 0;
  for (; i + lanes <= n; i += lanes) hn::StoreU(Formula()(d, hn::LoadU(d, in + i)), d, out + i);
  if (i == n) return;
  HWY_ALIGN float rest[hn::MaxLanes(d)];
  hn::Store(hn::Set(d, 1), d, rest);
  hn::SafeCopyN(n - i, d, in + i, rest);
  hn::Store(Formula()(d, hn::Load(d, rest)), d, rest);
  hn::SafeCopyN(n - i, d, rest, out + i);
}

// Two kinds of operand, told apart at compile time.
struct Consecutive {
  template <typename D>
  HWY_INLINE auto Load(D d, int64_t index, int64_t count) const {
    return LoadFirst(d, data + index, count);
  }
  const float* data;
};
struct Repeated {
  template <typename D>
  HWY_INLINE auto Load(D d, int64_t /*index*/, int64_t /*count*/) const {
    return hn::Set(d, value);
  }
  float value;
};

template <typename Formula, typename... Operands>
HWY_INLINE void Zip(float* out, int64_t n, Operands... operands) {
  ForEachPiece(n, [=](auto d, int64_t i, int64_t count) HWY_ATTR {
    StoreFirst(d, Formula()(d, operands.Load(d, i, count)...), out + i, count);
  });
}

template <typename Formula>
HWY_INLINE void ZipTwo(Operand<float> x, Operand<float> y, float* out, int64_t n) {
  if (x.repeats) {
    Zip<Formula>(out, n, Repeated{*x.data}, Consecutive{y.data});
  } else if (y.repeats) {
    Zip<Formula>(out, n, Consecutive{x.data}, Repeated{*y.data});
  } else {
    Zip<Formula>(out, n, Consecutive{x.data}, Consecutive{y.data});
  }
}

struct Normalize {
  template <typename D, typename V>
  HWY_INLINE V operator()(D /*d*/, V x, V mean, V scale, V offset) const {
    return hn::MulAdd(hn::Sub(x, mean), scale, offset);
  }
};

void NormalizeArray(const float* in, Operand<float> mean, Operand<float> scale,
                    Operand<float> offset, float* out, int64_t n) {
  if (mean.repeats) {
    Zip<Normalize>(out, n, Consecutive{in}, Repeated{*mean.data}, Repeated{*scale.data},
                   Repeated{*offset.data});
  } else {
    Zip<Normalize>(out, n, Consecutive{in}, Consecutive{mean.data}, Consecutive{scale.data},
                   Consecutive{offset.data});
  }
}

template <typename Other>
HWY_INLINE void ReplaceWith(const bool* condition, bool wanted, Other other, float* values,
                            int64_t n) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(condition);
  ForEachVector(n, [=](auto d, int64_t i) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> integers;
    const auto flags =
        hn::PromoteTo(integers, hn::LoadU(hn::Rebind<uint8_t, decltype(d)>(), bytes + i));
    const auto is_false = hn::RebindMask(d, hn::Eq(flags, hn::Zero(integers)));
    const auto kept = hn::LoadU(d, values + i);
    const auto given = other.Load(d, i, hn::Lanes(d));
    hn::StoreU(hn::IfThenElse(is_false, wanted ? kept : given, wanted ? given : kept), d,
               values + i);
  });
}

void ReplaceInArray(const bool* condition, bool wanted, Operand<float> other, float* values,
                    int64_t n) {
  if (other.repeats) return ReplaceWith(condition, wanted, Repeated{*other.data}, values, n);
  ReplaceWith(condition, wanted, Consecutive{other.data}, values, n);
}

#define GRAPHRUN_DEFINE_UNARY(Name) \
  void Name##Array(const float* in, float* out, int64_t n) { Map<Name>(in, out, n); }
#define GRAPHRUN_DEFINE_BINARY(Name)                                            \
  void Name##Array(Operand<float> x, Operand<float> y, float* out, int64_t n) { \
    ZipTwo<Name>(x, y, out, n);                                                 \
  }

GRAPHRUN_FOR_EACH_UNARY_FUNCTION(GRAPHRUN_DEFINE_UNARY)
GRAPHRUN_FOR_EACH_BINARY_FUNCTION(GRAPHRUN_DEFINE_BINARY)

}  // namespace
}  // namespace graphrun::vector_math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphrun::vector_math {

#define GRAPHRUN_DISPATCH_UNARY(Name) \
  void Name(const float* in, float* out, int64_t n) { GRAPHRUN_DISPATCH(Name##Array)(in, out, n); }
#define GRAPHRUN_DISPATCH_BINARY(Name)                                   \
  void Name(Operand<float> x, Operand<float> y, float* out, int64_t n) { \
    GRAPHRUN_DISPATCH(Name##Array)(x, y, out, n);                        \
  }

GRAPHRUN_FOR_EACH_UNARY_FUNCTION(GRAPHRUN_DISPATCH_UNARY)
GRAPHRUN_FOR_EACH_BINARY_FUNCTION(GRAPHRUN_DISPATCH_BINARY)

void Normalize(const float* in, Operand<float> mean, Operand<float> scale, Operand<float> offset,
               float* out, int64_t n) {
  GRAPHRUN_DISPATCH(NormalizeArray)(in, mean, scale, offset, out, n);
}

void ReplaceWhere(Operand<bool> condition, bool wanted, Operand<float> other, float* values,
                  int64_t n) {
  if (!condition.repeats) {
    GRAPHRUN_DISPATCH(ReplaceInArray)(condition.data, wanted, other, values, n);
  } else if (*condition.data == wanted) {
    for (int64_t i = 0; i < n; ++i) values[i] = other[i];
  }
}

void Pow(Operand<float> x, Operand<float> y, float* out, int64_t n) {
  if (y.repeats && *y.data == 2) {
    Square(x.data, out, n);
  } else if (y.repeats && *y.data == 3) {
    Cube(x.data, out, n);
  } else {
    for (int64_t i = 0; i < n; ++i) out[i] = std::pow(x[i], y[i]);
  }
}

}  // namespace graphrun::vector_math
#endif  // HWY_ONCE
