// The gradients of resizing, which is linear: each op and its gradient op are adjoint.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

// The op of the same alignment that gives the gradient the height and width of the input.
GradientFunction ResizedBackBy(const char* adjoint) {
  return [adjoint](const ForwardOp& op) -> Gradients {
    const Value size = Op("Slice", {Shape(op.input()), Ints{1}, Ints{2}});
    return {Op(adjoint, {op.grad(), size}, op.attrs())};
  };
}

REGISTER_GRADIENT("ResizeBilinear", [](const ForwardOp& op) -> Gradients {
  return {Op("ResizeBilinearGrad", {op.grad(), op.input()}, op.attrs())};
});

// Its gradient op has no 16-bit types.
REGISTER_GRADIENT("ResizeBicubic", [](const ForwardOp& op) -> Gradients {
  AttrMap attrs = op.attrs();
  const Value images = op.input();
  const DataType wide = images.dtype() == DT_DOUBLE ? DT_DOUBLE : DT_FLOAT;
  attrs.Set("T", wide);
  return {Cast(Op("ResizeBicubicGrad", {op.grad(), Cast(images, wide)}, attrs), images.dtype())};
});

REGISTER_GRADIENT("ScaleAndTranslate", [](const ForwardOp& op) -> Gradients {
  RefuseIfWanted(op, 2);
  RefuseIfWanted(op, 3);
  AttrMap attrs = op.attrs();
  attrs.Set("T", DT_FLOAT);
  const Value images = Cast(op.input(), DT_FLOAT);
  return {Cast(Op("ScaleAndTranslateGrad", {op.grad(), images, op.input(2), op.input(3)}, attrs),
               op.input().dtype())};
});

REGISTER_GRADIENT("ScaleAndTranslateGrad", [](const ForwardOp& op) -> Gradients {
  RefuseIfWanted(op, 2);
  RefuseIfWanted(op, 3);
  const Value size = Op("Slice", {Shape(op.input()), Ints{1}, Ints{2}});
  return {Op("ScaleAndTranslate", {op.grad(), size, op.input(2), op.input(3)}, op.attrs())};
});

REGISTER_GRADIENT("ResizeBicubicGrad", ResizedBackBy("ResizeBicubic"));
REGISTER_GRADIENT("ResizeBilinearGrad", ResizedBackBy("ResizeBilinear"));
REGISTER_GRADIENT("ResizeNearestNeighbor", ResizedBackBy("ResizeNearestNeighborGrad"));
REGISTER_GRADIENT("ResizeNearestNeighborGrad", ResizedBackBy("ResizeNearestNeighbor"));

}  // namespace
}  // namespace graphrun::build
