#include "runtime/passes/contraction_axes.h"
#include "runtime/passes/packed_forms.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/size_algebra.h"

namespace graphrun {
namespace {

using SizeHandles = absl::Span<const shape_inference::DimensionHandle>;

// Its equation has a letter for each axis.
constexpr size_t kMaxTensordotRank = 12;

bool IsReshapeBeside(const Node& node, const Node& product) {
  return node.trait<trait::Reshapes>() != nullptr && MayJoin(node, product);
}

// Appends what a node must wait for to do without `reshape`, given that it reads `source`. False if
// more than a little arithmetic on the shape of `source` would be lost.
bool CollectWaitsOfReshape(const Rewriter& rewriter, const Node& reshape, Output source,
                           std::vector<const Node*>* awaited) {
  constexpr int kMaxNodes = 64;
  absl::c_copy(reshape.control_inputs(), std::back_inserter(*awaited));
  std::vector<Output> pending(reshape.inputs().begin() + 1, reshape.inputs().end());
  for (int visited = 0; !pending.empty(); ++visited) {
    const Output tensor = pending.back();
    pending.pop_back();
    if (tensor == source || rewriter.IsFree(*tensor.node)) continue;
    if (visited >= kMaxNodes || !tensor.node->is_pure()) return false;
    absl::c_copy(tensor.node->control_inputs(), std::back_inserter(*awaited));
    absl::c_copy(tensor.node->inputs(), std::back_inserter(pending));
  }
  return true;
}

SizeExpr ProductOfHandles(SizeAlgebra& algebra, SizeHandles sizes) {
  SizeExpr product = 1;
  for (const auto size : sizes) product = algebra.Multiply(product, size.expression());
  return product;
}

// How many leading axes of `input` are the rows of `matrix`, and lead `output` again. The other
// sizes of both are known, and make up a column and a row of `weights`.
std::optional<size_t> CountRowAxes(SizeAlgebra& algebra, SizeHandles input, SizeHandles matrix,
                                   SizeHandles output, DimsView weights) {
  if (matrix.size() != 2 || matrix[1].value() != weights[0] || input.size() > kMaxTensordotRank ||
      output.size() > kMaxTensordotRank) {
    return std::nullopt;
  }
  for (size_t count = std::min(input.size(), output.size()); count-- > 0;) {
    const shape_inference::DimensionHandle rows(ProductOfHandles(algebra, input.first(count)));
    if (AreSameSize(rows, matrix[0]) &&
        absl::c_equal(input.first(count), output.first(count), AreSameSize) &&
        ProductOfHandles(algebra, input.subspan(count)) == weights[0] &&
        ProductOfHandles(algebra, output.subspan(count)) == weights[1]) {
      return count;
    }
  }
  return std::nullopt;
}

Status JoinTensordot(Rewriter* rewriter, const StableValues& stable, const Node& product) {
  const std::optional<ContractionAxes> axes = ContractionAxesOf(rewriter, product);
  if (!axes || axes->is_open || axes->first.size() != 2 || axes->second.size() != 2 ||
      axes->output.size() != 2 || axes->first[0] != axes->output[0] ||
      HasLabel(axes->output, axes->first[1]) || HasLabel(axes->second, axes->first[0])) {
    return OkStatus();
  }
  const Constant* weights = WeightsOf(product.input(1));
  const Node* restore = SoleFollower(*rewriter, product);
  if (weights == nullptr || restore == nullptr || !IsReshapeBeside(*restore, product)) {
    return OkStatus();
  }
  const Output matrix = product.input(0);
  const bool is_flattened = IsReshapeBeside(*matrix.node, product);
  const Output input = is_flattened ? matrix.node->input(0) : matrix;
  const bool is_transposed = axes->second[0] != axes->first[1];
  const Dims weight_sizes =
      Permuted(weights->shape().dim_sizes(), is_transposed ? Dims{1, 0} : Dims{0, 1});

  ShapeRefiner& shapes = rewriter->InferredUpTo(*restore);
  const SizeHandles input_sizes = shapes.HandleOf(input).dims();
  const SizeHandles output_sizes = shapes.HandleOf(restore->output(0)).dims();
  const std::optional<size_t> row_axes = CountRowAxes(
      shapes.algebra(), input_sizes, shapes.HandleOf(matrix).dims(), output_sizes, weight_sizes);
  std::vector<const Node*> awaited = product.control_inputs();
  absl::c_copy(product.input(1).node->control_inputs(), std::back_inserter(awaited));
  if (!row_axes || !stable.Contains(input) ||
      !CollectWaitsOfReshape(*rewriter, *restore, input, &awaited) ||
      (is_flattened && !CollectWaitsOfReshape(*rewriter, *matrix.node, input, &awaited))) {
    return OkStatus();
  }

  const std::string rows = std::string("abcdefghijkl", *row_axes);
  const std::string depth = std::string("mnopqrstuvwx", input_sizes.size() - *row_axes);
  const std::string columns = std::string("ABCDEFGHIJKL", output_sizes.size() - *row_axes);
  TensorShape shape;
  for (const SizeHandles sizes :
       {is_transposed ? output_sizes : input_sizes, is_transposed ? input_sizes : output_sizes}) {
    for (const auto size : sizes.subspan(*row_axes)) shape.AddDim(size.value());
  }
  TF_ASSIGN_OR_RETURN(const Output reshaped, rewriter->AddConstant(product.input(1).node->name(),
                                                                   weights->Reshaped(shape)));
  AttrMap attrs = AttrsFromOrigin(product);
  attrs.Set("equation", StrCat(rows, depth, ",", is_transposed ? columns + depth : depth + columns,
                               "->", rows, columns));
  TF_ASSIGN_OR_RETURN(
      NodeInfoPtr info,
      MakeNodeInfoForInputs(product.name(), "Einsum", std::move(attrs), {DT_FLOAT, DT_FLOAT}));
  rewriter->SetControlInputs(*restore, std::move(awaited));
  rewriter->Replace(*restore, std::move(info), {input, reshaped});
  return OkStatus();
}

}  // namespace

Status JoinTensordots(Rewriter* rewriter) {
  const StableValues stable(*rewriter);
  return rewriter->Sweep([&](const Node& node) { return JoinTensordot(rewriter, stable, node); });
}

}  // namespace graphrun
