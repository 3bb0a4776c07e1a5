// A gradient that would have to flow through state is an error, and no other is.
#include "runtime/gradients/gradients.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

std::string ReadAfter(TestGraph& g, const std::string& handle, const std::string& node) {
  return g.Op("ReadVariableOp", {handle, "^" + node}, {{"dtype", DT_FLOAT}});
}

class AssignmentTest : public ::testing::Test {
 protected:
  Status Differentiate(const std::string& y, const Names& xs = {"x"}) const {
    return AddGradients(*g_.get(), {{y}, xs}).status();
  }

  TestGraph g_;
  const std::string x_ = g_.Placeholder("x", {});
  const std::string v_ =
      g_.Add("v", "VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape()}});
};

TEST_F(AssignmentTest, ReadingWhatFollowsAnXIsRefused) {
  const std::string store = g_.Add("store", "AssignVariableOp", {v_, g_.Op("Sin", {x_})});
  const std::string y = g_.Op("Mul", {x_, ReadAfter(g_, v_, store)});
  EXPECT_ERROR(Differentiate(y), Unimplemented, "node 'store' (AssignVariableOp) assigns");
  EXPECT_ERROR(Differentiate(y, {x_, v_}), Unimplemented, "through an assignment");
}

TEST_F(AssignmentTest, SoIsTheResultOfAnAssignmentToARef) {
  const std::string y = g_.Op("Mul", {x_, g_.Op("AssignAdd", {g_.Variable("ref", {}), x_})});
  EXPECT_ERROR(Differentiate(y), Unimplemented, "no gradient is registered for AssignAdd");
}

TEST_F(AssignmentTest, SoIsOneWithinAFunction) {
  const NameAttrList keep = TestFunction(
      "keep", {DT_RESOURCE, DT_FLOAT},
      [](TestGraph& g, const Names& in) -> Names { return {"^" + g.Op("AssignVariableOp", in)}; });
  const std::string call = g_.Op("StatefulPartitionedCall", {v_, x_}, CallOf(keep));
  EXPECT_ERROR(Differentiate(g_.Op("Mul", {x_, ReadAfter(g_, v_, call)})), Unimplemented,
               "through an assignment");
}

TEST_F(AssignmentTest, SoIsOneInAnEarlierIteration) {
  const DataTypeVector types = {DT_FLOAT, DT_RESOURCE};
  const NameAttrList cond = TestFunction("cond", types, [](TestGraph& g, const Names& in) -> Names {
    return {g.Op("Less", {in[0], g.Const(Scalar(9.F))})};
  });
  const NameAttrList body = TestFunction("body", types, [](TestGraph& g, const Names& in) -> Names {
    const std::string last = g.Op("ReadVariableOp", {in[1]}, {{"dtype", DT_FLOAT}});
    return {g.Op("Add", {in[0], last}), in[1],
            "^" + g.Op("AssignVariableOp", {in[1], in[0], "^" + last})};
  });
  EXPECT_ERROR(Differentiate(g_.Op("While", {x_, v_}, {{"cond", cond}, {"body", body}})),
               Unimplemented, "through an assignment");
}

TEST_F(AssignmentTest, AnEarlierReadAStoppedValueAndAVariableThatRescalesItselfAreNot) {
  const std::string before = g_.Op("ReadVariableOp", {v_}, {{"dtype", DT_FLOAT}});
  const std::string update = g_.Op("AssignVariableOp", {v_, x_, "^" + before});
  EXPECT_OK(Differentiate(g_.Op("Mul", {x_, before, "^" + update})));
  for (const std::string& value : {g_.Op("StopGradient", {x_}), g_.Op("Sqrt", {before})}) {
    const std::string read = ReadAfter(g_, v_, g_.Op("AssignVariableOp", {v_, value}));
    EXPECT_OK(Differentiate(g_.Op("Mul", {x_, read}), {x_, v_}));
  }
}

TEST_F(AssignmentTest, NorIsABatchNormalizationThatIsAppliedTwice) {
  const std::string ones = g_.Const(Vector<float>({1}));
  const std::string mean =
      g_.Add("mean", "VarHandleOp", {}, {{"dtype", DT_FLOAT}, {"shape", TensorShape({1})}});
  std::string image = g_.Placeholder("image", {2, 2, 2, 1});
  std::string last = image;
  for (int i = 0; i < 2; ++i) {
    image = g_.Op("FusedBatchNormV3", {image, ones, ones, ReadAfter(g_, mean, last), ones},
                  {{"exponential_avg_factor", 0.1F}});
    last = g_.Op("AssignVariableOp", {mean, image + ":1"});
  }
  EXPECT_OK(Differentiate(image, {"image"}));
}

}  // namespace
}  // namespace graphrun::test
