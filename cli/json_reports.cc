// The only file of the command line that includes nlohmann-json, which is slow to compile.
#include "cli/json_reports.h"

#include <nlohmann/json.hpp>

#include "runtime/io/escape.h"
#include "runtime/model/saved_functions.h"

namespace graphrun::cli {
namespace {

using Json = nlohmann::ordered_json;

Json TextOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

template <typename Range, typename Convert>
Json ArrayOf(const Range& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json TypeJson(DataType dtype, const PartialTensorShape& shape) {
  const auto size_json = [](int64_t size) { return size < 0 ? Json() : Json(size); };
  Json json;
  json["dtype"] = dtype == DT_INVALID ? Json() : Json(DataTypePythonName(dtype));
  json["shape"] = shape.unknown_rank() ? Json() : ArrayOf(shape.dim_sizes(), size_json);
  return json;
}

Json TensorJson(Output tensor, DataType dtype, const PartialTensorShape& shape) {
  Json json;
  json["name"] = Escaped(tensor.name());
  json["op"] = Escaped(tensor.node->op());
  json.update(TypeJson(dtype, shape));
  return json;
}

// NaN becomes null.
Json FlopsJson(double flops) {
  return flops < 1e18 ? Json(static_cast<int64_t>(flops)) : Json(flops);
}

void AddLayersJson(const LayerTree& tree, Json& json) {
  json["flops"] = FlopsJson(tree.root.flops);
  json["flops_inputs"] = Json::array();
  for (const FlowOp& op : tree.flow.ops) {
    if (op.role != FlowOp::Role::kInput) continue;
    Json input = {{"name", Escaped(op.name)}};
    input.update(TypeJson(op.outputs[0].dtype, op.outputs[0].shape));
    json["flops_inputs"].push_back(std::move(input));
  }
  json["has_open_loop"] = tree.flow.has_open_loop;
  json["layers"] = ArrayOf(LayersOf(tree.root), [&tree](const ModelPart* layer) {
    const FlowType& result = ResultOf(*layer, tree.flow);
    Json item = {{"name", Escaped(layer->path)}, {"op", Escaped(tree.flow.ops[layer->main_op].op)}};
    item.update(TypeJson(result.dtype, result.shape));
    item["parameter_count"] = layer->parameters;
    item["flops"] = FlopsJson(layer->flops);
    return item;
  });
}

Json FeedJson(const std::pair<Output, Tensor>& feed) {
  return TensorJson(feed.first, feed.second.dtype(), feed.second.shape());
}

Json NodeJson(const Node* node) {
  Json json;
  json["name"] = Escaped(node->name());
  json["op"] = Escaped(node->op());
  return json;
}

Json PlannedTensorJson(const PlannedTensor& tensor) {
  Json json;
  json["name"] = Escaped(tensor.name);
  json["dtype"] = DataTypePythonName(BaseType(tensor.dtype));
  json["memory"] = MemoryName(tensor.memory);
  return json;
}

Json PlannedStepJson(const PlannedStep& step) {
  Json json;
  json["op"] = Escaped(step.op);
  json["device"] = step.is_on_gpu ? "gpu" : "cpu";
  json["name"] = Escaped(step.name);
  json["inputs"] = ArrayOf(step.inputs, PlannedTensorJson);
  json["outputs"] = ArrayOf(step.outputs, PlannedTensorJson);
  json["why_on_cpu"] = TextOrNull(Escaped(step.why_on_cpu));
  json["parent"] = step.parent ? Json(*step.parent) : Json();
  return json;
}

Json FeatureJson(const ExampleFeature& feature) {
  Json json;
  json["key"] = Escaped(feature.key);
  json.update(TypeJson(feature.dtype, feature.shape));
  json["required"] = feature.is_required;
  json["sequence"] = feature.is_sequence;
  return json;
}

Json InputJson(const InputInfo& input) {
  Json json = TensorJson(input.tensor, input.dtype, input.shape);
  json["required"] = input.is_required;
  json["default"] = TextOrNull(input.default_value);
  json["inference_value"] = TextOrNull(input.inference_value);
  json["holds"] = input.contents != nullptr ? Json(input.contents->description) : Json();
  json["features"] = ArrayOf(input.features, FeatureJson);
  return json;
}

Json MissingOpJson(const MissingOp& missing) {
  Json json;
  json["op"] = Escaped(missing.op);
  json["reason"] = Escaped(missing.reason);
  json["node_count"] = missing.nodes.size();
  return json;
}

Json OutputJson(const OutputInfo& output) {
  Json json = TensorJson(output.tensor, output.dtype, output.shape);
  json["inputs"] = ArrayOf(output.inputs, InputJson);
  json["initializers"] = ArrayOf(output.initializers, NodeJson);
  json["random_nodes"] = ArrayOf(output.random_nodes, NodeJson);
  json["missing_ops"] = ArrayOf(output.missing_ops, MissingOpJson);
  return json;
}

Json NamesJson(const std::vector<std::string>& names) { return ArrayOf(names, Escaped); }

Json SignatureJson(const GraphView& view, const Signature& signature) {
  const auto argument_json = [&view](const Signature::Argument& declared) {
    const Signature::Argument argument = CompleteArgument(view, declared);
    Json json;
    json["key"] = Escaped(argument.key);
    json["name"] = Escaped(argument.tensor);
    json.update(TypeJson(argument.dtype, argument.shape));
    return json;
  };
  Json json;
  json["name"] = Escaped(signature.name);
  json["method"] = TextOrNull(Escaped(signature.method));
  json["inputs"] = ArrayOf(signature.inputs, argument_json);
  json["outputs"] = ArrayOf(signature.outputs, argument_json);
  return json;
}

Json CheckpointJson(const std::string& prefix, const CheckpointSummary& checkpoint) {
  Json json;
  json["prefix"] = Escaped(prefix);
  json["version"] = checkpoint.version == 0 ? Json() : Json(checkpoint.version);
  json["tensor_count"] = checkpoint.tensor_count;
  json["problem"] = TextOrNull(Escaped(checkpoint.problem.message()));
  return json;
}

Json OpChangeJson(const compat::OpChange& change) {
  return {{"op", Escaped(change.op)},
          {"rule", change.rule},
          {"reason", Printable(change.reason)},
          {"advice", Printable(change.advice)}};
}

Json SupportJson(const compat::OpSupport& support) {
  constexpr const char* kGradients[] = {"missing", "not-differentiable", "registered"};
  Json json;
  json["devices"] = NamesJson(support.devices);
  json["kernels"] = ArrayOf(support.kernels, [](const compat::OpSupport::Kernel& kernel) {
    return Json{{"device", Escaped(kernel.device)}, {"constraints", Printable(kernel.constraints)}};
  });
  json["gradient"] = kGradients[static_cast<int>(support.gradient)];
  return json;
}

Json OpJson(const compat::OpDescription& op) {
  const auto spec = [](const compat::OpDescription::Part& part) { return Printable(part.spec); };
  Json json;
  json["name"] = Escaped(op.name);
  json["summary"] = TextOrNull(Printable(op.summary));
  json["inputs"] = ArrayOf(op.inputs, spec);
  json["outputs"] = ArrayOf(op.outputs, spec);
  json["attrs"] = ArrayOf(op.attrs, spec);
  json["stateful"] = op.is_stateful;
  json["deprecated_at"] = op.deprecation ? Json(op.deprecation->version) : Json();
  if (op.support) json.update(SupportJson(*op.support));
  return json;
}

Json ProfileEntryJson(const ProfileEntry& entry) {
  Json json;
  if (!entry.name.empty()) json["name"] = Escaped(entry.name);
  json["op"] = Escaped(entry.op);
  json["calls"] = entry.calls;
  json["ms"] = entry.ms;
  json["flops"] = entry.flops;
  json["bytes"] = entry.bytes;
  return json;
}

}  // namespace

std::string ShapesJson(const std::vector<ListedTensor>& tensors) {
  // A line for each tensor suits grep, and an ordered object would take quadratic time to fill.
  std::vector<std::string> lines;
  for (const ListedTensor& tensor : tensors) {
    if (tensor.dtype == DT_INVALID) continue;
    lines.push_back(StrCat("\n  ", Json(Escaped(tensor.name)).dump(), ": ",
                           TypeJson(tensor.dtype, tensor.shape).dump()));
  }
  return StrCat("{", StrJoin(lines, ","), "\n}\n");
}

std::string PairsJson(const std::vector<std::vector<std::string>>& rows) {
  Json json = Json::object();
  for (const std::vector<std::string>& row : rows) json[row.at(0)] = row.at(1);
  return json.dump(2) + "\n";
}

std::string BenchJson(const Timings& timings, int threads, const Feeds& made_up,
                      const Profile* profile, const std::vector<Deviation>& deviations) {
  Json json;
  json["median_ms"] = timings.median_ms;
  json["mean_ms"] = timings.mean_ms;
  json["min_ms"] = timings.min_ms;
  json["p90_ms"] = timings.p90_ms;
  json["max_ms"] = timings.max_ms;
  json["first_run_ms"] = timings.first_ms;
  json["runs"] = timings.runs;
  json["threads"] = threads;
  json["made_up_inputs"] = ArrayOf(made_up, FeedJson);
  for (const Deviation& deviation : deviations) {
    const char* const measure = deviation.counts_elements ? "differing_share" : "relative_error";
    json["against_float32"][deviation.output][measure] = deviation.amount;
  }
  if (profile != nullptr) {
    json["steps"] = ArrayOf(profile->steps, ProfileEntryJson);
    json["ops"] = ArrayOf(profile->ops, ProfileEntryJson);
  }
  return json.dump() + "\n";
}

std::string TraceJson(const Profile& profile) {
  Json json;
  json["traceEvents"] = ArrayOf(profile.trace, [&profile](const TraceEvent& event) {
    const ProfileEntry& step = profile.steps[event.step];
    Json item;
    item["name"] = Escaped(step.op);
    item["ph"] = "X";
    item["ts"] = event.start_us;
    item["dur"] = event.duration_us;
    item["pid"] = item["tid"] = 1;
    item["args"]["node"] = Escaped(step.name);
    return item;
  });
  return json.dump() + "\n";
}

std::string PlanJson(const PlanDescription& plan) {
  Json json;
  json["steps"] = ArrayOf(plan.steps, PlannedStepJson);
  return json.dump(2) + "\n";
}

std::string CheckJson(const std::vector<GradientCheck>& checks, const Feeds& made_up) {
  Json json;
  json["passed"] = std::ranges::all_of(checks, &GradientCheck::passed);
  json["checks"] = ArrayOf(checks, [](const GradientCheck& check) {
    Json item;
    item["wrt"] = Escaped(check.x);
    item["order"] = check.order;
    item["passed"] = check.passed();
    item["error"] = check.error;
    item["tolerance"] = check.tolerance;
    item["element"] = check.element;
    item["gradient"] = check.analytic;
    item["finite_difference"] = check.numeric;
    return item;
  });
  json["made_up_inputs"] = ArrayOf(made_up, FeedJson);
  return json.dump(2) + "\n";
}

std::string TrainingJson(const TrainingGraph& training, const std::string& output,
                         const std::string& command) {
  Json json;
  json["init"] = Escaped(training.init);
  json["train"] = Escaped(training.train);
  json["loss"] = Escaped(training.loss);
  json["output"] = training.labels.empty() ? Json() : Json(Escaped(output));
  json["labels"] = TextOrNull(Escaped(training.labels));
  json["learning_rate"] = Escaped(training.learning_rate);
  json["weights"] = ArrayOf(training.weights, [](const TrainingGraph::Weight& weight) {
    Json item;
    item["name"] = Escaped(weight.name);
    item["sparse"] = weight.is_sparse;
    return item;
  });
  json["command"] = command;
  return json.dump(2) + "\n";
}

std::string InspectJson(const Model& model, const GraphView& view,
                        const ModelSummary& model_summary, const LayerTree& layers,
                        const std::string& command) {
  const GraphSummary& summary = model_summary.graph;
  const int producer = model.graph->producer_version();
  Json json;
  json["format"] = ModelKindName(model.kind);
  json["encoding"] = model.file.encoding() == GraphFile::Encoding::kText ? "text" : "binary";
  json["producer_version"] = producer == 0 ? Json() : Json(producer);
  json["node_count"] = model.graph->num_nodes();
  json["parameter_count"] = summary.parameter_count;
  json["variable_count"] = summary.variable_count;
  json["tags"] = NamesJson(model.tags);
  json["other_tags"] = ArrayOf(model.other_tags, NamesJson);
  json["signatures"] = ArrayOf(
      model.signatures, [&](const Signature& signature) { return SignatureJson(view, signature); });
  json["functions"] = ArrayOf(ListSavedFunctions(model), [&](const SavedFunction& function) {
    Json item = SignatureJson(view, function.signature);
    item["fixed_arguments"] = NamesJson(function.signature.fixed_arguments);
    return item;
  });
  const Signature* default_signature = model.DefaultSignature();
  json["default_signature"] =
      default_signature != nullptr ? Json(Escaped(default_signature->name)) : Json();
  json["checkpoint"] = model_summary.checkpoint
                           ? CheckpointJson(model.checkpoint, *model_summary.checkpoint)
                           : Json();
  json["assets"] = ArrayOf(model.assets, [](const Asset& asset) { return Escaped(asset.path); });
  json["init_targets"] = NamesJson(model.init_targets);
  json["train_targets"] = NamesJson(model.train_targets);
  json["outputs"] = ArrayOf(summary.outputs, OutputJson);
  json["missing_ops"]["needed"] = ArrayOf(summary.needed_missing_ops, MissingOpJson);
  json["missing_ops"]["unneeded"] = ArrayOf(summary.other_missing_ops, MissingOpJson);
  json["shape_conflicts"] = ArrayOf(
      summary.shape_conflicts, [](const Status& conflict) { return Escaped(conflict.message()); });
  AddLayersJson(layers, json);
  json["command"] = TextOrNull(command);
  return json.dump(2) + "\n";
}

std::string OpChangesJson(const compat::OpChanges& changes) {
  Json json;
  json["breaking"] = ArrayOf(changes.breaking, OpChangeJson);
  json["warnings"] = ArrayOf(changes.warnings, OpChangeJson);
  json["missing"] = NamesJson(changes.missing);
  json["added"] = NamesJson(changes.added);
  json["changed"] = NamesJson(changes.changed);
  json["unchanged"] = changes.unchanged;
  return json.dump(2) + "\n";
}

std::string OpsJson(const std::vector<compat::OpDescription>& ops) {
  return Json{{"ops", ArrayOf(ops, OpJson)}}.dump(2) + "\n";
}

std::string FindingsJson(const compat::Findings& findings) {
  Json json;
  json["ok"] = findings.Count(compat::Severity::kError) == 0;
  json["findings"] = ArrayOf(findings.Sorted(), [](const compat::Finding& finding) {
    return Json{{"severity", compat::SeverityName(finding.severity)},
                {"kind", finding.kind},
                {"message", Printable(finding.message)},
                {"nodes", NamesJson(finding.nodes)}};
  });
  return json.dump(2) + "\n";
}

std::string VerdictsJson(const std::vector<compat::Verdict>& verdicts) {
  Json json;
  json["checks"] = ArrayOf(verdicts, [](const compat::Verdict& verdict) {
    return Json{{"case", Escaped(verdict.folder)},
                {"check", verdict.check},
                {"passed", verdict.passed()},
                {"failure", TextOrNull(Printable(verdict.failure))},
                {"parting", TextOrNull(verdict.parting)}};
  });
  return json.dump(2) + "\n";
}

}  // namespace graphrun::cli
