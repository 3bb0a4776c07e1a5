#include "runtime/model/freeze.h"

#include "runtime/graph/dependencies.h"
#include "runtime/graph/export.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

class Freezing : public ::testing::Test {
 protected:
  StatusOr<FrozenModel> TryFreeze(FreezeOptions options) {
    options.inits = inits;
    return Freeze(ValueOf(LoadModel(folder.Write("graph.pb", ValueOf(ExportGraph(*g.get()))))),
                  options);
  }

  // Leaves the result in `session`, loaded under the strict rules, as TensorFlow would.
  FrozenModel FreezeTo(const std::string& output, const Names& inputs = {}) {
    FrozenModel frozen = ValueOf(TryFreeze({.outputs = {output}, .inputs = inputs}));
    graph = std::make_shared<Graph>(ValueOf(ImportText(frozen.graph_def, {.strict = true})));
    session.emplace(graph);
    return frozen;
  }

  Tensor Fetch(const std::string& name, const Feeds& feeds = {}) {
    return ValueOf(session->Run(feeds, {name}))[0];
  }

  bool HasStatefulNodes() const {
    return std::ranges::any_of(WithFunctionBodies(graph->nodes()), [](const Node* node) {
      return !node->runs_functions() && node->info()->registration->def.is_stateful;
    });
  }

  std::string RefVariable(const std::string& name, const Tensor& value) {
    inits.push_back(g.Op("Assign", {g.Variable(name, value.shape()), g.Const(value)}));
    return name;
  }

  std::string ResourceVariable(const std::string& name, const Tensor& value) {
    g.Add(name, "VarHandleOp", {}, {{"dtype", value.dtype()}, {"shape", value.shape()}});
    inits.push_back(g.Op("AssignVariableOp", {name, g.Const(value)}));
    return name;
  }

  ScratchFolder folder;
  TestGraph g;
  Names inits;
  std::shared_ptr<Graph> graph;
  std::optional<Session> session;
};

std::string Read(TestGraph& g, const std::string& handle, const Names& control_inputs = {}) {
  Names inputs = control_inputs;
  inputs.insert(inputs.begin(), handle);
  return g.Op("ReadVariableOp", inputs, {{"dtype", DT_FLOAT}});
}

TEST_F(Freezing, MakesConstantsOfVariablesThatAreOnlyRead) {
  const std::string ref = RefVariable("ref", Scalar(2.F));
  const std::string rows = ResourceVariable("rows", Iota({3, 2}));
  const std::string row = g.Op("ResourceGather", {rows, g.Const(Scalar(2))}, {{"dtype", DT_FLOAT}});
  const std::string taken = g.Op("RefSwitch", {ref, g.Const(Scalar(true))}) + ":1";
  const std::string sizes = g.Op("Cast", {g.Op("VariableShape", {rows})}, {{"DstT", DT_FLOAT}});
  const std::string y =
      g.Add("y", "Add", {g.Op("Mul", {row, taken}), sizes}, {{"_class", Names{"loc:@gone"}}});
  EXPECT_EQ(FreezeTo(y).constants, 2);
  EXPECT_FALSE(HasStatefulNodes());
  EXPECT_TENSOR(Fetch(y), Vector<float>({11, 12}));
}

TEST_F(Freezing, FollowsHandlesIntoCallsBranchesAndLoops) {
  const DataTypeVector types = {DT_FLOAT, DT_RESOURCE};
  const auto with_variable = [&types](const std::string& op) {
    return TestFunction(op + "_variable", types, [&op](TestGraph& f, const Names& in) -> Names {
      return {f.Op(op, {in[0], Read(f, in[1])})};
    });
  };
  const NameAttrList is_small =
      TestFunction("is_small", types, [](TestGraph& f, const Names& in) -> Names {
        return {f.Op("Less", {in[0], f.Const(Scalar(20.F))})};
      });
  const NameAttrList step =
      TestFunction("step", types, [&](TestGraph& f, const Names& in) -> Names {
        const AttrMap attrs = {{"then_branch", with_variable("Mul")},
                               {"else_branch", with_variable("Add")},
                               {"Tout", DataTypeVector{DT_FLOAT}}};
        return {f.Op("If", {in[0], in[0], in[1]}, attrs), f.Op("Identity", {in[1]})};
      });
  const std::string loop =
      g.Op("While", {g.Placeholder("x", {}), ResourceVariable("v", Scalar(3.F))},
           {{"cond", is_small}, {"body", step}});
  const std::string y =
      g.Op("StatefulPartitionedCall", {loop, loop + ":1"}, CallOf(with_variable("Sub")));
  FreezeTo(y);
  EXPECT_FALSE(HasStatefulNodes());
  EXPECT_TENSOR(Fetch(y, {{"x", Scalar(0.F)}}), Scalar(24.F));
}

TEST_F(Freezing, FollowsHandlesAroundV1Loops) {
  TestLoop loop(&g, "loop", {g.Const(Scalar(1.F)), ResourceVariable("v", Scalar(3.F))});
  loop.While(g.Op("Less", {loop.Head(0), loop.Const(Scalar(20.F))}));
  const std::string y =
      loop.End({g.Op("Mul", {loop.Value(0), Read(g, loop.Value(1))}), loop.Value(1)})[0];
  FreezeTo(y);
  EXPECT_FALSE(HasStatefulNodes());
  EXPECT_TENSOR(Fetch(y), Scalar(27.F));
}

TEST_F(Freezing, VariablesThatAreWrittenStartFromTheirValues) {
  const std::string one = g.Const(Scalar(1.F));
  const std::string ref_count = g.Op("AssignAdd", {RefVariable("ref", Scalar(10.F)), one});
  const std::string handle = ResourceVariable("resource", Scalar(100.F));
  const std::string y =
      g.Op("Add", {ref_count, Read(g, handle, {"^" + g.Op("AssignAddVariableOp", {handle, one})})});
  EXPECT_EQ(FreezeTo(y).state, Names({"ref", "resource"}));
  EXPECT_TENSOR(Fetch(y), Scalar(112.F));
  EXPECT_TENSOR(Fetch(y), Scalar(114.F));
}

TEST_F(Freezing, TablesFillThemselves) {
  for (const std::string version : {"", "V2"}) {
    const std::string table =
        g.Op("HashTable" + version, {}, {{"key_dtype", DT_STRING}, {"value_dtype", DT_INT64}});
    inits = {g.Op("InitializeTable" + version,
                  {table, g.Const(Vector<tstring>({"a", "b"})), g.Const(Vector<int64>({1, 2}))})};
    const std::string y =
        g.Op("LookupTableFind" + version,
             {table, g.Const(Vector<tstring>({"b", "c"})), g.Const(Scalar<int64>(-1))});
    FreezeTo(y);
    for (int run = 0; run < 2; ++run) EXPECT_TENSOR(Fetch(y), Vector<int64>({2, -1}));
  }
}

TEST_F(Freezing, AFrozenModelFreezesAgainWithOneCopyOfItsState) {
  const Tensor ones = Numbers(DT_FLOAT, {4096}, std::vector<double>(4096, 1));
  const std::string y = g.Op("AssignAdd", {RefVariable("v", ones), "v"});
  const std::string once = FreezeTo(y).graph_def;
  const std::string twice =
      ValueOf(Freeze(ValueOf(LoadModel(folder.Write("once.pb", once))), {{y}})).graph_def;
  EXPECT_LT(twice.size(), once.size() + ones.TotalBytes() / 2);
  session.emplace(std::make_shared<Graph>(ValueOf(ImportText(twice))));
  EXPECT_TENSOR(Fetch(y), Numbers(DT_FLOAT, {4096}, std::vector<double>(4096, 2)));
}

TEST_F(Freezing, CutsAtItsInputs) {
  const std::string parts = g.Add("parts", "Unpack", {g.Placeholder("x", {2})}, {{"num", 2}});
  const std::string y = g.Op("Sub", {parts, parts + ":1"});
  const FrozenModel frozen = FreezeTo(y, {parts, parts + ":1", g.Placeholder("unused", {})});
  EXPECT_EQ(frozen.inputs, Names({"parts:0", "parts/output_1:0", "unused:0"}));
  EXPECT_EQ(graph->NodeNamed("x"), nullptr);
  EXPECT_TENSOR(
      Fetch(y, {{"parts", Scalar(5.F)}, {"parts/output_1", Scalar(3.F)}, {"unused", Scalar(0.F)}}),
      Scalar(2.F));
}

TEST_F(Freezing, NeedsAValueForEachVariable) {
  EXPECT_ERROR(TryFreeze({.outputs = {g.Variable("v", {})}}).status(), FailedPrecondition,
               "variable 'v' has no value");
}

}  // namespace
}  // namespace graphrun::test
