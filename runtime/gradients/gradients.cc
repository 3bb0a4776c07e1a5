#include "runtime/gradients/gradients.h"

#include <cstdlib>

#include "absl/algorithm/container.h"
#include "runtime/core/exceptions.h"
#include "runtime/gradients/backprop.h"
#include "runtime/gradients/prepare.h"
#include "runtime/graph/frames.h"
#include "runtime/graph/node_copier.h"
#include "runtime/graph/scopes.h"
#include "runtime/passes/bind_gradients.h"

namespace graphrun {
namespace {

using build::Builder;
using build::BuildError;
using build::Gradient;
using build::Op;
using build::OrThrow;
using build::Value;

class Differentiation {
 public:
  Differentiation(const Graph& graph, const GradientRequest& request)
      : original_(graph),
        request_(request),
        scope_(request.scope.empty() ? UnusedScope(graph, "gradients") : request.scope),
        call_{graph.EmptyLike()} {
    NodeCopier(&call_.graph).Copy(graph.nodes());
  }

  GradientGraph Run() && {
    const std::vector<int> depths = OrThrow(LoopDepths(call_.graph));
    const std::vector<Output> ys = Find(request_.ys, depths);
    const std::vector<Output> xs = Find(request_.xs, depths);
    std::vector<const Node*> kept;
    absl::c_copy_if(call_.graph.nodes(), std::back_inserter(kept),
                    [&depths](const Node* node) { return depths[node->id()] == 0; });
    call_.SetResults(ys, kept);
    OrThrow(BindSavedGradients(&call_, NeededNodes(call_.graph, {.fetches = ys}), original_));
    PrepareForGradients(&call_, [&xs](const CallGraph&) { return xs; });

    GradientGraph result{call_.graph.EmptyLike()};
    for (const Gradient& gradient : BuildGradients(ys, xs)) {
      GradientGraph::Tensors& names = result.gradients.emplace_back();
      const auto keep = [&kept](Value value) -> std::string {
        if (!value) return "";
        kept.push_back(value.output().node);
        return value.output().name();
      };
      names.values = keep(gradient.values());
      names.indices = keep(gradient.indices());
    }
    builder_.reset();
    call_.SetResults({}, std::move(kept));
    std::vector<const Node*> nodes = call_.graph.nodes();
    std::erase(nodes, call_.results);  // The body of a v1 loop comes after it.
    NodeCopier(&result.graph).Copy(nodes);
    return result;
  }

 private:
  std::vector<Output> Find(const std::vector<std::string>& names,
                           const std::vector<int>& depths) const {
    std::vector<Output> tensors;
    for (const std::string& name : names) {
      const Output tensor = tensors.emplace_back(OrThrow(call_.graph.FindTensor(name)));
      if (depths[tensor.node->id()] > 0) {
        throw BuildError(errors::InvalidArgument(
            "'", name, "' is within a loop, where it has a value for each iteration"));
      }
      if (!CarriesGradients(tensor.dtype())) {
        throw BuildError(errors::InvalidArgument("'", name, "' is ", BaseType(tensor.dtype()),
                                                 ", which has no gradients"));
      }
    }
    return tensors;
  }

  Value InitialGradient(size_t index, Value y) {
    const std::vector<std::string>& names = request_.initial_gradients;
    if (names.empty() || names[index].empty()) {
      if (y.dtype() != DT_RESOURCE && y.dtype() != DT_VARIANT) return Op("OnesLike", {y});
      throw BuildError(errors::InvalidArgument("'", y.output().name(), "' is ", y.dtype(),
                                               ", so it needs an initial gradient"));
    }
    const Value given(&*builder_, OrThrow(call_.graph.FindTensor(names[index])));
    if (given.dtype() != y.dtype() || !given.shape().IsCompatibleWith(y.shape())) {
      throw BuildError(errors::InvalidArgument("the initial gradient '", names[index], "' is ",
                                               given.dtype(), given.shape(), ", but '",
                                               y.output().name(), "' is ", y.dtype(), y.shape()));
    }
    return given;
  }

  build::Gradients BuildGradients(const std::vector<Output>& ys, const std::vector<Output>& xs) {
    Builder& builder = builder_.emplace(&call_.graph);
    builder.set_scope(scope_);
    std::vector<Seed> seeds;
    for (size_t i = 0; i < ys.size(); ++i)
      seeds.push_back({ys[i], InitialGradient(i, {&builder, ys[i]})});
    build::Gradients gradients =
        Backpropagate(&builder, seeds, xs, {scope_, request_.ignores_missing_gradients});

    for (size_t i = 0; i < xs.size(); ++i) {
      builder.set_scope(StrCat(scope_, "/", xs[i].node->name()));
      Gradient& gradient = gradients[i];
      if (!gradient) gradient = ForUnconnected({&builder, xs[i]});
      if (!gradient) continue;
      if (!request_.keeps_sparse) gradient = gradient.Dense();
      const Node* named = builder.AddNode("Identity", {gradient.values()}, {}, {}, "gradient");
      gradient = gradient.WithValues({&builder, named->output(0)});
    }
    return gradients;
  }

  // As in TensorFlow, each argument of a function counts as connected to each of its results.
  bool ConnectsThroughFunction(const std::string& x) const {
    std::vector<Output> ys;
    for (const std::string& y : request_.ys) ys.push_back(OrThrow(original_.FindTensor(y)));
    const Activity activity(original_, {OrThrow(original_.FindTensor(x))}, ys);
    return absl::c_any_of(original_.nodes(), [&activity](const Node* node) {
      return node->runs_functions() && activity.HasActiveOutput(*node);
    });
  }

  Gradient ForUnconnected(Value x) const {
    if (request_.unconnected == GradientRequest::Unconnected::kNone) return {};
    if (request_.unconnected == GradientRequest::Unconnected::kZeros ||
        ConnectsThroughFunction(x.output().name())) {
      return ZerosLike(x);
    }
    throw BuildError(errors::InvalidArgument(
        "no gradient reaches '", x.output().name(), "' from '", StrJoin(request_.ys, "', '"),
        "': it has no effect, or only through ops that are not differentiable; to get zeros, ask "
        "for them (--zeros)"));
  }

  const Graph& original_;
  const GradientRequest& request_;
  const std::string scope_;
  CallGraph call_;
  std::optional<Builder> builder_;
};

}  // namespace

bool IgnoresMissingGradientsByDefault() {
  const char* const value = std::getenv("GRAPHRUN_IGNORE_MISSING_GRADIENTS");
  return value != nullptr && std::string_view(value) == "1";
}

StatusOr<GradientGraph> AddGradients(const Graph& graph, const GradientRequest& request) try {
  const size_t given = request.initial_gradients.size();
  if (given != 0 && given != request.ys.size()) {
    return errors::InvalidArgument("there are ", given, " initial gradients for ",
                                   request.ys.size(), " tensors");
  }
  GradientGraph result;
  TF_RETURN_IF_ERROR(build::Catching([&] { result = Differentiation(graph, request).Run(); }));
  return result;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
