#include "runtime/passes/program_builder.h"

#include "absl/algorithm/container.h"
#include "runtime/passes/find_activations.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

// A bias does not broadcast as a term of a sum does, so its size has to be known to fit.
bool IsBiasThatFits(Rewriter* rewriter, const Node& node) {
  const PartialTensorShape value = rewriter->ShapeOf(node.input(0));
  const PartialTensorShape bias = rewriter->ShapeOf(node.input(1));
  return IsChannelsLast(node) && value.dims() >= 2 && bias.dims() == 1 && bias.IsFullyDefined() &&
         bias.dim_size(0) == value.dim_sizes().back();
}

bool KeepsAndReducesLastAxis(Rewriter* rewriter, const Node& node) {
  std::optional<Dims> axes = ConstantIntegers(node.input(1), {1});
  if (!axes) axes = ConstantIntegers(node.input(1), {});
  if (!axes || !node.attrs().at("keep_dims").b()) return false;
  const int rank = rewriter->ShapeOf(node.input(0)).dims();
  return axes->front() == -1 || (rank > 0 && axes->front() == rank - 1);
}

// Without the instructions that no output needs.
ElementwiseProgram WithoutUnused(const ElementwiseProgram& whole) {
  const std::vector<ElementwiseProgram::Instruction>& instructions = whole.instructions;
  std::vector<bool> is_needed(instructions.size());
  is_needed.back() = true;
  for (int i = static_cast<int>(instructions.size()) - 1; i >= 0; --i) {
    if (instructions[i].opcode == Opcode::kOutput) is_needed[i] = true;
    const int operands = is_needed[i] ? OperandCount(instructions[i].opcode) : 0;
    if (operands > 0) is_needed[instructions[i].x] = true;
    if (operands > 1) is_needed[instructions[i].y] = true;
  }
  ElementwiseProgram program;
  std::vector<int> moved_to(instructions.size());
  for (size_t i = 0; i < instructions.size(); ++i) {
    if (!is_needed[i]) continue;
    moved_to[i] = static_cast<int>(program.instructions.size());
    ElementwiseProgram::Instruction& kept = program.instructions.emplace_back(instructions[i]);
    if (OperandCount(kept.opcode) > 0) kept.x = moved_to[kept.x];
    if (OperandCount(kept.opcode) > 1) kept.y = moved_to[kept.y];
  }
  return program;
}

class ProgramBuilder {
 public:
  using Instruction = ElementwiseProgram::Instruction;

  explicit ProgramBuilder(std::vector<ProgramInput>* inputs) : inputs_(inputs) {}

  void Add(const Node& node, Opcode opcode) {
    Instruction instruction{opcode, PositionOf(node.input(0))};
    if (const auto* attr = node.trait<trait::OperandInAttr>()) {
      instruction.y = Append({Opcode::kLiteral, 0, 0, node.attrs().at(attr->name).f()});
    } else if (OperandCount(opcode) == 2) {
      instruction.y = PositionOf(node.input(1));
    }
    positions_[node.output(0)] = Append(instruction);
  }

  void AddSlices(const Node& node, const ColumnSlices& slices) {
    for (int i = 0; i < node.num_outputs(); ++i) {
      slices_[node.output(i)] = {node.input(slices.source_at), slices.outputs[i]};
    }
  }

  void AddOutput(const Node& node) {
    Append({Opcode::kOutput, positions_.at(node.output(0)), ++last_output_});
  }

  ElementwiseProgram Finish() && {
    FindActivations(&program_);
    return WithoutUnused(program_);
  }

 private:
  int Append(const Instruction& instruction) {
    program_.instructions.push_back(instruction);
    return static_cast<int>(program_.instructions.size()) - 1;
  }

  int PositionOf(Output tensor) {
    const auto [position, is_new] = positions_.try_emplace(tensor);
    if (!is_new) return position->second;
    if (const std::optional<float> literal = LiteralOf(tensor)) {
      return position->second = Append({Opcode::kLiteral, 0, 0, *literal});
    }
    const auto slice = slices_.find(tensor);
    inputs_->push_back(slice != slices_.end() ? slice->second : ProgramInput{tensor});
    return position->second = Append({Opcode::kInput, static_cast<int>(inputs_->size()) - 1});
  }

  std::vector<ProgramInput>* inputs_;
  ElementwiseProgram program_;
  int last_output_ = 0;
  absl::flat_hash_map<Output, ProgramInput> slices_;
  absl::flat_hash_map<Output, int> positions_;
};

}  // namespace

std::optional<Opcode> OpcodeOf(Rewriter* rewriter, const Node& node) {
  const auto* reduction = node.trait<trait::Reduction>();
  const auto* elementwise = node.trait<trait::Elementwise>();
  if ((reduction == nullptr && elementwise == nullptr) || !IsFusible(node)) return std::nullopt;
  if (reduction != nullptr) {
    const std::optional<Opcode> opcode = OpcodeNamed(reduction->formula);
    if (!opcode || !Reduces(*opcode) || node.num_inputs() != 2) return std::nullopt;
    return KeepsAndReducesLastAxis(rewriter, node) ? opcode : std::nullopt;
  }
  const bool is_bias = elementwise->formula == "BiasAdd";
  const std::optional<Opcode> opcode = is_bias ? Opcode::kAdd : OpcodeNamed(elementwise->formula);
  const int operands = node.num_inputs() + (node.trait<trait::OperandInAttr>() != nullptr ? 1 : 0);
  if (!opcode || Reduces(*opcode) || OperandCount(*opcode) != operands) return std::nullopt;
  if (node.num_outputs() != 1 || node.info()->input_types.back() != DT_FLOAT) return std::nullopt;
  return !is_bias || IsBiasThatFits(rewriter, node) ? opcode : std::nullopt;
}

std::optional<float> LiteralOf(Output tensor) {
  const Constant* constant = tensor.node->constant();
  if (constant == nullptr || constant->dtype() != DT_FLOAT || constant->shape().dims() != 0) {
    return std::nullopt;
  }
  const StatusOr<Tensor> value = constant->Load();
  if (!value.ok()) return std::nullopt;
  return *value->data<float>();
}

ElementwiseProgram BuildProgram(Rewriter* rewriter, const FusedNodes& nodes,
                                const SlicesByNode& slices, std::vector<ProgramInput>* inputs) {
  ProgramBuilder builder(inputs);
  for (const Node* member : nodes.members) {
    if (slices.contains(member)) {
      builder.AddSlices(*member, slices.at(member));
    } else {
      builder.Add(*member, OpcodeOf(rewriter, *member).value());
    }
    if (absl::c_linear_search(nodes.more_outputs, member)) builder.AddOutput(*member);
  }
  return std::move(builder).Finish();
}

}  // namespace graphrun
