#include "runtime/graph/score_steps.h"
#include "runtime/passes/contraction_axes.h"
#include "runtime/passes/passes.h"
#include "runtime/passes/program_builder.h"

namespace graphrun {
namespace {

constexpr size_t kMaxScoreSteps = 16;

// The labels of a _Contraction, with the operand at `first_at` first.
ContractionAxes AxesOfFormed(const Node& node, int first_at) {
  const auto labels = [&node](const char* name) {
    const DimsView values = node.attrs().at(name).ints();
    return Dims(values.begin(), values.end());
  };
  ContractionAxes axes{labels("first_axes"), labels("second_axes"), labels("output_axes")};
  if (first_at == 1) std::swap(axes.first, axes.second);
  return axes;
}

// Whether the rows of the first operand are multiplied by matrices of the second, and give the rows
// of the output.
bool GivesARowForEachRow(const ContractionAxes& axes) {
  const auto is_column = [&](int64_t label) { return !HasLabel(axes.first, label); };
  return !HasLabel(axes.output, axes.first.back()) && is_column(axes.output.back());
}

int PositionAmongInputs(const Node& node, Output tensor) {
  return static_cast<int>(absl::c_find(node.inputs(), tensor) - node.inputs().begin());
}

std::optional<ScoreStep> ScoreStepOf(Rewriter* rewriter, const Node& node, Output scores) {
  using Kind = ScoreStep::Kind;
  ScoreStep step{.scores_at = PositionAmongInputs(node, scores)};
  if (!node.is_pure() || node.attrs().Find("_kernel") != nullptr) return std::nullopt;
  if (node.op() == "Softmax") return step;
  if (node.op() == "SelectV2" || node.op() == "Reshape") {
    step.kind = node.op() == "Reshape" ? Kind::kReshape : Kind::kSelect;
    return step;
  }
  const std::optional<Opcode> opcode = OpcodeOf(rewriter, node);
  if (!opcode || Reduces(*opcode) || OperandCount(*opcode) != node.num_inputs()) {
    return std::nullopt;
  }
  step.kind = node.num_inputs() == 1 ? Kind::kUnary : Kind::kBinary;
  step.opcode = *opcode;
  return step;
}

Status FuseAttentionFrom(Rewriter* rewriter, const StableValues& stable, Precision precision,
                         const Node& first) {
  if (!ProducerOf(first.output(0), "_Contraction")) return OkStatus();
  const int query_at = GivesARowForEachRow(AxesOfFormed(first, 0)) ? 0 : 1;
  const ContractionAxes scoring = AxesOfFormed(first, query_at);
  if (!GivesARowForEachRow(scoring)) return OkStatus();

  FusedNodes nodes{{&first}, {first.input(query_at), first.input(1 - query_at), {}}};
  std::vector<int64_t> steps;
  std::vector<Output> shapes;
  bool has_softmax = false;
  const Node* next = rewriter->SoleReader(first);
  for (; next != nullptr && next->op() != "_Contraction"; next = rewriter->SoleReader(*next)) {
    const std::optional<ScoreStep> step = ScoreStepOf(rewriter, *next, nodes.result());
    if (!step || nodes.members.size() > kMaxScoreSteps ||
        next->requested_device() != first.requested_device()) {
      return OkStatus();
    }
    for (int i = 0; i < next->num_inputs(); ++i) {
      if (i == step->scores_at) continue;
      (step->kind == ScoreStep::Kind::kReshape ? shapes : nodes.inputs).push_back(next->input(i));
    }
    step->AppendTo(&steps);
    has_softmax |= step->kind == ScoreStep::Kind::kSoftmax;
    nodes.members.push_back(next);
  }
  if (next == nullptr || !has_softmax || !MayJoin(*next, first)) return OkStatus();

  const int weights_at = PositionAmongInputs(*next, nodes.result());
  const ContractionAxes weighing = AxesOfFormed(*next, weights_at);
  const auto is_column = [&](int64_t label) { return !HasLabel(weighing.first, label); };
  nodes.inputs[2] = next->input(1 - weights_at);
  nodes.members.push_back(next);
  const DataTypeVector operand_types =
      BaseTypesOf(std::vector(nodes.inputs.begin() + 3, nodes.inputs.end()));
  absl::c_copy(shapes, std::back_inserter(nodes.inputs));
  if (!GivesARowForEachRow(weighing) || absl::c_count_if(weighing.output, is_column) != 1 ||
      !stable.ContainsAll(nodes.inputs)) {
    return OkStatus();
  }
  return ReplaceByFused(rewriter, nodes, *next, "_Attention",
                        {{"Toperands", operand_types},
                         {"Tshapes", BaseTypesOf(shapes)},
                         {"query_axes", ListAttr(scoring.first)},
                         {"key_axes", ListAttr(scoring.second)},
                         {"score_axes", ListAttr(scoring.output)},
                         {"steps", std::move(steps)},
                         {"precision", static_cast<int>(precision)},
                         {"weight_axes", ListAttr(weighing.first)},
                         {"value_axes", ListAttr(weighing.second)},
                         {"output_axes", ListAttr(weighing.output)}});
}

}  // namespace

Status FuseAttention(Rewriter* rewriter, Precision precision) {
  const StableValues stable(*rewriter);
  return rewriter->Sweep(
      [&](const Node& node) { return FuseAttentionFrom(rewriter, stable, precision, node); });
}

}  // namespace graphrun
