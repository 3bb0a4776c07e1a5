#include <algorithm>

#include "absl/algorithm/container.h"
#include "runtime/core/weight_cache.h"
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
  Folder(Rewriter* rewriter, WeightCache* weights) : rewriter_(rewriter), weights_(weights) {}

  Status Fold(const Node& node) {
    if (!rewriter_->IsFree(node) || !node.is_pure() || node.inputs().empty() ||
        !rewriter_->IsConsistent(node)) {
      return OkStatus();
    }
    const std::vector<Constant> values = Evaluate(node);
    std::vector<Output> replacements(node.num_outputs());
    for (int i = 0; i < node.num_outputs(); ++i) {
      const Output output = node.output(i);
      const Tensor* sizes = rewriter_->InferredUpTo(node).ValueFromShapes(output);
      if (values.empty() && sizes == nullptr) continue;
      TF_ASSIGN_OR_RETURN(
          replacements[i],
          rewriter_->AddConstant(output.name(), values.empty() ? Constant(*sizes) : values[i]));
    }
    rewriter_->Redirect(node, replacements);
    return OkStatus();
  }

 private:
  // The outputs of a node whose inputs are all constants; empty where it is left to run.
  std::vector<Constant> Evaluate(const Node& node) {
    if (!absl::c_all_of(node.inputs(), UnconditionalConstant)) return {};
    // Weights that are only reshaped on their way to being packed are never loaded as they are.
    TensorShape shape;
    const Constant& first = *node.input(0).node->constant();
    const bool stacks_one = node.op() == "Pack" && node.num_inputs() == 1;
    if ((node.trait<trait::Reshapes>() != nullptr || stacks_one) &&
        rewriter_->ShapeOf(node.output(0)).AsTensorShape(&shape) &&
        shape.num_elements() == first.shape().num_elements()) {
      return {first.Reshaped(shape)};
    }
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
    return EvaluateNode(node.info(), std::move(inputs), rewriter_->graph().producer_version(),
                        std::max(kAlwaysFoldedBytes, kMaxGrowth * input_bytes));
  }

  Rewriter* rewriter_;
  WeightCache* weights_;
};

}  // namespace

Status FoldConstants(Rewriter* rewriter, WeightCache* weights) {
  // Each node is inferred only after its inputs have become constants.
  rewriter->ForgetShapes();
  Folder folder(rewriter, weights);
  return rewriter->Sweep([&folder](const Node& node) { return folder.Fold(node); });
}

}  // namespace graphrun
