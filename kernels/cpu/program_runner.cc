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

ProgramRunner::ProgramRunner(const ElementwiseProgram& program) {
  for (const ElementwiseProgram::Instruction& instruction : program.instructions) {
    Step& step = steps_.emplace_back(Step{instruction});
#define GRAPHRUN_UNARY_STEP(Name) \
  if (step.opcode == Opcode::k##Name) step.unary = vector_math::Name;
#define GRAPHRUN_BINARY_STEP(Name) \
  if (step.opcode == Opcode::k##Name) step.binary = vector_math::Name;
    GRAPHRUN_FOR_EACH_UNARY_OPCODE(GRAPHRUN_UNARY_STEP)
    GRAPHRUN_UNARY_STEP(Gelu)
    GRAPHRUN_UNARY_STEP(Swish)
    GRAPHRUN_FOR_EACH_BINARY_OPCODE(GRAPHRUN_BINARY_STEP)
    GRAPHRUN_BINARY_STEP(LeakyRelu)
#undef GRAPHRUN_UNARY_STEP
#undef GRAPHRUN_BINARY_STEP
    reduces_ |= Reduces(step.opcode);
  }
  AssignBuffers();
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
    if (OperandCount(steps_[i].opcode) == 0) continue;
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
    if (Reduces(step.opcode) && !is_whole[step.x]) return false;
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

void ProgramRunner::Run(absl::Span<const Value> inputs, const Block& block, float* result) const {
  absl::FixedArray<Value, 64> values(steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step& step = steps_[i];
    float* const out =
        i + 1 == steps_.size() ? result : block.buffers + step.buffer * block.buffer_stride;
    if (step.binary != nullptr) {
      values[i] = Combine(step, values[step.x], values[step.y], block, out);
    } else if (step.unary != nullptr) {
      step.unary(values[step.x].data, out, CountOf(values[step.x].extent, block));
      values[i] = {out, values[step.x].extent};
    } else if (step.opcode == Opcode::kInput) {
      values[i] = inputs[step.x];
    } else if (step.opcode == Opcode::kLiteral) {
      values[i] = {&step.literal, Extent::kBlock};
    } else {
      ReduceRows(step.opcode, values[step.x].data, block, out);
      values[i] = {out, Extent::kRow};
    }
  }
}

}  // namespace graphrun
