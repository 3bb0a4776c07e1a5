#include "runtime/inspect/layers/layer_tree.h"

#include <gtest/gtest.h>

#include <cmath>

#include "runtime/inspect/layers/trace_data_flow.h"
#include "tests/support/op_test.h"
#include "tests/support/test_control_flow.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

class LayerTreeTest : public ::testing::Test {
 protected:
  LayerTree TreeOf(const std::string& output, const GivenInputShapes& given = {}) const {
    const Graph& graph = *g_.get();
    const GraphView view = ValueOf(GraphView::Of(graph));
    const ModelSummary summary{.graph =
                                   SummarizeGraph(view, {{ValueOf(graph.FindTensor(output))}})};
    return GroupIntoLayers(ValueOf(TraceDataFlow(graph, summary, given)));
  }

  double FlopsOfOp(const std::string& op, const std::vector<PartialTensorShape>& shapes,
                   const AttrMap& attrs = {}) {
    Names inputs;
    for (const PartialTensorShape& shape : shapes) {
      inputs.push_back(g_.Placeholder(StrCat("x", g_.get()->num_nodes()), shape));
    }
    return TreeOf(g_.Op(op, inputs, attrs)).root.flops;
  }

  // Of 4 units, with 20 parameters and 32 FLOPs for each example.
  std::string Dense(const std::string& scope, const std::string& x) {
    const std::string product = g_.Add(scope + "/MatMul", "MatMul", {x, g_.Const(Iota({4, 4}))});
    return g_.Add(scope + "/BiasAdd", "BiasAdd", {product, g_.Const(Iota({4}))});
  }

  // "x block{a b} y", down to the layers.
  static std::string Outline(const ModelPart& group) {
    std::vector<std::string> words;
    for (const ModelPart& part : group.parts) {
      const bool is_closed = part.is_layer || part.parts.empty();
      words.push_back(is_closed ? part.label : StrCat(part.label, "{", Outline(part), "}"));
    }
    return StrJoin(words, " ");
  }

  TestGraph g_;
};

TEST_F(LayerTreeTest, CountsTwoFlopsForEachMultiplyAdd) {
  EXPECT_EQ(FlopsOfOp("MatMul", {{3, 2}, {3, 5}}, {{"transpose_a", true}}), 2 * 2 * 3 * 5);
  EXPECT_EQ(FlopsOfOp("BatchMatMulV2", {{7, 1, 2, 3}, {4, 3, 5}}), 2 * 7 * 4 * 2 * 3 * 5);
  EXPECT_EQ(FlopsOfOp("Einsum", {{2, 3, 4, 5}, {4, 5, 6}}, {{"equation", "abcd,cde->abe"}}),
            2 * 2 * 3 * 4 * 5 * 6);
  EXPECT_EQ(FlopsOfOp("Relu", {{2, 3}}), 0);

  AttrMap window = {{"strides", Ints{1, 2, 2, 1}}, {"padding", "SAME"}};
  EXPECT_EQ(FlopsOfOp("Conv2D", {{2, 8, 8, 6}, {3, 3, 6, 4}}, window), 2 * 2 * 4 * 4 * 9 * 6 * 4);
  EXPECT_EQ(FlopsOfOp("Conv2D", {{1, 8, 8, 6}, {3, 3, 3, 4}}, window), 2 * 4 * 4 * 9 * 3 * 4);
  EXPECT_EQ(FlopsOfOp("DepthwiseConv2dNative", {{1, 8, 8, 6}, {3, 3, 6, 2}}, window),
            2 * 4 * 4 * 9 * 6 * 2);
  const std::string transposed =
      g_.Op("Conv2DBackpropInput",
            {g_.Const(Vector({1, 8, 8, 6})), g_.Const(Iota({3, 3, 6, 4})),
             g_.Placeholder("t", {1, 4, 4, 4})},
            window);
  EXPECT_EQ(TreeOf(transposed).root.flops, 2 * 4 * 4 * 9 * 6 * 4);
  window.Set("strides", Ints{1, 1, 2, 2});
  window.Set("data_format", "NCHW");
  EXPECT_EQ(FlopsOfOp("Conv2D", {{1, 6, 8, 8}, {3, 3, 6, 5}}, window), 2 * 4 * 4 * 9 * 6 * 5);
}

TEST_F(LayerTreeTest, AnOpenBatchIsOneAndOtherSizesMustBeGiven) {
  const std::string x = g_.Placeholder("x", {-1, -1, 4});
  const std::string y = g_.Op("BatchMatMulV2", {x, g_.Const(Iota({4, 3}))});
  EXPECT_TRUE(std::isnan(TreeOf(y).root.flops));
  EXPECT_EQ(TreeOf(y, {{ValueOf(g_.get()->FindTensor(x)), {2, 5, 4}}}).root.flops,
            2 * 2 * 5 * 4 * 3);
  EXPECT_EQ(TreeOf(Dense("dense", g_.Placeholder("rows", {-1, 4}))).root.flops, 32);
}

TEST_F(LayerTreeTest, AWeightBelongsToItsFirstReader) {
  const std::string shared =
      g_.Op("Transpose", {g_.Variable("w", {4, 4}), g_.Const(Vector({1, 0}))});
  const std::string hidden = g_.Add("a/MatMul", "MatMul", {g_.Placeholder("x", {1, 4}), shared});
  const LayerTree tree = TreeOf(g_.Add("b/MatMul", "MatMul", {hidden, shared}));
  const std::vector<const ModelPart*> layers = LayersOf(tree.root);
  ASSERT_EQ(layers.size(), 2);
  EXPECT_EQ(layers[0]->parameters, 16);
  EXPECT_EQ(layers[1]->parameters, 0);
  EXPECT_EQ(Outline(tree.root), "x:0 a b b/MatMul:0");
}

TEST_F(LayerTreeTest, LayersNamedAlikeFormBlocksAndBlocksBuiltAlikeARepeat) {
  std::string x = g_.Placeholder("x", {1, 4});
  for (int i = 1; i <= 3; ++i) {
    const std::string block = StrCat("net/res", i);
    x = g_.Add(block + "_sum/Add", "Add", {x, Dense(block + "_dense", x)});
  }
  const LayerTree tree = TreeOf(g_.Add("y", "Identity", {Dense("net/head", x)}));
  EXPECT_EQ(Outline(tree.root),
            "x:0 net{res1 to res3{res1{res1_dense res1_sum} "
            "res2 to res3{res2{res2_dense res2_sum} res3{res3_dense res3_sum}}} head} y:0");
  EXPECT_EQ(tree.root.parameters, 4 * 20);
  EXPECT_EQ(tree.root.flops, 4 * 32);
}

TEST_F(LayerTreeTest, LayersSideBySideOrInterleavedAreNotGrouped) {
  const std::string x = g_.Placeholder("x", {1, 4});
  const std::string sum = g_.Add("y", "AddN", {Dense("q", x), Dense("k", x), Dense("v", x)});
  EXPECT_EQ(Outline(TreeOf(sum).root), "x:0 q k v y y:0");
  const std::string between = g_.Add("relu", "Relu", {Dense("conv2d_first", x)});
  EXPECT_EQ(Outline(TreeOf(g_.Add("z", "Identity", {Dense("conv2d_last", between)})).root),
            "x:0 conv2d_first relu conv2d_last z:0");
}

TEST_F(LayerTreeTest, AFunctionCountsAtEachCallAndALoopForEachIteration) {
  const NameAttrList square = TestFunction("square", {DT_FLOAT}, [](TestGraph& f, const Names& a) {
    return Names{f.Add("relu", "Relu", {f.Add("product", "MatMul", {a[0], a[0]})})};
  });
  const std::string x = g_.Placeholder("x", {3, 3});
  const std::string once = g_.Add("first", "PartitionedCall", {x}, CallOf(square));
  const LayerTree calls = TreeOf(g_.Add("second", "PartitionedCall", {once}, CallOf(square)));
  EXPECT_EQ(Outline(calls.root), "x:0 first{product relu} second{product relu} second:0");
  EXPECT_EQ(calls.root.parts[1].function, "square");
  EXPECT_EQ(calls.root.flops, 2 * 54);

  const DataTypeVector types = {DT_INT32, DT_INT32, DT_FLOAT};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& a) {
    return Names{f.Op("Less", {a[0], a[1]})};
  });
  const NameAttrList body = TestFunction("body", types, [&](TestGraph& f, const Names& a) {
    return Names{f.Op("Add", {a[0], f.Const(Scalar(1))}), a[1],
                 f.Op("PartitionedCall", {a[2]}, CallOf(square))};
  });
  const auto loop_until = [&](const std::string& limit) {
    return TreeOf(
        g_.Op("While", {g_.Const(Scalar(2)), limit, x}, {{"cond", cond}, {"body", body}}) + ":2");
  };
  const LayerTree counted = loop_until(g_.Const(Scalar(7)));
  EXPECT_EQ(counted.root.flops, 5 * 54);
  EXPECT_FALSE(counted.flow.has_open_loop);
  const LayerTree open = loop_until(g_.Placeholder("limit", TensorShape(), DT_INT32));
  EXPECT_EQ(open.root.flops, 54);
  EXPECT_TRUE(open.flow.has_open_loop);
}

TEST_F(LayerTreeTest, SoDoesAV1Loop) {
  TestLoop loop(&g_, "loop", {g_.Const(Scalar(0)), g_.Placeholder("x", {3, 3})});
  loop.While(g_.Op("Less", {loop.Head(0), loop.Const(Scalar(4))}));
  const Names last = loop.End({g_.Op("Add", {loop.Value(0), loop.Const(Scalar(1))}),
                               g_.Op("MatMul", {loop.Value(1), loop.Value(1)})});
  const LayerTree tree = TreeOf(last[1]);
  EXPECT_EQ(tree.root.flops, 4 * 54);
  EXPECT_FALSE(tree.flow.has_open_loop);
}

TEST_F(LayerTreeTest, ListsHoldWhatIsPutIn) {
  const std::string open = g_.Const(Vector({-1, 4}));
  const AttrMap floats = {{"element_dtype", DT_FLOAT}};
  const DataTypeVector types = {DT_INT32, DT_VARIANT, DT_VARIANT};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& f, const Names& a) {
    return Names{f.Op("Less", {a[0], f.Const(Scalar(6))})};
  });
  const NameAttrList body = TestFunction("body", types, [&](TestGraph& f, const Names& a) {
    const std::string row =
        f.Op("TensorListGetItem", {a[1], a[0], f.Const(Vector({-1, 4}))}, floats);
    const std::string product = f.Op("MatMul", {row, f.Const(Iota({4, 4}))});
    return Names{f.Op("Add", {a[0], f.Const(Scalar(1))}), a[1],
                 f.Op("TensorListSetItem", {a[2], a[0], product})};
  });
  g_.Add(
      "loop", "While",
      {g_.Const(Scalar(0)), g_.Op("TensorListFromTensor", {g_.Placeholder("x", {6, 2, 4}), open}),
       g_.Op("TensorListReserve", {open, g_.Const(Scalar(6))}, floats)},
      {{"cond", cond}, {"body", body}});
  const LayerTree tree = TreeOf(g_.Op("TensorListStack", {"loop:2", open}, floats));
  EXPECT_EQ(tree.root.flops, 6 * 2 * 32);
  EXPECT_EQ(ResultOf(tree.root, tree.flow).shape.DebugString(), "[6,2,4]");
}

TEST_F(LayerTreeTest, ALongListIsCutIntoSequences) {
  std::string x = g_.Placeholder("x", {1});
  for (int i = 0; i < 1000; ++i) x = g_.Add(StrCat("n", i), "Relu", {x});
  const LayerTree tree = TreeOf(x);
  ASSERT_EQ(tree.root.parts.size(), 12);
  EXPECT_EQ(tree.root.parts[2].label, "n100 to n199");
  EXPECT_EQ(tree.root.op_count, 1002);
}

}  // namespace
}  // namespace graphrun::test
