// Where TensorFlow broke its own rules. testdata/graphs has the old forms that its CPU kernels ran.
#include "tests/compat/model_fixture.h"
#include "tests/support/test_graph.h"

namespace graphrun::compat {
namespace {

using OldSignatureTest = ModelTextTest;

TEST_F(OldSignatureTest, MaxPoolWithArgmaxKeepsItsDefaultType) {
  const std::string window =
      "attr { key: 'ksize' value { list { i: [1, 1, 2, 1] } } } "
      "attr { key: 'strides' value { list { i: [1, 1, 1, 1] } } } "
      "attr { key: 'padding' value { s: 'VALID' } }";
  Session session(std::make_shared<Graph>(ValueOf(test::ImportText(
      ConstText("x", "[1,1,2,1]", "float_val: [3, 5]") +
      WithFields(NodeText("y", "MaxPoolWithArgmax", {"x"}, ""), window) +
      WithFields(NodeText("dx", "MaxPoolGradWithArgmax", {"x", "y", "y:1"}, "Targmax=DT_INT64"),
                 window)))));
  const Tensor dx = ValueOf(session.Run({}, {"dx"})).front();
  EXPECT_EQ(StrJoin(dx.values<float>(), " "), "0 5");
}

TEST_F(OldSignatureTest, ADtypeThatWasOnceAllowedLoadsAndLacksOnlyAKernel) {
  const std::string x = PlaceholderText("x", "?", "DT_INT16");
  for (const auto& [op, inputs] :
       {std::pair("L2Loss", 1), {"EluGrad", 2}, {"SoftsignGrad", 2}, {"FusedBatchNormGrad", 5}}) {
    const std::string node = NodeText("y", op, std::vector<std::string>(inputs, "x"), "T=DT_INT16");
    EXPECT_EQ(KindsOf(Check(x + node)), "error missing-kernel") << op;
  }
}

TEST_F(OldSignatureTest, TensorListGetItemTakesAShapeOfEitherType) {
  const std::string list =
      ConstText("any", "[]", "int_val: -1", "DT_INT32") +
      ConstText("zero", "[]", "int_val: 0", "DT_INT32") +
      ConstText("one", "[]", "int_val: 1", "DT_INT32") +
      NodeText("list", "TensorListReserve", {"any", "one"},
               "element_dtype=DT_FLOAT shape_type=DT_INT32") +
      ConstText("narrow", "[1]", "int_val: 2", "DT_INT32") +
      ConstText("wide", "[1]", "int64_val: 3", "DT_INT64") +
      NodeText("old", "TensorListGetItem", {"list", "zero", "narrow"}, "element_dtype=DT_FLOAT") +
      NodeText("new", "TensorListGetItem", {"list", "zero", "wide"},
               "element_dtype=DT_FLOAT Tshape=DT_INT64");
  Session session(std::make_shared<Graph>(ValueOf(test::ImportText(list, {.strict = true}))));
  const std::vector<Tensor> items = ValueOf(session.Run({}, {"old", "new"}));
  EXPECT_EQ(StrJoin(items[0].values<float>(), " "), "0 0");
  EXPECT_EQ(StrJoin(items[1].values<float>(), " "), "0 0 0");
}

TEST_F(OldSignatureTest, AnOldListOpRunsInAFunction) {
  const std::string body =
      ConstText("shape", "[0]", "", "DT_INT32") +
      NodeText("empty", "EmptyTensorList", {"shape:output:0"},
               "element_dtype=DT_FLOAT shape_type=DT_INT32") +
      NodeText("list", "TensorListPushBack", {"empty:handle:0", "a"}, "element_dtype=DT_FLOAT") +
      NodeText("pop", "TensorListPopBack", {"list:output_handle:0", "^shape"},
               "element_dtype=DT_FLOAT");
  Session session(std::make_shared<Graph>(ValueOf(
      test::ImportText(ConstText("x", "[]", "float_val: 7") + NodeText("y", "F", {"x"}, "") +
                       LibraryText(body, "pop:tensor:0")))));
  EXPECT_EQ(ValueOf(session.Run({}, {"y"})).front().values<float>()[0], 7);
}

}  // namespace
}  // namespace graphrun::compat
