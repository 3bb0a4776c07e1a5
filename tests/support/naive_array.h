// The naive twin of every op that only moves elements: a formula for where each one comes from.
#ifndef GRAPHRUN_TESTS_SUPPORT_NAIVE_ARRAY_H_
#define GRAPHRUN_TESTS_SUPPORT_NAIVE_ARRAY_H_

#include <functional>
#include <random>

#include "runtime/core/tensor.h"

namespace graphrun::test {

// A float tensor of `sizes` whose element at each index is `element(index)`.
Tensor Tabulate(const Dims& sizes, const std::function<float(Dims)>& element);

// The element of a float tensor, or zero outside it.
float ElementAt(const Tensor& tensor, const Dims& index);

// `rank` sizes, each uniform in [low, high].
Dims RandomSizes(std::mt19937& random, int64_t rank, int64_t low, int64_t high);

// An int64 vector.
Tensor IndexVector(const Dims& values);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_NAIVE_ARRAY_H_
