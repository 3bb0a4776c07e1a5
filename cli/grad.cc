// graphrun grad
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "cli/tensor_names.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/export.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/escape.h"
#include "runtime/model/freeze.h"

namespace graphrun::cli {
namespace {

StatusOr<std::vector<std::string>> Resolve(const TensorNames& names,
                                           const std::vector<std::string>& arguments, Role role) {
  std::vector<std::string> tensors;
  for (const std::string& argument : arguments) {
    TF_ASSIGN_OR_RETURN(const NamedTensor named, names.Find(argument, role));
    tensors.push_back(named.tensor.name());
  }
  return tensors;
}

// A GraphDef has no place for a checkpoint or for assets, so a model that has them is frozen.
StatusOr<std::shared_ptr<const Graph>> SelfContained(const Model& model, const Flags& flags,
                                                     const GradientRequest& request) {
  if (model.checkpoint.empty() && model.init_targets.empty() && flags.call.inits.empty()) {
    return model.graph;
  }
  const Deadline deadline(flags.call.timeout);
  FreezeOptions options{.outputs = request.ys,
                        .targets = request.xs,
                        .inits = flags.call.inits,
                        .session = {.files = {.readable = flags.call.readable}},
                        .run = deadline.run_options(),
                        .warn = ReportWarning};
  options.targets.insert(options.targets.end(), request.initial_gradients.begin(),
                         request.initial_gradients.end());
  TF_ASSIGN_OR_RETURN(FrozenModel frozen, graphrun::Freeze(model, options));
  TF_ASSIGN_OR_RETURN(const GraphFile file, GraphFile::Parse(std::move(frozen.graph_def)));
  TF_ASSIGN_OR_RETURN(Graph graph, ImportGraph(file));
  return std::make_shared<Graph>(std::move(graph));
}

}  // namespace

Status Grad(const Flags& flags) {
  const GradFlags& grad = flags.grad;
  if (!grad.initial_gradients.empty() && grad.initial_gradients.size() != grad.ys.size()) {
    return UsageError("give --initial once for each --of, or not at all");
  }
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model));
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, flags.model.signature));
  GradientRequest request;
  TF_ASSIGN_OR_RETURN(request.ys, Resolve(names, grad.ys, Role::kOutput));
  TF_ASSIGN_OR_RETURN(request.xs, Resolve(names, grad.xs, Role::kInput));
  TF_ASSIGN_OR_RETURN(request.initial_gradients,
                      Resolve(names, grad.initial_gradients, Role::kInput));
  if (grad.zeros) request.unconnected = GradientRequest::Unconnected::kZeros;
  TF_RETURN_IF_ERROR(CheckWritable(flags.out));

  TF_ASSIGN_OR_RETURN(const auto graph, SelfContained(model, flags, request));
  TF_ASSIGN_OR_RETURN(const GradientGraph result, AddGradients(*graph, request));
  TF_ASSIGN_OR_RETURN(const std::string bytes, ExportGraph(result.graph));
  TF_RETURN_IF_ERROR(WriteFileAtomically(flags.out, {bytes}));

  std::vector<std::vector<std::string>> rows;
  for (size_t i = 0; i < grad.xs.size(); ++i) {
    rows.push_back({Escaped(grad.xs[i]), Escaped(result.gradients[i].values)});
  }
  return Print(flags.json ? PairsJson(rows) : FormatTable(rows));
}

}  // namespace graphrun::cli
