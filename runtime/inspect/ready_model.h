// A model with a session, called by the keys of its signature or by the names of tensors. It is
// what the bindings for other languages offer.
#ifndef GRAPHRUN_RUNTIME_INSPECT_READY_MODEL_H_
#define GRAPHRUN_RUNTIME_INSPECT_READY_MODEL_H_

#include "runtime/inspect/describe.h"

namespace graphrun {

// Thread-safe. Copies share their state.
class ReadyModel {
 public:
  using Feeds = std::vector<std::pair<std::string, Tensor>>;

  // Restores and initialises it. An empty `signature` is the default one, and any other is as
  // WithSignature takes it.
  static StatusOr<ReadyModel> Start(Model model, std::string_view signature,
                                    const SessionOptions& options,
                                    const RunOptions& run_options = {},
                                    const WarningHandler& warn = {});

  // Goes on from what SaveState gave, instead of restoring and initialising it.
  static StatusOr<ReadyModel> Resume(Model model, std::string_view signature,
                                     const SessionOptions& options, SavedState state);
  StatusOr<SavedState> SaveState() { return session_.SaveState(); }

  // With the same signature and variables, for a graph that extends this one's.
  ReadyModel WithGraph(std::shared_ptr<const Graph> graph) const;

  const Graph& graph() const { return *graph_; }
  Session& session() { return session_; }
  const ModelDescription& description() const { return description_; }

  // The shape is known only for an input of the description.
  StatusOr<Signature::Argument> DescribeFeed(const std::string& name) const;

  // An input of the signature that has a default value need not be fed. Feeds may be lent.
  StatusOr<std::vector<Tensor>> Run(Feeds feeds, std::vector<std::string> fetches,
                                    const std::vector<std::string>& targets = {},
                                    const RunOptions& options = {});

 private:
  ReadyModel(std::shared_ptr<const Graph> graph, Session session, ModelDescription description);

  std::shared_ptr<const Graph> graph_;
  Session session_;
  ModelDescription description_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_READY_MODEL_H_
