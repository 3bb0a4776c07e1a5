#include "cli/call.h"

#include "absl/container/flat_hash_set.h"
#include "cli/console.h"
#include "cli/limit_flags.h"
#include "cli/model.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/inspect/model_summary.h"
#include "runtime/io/format_tensor.h"
#include "runtime/model/resolve_as_of.h"

namespace graphrun::cli {
namespace {

// The signature's inputs that `feeds` lacks.
std::vector<std::pair<Output, const Signature::Argument*>> UnfedInputs(const TensorNames& names,
                                                                       const Feeds& feeds) {
  std::vector<std::pair<Output, const Signature::Argument*>> unfed;
  if (!names.signature()) return unfed;
  absl::flat_hash_set<Output> fed;
  for (const auto& [tensor, value] : feeds) fed.insert(tensor);
  for (const Signature::Argument& input : names.signature()->inputs) {
    const Output tensor = TensorNamed(names.graph(), input.tensor);
    if (tensor.node != nullptr && !fed.contains(tensor)) unfed.emplace_back(tensor, &input);
  }
  return unfed;
}

// Outputs that are nodes, as a training signature has them, are left to --target.
StatusOr<std::vector<Fetch>> SignatureOutputs(const TensorNames& names) {
  std::vector<Fetch> fetches;
  for (const Signature::Argument& output : names.signature()->outputs) {
    const Node* node = names.graph().NodeNamed(output.tensor);
    if (node != nullptr && node->is_known() && node->num_outputs() == 0) continue;
    const StatusOr<Output> tensor = names.graph().FindTensor(output.tensor);
    TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "output '", output.key, "'"));
    fetches.push_back({*tensor, output.key});
  }
  return fetches;
}

}  // namespace

StatusOr<SessionOptions> SessionOptionsOf(const CallFlags& flags) {
  TF_ASSIGN_OR_RETURN(const Precision precision,
                      PrecisionNamed(flags.precision.value_or("float32")));
  CapMemoryOfProcess(flags.threads);
  SessionOptions options{.threads = flags.threads,
                         .optimize = !flags.no_optimize,
                         .files = {flags.readable, flags.writable},
                         .allow_tf32 = flags.allow_tf32,
                         .queue_wait = {},
                         .precision = precision,
                         .as_of = flags.as_of,
                         .check_numerics = flags.check_numerics};
  TF_RETURN_IF_ERROR(ChooseDevice(flags.device, &options));
  return options;
}

StatusOr<Call> Call::Load(const Flags& flags, const RunOptions& run_options) {
  TF_ASSIGN_OR_RETURN(SessionOptions options, SessionOptionsOf(flags.call));
  options.soft_placement = !flags.model.strict;
  TF_ASSIGN_OR_RETURN(const Model model, LoadModelFor(flags, options.device));
  options.as_of = ResolveAsOf(model, options.as_of);
  TF_ASSIGN_OR_RETURN(const TensorNames names, TensorNames::Of(model, flags.model.signature));
  TF_ASSIGN_OR_RETURN(std::vector<Fetch> fetches, ResolveFetches(names, flags.call.fetches));
  if (fetches.empty() && flags.call.targets.empty() && !flags.run.save && names.signature()) {
    TF_ASSIGN_OR_RETURN(fetches, SignatureOutputs(names));
  }

  TF_ASSIGN_OR_RETURN(Feeds feeds, ResolveFeeds(names, flags.call.feeds, options.files));
  for (const auto& [tensor, input] : UnfedInputs(names, feeds)) {
    if (input->default_value) feeds.emplace_back(tensor, *input->default_value);
  }
  return Call{.model = model,
              .names = names,
              .options = options,
              .session = Session(model.graph),
              .run_options = run_options,
              .feeds = std::move(feeds),
              .fetches = std::move(fetches),
              .inits = flags.call.inits};
}

CommandFiles Call::InputFiles(const Flags& flags) const {
  CommandFiles files = CommandFiles::Of(model, flags);
  AddFedFiles(names, flags, files);
  files.AddInputs(options.files.readable, "a file that the graph reads");
  return files;
}

Status Call::Restore() {
  TF_ASSIGN_OR_RETURN(session, CreateSession(model, options, run_options, ReportWarning));
  return OkStatus();
}

StatusOr<Feeds> Call::Complete(const Flags& flags) {
  TF_ASSIGN_OR_RETURN(const GraphView view, GraphView::Of(*model.graph));
  TF_ASSIGN_OR_RETURN(const Endpoints endpoints, ChooseEndpoints(view, flags.call.targets));
  TF_ASSIGN_OR_RETURN(const ShapeOverrides shapes, ResolveShapes(names, flags.shapes));
  TF_ASSIGN_OR_RETURN(Feeds made_up, MakeUpInputs(view, endpoints, feeds, shapes));
  ReportMadeUp(made_up);
  feeds.insert(feeds.end(), made_up.begin(), made_up.end());
  return made_up;
}

StatusOr<Endpoints> Call::ChooseEndpoints(const GraphView& view,
                                          const std::vector<std::string>& targets) {
  if (fetches.empty() && targets.empty()) TF_RETURN_IF_ERROR(FetchLikeliestOutput(view));
  Endpoints endpoints;
  for (const Fetch& fetch : fetches) endpoints.fetches.push_back(fetch.tensor);
  for (const std::string& target : targets) {
    TF_ASSIGN_OR_RETURN(endpoints.targets.emplace_back(), model.graph->FindNode(target));
  }
  return endpoints;
}

Status Call::FetchLikeliestOutput(const GraphView& view) {
  const GraphSummary summary = SummarizeModel(model, view).graph;
  if (summary.outputs.empty()) {
    return errors::InvalidArgument("the graph has no likely output; give a --fetch or a --target");
  }
  const OutputInfo& output = summary.outputs.front();
  fetches.push_back({output.tensor, output.tensor.name()});
  if (inits.empty()) {
    for (const Node* node : output.initializers) inits.push_back(node->name());
  }
  ReportNote(StrCat("taking the likeliest output, '", output.tensor.name(),
                    "'; choose another with --fetch"));
  return OkStatus();
}

CallSignature Call::SignatureFor(const std::vector<Fetch>& wanted,
                                 const std::vector<std::string>& targets) const {
  CallSignature signature{.targets = targets};
  for (const auto& [tensor, value] : feeds) signature.feeds.push_back(tensor.name());
  for (const Fetch& fetch : wanted) signature.fetches.push_back(fetch.tensor.name());
  return signature;
}

StatusOr<std::shared_ptr<Callable>> Call::Prepare(const std::vector<Fetch>& wanted,
                                                  const std::vector<std::string>& targets) {
  StatusOr<std::shared_ptr<Callable>> callable = session.Prepare(SignatureFor(wanted, targets));
  if (!errors::IsInvalidArgument(callable.status())) return callable;

  std::vector<std::string> unfed;
  for (const auto& [tensor, input] : UnfedInputs(names, feeds)) {
    unfed.push_back(
        StrCat(input->key, " (", FormatType(BaseType(tensor.dtype()), input->shape), ")"));
  }
  if (unfed.empty()) return callable;
  return errors::InvalidArgument(std::string(callable.status().message()), "\nSignature '",
                                 names.signature()->name,
                                 "' has no --feed for: ", StrJoin(unfed, ", "));
}

Status Call::Initialize() {
  for (const std::string& node : inits) {
    const Status status = session.Run({}, {}, {node}, run_options).status();
    TF_RETURN_IF_ERROR(errors::WithContext(status, "--init ", node));
  }
  return OkStatus();
}

std::vector<Tensor> Call::FeedValues() const {
  std::vector<Tensor> values;
  for (const auto& [tensor, value] : feeds) values.push_back(value);
  return values;
}

}  // namespace graphrun::cli
