// INFER_OK and INFER_ERROR: one-line GoogleTest checks of a shape function.
//
//   ShapeInferenceTestOp op("MatMul");
//   INFER_OK(op, "[2,?];[3,4]", "[d0_0,d1_1]");
//   INFER_ERROR("inner dimensions differ", op, "[2,3];[4,5]");
//
// Shapes are separated by ';'. Each is "?" for an unknown rank or a list of sizes, "?" for an
// unknown one. An expected shape may also be "in1", the shape of input 1, and an expected size
// "d1_0", dimension 0 of input 1. "a|b" accepts either.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SHAPE_INFERENCE_TESTUTIL_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SHAPE_INFERENCE_TESTUTIL_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/registry/shape_inference.h"

namespace graphrun {

struct ShapeInferenceTestOp {
  explicit ShapeInferenceTestOp(std::string_view name, AttrMap attrs = {})
      : name(name), attrs(std::move(attrs)) {}

  std::string name;
  AttrMap attrs;                             // Those that follow from the inputs may be left out.
  std::vector<const Tensor*> input_tensors;  // The values of constant inputs; null for the others.
  int graph_def_version = kGraphDefVersion;
};

namespace shape_inference {

// The shapes that the op's shape function gives for these input shapes.
StatusOr<std::vector<PartialTensorShape>> InferOutputShapes(
    const ShapeInferenceTestOp& op, absl::Span<const PartialTensorShape> inputs);

// Each returns what is wrong, or an empty string.
std::string CheckInferredShapes(const ShapeInferenceTestOp& op, std::string_view inputs,
                                std::string_view expected);
std::string CheckInferenceError(const ShapeInferenceTestOp& op, std::string_view inputs,
                                std::string_view message_part);

}  // namespace shape_inference
}  // namespace graphrun

#define INFER_OK(op, inputs, expected) \
  EXPECT_EQ(::graphrun::shape_inference::CheckInferredShapes(op, inputs, expected), "")

#define INFER_ERROR(message_part, op, inputs) \
  EXPECT_EQ(::graphrun::shape_inference::CheckInferenceError(op, inputs, message_part), "")

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SHAPE_INFERENCE_TESTUTIL_H_
