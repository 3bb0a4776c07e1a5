#include "runtime/gradients/gradients.h"
#include "runtime/graph/builder.h"
#include "tests/support/gradient_cases.h"

namespace graphrun::test {
namespace {

const Ints kSorted = {0, 0, 2, 2};
const Ints kUnsorted = {2, -1, 0, 2};
const Ints kRows = {1, 3, 1, 0};

const GradientCases kSegments(
    "Segments", kReal,
    {
        {"SegmentSum", {X({4, 2}), kSorted}},
        {"SegmentMean", {X({4, 2}), kSorted}},
        {"SegmentMax", {X({4, 2}), kSorted}},
        {"SegmentMin", {X({4, 2}), kSorted}},
        {"SegmentProd", {X({4, 2}), kSorted}},
        {"SegmentProd", {X({4}).Holding({0, 2, 0, 0}), kSorted}},
        {"SegmentSumV2", {X({4, 2}), kSorted, 4}},
        {"SegmentProdV2", {X({4, 2}), kSorted, 2}},
        {"SegmentMaxV2", {X({4, 2}), Ints{0, 0, 1, 1}, 2}},
        {"SegmentMinV2", {X({4, 2}), Ints{0, 0, 1, 1}, 2}},
        {"UnsortedSegmentSum", {X({4, 2}), kUnsorted, 4}},
        {"UnsortedSegmentSum", {X({2, 2}), Values<int64>({2, 2}, {0, 1, 1, 1}), 2}},
        {"UnsortedSegmentMax", {X({4, 2}), Ints{1, -1, 0, 1}, 2}},
        {"UnsortedSegmentMin", {X({4, 2}), Ints{1, -1, 0, 1}, 2}},
        {"UnsortedSegmentProd", {X({4, 2}), kUnsorted, 3}},
        {"UnsortedSegmentProd",
         {X({2, 3}).Holding({0, 0, 2, 0, 3, 0}), Values<int64>({2, 3}, {1, -1, 0, 1, 1, 0}), 2}},
        {"UnsortedSegmentProd", {X({0, 2}), Ints{}, 2}},
        {"SparseSegmentSum", {X({5, 2}), kRows, kSorted}},
        {"SparseSegmentMean", {X({5, 2}), kRows, kSorted}},
        {"SparseSegmentSqrtN", {X({5, 2}), kRows, kSorted}},
        {"SparseSegmentSumWithNumSegments", {X({5, 2}), kRows, kSorted, 4}},
        {"SparseSegmentMeanWithNumSegments", {X({5, 2}), kRows, kSorted, 4}},
        {"SparseSegmentSqrtNWithNumSegments", {X({5, 2}), kRows, kSorted, 4}},
        {"SparseSegmentSumGrad", {X({3, 2}), kRows, kSorted, 5}},
        {"SparseSegmentMeanGrad", {X({3, 2}), kRows, kSorted, 5}},
        {"SparseSegmentSqrtNGrad", {X({3, 2}), kRows, kSorted, 5}},
    });

// x0 x1 x2 x3 + x4, at a point where the first three are 0.
TEST(SegmentProdTest, TheThirdDerivativeAtThreeZerosIsTheOtherElement) {
  for (const bool is_sorted : {true, false}) {
    TestGraph g;
    Names inputs = {g.Placeholder("x", {5}), g.Const(Vector({0, 0, 0, 0, 1}))};
    if (!is_sorted) inputs.push_back(g.Const(Scalar(2)));
    std::string y = g.Op(is_sorted ? "SegmentProd" : "UnsortedSegmentProd", inputs);
    std::shared_ptr<const Graph> graph = g.get();
    std::string gradient;
    for (int by = 0; by < 3; ++by) {
      GradientGraph next = ValueOf(AddGradients(*graph, {.ys = {y}, .xs = {"x"}}));
      gradient = next.gradients[0].values;
      graph = ValueOf(ExtendGraph(next.graph, [&](build::Builder& b) {
        y = b.Op("GatherV2", {b.Find(gradient), by, 0}).output().name();
      }));
    }
    const Tensor x = Vector<float>({0, 0, 0, 7, 5});
    EXPECT_TENSOR(ValueOf(Session(graph).Run({{"x", x}}, {gradient}))[0],
                  Vector<float>({0, 0, 7, 0, 0}));
  }
}

}  // namespace
}  // namespace graphrun::test
