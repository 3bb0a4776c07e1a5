// Runs single ops, outside any graph.
#ifndef GRAPHRUN_RUNTIME_INTERACTIVE_EAGER_CONTEXT_H_
#define GRAPHRUN_RUNTIME_INTERACTIVE_EAGER_CONTEXT_H_

#include <memory>
#include <mutex>
#include <vector>

#include "runtime/executor/session.h"
#include "runtime/interactive/op_call.h"

namespace graphrun {

// Each op, with its attrs and input types, becomes a graph that is prepared once. All share one
// session's state, so a random stream goes on and a shared name finds its variable. Thread-safe.
class EagerContext {
 public:
  explicit EagerContext(const SessionOptions& options);

  // One for the whole process, with the default options and the files that the environment allows.
  static EagerContext& Shared();

  // Fails, without running the op, if it has more than `max_outputs`.
  Status Run(const OpCall& call, absl::Span<const Tensor> inputs, int max_outputs,
             std::vector<Tensor>* outputs);

  // The node that Run would run. As in TensorFlow, the type of an input overrides what an attr says
  // of it: clients set such attrs to their defaults, whatever they pass.
  static StatusOr<NodeInfoPtr> NodeFor(const OpCall& call, absl::Span<const Tensor> inputs);

  // Frees the prepared ops, and no state.
  void ClearCache();

  DeviceKind device() const { return options_.device; }

 private:
  struct Prepared {
    std::shared_ptr<Callable> callable;
    int num_outputs = 0;
  };

  StatusOr<Prepared> PreparedFor(const OpCall& call, absl::Span<const Tensor> inputs);

  const SessionOptions options_;
  const Session session_;
  std::mutex mutex_;
  absl::flat_hash_map<Fingerprint, Prepared> prepared_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INTERACTIVE_EAGER_CONTEXT_H_
