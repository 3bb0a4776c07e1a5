// The naive twin of every gradient op: central differences of the forward op.
#ifndef GRAPHRUN_TESTS_SUPPORT_NUMERIC_GRADIENT_H_
#define GRAPHRUN_TESTS_SUPPORT_NUMERIC_GRADIENT_H_

#include "tests/support/op_test.h"

namespace graphrun::test {

// How closely a float gradient can be expected to match.
inline constexpr double kGradientTolerance = 3e-3;

// The gradient, with respect to input `index`, of the sum of the products of the op's outputs with
// `weights`. Outputs without a weight do not count. All of these tensors are float.
Tensor NumericGradient(std::string_view op, std::vector<Tensor> inputs, const AttrMap& attrs,
                       int index, const std::vector<Tensor>& weights);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_NUMERIC_GRADIENT_H_
