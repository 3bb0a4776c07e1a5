#include "cli/arguments.h"

#include <unistd.h>

#include "cli/console.h"
#include "runtime/graph/dependencies.h"
#include "runtime/io/feed_source.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun::cli {
namespace {

struct Assignment {
  Output tensor;
  std::optional<std::string> value;  // What follows '=', if there is one.
};

StatusOr<Assignment> Split(const Graph& graph, const std::string& argument) {
  constexpr size_t kNone = std::string::npos;
  const size_t first = argument.find('=');
  for (size_t equals = first; equals != kNone; equals = argument.find('=', equals + 1)) {
    const StatusOr<Output> tensor = graph.FindTensor(argument.substr(0, equals));
    if (tensor.ok()) return Assignment{*tensor, argument.substr(equals + 1)};
  }
  const StatusOr<Output> whole = graph.FindTensor(argument);
  if (whole.ok()) return Assignment{*whole};
  return graph.FindTensor(argument.substr(0, first)).status();
}

FeedTarget TargetOf(const Graph& graph, Output tensor) {
  return {tensor.name(), BaseType(tensor.dtype()), DeclaredShape(graph, *tensor.node)};
}

Status AddArchive(const Graph& graph, const std::string& path, Feeds& feeds) {
  TF_ASSIGN_OR_RETURN(const auto arrays, ReadFeedArchive(path));
  for (const auto& [name, array] : arrays) {
    const StatusOr<Output> tensor = graph.FindTensor(name);
    StatusOr<Tensor> value =
        tensor.ok() ? FitToTarget(array, TargetOf(graph, *tensor), ReportNote) : tensor.status();
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "array '", name, "' of '", path, "'"));
    feeds.emplace_back(*tensor, *std::move(value));
  }
  return OkStatus();
}

Status AddFeed(const Graph& graph, const std::string& argument, Feeds& feeds) {
  const StatusOr<Assignment> feed = Split(graph, argument);
  if (feed.ok() && feed->value) {
    StatusOr<Tensor> value = ReadFeed(*feed->value, TargetOf(graph, feed->tensor), ReportNote);
    TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "feed '", feed->tensor.name(), "'"));
    feeds.emplace_back(feed->tensor, *std::move(value));
    return OkStatus();
  }
  const bool has_equals = argument.find('=') != std::string::npos;
  const bool is_file = access(argument.c_str(), F_OK) == 0;
  if (has_equals && !is_file) return feed.status();
  if (argument.ends_with(".npz") || (is_file && !argument.ends_with(".npy"))) {
    return AddArchive(graph, argument, feeds);
  }
  return errors::InvalidArgument("--feed ", argument, ": expected TENSOR=SOURCE or a .npz file");
}

}  // namespace

StatusOr<Feeds> ResolveFeeds(const Graph& graph, const std::vector<std::string>& arguments) {
  Feeds feeds;
  for (const std::string& argument : arguments) TF_RETURN_IF_ERROR(AddFeed(graph, argument, feeds));
  return feeds;
}

StatusOr<std::vector<Fetch>> ResolveFetches(const Graph& graph,
                                            const std::vector<std::string>& arguments) {
  std::vector<Fetch> fetches;
  for (const std::string& argument : arguments) {
    TF_ASSIGN_OR_RETURN(Assignment fetch, Split(graph, argument));
    fetches.push_back({fetch.tensor, std::move(fetch.value)});
  }
  return fetches;
}

StatusOr<ShapeOverrides> ResolveShapes(const Graph& graph,
                                       const std::vector<std::string>& arguments) {
  ShapeOverrides shapes;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.rfind('=');
    TF_ASSIGN_OR_RETURN(const Output tensor, graph.FindTensor(argument.substr(0, equals)));
    TF_ASSIGN_OR_RETURN(PartialTensorShape shape, ParseShapeLiteral(argument.substr(equals + 1)));
    shapes.emplace_back(tensor, std::move(shape));
  }
  return shapes;
}

}  // namespace graphrun::cli
