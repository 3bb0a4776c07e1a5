#include "runtime/core/parallel.h"
#include "tests/support/naive_array.h"
#include "tests/support/test_graph.h"
#include "tests/support/variable_op_test.h"

namespace graphrun::test {
namespace {

struct Combination {
  std::string name;
  std::vector<double> result;  // Of [12, 5, 8] at [0, 2, 0] with [2, 4, 3].
  bool has_nd_forms = true;
};

const Combination kCombinations[] = {
    {"Update", {3, 5, 4}},       {"Add", {17, 5, 12}},      {"Sub", {7, 5, 4}}, {"Min", {2, 5, 4}},
    {"Mul", {72, 5, 32}, false}, {"Div", {2, 5, 2}, false}, {"Max", {12, 5, 8}}};

TEST(ScatterOpsTest, EveryFormAppliesRepeatedIndicesInOrder) {
  for (const DataType dtype : {DT_FLOAT, DT_HALF, DT_DOUBLE, DT_INT64}) {
    const Tensor start = Numbers(dtype, {3}, {12, 5, 8});
    const Tensor updates = Numbers(dtype, {3}, {2, 4, 3});
    const Tensor rows = Vector({0, 2, 0});
    const Tensor tuples = rows.Reshaped({3, 1});
    for (const auto& [name, result, has_nd_forms] : kCombinations) {
      SCOPED_TRACE(name);
      const Tensor want = Numbers(dtype, {3}, result);
      for (const char* kind : {"Scatter", "ResourceScatter"}) {
        EXPECT_TENSOR(UpdateVariable(kind + name, {start, rows, updates}), want);
        if (!has_nd_forms) continue;
        EXPECT_TENSOR(UpdateVariable(StrCat(kind, "Nd", name), {start, tuples, updates}), want);
      }
      if (!has_nd_forms) continue;
      EXPECT_TENSOR(RunOp("TensorScatter" + name, {start, tuples, updates}), want);
    }
  }
}

TEST(ScatterOpsTest, AScalarFillsWholeRows) {
  EXPECT_TENSOR(UpdateVariable("ScatterUpdate", {Iota({2, 2}), Scalar(1), Scalar(9.0f)}),
                Values<float>({2, 2}, {0, 1, 9, 9}));
  EXPECT_TENSOR(UpdateVariable("ResourceScatterMul", {Iota({2, 2}), Vector({1}), Scalar(2.0f)}),
                Values<float>({2, 2}, {0, 1, 4, 6}));
}

TEST(ScatterOpsTest, MatchesNaiveGatherAndScatterOnAnyNumberOfThreads) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const ScopedThreadCount threads(1 + trial % 3);
    Dims sizes = RandomSizes(random, 1 + trial % 3, 1, 4);
    if (trial == 1) sizes = {9, 30000};
    const Tensor params = RandomTensor(random, TensorShape(sizes));
    const int64_t depth = trial == 1 ? 1 : RandomInt(random, 0, params.dims());
    const int64_t count = trial == 1 ? 8 : RandomInt(random, 0, 5);
    Dims tuples;
    for (int64_t i = 0; i < count * depth; ++i) {
      tuples.push_back(RandomInt(random, 0, sizes[i % depth] - 1));
    }
    const Tensor indices = IndexVector(tuples).Reshaped({count, depth});

    Dims gathered_sizes(sizes.begin() + depth, sizes.end());
    gathered_sizes.insert(gathered_sizes.begin(), count);
    Tensor sums = Tabulate(sizes, [](const Dims&) { return 0.0f; });
    const Tensor gathered = Tabulate(gathered_sizes, [&](const Dims& index) {
      Dims source(tuples.begin() + index[0] * depth, tuples.begin() + (index[0] + 1) * depth);
      source.insert(source.end(), index.begin() + 1, index.end());
      int64_t offset = 0;
      for (size_t axis = 0; axis < sizes.size(); ++axis)
        offset = offset * sizes[axis] + source[axis];
      sums.data<float>()[offset] += params.data<float>()[offset];
      return params.data<float>()[offset];
    });
    EXPECT_TENSOR(RunOp("GatherNd", {params, indices}), gathered, 0);
    EXPECT_TENSOR(RunOp("ScatterNd", {indices, gathered, IndexVector(sizes)}), sums, 0);
  }
}

TEST(ScatterOpsTest, AddsStringsAndBooleans) {
  const Tensor twice = Values({2, 1}, {0, 0});
  EXPECT_TENSOR(RunOp("ScatterNd", {twice, Vector<tstring>({"a", "b"}), Vector({2})}),
                Vector<tstring>({"ab", ""}));
  EXPECT_TENSOR(
      RunOp("ScatterNdNonAliasingAdd", {Vector({false, false}), twice, Vector({true, true})}),
      Vector({true, false}));
}

TEST(ScatterOpsTest, TensorFlowTakesAVectorOfNdIndicesAsRows) {
  EXPECT_TENSOR(
      UpdateVariable("ScatterNdUpdate", {Iota({3}), Vector({2, 0}), Vector({7.0f, 8.0f})}),
      Vector<float>({8, 1, 7}));
}

TEST(ScatterOpsTest, UpdatesMayAliasTheRefThatTheyChange) {
  TestGraph g;
  const std::string v = g.Op("Assign", {g.Variable("v", {3}), g.Const(Iota({3}))});
  g.Add("reversed", "ScatterUpdate", {v, g.Const(Vector({2, 1, 0})), g.Op("Identity", {v})});
  EXPECT_TENSOR(ValueOf(g.Run({}, {"reversed"}))[0], Vector<float>({2, 1, 0}));
}

TEST(ScatterOpsTest, ATensorOfHandlesIsNoVariable) {
  TestGraph g;
  const auto handle_of = [&](float value) {
    const std::string handle =
        g.Op("VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape()}});
    const std::string assign = g.Op("AssignVariableOp", {handle, g.Const(Scalar(value))});
    return g.Op("Reshape", {handle, g.Const(Vector({1})), "^" + assign});
  };
  const std::string replaced =
      g.Op("TensorScatterUpdate", {handle_of(1), g.Const(Values({1, 1}, {0})), handle_of(2)});
  const std::string read = g.Op("ReadVariableOp", {replaced}, {{"dtype", DT_FLOAT}});
  EXPECT_TENSOR(ValueOf(g.Run({}, {read}))[0], Scalar(2.F));
}

TEST(ScatterOpsTest, MayIgnoreBadIndices) {
  const AttrMap ignore = {{"bad_indices_policy", "IGNORE"}};
  const Tensor x = Vector<float>({5, 6});
  const Tensor indices = Values({3, 1}, {-1, 1, 2});
  EXPECT_TENSOR(RunOp("GatherNd", {x, indices}, ignore), Vector<float>({0, 6, 0}));
  EXPECT_TENSOR(RunOp("TensorScatterAdd", {x, indices, Iota({3})}, ignore), Vector<float>({5, 7}));
  EXPECT_ERROR(OpStatus("GatherNd", {x, indices}), InvalidArgument, "[-1], lies outside");
  EXPECT_ERROR(OpStatus("GatherNd", {x, indices}, {{"bad_indices_policy", "WRAP"}}),
               InvalidArgument, "found 'WRAP'");
}

TEST(ScatterOpsTest, RejectsBadInput) {
  const auto status = [](const char* op, const std::vector<Tensor>& inputs) {
    return UpdateVariables(op, inputs).status();
  };
  EXPECT_ERROR(status("ScatterAdd", {Iota({2}), Vector({2}), Iota({1})}), InvalidArgument,
               "= 2 is not in [0, 2)");
  EXPECT_ERROR(status("ResourceScatterAdd", {Iota({2, 3}), Vector({0}), Iota({1, 2})}),
               InvalidArgument, "updates must have shape [1,3]");
  EXPECT_ERROR(status("ScatterAdd", {Iota({}), Scalar(0), Iota({})}), InvalidArgument, "scalar");
  EXPECT_ERROR(status("ScatterDiv", {Vector({4}), Vector({0}), Vector({0})}), InvalidArgument,
               "division by zero");
  EXPECT_ERROR(OpStatus("GatherNd", {Iota({2}), Vector({0, 0})}), InvalidArgument, "too many");
  EXPECT_ERROR(OpStatus("ScatterNd", {Values({1, 1}, {0}), Iota({1}), Vector({0})}),
               InvalidArgument, "outside");
}

TEST(StridedSliceAssignTest, EveryFormWritesAndBroadcasts) {
  // x[:, 2::-2] = value
  const auto inputs = [](const Tensor& first, const Tensor& value) -> std::vector<Tensor> {
    return {first, Vector({0, 2}), Vector({2, 0}), Vector({1, -2}), value};
  };
  const AttrMap attrs = {{"end_mask", 2}};
  const Tensor row = Values<float>({1, 1, 2}, {8, 9});
  const Tensor want = Values<float>({2, 3}, {9, 1, 8, 9, 4, 8});
  EXPECT_TENSOR(RunOp("TensorStridedSliceUpdate", inputs(Iota({2, 3}), row), attrs), want);
  for (const char* op : {"StridedSliceAssign", "ResourceStridedSliceAssign"}) {
    EXPECT_TENSOR(UpdateVariable(op, inputs(Iota({2, 3}), row), attrs), want);
  }
  EXPECT_TENSOR(RunOp("StridedSliceGrad", inputs(Vector({2, 3}), Iota({2, 2})), attrs),
                Values<float>({2, 3}, {1, 0, 0, 3, 0, 2}));
  EXPECT_ERROR(OpStatus("TensorStridedSliceUpdate", inputs(Iota({2, 3}), Iota({3})), attrs),
               InvalidArgument, "does not broadcast");
  EXPECT_ERROR(OpStatus("StridedSliceGrad", inputs(Vector({2, 3}), Iota({2})), attrs),
               InvalidArgument, "dy must have shape [2,2]");
}

}  // namespace
}  // namespace graphrun::test
