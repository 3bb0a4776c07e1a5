#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

// A network, and the same a number at a time.
struct NaiveNetwork {
  using Row = std::vector<double>;

  int gates() const { return mode == "lstm" ? 4 : mode == "gru" ? 3 : 1; }
  int state_size() const { return projection > 0 ? projection : units; }
  int Width(int layer) const {
    return layer > 0 ? directions * state_size() : skips() ? 0 : inputs;
  }
  bool skips() const { return input_mode != "linear_input" && inputs == units; }

  int MatricesSize() const {
    int size = 0;
    for (int layer = 0; layer < layers; ++layer) {
      size += directions * units * (gates() * (Width(layer) + state_size()) + projection);
    }
    return size;
  }

  int ParamsSize() const { return MatricesSize() + layers * directions * 2 * gates() * units; }

  AttrMap Attrs() const {
    return {{"rnn_mode", mode},
            {"input_mode", input_mode},
            {"direction", directions == 2 ? "bidirectional" : "unidirectional"},
            {"num_proj", projection}};
  }

  // Moves past the matrix.
  static Row Times(const double*& matrix, int rows, const Row& x) {
    Row y(rows);
    for (double& sum : y) {
      sum = std::inner_product(x.begin(), x.end(), matrix, 0.0);
      matrix += x.size();
    }
    return y;
  }

  void Step(const double* matrix, const double* bias, bool skips_input, const Row& x, Row& h,
            Row& c) const {
    const int rows = gates() * units;
    Row a = Times(matrix, rows, skips_input ? Row() : x);
    Row b = Times(matrix, rows, h);
    for (int i = 0; i < rows; ++i) {
      a[i] += bias[i] + (skips_input ? x[i % units] : 0);
      b[i] += bias[rows + i];
    }
    Row next(units);
    for (int i = 0; i < units; ++i) {
      const auto sum = [&](int gate) { return a[gate * units + i] + b[gate * units + i]; };
      const auto opening = [&](int gate) { return 1 / (1 + std::exp(-sum(gate))); };
      if (mode == "lstm") {
        c[i] = opening(1) * c[i] + opening(0) * std::tanh(sum(2));
        next[i] = opening(3) * std::tanh(c[i]);
      } else if (mode == "gru") {
        const double candidate = std::tanh(a[2 * units + i] + opening(0) * b[2 * units + i]);
        next[i] = std::lerp(candidate, h[i], opening(1));
      } else {
        next[i] = mode == "rnn_relu" ? std::max(sum(0), 0.0) : std::tanh(sum(0));
      }
    }
    h = projection > 0 ? Times(matrix, projection, next) : next;
  }

  // Of one sequence. There is a state for each layer and direction.
  std::vector<Row> Run(const double* params, std::vector<Row> x, std::vector<Row>& h,
                       std::vector<Row>& c) const {
    const double* bias = params + MatricesSize();
    for (int layer = 0; layer < layers; ++layer) {
      std::vector<Row> y(x.size());
      for (int row = layer * directions; row < (layer + 1) * directions; ++row) {
        for (size_t step = 0; step < x.size(); ++step) {
          const size_t t = row % directions == 0 ? step : x.size() - 1 - step;
          Step(params, bias, layer == 0 && skips(), x[t], h[row], c[row]);
          y[t].insert(y[t].end(), h[row].begin(), h[row].end());
        }
        params += int64_t{units} * (gates() * (Width(layer) + state_size()) + projection);
        bias += int64_t{2} * gates() * units;
      }
      x = y;
    }
    return x;
  }

  std::string mode = "lstm";
  std::string input_mode = "linear_input";
  int layers = 1;
  int directions = 1;
  int inputs = 3;
  int units = 2;
  int projection = 0;
};

// The first `count` vectors of one member of the batch.
std::vector<NaiveNetwork::Row> RowsOfMember(const Tensor& x, int64_t member, int64_t count) {
  std::vector<NaiveNetwork::Row> rows;
  for (int64_t i = 0; i < count; ++i) {
    const double* const start = x.data<double>() + (i * x.dim_size(1) + member) * x.dim_size(2);
    rows.emplace_back(start, start + x.dim_size(2));
  }
  return rows;
}

void SetRowsOfMember(const std::vector<NaiveNetwork::Row>& rows, int64_t member, Tensor* x) {
  for (int64_t i = 0; i < std::ssize(rows); ++i) {
    std::ranges::copy(rows[i], x->data<double>() + (i * x->dim_size(1) + member) * x->dim_size(2));
  }
}

constexpr int kCudnnSteps = 4;

// For a batch of three.
std::vector<Tensor> InputsFor(const NaiveNetwork& network, DataType dtype = DT_DOUBLE) {
  std::mt19937 random(1);
  const int rows = network.layers * network.directions;
  return {RandomTensor(random, {kCudnnSteps, 3, network.inputs}, dtype),
          RandomTensor(random, {rows, 3, network.state_size()}, dtype),
          RandomTensor(random, {rows, 3, network.units}, dtype),
          RandomTensor(random, {network.ParamsSize()}, dtype), Vector({kCudnnSteps, 0, 2})};
}

void ExpectNaiveResults(const NaiveNetwork& network) {
  SCOPED_TRACE(StrCat(network.mode, ", ", network.input_mode, ", ", network.layers, " layers"));
  const std::vector<Tensor> in = InputsFor(network);
  Tensor y(DT_DOUBLE, {kCudnnSteps, 3, network.Width(1)});
  std::ranges::fill(y.values<double>(), 0);
  Tensor last_h(DT_DOUBLE, in[1].shape());
  Tensor last_c(DT_DOUBLE, in[2].shape());
  for (int member = 0; member < 3; ++member) {
    auto h = RowsOfMember(in[1], member, in[1].dim_size(0));
    auto c = RowsOfMember(in[2], member, in[2].dim_size(0));
    const auto x = RowsOfMember(in[0], member, in[4].data<int32>()[member]);
    SetRowsOfMember(network.Run(in[3].data<double>(), x, h, c), member, &y);
    SetRowsOfMember(h, member, &last_h);
    SetRowsOfMember(c, member, &last_c);
  }
  const std::vector<Tensor> got = RunOpOutputs("CudnnRNNV3", in, network.Attrs());
  EXPECT_TENSOR(got[0], y);
  EXPECT_TENSOR(got[1], last_h);
  EXPECT_TENSOR(got[2], network.mode == "lstm" ? last_c : Scalar(0.0));
}

TEST(CudnnRnnTest, EachModeEqualsItsNaiveTwin) {
  for (const char* mode : {"lstm", "gru", "rnn_relu", "rnn_tanh"}) {
    ExpectNaiveResults({.mode = mode});
    ExpectNaiveResults({.mode = mode, .layers = 3, .directions = 2});
  }
}

TEST(CudnnRnnTest, ProjectsSkipsAndHasAnyNumberOfLayers) {
  ExpectNaiveResults({.layers = 2, .directions = 2, .units = 3, .projection = 2});
  ExpectNaiveResults({.input_mode = "skip_input", .layers = 2, .inputs = 2});
  ExpectNaiveResults({.mode = "gru", .input_mode = "auto_select", .inputs = 2});
  ExpectNaiveResults({.mode = "gru", .input_mode = "auto_select", .inputs = 3});
  ExpectNaiveResults({.mode = "rnn_tanh", .layers = 11});
}

TEST(CudnnRnnTest, TheFirstVersionsRunEachSequenceToTheEnd) {
  std::vector<Tensor> in = InputsFor({.directions = 2}, DT_HALF);
  const AttrMap attrs = {{"direction", "bidirectional"}};
  in.back() = Vector({kCudnnSteps, kCudnnSteps, kCudnnSteps});
  const Tensor want = RunOp("CudnnRNNV3", in, attrs);
  in.pop_back();
  EXPECT_TENSOR(RunOp("CudnnRNN", in, attrs), want);
  EXPECT_TENSOR(RunOp("CudnnRNNV2", in, attrs), want);
}

TEST(CudnnRnnTest, WithoutTimeMajorTheStatesStillLieLayerByLayer) {
  const auto swapped = [](const Tensor& x) { return RunOp("Transpose", {x, Vector({1, 0, 2})}); };
  std::vector<Tensor> in = InputsFor({.layers = 2});
  const std::vector<Tensor> want = RunOpOutputs("CudnnRNNV3", in);
  in[0] = swapped(in[0]);
  for (const Tensor& shape : {Vector({2, 3, 2}), Vector({3, 2, 2})}) {
    for (const int state : {1, 2}) in[state] = RunOp("Reshape", {in[state], shape});
    const std::vector<Tensor> got = RunOpOutputs("CudnnRNNV3", in, {{"time_major", false}});
    EXPECT_TENSOR(got[0], swapped(want[0]));
    EXPECT_TENSOR(got[2], RunOp("Reshape", {want[2], shape}));
  }
}

TEST(CudnnRnnTest, DropsOutBetweenLayersAndOnlyInTraining) {
  // Each layer hands on its input.
  const auto run = [](int layers, bool is_training) {
    std::vector<double> params(size_t{4} * layers);
    for (size_t layer = 0; layer < params.size() / 4; ++layer) params[2 * layer] = 1;
    const auto ones = [](int rows) {
      return RunOp("Fill", {Vector({rows, 200, 1}), Scalar(1.0F)});
    };
    return RunOp(
        "CudnnRNN",
        {ones(2), ones(layers), Scalar(0.0F), Numbers(DT_FLOAT, {std::ssize(params)}, params)},
        {{"rnn_mode", "rnn_relu"}, {"dropout", 0.5F}, {"seed", 1}, {"is_training", is_training}});
  };
  const auto count = [](const Tensor& y, float x) {
    return std::ranges::count(y.values<float>(), x);
  };
  EXPECT_EQ(count(run(3, false), 1), 400);
  EXPECT_EQ(count(run(1, true), 1), 400);
  const Tensor twice = run(3, true);
  EXPECT_EQ(count(twice, 0) + count(twice, 4), 400);
  EXPECT_NEAR(count(twice, 4), 100, 30);
}

TEST(CudnnRnnTest, AnErrorNamesTheInputThatDoesNotFit) {
  const auto with = [](int index, const Tensor& value, const AttrMap& attrs = {}) {
    std::vector<Tensor> in = InputsFor({}, DT_FLOAT);
    in[index] = value;
    return OpStatus("CudnnRNNV3", in, attrs);
  };
  EXPECT_ERROR(with(0, Iota({4, 3})), InvalidArgument, "input/");
  EXPECT_ERROR(with(1, Iota({1, 1, 2})), InvalidArgument, "input_h_must_fit");
  EXPECT_ERROR(with(1, Iota({0, 3, 2})), InvalidArgument, "input_h_must_fit");
  EXPECT_ERROR(with(2, Iota({1, 3, 1})), InvalidArgument, "input_c_must_fit");
  EXPECT_ERROR(with(3, Iota({57})), InvalidArgument, "params_must_fit");
  EXPECT_ERROR(with(3, Iota({32}), {{"input_mode", "skip_input"}}), InvalidArgument,
               "skipped_input");
  EXPECT_ERROR(with(4, Vector({1})), InvalidArgument, "sequence_lengths_must_fit");
  EXPECT_ERROR(with(4, Vector({1, 5, 1})), InvalidArgument, "sequence_lengths_must_fit");
}

TEST(CudnnParamsTest, AreTakenApartAndPutTogetherInTheOrderOfTheNetwork) {
  const NaiveNetwork network = {
      .layers = 2, .directions = 2, .inputs = 5, .units = 3, .projection = 2};
  std::vector<Tensor> sizes = {Scalar(2), Scalar(3), Scalar(5)};
  AttrMap attrs = network.Attrs();
  attrs.Set("T", DT_FLOAT);
  AttrMap with_size_type = attrs;
  with_size_type.Set("S", DT_INT64);
  EXPECT_TENSOR(RunOp("CudnnRNNParamsSize", sizes, with_size_type),
                Vector<int64>({network.ParamsSize()}));

  attrs.Set("num_params_weights", 36);
  attrs.Set("num_params_biases", 32);
  const Tensor params = Iota({network.ParamsSize()});
  const std::vector<Tensor> parts =
      RunOpOutputs("CudnnRNNParamsToCanonicalV2", {sizes[0], sizes[1], sizes[2], params}, attrs);
  EXPECT_TENSOR(parts[0], Iota({3, 5}));
  EXPECT_EQ(parts[4].shape(), TensorShape({3, 2}));
  EXPECT_EQ(parts[8].shape(), TensorShape({2, 3}));
  EXPECT_EQ(parts[18].shape(), TensorShape({3, 4}));
  EXPECT_EQ(*parts[36].data<float>(), network.MatricesSize());
  sizes.insert(sizes.end(), parts.begin(), parts.end());
  EXPECT_TENSOR(RunOp("CudnnRNNCanonicalToParamsV2", sizes, attrs), params);
}

TEST(CudnnParamsTest, RefuseCountsAndSizesThatDoNotFit) {
  const Tensor one = Scalar(1);
  const Tensor part = Vector<float>({7});
  const AttrMap attrs = {{"rnn_mode", "rnn_tanh"}, {"num_params", 2}};
  EXPECT_TENSOR(RunOp("CudnnRNNCanonicalToParams", {one, one, one, part, part, part, part}, attrs),
                Vector<float>({7, 7, 7, 7}));
  EXPECT_ERROR(
      OpStatus("CudnnRNNCanonicalToParams", {one, one, one, part, Iota({2}), part, part}, attrs),
      InvalidArgument, "part_1_must_fit");
  EXPECT_ERROR(OpStatus("CudnnRNNParamsToCanonical", {Scalar(2), one, one, Iota({4})}, attrs),
               InvalidArgument, "params_must_fit");
  EXPECT_ERROR(
      OpStatus("CudnnRNNParamsToCanonical", {one, one, one, Iota({4})}, {{"num_params", 2}}),
      Unimplemented, "8 weights and 8 biases");
  const AttrMap types = {{"T", DT_FLOAT}, {"S", DT_INT32}};
  EXPECT_ERROR(OpStatus("CudnnRNNParamsSize", {one, Scalar(0), one}, types), InvalidArgument,
               "sizes_must_be_positive");
  EXPECT_ERROR(OpStatus("CudnnRNNParamsSize", {one, Scalar(1 << 20), one}, types), InvalidArgument,
               "size_must_fit");
}

}  // namespace
}  // namespace graphrun::test
