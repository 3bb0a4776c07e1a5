// The expected numbers are those of TensorFlow 2.22.
#include "kernels/cpu/random_fill.h"
#include "runtime/core/parallel.h"
#include "tests/support/test_graph.h"
#include "tests/support/variable_op_test.h"

namespace graphrun::test {
namespace {

// Runs a node with seeds 1 and 2 twice, the second time under another plan.
void ExpectRuns(const std::string& op, const std::vector<Tensor>& inputs, DataType dtype,
                const std::vector<double>& first, const std::vector<double>& second) {
  SCOPED_TRACE(StrCat(op, " ", dtype));
  TestGraph g;
  std::vector<std::string> names;
  for (const Tensor& input : inputs) names.push_back(g.Const(input));
  AttrMap attrs = {{"seed", 1}, {"seed2", 2}};
  if (ValueOf(FindOp(op))->def.FindAttr("dtype") != nullptr) attrs.Set("dtype", dtype);
  g.Add("r", op, names, attrs);
  Session session(g.get());
  const Tensor one = ValueOf(session.Run({}, {"r"}))[0];
  const Tensor two = ValueOf(session.Run({}, {names[0], "r"}))[1];
  const double tolerance = dtype == DT_HALF ? 1e-3 : 1e-6;
  EXPECT_TENSOR(one, Numbers(dtype, one.shape(), first), tolerance);
  EXPECT_TENSOR(two, Numbers(dtype, two.shape(), second), tolerance);
}

TEST(RandomOpsTest, SuccessiveRunsFollowTensorFlowsStreams) {
  const Tensor five = Vector({5});
  ExpectRuns("RandomUniform", {five}, DT_FLOAT,
             {0.4063967, 0.8575996, 0.05539584, 0.08587229, 0.4121536},
             {0.1598299, 0.3912637, 0.9523847, 0.5843681, 0.7269217});
  ExpectRuns("RandomUniform", {five}, DT_DOUBLE,
             {0.2511745, 0.4431668, 0.2972296, 0.2577067, 0.9527181},
             {0.2786393, 0.619078, 0.8153742, 0.03020991, 0.1296712});
  ExpectRuns("RandomUniform", {five}, DT_HALF,
             {0.2021484, 0.4560547, 0.8027344, 0.4658203, 0.3623047},
             {0.3261719, 0.2324219, 0.9355469, 0.1435547, 0.9423828});
  ExpectRuns("RandomStandardNormal", {five}, DT_FLOAT,
             {-1.046779, 0.8397046, 1.235836, 2.063785, 0.3037427},
             {1.208924, -1.485192, -0.1579384, -0.2694956, -0.5014103});
  ExpectRuns("RandomStandardNormal", {five}, DT_DOUBLE,
             {0.5810588, -1.557429, 1.555897, -0.0753995, -0.273524},
             {-1.08758, -1.171684, 0.1205489, 0.6274425, 1.056544});
  ExpectRuns("RandomStandardNormal", {five}, DT_HALF,
             {-1.046875, 0.8398438, 1.235352, 2.064453, 0.3037109},
             {1.208984, -1.485352, -0.157959, -0.2695312, -0.5014648});
  ExpectRuns("TruncatedNormal", {five}, DT_FLOAT,
             {-1.046779, 0.8397046, 1.235836, 0.3037427, 0.3886909},
             {1.208924, -1.485192, -0.1579384, -0.2694956, 0.4533023});
  ExpectRuns("TruncatedNormal", {five}, DT_DOUBLE,
             {0.5810588, -1.557429, -1.129585, -0.515653, -1.127922},
             {-1.08758, -1.171684, -0.3394448, -0.5852323, -0.08471486});
  ExpectRuns("TruncatedNormal", {five}, DT_HALF,
             {-1.046875, 0.8398438, 1.235352, 0.3037109, 0.3886719},
             {1.208984, -1.485352, -0.157959, -0.2695312, 0.4533691});
  ExpectRuns("RandomUniformInt", {five, Scalar(-3), Scalar(100)}, DT_INT32, {89, -1, 90, 59, 9},
             {15, 67, 46, 93, -1});
  ExpectRuns("RandomUniformInt", {five, Scalar<int64>(-3), Scalar<int64>(100)}, DT_INT64,
             {9, 82, 32, 88, 16}, {99, 17, 69, 88, 7});
  ExpectRuns("Multinomial", {Values<float>({2, 4}, {0, 1, -INFINITY, 0.5, 1, 1, 1, 1}), Scalar(5)},
             DT_INT64, {1, 1, 1, 1, 3, 3, 2, 2, 3, 1}, {1, 0, 0, 1, 3, 2, 1, 1, 2, 1});
  ExpectRuns("RandomShuffle", {Iota({7}, DT_INT32)}, DT_INT32, {5, 6, 4, 2, 1, 0, 3},
             {6, 2, 0, 1, 3, 4, 5});
}

TEST(RandomOpsTest, AnUnseededOpDiffersBetweenSessions) {
  TestGraph g;
  g.Add("r", "RandomUniform", {g.Const(Vector({8}))}, {{"dtype", DT_DOUBLE}});
  EXPECT_FALSE(TensorsMatch(ValueOf(g.Run({}, {"r"}))[0], ValueOf(g.Run({}, {"r"}))[0]));
}

TEST(RandomOpsTest, BothVersionsOfTheStatelessOpsGiveTensorFlowsNumbers) {
  const Tensor seed = Vector({3, -4});
  const std::vector<Tensor> state = RunOpOutputs("StatelessRandomGetKeyCounterAlg", {seed});
  EXPECT_TENSOR(RunOpOutputs("StatelessRandomGetKeyCounter", {seed})[1], state[1]);
  EXPECT_TENSOR(RunOp("StatelessRandomGetAlg", {}), state[2]);
  const auto expect = [&](const std::string& op, const Tensor& want,
                          const std::vector<Tensor>& bounds = {}) {
    std::vector<Tensor> seeded = {Vector({3}), seed};
    std::vector<Tensor> keyed = {Vector({3}), state[0], state[1], state[2]};
    for (auto* inputs : {&seeded, &keyed})
      inputs->insert(inputs->end(), bounds.begin(), bounds.end());
    EXPECT_TENSOR(RunOp(op, seeded, {{"dtype", want.dtype()}}), want);
    EXPECT_TENSOR(RunOp(op + "V2", keyed, {{"dtype", want.dtype()}}), want);
  };
  expect("StatelessRandomUniform", Vector<float>({0.1954889, 0.7227067, 0.8852599}));
  expect("StatelessRandomNormal", Vector<float>({-1.780291, -0.3083292, -0.3106457}));
  expect("StatelessTruncatedNormal", Vector<float>({-1.780291, -0.3083292, -0.3106457}));
  expect("StatelessRandomUniformInt", Vector({94, 59, 67}), {Scalar(-3), Scalar(100)});
  expect("StatelessRandomUniformFullInt", Vector<uint32>({915998152, 3571220903, 351359026}));
  EXPECT_TENSOR(
      RunOp("StatelessMultinomial", {Values<float>({1, 3}, {0, 1, 0.5}), Scalar(6), seed}),
      Values<int64>({1, 6}, {1, 0, 2, 2, 2, 2}));
}

TEST(RandomOpsTest, NumbersDoNotDependOnTheThreadCount) {
  for (const auto fill : {FillUniform, FillNormal, FillTruncatedNormal}) {
    Tensor results[] = {Tensor(DT_FLOAT, {50001}), Tensor(DT_FLOAT, {50001})};
    for (const int i : {0, 1}) {
      const ScopedThreadCount threads(1 + 2 * i);
      fill({.key = 5}, &results[i]);
    }
    EXPECT_TENSOR(results[0], results[1], 0);
  }
}

TEST(RandomOpsTest, TheCounterCarries) {
  const Philox stream = Philox{.counter_low = UINT64_MAX, .counter_high = 7}.Advanced(3);
  EXPECT_EQ(stream.counter_low, 2U);
  EXPECT_EQ(stream.counter_high, 8U);
}

TEST(RandomOpsTest, RejectsBadInput) {
  const Tensor shape = Vector({2});
  const Tensor key = Vector<uint64>({1});
  EXPECT_ERROR(OpStatus("RandomUniform", {Vector({-1})}, {{"dtype", DT_FLOAT}}), InvalidArgument,
               "at least 0");
  EXPECT_ERROR(OpStatus("RandomUniformInt", {shape, Scalar(3), Scalar(3)}), InvalidArgument,
               "must be less than maxval");
  EXPECT_ERROR(OpStatus("Multinomial", {Iota({2, 0}), Scalar(1)}), InvalidArgument, "no classes");
  EXPECT_ERROR(OpStatus("StatelessRandomNormal", {Scalar(2), Vector({1, 2})}), InvalidArgument,
               "shape must have shape [?]");
  EXPECT_ERROR(OpStatus("StatelessRandomNormal", {shape, shape}), InvalidArgument, "seed must");
  EXPECT_ERROR(OpStatus("StatelessRandomNormalV2", {shape, key, key, Scalar(1)}), InvalidArgument,
               "counter [2]");
  EXPECT_ERROR(OpStatus("StatelessRandomNormalV2", {shape, key, key, Scalar(2)}), InvalidArgument,
               "ThreeFry");
}

TEST(RandomOpsTest, EachMethodForGammaAndPoissonGivesTensorFlowsNumbers) {
  ExpectRuns("RandomGamma", {Vector({2}), Vector<float>({0.5, 1, 7})}, DT_FLOAT,
             {0.01443956, 0.25191307, 7.176558, 0.1910653, 0.33404183, 4.0759325},
             {0.5653322, 0.94286984, 6.1878176, 0.01042723, 1.0249724, 4.5887814});
  for (const char* op : {"RandomPoisson", "RandomPoissonV2"}) {
    ExpectRuns(op, {Vector({2}), Vector<float>({3, 12, 900})}, DT_FLOAT, {2, 9, 876, 2, 10, 910},
               {2, 13, 879, 2, 13, 903});
  }
  const Tensor seed = Vector({3, -4});
  const std::vector<Tensor> state = RunOpOutputs("StatelessRandomGetKeyCounterAlg", {seed});
  const Tensor gammas = Vector<float>({3.1809812, 2.345618, 0.6258503});
  EXPECT_TENSOR(RunOp("StatelessRandomGammaV2", {Vector({3}), seed, Scalar(2.0F)}), gammas);
  EXPECT_TENSOR(
      RunOp("StatelessRandomGammaV3", {Vector({3}), state[0], state[1], state[2], Scalar(2.0F)}),
      gammas);
  EXPECT_TENSOR(
      RunOp("StatelessRandomPoisson", {Vector({3}), seed, Scalar(20)}, {{"dtype", DT_INT32}}),
      Vector({12, 15, 18}));
  EXPECT_TENSOR(RunOp("RandomGammaGrad", {Vector<float>({0.5, 4}), Scalar(1.5F)}),
                Vector<float>({2.2395327, 0.61241317}));
}

TEST(RandomOpsTest, StatelessShuffleIsRandomShuffleOnAGivenStream) {
  EXPECT_TENSOR(RunOp("StatelessShuffle", {Iota({7}, DT_INT32), Vector<uint64>({1}),
                                           Vector<uint64>({0, 2}), Scalar(1)}),
                Vector({5, 6, 4, 2, 1, 0, 3}));
}

TEST(RandomOpsTest, RatesWithoutSamplesEndAtOnce) {
  const auto inputs = [](double rate) {
    return std::vector{Vector({1}), Vector({1, 2}), Scalar(rate)};
  };
  for (const double rate : {HUGE_VAL, std::nan("")}) {
    EXPECT_TENSOR(RunOp("StatelessRandomPoisson", inputs(rate), {{"dtype", DT_DOUBLE}}),
                  Vector({rate}));
    EXPECT_ERROR(OpStatus("StatelessRandomPoisson", inputs(rate), {{"dtype", DT_INT64}}),
                 InvalidArgument, "do not fit in int64");
  }
  EXPECT_ERROR(OpStatus("StatelessRandomPoisson", inputs(1e6), {{"dtype", DT_HALF}}),
               InvalidArgument, "do not fit");
  EXPECT_TENSOR(RunOp("StatelessRandomGammaV2", inputs(-2)), Vector({std::nan("")}));
  EXPECT_ERROR(OpStatus("StatelessRandomGammaV2", {Vector({2, 3}), Vector({1, 2}), Iota({2})}),
               InvalidArgument, "must end with");
}

// Runs `op` twice on a variable that starts as `state`, and gives both results.
std::vector<Tensor> GenerateTwice(const std::string& op, const Tensor& state,
                                  const std::vector<Tensor>& inputs, const AttrMap& attrs = {}) {
  TestGraph g;
  std::vector<std::string> names = {
      g.Op("VarHandleOp", {}, {{"dtype", DT_INT64}, {"shape", state.shape()}})};
  for (const Tensor& input : inputs) names.push_back(g.Const(input));
  g.Add("r", op, names, attrs);
  Session session(g.get());
  EXPECT_OK(session.AssignVariable(*ValueOf(g.get()->FindNode(names[0])), state));
  return {ValueOf(session.Run({}, {"r"}))[0], ValueOf(session.Run({}, {"r"}))[0]};
}

TEST(GeneratorOpsTest, GiveTheNumbersOfTheKeyAndCounterInTheirVariable) {
  const Tensor shape = Vector({3});
  const auto expect = [&](const std::vector<Tensor>& runs, const std::string& twin,
                          const std::vector<Tensor>& bounds = {}) {
    uint64 counter = 5;
    for (const Tensor& run : runs) {
      std::vector inputs = {shape, Vector<uint64>({7}), Vector<uint64>({counter, 6}), Scalar(1)};
      inputs.insert(inputs.end(), bounds.begin(), bounds.end());
      EXPECT_TENSOR(run, RunOp(twin, inputs, {{"dtype", run.dtype()}}), 0) << twin;
      counter += 3 * 256;
    }
  };
  const Tensor state = Vector<int64>({5, 6, 7});
  const Tensor philox = Scalar<int64>(1);
  expect(GenerateTwice("StatefulUniform", state, {philox, shape}), "StatelessRandomUniformV2");
  expect(GenerateTwice("StatefulStandardNormalV2", state, {philox, shape}),
         "StatelessRandomNormalV2");
  expect(GenerateTwice("StatefulStandardNormal", Vector<int64>({1, 5, 6, 7}), {shape}),
         "StatelessRandomNormalV2");
  expect(GenerateTwice("StatefulTruncatedNormal", state, {philox, shape}, {{"dtype", DT_HALF}}),
         "StatelessTruncatedNormalV2");
  expect(GenerateTwice("StatefulUniformFullInt", state, {philox, shape}),
         "StatelessRandomUniformFullIntV2");
  expect(GenerateTwice("StatefulUniformInt", state, {philox, shape, Scalar(2), Scalar(99)}),
         "StatelessRandomUniformIntV2", {Scalar(2), Scalar(99)});
}

TEST(GeneratorOpsTest, SkippingMovesTheCounterOnBy256ForEachNumber) {
  const Tensor state = Vector<int64>({-1, 6, 7});
  const auto reads = GenerateTwice("RngReadAndSkip", state, {Scalar(3), Scalar<uint64>(2)});
  EXPECT_TENSOR(reads[0], state);
  EXPECT_TENSOR(reads[1], Vector<int64>({511, 7, 7}));
  EXPECT_TENSOR(UpdateVariable("RngSkip", {state, Scalar<int64>(1), Scalar<int64>(2)}), reads[1]);
}

TEST(GeneratorOpsTest, RejectsBadInput) {
  const Tensor state = Vector<int64>({1, 2, 3});
  const Tensor one = Scalar<int64>(1);
  EXPECT_ERROR(UpdateVariables("RngSkip", {Vector<int64>({1, 2}), one, one}).status(),
               InvalidArgument, "at least 3 numbers");
  EXPECT_ERROR(UpdateVariables("RngSkip", {Iota({3}), one, one}).status(), InvalidArgument,
               "not int64");
  EXPECT_ERROR(UpdateVariables("RngSkip", {state, Scalar<int64>(2), one}).status(), InvalidArgument,
               "ThreeFry");
  EXPECT_ERROR(UpdateVariables("RngSkip", {state, one, Scalar<int64>(-1)}).status(),
               InvalidArgument, "negative");
  EXPECT_ERROR(UpdateVariables("StatefulStandardNormal", {state, Vector({1})}).status(),
               InvalidArgument, "at least 4 numbers");
}

}  // namespace
}  // namespace graphrun::test
