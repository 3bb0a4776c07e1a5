#include "kernels/cpu/program_runner.h"

#include <algorithm>

#include "absl/container/fixed_array.h"
#include "kernels/cpu/vector_math.h"

namespace graphrun {
namespace {

using Extent = ProgramRunner::Extent;

int64_t CountOf(Extent extent, const ProgramRunner::Block& block) {
  if (extent == Extent::kBlock) return 1;
  return extent == Extent::kRow ? block.rows : block.rows * block.columns;
}

void ReduceRows(Opcode opcode, const float* values, const ProgramRunner::Block& block,
                float* results) {
  using vector_math::Fold;
  Fold fold = Fold::kSum;
  if (opcode == Opcode::kMax) fold = Fold::kMax;
  if (opcode == Opcode::kMin) fold = Fold::kMin;
  vector_math::FoldRows(fold, values, block.rows, block.columns, results);
  for (int64_t row = 0; opcode == Opcode::kMean && row < block.rows; ++row) {
    results[row] /= static_cast<float>(block.columns);
  }
}

}  // namespace

#define GRAPHRUN_FUNCTION_CASE(Name) \
  case Opcode::k##Name:              \
    return vector_math::Name;

UnaryFunction UnaryFunctionOf(Opcode opcode) {
  switch (opcode) {
    GRAPHRUN_FOR_EACH_UNARY_OPCODE(GRAPHRUN_FUNCTION_CASE)
    GRAPHRUN_FUNCTION_CASE(Gelu)
    GRAPHRUN_FUNCTION_CASE(HardSwish)
    GRAPHRUN_FUNCTION_CASE(Swish)
    GRAPHRUN_FUNCTION_CASE(TanhGelu)
    default:
      return nullptr;
  }
}

BinaryFunction BinaryFunctionOf(Opcode opcode) {
  switch (opcode) {
    GRAPHRUN_FOR_EACH_BINARY_OPCODE(GRAPHRUN_FUNCTION_CASE)
    GRAPHRUN_FUNCTION_CASE(LeakyRelu)
    default:
      return nullptr;
  }
}

#undef GRAPHRUN_FUNCTION_CASE

ProgramRunner::ProgramRunner(const ElementwiseProgram& program) {
  for (const ElementwiseProgram::Instruction& instruction : program.instructions) {
    const Opcode opcode = instruction.opcode;
    steps_.push_back({instruction, UnaryFunctionOf(opcode), BinaryFunctionOf(opcode)});
    reduces_ |= Reduces(opcode);
  }
  TraceInputs();
  AssignBuffers();
}

void ProgramRunner::TraceInputs() {
  std::vector<uint64_t> inputs;
  inputs_of_outputs_.resize(1);
  for (const Step& step : steps_) {
    uint64_t bits = step.opcode == Opcode::kInput ? uint64_t{1} << step.x : 0;
    if (OperandCount(step.opcode) > 0) bits |= inputs[step.x];
    if (OperandCount(step.opcode) > 1) bits |= inputs[step.y];
    if (step.opcode == Opcode::kOutput) inputs_of_outputs_.push_back(bits);
    inputs.push_back(bits);
  }
  inputs_of_outputs_[0] = inputs.back();
}

// Buffer 0 is Combine's own. Any other is free again after the last step that reads it.
void ProgramRunner::AssignBuffers() {
  std::vector<size_t> last_reader(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (OperandCount(steps_[i].opcode) > 0) last_reader[steps_[i].x] = i;
    if (OperandCount(steps_[i].opcode) > 1) last_reader[steps_[i].y] = i;
  }
  std::vector<size_t> busy_until = {steps_.size()};
  for (size_t i = 0; i + 1 < steps_.size(); ++i) {
    if (OperandCount(steps_[i].opcode) == 0 || steps_[i].opcode == Opcode::kOutput) continue;
    auto buffer = std::ranges::find_if(busy_until, [i](size_t reader) { return reader < i; });
    if (buffer == busy_until.end()) buffer = busy_until.insert(buffer, 0);
    *buffer = last_reader[i];
    steps_[i].buffer = static_cast<int>(buffer - busy_until.begin());
  }
  buffers_ = static_cast<int>(busy_until.size());
}

bool ProgramRunner::KeepsRowsWhole(uint64_t whole_inputs) const {
  absl::FixedArray<bool> is_whole(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    const bool needs_whole = Reduces(step.opcode) || step.opcode == Opcode::kOutput;
    if (needs_whole && !is_whole[step.x]) return false;
    is_whole[i] = (step.opcode == Opcode::kInput && (whole_inputs >> step.x & 1) != 0) ||
                  (step.unary != nullptr && is_whole[step.x]) ||
                  (step.binary != nullptr && (is_whole[step.x] || is_whole[step.y]));
  }
  return is_whole.back();
}

ProgramRunner::Value ProgramRunner::Combine(const Step& step, Value x, Value y, const Block& block,
                                            float* result) {
  const Extent extent = std::max(x.extent, y.extent);
  const bool spreads_rows =
      extent == Extent::kPlace && std::min(x.extent, y.extent) == Extent::kRow && block.rows > 1;
  if (!spreads_rows) {
    step.binary({x.data, x.extent < extent},
                {y.data, y.extent < extent || extent == Extent::kBlock}, result,
                CountOf(extent, block));
    return {result, extent};
  }
  const bool is_x_narrow = x.extent == Extent::kRow;
  constexpr int64_t kMinColumnsForACall = 16;
  if (block.columns < kMinColumnsForACall) {
    Value& narrow = is_x_narrow ? x : y;
    for (int64_t row = 0; row < block.rows; ++row) {
      std::fill_n(block.buffers + row * block.columns, block.columns, narrow.data[row]);
    }
    narrow.data = block.buffers;
    step.binary({x.data}, {y.data}, result, CountOf(extent, block));
    return {result, extent};
  }
  for (int64_t row = 0, start = 0; row < block.rows; ++row, start += block.columns) {
    step.binary({x.data + (is_x_narrow ? row : start), is_x_narrow},
                {y.data + (is_x_narrow ? start : row), !is_x_narrow}, result + start,
                block.columns);
  }
  return {result, extent};
}

void ProgramRunner::Run(absl::Span<const Value> inputs, const Block& block,
                        absl::Span<float* const> outputs) const {
  absl::FixedArray<Value, 64> values(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    float* const out =
        i + 1 == steps_.size() ? outputs[0] : block.buffers + step.buffer * block.buffer_stride;
    if (step.binary != nullptr) {
      values[i] = Combine(step, values[step.x], values[step.y], block, out);
    } else if (step.unary != nullptr) {
      step.unary(values[step.x].data, out, CountOf(values[step.x].extent, block));
      values[i] = {out, values[step.x].extent};
    } else if (step.opcode == Opcode::kInput) {
      values[i] = inputs[step.x];
    } else if (step.opcode == Opcode::kLiteral) {
      values[i] = {&step.literal, Extent::kBlock};
    } else if (step.opcode == Opcode::kOutput) {
      std::copy_n(values[step.x].data, block.rows * block.columns, outputs[step.y]);
    } else {
      ReduceRows(step.opcode, values[step.x].data, block, out);
      values[i] = {out, Extent::kRow};
    }
  }
}

}  // namespace graphrun
