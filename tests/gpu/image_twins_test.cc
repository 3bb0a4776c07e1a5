// Convolution, pooling, batch norm and resizing.
#include <cmath>
#include "tests/gpu/twin_cases.h"

namespace graphrun::test {
namespace {

// Puts the entries for batch, rows, columns and channels in the order of a random data_format.
struct Layout {
  explicit Layout(Scene& s) : name(s.Flip() ? "NCHW" : "NHWC") {}
  explicit Layout(std::string name) : name(std::move(name)) {}

  Ints operator()(int64_t n, int64_t h, int64_t w, int64_t c) const {
    return name == "NCHW" ? Ints{n, c, h, w} : Ints{n, h, w, c};
  }

  std::string name;
};

AttrMap RandomPadding(Scene& s, const Layout& layout, int64_t most) {
  AttrMap attrs = {{"data_format", layout.name}, {"padding", s.Flip() ? "SAME" : "VALID"}};
  if (most == 0 || s.Flip()) return attrs;
  Ints paddings;
  for (const int64_t is_spatial : layout(0, 1, 1, 0)) {
    for (int side = 0; side < 2; ++side) paddings.push_back(is_spatial * s.Size(0, most));
  }
  attrs.Set("padding", "EXPLICIT");
  attrs.Set("explicit_paddings", paddings);
  return attrs;
}

void CheckConvolution(Scene& s, const std::string& op, bool is_depthwise) {
  const Layout layout(s);
  const int64_t groups = is_depthwise ? 1 : s.Size(1, 2);
  const int64_t depth = s.Size(1, 4);
  const Ints image = layout(s.Size(0, 3), s.Size(7, 10), s.Size(7, 10), depth * groups);
  const Ints filter = {s.Size(1, 3), s.Size(1, 3), depth, groups * s.Size(1, 3)};
  AttrMap attrs = RandomPadding(s, layout, 4);
  const int64_t stride = s.Size(1, 3);
  attrs.Set("strides", layout(1, stride, is_depthwise ? stride : s.Size(1, 3), 1));
  attrs.Set("dilations", layout(1, s.Size(1, 2), s.Size(1, 2), 1));
  const std::string x = s.X(TensorShape(image));
  const std::string w = s.X(TensorShape(filter));
  const std::string gradient = s.g.Op("Sin", {s.Check(op, {x, w}, attrs)});
  s.Check(op + "BackpropInput", {s.Vec(image), w, gradient}, attrs);
  s.Check(op + "BackpropFilter", {x, s.Vec(filter), gradient}, attrs);
}

const TwinCase kConvolutions(
    "Convolutions",
    [](Scene& s) {
      for (int i = 0; i < 3; ++i) {
        CheckConvolution(s, "Conv2D", false);
        CheckConvolution(s, "DepthwiseConv2dNative", true);
      }
    },
    TwinCase::kFloatOnly);

// With constant weights, each kind of window has a kernel of its own.
const TwinCase kPackedConvolutions(
    "PackedConvolutions",
    [](Scene& s) {
      for (int i = 0; i < 8; ++i) {
        const int64_t depth = s.Size(1, 9);
        const int64_t groups = i % 4 == 1 ? 2 : 1;
        const bool is_depthwise = i % 4 == 2;
        const int64_t most = i % 4 == 3 ? 1 : 3;
        const int64_t stride = s.Size(1, 2);
        AttrMap attrs = RandomPadding(s, Layout("NHWC"), 2);
        attrs.Set("strides", Ints{1, stride, stride, 1});
        attrs.Set("dilations", Ints{1, s.Size(1, 2), s.Size(1, 2), 1});
        const std::string x = s.X({s.Size(0, 3), s.Size(5, 9), s.Size(5, 9), depth * groups});
        const std::string w = s.Const(
            {s.Size(1, most), s.Size(1, most), depth, is_depthwise ? 1 : groups * s.Size(1, 9)});
        const std::string y =
            s.g.Op(is_depthwise ? "DepthwiseConv2dNative" : "Conv2D", {x, w}, attrs);
        s.Check(s.Flip() ? "Relu" : "Identity", {s.g.Op("AddV2", {y, s.Const({})})});
      }
    },
    TwinCase::kFloatOnly);

const TwinCase kNanThroughRelu(
    "NanThroughRelu",
    [](Scene& s) {
      const std::string x = s.g.Op("Sqrt", {s.X({1, 9, 9, 4}, -0.02, 1)});
      const AttrMap attrs = {{"strides", Ints{1, 1, 1, 1}}, {"padding", "SAME"}};
      s.Check("Relu", {s.g.Op("Conv2D", {x, s.Const({1, 1, 4, 8})}, attrs)});
      s.Check("Relu", {s.g.Op("Conv2D", {x, s.Const({3, 3, 4, 8})}, attrs)});
      s.Check("Relu", {s.g.Op("Conv2D", {x, s.Const({3, 3, 2, 8})}, attrs)});
      s.Check("Relu", {s.g.Op("DepthwiseConv2dNative", {x, s.Const({3, 3, 4, 1})}, attrs)});
    },
    TwinCase::kFloatOnly);

const TwinCase kFusedOps(
    "FusedOps",
    [](Scene& s) {
      const AttrMap attrs = {{"strides", Ints{1, 2, 2, 1}}, {"padding", "SAME"}};
      const std::string x = s.X({2, 8, 7, 3});
      for (const char* activation :
           {"Identity", "Relu", "Relu6", "LeakyRelu", "Elu", "Tanh", "Sigmoid"}) {
        std::string y = s.Flip()
                            ? s.g.Op("Conv2D", {x, s.Const({3, 3, 3, 6})}, attrs)
                            : s.g.Op("DepthwiseConv2dNative", {x, s.Const({3, 3, 3, 2})}, attrs);
        if (s.Flip()) y = s.g.Op("BiasAdd", {s.g.Op("Mul", {y, s.Const({6})}), s.Const({6})});
        if (s.Flip()) y = s.g.Op("AddV2", {y, s.X({2, 4, 4, 6})});
        s.Check(activation, {y});
      }
      s.Check("BiasAdd", {s.g.Op("BatchMatMulV2", {x, s.Const({3, 5})}), s.Const({5})});
      const std::string z =
          s.g.Op("MatMul", {s.X({5, 4}), s.Const({4, 4})}, {{"transpose_b", s.Flip()}});
      s.Check("Mul", {z, s.g.Op("Sigmoid", {z})});

      const std::string heads =
          s.g.Op("Einsum", {s.X({4, 2, 3}), s.Const({5, 4, 6})}, {{"equation", "cab,dce->abde"}});
      const std::string tail = s.g.Op("Erfc", {s.g.Op("Mul", {heads, s.Const({})})});
      s.Check("Mul", {heads, tail});

      const std::string dense = s.g.Op("MatMul", {s.X({5, 4}), s.Const({4, 3})});
      const std::string scaled =
          s.g.Op("Mul", {s.g.Op("Neg", {dense}), s.g.Const(Scalar(std::sqrt(0.5F)))});
      s.Check("Mul", {s.g.Op("Mul", {s.g.Const(Scalar(0.5F)), dense}), s.g.Op("Erfc", {scaled})});

      // The addend is broadcast, which no plan knows.
      const std::string row = s.g.Op("Reshape", {s.X({4}), s.Vec({1, 4})});
      const std::string rows = s.g.Op("Reshape", {s.X({6}), s.Vec({2, 3})});
      s.Check("Relu", {s.g.Op("Add", {s.g.Op("MatMul", {rows, s.Const({3, 4})}), row})});

      const std::string blocks = s.g.Const(Vector<int32>({2}));
      const std::string to_batch =
          s.g.Op("SpaceToBatchND", {s.X({2, 7, 3}), blocks, s.Table({1, 2}, {2, 3})});
      const std::string line = s.g.Op(
          "Conv2D", {s.g.Op("ExpandDims", {to_batch, s.g.Const(Scalar(1))}), s.Const({1, 3, 3, 2})},
          {{"strides", Ints{1, 1, 1, 1}}, {"padding", "VALID"}});
      s.Check("BatchToSpaceND", {s.g.Op("Squeeze", {line}, {{"squeeze_dims", Ints{1}}}), blocks,
                                 s.Table({1, 2}, {0, 1})});
    },
    TwinCase::kFloatOnly);

const TwinCase kPooling("Pooling", [](Scene& s) {
  const Layout layout(s);
  const Ints image = layout(s.Size(0, 2), s.Size(4, 9), s.Size(4, 9), s.Size(1, 4));
  const Ints window = layout(1, s.Size(2, 4), s.Size(2, 4), 1);
  const Ints strides = layout(1, s.Size(1, 4), s.Size(1, 4), 1);
  // Rounding makes ties, which must go the same way.
  const std::string x = s.g.Op("Round", {s.X(TensorShape(image))});
  const auto with_window = [&](AttrMap attrs) {
    attrs.Set("ksize", window);
    attrs.Set("strides", strides);
    return attrs;
  };
  const auto gradient_for = [&s](const std::string& y) { return s.g.Op("Cos", {y}); };

  AttrMap attrs = with_window(RandomPadding(s, layout, 1));
  std::string y = s.Check("MaxPool", {x}, attrs);
  s.Check("MaxPoolGrad", {x, y, gradient_for(y)}, attrs);

  attrs = RandomPadding(s, layout, 0);
  y = s.Check("MaxPoolV2", {x, s.Vec(window), s.Vec(strides)}, attrs);
  s.Check("MaxPoolGradV2", {x, y, gradient_for(y), s.Vec(window), s.Vec(strides)}, attrs);

  y = s.Check("AvgPool", {x}, with_window(attrs));
  s.Check("AvgPoolGrad", {s.Vec(image), gradient_for(y)}, with_window(attrs));

  const Ints across_channels = {1, 1, 1, 3};
  s.Check("MaxPool", {s.X({2, 2, 2, 6})},
          {{"ksize", across_channels}, {"strides", across_channels}, {"padding", "VALID"}});
});

const TwinCase kBatchNorm(
    "BatchNorm",
    [](Scene& s) {
      for (const std::string version : {"", "V2", "V3"}) {
        const Layout layout(s);
        const int64_t channels = s.Size(1, 5);
        const TensorShape shape(layout(s.Size(0, 3), s.Size(2, 6), s.Size(2, 6), channels));
        AttrMap attrs = {{"data_format", layout.name}, {"is_training", s.Flip()}};
        const AttrMap gradient_attrs = attrs;
        attrs.Set("exponential_avg_factor", s.Flip() ? 1.F : 0.25F);
        const std::string x = s.X(shape);
        const std::string scale = s.X({channels});
        const std::string y =
            s.Check("FusedBatchNorm" + version,
                    {x, scale, s.X({channels}), s.X({channels}), s.X({channels}, 0.5, 2)}, attrs);
        Names inputs = {s.X(shape), x, scale, y + ":3", y + ":4"};
        if (version == "V3") inputs.push_back(y + ":5");
        s.Check("FusedBatchNormGrad" + version, inputs, gradient_attrs);
      }
    },
    TwinCase::kFloatOnly);

const TwinCase kResizing(
    "Resizing",
    [](Scene& s) {
      const TensorShape shape = s.Shape(4, 1, 7);
      const std::string x = s.X(shape);
      const std::string size = s.Vec({s.Size(1, 12), s.Size(1, 12)});
      const AttrMap attrs = {{s.Flip() ? "align_corners" : "half_pixel_centers", s.Flip()}};
      s.Check("ResizeBilinearGrad", {s.Check("ResizeBilinear", {x, size}, attrs), x}, attrs);
      s.Check("ResizeNearestNeighborGrad",
              {s.Check("ResizeNearestNeighbor", {x, size}, attrs),
               s.Vec({shape.dim_size(1), shape.dim_size(2)})},
              attrs);
    },
    TwinCase::kFloatOnly);

}  // namespace
}  // namespace graphrun::test
