#include "cli/suggested_command.h"

#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "cli/input_index.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/io/escape.h"

namespace graphrun::cli {
namespace {

// The shortest name that finds the tensor.
std::string ShortName(Output tensor) {
  return tensor.index == 0 ? tensor.node->name() : tensor.name();
}

class CommandBuilder {
 public:
  explicit CommandBuilder(const Flags& flags) {
    const std::string& path = flags.model.path;
    text_ = StrCat(ShellWord(flags.program), " run ",
                   ShellWord(path.starts_with('-') ? "./" + path : path));
    for (const std::string& plugin : flags.model.plugins) Add("--plugin", plugin);
    if (flags.model.checkpoint) Add("--checkpoint", *flags.model.checkpoint);
    if (flags.model.tags) Add("--tags", *flags.model.tags);
  }

  const std::string& text() const { return text_; }

  void Add(std::string_view flag, std::string_view value) {
    StrAppend(&text_, " ", flag, " ", ShellWord(value));
  }

  // Feeds `name` a training switch's value for inference, or else a file that the user provides.
  void Feed(const std::string& name, const InputInfo& input) {
    if (!fed_.insert(input.tensor.name()).second) return;
    if (!input.is_training_switch()) {
      Add("--feed", StrCat(name, "=", FileName(name, input)));
    } else if (input.default_value != input.inference_value) {
      Add("--feed", StrCat(name, "=", input.inference_value));
    }
  }

 private:
  std::string FileName(std::string stem, const InputInfo& input) {
    for (char& c : stem) {
      if (!absl::ascii_isalnum(c)) c = '_';
    }
    // No stem has a dash of its own.
    if (const int uses = ++stem_uses_[stem]; uses > 1) StrAppend(&stem, "-", uses);
    const bool is_raw = input.contents != nullptr && !input.contents->extension.empty();
    return StrCat(stem, is_raw ? input.contents->extension : ".npy");
  }

  std::string text_;
  std::map<std::string, int> stem_uses_;
  std::set<std::string> fed_;
};

}  // namespace

std::string SuggestedCommand(const Flags& flags, const Model& model, const ModelSummary& summary) {
  if (summary.graph.outputs.empty()) return "";
  const Signature* signature = summary.signature;
  const auto outputs =
      absl::MakeSpan(summary.graph.outputs).subspan(0, signature != nullptr ? SIZE_MAX : 1);
  CommandBuilder command(flags);
  if (signature != nullptr && signature != model.DefaultSignature()) {
    command.Add("--signature", signature->name);
  }
  std::set<const Node*> inits;
  for (const OutputInfo& output : outputs) {
    for (const Node* node : output.initializers) {
      if (inits.insert(node).second) command.Add("--init", node->name());
    }
  }
  if (signature != nullptr) {
    const InputIndex inputs(summary.graph);
    for (const Signature::Argument& argument : signature->inputs) {
      const Output tensor = TensorNamed(*model.graph, argument.tensor);
      if (tensor.node == nullptr || argument.default_value) continue;
      const InputInfo* info = inputs.Find(tensor);
      command.Feed(argument.key, info == nullptr ? InputInfo{tensor} : *info);
    }
  }
  for (const OutputInfo& output : outputs) {
    for (const InputInfo& input : output.inputs) {
      const bool has_file = signature == nullptr && input.contents != nullptr;
      if (input.is_required || input.is_training_switch() || has_file) {
        command.Feed(ShortName(input.tensor), input);
      }
    }
  }
  if (signature == nullptr) command.Add("--fetch", ShortName(outputs[0].tensor));
  return command.text();
}

StatusOr<std::string> SuggestedTraining(const Flags& flags, const TrainingGraph& training) {
  const Graph& graph = training.graph;
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(graph));
  TF_ASSIGN_OR_RETURN(const Output loss, graph.FindTensor(training.loss));
  CommandBuilder command(
      {.program = flags.program, .model = {.path = flags.out, .plugins = flags.model.plugins}});
  for (const InputInfo& input : FindInputs(view, {.fetches = {loss}})) {
    if (input.is_required) command.Feed(ShortName(input.tensor), input);
  }
  command.Add("--init", training.init);
  command.Add("--target", training.train);
  command.Add("--steps", "100");
  command.Add("--fetch", ShortName(loss));
  command.Add("--save", "trained/model");
  return command.text();
}

}  // namespace graphrun::cli
