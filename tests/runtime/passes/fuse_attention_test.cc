#include <cmath>
#include <map>

#include "kernels/cpu/instruction_set.h"
#include "tests/runtime/passes/fusion_fixture.h"
#include "tests/support/restored_limits.h"

namespace graphrun::test {
namespace {

class FusedAttention : public Fusions {
 protected:
  std::string Einsum(const std::string& equation, const std::string& x, const std::string& y) {
    return g.Op("Einsum", {x, y}, {{"equation", equation}});
  }

  std::string Scores(const std::string& queries, const std::string& keys) {
    return g.Op("BatchMatMulV2", {queries, keys}, {{"adj_y", true}});
  }

  std::string Weighed(const std::string& scores, const std::string& values) {
    return g.Op("BatchMatMulV2", {g.Op("Softmax", {scores}), values});
  }

  std::string Flags(const std::string& name, const TensorShape& shape) {
    Tensor flags(DT_BOOL, shape);
    for (bool& flag : flags.values<bool>()) flag = random() % 3 != 0;
    feeds.emplace_back(g.Placeholder(name, PartialTensorShape(), DT_BOOL), flags);
    return name;
  }

  // Either the whole of each size, or 1.
  TensorShape BroadcastableTo(const TensorShape& shape) {
    Dims sizes;
    for (int axis = static_cast<int>(random() % 3); axis < shape.dims(); ++axis) {
      sizes.push_back(random() % 3 == 0 ? 1 : shape.dim_size(axis));
    }
    return TensorShape(sizes);
  }

  // One of the ways in which models scale, mask or cap their scores.
  std::string Altered(const std::string& x, const TensorShape& shape) {
    const std::string name = StrCat("operand", feeds.size());
    const auto operand = [&] { return Feed(name, BroadcastableTo(shape)); };
    const auto flags = [&] { return Flags(name + "_flags", BroadcastableTo(shape)); };
    switch (random() % 7) {
      case 0:
        return g.Op("RealDiv", {x, g.Const(Scalar(3.F))});
      case 1:
        return g.Op("AddV2", {x, operand()});
      case 2:
        return g.Op("Sub", {operand(), x});
      case 3:
        return g.Op("SelectV2", {flags(), x, g.Const(Scalar(-1e9F))});
      case 4:
        return g.Op("SelectV2", {flags(), operand(), x});
      case 5:
        return g.Op("Tanh", {x});
      default:
        return x;
    }
  }
};

TEST_F(FusedAttention, TakesInItsTransposesAndServesAnySize) {
  const auto heads = [&](const char* name) {
    return Transposed(Open(name, {-1, -1, 3, 8}), {0, 2, 1, 3});
  };
  const std::string queries = heads("q");
  const std::string keys = heads("k");
  const std::string scores = g.Op("AddV2", {Scores(queries, keys), Open("mask", {-1, 1, -1, -1})});
  const std::string y = Transposed(Weighed(scores, keys), {0, 2, 1, 3});
  EXPECT_EQ(StepsForAnySize(y), "_Attention");
  EXPECT_EQ(CountGoodCalls(y, {{{2, 7, 3, 8}, {2, 40, 3, 8}, {2, 1, 1, 40}},
                               {{2, 1, 3, 8}, {1, 5, 3, 8}, {1, 1, 1, 5}},
                               {{1, 1, 3, 8}, {1, 5, 3, 8}, {2, 1, 4, 5}},
                               {{2, 0, 3, 8}, {2, 5, 3, 8}, {1, 1, 1, 1}},
                               {{2, 4, 3, 8}, {2, 0, 3, 8}, {1, 1, 1, 1}},
                               {{2, 4, 3, 8}, {2, 4, 3, 8}, {1, 1, 1, 3}},
                               {{2, 4, 3, 8}, {3, 4, 3, 8}, {1, 1, 1, 1}}}),
            5);
}

TEST_F(FusedAttention, RandomSpellingsGiveTheSameResultsOnEachInstructionSet) {
  // Heads first and last, keys that groups of heads share, transposed keys, and a lone query.
  constexpr std::array<std::array<const char*, 5>, 5> kSpellings = {{
      {"bhtd", "bhsd", "bhts", "bhse", "bhte"},
      {"bthd", "bshd", "bhts", "bshe", "bthe"},
      {"btghd", "bsgd", "bghts", "bsge", "btghe"},
      {"htd", "hds", "hts", "hes", "the"},
      {"bhd", "bhsd", "bhs", "bhse", "bhe"},
  }};
  for (int trial = 0; trial < 160; ++trial) {
    g = TestGraph();
    feeds.clear();
    const int sets = static_cast<int>(BestInstructionSet()) + 1;
    SetActiveInstructionSet(static_cast<InstructionSet>(trial % sets));
    std::map<char, int64_t> sizes;
    for (const char label : {'b', 'g', 'h'}) sizes[label] = RandomInt(random, 1, 3);
    for (const char label : {'d', 'e', 's'}) sizes[label] = RandomInt(random, 1, 70);
    sizes['t'] = RandomInt(random, 1, trial % 8 == 0 ? 220 : 8);
    const auto shape = [&](std::string_view labels) {
      TensorShape result;
      for (const char label : labels) result.AddDim(sizes[label]);
      return result;
    };
    const auto [q, k, s, v, o] = kSpellings[random() % kSpellings.size()];
    SCOPED_TRACE(StrCat(q, " ", k, " ", shape(q), shape(k), shape(v)));
    Feed("q", shape(q));
    Feed("k", shape(k));
    Feed("v", shape(v));
    std::string x = trial % 3 == 0 ? Einsum(StrCat(k, ",", q, "->", s), "k", "q")
                                   : Einsum(StrCat(q, ",", k, "->", s), "q", "k");
    x = Altered(g.Op("Softmax", {Altered(Altered(x, shape(s)), shape(s))}), shape(s));
    if (x.starts_with("SelectV2")) x = g.Op("Relu", {x});  // Else -1e9 would be a weight.
    EXPECT_EQ(Optimized({Einsum(StrCat(s, ",", v, "->", o), x, "v")}), "_Attention");
  }
  SetActiveInstructionSet(BestInstructionSet());
}

TEST_F(FusedAttention, SeesThroughTheReshapesAroundAMask) {
  for (const int32 rows : {5, 15}) {
    g = TestGraph();
    feeds.clear();
    const std::string scores = Scores(Feed("q", {6, 5, 8}), Feed("k", {6, 9, 8}));
    const std::string apart = g.Op("Reshape", {scores, Sizes({2, -1, rows, 9})});
    const std::string masked = g.Op("AddV2", {apart, Feed("mask", {2, 1, rows, 9})});
    EXPECT_EQ(Optimized({Weighed(g.Op("Reshape", {masked, Sizes({6, 5, 9})}), "k")}), "_Attention");
  }
}

TEST_F(FusedAttention, GivesWhatTheUnfusedNodesDoOnHardValues) {
  const std::string scores = Scores(Feed("q", {2, 7, 8}), Feed("k", {2, 21, 8}));
  const std::string masked = g.Op("AddV2", {scores, Feed("mask", {7, 21})});
  const std::string y = Weighed(masked, Feed("v", {2, 21, 4}));
  for (const float hard : {NAN, INFINITY, -INFINITY, -1e9F, -3.4e38F, 1e4F}) {
    for (auto& [name, value] : feeds) {
      SCOPED_TRACE(StrCat(name, " ", hard));
      const Tensor ordinary = std::exchange(value, RandomTensor(random, value.shape()));
      // In the mask, that is the whole of the first row and the start of the second.
      std::fill_n(value.data<float>(), name == "mask" ? 25 : 1, hard);
      EXPECT_EQ(Optimized({y}), "_Attention");
      value = ordinary;
    }
  }
}

TEST_F(FusedAttention, NeverStoresItsScores) {
  const std::string x = Feed("x", {1, 1000, 4});
  const std::string y = Weighed(Scores(x, x), x);
  const RestoredLimits restored;
  ASSERT_OK(SetLimit(Limit::kMemory, "3M"));
  EXPECT_OK(g.Run(feeds, {y}, {.threads = 2}).status());
  EXPECT_FALSE(g.Run(feeds, {y}, {.optimize = false}).ok());
}

TEST_F(FusedAttention, LeavesWeightsThatAreFetched) {
  const std::string x = Feed("x", {2, 5, 4});
  const std::string weights = g.Op("Softmax", {Scores(x, x)});
  EXPECT_EQ(Optimized({g.Op("BatchMatMulV2", {weights, x}), weights}),
            "_Contraction Softmax _Contraction");
}

TEST_F(FusedAttention, TheScaleOfItsQueriesGoesIntoTheirWeights) {
  const std::string projected = g.Op("MatMul", {Feed("x", {5, 6}), Random({6, 8})});
  const std::string heads = Transposed(g.Op("Reshape", {projected, Sizes({-1, 2, 4})}), {1, 0, 2});
  const std::string queries = g.Op("Mul", {g.Const(Scalar(0.5F)), heads});
  const std::string keys = Feed("k", {2, 7, 4});
  EXPECT_EQ(Optimized({Weighed(Scores(queries, keys), keys)}), "_PackedContraction _Attention");
}

}  // namespace
}  // namespace graphrun::test
