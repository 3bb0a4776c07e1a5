// graphrun freeze
#include "runtime/model/freeze.h"

#include "cli/command_files.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/deadline.h"
#include "cli/model.h"
#include "cli/tensor_names.h"
#include "compat/write_graph_def.h"
#include "runtime/io/escape.h"

namespace graphrun::cli {
namespace {

constexpr char kFreezeFooter[] =
    R"(Without --fetch or --target, the signature gives the inputs and outputs. The result needs no
checkpoint, asset or initialiser, and TensorFlow runs it too.

Examples:
  graphrun freeze exported/ -o frozen.pb
  graphrun freeze model.ckpt-1000.meta --fetch logits -o frozen.pb)";

// The tensors, and what the user or the signature calls them.
struct FreezeNames {
  std::vector<std::string> tensors;
  std::vector<std::string> labels;
};

StatusOr<FreezeNames> Resolve(const TensorNames& names, const std::vector<std::string>& arguments,
                              Role role) {
  FreezeNames endpoints;
  for (const std::string& argument : arguments) {
    TF_ASSIGN_OR_RETURN(const NamedTensor named, names.Find(argument, role));
    endpoints.tensors.push_back(named.tensor.name());
    endpoints.labels.push_back(named.name);
  }
  return endpoints;
}

std::vector<std::string> Keys(const std::vector<Signature::Argument>& arguments) {
  std::vector<std::string> keys;
  for (const Signature::Argument& argument : arguments) keys.push_back(argument.key);
  return keys;
}

std::string Listing(std::string_view role, const std::vector<std::string>& labels,
                    const std::vector<std::string>& tensors) {
  std::string text;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const std::string origin =
        labels[i] == tensors[i] ? "" : StrCat("  (", Escaped(labels[i]), ")");
    StrAppend(&text, role, Escaped(tensors[i]), origin, "\n");
  }
  return text;
}

Status DoFreeze(const Flags& flags) {
  const Deadline deadline(flags.call.timeout);
  TF_ASSIGN_OR_RETURN(const Model model, LoadModelFor(flags));
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, flags.model.signature));
  std::vector<std::string> input_names = flags.inputs;
  std::vector<std::string> output_names = flags.call.fetches;
  if (output_names.empty() && flags.call.targets.empty()) {
    if (!names.signature()) {
      return UsageError(
          "the model has no signature to take the outputs from; name them with --fetch");
    }
    output_names = Keys(names.signature()->outputs);
    if (input_names.empty()) input_names = Keys(names.signature()->inputs);
  }
  TF_ASSIGN_OR_RETURN(const FreezeNames inputs, Resolve(names, input_names, Role::kInput));
  TF_ASSIGN_OR_RETURN(const FreezeNames outputs, Resolve(names, output_names, Role::kOutput));
  TF_RETURN_IF_ERROR(CheckOut(model, flags));

  const FreezeOptions options{.outputs = outputs.tensors,
                              .inputs = inputs.tensors,
                              .targets = flags.call.targets,
                              .inits = flags.call.inits,
                              .session = {.files = {.readable = flags.call.readable}},
                              .run = deadline.run_options(),
                              .warn = ReportWarning};
  TF_ASSIGN_OR_RETURN(const FrozenModel frozen, graphrun::Freeze(model, options));
  TF_RETURN_IF_ERROR(compat::WriteGraphDef(flags.out, frozen.graph_def));

  std::string report = Listing("input   ", inputs.labels, frozen.inputs) +
                       Listing("output  ", outputs.labels, frozen.outputs) +
                       Listing("state   ", frozen.state, frozen.state);
  ReportNote(
      StrCat("wrote '", flags.out, "'; variables that became constants: ", frozen.constants));
  return PrintReportOn(flags.out, report);
}

void DeclareFreeze(FlagSet& set, Flags& flags) {
  set.Repeated("--fetch", "TENSOR", flags.call.fetches, "Keep a tensor as an output");
  set.Repeated("--input", "TENSOR", flags.inputs, "Make a placeholder of a tensor");
  set.Repeated("--target", "NODE", flags.call.targets, "Keep a node for its effects");
  AddWritingFlags(set, flags).Required();
  AddModelFlags(set, flags);
}

}  // namespace

const Command kFreeze = {"freeze", "Turn a model into one GraphDef", kFreezeFooter,
                         Bind<Flags, DeclareFreeze, DoFreeze>};

}  // namespace graphrun::cli
