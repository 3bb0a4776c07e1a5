// The ops that choose a device, a batch or a variable.
#include "tests/support/test_control_flow.h"

namespace graphrun::test {
namespace {

TEST(DeviceIndexTest, IsThatOfTheCpuOrPastTheLast) {
  const auto among = [](const Names& names) {
    return RunOp("DeviceIndex", {}, {{"device_names", names}});
  };
  EXPECT_TENSOR(among({"GPU", "CPU"}), Scalar(1));
  EXPECT_TENSOR(among({"GPU", "TPU"}), Scalar(2));
}

TEST(BatchFunctionTest, CallsItsFunctionOnItsInputsAndWhatItCaptures) {
  const NameAttrList difference =
      TestFunction("difference", {DT_FLOAT, DT_FLOAT},
                   [](TestGraph& f, const Names& in) { return Names{f.Op("Sub", in)}; });
  const AttrMap attrs = {{"f", difference},
                         {"Tin", DataTypeVector{DT_FLOAT}},
                         {"Tcaptured", DataTypeVector{DT_FLOAT}},
                         {"Tout", DataTypeVector{DT_FLOAT}},
                         {"num_batch_threads", 1},
                         {"max_batch_size", 8},
                         {"batch_timeout_micros", 1'000'000}};
  EXPECT_TENSOR(RunOp("BatchFunction", {Vector<float>({5, 7}), Scalar(1.0F)}, attrs),
                Vector<float>({4, 6}));
}

TEST(RefSelectTest, GivesTheVariableItself) {
  TestGraph g;
  Names inputs = {g.Placeholder("index", TensorShape(), DT_INT32)};
  for (const char* name : {"a", "b"}) {
    inputs.push_back(g.Op("Assign", {g.Variable(name, TensorShape()), g.Const(Scalar(1.0F))}));
  }
  const std::string add = g.Op("AssignAdd", {g.Op("RefSelect", inputs), g.Const(Scalar(2.0F))});
  Session session(g.get());
  ASSERT_OK(session.Run({{"index", Scalar(1)}}, {add}).status());
  const std::vector<Tensor> values = ValueOf(session.Run({}, {"a", "b"}));
  EXPECT_TENSOR(values[0], Scalar(1.0F));
  EXPECT_TENSOR(values[1], Scalar(3.0F));
  EXPECT_ERROR(session.Run({{"index", Scalar(2)}}, {add}).status(), InvalidArgument, "the index");
}

}  // namespace
}  // namespace graphrun::test
