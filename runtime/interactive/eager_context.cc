#include "runtime/interactive/eager_context.h"

#include "absl/algorithm/container.h"
#include "runtime/interactive/client_files.h"

namespace graphrun {
namespace {

// Attrs can take ever new values.
constexpr size_t kMaxPreparedOps = 1024;

// The shared name by which TensorFlow's clients ask for a resource of their own.
constexpr std::string_view kAnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

Fingerprint KeyOfCall(const OpCall& call, absl::Span<const Tensor> inputs) {
  Fingerprint key = call.attrs.fingerprint().With(call.op).With(std::ssize(inputs));
  for (const Tensor& input : inputs) key = key.With(input.dtype());
  for (const int length : call.argument_lengths) key = key.With(length);
  return key;
}

bool MakesAnonymousResource(const NodeInfo& node) {
  const AttrValue* name = node.attrs.Find("shared_name");
  return name != nullptr && name->Is(AttrKind::kString, false) &&
         (name->s().empty() || name->s() == kAnonymousName) &&
         absl::c_linear_search(node.output_types, DT_RESOURCE);
}

}  // namespace

EagerContext::EagerContext(const SessionOptions& options)
    : options_(options), session_(std::make_shared<const Graph>(), options) {}

EagerContext& EagerContext::Shared() {
  static auto* const context = new EagerContext({.files = WithEnvironmentFiles()});
  return *context;
}

Status EagerContext::Run(const OpCall& call, absl::Span<const Tensor> inputs, int max_outputs,
                         std::vector<Tensor>* outputs) {
  TF_ASSIGN_OR_RETURN(const Prepared prepared, PreparedFor(call, inputs));
  if (prepared.num_outputs > max_outputs) {
    return errors::InvalidArgument("op ", call.op, " has ", prepared.num_outputs,
                                   " outputs, but there is room for ", max_outputs);
  }
  return prepared.callable->Run(inputs, outputs);
}

StatusOr<NodeInfoPtr> EagerContext::NodeFor(const OpCall& call, absl::Span<const Tensor> inputs) {
  DataTypeVector types;
  for (const Tensor& input : inputs) types.push_back(input.dtype());
  TF_ASSIGN_OR_RETURN(const Callee callee, RequireCallee(call.op, nullptr));
  OpCall corrected = call;
  for (const ArgDef& arg : callee.op->def.inputs) {
    if (arg.number_attr.empty()) corrected.attrs.Erase(arg.type_attr);
  }
  return MakeNodeForCall(call.op, corrected, types, nullptr);
}

void EagerContext::ClearCache() {
  const std::lock_guard lock(mutex_);
  prepared_.clear();
}

StatusOr<EagerContext::Prepared> EagerContext::PreparedFor(const OpCall& call,
                                                           absl::Span<const Tensor> inputs) {
  const Fingerprint key = KeyOfCall(call, inputs);
  std::unique_lock lock(mutex_);
  if (const auto found = prepared_.find(key); found != prepared_.end()) return found->second;
  lock.unlock();

  TF_ASSIGN_OR_RETURN(const NodeInfoPtr info, NodeFor(call, inputs));
  const auto graph = std::make_shared<Graph>();
  CallSignature signature{.targets = {info->name}};
  std::vector<Output> arguments;
  for (const Tensor& input : inputs) {
    const std::string& name = signature.feeds.emplace_back(StrCat("input_", arguments.size()));
    TF_ASSIGN_OR_RETURN(NodeInfoPtr placeholder,
                        MakeNodeInfoForInputs(name, "Placeholder", {{"dtype", input.dtype()}}, {}));
    arguments.push_back(graph->AddNode(std::move(placeholder), {})->output(0));
  }
  const Node* node = graph->AddNode(info, std::move(arguments));
  for (int i = 0; i < node->num_outputs(); ++i) signature.fetches.push_back(node->output(i).name());

  // A handle keeps its resource alive, so a session of its own is all that anonymity takes.
  const bool is_anonymous = MakesAnonymousResource(*info);
  Session session = is_anonymous ? Session(graph, options_) : session_.WithGraph(graph);
  Prepared prepared{.num_outputs = node->num_outputs()};
  TF_ASSIGN_OR_RETURN(prepared.callable, session.Prepare(signature));
  if (is_anonymous) return prepared;
  lock.lock();
  if (prepared_.size() >= kMaxPreparedOps) prepared_.clear();
  return prepared_.try_emplace(key, std::move(prepared)).first->second;
}

}  // namespace graphrun
