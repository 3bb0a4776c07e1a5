// The candidates are the ends of the forward computation, the probabilities and named results that
// come after the last layer, and the predictions that losses compare with labels. Each gets a score
// from its place in the graph, its op and its name.
#include "runtime/inspect/likely_outputs.h"
#include "runtime/graph/body_survey.h"

#include <algorithm>
#include <bit>
#include "runtime/graph/dependencies.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

constexpr size_t kMaxOutputs = 8;

// Candidates that score this much less than the best are not worth a reader's time.
constexpr double kScoreRange = 5;

// The most ops that may lie between a prediction and its loss.
constexpr int kMaxLossLength = 32;

// A node belongs to the latest phase that it or any of its inputs does.
enum class Phase { kForward, kGradient, kUpkeep };

struct Facts {
  Phase phase = Phase::kForward;
  uint64_t inputs = 0;  // A bit for each graph input that it depends on. Inputs may share bits.
  int depth = 0;        // The computing ops on the longest path from an input.
  int loop_depth = 0;
  bool in_branch = false;
  bool has_weights = false;  // Whether a layer lies on the way from the inputs.
  bool is_loss = false;      // A loss, a metric, or something computed from one.
  bool is_end = true;        // No node of its phase uses it.
  bool feeds_layer = false;
  bool feeds_upkeep = false;  // Directly.
  bool is_prediction = false;
};

std::string_view LeafName(const Node& node) {
  return std::string_view(node.name()).substr(node.name().rfind('/') + 1);
}

std::string_view ScopeName(const Node& node) {
  return std::string_view(node.name()).substr(0, node.name().size() - LeafName(node).size());
}

bool IsInput(const Node& node) { return HasTrait<trait::Placeholder>(node) || IsPipelineEnd(node); }

Phase OwnPhase(const Node& node) {
  const bool gives_nothing = node.is_known() && node.num_outputs() == 0;
  const bool is_upkeep = gives_nothing || HasTrait<trait::Upkeep>(node) ||
                         HasTrait<trait::Optimizes>(node) || HasTrait<trait::Checkpoint>(node);
  const bool in_upkeep_scope =
      node.name().starts_with("save/") || node.name() == "saver_filename" ||
      Mentions(ScopeName(node), {"zero_fraction", "report_uninitialized", "summaries/"});
  if (is_upkeep || in_upkeep_scope) return Phase::kUpkeep;
  return IsNamedAsGradient(node) ? Phase::kGradient : Phase::kForward;
}

// Its result is there to be passed on, and is nobody's answer.
bool IsPlumbing(const Node& node) {
  const bool routes = node.control_flow() != ControlFlow::kNone &&
                      node.control_flow() != ControlFlow::kMerge &&
                      node.control_flow() != ControlFlow::kExit;
  const bool gives_ref =
      IsRefType(node.output(0).dtype()) && node.is_known() && !node.forwards_refs();
  return routes || gives_ref || IsPlaceholder(node) || IsPipelineEnd(node) || IsVariable(node) ||
         HasTrait<trait::Stores>(node) || HasTrait<trait::Plumbing>(node) ||
         LeafName(node).starts_with("control_dependency");
}

bool IsLayer(const Node& node) {
  return HasTrait<trait::Costly>(node) || HasTrait<trait::Convolution>(node) ||
         HasTrait<trait::Layer>(node);
}

bool IsLossOp(const Node& node) { return HasTrait<trait::Loss>(node); }

bool ReadsOnlyShape(const Node& node) {
  return HasTrait<trait::ReadsShapesOnly>(node) || HasTrait<trait::FillsLike>(node);
}

bool OnlyForwards(const Node& node) {
  return node.control_flow() != ControlFlow::kNone || HasTrait<trait::ForwardsInputs>(node);
}

bool IsNamedAsResult(const Node& node) {
  const std::string_view leaf = LeafName(node);
  return Mentions(leaf, {"output", "predict", "prob", "logit", "score", "detection", "result"}) ||
         leaf == "out" || leaf == "y" || leaf == "pred";
}

bool IsNamedAsLoss(const Node& node) {
  return Mentions(node.name(), {"loss", "cost", "accuracy", "entropy", "xent", "metric"});
}

class Ranker {
 public:
  explicit Ranker(const GraphView& view) : view_(view), facts_(view.graph().num_nodes()) {
    const std::vector<const Node*>& nodes = view.graph().nodes();
    for (const Node* node : nodes) LearnFromInputs(*node);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) LearnFromUses(**node);
    for (const Node* node : nodes) {
      if (IsLossEnd(*node)) MarkPrediction(*node);
    }
  }

  std::vector<Output> Rank() const {
    std::vector<const Node*> nodes = view_.graph().nodes();
    std::erase_if(nodes, [&](const Node* node) { return !IsCandidate(*node); });
    int max_depth = 1;
    for (const Node* node : nodes) {
      const Facts& facts = Of(*node);
      if (facts.phase != Phase::kForward || facts.is_loss) continue;
      max_depth = std::max(max_depth, facts.depth);
    }

    struct Candidate {
      Output tensor;
      double score;
    };
    std::vector<Candidate> candidates;
    for (const Node* node : nodes) {
      for (const Output tensor : Results(*node)) {
        candidates.push_back({tensor, Score(tensor, max_depth)});
      }
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);

    std::vector<Output> best;
    for (const Candidate& candidate : candidates) {
      if (best.size() == kMaxOutputs || candidate.score < candidates[0].score - kScoreRange) break;
      best.push_back(candidate.tensor);
    }
    return best;
  }

 private:
  const Facts& Of(const Node& node) const { return facts_[node.id()]; }

  void LearnFromInputs(const Node& node) {
    Facts& facts = facts_[node.id()];
    if (IsInput(node)) {
      facts.inputs = next_input_bit_;
      next_input_bit_ = std::rotl(next_input_bit_, 1);
      return;
    }
    facts.phase = OwnPhase(node);
    for (const Output input : node.inputs()) {
      if (IsBackEdge(*input.node, node)) continue;
      const Facts& before = Of(*input.node);
      facts.phase = std::max(facts.phase, before.phase);
      facts.inputs |= before.inputs;
      facts.depth = std::max(facts.depth, before.depth);
      facts.loop_depth = std::max(facts.loop_depth, before.loop_depth);
      facts.in_branch |= before.in_branch;
      facts.has_weights |= before.has_weights;
      facts.is_loss |= before.is_loss;
    }
    for (const Node* control : node.control_inputs()) {
      facts.loop_depth = std::max(facts.loop_depth, Of(*control).loop_depth);
      if (node.inputs().empty()) facts.in_branch |= Of(*control).in_branch;
    }
    if (facts.inputs != 0 && !OnlyForwards(node)) ++facts.depth;
    facts.has_weights |= facts.inputs != 0 && IsLayer(node);
    // Streaming metrics add up their results in variables.
    facts.is_loss |= IsLossOp(node) || (facts.has_weights && node.op() == "AssignAdd");
    if (ReadsOnlyShape(node)) {
      facts.depth = 0;
      facts.has_weights = false;
      facts.is_loss = false;
    }
    has_optimizer_ |= HasTrait<trait::Optimizes>(node);
    FollowControlFlow(node, facts);
  }

  void FollowControlFlow(const Node& node, Facts& facts) const {
    switch (node.control_flow()) {
      case ControlFlow::kSwitch:
        facts.in_branch = true;
        break;
      case ControlFlow::kMerge:
        facts.in_branch = false;
        break;
      case ControlFlow::kEnter:
        ++facts.loop_depth;
        break;
      case ControlFlow::kExit:
        facts.in_branch = false;
        --facts.loop_depth;
        InheritFromLoopBody(node, facts);
        break;
      default:
        break;
    }
  }

  // An Exit comes straight from its loop's Merge, so the work of the body reaches it only over the
  // back edge, which the graph's order may not have reached yet.
  void InheritFromLoopBody(const Node& exit, Facts& facts) const {
    if (exit.inputs().empty() || exit.input(0).node->inputs().empty()) return;
    for (const Output input : exit.input(0).node->input(0).node->inputs()) {
      const Facts& body = Of(*input.node);
      facts.inputs |= body.inputs;
      facts.depth = std::max(facts.depth, body.depth);
      facts.has_weights |= body.has_weights;
    }
  }

  void LearnFromUses(const Node& node) {
    Facts& facts = facts_[node.id()];
    for (const Use& use : view_.Uses(node)) {
      const Facts& after = Of(*use.node);
      if (after.phase == Phase::kUpkeep) facts.feeds_upkeep = true;
      if (after.phase != facts.phase) continue;
      facts.is_end = false;
      facts.feeds_layer |= after.feeds_layer || IsLayer(*use.node);
    }
  }

  bool IsLossEnd(const Node& node) const {
    if (!Of(node).is_end || Of(node).phase != Phase::kForward) return false;
    const PartialTensorShape shape = view_.Shape(node.output(0));
    const bool is_scalar =
        shape.unknown_rank() ? HasTrait<trait::Reduction>(node) : shape.dims() == 0;
    return Of(node).is_loss || IsNamedAsLoss(node) || is_scalar;
  }

  // Walks back from a loss along its longest path, as far as the last layer. The prediction is
  // where the labels first join that path.
  void MarkPrediction(const Node& loss) {
    const auto depth = [&](Output input) { return Of(*input.node).depth; };
    const Node* prediction = nullptr;
    const Node* node = &loss;
    for (int i = 0; i < kMaxLossLength && !node->inputs().empty() && !IsLayer(*node); ++i) {
      const Node* before = std::ranges::max(node->inputs(), {}, depth).node;
      if (Of(*before).depth == 0 || Of(*before).feeds_layer) break;
      if (Of(*before).inputs != Of(*node).inputs && !Of(*before).is_loss) prediction = before;
      node = before;
    }
    if (prediction != nullptr || Of(loss).has_weights) facts_[loss.id()].is_loss = true;
    if (prediction == nullptr) return;
    for (int i = 0; i < kMaxLossLength && PreparesForLoss(*prediction); ++i) {
      prediction = prediction->input(0).node;
    }
    facts_[prediction->id()].is_prediction = true;
  }

  static bool PreparesForLoss(const Node& node) {
    if (node.inputs().empty() || IsNamedAsResult(node)) return false;
    // A loss that is written out takes the logarithm, and an accuracy the best class.
    return HasTrait<trait::Clamps>(node) || node.op() == "Reshape" || node.op() == "Cast" ||
           node.op() == "Log" || node.op() == "ArgMax";
  }

  bool IsCandidate(const Node& node) const {
    const Facts& facts = Of(node);
    if (facts.phase == Phase::kUpkeep || facts.loop_depth > 0 || facts.in_branch) return false;
    if (IsPlumbing(node)) return false;
    // With an optimiser, a gradient without a use is a leftover.
    if (facts.phase == Phase::kGradient) return facts.is_end && !has_optimizer_;
    if (facts.is_prediction) return true;
    if (facts.is_end) return facts.depth > 0 || !facts.feeds_upkeep;
    if (facts.depth == 0 || facts.feeds_layer) return false;
    return IsNamedAsResult(node) || node.op() == "Softmax";
  }

  std::vector<Output> Results(const Node& node) const {
    // An unknown op that nothing consumes is presumed to have one output.
    int count = node.is_known() ? node.num_outputs() : std::max(node.num_outputs(), 1);
    const bool has_by_products = node.control_flow() == ControlFlow::kMerge || IsLossOp(node) ||
                                 HasTrait<trait::NormalizesBatch>(node);
    if (has_by_products) count = std::min(count, 1);
    std::vector<Output> results;
    for (int i = 0; i < count; ++i) {
      const DataType dtype = view_.Dtype(node.output(i));
      if (dtype != DT_RESOURCE && dtype != DT_VARIANT) results.push_back(node.output(i));
    }
    return results;
  }

  double Score(Output tensor, int max_depth) const {
    const Node& node = *tensor.node;
    const Facts& facts = Of(node);
    const bool is_forward = facts.phase == Phase::kForward;
    double score = 3.0 * std::min(facts.depth, max_depth) / max_depth;
    if (facts.depth > 0) score += 5;
    if (facts.has_weights) score += 2;
    if (facts.is_end || facts.is_prediction) score += 1.5;
    if (IsNamedAsResult(node)) score += 1.5;
    if (HasTrait<trait::GivesProbabilities>(node)) score += 1;
    if (is_forward && node.op() == "Identity" && ScopeName(node).empty()) score += 1;

    if (!is_forward) score -= 6;
    if (is_forward && (facts.is_loss || IsNamedAsLoss(node))) score -= 3;
    if (node.inputs().empty()) score -= 2;
    if (node.control_flow() == ControlFlow::kExit && facts.is_end) score -= 3;
    if (ReadsOnlyShape(node) || IsLossOp(node)) score -= 2;
    if (facts.is_end && facts.feeds_upkeep) score -= 1;
    if (!view_.Waiters(node).empty()) score -= 2;
    return score;
  }

  const GraphView& view_;
  std::vector<Facts> facts_;
  uint64_t next_input_bit_ = 1;
  bool has_optimizer_ = false;
};

}  // namespace

std::vector<Output> LikelyOutputs(const GraphView& view) { return Ranker(view).Rank(); }

}  // namespace graphrun
