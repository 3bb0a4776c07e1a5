#include "runtime/passes/program_builder.h"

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

class ProgramBuilder {
 public:
  using Instruction = ElementwiseProgram::Instruction;

  explicit ProgramBuilder(std::vector<Output>* inputs) : inputs_(inputs) {}

  void Add(const Node& node, Opcode opcode, bool is_last) {
    Instruction instruction{opcode, PositionOf(node.input(0))};
    if (const auto* attr = node.trait<trait::OperandInAttr>()) {
      instruction.y = Append({Opcode::kLiteral, 0, 0, node.attrs().at(attr->name).f()});
    } else if (OperandCount(opcode) == 2) {
      instruction.y = PositionOf(node.input(1));
    }
    positions_[node.output(0)] =
        opcode == Opcode::kMul ? AppendProduct(instruction, is_last) : Append(instruction);
  }

  // Without the instructions that the last does not need.
  ElementwiseProgram Finish() const {
    std::vector<bool> is_needed(instructions_.size());
    is_needed.back() = true;
    for (int i = static_cast<int>(instructions_.size()) - 1; i >= 0; --i) {
      const int operands = is_needed[i] ? OperandCount(instructions_[i].opcode) : 0;
      if (operands > 0) is_needed[instructions_[i].x] = true;
      if (operands > 1) is_needed[instructions_[i].y] = true;
    }
    ElementwiseProgram program;
    std::vector<int> moved_to(instructions_.size());
    for (size_t i = 0; i < instructions_.size(); ++i) {
      if (!is_needed[i]) continue;
      moved_to[i] = static_cast<int>(program.instructions.size());
      Instruction& kept = program.instructions.emplace_back(instructions_[i]);
      if (OperandCount(kept.opcode) > 0) kept.x = moved_to[kept.x];
      if (OperandCount(kept.opcode) > 1) kept.y = moved_to[kept.y];
    }
    return program;
  }

 private:
  int Append(const Instruction& instruction) {
    instructions_.push_back(instruction);
    return static_cast<int>(instructions_.size()) - 1;
  }

  // The two activations that models spend most time on get an instruction each. TensorFlow writes a
  // swish as x * Sigmoid(1 * x).
  int AppendProduct(const Instruction& product, bool is_last) {
    for (const auto& [x, y] : {std::pair(product.x, product.y), std::pair(product.y, product.x)}) {
      const Instruction factor = instructions_[y];
      if (IsLiteral(y, 1) && !is_last) return x;
      if (factor.opcode == Opcode::kSigmoid && factor.x == x) return Append({Opcode::kSwish, x});
      if (const std::optional<int> argument = ArgumentOfGelu(x, y)) {
        return Append({Opcode::kGelu, *argument});
      }
    }
    return Append(product);
  }

  // The x for which the two factors are 0.5 * x and Erfc(-x * kSqrtOfHalf).
  std::optional<int> ArgumentOfGelu(int half, int tail) const {
    if (instructions_[tail].opcode != Opcode::kErfc) return std::nullopt;
    const std::optional<int> x = OtherFactor(half, 0.5F);
    const std::optional<int> negated = OtherFactor(instructions_[tail].x, kSqrtOfHalf);
    if (!negated || instructions_[*negated].opcode != Opcode::kNeg) return std::nullopt;
    return x == instructions_[*negated].x ? x : std::nullopt;
  }

  // What the instruction at `position` multiplies by `literal`, if it does.
  std::optional<int> OtherFactor(int position, float literal) const {
    const Instruction& product = instructions_[position];
    if (product.opcode != Opcode::kMul) return std::nullopt;
    if (IsLiteral(product.x, literal)) return product.y;
    if (IsLiteral(product.y, literal)) return product.x;
    return std::nullopt;
  }

  bool IsLiteral(int position, float value) const {
    const Instruction& instruction = instructions_[position];
    return instruction.opcode == Opcode::kLiteral && instruction.literal == value;
  }

  int PositionOf(Output tensor) {
    const auto [position, is_new] = positions_.try_emplace(tensor);
    if (!is_new) return position->second;
    if (const std::optional<float> literal = LiteralOf(tensor)) {
      return position->second = Append({Opcode::kLiteral, 0, 0, *literal});
    }
    inputs_->push_back(tensor);
    return position->second = Append({Opcode::kInput, static_cast<int>(inputs_->size()) - 1});
  }

  std::vector<Output>* inputs_;
  std::vector<Instruction> instructions_;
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

ElementwiseProgram BuildProgram(Rewriter* rewriter, absl::Span<const Node* const> members,
                                std::vector<Output>* inputs) {
  ProgramBuilder builder(inputs);
  for (const Node* member : members) {
    builder.Add(*member, OpcodeOf(rewriter, *member).value(), member == members.back());
  }
  return builder.Finish();
}

}  // namespace graphrun
