#include <cmath>
#include <numeric>
#include <set>

#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

AttrMap SamplerAttrs(int sampled, bool unique, AttrMap attrs) {
  attrs.Set("num_true", 1);
  attrs.Set("num_sampled", sampled);
  attrs.Set("unique", unique);
  attrs.Set("seed", 7);
  return attrs;
}

Tensor TwoTrueClasses() { return Values<int64>({2, 1}, {1, 2}); }

double MeanOf(absl::Span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

TEST(CandidateSamplerTest, ClassesComeAsOftenAsTheyAreExpected) {
  const std::pair<const char*, AttrMap> samplers[] = {
      {"UniformCandidateSampler", {{"range_max", 5}}},
      {"LogUniformCandidateSampler", {{"range_max", 5}}},
      {"FixedUnigramCandidateSampler",
       {{"range_max", 4},
        {"unigrams", std::vector<float>{1, 16, 4}},
        {"distortion", 0.5F},
        {"num_reserved_ids", 1}}}};
  for (const auto& [op, attrs] : samplers) {
    const auto outputs = RunOpOutputs(op, {TwoTrueClasses()}, SamplerAttrs(4000, false, attrs));
    for (const int id : {1, 2}) {
      EXPECT_NEAR(std::ranges::count(outputs[0].values<int64>(), id),
                  outputs[1].data<float>()[id - 1], 100)
          << op;
    }
  }
}

TEST(CandidateSamplerTest, UniqueClassesMustBeThereToBeDrawn) {
  const AttrMap attrs = {{"range_max", 4}, {"unigrams", std::vector<float>{1, 0, 9, 1}}};
  const char* const op = "FixedUnigramCandidateSampler";
  const Tensor drawn = RunOp(op, {TwoTrueClasses()}, SamplerAttrs(3, true, attrs));
  EXPECT_EQ(std::set(drawn.values<int64>().begin(), drawn.values<int64>().end()),
            (std::set<int64>{0, 2, 3}));
  EXPECT_ERROR(OpStatus(op, {TwoTrueClasses()}, SamplerAttrs(4, true, attrs)), InvalidArgument,
               "4 unique classes out of 3");
  EXPECT_TENSOR(RunOp("AllCandidateSampler", {TwoTrueClasses()}, SamplerAttrs(3, true, {})),
                Vector<int64>({0, 1, 2}));
}

TEST(CandidateSamplerTest, TheVocabularyFileNeedsPermission) {
  const ScratchFolder folder;
  const std::string path = folder.Write("words.csv", "a,1\r\n\nb,c,3\n4\n");
  TestGraph g;
  g.Add("draw", "FixedUnigramCandidateSampler", {g.Const(TwoTrueClasses())},
        SamplerAttrs(8, false, {{"range_max", 3}, {"vocab_file", path}}));
  const SessionOptions allowed = {.files = {.readable = {path}}};
  EXPECT_TENSOR(ValueOf(g.Run({}, {"draw:1"}, allowed))[0], Values({2, 1}, {3.F, 4.F}));
  EXPECT_ERROR(g.Run({}, {"draw"}).status(), PermissionDenied, "words.csv");
  folder.Write("words.csv", "a,many\n");
  EXPECT_ERROR(g.Run({}, {"draw"}, allowed).status(), InvalidArgument, "'many'");
}

TEST(ComputeAccidentalHitsTest, ARepeatedCandidateIsHitInItsLastPlace) {
  const auto hits = RunOpOutputs("ComputeAccidentalHits",
                                 {TwoTrueClasses(), Vector<int64>({2, 7, 2})}, {{"num_true", 1}});
  EXPECT_TENSOR(hits[0], Vector({1}));
  EXPECT_TENSOR(hits[1], Vector<int64>({2}));
}

TEST(TruncatedNormalTest, EachMethodHasTheRightMean) {
  const auto density = [](double z) { return std::exp(-z * z / 2) / std::sqrt(2 * M_PI); };
  const auto tail = [](double z) { return std::erfc(z / std::sqrt(2)) / 2; };
  const std::pair<double, double> bounds[] = {{-2, 1}, {0.2, 0.7}, {3, INFINITY}, {-INFINITY, -1}};
  for (const auto& [low, high] : bounds) {
    const std::vector<Tensor> parameters = {Scalar(0.0), Scalar(1.0), Scalar(low), Scalar(high)};
    std::vector<Tensor> inputs = {Vector({5000})};
    inputs.insert(inputs.end(), parameters.begin(), parameters.end());
    const Tensor stateful = RunOp("ParameterizedTruncatedNormal", inputs, {{"seed", 1}});
    inputs.insert(inputs.begin() + 1, Vector({1, 2}));
    for (const Tensor& samples :
         {stateful, RunOp("StatelessParameterizedTruncatedNormal", inputs)}) {
      EXPECT_GE(std::ranges::min(samples.values<double>()), low);
      EXPECT_LE(std::ranges::max(samples.values<double>()), high);
      EXPECT_NEAR(MeanOf(samples.values<double>()),
                  (density(low) - density(high)) / (tail(low) - tail(high)), 0.03);
    }
  }
}

TEST(TruncatedNormalTest, RefusesParametersThatGiveNoSample) {
  const auto status = [](float mean, float stddev) {
    return OpStatus("ParameterizedTruncatedNormal",
                    {Vector({2}), Scalar(mean), Scalar(stddev), Scalar(0.F), Scalar(1.F)});
  };
  EXPECT_ERROR(status(0, 0), InvalidArgument, "positive deviation");
  EXPECT_ERROR(status(NAN, 1), InvalidArgument, "found no sample");
}

TEST(BinomialTest, EachMethodHasTheRightMean) {
  const auto draw = [](int count, double trials, double chance, DataType dtype) {
    return std::pair{std::vector{Vector({count}), Vector({1, 2}), Scalar(trials), Scalar(chance)},
                     AttrMap{{"dtype", dtype}}};
  };
  for (const auto& [trials, chance] : {std::pair{8.0, 0.3}, {8, 0.9}, {100, 0.4}, {5, 1}, {5, 0}}) {
    const auto [inputs, attrs] = draw(4000, trials, chance, DT_DOUBLE);
    EXPECT_NEAR(MeanOf(RunOp("StatelessRandomBinomial", inputs, attrs).values<double>()),
                trials * chance, trials / 100);
  }
  const auto [inputs, attrs] = draw(2, 1e12, 0.5, DT_INT32);
  EXPECT_ERROR(OpStatus("StatelessRandomBinomial", inputs, attrs), InvalidArgument, "does not fit");
}

TEST(BinomialTest, MovesItsGeneratorOnAsTensorFlowDoes) {
  TestGraph g;
  g.Add("state", "VarHandleOp", {}, {{"dtype", DT_INT64}, {"shape", PartialTensorShape({3})}});
  g.Add("seed", "AssignVariableOp", {"state", g.Const(Vector<int64>({0, 0, 7}))});
  g.Add("draw", "StatefulRandomBinomial",
        {"state", g.Const(Scalar<int64>(1)), g.Const(Vector({2})), g.Const(Scalar(9.0)),
         g.Const(Scalar(0.5)), "^seed"});
  g.Add("read", "ReadVariableOp", {"state", "^draw"}, {{"dtype", DT_INT64}});
  EXPECT_TENSOR(ValueOf(g.Run({}, {"read"}))[0], Vector<int64>({64000, 0, 7}));
}

TEST(RandomIndexShuffleTest, IsTensorFlowsPermutation) {
  EXPECT_TENSOR(RunOp("RandomIndexShuffle", {Iota({4}, DT_INT32), Vector({1, 2, 3}), Scalar(3)}),
                Vector({2, 0, 3, 1}));
  // TensorFlow gives 7886 for both.
  EXPECT_TENSOR(RunOp("RandomIndexShuffle", {Vector({0, 65536}), Vector({1, 2, 3}), Scalar(65536)}),
                Vector({7886, 65536}));
  EXPECT_ERROR(OpStatus("RandomIndexShuffle", {Scalar(4), Vector({1, 2, 3}), Scalar(3)}),
               InvalidArgument, "not in [0, 3]");
}

}  // namespace
}  // namespace graphrun::test
