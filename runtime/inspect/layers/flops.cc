#include "runtime/inspect/layers/flops.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "runtime/inspect/graph_view.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

// A negative axis counts from the end.
double SizeAlong(const PartialTensorShape& shape, int axis) {
  if (shape.unknown_rank() || axis >= shape.dims() || axis < -shape.dims()) return kUnknownFlops;
  const int64_t size = shape.dim_size(axis < 0 ? axis + shape.dims() : axis);
  return size < 0 ? kUnknownFlops : static_cast<double>(size);
}

double ElementsIn(const PartialTensorShape& shape) {
  double count = shape.unknown_rank() ? kUnknownFlops : 1;
  for (int axis = 0; axis < shape.dims(); ++axis) count *= SizeAlong(shape, axis);
  return count;
}

// The elements for each position along `axis`.
double ElementsAcross(const PartialTensorShape& shape, int axis) {
  const double size = SizeAlong(shape, axis);
  return size == 0 ? 0 : ElementsIn(shape) / size;
}

double MultiplyAddsOfContraction(const Node& node, const ShapeRefiner& shapes) {
  if (node.num_inputs() < 2) return 0;
  const PartialTensorShape first = shapes.ShapeOf(node.input(0));
  const PartialTensorShape second = shapes.ShapeOf(node.input(1));
  const std::optional<ContractionAxes> axes =
      node.trait<trait::Contraction>()->axes(*node.info(), first.dims(), second.dims());
  if (!axes) return kUnknownFlops;
  double count = ElementsIn(shapes.ShapeOf(node.output(0)));
  for (int i = 0; i < std::ssize(axes->second); ++i) {
    if (absl::c_linear_search(axes->output, axes->second[i])) continue;
    const auto from_end = absl::c_find(axes->first, axes->second[i]) - axes->first.end();
    count *= std::fmax(SizeAlong(second, i), SizeAlong(first, static_cast<int>(from_end)));
  }
  return count;
}

// Each weight meets each pixel of the result once, in groups or not.
double MultiplyAddsOfConvolution(const Node& node, const PartialTensorShape& result,
                                 const PartialTensorShape& filter) {
  const AttrValue* format = FindAttr(node, "data_format", AttrKind::kString);
  const bool has_channels_first = format != nullptr && format->s().starts_with("NC");
  return ElementsAcross(result, has_channels_first ? 1 : -1) * ElementsIn(filter);
}

// The ops that are no spelling of one of the planner's forms are told by their arguments.
double MultiplyAddsOfNode(const Node& node, const ShapeRefiner& shapes) {
  if (node.trait<trait::Contraction>() != nullptr) return MultiplyAddsOfContraction(node, shapes);
  const auto argument = [&](std::string_view name) -> std::optional<PartialTensorShape> {
    const auto& inputs = node.info()->registration->def.inputs;
    if (absl::c_none_of(inputs, [name](const ArgDef& arg) { return arg.name == name; })) return {};
    return shapes.ShapeOf(node.input(node.info()->InputRange(name)->begin));
  };
  const auto result = [&] { return shapes.ShapeOf(node.output(0)); };
  if (Mentions(node.op(), {"conv2d", "conv3d"})) {
    return MultiplyAddsOfConvolution(node, argument("out_backprop").value_or(result()),
                                     argument("filter").value_or(result()));
  }
  if (const auto a = argument("a"); a && argument("b") && Mentions(node.op(), {"matmul"})) {
    return ElementsIn(*a) * SizeAlong(result(), -1);
  }
  double count = 0;
  if (node.trait<trait::Layer>() == nullptr) return count;
  for (const std::string_view name : {"w", "w_ru", "w_c"}) {  // Of a recurrent cell.
    const auto weights = argument(name);
    if (weights) count += ElementsAcross(argument("x").value(), -1) * ElementsIn(*weights);
  }
  return count;
}

}  // namespace

double FlopsOf(const Node& node, const ShapeRefiner& shapes) {
  if (!node.is_known()) return Mentions(node.op(), {"conv2d", "matmul"}) ? kUnknownFlops : 0;
  return 2 * MultiplyAddsOfNode(node, shapes);
}

}  // namespace graphrun
