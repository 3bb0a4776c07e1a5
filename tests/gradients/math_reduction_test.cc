#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

const X kBlock({2, 3, 2}, -2, 2);
const X kWithZeros = X({2, 3}).Holding({0, 2, 3, 0, 0, 4});
const AttrMap kKeepDims = {{"keep_dims", true}};

const GradientCases kReductions(
    "Reduction", kRealAndComplex,
    {
        {"Sum", {kBlock, 1}},
        {"Sum", {kBlock, Ints{-1, 0}}, kKeepDims},
        {"Sum", {kBlock, Vector<int64>({0, 1, 2})}},
        {"Sum", {kBlock, Ints{}}},
        {"Sum", {X({}), Ints{}}},
        {"Sum", {X({2, 0}), 1}},
        {"Mean", {kBlock, Ints{-1, 0}}},
        {"Mean", {kBlock, 1}, kKeepDims},
        {"Mean", {X({0, 2}), 1}},
        {"Prod", {kBlock, Ints{2, 0}}},
        {"Prod", {kBlock, -2}, kKeepDims},
        {"Prod", {X({}), Ints{}}},
        {"Prod", {kWithZeros, 1}},
        {"Prod", {kWithZeros, Ints{0, 1}}},
        {"EuclideanNorm", {kBlock, Ints{-1, 0}}},
        {"EuclideanNorm", {kBlock, 1}, kKeepDims},
        {"Cumsum", {kBlock, 1}},
        {"Cumsum", {kBlock, -2}, {{"exclusive", true}, {"reverse", true}}},
        {"Cumprod", {kBlock, 1}, {{"reverse", true}}},
        {"Cumprod", {kBlock, -2}, {{"exclusive", true}}},
    });

// Its rows have from one zero to four.
const X kZerosInRows = X({3, 5}).Holding({2, 0, 1.5, -1, 3, 0, 2, 0, 0.5, 0, 0, 0, 2, 0, 0});

Names GradientOfCumprod(TestGraph& graph, const Names& in) {
  return {graph.Op("SymbolicGradient", {in[0], graph.Const(Scalar(0)), in[1]},
                   {{"f", NameAttrList{"Cumprod", {{"T", DT_DOUBLE}}}},
                    {"Tout", DataTypeVector{DT_DOUBLE, DT_INT32}}})};
}

const GradientCases kProductsOfZeros(
    "ProductOfZeros", kReal,
    {
        {"Cumprod", {kZerosInRows, 1}},
        {"Cumprod", {kZerosInRows, 0}, {{"exclusive", true}}},
        {"Cumprod", {kZerosInRows, -1}, {{"reverse", true}}},
        {"Cumprod", {kZerosInRows, 1}, {{"exclusive", true}, {"reverse", true}}},
        {"Cumprod", {X({2, 0}), 1}, {{"exclusive", true}}},
        {"CumprodToThirdOrder", {X({4}).Holding({0, 2, 0, 0}), X({4})}, GradientOfCumprod},
    });

const GradientCases kRealReductions("Reduction", kReal,
                                    {
                                        {"Max", {kBlock, Ints{0, -1}}},
                                        {"Min", {kBlock, 1}, kKeepDims},
                                        {"NthElement", {kBlock, 1}},
                                        {"CumulativeLogsumexp", {kBlock, 1}},
                                        {"CumulativeLogsumexp", {kBlock, -2}, {{"reverse", true}}},
                                        {"L2Loss", {kBlock}},
                                        {"Softmax", {kBlock}},
                                        {"LogSoftmax", {kBlock}},
                                        {"TopK", {X({5})}, {{"k", 2}}},
                                        {"TopKV2", {X({2, 2, 4}), 3}},
                                    });

const GradientCases kProducts(
    "MatMul", kRealAndComplex,
    {
        {"MatMul", {X({2, 3}), X({3, 4})}},
        {"MatMul", {X({3, 2}), X({3, 4})}, {{"transpose_a", true}}},
        {"MatMul", {X({2, 3}), X({4, 3})}, {{"transpose_b", true}}},
        {"MatMul", {X({3, 2}), X({4, 3})}, {{"transpose_a", true}, {"transpose_b", true}}},
        {"BatchMatMul", {X({2, 2, 3}), X({2, 3, 4})}},
        {"BatchMatMul", {X({2, 3, 2}), X({2, 4, 3})}, {{"adj_x", true}, {"adj_y", true}}},
        {"BatchMatMulV2", {X({2, 1, 3, 2}), X({3, 3, 1})}, {{"adj_x", true}}},
        {"BatchMatMulV2", {X({2, 3}), X({2, 4, 3})}, {{"adj_y", true}}},
    });

const GradientCases kIsotonic(
    "Isotonic", kReal,
    {
        {"IsotonicRegression", {X({3, 5})}, {{"output_dtype", DT_DOUBLE}}},
        {"IsotonicRegression", {X({})}, {{"output_dtype", DT_DOUBLE}}},
    });

}  // namespace
}  // namespace graphrun::test
