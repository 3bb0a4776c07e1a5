// Scatters, and conversions from sparse and ragged tensors.
#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

Tensor Places() { return Values<int64>({2, 2}, {0, 1, 2, 0}); }

const GradientCases kConversions(
    "Conversions", kReal,
    {
        {"SparseToDense", {Places(), Vector<int64>({3, 2}), X({2}), X({})}},
        {"SparseToDense", {Ints{1, 3}, Ints{4}, X({}), X({})}},
        {"SparseToDense", {Ints{1, 3, 1}, Ints{4}, X({3}), X({})}, {{"validate_indices", false}}},
        {"SparseFillEmptyRows", {Places(), X({2}), Vector<int64>({4, 2}), X({})}},
        {"RaggedTensorToTensor",
         {Vector<int64>({2, 2, 2}), X({4, 2}), X({2}), Vector<int64>({0, 3, 4})},
         {{"row_partition_types", Names{"ROW_SPLITS"}}}},
    });

const GradientCases kScatters(
    "Scatters", kReal,
    {
        {"ScatterNd", {Places(), X({2, 2}), Vector<int64>({3, 2, 2})}},
        {"ScatterNdNonAliasingAdd", {X({3, 2}), Places(), X({2})}},
        {"TensorScatterAdd", {X({3, 2}), Places(), X({2})}},
        {"TensorScatterSub", {X({3, 2}), Places(), X({2})}},
        {"TensorScatterUpdate", {X({3, 2}), Places(), X({2})}},
        {"TensorScatterUpdate", {X({3, 2}), Values<int32>({3, 1}, {2, 0, 2}), X({3, 2})}},
        {"TensorScatterMax", {X({3, 2}), Places(), X({2}).Holding({-2, 2})}},
        {"TensorScatterMin", {X({3, 2}), Places(), X({2}).Holding({-2, 2})}},
        {"TensorStridedSliceUpdate", {X({4, 2}), Ints{1}, Ints{4}, Ints{2}, X({2, 2})}},
        {"DynamicStitch", {Ints{2, 0}, 1, X({2, 2}), X({2})}, {{"N", 2}}},
        {"DynamicStitch", {Ints{1, 0, 0}, 1, X({3, 2}), X({2})}, {{"N", 2}}},
        {"DynamicStitch", {Ints{1, 0, 0}, X({3})}, {{"N", 1}}},
        {"ParallelDynamicStitch", {Ints{2, 0}, 1, X({2, 2}), X({2})}, {{"N", 2}}},
        {"DynamicPartition", {X({4, 2}), Ints{1, 0, 1, 1}}, {{"num_partitions", 3}}},
    });

}  // namespace
}  // namespace graphrun::test
