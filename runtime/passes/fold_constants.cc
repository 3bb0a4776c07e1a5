#include <algorithm>

#include "absl/algorithm/container.h"
#include "runtime/core/weight_cache.h"
#include "runtime/graph/shape_refiner.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/kernel_runner.h"

namespace graphrun {
namespace {

// A result may be this large, or four times its inputs, which lets 8-bit weights be widened.
constexpr size_t kAlwaysFoldedBytes = 1 << 20;
constexpr size_t kMaxGrowth = 4;

Constant AsConstant(const Fingerprint& id, const SharedTensor& tensor) {
  return {tensor->dtype(), tensor->shape(), id, [tensor] { return *tensor; }};
}

class Folder {
 public:
  Folder(Graph* graph, WeightCache* weights)
      : graph_(graph),
        weights_(weights),
        shapes_(graph->producer_version(), ShapeRefiner::Variables::kUnknown) {}

  Status Run() {
    const std::vector<bool> free = FindFreeNodes(*graph_);
    const std::vector<const Node*> nodes = graph_->nodes();  // Folding appends to the original.
    for (const Node* node : nodes) {
      for (int i = 0; i < node->num_inputs(); ++i) {
        const auto found = replacements_.find(node->input(i));
        if (found != replacements_.end()) graph_->SetInput(node, i, found->second);
      }
      const bool is_consistent = shapes_.Infer(*node).ok();
      if (!is_consistent || !free[node->id()] || node->inputs().empty()) continue;
      TF_RETURN_IF_ERROR(Fold(*node));
    }
    return OkStatus();
  }

 private:
  Status Fold(const Node& node) {
    const std::vector<Constant> values = Evaluate(node);
    for (int i = 0; i < node.num_outputs(); ++i) {
      const Output output = node.output(i);
      if (!values.empty()) {
        TF_RETURN_IF_ERROR(Replace(output, values[i]));
      } else if (const Tensor* value = shapes_.ValueFromShapes(output)) {
        TF_RETURN_IF_ERROR(Replace(output, Constant(*value)));
      }
    }
    return OkStatus();
  }

  // The outputs of a node whose inputs are all constants; empty where it is left to run.
  std::vector<Constant> Evaluate(const Node& node) {
    if (!absl::c_all_of(node.inputs(), UnconditionalConstant)) return {};
    Fingerprint id = Fingerprint().With(node.op()).With(node.attrs().fingerprint());
    for (const Output input : node.inputs()) id = id.With(input.node->constant()->id());

    std::vector<Constant> values;
    for (int i = 0; i < node.num_outputs(); ++i) {
      if (const SharedTensor known = weights_->Find(id.With(i))) {
        values.push_back(AsConstant(id.With(i), known));
      }
    }
    if (std::ssize(values) == node.num_outputs()) return values;

    StatusOr<std::vector<Tensor>> outputs = RunKernelOf(node);
    if (!outputs.ok()) return {};
    values.clear();
    for (int i = 0; i < node.num_outputs(); ++i) {
      values.push_back(AsConstant(id.With(i), weights_->Insert(id.With(i), (*outputs)[i])));
    }
    return values;
  }

  StatusOr<std::vector<Tensor>> RunKernelOf(const Node& node) const {
    std::vector<Tensor> inputs;
    size_t input_bytes = 0;
    for (const Output input : node.inputs()) {
      TF_ASSIGN_OR_RETURN(inputs.emplace_back(), input.node->constant()->Load());
      input_bytes += inputs.back().TotalBytes();
    }
    return EvaluateNode(node.info(), std::move(inputs), graph_->producer_version(),
                        std::max(kAlwaysFoldedBytes, kMaxGrowth * input_bytes));
  }

  Status Replace(Output tensor, const Constant& value) {
    TF_ASSIGN_OR_RETURN(NodeInfoPtr info,
                        MakeNodeInfoForInputs(graph_->UniqueName(tensor.name()), "Const",
                                              {{"dtype", value.dtype()}, {"value", value}}, {}));
    const Node* constant = graph_->AddNode(std::move(info), {});
    replacements_[tensor] = constant->output(0);
    return shapes_.Infer(*constant);
  }

  Graph* graph_;
  WeightCache* weights_;
  ShapeRefiner shapes_;
  absl::flat_hash_map<Output, Output> replacements_;
};

}  // namespace

Status FoldConstants(CallGraph* call, WeightCache* weights) {
  TF_RETURN_IF_ERROR(Folder(&call->graph, weights).Run());
  call->Prune();
  return OkStatus();
}

}  // namespace graphrun
