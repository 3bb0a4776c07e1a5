// graphrun grad --check
#include "absl/algorithm/container.h"
#include "absl/strings/str_format.h"
#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/grad.h"
#include "cli/json_reports.h"
#include "runtime/inspect/gradient_check.h"
#include "runtime/inspect/initializers.h"
#include "runtime/io/escape.h"
#include "runtime/training/minimize.h"

namespace graphrun::cli {
namespace {

// Sets the feeds and inits of `options`, which is for `graph`. Returns the feeds that it made up.
StatusOr<Feeds> CompleteOptions(const GradJob& job, const Graph& graph,
                                GradientCheckOptions& options) {
  const Graph& original = *job.model.graph;
  Endpoints endpoints;
  for (const auto* names : {&options.ys, &options.xs}) {
    for (const std::string& name : *names) {
      TF_ASSIGN_OR_RETURN(endpoints.fetches.emplace_back(), original.FindTensor(name));
    }
  }
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(original));
  TF_ASSIGN_OR_RETURN(Feeds feeds,
                      ResolveFeeds(job.names, job.flags.call.feeds, options.session.files));
  TF_ASSIGN_OR_RETURN(const ShapeOverrides shapes, ResolveShapes(job.names, job.flags.shapes));
  TF_ASSIGN_OR_RETURN(Feeds made_up, MakeUpInputs(view, endpoints, feeds, shapes));
  ReportMadeUp(made_up);
  absl::c_copy(made_up, std::back_inserter(feeds));
  for (const auto& [tensor, value] : feeds) {
    // Freezing drops what is not needed.
    if (graph.NodeNamed(tensor.node->name())) options.feeds.emplace_back(tensor.name(), value);
  }
  if (!NeedsRestoring(job.model, job.restoring)) {
    for (const Node* node : FindInitializers(view, NeededNodes(original, endpoints))) {
      options.inits.push_back(node->name());
    }
  }
  return made_up;
}

// The first order has a check for each --wrt. The second has these, and one for each --of.
void NameAsGiven(const GradFlags& flags, std::vector<GradientCheck>& checks) {
  std::vector<std::string> names = flags.xs;
  absl::c_copy(flags.xs, std::back_inserter(names));
  for (const std::string& y : flags.ys) names.push_back(StrCat("incoming gradient of ", y));
  for (size_t i = 0; i < checks.size(); ++i) checks[i].x = names.at(i);
}

std::string CheckText(const std::vector<GradientCheck>& checks) {
  std::vector<std::vector<std::string>> rows;
  for (const GradientCheck& check : checks) {
    rows.push_back({check.passed() ? "ok" : "MISMATCH", Escaped(check.x),
                    StrCat("order ", check.order),
                    absl::StrFormat("error %.2g of %.2g allowed", check.error, check.tolerance),
                    absl::StrFormat("element %d: gradient %.6g, finite difference %.6g",
                                    check.element, check.analytic, check.numeric)});
  }
  return FormatTable(rows);
}

}  // namespace

Status GradCheck(const GradJob& job) {
  TF_ASSIGN_OR_RETURN(const GradientRequest request, job.Request());
  TF_ASSIGN_OR_RETURN(const auto graph, job.SelfContained(request));
  GradientCheckOptions options{.ys = request.ys,
                               .xs = request.xs,
                               .order = job.flags.grad.order,
                               .session = job.restoring.session,
                               .run = job.restoring.run,
                               .ignores_missing_gradients = request.ignores_missing_gradients};
  TF_ASSIGN_OR_RETURN(const Feeds made_up, CompleteOptions(job, *graph, options));
  TF_ASSIGN_OR_RETURN(std::vector<GradientCheck> checks, CheckGradients(*graph, options));
  NameAsGiven(job.flags.grad, checks);
  TF_RETURN_IF_ERROR(Print(job.flags.json ? CheckJson(checks, made_up) : CheckText(checks)));
  if (absl::c_all_of(checks, std::mem_fn(&GradientCheck::passed))) return OkStatus();
  return errors::FailedPrecondition(
      "a gradient differs from finite differences: it is wrong, or the graph is not smooth around "
      "these inputs");
}

}  // namespace graphrun::cli
