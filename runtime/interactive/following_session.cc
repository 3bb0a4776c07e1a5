#include "runtime/interactive/following_session.h"

#include <climits>

#include "absl/algorithm/container.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/interactive/client_nodes.h"
#include "runtime/model/model.h"

namespace graphrun {
namespace {

constexpr size_t kMaxPreparedCalls = 256;

Status ClosedError() { return errors::Cancelled("the session has been closed"); }

CallSignature SignatureOf(const Endpoints& endpoints) {
  CallSignature signature;
  for (const Output feed : endpoints.feeds) signature.feeds.push_back(feed.name());
  for (const Output fetch : endpoints.fetches) signature.fetches.push_back(fetch.name());
  for (const Node* target : endpoints.targets) signature.targets.push_back(target->name());
  return signature;
}

StatusOr<std::string> EncodedMetaGraph(const GraphFile& file) {
  proto::MetaGraphDef meta_graph;
  TF_RETURN_IF_ERROR(file.CopyMetaGraph(&meta_graph));
  if (meta_graph.ByteSizeLong() <= INT_MAX) return meta_graph.SerializeAsString();
  return errors::ResourceExhausted("the MetaGraphDef is larger than 2 GB");
}

SessionConfig WithClientFiles(SessionConfig config, FedFiles* fed_files) {
  FileAccess& files = config.options.files;
  files = WithEnvironmentFiles(files);
  files.also_allows = std::bind_front(&FedFiles::Allows, fed_files);
  files.trusted_mark = ClientMark();
  return config;
}

}  // namespace

struct FollowingSession::Prepared {
  // The position of the first feed that lacks its declared shape.
  std::optional<size_t> FirstMisfit(absl::Span<const Tensor> feeds) const {
    for (size_t i = 0; i < std::min(feeds.size(), declared_shapes.size()); ++i) {
      if (!declared_shapes[i].IsCompatibleWith(feeds[i].shape())) return i;
    }
    return std::nullopt;
  }

  bool Serves(const Call& call, absl::Span<const Tensor> feeds) const {
    return absl::c_equal(endpoints.fetches, call.fetches) &&
           absl::c_equal(endpoints.targets, call.targets) &&
           absl::c_equal(endpoints.feeds, call.feeds) &&
           takes_any_shapes == FirstMisfit(feeds).has_value();
  }

  Endpoints endpoints;
  std::vector<PartialTensorShape> declared_shapes;
  bool takes_any_shapes = false;  // Its plans know less, so it serves only the feeds that need it.
  std::vector<Tensor> client_strings;
  std::shared_ptr<Callable> callable;
};

FollowingSession::FollowingSession(EditableGraph* graph, const SessionConfig& config)
    : graph_(graph),
      config_(WithClientFiles(config, &fed_files_)),
      session_(Session(std::make_shared<const Graph>(), config_.options)) {}

Status FollowingSession::LoadModel(const std::string& path, std::vector<std::string> tags,
                                   TimeLimit time_limit, std::string* meta_graph) {
  TF_ASSIGN_OR_RETURN(const Model model, graphrun::LoadModel(path, {.tags = std::move(tags)}));
  if (model.file.meta_graph() == nullptr) {
    return errors::InvalidArgument("'", model.path, "' is a GraphDef, not a SavedModel");
  }
  std::optional<Cancellation> deadline;
  TF_ASSIGN_OR_RETURN(Session restored,
                      CreateSession(model, config_.options, OptionsFor(time_limit, &deadline)));
  if (meta_graph != nullptr) {
    TF_ASSIGN_OR_RETURN(*meta_graph, EncodedMetaGraph(model.file));
  }
  TF_RETURN_IF_ERROR(graph_->Merge(*model.graph).status());
  const std::lock_guard lock(mutex_);
  session_ = std::move(restored);
  return OkStatus();
}

Status FollowingSession::Run(const Call& call, absl::Span<const Tensor> feeds,
                             std::vector<Tensor>* results, TimeLimit time_limit) {
  TF_ASSIGN_OR_RETURN(const std::shared_ptr<const Prepared> prepared, PreparedFor(call, feeds));
  std::optional<Cancellation> deadline;
  const FedFiles::Run fed_run(feeds, prepared->client_strings);
  const Status status = prepared->callable->Run(feeds, results, OptionsFor(time_limit, &deadline));
  if (status.ok() && call.fetches.empty()) fed_files_.Remember(feeds);
  if (!errors::IsInvalidArgument(status)) return status;
  const std::optional<size_t> misfit = prepared->FirstMisfit(feeds);
  if (!misfit) return status;
  return errors::InvalidArgument(status.message(), "; '", call.feeds[*misfit].name(),
                                 "' has shape ", prepared->declared_shapes[*misfit],
                                 ", but was fed a tensor ", feeds[*misfit]);
}

void FollowingSession::Close() {
  closing_.Cancel();
  const std::lock_guard lock(mutex_);
  prepared_.clear();
  session_.reset();
  snapshot_.reset();
}

RunOptions FollowingSession::OptionsFor(TimeLimit time_limit,
                                        std::optional<Cancellation>* storage) const {
  if (!time_limit) time_limit = config_.time_limit;
  return {.cancellation = time_limit ? &storage->emplace(*time_limit) : &closing_};
}

StatusOr<std::shared_ptr<const FollowingSession::Prepared>> FollowingSession::PreparedFor(
    const Call& call, absl::Span<const Tensor> feeds) {
  const auto serves = [&](const auto& prepared) { return prepared->Serves(call, feeds); };
  std::unique_lock lock(mutex_);
  if (const auto found = absl::c_find_if(prepared_, serves); found != prepared_.end()) {
    prepared_.splice(prepared_.begin(), prepared_, found);
    return *found;
  }
  lock.unlock();
  TF_ASSIGN_OR_RETURN(std::shared_ptr<const Prepared> prepared, Prepare(call, feeds));
  lock.lock();
  if (!session_) return ClosedError();
  // Another thread may have been first.
  if (const auto found = absl::c_find_if(prepared_, serves); found != prepared_.end())
    return *found;
  prepared_.push_front(prepared);
  if (prepared_.size() > kMaxPreparedCalls) prepared_.pop_back();
  return prepared;
}

StatusOr<std::shared_ptr<const FollowingSession::Prepared>> FollowingSession::Prepare(
    const Call& call, absl::Span<const Tensor> feeds) {
  const auto prepared = std::make_shared<Prepared>();
  prepared->endpoints = {{call.feeds.begin(), call.feeds.end()},
                         {call.fetches.begin(), call.fetches.end()},
                         {call.targets.begin(), call.targets.end()}};
  TF_ASSIGN_OR_RETURN(const Snapshot snapshot, graph_->TakeSnapshot(prepared->endpoints));
  for (const Output feed : snapshot.endpoints.feeds) {
    prepared->declared_shapes.push_back(DeclaredShape(*snapshot.graph, *feed.node));
  }
  prepared->takes_any_shapes = prepared->FirstMisfit(feeds).has_value();
  TF_ASSIGN_OR_RETURN(prepared->client_strings,
                      ClientStringsOf(*snapshot.graph, snapshot.endpoints));
  TF_ASSIGN_OR_RETURN(Session session, SessionOf(snapshot.graph));
  if (prepared->takes_any_shapes) session = session.WithAnyFeedShapes();
  TF_ASSIGN_OR_RETURN(prepared->callable, session.Prepare(SignatureOf(snapshot.endpoints)));
  return prepared;
}

StatusOr<Session> FollowingSession::SessionOf(const std::shared_ptr<const Graph>& snapshot) {
  const std::lock_guard lock(mutex_);
  if (!session_) return ClosedError();
  if (snapshot_ != snapshot) {
    session_ = session_->WithGraph(snapshot);
    snapshot_ = snapshot;
  }
  return *session_;
}

}  // namespace graphrun
