// No resource can come to hold its own handle.
#include <functional>

#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

// A kind of resource that holds variants.
struct Kind {
  const char* name;
  std::function<std::string(TestGraph&, const std::string& shared_name)> create;
  std::function<std::string(TestGraph&, const std::string& handle, const std::string& value)> put;
};

std::string NewVariable(TestGraph& g, const std::string& name) {
  return g.Op("VarHandleOp", {},
              {{"dtype", DT_VARIANT}, {"shape", PartialTensorShape()}, {"shared_name", name}});
}

std::string NewArray(TestGraph& g, const std::string& /*name*/) {
  return g.Op("TensorArrayV3", {g.Const(Scalar(1))}, {{"dtype", DT_VARIANT}});
}

std::string Write(TestGraph& g, const std::string& array, const std::string& value) {
  return g.Op("TensorArrayWriteV3", {array, g.Const(Scalar(0)), value, g.Const(Scalar(0.F))});
}

std::string NewTable(TestGraph& g, const std::string& name) {
  return g.Op("MutableHashTableV2", {},
              {{"key_dtype", DT_INT64}, {"value_dtype", DT_VARIANT}, {"shared_name", name}});
}

std::string InVector(TestGraph& g, const std::string& value) {
  return g.Op("ExpandDims", {value, g.Const(Scalar(0))});
}

const Kind kKinds[] = {
    {"Variable", NewVariable,
     [](TestGraph& g, const auto& handle, const auto& value) {
       return g.Op("AssignVariableOp", {handle, value});
     }},
    {"ScatteredVariable", NewVariable,
     [](TestGraph& g, const auto& handle, const auto& value) {
       const std::string filled =
           g.Op("AssignVariableOp", {handle, InVector(g, g.Op("OptionalNone", {}))});
       return g.Op("ResourceScatterUpdate", {handle, g.Const(Scalar(0)), value, "^" + filled});
     }},
    {"TensorArray", NewArray, Write},
    {"GradientArray", NewArray,
     [](TestGraph& g, const auto& handle, const auto& value) {
       return Write(g, g.Op("TensorArrayGradV3", {handle, g.Const(Scalar(0.F))}, {{"source", "s"}}),
                    value);
     }},
    {"Stack",
     [](TestGraph& g, const auto& /*name*/) {
       return g.Op("StackV2", {g.Const(Scalar(-1))}, {{"elem_type", DT_VARIANT}});
     },
     [](TestGraph& g, const auto& handle, const auto& value) {
       return g.Op("StackPushV2", {handle, value});
     }},
    {"Queue",
     [](TestGraph& g, const auto& name) {
       return g.Op("FIFOQueueV2", {},
                   {{"component_types", DataTypeVector{DT_VARIANT}}, {"shared_name", name}});
     },
     [](TestGraph& g, const auto& handle, const auto& value) {
       return g.Op("QueueEnqueueV2", {handle, value});
     }},
    {"Table", NewTable,
     [](TestGraph& g, const auto& handle, const auto& value) {
       return g.Op("LookupTableInsertV2", {handle, g.Const(Scalar<int64>(1)), value});
     }},
    {"ImportedTable", NewTable, [](TestGraph& g, const auto& handle, const auto& value) {
       return g.Op("LookupTableImportV2",
                   {handle, g.Const(Vector<int64>({1})), InVector(g, value)});
     }}};

class Holders : public ::testing::TestWithParam<Kind> {
 protected:
  // Each of `count` resources is given the handle of the next, and the last that of `last_holds`.
  Status Link(int count, int last_holds) {
    Names handles;
    for (int i = 0; i <= count; ++i) handles.push_back(GetParam().create(g, StrCat("r", i)));
    std::string done = g.Op("NoOp", {});
    for (int i = 0; i < count; ++i) {
      const std::string held = handles[i + 1 < count ? i + 1 : last_holds];
      done = GetParam().put(g, handles[i], g.Op("OptionalFromValue", {held, "^" + done}));
    }
    return Session(g.get()).Run({}, {}, {done}).status();
  }

  TestGraph g;
};

INSTANTIATE_TEST_SUITE_P(All, Holders, ::testing::ValuesIn(kKinds),
                         [](const auto& test) { return test.param.name; });

TEST_P(Holders, RefuseTheirOwnHandle) {
  EXPECT_ERROR(Link(1, 0), InvalidArgument, "could then never be freed");
}

TEST_P(Holders, RefuseToCloseACircle) {
  EXPECT_ERROR(Link(3, 0), InvalidArgument, "could then never be freed");
}

TEST_P(Holders, MayFormAChain) { EXPECT_OK(Link(3, 3)); }

TEST(HolderTest, MayHoldOneThatNoLongerHoldsIt) {
  TestGraph g;
  const std::string a = NewVariable(g, "a");
  const std::string b = NewVariable(g, "b");
  const Names steps = {g.Op("AssignVariableOp", {a, g.Op("OptionalFromValue", {b})}),
                       g.Op("AssignVariableOp", {a, g.Op("OptionalNone", {})}),
                       g.Op("AssignVariableOp", {b, g.Op("OptionalFromValue", {a})})};
  Session session(g.get());
  for (const std::string& step : steps) EXPECT_OK(session.Run({}, {}, {step}).status());
}

}  // namespace
}  // namespace graphrun::test
