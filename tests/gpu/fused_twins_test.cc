// The fused steps that are no convolutions.
#include "tests/gpu/twin_cases.h"

namespace graphrun::test {
namespace {

std::string Along(Scene& s, const char* reduction, const std::string& x) {
  return s.g.Op(reduction, {x, s.g.Const(Scalar(-1))}, {{"keep_dims", true}});
}

std::string LayerNorm(Scene& s, const std::string& x, int64_t width) {
  const std::string centred = s.g.Op("Sub", {x, Along(s, "Mean", x)});
  const std::string variance = Along(s, "Mean", s.g.Op("Square", {centred}));
  const std::string scale =
      s.g.Op("Rsqrt", {s.g.Op("AddV2", {variance, s.g.Const(Scalar(0.01F))})});
  return s.g.Op("AddV2", {s.g.Op("Mul", {centred, scale}), s.Const({width})});
}

std::string Einsum(Scene& s, const char* equation, const std::string& x, const std::string& y) {
  return s.g.Op("Einsum", {x, y}, {{"equation", equation}});
}

// Each size is that of `shape`, or 1.
TensorShape PartOf(Scene& s, const TensorShape& shape) {
  TensorShape part;
  for (int axis = static_cast<int>(s.Size(0, 1)); axis < shape.dims(); ++axis)
    part.AddDim(s.Size(0, 2) == 0 ? 1 : shape.dim_size(axis));
  return part;
}

std::string Attention(Scene& s, int64_t batch, int64_t queries, int64_t keys, int64_t heads) {
  const TensorShape shape = {batch, heads, queries, keys};
  std::string x =
      Einsum(s, "bqhd,bkhd->bhqk", s.X({batch, queries, heads, 4}), s.X({batch, keys, heads, 4}));
  x = s.g.Op("Tanh", {s.g.Op("Sub", {s.X(PartOf(s, shape)), x})});
  const std::string mask = s.g.Op("Less", {s.X(PartOf(s, shape)), s.X({})});
  const std::string masked = s.g.Const(Scalar(-1e9F));
  x = s.g.Op("SelectV2", s.Flip() ? Names{mask, x, masked} : Names{mask, masked, x});
  x = s.g.Op("Softmax", {s.g.Op("Reshape", {x, s.g.Const(Vector<int64>({-1, keys}))})});
  x = s.g.Op("Reshape", {x, s.g.Const(Vector<int64>({batch, heads, queries, keys}))});
  return Einsum(s, "bhqk,bkhd->bqhd", x, s.X({batch, keys, heads, 3}));
}

const TwinCase kGroups(
    "ElementwiseGroups",
    [](Scene& s) {
      const TensorShape shape = s.Shape(static_cast<int>(s.Size(0, 6)), 1, 3);
      const std::string sum =
          s.Check("AddV2", {s.X(PartOf(s, shape)), s.g.Op("Sin", {s.X(shape)})});
      s.Check("Mul", {s.g.Op("Sub", {s.X(PartOf(s, shape)), sum}), s.X(PartOf(s, shape))});

      const int64_t width = s.Flip()   ? s.Size(1, 40)
                            : s.Flip() ? s.Size(120, 800)
                                       : s.Size(1020, 1030);
      const std::string x = s.X({2, s.Size(0, 3), width});
      s.fetches.push_back(LayerNorm(s, x, width));
      const std::string lowered = s.g.Op("Exp", {s.g.Op("Sub", {x, Along(s, "Max", x)})});
      s.Check("RealDiv",
              {s.g.Op("Sub", {lowered, Along(s, "Min", lowered)}), Along(s, "Sum", lowered)});

      const std::string gates =
          s.g.Op("Split", {s.g.Const(Scalar(1)), s.X({3, 3 * width})}, {{"num_split", 3}});
      const std::string kept = s.g.Op("Mul", {s.g.Op("Sigmoid", {gates}), s.X({3, width})});
      const std::string state = s.Check("AddV2", {kept, s.g.Op("Tanh", {gates + ":1"})});
      s.Check("Mul", {s.g.Op("Tanh", {state}), s.g.Op("Sigmoid", {gates + ":2"})});
    },
    TwinCase::kFloatOnly);

// Each value is read at any distance, so that some are kept for long and their slots used again.
const TwinCase kTangledGroups(
    "TangledGroups",
    [](Scene& s) {
      const TensorShape shape = {s.Size(1, 4), s.Size(1, 300)};
      Names values = {s.X(shape), s.X(shape)};
      const auto any = [&] { return values[s.Size(0, std::ssize(values) - 1)]; };
      for (int64_t i = s.Size(2, 20); i > 0; --i) {
        const std::string other = s.Size(0, 3) == 0 ? Along(s, "Mean", any()) : any();
        values.push_back(s.g.Op("Sin", {s.g.Op("Sub", {other, values.back()})}));
      }
      s.fetches = {values.back(), values[values.size() / 2]};
    },
    TwinCase::kFloatOnly);

const TwinCase kContractions(
    "Contractions",
    [](Scene& s) {
      const int64_t a = s.Size(1, 3);
      const int64_t b = s.Size(1, 3);
      const int64_t i = s.Size(1, 4);
      const int64_t j = s.Size(1, 4);
      const int64_t k = s.Size(1, 4);
      s.fetches = {Einsum(s, "aibj,abjk->akbi", s.X({a, i, b, j}), s.X({a, b, j, k})),
                   Einsum(s, "bji,kaj->abik", s.X({b, j, i}), s.X({k, a, j})),
                   Einsum(s, "ija,jka->ika", s.X({i, j, a}), s.X({j, k, a}))};
    },
    TwinCase::kFloatOnly);

const TwinCase kAttention(
    "Attention",
    [](Scene& s) {
      s.fetches = {Attention(s, s.Size(1, 3), s.Size(1, 5),
                             s.Flip() ? s.Size(1, 5) : s.Size(100, 1100), s.Size(1, 3))};
    },
    TwinCase::kFloatOnly);

TEST(FusedOnGpu, ALayerNormIsOneStepAndSoIsAttention) {
  Scene s;
  s.fetches = {LayerNorm(s, Attention(s, 2, 5, 6, 2), 3)};
  const std::string steps = StepsOf(ValueOf(s.Plan()));
  EXPECT_TRUE(steps.ends_with(" _Attention _FusedElementwise CopyToHost")) << steps;
}

TEST(FusedOnGpu, Bfloat16RoundsTheOperandsOfAProductAndNothingElse) {
  Scene s;
  const auto rounded = [&s](const std::string& x) {
    return s.g.Op("Cast", {s.g.Op("Cast", {x}, {{"DstT", DT_BFLOAT16}})}, {{"DstT", DT_FLOAT}});
  };
  const std::string x = s.X({5, 40});
  const std::string weights = s.Const({40, 32});
  const std::string bias = s.Const({32});
  const std::string product = s.g.Op("BiasAdd", {s.g.Op("MatMul", {x, weights}), bias});
  s.fetches = {product,
               s.g.Op("BiasAdd", {s.g.Op("MatMul", {rounded(x), rounded(weights)}), bias})};
  const std::vector<Tensor> on_cpu = ValueOf(s.Run({}));
  ASSERT_FALSE(TensorsMatch(on_cpu[0], on_cpu[1], 1e-4));
  s.fetches = {product};
  const Tensor got =
      ValueOf(s.Run({.device = DeviceKind::kGpu, .precision = Precision::kBfloat16}))[0];
  // A GPU before compute capability 8 keeps to float32.
  const bool is_exact = SimCounts() == nullptr && TensorsMatch(got, on_cpu[0], 1e-4);
  if (!is_exact) {
    EXPECT_TENSOR(got, on_cpu[1], 1e-4);
  }
}

}  // namespace
}  // namespace graphrun::test
