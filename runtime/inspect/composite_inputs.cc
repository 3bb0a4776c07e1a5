#include "runtime/inspect/composite_inputs.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/graph/function_library.h"
#include "runtime/inspect/final_uses.h"

namespace graphrun {
namespace {

// What the saved function that this use calls declares for the argument.
std::optional<InputPart> DeclaredPart(const Use& use) {
  const Node& call = *use.node;
  if (FunctionUseOf(*call.info()) != FunctionUse::kCall || call.functions() == nullptr) return {};
  const proto::MetaGraphDef* meta = call.functions()->file().meta_graph();
  if (meta == nullptr) return {};
  const auto& functions = meta->object_graph_def().concrete_functions();
  const auto found = std::ranges::find(functions, FunctionsOf(*call.info()).at(0)->name,
                                       &proto::SavedObjectGraph::NamedFunction::key);
  if (found == functions.end()) return {};
  const std::vector<SavedTensor> tensors =
      TensorsWithin(found->value().canonicalized_input_signature());
  if (use.input >= std::ssize(tensors) || tensors[use.input].part == TensorPart::kWhole) return {};
  return InputPart{tensors[use.input].part, tensors[use.input].whole_shape};
}

std::string_view ArgumentName(const Use& use) {
  if (!use.node->is_known()) return "";
  for (const ArgDef& input : use.node->info()->registration->def.inputs) {
    const ArgRange range = use.node->info()->InputRange(input.name).value_or(ArgRange());
    if (use.input >= range.begin && use.input < range.end) return input.name;
  }
  return "";
}

bool IsSparseOp(const Node& node) { return Mentions(node.op(), {"sparse"}); }

// Functions keep the shapes that TensorFlow inferred as hints.
PartialTensorShape HintedShape(const GraphView& view, Output tensor) {
  if (view.graph().NodeNamed(tensor.node->name()) == tensor.node) return view.Shape(tensor);
  if (const Constant* constant = tensor.node->constant()) return constant->shape();
  const AttrValue* hints =
      FindAttr(*tensor.node, "_output_shapes", AttrKind::kShape, /*is_list=*/true);
  const bool has_hint = hints != nullptr && static_cast<size_t>(tensor.index) < hints->size();
  return has_hint ? hints->shapes()[tensor.index] : PartialTensorShape();
}

// A product is the one common reader that leaves a size no choice.
PartialTensorShape WholeShapeFor(const GraphView& view, const std::vector<Use>& uses) {
  for (const Use& use : uses) {
    const Node& product = *use.node;
    if (product.op() != "SparseTensorDenseMatMul" || product.attrs().at("adjoint_a").b()) continue;
    const PartialTensorShape weights = HintedShape(view, product.input(3));
    if (weights.dims() != 2) continue;
    return {kUnknownDim, weights.dim_size(product.attrs().at("adjoint_b").b() ? 1 : 0)};
  }
  return {};
}

// TensorFlow numbers the later parts of a value after its first.
bool IsNumbered(std::string_view name) {
  return name.size() > 2 && absl::ascii_isdigit(name.back()) && name[name.size() - 2] == '_';
}

InputPart GuessPart(const GraphView& view, const InputInfo& input) {
  if (input.dtype != DT_INT64 && input.dtype != DT_INT32) return {};
  const std::vector<Use> uses = FinalUsesWithinFunctions(view, input.tensor);
  for (const Use& use : uses) {
    if (const std::optional<InputPart> declared = DeclaredPart(use)) return *declared;
  }
  const std::string& name = input.tensor.node->name();
  const auto may_have_rank = [&](int rank) {
    return input.shape.unknown_rank() || input.shape.dims() == rank;
  };
  for (const Use& use : uses) {
    const std::string_view argument = ArgumentName(use);
    if (IsSparseOp(*use.node) && argument.ends_with("indices") && may_have_rank(2) &&
        input.dtype == DT_INT64 && !Mentions(use.node->op(), {"segment", "apply"})) {
      return {TensorPart::kSparseIndices, WholeShapeFor(view, uses)};
    }
    if (!may_have_rank(1)) continue;
    if (IsSparseOp(*use.node) && Mentions(argument, {"shape"})) {
      return {TensorPart::kDenseShape, WholeShapeFor(view, uses)};
    }
    const bool is_in_scope = Mentions(use.node->name(), {"fromrowsplits/rowpartition"}) ||
                             (IsNumbered(name) && Mentions(use.node->name(), {"ragged", "splits"}));
    if (Mentions(argument, {"splits"}) || is_in_scope) return {TensorPart::kRowSplits};
  }
  if (may_have_rank(1) && Mentions(name, {"splits"})) return {TensorPart::kRowSplits};
  if (may_have_rank(1) && Mentions(name, {"dense_shape"})) return {TensorPart::kDenseShape};
  return {};
}

// Where nothing states the rank, the width of the indices or the length of the shape does.
void CompleteRank(const InputInfo& input, InputPart& found) {
  const bool are_indices = found.part == TensorPart::kSparseIndices;
  if (!found.whole_shape.unknown_rank() ||
      (!are_indices && found.part != TensorPart::kDenseShape)) {
    return;
  }
  constexpr int64_t kHighestRank = 32;
  const int axis = are_indices ? 1 : 0;
  const int64_t rank = input.shape.dims() > axis ? input.shape.dim_size(axis) : kUnknownDim;
  found.whole_shape = PartialTensorShape(Dims(rank > 0 && rank < kHighestRank ? rank : 2, -1));
}

}  // namespace

std::vector<InputPart> FindInputParts(const GraphView& view, const std::vector<InputInfo>& inputs) {
  std::vector<InputPart> parts;
  for (const InputInfo& input : inputs) {
    CompleteRank(input, parts.emplace_back(GuessPart(view, input)));
  }
  return parts;
}

}  // namespace graphrun
