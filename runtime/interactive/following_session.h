// A session that follows a graph as it grows.
#ifndef GRAPHRUN_RUNTIME_INTERACTIVE_FOLLOWING_SESSION_H_
#define GRAPHRUN_RUNTIME_INTERACTIVE_FOLLOWING_SESSION_H_

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/interactive/client_files.h"
#include "runtime/interactive/editable_graph.h"
#include "runtime/interactive/session_config.h"

namespace graphrun {

// Each set of feeds, fetches and targets is prepared once, on a snapshot of the graph. Later edits
// cannot change what it computes, so it is kept. Thread-safe.
class FollowingSession {
 public:
  // Nodes of the editable graph.
  struct Call {
    absl::Span<const Output> feeds;
    absl::Span<const Output> fetches;
    absl::Span<const Node* const> targets;
  };

  // `graph` must outlive the session. Besides the files of `config`, imported nodes may touch those
  // that client_files.h allows, and the client's own nodes any.
  FollowingSession(EditableGraph* graph, const SessionConfig& config);

  // Adds a model to the graph, and takes its restored and initialised state. Call it before any
  // run. `meta_graph` may be null; it gets the binary MetaGraphDef.
  Status LoadModel(const std::string& path, std::vector<std::string> tags, TimeLimit time_limit,
                   std::string* meta_graph);

  // As Callable::Run, except that a feed need not have the shape that its placeholder declares:
  // TensorFlow checks that in Python only, and clients in other languages rely on it. A call that
  // has been seen takes no look-up by name and no copy.
  Status Run(const Call& call, absl::Span<const Tensor> feeds, std::vector<Tensor>* results,
             TimeLimit time_limit = std::nullopt);

  // Frees the state, stops the runs that have no time limit, and makes later ones fail.
  void Close();

  DeviceKind device() const { return config_.options.device; }

 private:
  struct Prepared;

  StatusOr<std::shared_ptr<const Prepared>> PreparedFor(const Call& call,
                                                        absl::Span<const Tensor> feeds);
  StatusOr<std::shared_ptr<const Prepared>> Prepare(const Call& call,
                                                    absl::Span<const Tensor> feeds);
  StatusOr<Session> SessionOf(const std::shared_ptr<const Graph>& snapshot);

  // Where `storage` has to hold the cancellation, it must outlive the run.
  RunOptions OptionsFor(TimeLimit time_limit, std::optional<Cancellation>* storage) const;

  EditableGraph* const graph_;
  FedFiles fed_files_;
  const SessionConfig config_;
  Cancellation closing_;

  std::mutex mutex_;                                     // Never held while preparing or running.
  std::optional<Session> session_;                       // Absent once closed.
  std::shared_ptr<const Graph> snapshot_;                // What `session_` runs.
  std::list<std::shared_ptr<const Prepared>> prepared_;  // Most recently used first.
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INTERACTIVE_FOLLOWING_SESSION_H_
