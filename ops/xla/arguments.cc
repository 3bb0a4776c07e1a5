#include "ops/xla/arguments.h"

#include "ops/xla/function_computation.h"
#include "runtime/graph/function_library.h"

namespace graphrun::hlo {
namespace {

void RequireShapeOf(Value x, std::string_view name, const PartialTensorShape& shape) {
  Require(x.shape().IsCompatibleWith(shape), "'", name, "' must have shape ", shape, ", found ",
          x.shape());
}

}  // namespace

Status RankOfFirstInput(shape_inference::InferenceContext* c) {
  const int rank = c->Rank(c->input(0));
  c->set_output(0, rank < 0 ? c->UnknownShape() : c->UnknownShapeOfRank(rank));
  return OkStatus();
}

Status ShapesOfFirstInputs(shape_inference::InferenceContext* c) {
  for (int i = 0; i < c->num_outputs(); ++i) c->set_output(i, c->input(i));
  return OkStatus();
}

Values ScalarsIn(Lowering& node, std::string_view name) {
  Values scalars = node.inputs(name);
  for (const Value x : scalars) RequireShapeOf(x, name, TensorShape());
  return scalars;
}

int64_t NumberIn(Lowering& node, std::string_view name) {
  const std::optional<Dims> numbers = ScalarsIn(node, name).at(0).integers();
  if (numbers) return numbers->front();
  throw BuildError(errors::Unimplemented("'", name, "' is not a constant"));
}

Sizes SizesIn(Lowering& node, std::string_view name, const PartialTensorShape& shape) {
  const Value x = node.inputs(name).at(0);
  RequireShapeOf(x, name, shape);
  const std::optional<Dims> numbers = x.integers();
  return numbers ? KnownSizes(*numbers) : ElementsOf(x);
}

Values AlikeIn(Lowering& node, std::string_view name) {
  Values all = node.inputs(name);
  for (const Value x : all) RequireShapeOf(x, name, all[0].shape());
  return all;
}

Computation BodyIn(Lowering& node, std::string_view name, const DataTypeVector& arguments,
                   const DataTypeVector& results) {
  const NameAttrList& function = node.attr(name).func();
  const auto body = OrThrow(BodyOf(function, node.builder().graph().functions()));
  OrThrow(CheckSignature(function.name, *body, arguments, results));
  return ComputationOf(node.builder(), function.name, body);
}

}  // namespace graphrun::hlo
