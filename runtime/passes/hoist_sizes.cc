#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "runtime/passes/passes.h"
#include "runtime/registry/size_formulas.h"

namespace graphrun {
namespace {

class SizeHoister {
 public:
  explicit SizeHoister(Rewriter* rewriter)
      : rewriter_(*rewriter), nodes_(rewriter->graph().nodes()), states_(nodes_.size()) {}

  Status Run() {
    for (const Node* node : nodes_) {
      if (IsLiveFeed(*node)) AddSymbolsOf(*node);
    }
    for (const Node* node : nodes_) TF_RETURN_IF_ERROR(Visit(*node));
    KeepWhatMayFail();
    return rewriter_.Tidy();
  }

 private:
  struct State {
    // It always runs, and nothing before it changes any state. So what follows from its shape need
    // not wait for it.
    bool is_plain = false;
    bool is_hoistable = false;  // The elements of all its outputs follow from the feeds' sizes.
    bool cannot_fail = false;
  };

  struct FeedAxis {
    Output feed;
    int64_t axis;
  };

  ShapeRefiner& ShapesAt(Output tensor) { return rewriter_.InferredUpTo(*tensor.node); }

  // Nodes that this pass adds are plain, and stay as they are.
  State StateOf(const Node& node) const {
    return node.id() < std::ssize(states_) ? states_[node.id()] : State{.is_plain = true};
  }

  void AddSymbolsOf(const Node& feed) {
    const shape_inference::ShapeHandle shape = ShapesAt(feed.output(0)).HandleOf(feed.output(0));
    for (int axis = 0; axis < shape.rank(); ++axis) {
      symbols_.try_emplace(shape.dims()[axis].expression(), FeedAxis{feed.output(0), axis});
    }
  }

  Status Visit(const Node& node) {
    State& state = states_[node.id()];
    state.is_plain = IsPlain(node);
    state.is_hoistable = state.is_plain && IsHoistable(node);
    state.cannot_fail = state.is_hoistable || (state.is_plain && CannotFail(node));
    if (state.is_hoistable) return KeepCheckOfRange(node);
    if (ChangesNothing(node)) {
      state.cannot_fail = true;
      rewriter_.Redirect(node.output(0), node.input(0));
      if (rewriter_.UsesOf(node).empty()) return OkStatus();
    } else if (state.is_plain && IsCheckThatHolds(node)) {
      state.cannot_fail = true;
      return rewriter_.Replace(node, "NoOp", {});
    }
    for (int i = 0; i < node.num_inputs(); ++i) {
      if (!StateOf(*node.input(i).node).is_hoistable) continue;
      TF_ASSIGN_OR_RETURN(const Output hoisted, Hoisted(node.input(i)));
      rewriter_.SetInput(node, i, hoisted);
    }
    return OkStatus();
  }

  bool IsPlain(const Node& node) const {
    if (IsLiveFeed(node)) return true;
    if (!node.is_pure() && node.trait<trait::ChecksCondition>() == nullptr &&
        node.trait<trait::DeclaresVariable>() == nullptr &&
        node.trait<trait::ReadsVariable>() == nullptr) {
      return false;
    }
    for (int i = 0; i < node.num_sources(); ++i) {
      if (!StateOf(*node.source(i)).is_plain) return false;
    }
    return true;
  }

  bool IsHoistable(const Node& node) {
    if (!node.is_pure() || node.num_inputs() == 0 || node.num_outputs() == 0) return false;
    if (node.trait<trait::FollowsFeedShapes>() != nullptr &&
        absl::c_all_of(node.inputs(), [](Output input) { return IsLiveFeed(*input.node); })) {
      return false;
    }
    for (int i = 0; i < node.num_outputs(); ++i) {
      if (!HoldsSizes(node.output(i).dtype()) || !FormulasOf(node.output(i))) return false;
    }
    return true;
  }

  std::optional<SizeFormulas> FormulasOf(Output tensor) {
    if (ShapesAt(tensor).PartialValueOf(tensor) == nullptr) return std::nullopt;
    std::optional<SizeFormulas> formulas =
        SizeFormulas::Of(ShapesAt(tensor).algebra(), *ElementsOf(tensor));
    const auto is_fed = [this](SizeExpr symbol) { return symbols_.contains(symbol); };
    return formulas && absl::c_all_of(formulas->symbols, is_fed) ? formulas : std::nullopt;
  }

  // The elements of an integer tensor, if anything is known of them.
  std::optional<Dims> ElementsOf(Output tensor) {
    ShapeRefiner& shapes = ShapesAt(tensor);
    Dims elements;
    if (const shape_inference::PartialValue* partial = shapes.PartialValueOf(tensor)) {
      for (const auto element : *partial) elements.push_back(element.expression());
    } else if (const Tensor* value = shapes.Evaluate(tensor)) {
      for (const int64_t x : IntegerValues(*value)) elements.push_back(shapes.algebra().Number(x));
    } else {
      return std::nullopt;
    }
    return elements;
  }

  // One node serves all tensors with the same elements.
  StatusOr<Output> Hoisted(Output tensor) {
    ShapeRefiner& shapes = ShapesAt(tensor);
    const PartialTensorShape shape = shapes.ShapeOf(tensor);
    Output& hoisted =
        hoisted_[{tensor.dtype(), Dims(shape.dim_sizes().begin(), shape.dim_sizes().end()),
                  *ElementsOf(tensor)}];
    if (hoisted.node != nullptr) return hoisted;
    if (const Tensor* value = shapes.ValueFromShapes(tensor)) {
      TF_ASSIGN_OR_RETURN(hoisted, rewriter_.AddConstant(tensor.name(), Constant(*value)));
      return hoisted;
    }
    TF_ASSIGN_OR_RETURN(const Node* node, AddSizes(tensor, /*refuses_overflow=*/false));
    return hoisted = node->output(0);
  }

  StatusOr<const Node*> AddSizes(Output tensor, bool refuses_overflow) {
    const SizeFormulas formulas = *FormulasOf(tensor);
    std::vector<Output> feeds;
    std::vector<int64_t> axes;
    for (const SizeExpr symbol : formulas.symbols) {
      feeds.push_back(symbols_.at(symbol).feed);
      axes.push_back(symbols_.at(symbol).axis);
    }
    AttrMap attrs = {{"axes", axes},
                     {"code", formulas.code},
                     {"shape", ShapesAt(tensor).ShapeOf(tensor)},
                     {"dtype", tensor.dtype()},
                     {"refuses_overflow", refuses_overflow}};
    return rewriter_.Add(tensor.name(), "_Sizes", std::move(feeds), std::move(attrs));
  }

  // Shape refuses a size that its int32 cannot hold, whereas the arithmetic after it wraps around.
  // Hoisted tensors check the sizes of feeds themselves, and one more checks the derived ones.
  Status KeepCheckOfRange(const Node& node) {
    if (node.trait<trait::ReadsShapesOnly>() == nullptr) return OkStatus();
    for (int i = 0; i < node.num_outputs(); ++i) {
      const Output tensor = node.output(i);
      if (tensor.dtype() != DT_INT32) continue;
      const Dims elements = *ElementsOf(tensor);
      const auto is_unchecked = [&](SizeExpr size) {
        return !symbols_.contains(size) &&
               ShapesAt(tensor).algebra().BoundsOf(size).high > INT32_MAX &&
               checked_.insert(size).second;
      };
      if (absl::c_count_if(elements, is_unchecked) == 0) continue;
      TF_ASSIGN_OR_RETURN(checks_.emplace_back(), AddSizes(tensor, /*refuses_overflow=*/true));
    }
    return OkStatus();
  }

  // The operand is looked at, and not the output's shape, which holds only if the node succeeds.
  bool ChangesNothing(const Node& node) {
    if (node.op() == "EnsureShape") return node.control_inputs().empty() && HasEnsuredShape(node);
    const trait::Repeats* repeats = node.trait<trait::Repeats>();
    if ((repeats == nullptr && node.trait<trait::Reshapes>() == nullptr) ||
        node.num_inputs() != 2 || !node.control_inputs().empty() ||
        !StateOf(*node.input(1).node).is_plain) {
      return false;
    }
    ShapeRefiner& shapes = ShapesAt(node.output(0));
    const shape_inference::ShapeHandle input = shapes.HandleOf(node.input(0));
    if (!input.SameDims(shapes.HandleOf(node.output(0)))) return false;
    const std::optional<Dims> operand = ElementsOf(node.input(1));
    const auto keeps = [&](SizeExpr given, shape_inference::DimensionHandle dim) {
      if (repeats != nullptr && *repeats == trait::Repeats::kByMultiples) return given == 1;
      return given == dim.expression() || shapes.algebra().NumberOf(given) == -1;
    };
    return operand && absl::c_equal(*operand, input.dims(), keeps);
  }

  bool HasEnsuredShape(const Node& node) {
    const PartialTensorShape& wanted = node.attrs().at("shape").shape();
    const PartialTensorShape known = rewriter_.ShapeOf(node.input(0));
    const auto holds = [](int64_t size, int64_t found) { return size < 0 || size == found; };
    return !IsRefType(node.input(0).dtype()) &&
           (wanted.unknown_rank() ||
            (!known.unknown_rank() && absl::c_equal(wanted.dim_sizes(), known.dim_sizes(), holds)));
  }

  bool IsCheckThatHolds(const Node& node) {
    if (node.trait<trait::ChecksCondition>() == nullptr) return false;
    const Tensor* condition = ShapesAt(node.input(0)).Evaluate(node.input(0));
    return condition != nullptr && condition->dims() == 0 && *condition->data<bool>();
  }

  // On account of its inputs' sizes. Those that are known have been checked by inference.
  bool CannotFail(const Node& node) {
    if (node.trait<trait::ChecksCondition>() != nullptr) return false;
    if (node.trait<trait::ForwardsInputs>() != nullptr) return true;
    if (node.num_inputs() == 1 && node.trait<trait::Elementwise>() != nullptr) return true;
    if (node.num_inputs() == 0) return true;
    const auto is_static = [this](Output x) { return rewriter_.ShapeOf(x).IsFullyDefined(); };
    return node.is_pure() && node.num_outputs() > 0 && absl::c_all_of(node.inputs(), is_static) &&
           is_static(node.output(0));
  }

  // A node that was there only for its shape still runs, if it is what refuses some feeds.
  void KeepWhatMayFail() {
    const Node& results = *rewriter_.call().results;
    std::vector<const Node*> targets = results.control_inputs();
    targets.insert(targets.end(), checks_.begin(), checks_.end());
    std::vector<bool> is_kept(rewriter_.graph().num_nodes());
    for (auto next = nodes_.rbegin(); next != nodes_.rend(); ++next) {
      const Node& node = **next;
      if (&node == &results || !rewriter_.UsesOf(node).empty()) continue;
      if (!is_kept[node.id()]) {
        if (states_[node.id()].cannot_fail) continue;
        targets.push_back(&node);
      }
      for (int i = 0; i < node.num_sources(); ++i) is_kept[node.source(i)->id()] = true;
    }
    rewriter_.SetControlInputs(results, std::move(targets));
  }

  Rewriter& rewriter_;
  const std::vector<const Node*> nodes_;  // Those that were there before.
  std::vector<State> states_;             // By node id.
  absl::flat_hash_map<SizeExpr, FeedAxis> symbols_;
  absl::flat_hash_map<std::tuple<DataType, Dims, Dims>, Output> hoisted_;
  absl::flat_hash_set<SizeExpr> checked_;
  std::vector<const Node*> checks_;
};

}  // namespace

Status HoistSizes(Rewriter* rewriter) { return SizeHoister(rewriter).Run(); }

}  // namespace graphrun
