// graphrun grad
#include "cli/grad.h"

#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "cli/training_flags.h"
#include "compat/write_graph_def.h"
#include "runtime/graph/export.h"
#include "runtime/io/escape.h"
#include "runtime/model/resolve_as_of.h"
#include "runtime/training/minimize.h"

namespace graphrun::cli {
namespace {

constexpr char kGradFooter[] =
    R"(Writes the graph with the gradients added, and prints their names. --check compares them
with finite differences instead, and exits with status 1 if they differ.

--minimize writes a graph that trains the model, and suggests the 'run' command. Its --of is the
loss, or with --loss an output. Its --wrt are variables or constants, by name or by a pattern such
as 'dense/*'; the default is the trainable variables.

Examples:
  graphrun grad model.pb --of loss --wrt weights --wrt bias -o gradients.pb
  graphrun grad exported/ --of scores --wrt image -o saliency.pb --json
  graphrun grad model.pb --plugin my_op.so --of y --wrt x --check --order 2
  graphrun grad frozen.pb --minimize --of scores --loss cross-entropy --wrt 'dense/*' -o train.pb)";

StatusOr<std::vector<std::string>> ResolveAll(const TensorNames& names,
                                              const std::vector<std::string>& arguments,
                                              Role role) {
  std::vector<std::string> tensors;
  for (const std::string& argument : arguments) {
    TF_ASSIGN_OR_RETURN(const NamedTensor named, names.Find(argument, role));
    tensors.push_back(named.tensor.name());
  }
  return tensors;
}

Status CheckUsage(const Flags& flags) {
  const GradFlags& grad = flags.grad;
  if (!grad.minimize && grad.xs.empty()) return UsageError("--wrt is required");
  if (!grad.check && flags.out.empty()) return UsageError("--out is required");
  if (grad.minimize && grad.ys.size() > 1) return UsageError("--minimize takes one --of");
  if (!grad.initial_gradients.empty() && grad.initial_gradients.size() != grad.ys.size()) {
    return UsageError("give --initial once for each --of, or not at all");
  }
  return OkStatus();
}

Status WriteGradients(const GradJob& job) {
  const Flags& flags = job.flags;
  TF_ASSIGN_OR_RETURN(const GradientRequest request, job.Request());
  TF_ASSIGN_OR_RETURN(const auto graph, job.SelfContained(request));
  TF_ASSIGN_OR_RETURN(const GradientGraph result, AddGradients(*graph, request));
  TF_ASSIGN_OR_RETURN(const std::string bytes, ExportGraph(result.graph));
  TF_RETURN_IF_ERROR(compat::WriteGraphDef(flags.out, bytes));

  std::vector<std::vector<std::string>> rows;
  for (size_t i = 0; i < flags.grad.xs.size(); ++i) {
    rows.push_back({Escaped(flags.grad.xs[i]), Escaped(result.gradients[i].values)});
  }
  return PrintReportOn(flags.out, flags.json ? PairsJson(rows) : FormatTable(rows));
}

Status DoGrad(const Flags& flags) {
  TF_RETURN_IF_ERROR(CheckUsage(flags));
  const Deadline deadline(flags.call.timeout);
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model));
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, flags.model.signature));
  const GradJob job{flags,
                    model,
                    names,
                    {.inits = flags.call.inits,
                     .session = {.files = {.readable = flags.call.readable},
                                 .as_of = ResolveAsOf(model, flags.call.as_of)},
                     .run = deadline.run_options(),
                     .warn = ReportWarning}};
  if (flags.grad.check) return GradCheck(job);
  TF_RETURN_IF_ERROR(CheckOut(model, flags));
  return flags.grad.minimize ? GradMinimize(job) : WriteGradients(job);
}

// A switch that selects a form of `grad`, and heads the group of that form's flags.
Flag& AddForm(FlagSet& set, const char* name, bool& is_chosen, const char* help,
              const char* group) {
  return set.Switch(name, is_chosen, help).InGroup(group).Excludes("--initial").Excludes("--zeros");
}

void AddGradCheckFlags(FlagSet& set, Flags& flags) {
  const Flag& form = AddForm(set, "--check", flags.grad.check,
                             "Compare the gradients with finite differences", "Checking")
                         .Excludes("--out");
  const auto attach = [&form](Flag& flag) { flag.Needs(form.name).InGroup(form.group); };
  attach(set.Repeated("--feed", "TENSOR=SOURCE", flags.call.feeds,
                      "Give a tensor its value; other inputs are made up"));
  attach(AddShapeFlag(set, flags, "Make up an input of this shape"));
  attach(set.WholeNumber("--order", "1|2", flags.grad.order, "With 2, check second derivatives too",
                         1, 2));
  attach(AddAsOfFlag(set, flags.call));
}

void AddMinimizeFlags(FlagSet& set, Flags& flags) {
  const Flag& form =
      AddForm(set, "--minimize", flags.grad.minimize, "Add a training step", "Training")
          .Excludes("--check");
  for (Flag* flag : AddTrainingFlags(set, flags)) flag->Needs(form.name).InGroup(form.group);
}

void DeclareGrad(FlagSet& set, Flags& flags) {
  GradFlags& grad = flags.grad;
  set.Repeated("--of", "TENSOR", grad.ys, "Differentiate the sum of this").Required();
  set.Repeated("--wrt", "TENSOR", grad.xs, "Differentiate with respect to this");
  set.Repeated("--initial", "TENSOR", grad.initial_gradients, "Weight the elements of an --of");
  set.Switch("--zeros", grad.zeros, "Give zeros where no gradient reaches a --wrt");
  AddIgnoreMissingGradientsFlag(set, grad);
  AddWritingFlags(set, flags);
  AddGradCheckFlags(set, flags);
  AddMinimizeFlags(set, flags);
  AddJsonFlag(set, flags.json);
  AddModelFlags(set, flags);
}

}  // namespace

StatusOr<GradientRequest> GradJob::Request() const {
  GradientRequest request;
  TF_ASSIGN_OR_RETURN(request.ys, ResolveAll(names, flags.grad.ys, Role::kOutput));
  TF_ASSIGN_OR_RETURN(request.xs, ResolveAll(names, flags.grad.xs, Role::kInput));
  TF_ASSIGN_OR_RETURN(request.initial_gradients,
                      ResolveAll(names, flags.grad.initial_gradients, Role::kInput));
  if (flags.grad.zeros) request.unconnected = GradientRequest::Unconnected::kZeros;
  request.ignores_missing_gradients |= flags.grad.ignores_missing_gradients;
  return request;
}

StatusOr<std::shared_ptr<const Graph>> GradJob::SelfContained(
    const GradientRequest& request) const {
  if (!NeedsRestoring(model, restoring)) return model.graph;
  FreezeOptions options = restoring;
  options.outputs = request.ys;
  options.targets = request.xs;
  options.targets.insert(options.targets.end(), request.initial_gradients.begin(),
                         request.initial_gradients.end());
  TF_ASSIGN_OR_RETURN(Graph graph, FrozenGraph(model, options));
  return std::make_shared<Graph>(std::move(graph));
}

const Command kGrad = {"grad", "Add gradients or a training step to a model", kGradFooter,
                       Bind<Flags, DeclareGrad, DoGrad>};

}  // namespace graphrun::cli
