#include "tests/support/numeric_gradient.h"

#include "runtime/registry/kernel_runner.h"

namespace graphrun::test {

Tensor NumericGradient(std::string_view op, std::vector<Tensor> inputs, const AttrMap& attrs,
                       int index, const std::vector<Tensor>& weights) {
  constexpr float kStep = 1.0f / 512;
  DataTypeVector types;
  for (const Tensor& input : inputs) types.push_back(input.dtype());
  const NodeInfoPtr node = ValueOf(MakeNodeInfoForInputs("forward", op, attrs, types));
  const Tensor x = inputs[index];
  const auto weighted_sum = [&](int64_t moved, float step) {
    inputs[index] = ValueOf(x.DeepCopy());
    inputs[index].data<float>()[moved] += step;
    const std::vector<Tensor> outputs = ValueOf(EvaluateNode(node, inputs));
    double sum = 0;
    for (size_t i = 0; i < weights.size(); ++i) {
      if (!weights[i].IsInitialized()) continue;
      for (int64_t k = 0; k < weights[i].NumElements(); ++k) {
        sum += static_cast<double>(outputs[i].values<float>().at(k)) * weights[i].data<float>()[k];
      }
    }
    return sum;
  };
  Tensor gradient(DT_FLOAT, x.shape());
  for (int64_t i = 0; i < x.NumElements(); ++i) {
    gradient.data<float>()[i] =
        static_cast<float>((weighted_sum(i, kStep) - weighted_sum(i, -kStep)) / (2 * kStep));
  }
  return gradient;
}

}  // namespace graphrun::test
