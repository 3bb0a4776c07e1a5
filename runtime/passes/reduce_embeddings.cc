#include "runtime/passes/packed_forms.h"
#include "runtime/passes/passes.h"

namespace graphrun {
namespace {

// A smaller table saves little memory, and a narrower one is more likely to hold quantities than
// embeddings.
constexpr int64_t kMinEmbeddingElements = 1 << 18;
constexpr int64_t kMinEmbeddingWidth = 32;

bool GathersRows(const Node& node) {
  if (node.op() == "Gather") return true;
  return node.op() == "GatherV2" && node.attrs().at("batch_dims").i() == 0 &&
         ConstantIntegers(node.input(2), {}) == Dims{0};
}

}  // namespace

Status ReduceEmbeddings(Rewriter* rewriter, Precision precision) {
  if (precision == Precision::kFloat32) return OkStatus();
  return rewriter->Sweep([&](const Node& node) -> Status {
    if (!IsFusible(node) || !GathersRows(node)) return OkStatus();
    const Constant* table = WeightsOf(node.input(0));
    const DataType index_type = node.input(1).dtype();
    if (table == nullptr || table->shape().dims() != 2 ||
        table->shape().num_elements() < kMinEmbeddingElements ||
        table->shape().dim_size(1) < kMinEmbeddingWidth ||
        (index_type != DT_INT32 && index_type != DT_INT64)) {
      return OkStatus();
    }
    return ReplaceByFused(rewriter, {{&node}, {node.input(1)}}, node, "_ReducedGather",
                          {{"weights", *table}, {"precision", static_cast<int>(precision)}});
  });
}

}  // namespace graphrun
