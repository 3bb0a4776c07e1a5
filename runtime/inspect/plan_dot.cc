#include <map>

#include "runtime/inspect/plan_description.h"
#include "runtime/io/escape.h"

namespace graphrun {
namespace {

// For the inside of a quoted label, where Graphviz reads backslashes and character entities.
std::string DotText(std::string_view bytes) {
  std::string text;
  for (const char c : Printable(bytes)) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
    if (c == '&') text += "amp;";
  }
  return text;
}

class DotWriter {
 public:
  std::string Write(const PlanDescription& plan) && {
    int depth = 0;
    for (size_t i = 0; i < plan.steps.size(); ++i) {
      const PlannedStep& step = plan.steps[i];
      for (; depth > step.depth; --depth) nodes_ += "}\n";
      if (step.depth > depth) {
        StrAppend(&nodes_, "subgraph cluster_", *step.parent, " {\nlabel=\"",
                  DotText(plan.steps[*step.parent].name), "\";\n");
        depth = step.depth;
      }
      AddStep(step, StrCat("step_", i));
    }
    for (; depth > 0; --depth) nodes_ += "}\n";
    for (size_t i = 0; i < plan.fetches.size(); ++i) {
      AddEndpoint(StrCat("fetch_", i), plan.fetches[i].name);
      AddEdge(plan.fetches[i], std::nullopt, StrCat("fetch_", i));
    }
    return StrCat("digraph plan {\nnode [shape=box, style=filled];\n", nodes_, edges_, "}\n");
  }

 private:
  void AddStep(const PlannedStep& step, const std::string& id) {
    StrAppend(&nodes_, id, " [label=\"", DotText(step.op), "\\n", DotText(step.name),
              "\", fillcolor=",
              step.is_copy     ? "orange"
              : step.is_on_gpu ? "palegreen"
                               : "lightblue",
              "];\n");
    for (const PlannedTensor& input : step.inputs) AddEdge(input, step.parent, id);
  }

  void AddEndpoint(const std::string& id, std::string_view name) {
    StrAppend(&nodes_, id, " [label=\"", DotText(name), "\", shape=ellipse, fillcolor=white];\n");
  }

  // An edge in host memory is dashed.
  void AddEdge(const PlannedTensor& tensor, std::optional<size_t> body, const std::string& target) {
    if (tensor.source == PlannedTensor::Source::kConstant ||
        tensor.source == PlannedTensor::Source::kSizes)
      return;
    std::string source = StrCat("step_", tensor.step);
    if (tensor.source == PlannedTensor::Source::kFeed) {
      const auto [feed, is_new] = feeds_.try_emplace({body, tensor.name}, feeds_.size());
      source = StrCat("feed_", feed->second);
      if (is_new) AddEndpoint(source, tensor.name);
    }
    StrAppend(&edges_, source, " -> ", target,
              tensor.memory == HOST_MEMORY ? " [style=dashed]" : "", ";\n");
  }

  std::string nodes_;
  std::string edges_;
  std::map<std::pair<std::optional<size_t>, std::string>, size_t> feeds_;
};

}  // namespace

std::string PlanAsDot(const PlanDescription& plan) { return DotWriter().Write(plan); }

}  // namespace graphrun
