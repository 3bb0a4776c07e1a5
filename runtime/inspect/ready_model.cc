#include "runtime/inspect/ready_model.h"

#include <algorithm>

#include "runtime/passes/open_functions.h"

namespace graphrun {
namespace {

const Signature::Argument* ArgumentWithKey(const std::vector<Signature::Argument>& arguments,
                                           const std::string& key) {
  const auto found = std::ranges::find(arguments, key, &Signature::Argument::key);
  return found == arguments.end() ? nullptr : &*found;
}

}  // namespace

ReadyModel::ReadyModel(std::shared_ptr<const Graph> graph, Session session,
                       ModelDescription description)
    : graph_(std::move(graph)),
      session_(std::move(session)),
      description_(std::move(description)) {}

StatusOr<ReadyModel> ReadyModel::Start(Model model, std::string_view signature,
                                       const SessionOptions& options, const RunOptions& run_options,
                                       const WarningHandler& warn) {
  TF_ASSIGN_OR_RETURN(model, WithSignature(std::move(model), signature));
  TF_ASSIGN_OR_RETURN(ModelDescription description, DescribeModel(model, signature));
  TF_ASSIGN_OR_RETURN(Session session, CreateSession(model, options, run_options, warn));
  for (const std::string& node : description.initializers) {
    TF_RETURN_IF_ERROR(session.Run({}, {}, {node}, run_options).status());
  }
  return ReadyModel(model.graph, std::move(session), std::move(description));
}

StatusOr<ReadyModel> ReadyModel::Resume(Model model, std::string_view signature,
                                        const SessionOptions& options, SavedState state) {
  TF_ASSIGN_OR_RETURN(model, WithSignature(std::move(model), signature));
  TF_ASSIGN_OR_RETURN(ModelDescription description, DescribeModel(model, signature));
  model.checkpoint.clear();
  model.init_targets.clear();
  TF_ASSIGN_OR_RETURN(Session session, CreateSession(model, options));
  TF_RETURN_IF_ERROR(session.LoadState(std::move(state)));
  return ReadyModel(model.graph, std::move(session), std::move(description));
}

ReadyModel ReadyModel::WithGraph(std::shared_ptr<const Graph> graph) const {
  return {graph, session_.WithGraph(graph), description_};
}

StatusOr<Signature::Argument> ReadyModel::DescribeFeed(const std::string& name) const {
  if (const Signature::Argument* input = ArgumentWithKey(description_.inputs, name)) return *input;
  TF_ASSIGN_OR_RETURN(const std::shared_ptr<const Graph> graph, OpenFunctionsFor(graph_, {name}));
  TF_ASSIGN_OR_RETURN(const Output tensor, graph->FindTensor(name));
  const auto input =
      std::ranges::find(description_.inputs, tensor.name(), &Signature::Argument::tensor);
  if (input != description_.inputs.end()) return *input;
  return Signature::Argument{name, tensor.name(), BaseType(tensor.dtype())};
}

StatusOr<std::vector<Tensor>> ReadyModel::Run(Feeds feeds, std::vector<std::string> fetches,
                                              const std::vector<std::string>& targets,
                                              const RunOptions& options) {
  for (auto& [name, value] : feeds) {
    TF_ASSIGN_OR_RETURN(const Signature::Argument feed, DescribeFeed(name));
    name = feed.tensor;
  }
  for (const Signature::Argument& input : description_.inputs) {
    if (input.default_value &&
        std::ranges::count(feeds, input.tensor, &Feeds::value_type::first) == 0) {
      feeds.emplace_back(input.tensor, *input.default_value);
    }
  }
  for (std::string& name : fetches) {
    if (const Signature::Argument* output = ArgumentWithKey(description_.outputs, name))
      name = output->tensor;
  }
  return session_.Run(feeds, fetches, targets, options);
}

}  // namespace graphrun
