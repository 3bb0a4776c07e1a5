// Reading the inputs and attrs of TensorFlow's older Xla* ops, of which each is one operation.
#ifndef GRAPHRUN_OPS_XLA_ARGUMENTS_H_
#define GRAPHRUN_OPS_XLA_ARGUMENTS_H_

#include <string_view>

#include "ops/xla/computation.h"
#include "runtime/graph/lowering.h"
#include "runtime/registry/shape_inference.h"

namespace graphrun::hlo {

using build::LoweredBy;
using build::LoweredLateBy;
using build::Lowering;

// Shape functions, for what holds even where too little is known to lower a node.
Status RankOfFirstInput(shape_inference::InferenceContext* c);
Status ShapesOfFirstInputs(shape_inference::InferenceContext* c);

// An input that must be a scalar, or a list of those.
Values ScalarsIn(Lowering& node, std::string_view name);

// The value of an integer scalar among the op's fixed inputs.
int64_t NumberIn(Lowering& node, std::string_view name);

// The elements of an integer input of this shape.
Sizes SizesIn(Lowering& node, std::string_view name, const PartialTensorShape& shape);

// A list of inputs that must have one shape.
Values AlikeIn(Lowering& node, std::string_view name);

// The function in an attr, which must take and return scalars of these dtypes.
Computation BodyIn(Lowering& node, std::string_view name, const DataTypeVector& arguments,
                   const DataTypeVector& results);

// The message of proto/xla_data.proto in an attr.
template <typename Message>
Message MessageIn(const Lowering& node, std::string_view name) {
  Message message;
  Require(message.ParseFromString(std::string(node.attr(name).s())), "its attr '", name,
          "' is not a serialised message of XLA");
  return message;
}

template <typename Numbers>
Dims AsDims(const Numbers& numbers) {
  return {numbers.begin(), numbers.end()};
}

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_ARGUMENTS_H_
