#include "runtime/executor/session.h"

#include <algorithm>
#include <charconv>
#include <list>
#include <mutex>

#include "runtime/core/exceptions.h"
#include "runtime/core/memory_space.h"
#include "runtime/core/reread.h"
#include "runtime/executor/prepared_call.h"
#include "runtime/graph/node_copier.h"
#include "runtime/registry/gpu_backend.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

StatusOr<std::shared_ptr<Variable>> FindVariable(const Node& node, ResourceStore* resources) {
  if (!DeclaresVariable(*node.info())) return errors::InvalidArgument(node, " is not a variable");
  return VariableOf(*node.info(), resources);
}

StatusOr<std::shared_ptr<Gpu>> GpuFor(const SessionOptions& options) {
  if (options.device == DeviceKind::kCpu) return nullptr;
  return OpenGpu({.number = options.gpu_number, .allow_tf32 = options.allow_tf32});
}

}  // namespace

// Most recently used first. Evicting a call frees its plans, and no state.
class Session::RecentCalls {
 public:
  std::shared_ptr<Callable> Find(const CallSignature& signature) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(calls_.begin(), calls_.end(),
                                    [&](const auto& call) { return call.first == signature; });
    if (found == calls_.end()) return nullptr;
    calls_.splice(calls_.begin(), calls_, found);
    return found->second;
  }

  void Add(CallSignature signature, std::shared_ptr<Callable> callable) {
    const std::lock_guard lock(mutex_);
    calls_.emplace_front(std::move(signature), std::move(callable));
    if (calls_.size() > kCapacity) calls_.pop_back();
  }

 private:
  static constexpr size_t kCapacity = 32;

  std::mutex mutex_;
  std::list<std::pair<CallSignature, std::shared_ptr<Callable>>> calls_;
};

Status ChooseDevice(std::string_view name, SessionOptions* options) {
  int number = -1;
  if (name.starts_with("gpu:")) {
    const auto [end, error] = std::from_chars(name.begin() + 4, name.end(), number);
    if (end != name.end() || error != std::errc()) number = -1;
  }
  if (name != "cpu" && name != "gpu" && number < 0)
    return errors::InvalidArgument("a device is cpu or gpu, or gpu:N for one of several, not '",
                                   name, "'");
  options->device = name == "cpu" ? DeviceKind::kCpu : DeviceKind::kGpu;
  options->gpu_number = number;
  return OkStatus();
}

Session::Session(std::shared_ptr<const Graph> graph, const SessionOptions& options)
    : Session(std::make_shared<SessionState>(std::move(graph), options, GpuFor(options))) {}

Session::Session(std::shared_ptr<SessionState> state)
    : state_(std::move(state)), recent_(std::make_shared<RecentCalls>()) {}

Session Session::WithGraph(std::shared_ptr<const Graph> graph) const {
  return Session(std::make_shared<SessionState>(std::move(graph), state_->options, state_->gpu,
                                                state_->resources, state_->weights));
}

Session Session::WithPrecision(Precision precision) const {
  SessionOptions options = state_->options;
  options.precision = precision;
  return Session(std::make_shared<SessionState>(state_->given_graph, options, state_->gpu,
                                                state_->resources, state_->weights));
}

Session Session::WithFiles(FileAccess files) const {
  SessionOptions options = state_->options;
  options.files = std::move(files);
  return Session(std::make_shared<SessionState>(state_->given_graph, options, state_->gpu,
                                                state_->resources, state_->weights));
}

Session Session::WithAnyFeedShapes() const {
  const Graph& original = *state_->given_graph;
  auto graph = std::make_shared<Graph>(original.EmptyLike());
  NodeCopier copier(graph.get());
  copier.Copy(original.nodes());
  for (const Node* declared : original.nodes()) {
    if (DeclaredShape(original, *declared).unknown_rank()) continue;
    const Node* node = copier.CopyOf(declared);
    auto info = std::make_shared<NodeInfo>(*node->info());
    info->attrs.Set("shape", PartialTensorShape());
    graph->ReplaceNode(node, std::move(info), node->inputs());
  }
  return WithGraph(std::move(graph));
}

StatusOr<std::shared_ptr<Callable>> Session::Prepare(const CallSignature& signature) try {
  return PreparedCall::Create(state_, signature);
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<std::vector<Tensor>> Session::Run(const std::vector<std::pair<std::string, Tensor>>& feeds,
                                           const std::vector<std::string>& fetches,
                                           const std::vector<std::string>& targets,
                                           const RunOptions& options) try {
  CallSignature signature{{}, fetches, targets};
  std::vector<Tensor> values;
  for (const auto& [name, value] : feeds) {
    signature.feeds.push_back(name);
    values.push_back(value);
  }
  std::shared_ptr<Callable> callable = recent_->Find(signature);
  if (callable == nullptr) {
    TF_ASSIGN_OR_RETURN(callable, Prepare(signature));
    recent_->Add(std::move(signature), callable);
  }
  std::vector<Tensor> results;
  TF_RETURN_IF_ERROR(callable->Run(values, &results, options));
  return results;
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<Tensor> Session::ReadVariable(const Node& node) try {
  TF_ASSIGN_OR_RETURN(const auto variable, FindVariable(node, state_->resources.get()));
  const std::lock_guard lock(variable->cell.mutex);
  TF_ASSIGN_OR_RETURN(const Tensor* value, variable->cell.Value());
  return CopiedTo(nullptr, *value);
} catch (...) {
  return errors::FromCurrentException();
}

Status Session::AssignVariable(const Node& node, const Tensor& value) try {
  TF_ASSIGN_OR_RETURN(const auto variable, FindVariable(node, state_->resources.get()));
  RefCell& cell = variable->cell;
  if (value.dtype() != variable->dtype || !cell.initial_shape.IsCompatibleWith(value.shape())) {
    return errors::InvalidArgument("variable '", cell.name, "' is ", variable->dtype,
                                   cell.initial_shape, ", but the value is ", value);
  }
  TF_ASSIGN_OR_RETURN(Tensor copy, value.DeepCopy());
  TF_ASSIGN_OR_RETURN(copy, Kept(copy));
  const std::lock_guard lock(cell.mutex);
  cell.Assign(std::move(copy), RereaderOf(value));
  return OkStatus();
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<SavedState> Session::SaveState() try {
  return graphrun::SaveState(state_->resources.get());
} catch (...) {
  return errors::FromCurrentException();
}

Status Session::LoadState(SavedState state) try {
  return graphrun::LoadState(state_->resources.get(), std::move(state));
} catch (...) {
  return errors::FromCurrentException();
}

int Session::threads() const { return state_->options.threads; }

size_t Session::WeightBytes() const { return state_->weights->TotalBytes(); }

}  // namespace graphrun
