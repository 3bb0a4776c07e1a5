#include "runtime/inspect/gradient_check.h"

#include <cmath>
#include <numeric>
#include <random>

#include "absl/algorithm/container.h"
#include "runtime/gradients/gradients.h"
#include "runtime/graph/builder.h"
#include "runtime/graph/node_copier.h"
#include "runtime/registry/kernel_runner.h"

namespace graphrun {
namespace {

using build::OrThrow;
using NamedFeeds = std::vector<std::pair<std::string, Tensor>>;

// The step of a central difference is near the cube root of the dtype's precision.
struct CheckedPrecision {
  double step;
  double tolerance;
};

CheckedPrecision PrecisionOf(DataType dtype) {
  if (dtype == DT_DOUBLE || dtype == DT_COMPLEX128) return {1e-5, 1e-6};
  if (dtype == DT_FLOAT || dtype == DT_COMPLEX64) return {0x1p-8, 1e-2};
  return {0x1p-3, 1e-1};
}

Tensor CastTo(const Tensor& tensor, DataType dtype) {
  const NodeInfoPtr cast =
      OrThrow(MakeNodeInfoForInputs("cast", "Cast", {{"DstT", dtype}}, {tensor.dtype()}));
  return OrThrow(EvaluateNode(cast, {tensor})).front();
}

// The elements as doubles, two for a complex one.
std::vector<double> Reals(const Tensor& tensor) {
  const bool is_complex = DataTypeIsComplex(tensor.dtype());
  const Tensor wide = CastTo(tensor, is_complex ? DT_COMPLEX128 : DT_DOUBLE);
  const auto* first = static_cast<const double*>(wide.data());
  return {first, first + wide.NumElements() * (is_complex ? 2 : 1)};
}

Tensor FromReals(const std::vector<double>& reals, const Tensor& like) {
  Tensor wide(DataTypeIsComplex(like.dtype()) ? DT_COMPLEX128 : DT_DOUBLE, like.shape());
  absl::c_copy(reals, static_cast<double*>(wide.data()));
  return CastTo(wide, like.dtype());
}

// One order of one check. Its members throw BuildError.
class Checker {
 public:
  Checker(const Graph& graph, GradientCheckOptions options, int order)
      : options_(std::move(options)), order_(order), random_(options_.seed + order) {
    for (std::string& x : options_.xs) x = OrThrow(graph.FindTensor(x)).name();
    for (auto& [name, value] : options_.feeds) name = OrThrow(graph.FindTensor(name)).name();
    Graph weighted = graph.EmptyLike();
    NodeCopier(&weighted).Copy(graph.nodes());
    for (const std::string& y : options_.ys) {
      const DataType dtype = BaseType(OrThrow(graph.FindTensor(y)).dtype());
      const std::string name = weighted.UniqueName(StrCat("weights_", weights_.size()));
      weighted.AddNode(OrThrow(MakeNodeInfoForInputs(name, "Placeholder", {{"dtype", dtype}}, {})),
                       {});
      weights_.push_back(name + ":0");
    }
    GradientGraph result = OrThrow(
        AddGradients(weighted, {.ys = options_.ys,
                                .xs = options_.xs,
                                .initial_gradients = weights_,
                                .unconnected = GradientRequest::Unconnected::kZeros,
                                .ignores_missing_gradients = options_.ignores_missing_gradients}));
    for (const GradientGraph::Tensors& gradient : result.gradients)
      gradients_.push_back(gradient.values);
    graph_ = std::make_shared<Graph>(std::move(result.graph));
    session_.emplace(graph_, options_.session);
  }

  void Run(std::vector<GradientCheck>* checks) {
    for (const std::string& init : options_.inits)
      OrThrow(session_->Run({}, {}, {init}, options_.run));
    DrawWeights();
    const std::vector<Tensor> gradients = Fetch(gradients_, options_.feeds);
    for (const Tensor& gradient : gradients) Coarsen(gradient.dtype());
    for (size_t i = 0; i < gradients.size(); ++i)
      checks->push_back(Check(options_.xs[i], gradients[i]));
    if (order_ == options_.order) return;

    GradientCheckOptions next = options_;
    next.ys = gradients_;
    absl::c_copy(weights_, std::back_inserter(next.xs));
    Checker(*graph_, std::move(next), order_ + 1).Run(checks);
  }

 private:
  std::vector<Tensor> Fetch(const std::vector<std::string>& names, const NamedFeeds& feeds) {
    return OrThrow(session_->Run(feeds, names, {}, options_.run));
  }

  void Coarsen(DataType dtype) {
    if (PrecisionOf(dtype).step > precision_.step) precision_ = PrecisionOf(dtype);
  }

  void DrawWeights() {
    const std::vector<Tensor> ys = Fetch(options_.ys, options_.feeds);
    std::uniform_real_distribution<double> uniform(-1, 1);
    for (size_t i = 0; i < ys.size(); ++i) {
      Coarsen(ys[i].dtype());
      std::vector<double> weights = Reals(ys[i]);
      absl::c_generate(weights, [&] { return uniform(random_); });
      options_.feeds.emplace_back(weights_[i], FromReals(weights, ys[i]));
      weight_values_.push_back(Reals(options_.feeds.back().second));
    }
  }

  // Null unless `x` is a handle.
  const Node* VariableOf(const std::string& x) const {
    const Output tensor = OrThrow(graph_->FindTensor(x));
    return tensor.dtype() == DT_RESOURCE ? tensor.node : nullptr;
  }

  // The weighted sum of the ys, where `x` has this value.
  double Loss(const std::string& x, const Tensor& value) {
    NamedFeeds feeds = options_.feeds;
    if (const Node* variable = VariableOf(x)) {
      const Status status = session_->AssignVariable(*variable, value);
      if (!status.ok()) throw build::BuildError(status);
    } else {
      std::erase_if(feeds, [&x](const auto& feed) { return feed.first == x; });
      feeds.emplace_back(x, value);
    }
    const std::vector<Tensor> ys = Fetch(options_.ys, feeds);
    double loss = 0;
    for (size_t i = 0; i < ys.size(); ++i) {
      const std::vector<double> y = Reals(ys[i]);
      if (y.size() != weight_values_[i].size()) return NAN;
      loss = absl::c_inner_product(y, weight_values_[i], loss);
    }
    return loss;
  }

  GradientCheck Check(const std::string& x, const Tensor& gradient) {
    const Node* variable = VariableOf(x);
    const Tensor value = variable != nullptr ? OrThrow(session_->ReadVariable(*variable))
                                             : Fetch({x}, options_.feeds).front();
    if (gradient.shape() != value.shape() || gradient.dtype() != value.dtype()) {
      throw build::BuildError(
          errors::InvalidArgument("'", x, "' is ", value, ", but its gradient is ", gradient));
    }
    const std::vector<double> analytic = Reals(gradient);
    std::vector<double> reals = Reals(value);
    std::vector<int64_t> elements(reals.size());
    std::iota(elements.begin(), elements.end(), 0);
    absl::c_shuffle(elements, random_);
    elements.resize(std::min<size_t>(elements.size(), options_.max_elements));

    GradientCheck check{.x = x, .order = order_, .tolerance = precision_.tolerance};
    double scale = 1;
    for (const int64_t element : elements) {
      const double centre = reals[element];
      double losses[2];
      double positions[2];
      for (const int side : {0, 1}) {
        reals[element] = centre + (2 * side - 1) * precision_.step * std::max(1., std::abs(centre));
        const Tensor moved = FromReals(reals, value);
        positions[side] = Reals(moved)[element];
        losses[side] = Loss(x, moved);
      }
      reals[element] = centre;
      const double numeric = (losses[1] - losses[0]) / (positions[1] - positions[0]);
      const double difference = std::abs(numeric - analytic[element]);
      scale = std::max(scale, std::abs(numeric));
      if (std::isnan(check.error) || difference < check.error) continue;
      check.error = difference;
      check.element = DataTypeIsComplex(value.dtype()) ? element / 2 : element;
      check.analytic = analytic[element];
      check.numeric = numeric;
    }
    if (variable != nullptr) Loss(x, value);  // Puts it back.
    check.error /= scale;
    return check;
  }

  GradientCheckOptions options_;
  int order_;
  std::mt19937 random_;
  std::vector<std::string> weights_;  // Placeholders, one for each y.
  std::vector<std::vector<double>> weight_values_;
  std::vector<std::string> gradients_;
  std::shared_ptr<const Graph> graph_;
  std::optional<Session> session_;
  CheckedPrecision precision_ = PrecisionOf(DT_DOUBLE);
};

}  // namespace

StatusOr<std::vector<GradientCheck>> CheckGradients(const Graph& graph,
                                                    const GradientCheckOptions& options) {
  if (options.order < 1 || options.max_elements < 1) {
    return errors::InvalidArgument(
        "the order and the number of elements to check must be positive");
  }
  std::vector<GradientCheck> checks;
  TF_RETURN_IF_ERROR(build::Catching([&] { Checker(graph, options, 1).Run(&checks); }));
  return checks;
}

}  // namespace graphrun
