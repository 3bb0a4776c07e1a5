#include "runtime/passes/drop_self_assignments.h"

#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

// `assign` gives `v` what a function makes of its value.
class SelfAssignmentTest : public ::testing::Test {
 protected:
  void Build(const std::string& op_in_function) {
    for (const char* name : {"v", "w"}) {
      g.Add(name, "VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape()}});
    }
    g.Add("read", "ReadVariableOp", {"v"}, {{"dtype", DT_FLOAT}});
    g.Add("call", "PartitionedCall", {"read"},
          CallOf(TestFunction("f", {DT_FLOAT}, [&](TestGraph& body, const Names& arguments) {
            return Names{body.Op(op_in_function, {arguments[0]})};
          })));
    g.Add("assign", "AssignVariableOp", {"v", "call"});
  }

  bool KeepsAssignment(const std::string& target) {
    CallGraph call = g.Call({}, {g.Const(Scalar(0), {"^" + target})});
    EXPECT_OK(DropSelfAssignments(&call));
    return call.graph.NodeNamed(target)->op() == "AssignVariableOp";
  }

  TestGraph g;
};

TEST_F(SelfAssignmentTest, AVariablesOwnValueIsNotAssigned) {
  Build("Identity");
  EXPECT_FALSE(KeepsAssignment("assign"));
  EXPECT_ERROR(Session(g.get()).Run({}, {}, {"assign"}).status(), FailedPrecondition, "no value");
}

TEST_F(SelfAssignmentTest, AComputedValueIs) {
  Build("Neg");
  EXPECT_TRUE(KeepsAssignment("assign"));
}

TEST_F(SelfAssignmentTest, SoIsThatOfAnotherVariable) {
  Build("Identity");
  EXPECT_TRUE(KeepsAssignment(g.Op("AssignVariableOp", {"w", "call"})));
}

TEST_F(SelfAssignmentTest, SoIsOneThatUndoesAnotherWrite) {
  Build("Identity");
  const std::string write = g.Op("AssignAddVariableOp", {"v", g.Const(Scalar(1.0F)), "^read"});
  EXPECT_TRUE(KeepsAssignment(g.Op("AssignVariableOp", {"v", "call", "^" + write})));
}

}  // namespace
}  // namespace graphrun::test
