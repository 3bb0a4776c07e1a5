// graphrun inspect
#include <functional>
#include <set>

#include "absl/strings/ascii.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/json_reports.h"
#include "cli/model.h"
#include "runtime/inspect/graph_summary.h"
#include "runtime/io/escape.h"
#include "runtime/io/format_tensor.h"

namespace graphrun::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// The shortest name that finds the tensor.
std::string ShortName(Output tensor) {
  return tensor.index == 0 ? tensor.node->name() : tensor.name();
}

// A name for the file that the user is to provide, which none of `taken` has.
std::string FileName(const InputInfo& input, std::set<std::string>& taken) {
  std::string stem = ShortName(input.tensor);
  for (char& c : stem) {
    if (!absl::ascii_isalnum(c)) c = '_';
  }
  while (!taken.insert(stem).second) stem += '_';
  const bool is_raw = input.contents != nullptr && !input.contents->extension.empty();
  return StrCat(stem, is_raw ? input.contents->extension : ".npy");
}

std::string RunCommand(const Flags& flags, const OutputInfo& output) {
  const std::string& path = flags.model.path;
  std::string command = StrCat(ShellWord(flags.program), " run ",
                               ShellWord(path.starts_with('-') ? "./" + path : path));
  const auto add = [&](std::string_view flag, std::string_view value) {
    StrAppend(&command, " ", flag, " ", ShellWord(value));
  };
  for (const std::string& plugin : flags.model.plugins) add("--plugin", plugin);
  for (const Node* node : output.initializers) add("--init", node->name());
  std::set<std::string> files;
  for (const InputInfo& input : output.inputs) {
    if (input.is_training_switch()) {
      if (input.default_value == input.inference_value) continue;
      add("--feed", StrCat(ShortName(input.tensor), "=", input.inference_value));
    } else if (input.is_required || input.contents != nullptr) {
      add("--feed", StrCat(ShortName(input.tensor), "=", FileName(input, files)));
    }
  }
  add("--fetch", ShortName(output.tensor));
  return command;
}

// 1234567 as "1,234,567".
std::string Grouped(int64_t count) {
  std::string text = StrCat(count);
  for (auto i = std::ssize(text) - 3; i > 0; i -= 3) text.insert(i, ",");
  return text;
}

std::string Counted(int64_t count, std::string_view noun) {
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

std::string Overview(const Flags& flags, const Model& model, const GraphSummary& summary) {
  const bool is_text = model.file.encoding() == GraphFile::Encoding::kText;
  const int producer = model.graph->producer_version();
  std::string text =
      StrCat(Printable(flags.model.path), ": ", is_text ? "text" : "binary",
             " GraphDef, producer version ", producer == 0 ? "not stated" : StrCat(producer), "\n",
             Counted(model.graph->num_nodes(), "node"), ", ",
             Counted(summary.parameter_count, "parameter"), "\n");
  if (summary.variable_count > 0) {
    StrAppend(&text, "Not frozen: the trained values of ",
              Counted(summary.variable_count, "variable"),
              " are not in this file. --init gives initial ones.\n");
  }
  return text;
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

std::string InputsSections(const GraphSummary& summary) {
  Rows data;
  Rows switches;
  for (const InputInfo& input : summary.inputs) {
    (input.is_training_switch() ? switches : data)
        .push_back(
            {Escaped(input.tensor.name()), FormatType(input.dtype, input.shape), Remarks(input)});
  }
  return Section("Inputs", data) + Section("Training switches", switches);
}

std::string ProblemsSections(const GraphSummary& summary) {
  constexpr size_t kMaxConflicts = 5;
  Rows needed;
  for (const MissingOp& missing : summary.needed_missing_ops) {
    needed.push_back({Escaped(missing.reason), Counted(std::ssize(missing.nodes), "node")});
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

}  // namespace

Status Inspect(const Flags& flags) {
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model));
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  const GraphSummary summary = SummarizeGraph(view);
  const std::string command = summary.outputs.empty() ? "" : RunCommand(flags, summary.outputs[0]);
  if (flags.json) return Print(InspectJson(model, summary, command));

  std::string text = StrCat(Overview(flags, model, summary), OutputsSection(summary),
                            InputsSections(summary), ProblemsSections(summary));
  if (!command.empty()) {
    const bool can_run = summary.outputs[0].missing_ops.empty();
    text += Section(can_run ? "To run it" : "To run it, once a --plugin provides the missing ops",
                    {{command}});
  }
  return Print(text);
}

}  // namespace graphrun::cli
