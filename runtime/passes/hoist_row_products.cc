// A recurrent layer cuts its input into a list, and multiplies one row of it in each iteration. One
// product of all rows reads the weights once instead.
#include "runtime/graph/step_names.h"
#include "runtime/passes/fusion.h"
#include "runtime/passes/loop_hoisting.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

// The products of all rows are in memory at once, so they may be only this much larger than the
// rows. And with this many rows in each iteration, the weights are well used as it is.
constexpr int64_t kMaxWidening = 8;
constexpr int64_t kEnoughRows = 32;

// Whether a tensor of `shape` is sure to pass the check against the shape that `spelled` holds.
bool IsSureToFit(const PartialTensorShape& shape, Output spelled) {
  const Constant* constant = UnconditionalConstant(spelled);
  const StatusOr<Tensor> value = constant != nullptr ? constant->Load() : Tensor();
  if (!value.ok() || !value->IsInitialized()) return false;
  const Dims sizes = IntegerValues(*value);
  if (value->dims() == 0) return sizes[0] == kUnknownDim;
  if (value->dims() != 1 || std::ssize(sizes) != shape.dims()) return false;
  for (int i = 0; i < shape.dims(); ++i) {
    if (sizes[i] != kUnknownDim && sizes[i] != shape.dim_size(i)) return false;
  }
  return true;
}

// [rows, depth] times [depth, width], or times its transpose.
bool MultipliesRows(const ContractionAxes& axes) {
  if (axes.first.size() != 2 || axes.output.size() != 2) return false;
  const int64_t depth = axes.first[1];
  const int64_t width = axes.output[1];
  return axes.output[0] == axes.first[0] &&
         (axes.second == Dims{depth, width} || axes.second == Dims{width, depth});
}

Constant Spelled(const PartialTensorShape& shape) {
  const std::vector<int32> sizes(shape.dim_sizes().begin(), shape.dim_sizes().end());
  return Constant(Tensor::FromValues<int32>({shape.dims()}, sizes));
}

// TensorListGetItem(list, index), where the list holds the rows of a tensor from outside the loop.
struct RowRead {
  const Node* item;
  int argument;
  Output whole;
  PartialTensorShape row_shape;
};

class RowProductHoister {
 public:
  RowProductHoister(Rewriter* outer, CalleeEditor* loop)
      : outer_(outer), loop_(loop), body_(loop->loop_body()) {}

  Status Run() {
    absl::flat_hash_map<const Node*, RowRead> reads;
    for (const Node* node : std::vector(body_.graph.nodes())) {
      if (std::optional<RowRead> read = MatchRowRead(*node)) {
        TF_RETURN_IF_ERROR(SpellRowShape(*node, read->row_shape));
        reads.emplace(node, *std::move(read));
      } else if (node->trait<trait::Contraction>() != nullptr && node->num_inputs() == 2 &&
                 IsFusible(*node)) {
        const auto found = reads.find(node->input(0).node);
        if (found != reads.end()) TF_RETURN_IF_ERROR(Hoist(*node, found->second));
      }
    }
    body_.Prune();
    return OkStatus();
  }

 private:
  std::optional<RowRead> MatchRowRead(const Node& item) const {
    if (item.op() != "TensorListGetItem" || !item.control_inputs().empty()) return std::nullopt;
    const int argument = FeedIndex(*item.input(0).node);
    if (argument < 0 || !loop_->IsInvariant(argument)) return std::nullopt;
    const Node* list = ProducerOf(loop_->arguments()[argument], "TensorListFromTensor");
    if (list == nullptr || list->input(0).dtype() != item.output(0).dtype()) return std::nullopt;
    const PartialTensorShape shape = outer_->ShapeOf(list->input(0));
    if (shape.dims() < 1) return std::nullopt;
    const PartialTensorShape row_shape(shape.dim_sizes().subspan(1));
    const auto is_narrow = [](int64_t size) { return size <= std::numeric_limits<int32>::max(); };
    if (!std::ranges::all_of(row_shape.dim_sizes(), is_narrow) ||
        !IsSureToFit(row_shape, item.input(2))) {
      return std::nullopt;
    }
    // Then nothing is lost with a list that is no longer read.
    if (outer_->IsFree(*list) && IsSureToFit(row_shape, list->input(1))) loop_->Release(argument);
    return RowRead{&item, argument, list->input(0), row_shape};
  }

  // That tells the body all that is known of the rows.
  Status SpellRowShape(const Node& item, const PartialTensorShape& row_shape) {
    TF_ASSIGN_OR_RETURN(
        NodeInfoPtr info,
        MakeNodeInfoForInputs(body_.graph.UniqueName(item.name() + "/row_shape"), "Const",
                              {{"dtype", DT_INT32}, {"value", Spelled(row_shape)}}, {}));
    body_.graph.SetInput(&item, 2, body_.graph.AddNode(std::move(info), {})->output(0));
    return OkStatus();
  }

  Status Hoist(const Node& product, const RowRead& read) {
    const Constant* weights = UnconditionalConstant(product.input(1));
    if (weights == nullptr || weights->dtype() != DT_FLOAT || weights->shape().dims() != 2 ||
        read.row_shape.dims() != 2 || IsRefType(read.whole.dtype())) {
      return OkStatus();
    }
    const auto axes = product.trait<trait::Contraction>()->axes(*product.info(), 2, 2);
    if (!axes || !MultipliesRows(*axes)) return OkStatus();
    const bool is_transposed = axes->second[1] == axes->first[1];
    const int64_t depth = weights->shape().dim_size(is_transposed ? 1 : 0);
    const int64_t width = weights->shape().dim_size(is_transposed ? 0 : 1);
    const int64_t rows = read.row_shape.dim_size(0);
    // With the depth known to fit, it cannot fail where the loop would not have run at all.
    if (read.row_shape.dim_size(1) != depth || width > kMaxWidening * depth ||
        rows >= kEnoughRows) {
      return OkStatus();
    }
    const std::string name =
        NameInRole(StrCat(ScopeOfFunction(*loop_->caller().info(), 1), "/", product.name()), "all");
    const PartialTensorShape result_shape({rows, width});
    TF_ASSIGN_OR_RETURN(const Output matrix, outer_->AddConstant(name + "_weights", *weights));
    TF_ASSIGN_OR_RETURN(const Output spelled,
                        outer_->AddConstant(name + "_row_shape", Spelled(result_shape)));
    TF_ASSIGN_OR_RETURN(const Node* all, outer_->Add(name, "BatchMatMulV2", {read.whole, matrix},
                                                     {{"adj_y", is_transposed}}));
    TF_ASSIGN_OR_RETURN(const Node* list, outer_->Add(name + "_rows", "TensorListFromTensor",
                                                      {all->output(0), spelled}));
    const Output feed = loop_->AddInvariant(list->output(0), TensorShape());
    auto info = std::make_shared<NodeInfo>(*read.item->info());
    info->name = product.name();
    body_.graph.ReplaceNode(&product, std::move(info),
                            {feed, read.item->input(1), read.item->input(2)});
    return SpellRowShape(product, result_shape);
  }

  Rewriter* outer_;
  CalleeEditor* loop_;
  CallGraph& body_;
};

}  // namespace

Status HoistRowProducts(Rewriter* outer, CalleeEditor* loop) {
  return RowProductHoister(outer, loop).Run();
}

}  // namespace graphrun
