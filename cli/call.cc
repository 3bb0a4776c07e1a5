#include "cli/call.h"

#include "cli/model.h"

namespace graphrun::cli {

StatusOr<Call> Call::FromFlags(const Flags& flags) {
  TF_ASSIGN_OR_RETURN(const Model model, LoadModel(flags.model));
  if (flags.call.device == "gpu") {
    return errors::Unimplemented("this graphrun has no GPU back end; use --device cpu");
  }
  if (flags.call.checkpoint) {
    return errors::Unimplemented(
        "this graphrun cannot read checkpoints; freeze the graph, or give its variables their "
        "initial values with --init");
  }
  TF_ASSIGN_OR_RETURN(std::vector<Fetch> fetches, ResolveFetches(*model.graph, flags.call.fetches));
  TF_ASSIGN_OR_RETURN(Feeds feeds, ResolveFeeds(*model.graph, flags.call.feeds));
  const SessionOptions options{.threads = flags.call.threads, .optimize = !flags.call.no_optimize};
  return Call{model.graph, Session(model.graph, options), std::move(feeds), std::move(fetches),
              flags.call.inits};
}

StatusOr<std::shared_ptr<Callable>> Call::Prepare(const std::vector<Fetch>& wanted,
                                                  const std::vector<std::string>& targets) {
  CallSignature signature{.targets = targets};
  for (const auto& [tensor, value] : feeds) signature.feeds.push_back(tensor.name());
  for (const Fetch& fetch : wanted) signature.fetches.push_back(fetch.tensor.name());
  return session.Prepare(signature);
}

Status Call::Initialize() {
  for (const std::string& node : inits) {
    TF_RETURN_IF_ERROR(errors::WithContext(session.Run({}, {}, {node}).status(), "--init ", node));
  }
  return OkStatus();
}

std::vector<Tensor> Call::FeedValues() const {
  std::vector<Tensor> values;
  for (const auto& [tensor, value] : feeds) values.push_back(value);
  return values;
}

}  // namespace graphrun::cli
