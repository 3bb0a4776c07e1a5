// graphrun inspect
#include <functional>

#include "absl/container/flat_hash_set.h"
#include "cli/arguments.h"
#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/input_index.h"
#include "cli/json_reports.h"
#include "cli/layer_table.h"
#include "cli/model.h"
#include "cli/suggested_command.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/inspect/layers/graph_page.h"
#include "runtime/inspect/layers/trace_data_flow.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/escape.h"
#include "runtime/io/file_system.h"
#include "runtime/io/format_tensor.h"
#include "runtime/model/locate.h"
#include "runtime/model/saved_functions.h"

namespace graphrun::cli {
namespace {

constexpr char kInspectFooter[] =
    R"(Lists the signatures or likely outputs, the inputs and any missing ops, sums up the layers and
their FLOPs, and suggests a 'run' command.

Examples:
  graphrun inspect model.pb
  graphrun inspect model.pb --json
  graphrun inspect exported/ --shape ids=1,128 --html model.html)";

struct InspectFlags {
  Flags common;
  bool lists_all_layers = false;
  std::optional<std::string> page;
};

using Rows = std::vector<std::vector<std::string>>;

std::string GroupedCount(int64_t count, std::string_view noun) {
  return StrCat(Grouped(count), " ", noun, count == 1 ? "" : "s");
}

// "a, b, c and 4 more"
template <typename Item, typename Name>
std::string Listing(const std::vector<Item>& items, size_t most, Name name) {
  std::vector<std::string> names;
  for (const Item& item : absl::MakeSpan(items).subspan(0, most)) {
    names.push_back(Escaped(std::invoke(name, item)));
  }
  return StrJoin(names, ", ") +
         (items.size() > most ? StrCat(" and ", items.size() - most, " more") : "");
}

// An op may be missing for several dtypes, and is listed once.
std::string OpListing(const std::vector<MissingOp>& missing_ops, size_t most) {
  std::vector<std::string> ops;
  for (const MissingOp& missing : missing_ops) {
    if (ops.empty() || ops.back() != missing.op) ops.push_back(missing.op);
  }
  return Listing(ops, most, std::identity());
}

std::string Section(std::string_view title, const Rows& rows) {
  return rows.empty() ? "" : StrCat("\n", title, "\n", FormatTable(rows, "  "));
}

std::string TagsText(const std::vector<std::string>& tags) {
  return tags.empty() ? "none" : Escaped(StrJoin(tags, ","));
}

std::string VariablesLine(const Model& model, const ModelSummary& summary) {
  if (!summary.checkpoint) {
    if (summary.graph.variable_count == 0) return "";
    return StrCat("Not frozen: the trained values of ",
                  GroupedCount(summary.graph.variable_count, "variable"),
                  " are not in this file. --checkpoint restores them, and --init gives initial "
                  "ones.\n");
  }
  const CheckpointSummary& checkpoint = *summary.checkpoint;
  if (!checkpoint.problem.ok()) {
    return StrCat("Cannot restore the variables: ", Printable(checkpoint.problem.message()), "\n");
  }
  return StrCat("Restores its variables from ", Printable(model.checkpoint), ", a V",
                checkpoint.version, " checkpoint of ",
                GroupedCount(checkpoint.tensor_count, "tensor"), "\n");
}

std::string Overview(const Model& model, const ModelSummary& summary) {
  const bool is_text = model.file.encoding() == GraphFile::Encoding::kText;
  const int producer = model.graph->producer_version();
  std::string text =
      StrCat(Printable(model.path), ": ", is_text ? "text " : "binary ", ModelKindName(model.kind),
             ", producer version ", producer == 0 ? "not stated" : StrCat(producer), "\n",
             GroupedCount(model.graph->num_nodes(), "node"), ", ",
             GroupedCount(summary.graph.parameter_count, "parameter"), "\n");
  if (IsFile(JoinPath(FolderOf(model.path), kHubModuleFile))) text += "A module of TF Hub\n";
  if (model.kind == ModelKind::kSavedModel) StrAppend(&text, "Tags: ", TagsText(model.tags), "\n");
  for (const std::vector<std::string>& tags : model.other_tags) {
    StrAppend(&text, "Another graph: --tags ", ShellWord(StrJoin(tags, ",")), "\n");
  }
  return text + VariablesLine(model, summary);
}

std::string OutputsSection(const GraphSummary& summary) {
  if (summary.outputs.empty()) {
    return "\nNo tensor looks like an output. 'graphrun shapes' lists them all.\n";
  }
  std::string text = "\nLikely outputs, the likeliest first\n";
  for (const OutputInfo& output : summary.outputs) {
    StrAppend(&text, "  ", Escaped(output.tensor.name()), "  ",
              FormatType(output.dtype, output.shape), "  (", Escaped(output.tensor.node->op()),
              ")\n");
    std::vector<InputInfo> required = output.inputs;
    std::erase_if(required, [](const InputInfo& input) { return !input.is_required; });
    Rows rows;
    const auto add = [&](std::string label, std::string listing) {
      if (!listing.empty()) rows.push_back({std::move(label), std::move(listing)});
    };
    add("needs", Listing(required, 12, [](const InputInfo& input) { return input.tensor.name(); }));
    add("init", Listing(output.initializers, 3, &Node::name));
    add("random", Listing(output.random_nodes, 2, &Node::name));
    add("missing", OpListing(output.missing_ops, 6));
    text += FormatTable(rows, "      ");
  }
  return text;
}

std::string Remarks(const InputInfo& input) {
  std::vector<std::string> remarks;
  if (input.contents != nullptr) remarks.push_back(StrCat("holds ", input.contents->description));
  if (input.is_training_switch()) remarks.push_back(input.inference_value + " for inference");
  if (!input.default_value.empty()) {
    remarks.push_back("default " + input.default_value);
  } else if (!input.is_required) {
    remarks.push_back("optional");
  } else if (input.is_training_switch()) {
    remarks.push_back("no default");
  }
  if (IsPipelineEnd(*input.tensor.node)) remarks.push_back("replaces the input pipeline");
  return StrJoin(remarks, "; ");
}

// "embed(ids, mask, training=False)"
std::string FunctionHeading(const Signature& function) {
  std::vector<std::string> parameters;
  for (const Signature::Argument& input : function.inputs) parameters.push_back(input.key);
  parameters.insert(parameters.end(), function.fixed_arguments.begin(),
                    function.fixed_arguments.end());
  return Escaped(StrCat(function.name, "(", StrJoin(parameters, ", "), ")"));
}

std::string FunctionsSection(const Model& model) {
  Rows rows;
  for (const SavedFunction& function : ListSavedFunctions(model)) {
    if (model.FindSignature(function.signature.name).ok()) continue;
    std::vector<std::string> types;
    for (const Signature::Argument& input : function.signature.inputs) {
      types.push_back(FormatType(input.dtype, input.shape));
    }
    rows.push_back({FunctionHeading(function.signature), StrJoin(types, ", ")});
  }
  return Section("Saved functions, which --signature takes too", rows);
}

std::string FeaturesSections(const GraphSummary& summary) {
  std::string text;
  for (const InputInfo& input : summary.inputs) {
    Rows rows;
    for (const ExampleFeature& feature : input.features) {
      rows.push_back({Escaped(feature.key), FormatType(feature.dtype, feature.shape),
                      feature.is_sequence   ? "at each step"
                      : feature.is_required ? ""
                                            : "optional"});
    }
    text += Section(StrCat("Features in ", Escaped(input.tensor.name())), rows);
  }
  return text;
}

std::string SignaturesSection(const Model& model, const GraphView& view,
                              const GraphSummary& summary) {
  std::string text = model.signatures.empty() ? "" : "\nSignatures\n";
  const InputIndex inputs(summary);
  const Signature* const default_signature = model.DefaultSignature();
  for (const Signature& signature : model.signatures) {
    StrAppend(&text, "  ",
              signature.is_function ? FunctionHeading(signature) : Escaped(signature.name),
              &signature == default_signature ? "  (the default)" : "", "\n");
    Rows rows;
    const auto add = [&](const char* role, const Signature::Argument& declared) {
      const Signature::Argument argument = CompleteArgument(view, declared);
      const InputInfo* input = inputs.Find(TensorNamed(*model.graph, argument.tensor));
      rows.push_back({role, Escaped(argument.key), FormatType(argument.dtype, argument.shape),
                      Escaped(argument.tensor),
                      argument.default_value ? "optional"
                      : input != nullptr     ? Remarks(*input)
                                             : ""});
    };
    for (const Signature::Argument& input : signature.inputs) add("input", input);
    for (const Signature::Argument& output : signature.outputs) add("output", output);
    text += FormatTable(rows, "      ");
  }
  return text;
}

std::string SetupSections(const Model& model) {
  Rows targets;
  for (const std::string& node : model.init_targets) {
    targets.push_back({"init", Escaped(node), "runs when the model is loaded"});
  }
  for (const std::string& node : model.train_targets) {
    targets.push_back({"train", Escaped(node), "give it as a --target"});
  }
  Rows assets;
  for (const Asset& asset : model.assets) {
    const bool exists = IsFile(asset.path) || IsFolder(asset.path);
    assets.push_back({Printable(asset.path), exists ? "" : "missing"});
  }
  return Section("Targets", targets) + Section("Assets", assets);
}

// Without those that a signature has shown.
std::string InputsSections(const Model& model, const ModelSummary& summary) {
  absl::flat_hash_set<Output> with_key;
  if (summary.signature != nullptr) {
    for (const Signature::Argument& argument : summary.signature->inputs) {
      with_key.insert(TensorNamed(*model.graph, argument.tensor));
    }
  }
  Rows data;
  Rows switches;
  for (const InputInfo& input : summary.graph.inputs) {
    if (with_key.contains(input.tensor)) continue;
    (input.is_training_switch() ? switches : data)
        .push_back(
            {Escaped(input.tensor.name()), FormatType(input.dtype, input.shape), Remarks(input)});
  }
  return Section(summary.signature != nullptr ? "Other inputs" : "Inputs", data) +
         Section("Training switches", switches);
}

std::string ProblemsSections(const GraphSummary& summary) {
  constexpr size_t kMaxConflicts = 5;
  Rows needed;
  for (const MissingOp& missing : summary.needed_missing_ops) {
    needed.push_back({Escaped(missing.reason), GroupedCount(std::ssize(missing.nodes), "node")});
  }
  Rows unneeded;
  if (!summary.other_missing_ops.empty()) {
    unneeded.push_back({OpListing(summary.other_missing_ops, 20)});
  }
  Rows conflicts;
  for (const Status& conflict : absl::MakeSpan(summary.shape_conflicts).subspan(0, kMaxConflicts)) {
    conflicts.push_back({Printable(conflict.message())});
  }
  if (summary.shape_conflicts.size() > kMaxConflicts) {
    conflicts.push_back({"and more, which 'graphrun shapes' lists"});
  }
  return Section("Missing ops that these outputs need", needed) +
         Section("Missing ops that they do not need", unneeded) +
         Section("Shape conflicts", conflicts);
}

std::string InspectText(const Model& model, const GraphView& view, const ModelSummary& summary,
                        const std::string& layers, const std::string& command) {
  const GraphSummary& graph = summary.graph;
  std::string text =
      StrCat(Overview(model, summary), SignaturesSection(model, view, graph),
             summary.signature != nullptr ? "" : OutputsSection(graph),
             InputsSections(model, summary), FeaturesSections(graph), FunctionsSection(model),
             layers, SetupSections(model), ProblemsSections(graph));
  if (!command.empty()) {
    const bool can_run = summary.signature != nullptr ? graph.needed_missing_ops.empty()
                                                      : graph.outputs[0].missing_ops.empty();
    text += Section(can_run ? "To run it" : "To run it, once a --plugin provides the missing ops",
                    {{command}});
  }
  return text;
}

StatusOr<LayerTree> LayersOfModel(const Model& model, const ModelSummary& summary,
                                  const Flags& flags) {
  ShapeOverrides shapes;
  if (!flags.shapes.empty()) {
    const auto signature =
        summary.signature != nullptr ? std::optional(summary.signature->name) : std::nullopt;
    TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, signature));
    TF_ASSIGN_OR_RETURN(shapes, ResolveShapes(names, flags.shapes));
  }
  TF_ASSIGN_OR_RETURN(DataFlow flow, TraceDataFlow(*model.graph, summary, shapes));
  return GroupIntoLayers(std::move(flow));
}

Status DoInspect(const InspectFlags& own) {
  const Flags& flags = own.common;
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model));
  if (own.page) {
    TF_RETURN_IF_ERROR(CommandFiles::Of(model, flags).AddOutput(*own.page, "--html"));
    TF_RETURN_IF_ERROR(CheckWritable(*own.page));
  }
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  const Signature* signature = nullptr;
  if (flags.model.signature) {
    TF_ASSIGN_OR_RETURN(signature, model.FindSignature(*flags.model.signature));
  }
  const ModelSummary summary = SummarizeModel(model, view, signature);
  TF_ASSIGN_OR_RETURN(const LayerTree layers, LayersOfModel(model, summary, flags));
  const std::string command = SuggestedCommand(flags, model, summary);
  const std::string report =
      flags.json
          ? InspectJson(model, view, summary, layers, command)
          : InspectText(model, view, summary, LayerTable(layers, own.lists_all_layers), command);
  if (!own.page) return Print(report);
  TF_RETURN_IF_ERROR(WriteFileAtomically(*own.page, {GraphPage(layers, flags.model.path)}));
  return PrintReportOn(*own.page, report);
}

void DeclareInspect(FlagSet& set, InspectFlags& flags) {
  set.Text("--html", "FILE", flags.page, "Draw the model on a page");
  set.Switch("--layers", flags.lists_all_layers, "List every layer, however many");
  AddShapeFlag(set, flags.common, "Count the FLOPs for this shape of an input");
  AddJsonFlag(set, flags.common.json);
  AddModelFlags(set, flags.common);
}

}  // namespace

const Command kInspect = {"inspect", "Show how to run a model", kInspectFooter,
                          Bind<InspectFlags, DeclareInspect, DoInspect>};

}  // namespace graphrun::cli
