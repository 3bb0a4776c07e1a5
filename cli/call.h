// What `run`, `bench` and `plan` share: a session, and the feeds and fetches that the flags ask
// for.
#ifndef GRAPHRUN_CLI_CALL_H_
#define GRAPHRUN_CLI_CALL_H_

#include <memory>
#include <string>
#include <vector>

#include "cli/arguments.h"
#include "cli/flags.h"
#include "runtime/model/model.h"

namespace graphrun::cli {

StatusOr<SessionOptions> SessionOptionsOf(const CallFlags& flags);

struct Call {
  // Loads the model and the feeds. Where the flags ask for nothing, the fetches are the signature's
  // outputs. Nothing runs yet, and no device is opened.
  static StatusOr<Call> Load(const Flags& flags, const RunOptions& run_options = {});

  // All that the command reads.
  CommandFiles InputFiles(const Flags& flags) const;

  // Makes `session` one in which the model is restored.
  Status Restore();

  // Fills in the fetches and feeds that the flags leave out, and returns the feeds that it made up.
  StatusOr<Feeds> Complete(const Flags& flags);

  // The fetches and `targets`. Where there are none, it first fetches the likeliest output.
  StatusOr<Endpoints> ChooseEndpoints(const GraphView& view,
                                      const std::vector<std::string>& targets);

  // Adds it to the fetches, and its initialisers to the inits unless there are some.
  Status FetchLikeliestOutput(const GraphView& view);

  // With all the feeds, and with these fetches and targets.
  CallSignature SignatureFor(const std::vector<Fetch>& wanted,
                             const std::vector<std::string>& targets) const;
  StatusOr<std::shared_ptr<Callable>> Prepare(const std::vector<Fetch>& wanted,
                                              const std::vector<std::string>& targets);

  // Runs each of `inits` alone, in order.
  Status Initialize();

  std::vector<Tensor> FeedValues() const;

  Model model;
  TensorNames names;
  SessionOptions options;
  Session session;
  RunOptions run_options;
  Feeds feeds;
  std::vector<Fetch> fetches;
  std::vector<std::string> inits;
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_CALL_H_
