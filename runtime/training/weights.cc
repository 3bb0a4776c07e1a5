#include "runtime/training/weights.h"

#include <fnmatch.h>

#include <set>

#include "absl/algorithm/container.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/gradients/activity.h"
#include "runtime/graph/names.h"
#include "runtime/graph/saved_variables.h"
#include "runtime/inspect/graph_view.h"
#include "runtime/registry/op_forms.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

using build::BuildError;
using Nodes = std::vector<const Node*>;

// TensorFlow 1 lists the nodes of the trainable variables in a collection.
std::set<std::string> ListedAsTrainable(const proto::MetaGraphDef& meta) {
  std::set<std::string> names;
  for (const auto& collection : meta.collection_def()) {
    if (collection.key() != "trainable_variables") continue;
    for (const std::string& item : collection.value().bytes_list().value()) {
      proto::VariableDef variable;
      if (!variable.ParseFromString(item)) continue;
      names.emplace(ParseTensorName(variable.variable_name()).node);
    }
  }
  return names;
}

// TensorFlow 2 marks its variables in the object graph. The result is by shared name.
Trainability MarksOfObjects(const GraphFile& file) {
  Trainability marks;
  const auto& objects = file.meta_graph()->object_graph_def().nodes();
  for (const auto& [id, variable] : VariablesOfObjects(file)) {
    const proto::SavedVariable& saved = objects[id].variable();
    marks[variable.name.empty() ? saved.name() : variable.name] |= saved.trainable();
  }
  return marks;
}

bool IsStatistic(const Node& node) {
  return Mentions(node.name(), {"moving_mean", "moving_var", "running_mean", "running_var"});
}

// Rsqrt(variance + epsilon)
bool InvertsDeviation(const Node& node) {
  return node.op() == "Rsqrt" && FormulaOfNode(*node.input(0).node) == "Add";
}

// x * Rsqrt(variance + epsilon), or x * (Rsqrt(variance + epsilon) * scale)
bool Normalizes(const Node& node) {
  if (node.op() != "Mul") return false;
  const Node& factor = *node.input(1).node;
  return InvertsDeviation(factor.op() == "Mul" ? *factor.input(0).node : factor);
}

// Whether the one output is input 0, but for its shape or dtype.
bool OnlyRecasts(const Node& node) {
  return node.op() == "Cast" || HasTrait<trait::Reshapes>(node) ||
         (HasTrait<trait::ForwardsInputs>(node) && node.num_inputs() == 1);
}

// Freezing may lose the names of the statistics, and batch normalisation may be written out. The
// defaults of features are no weights either.
void MarkNamelessStatistics(const Graph& graph, Trainability* marks) {
  std::vector<bool> is_passed(graph.num_nodes());
  const auto mark = [&](const Node* node) {
    for (; OnlyRecasts(*node); node = node->input(0).node) {
      if (is_passed[node->id()]) return;
      is_passed[node->id()] = true;
    }
    if (node->constant() != nullptr) marks->try_emplace(node->name(), false);
  };
  for (const Node* node : graph.nodes()) {
    if (HasTrait<trait::NormalizesBatch>(*node)) {
      mark(node->input(3).node);
      mark(node->input(4).node);
    } else if (HasTrait<trait::ParsesFeatures>(*node)) {
      for (const Output input : node->inputs()) mark(input.node);
    } else if (InvertsDeviation(*node) ||
               (Normalizes(*node) && node->input(0).node->op() == "Neg")) {
      mark(node->input(0).node->input(0).node);  // rsqrt(variance + epsilon), or -mean * factor
    } else if (node->op() == "Sub" && Normalizes(*node->input(1).node)) {
      mark(node->input(1).node->input(0).node);  // offset - mean * factor
    }
  }
}

// The floating variables and constants that a gradient may reach. A constant that belongs to a v1
// branch or loop cannot become a variable.
Nodes Candidates(const Graph& graph, Output loss) {
  std::vector<bool> is_conditional(graph.num_nodes());
  std::vector<Output> tensors;
  for (const Node* node : graph.nodes()) {
    bool conditional = node->control_flow() != ControlFlow::kNone;
    for (const Output input : node->inputs()) conditional |= is_conditional[input.node->id()];
    for (const Node* input : node->control_inputs()) conditional |= is_conditional[input->id()];
    is_conditional[node->id()] = conditional;
    const bool holds_value = node->constant() != nullptr || DeclaresVariable(*node->info());
    if (holds_value && !conditional && DataTypeIsFloating(node->attrs().at("dtype").type())) {
      tensors.push_back(node->output(0));
    }
  }
  const Activity activity(graph, tensors, {loss});
  Nodes nodes;
  for (const Output tensor : tensors) {
    if (activity.IsActive(tensor)) nodes.push_back(tensor.node);
  }
  return nodes;
}

bool SuitsPatterns(const Node& node, const Trainability& variables) {
  const auto variable = variables.find(node.name());
  if (variable != variables.end()) return variable->second;
  return node.constant() != nullptr && node.constant()->shape().dims() > 0 && !IsStatistic(node);
}

// Those nearest to the loss are the likeliest to be fine-tuned, and tend to come last.
std::string Listing(const Nodes& candidates, const Trainability& variables) {
  constexpr size_t kMaxListed = 20;
  const bool has_suitable =
      absl::c_any_of(candidates, [&](const Node* node) { return SuitsPatterns(*node, variables); });
  std::vector<std::string> lines;
  for (const Node* node : candidates) {
    if (!SuitsPatterns(*node, variables) && (has_suitable || !variables.contains(node->name())))
      continue;
    const PartialTensorShape shape = node->constant() != nullptr
                                         ? PartialTensorShape(node->constant()->shape())
                                         : node->attrs().at("shape").shape();
    lines.push_back(StrCat("\n  ", node->name(), "  ", shape));
  }
  if (lines.empty()) return "; the model has no other weights there either";
  const size_t omitted = lines.size() - std::min(lines.size(), kMaxListed);
  return StrCat(has_suitable ? "; choose by name or pattern (--wrt) among"
                             : "; none is marked as trainable, so choose by name (--wrt) among",
                omitted > 0 ? StrCat(" these and ", omitted, " more:") : ":",
                StrJoin(absl::MakeSpan(lines).subspan(omitted), ""));
}

}  // namespace

Trainability FindTrainability(const Model& model) {
  const proto::MetaGraphDef* meta = model.file.meta_graph();
  const std::set<std::string> listed =
      meta != nullptr ? ListedAsTrainable(*meta) : std::set<std::string>();
  const Trainability marks = meta != nullptr ? MarksOfObjects(model.file) : Trainability();
  Trainability variables;
  for (const Node* node : model.graph->nodes()) {
    if (!DeclaresVariable(*node->info())) continue;
    const auto mark = marks.find(VariableName(*node->info()));
    bool& is_trainable = variables[node->name()];
    if (mark != marks.end()) {
      is_trainable = mark->second;
    } else {
      is_trainable = listed.empty() ? !IsStatistic(*node) : listed.contains(node->name());
    }
  }
  return variables;
}

Trainability WithConstantsAsFallback(const Graph& graph, Output loss, Trainability variables) {
  const Nodes candidates = Candidates(graph, loss);
  const bool is_frozen = absl::c_none_of(
      candidates, [&variables](const Node* node) { return variables.contains(node->name()); });
  MarkNamelessStatistics(graph, &variables);
  for (const Node* node : candidates) {
    if (SuitsPatterns(*node, variables)) variables.try_emplace(node->name(), is_frozen);
  }
  return variables;
}

Nodes ChooseWeights(const Graph& graph, Output loss, const std::vector<std::string>& choices,
                    Trainability variables) {
  MarkNamelessStatistics(graph, &variables);
  const Nodes candidates = Candidates(graph, loss);
  const auto is_named = [](const Node* node, const std::string& choice) {
    return node->name() == choice || node->output(0).name() == choice;
  };
  const auto matches = [&](const Node* node, const std::string& choice) {
    return is_named(node, choice) || (SuitsPatterns(*node, variables) &&
                                      fnmatch(choice.c_str(), node->name().c_str(), 0) == 0);
  };
  for (const std::string& choice : choices) {
    if (absl::c_any_of(candidates, [&](const Node* node) { return matches(node, choice); })) {
      continue;
    }
    throw BuildError(errors::NotFound("'", choice, "' matches no weight that the loss depends on",
                                      Listing(candidates, variables)));
  }

  Nodes weights;
  absl::c_copy_if(candidates, std::back_inserter(weights), [&](const Node* node) {
    if (choices.empty()) return variables.contains(node->name()) && variables.at(node->name());
    return absl::c_any_of(choices,
                          [&](const std::string& choice) { return matches(node, choice); });
  });
  if (weights.empty()) {
    throw BuildError(errors::InvalidArgument("the loss depends on no trainable variable",
                                             Listing(candidates, variables)));
  }
  return weights;
}

// A read of a ref variable never copies it, which in TensorFlow that of a resource may.
const Node* ThawConstant(build::Builder* builder, const Node& constant) {
  const AttrMap attrs = {{"dtype", constant.output(0).dtype()},
                         {"shape", PartialTensorShape(constant.constant()->shape())}};
  builder->set_scope(constant.name());
  const Node* value = builder->AddNode("Const", {}, constant.attrs(), {}, "initial_value");
  Graph& graph = builder->graph();
  graph.ReplaceNode(&constant,
                    build::OrThrow(MakeNodeInfoForInputs(constant.name(), "VariableV2", attrs, {})),
                    {});
  graph.SetControlInputs(&constant, {});
  builder->Infer(constant);
  return builder->AddNode("Assign", {build::Value(builder, constant.output(0)),
                                     build::Value(builder, value->output(0))});
}

}  // namespace graphrun
