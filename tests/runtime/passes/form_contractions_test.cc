#include <algorithm>
#include <map>

#include "tests/runtime/passes/fusion_fixture.h"

namespace graphrun::test {
namespace {

TEST_F(Fusions, ProductsReadAndWriteHeadsWhereTheyLie) {
  const auto heads = [&](const char* name) {
    return Transposed(Open(name, {-1, -1, 3, 8}), {0, 2, 1, 3});
  };
  const std::string queries = heads("q");
  const std::string keys = heads("k");
  const std::string scores = g.Op("BatchMatMulV2", {queries, keys}, {{"adj_y", true}});
  const std::string y =
      Transposed(g.Op("BatchMatMulV2", {g.Op("Relu", {scores}), keys}), {0, 2, 1, 3});
  EXPECT_EQ(StepsForAnySize(y), "_Contraction Relu _Contraction");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 7, 3, 8}, {2, 40, 3, 8}},
                               {{2, 1, 3, 8}, {1, 5, 3, 8}},
                               {{2, 0, 3, 8}, {2, 5, 3, 8}},
                               {{2, 4, 3, 8}, {3, 4, 3, 8}}}),
            3);
}

TEST_F(Fusions, KeepATransposeThatMakesTheBatchInnermost) {
  const std::string x = Feed("x", {4, 5, 2});
  EXPECT_EQ(Optimized({g.Op("BatchMatMulV2", {Transposed(x, {2, 0, 1}), Feed("y", {2, 5, 3})})}),
            "Transpose _Contraction");
}

TEST_F(Fusions, TheFirstBatchMatMulDoesNotBroadcast) {
  const std::string x = Open("x", {-1, 2, 3});
  const std::string y = g.Op("BatchMatMul", {x, Open("y", {-1, 3, 4})});
  EXPECT_EQ(StepsForAnySize(y), "_Contraction");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 2, 3}, {2, 3, 4}}, {{2, 2, 3}, {1, 3, 4}}}), 1);
}

TEST_F(Fusions, RandomEinsumsGiveTheSameResults) {
  int fused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    g = TestGraph();
    feeds.clear();
    // Each label is missing from at most one of the three terms.
    std::string terms[3];
    std::map<char, int64_t> sizes;
    for (char label = 'a', end = 'd' + trial % 3; label < end; ++label) {
      sizes[label] = std::array{1, 2, 3, 7, trial % 10 == 0 && label < 'd' ? 70 : 9}[random() % 5];
      const int missing = label == 'a' ? 2 : static_cast<int>(random() % 4);
      for (int term = 0; term < 3; ++term) {
        if (term != missing) terms[term] += label;
      }
    }
    TensorShape shapes[3];
    for (int term = 0; term < 3; ++term) {
      std::shuffle(terms[term].begin(), terms[term].end(), random);
      for (const char label : terms[term]) shapes[term].AddDim(sizes[label]);
    }
    const std::string second = trial % 2 == 0 ? Feed("y", shapes[1]) : Random(shapes[1]);
    const std::string equation = StrCat(terms[0], ",", terms[1], "->", terms[2]);
    SCOPED_TRACE(equation);
    fused += Optimized({g.Op("Einsum", {Feed("x", shapes[0]), second}, {{"equation", equation}})})
                 .ends_with("Contraction");
  }
  EXPECT_GT(fused, 60);
}

}  // namespace
}  // namespace graphrun::test
