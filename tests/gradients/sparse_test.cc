// Cases for the ops on sparse and ragged tensors.
#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

Tensor SortedEntries() { return Values<int64>({3, 2}, {0, 0, 0, 2, 1, 1}); }
Tensor TwoByThree() { return Vector<int64>({2, 3}); }

const GradientCases kSparseArithmetic(
    "SparseArithmetic", kRealAndComplex,
    {
        {"SparseReorder", {Values<int64>({3, 2}, {1, 1, 0, 0, 0, 2}), X({3}), TwoByThree()}},
        {"SparseSlice",
         {SortedEntries(), X({3}), TwoByThree(), Vector<int64>({0, 1}), Vector<int64>({2, 2})},
         {},
         {.order = 1}},
        {"SparseTensorDenseAdd", {SortedEntries(), X({3}), TwoByThree(), X({2, 3})}},
        {"SparseDenseCwiseAdd", {SortedEntries(), X({3}), TwoByThree(), X({})}},
        {"SparseDenseCwiseMul", {SortedEntries(), X({3}), TwoByThree(), X({2, 1})}},
        {"SparseDenseCwiseDiv", {SortedEntries(), X({3}), TwoByThree(), X({3}, 1, 2)}},
        {"SparseReduceSum", {SortedEntries(), X({3}), TwoByThree(), -1}},
        {"SparseReduceSum",
         {SortedEntries(), X({3}), TwoByThree(), Ints{0, 1}},
         {{"keep_dims", true}}},
        {"SparseTensorDenseMatMul", {SortedEntries(), X({3}), TwoByThree(), X({3, 2})}},
        {"SparseTensorDenseMatMul",
         {SortedEntries(), X({3}), TwoByThree(), X({4, 2})},
         {{"adjoint_a", true}, {"adjoint_b", true}}},
    });

const GradientCases kRealSparseArithmetic(
    "RealSparseArithmetic", kReal,
    {
        {"SparseConcat",
         {SortedEntries(), Values<int64>({2, 2}, {0, 2, 1, 0}), X({3}), X({2}), TwoByThree(),
          TwoByThree()},
         {{"N", 2}, {"concat_dim", 1}}},
        {"SparseSoftmax", {SortedEntries(), X({3}), TwoByThree()}},
        {"SparseAdd",
         {SortedEntries(), X({3}), TwoByThree(), Values<int64>({2, 2}, {0, 2, 1, 0}), X({2}),
          TwoByThree(), Scalar(0.0)},
         {},
         {.order = 1}},
    });

// Takes the values through variants, one for each row, and reads those twice.
Names ThroughVariants(TestGraph& graph, const Names& in) {
  const std::string rows = graph.Op("RaggedTensorToVariant", in, {{"batched_input", true}});
  const auto values = [&](const std::string& variants, int ragged_rank) {
    const AttrMap attrs = {
        {"input_ragged_rank", 0}, {"output_ragged_rank", ragged_rank}, {"Tvalues", DT_DOUBLE}};
    return StrCat(graph.Op("RaggedTensorFromVariant", {variants}, attrs), ":", ragged_rank);
  };
  return {values(rows, 1), values(graph.Op("Pack", {rows, rows}), 2)};
}

// Takes the inputs through one variant, and reads that twice.
Names ThroughComposite(TestGraph& graph, const Names& in) {
  const AttrMap attrs = {{"metadata", ""},
                         {"Tcomponents", DataTypeVector{DT_DOUBLE, DT_INT64, DT_DOUBLE}}};
  const std::string encoded = graph.Op("CompositeTensorVariantFromComponents", in, attrs);
  const auto read = [&] {
    return graph.Op("CompositeTensorVariantToComponents", {encoded}, attrs);
  };
  return {graph.Op("Mul", {read(), read() + ":2"})};
}

const GradientCases kRagged(
    "Ragged", kReal,
    {
        {"RaggedGather",
         {Vector<int64>({0, 2, 2, 3}), X({3, 2}), Ints{2, 0, 2}},
         {{"OUTPUT_RAGGED_RANK", 1}}},
        {"RaggedTensorToSparse", {Vector<int64>({0, 2, 3}), X({3, 2})}},
        {"ThroughVariants", {Vector<int64>({0, 2, 3}), X({3, 2})}, ThroughVariants},
        {"ThroughComposite", {X({2}), Vector<int64>({0, 2}), X({2})}, ThroughComposite},
        {"RaggedFillEmptyRows", {Vector<int64>({2, 0, 2}), X({3}), Scalar<int64>(4), X({})}},
    });

}  // namespace
}  // namespace graphrun::test
