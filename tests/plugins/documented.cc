// The snippets of docs/custom-types.md and docs/gradients.md, with what they leave out.
#include <graphrun_plugin.h>

#include <cmath>

#include "runtime/graph/gradient.h"

using namespace graphrun;  // NOLINT(google-build-using-namespace)

struct Range {
  TensorOf<float> low, high;
};
GRAPHRUN_REGISTER_TYPE(
    Range, "Range", {{"low", DT_FLOAT}, {"high", DT_FLOAT}},
    [](const Range& range) {
      return std::vector<Tensor>{range.low, range.high};
    },
    [](const std::vector<Tensor>& parts) {
      return Range{TensorOf<float>(parts[0]), TensorOf<float>(parts[1])};
    });

Range Widen(const Range& range, float margin);
GRAPHRUN_EXPORT_FUNCTION("Widen", Widen, "range", "margin");

namespace {

// `formula` takes the index of an element.
template <typename Formula>
TensorOf<float> ShapedLike(const Tensor& model, Formula formula) {
  Tensor result(DT_FLOAT, model.shape());
  for (int64_t i = 0; i < result.NumElements(); ++i) result.data<float>()[i] = formula(i);
  return TensorOf<float>(result);
}

float At(const Tensor& tensor, int64_t i) { return tensor.data<float>()[i]; }

Range RangeAt(const TensorOf<float>& x) { return {x, x}; }

TensorOf<float> WidthOf(const Range& range) {
  return ShapedLike(range.low, [&](int64_t i) { return At(range.high, i) - At(range.low, i); });
}

TensorOf<float> IntegerPower(const TensorOf<float>& x, int32_t n) {
  return ShapedLike(x, [&](int64_t i) { return std::pow(At(x, i), static_cast<float>(n)); });
}

float Checksum(const TensorOf<float>& x) {
  float sum = 0;
  for (int64_t i = 0; i < x.NumElements(); ++i) sum += At(x, i);
  return sum;
}

}  // namespace

Range Widen(const Range& range, float margin) {
  return {ShapedLike(range.low, [&](int64_t i) { return At(range.low, i) - margin; }),
          ShapedLike(range.high, [&](int64_t i) { return At(range.high, i) + margin; })};
}

GRAPHRUN_EXPORT_FUNCTION("RangeAt", RangeAt);
GRAPHRUN_EXPORT_FUNCTION("WidthOf", WidthOf);
GRAPHRUN_EXPORT_FUNCTION("IntegerPower", IntegerPower);
GRAPHRUN_EXPORT_FUNCTION("Checksum", Checksum);

using namespace graphrun::build;  // NOLINT(google-build-using-namespace)

REGISTER_GRADIENT("IntegerPower", [](const ForwardOp& op) -> Gradients {
  const Value x = op.input(0);
  const Value n = op.input(1);
  return {op.grad() * Cast(n, x.dtype()) * Op("IntegerPower", {x, n - 1}), {}};
});

REGISTER_NOT_DIFFERENTIABLE("Checksum");
