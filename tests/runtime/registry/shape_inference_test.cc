#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/shape_inference_testutil.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

using shape_inference::DimensionHandle;
using shape_inference::InferenceContext;
using shape_inference::ShapeHandle;

// An op with this many int32 inputs and this shape function, for the running test alone.
ShapeInferenceTestOp OpWith(int inputs, OpShapeInferenceFn shape_fn) {
  static int count = 0;
  OpDefBuilder builder(StrCat("TestShape", count++));
  for (int i = 0; i < inputs; ++i) builder.Input(StrCat("in", i, ": int32"));
  RegisterOp(builder.Output("out: float").SetShapeFn(std::move(shape_fn)));
  return ShapeInferenceTestOp(builder.name());
}

// Applies `operation` to the sizes of two vectors.
ShapeInferenceTestOp Arithmetic(Status (InferenceContext::*operation)(
    DimensionHandle, shape_inference::DimensionOrConstant, DimensionHandle*)) {
  return OpWith(2, [operation](InferenceContext* c) {
    DimensionHandle size;
    TF_RETURN_IF_ERROR((c->*operation)(c->Dim(c->input(0), 0), c->Dim(c->input(1), 0), &size));
    c->set_output(0, c->Vector(size));
    return OkStatus();
  });
}

TEST(InferenceContext, MergesIntoADefaultConstructedHandle) {
  const auto op = OpWith(2, [](InferenceContext* c) {
    ShapeHandle input;
    ShapeHandle output;
    for (int i = 0; i < c->num_inputs(); ++i) {
      TF_RETURN_IF_ERROR(c->WithRank(c->input(i), 2, &input));
      TF_RETURN_IF_ERROR(c->Merge(output, input, &output));
    }
    c->set_output(0, output);
    return Status::OK();
  });
  INFER_OK(op, "?;?", "[?,?]");
  INFER_OK(op, "[2,?];[?,3]", "[d0_0,d1_1]");
  INFER_OK(op, "[?,?];[2,3]", "in1");
  INFER_ERROR("expected rank 2, found shape [1]", op, "[1];?");
  INFER_ERROR("shapes must be equal, found [2,3] and [2,4]", op, "[2,3];[2,4]");
}

TEST(InferenceContext, BuildsAndChecksDimensions) {
  const auto op = OpWith(1, [](InferenceContext* c) {
    DimensionHandle last;
    TF_RETURN_IF_ERROR(c->WithValue(c->Dim(c->input(0), -1), 4, &last));
    c->set_output(0, c->Matrix(c->Dim(c->input(0), 0), last));
    return OkStatus();
  });
  INFER_OK(op, "?", "[?,4]");
  INFER_OK(op, "[?,1,?]", "[d0_0,4]");
  INFER_ERROR("expected a dimension of 4, found 5", op, "[5]");
  INFER_ERROR("read dimension -1 of shape []", op, "[]");
}

TEST(InferenceContext, DoesArithmeticOnUnknowns) {
  const auto add = Arithmetic(&InferenceContext::Add);
  INFER_OK(add, "[2];[3]", "[5]");
  INFER_OK(add, "[?];[0]", "[d0_0]");
  INFER_OK(add, "[?];[3]", "[?]");
  INFER_ERROR("not a valid size", add, "[9223372036854775807];[1]");
  const auto multiply = Arithmetic(&InferenceContext::Multiply);
  INFER_OK(multiply, "[2];[3]", "[6]");
  INFER_OK(multiply, "[1];[?]", "[d1_0]");
  INFER_OK(multiply, "[?];[0]", "[0]");
  INFER_ERROR("not a valid size", multiply, "[4294967296];[4294967296]");
  INFER_ERROR("2 - 3", Arithmetic(&InferenceContext::Subtract), "[2];[3]");
  INFER_OK(Arithmetic(&InferenceContext::Min), "[?];[0]", "[0]");
  INFER_OK(Arithmetic(&InferenceContext::Max), "[2];[3]", "[d1_0]");
  const auto halve = OpWith(1, [](InferenceContext* c) {
    DimensionHandle size;
    TF_RETURN_IF_ERROR(c->Divide(c->NumElements(c->input(0)), 2, /*evenly_divisible=*/true, &size));
    c->set_output(0, c->Vector(size));
    return OkStatus();
  });
  INFER_OK(halve, "[3,4]", "[6]");
  INFER_OK(halve, "[?,4]", "[?]");
  INFER_ERROR("9 is not divisible by 2", halve, "[3,3]");
}

TEST(InferenceContext, CutsAndJoinsShapes) {
  const auto op = OpWith(2, [](InferenceContext* c) {
    ShapeHandle shape;
    ShapeHandle prefix;
    TF_RETURN_IF_ERROR(c->MergePrefix(c->input(0), c->input(1), &shape, &prefix));
    TF_RETURN_IF_ERROR(c->Subshape(shape, 1, -1, &shape));
    TF_RETURN_IF_ERROR(c->Concatenate(shape, prefix, &shape));
    TF_RETURN_IF_ERROR(c->ReplaceDim(shape, -1, c->MakeDim(9), &shape));
    c->set_output(0, shape);
    return OkStatus();
  });
  INFER_OK(op, "[1,?,3,4];[?,2]", "[d1_1,d0_2,d0_0,9]");
  INFER_OK(op, "?;[1]", "?");
  INFER_ERROR("at least 2", op, "[1];[1,2]");
}

TEST(InferenceContext, ReadsShapeTensors) {
  auto op = OpWith(1, shape_inference::RandomShape);
  INFER_OK(op, "?", "?");
  INFER_OK(op, "[2]", "[?,?]");
  const Tensor partly_known = Vector<int32>({3, -1});
  op.input_tensors = {&partly_known};
  INFER_OK(op, "[2]", "[3,?]");
  const Tensor negative = Vector<int32>({-2});
  op.input_tensors = {&negative};
  INFER_ERROR("negative size", op, "[1]");
}

TEST(CommonShapeFns, Broadcast) {
  const auto op = OpWith(2, shape_inference::BroadcastBinaryOpShapeFn);
  INFER_OK(op, "[?,1,3];[?,1]", "[d0_0,d1_0,d0_2]");
  INFER_OK(op, "[?,?];[4,?]", "[d1_0,?]");
  INFER_OK(op, "[];?", "?");
  INFER_ERROR("shapes [2,3] and [2] do not broadcast", op, "[2,3];[2]");
}

TEST(InferMacros, NoticeWrongExpectations) {
  const auto op = OpWith(2, ::tensorflow::shape_inference::UnchangedShape);
  using shape_inference::CheckInferenceError;
  using shape_inference::CheckInferredShapes;
  EXPECT_EQ(CheckInferredShapes(op, "[?];[?]", "[d1_0|d0_0]"), "");
  for (const char* wrong : {"[d1_0]", "in1", "[1]", "?", "[?,?]", "[?];[?]"}) {
    EXPECT_NE(CheckInferredShapes(op, "[?];[?]", wrong), "") << wrong;
  }
  EXPECT_NE(CheckInferenceError(op, "[?];[?]", ""), "");
}

}  // namespace
}  // namespace graphrun::test
