// graphrun plan
#include <algorithm>

#include "cli/call.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "runtime/inspect/plan_description.h"
#include "runtime/io/escape.h"

namespace graphrun::cli {
namespace {

constexpr char kPlanFooter[] =
    R"(Shows the steps that would compute the targets and fetches together: the device of each, the
memory of each argument, the copies, and why a step stays on the CPU. It needs no GPU. What the
flags leave out is filled in as 'graphrun bench' does.

Examples:
  graphrun plan model.pb --device gpu
  graphrun plan model.pb --device gpu --shape x=8,224,224,3 --fetch y --dot | dot -Tsvg >plan.svg)";

// "gpu host host"
std::string MemoriesText(const std::vector<PlannedTensor>& tensors) {
  std::vector<std::string_view> names;
  for (const PlannedTensor& tensor : tensors) names.push_back(MemoryName(tensor.memory));
  return StrJoin(names, " ");
}

std::string PlanText(const PlanDescription& plan) {
  std::vector<std::vector<std::string>> rows = {{"device", "op", "node", "inputs", "outputs"}};
  for (const PlannedStep& step : plan.steps) {
    rows.push_back({step.is_on_gpu ? "gpu" : "cpu",
                    std::string(size_t{2} * step.depth, ' ') + Escaped(step.op), Escaped(step.name),
                    MemoriesText(step.inputs), MemoriesText(step.outputs)});
    if (step.why_on_cpu.empty()) continue;
    rows.back().push_back(Escaped(step.why_on_cpu));
    rows.front().resize(rows.back().size(), "why on the CPU");
  }
  const int64_t copies = std::ranges::count(plan.steps, true, &PlannedStep::is_copy);
  const int64_t on_gpu = std::ranges::count(plan.steps, true, &PlannedStep::is_on_gpu);
  return StrCat(FormatTable(rows), "\nsteps on the GPU: ", on_gpu - copies,
                "; on the CPU: ", std::ssize(plan.steps) - on_gpu, "; copies: ", copies, "\n");
}

Status DoPlan(const Flags& flags) {
  TF_ASSIGN_OR_RETURN(Call call, Call::Load(flags));
  TF_RETURN_IF_ERROR(call.Complete(flags).status());
  // The plan depends on the values of the variables, which the CPU can restore for any device.
  const SessionOptions options = call.options;
  call.options.device = DeviceKind::kCpu;
  TF_RETURN_IF_ERROR(call.Restore());
  TF_RETURN_IF_ERROR(call.Initialize());
  TF_ASSIGN_OR_RETURN(SavedState variables, call.session.SaveState());
  TF_ASSIGN_OR_RETURN(
      const PlanDescription plan,
      DescribePlan(call.model.graph, call.SignatureFor(call.fetches, flags.call.targets),
                   call.FeedValues(), options, std::move(variables)));
  return Print(flags.json ? PlanJson(plan) : flags.dot ? PlanAsDot(plan) : PlanText(plan));
}

void DeclarePlan(FlagSet& set, Flags& flags) {
  AddCallFlags(set, flags.call, "Plan for a tensor; no file is written", "Has no effect");
  AddPrecisionFlag(set, flags.call);
  AddShapeFlag(set, flags, "Plan for an input of this shape");
  AddJsonFlag(set, flags.json);
  set.Switch("--dot", flags.dot, "Print a drawing for Graphviz").Excludes("--json");
  AddModelFlags(set, flags);
}

}  // namespace

const Command kPlan = {"plan", "Show where each step of a run would go", kPlanFooter,
                       Bind<Flags, DeclarePlan, DoPlan>};

}  // namespace graphrun::cli
