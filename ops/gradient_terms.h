// The shape arithmetic that many gradients share. It uses static shapes where they are known, and
// computes with the actual ones where they are not.
#ifndef GRAPHRUN_OPS_GRADIENT_TERMS_H_
#define GRAPHRUN_OPS_GRADIENT_TERMS_H_

#include "absl/functional/function_ref.h"
#include "runtime/graph/gradient.h"

namespace graphrun::build {

// Sums `gradient` over the dimensions along which `x` was broadcast to its shape.
Value SumLike(Value gradient, Value x);

// The same for an input of an op that broadcasts all its inputs against each other, which often
// shows that there is nothing to sum.
Value Unbroadcast(const ForwardOp& op, int input, Value gradient);

Value ReshapeLike(Value value, Value x);

// The sum of all elements.
Value SumAll(Value x);

// 0, 1, ..., rank - 1
Value Axes(Value x);

// An int32 scalar. A negative axis counts from the end.
Value SizeAlong(Value x, int axis);

// The shape of `x` without its first dimension.
Value RowShape(Value x);

// The gradient for the input `x` of an op each of whose output elements is a copy of one of its.
// `move` does the same to a tensor of serial numbers, which shows where each came from.
Value SumOverCopies(Value gradient, Value x, absl::FunctionRef<Value(Value)> move);

// `rows` has a row for each element of the vector `indices`. Those whose index comes again become
// zeros, as befits the gradient for rows that later ones overwrite.
Value WithoutOverwritten(Value rows, Value indices);

// Throws if a gradient is wanted for this input, which affects the result but has no gradient.
void RefuseIfWanted(const ForwardOp& op, int input);

// Returns true, so that it can initialise a static variable.
bool RegisterGradients(std::initializer_list<std::string_view> ops,
                       const GradientFunction& function);

}  // namespace graphrun::build

// One gradient, or the mark nullptr, for several ops: REGISTER_GRADIENTS({"A", "B"}, Function);
#define REGISTER_GRADIENTS(...)                                                \
  [[maybe_unused]] static const bool GRAPHRUN_UNIQUE_NAME(graphrun_gradient) = \
      ::graphrun::build::RegisterGradients(__VA_ARGS__)

#endif  // GRAPHRUN_OPS_GRADIENT_TERMS_H_
