#include "kernels/gpu/quad_program.h"

#include <algorithm>
#include <array>

namespace graphrun::gpu {

std::optional<QuadProgram> QuadProgram::From(const ElementwiseProgram& program) {
  const std::vector<ElementwiseProgram::Instruction>& instructions = program.instructions;
  if (instructions.size() > kMaxSteps) return std::nullopt;
  QuadProgram result;
  result.size_ = static_cast<int>(instructions.size());

  std::array<int, kMaxSteps> last_reader{};
  for (int i = 0; i < result.size_; ++i) {
    const int operands = OperandCount(instructions[i].opcode);
    if (operands >= 1) last_reader[instructions[i].x] = i;
    if (operands == 2) last_reader[instructions[i].y] = i;
  }

  std::array<int, kMaxSlots> busy_until{};
  for (int i = 0; i < result.size_; ++i) {
    const auto& [opcode, x, y, literal] = instructions[i];
    const auto place_of = [&](int source) {
      return source == i - 1   ? kLast
             : source == i - 2 ? kBeforeLast
                               : result.steps_[source].kept_in;
    };
    Step& step = result.steps_[i];
    step.opcode = opcode;
    step.literal = literal;
    step.port = static_cast<int16_t>(opcode == Opcode::kInput ? x : y);
    if (OperandCount(opcode) >= 1) step.x = place_of(x);
    if (OperandCount(opcode) == 2) step.y = place_of(y);
    if (last_reader[i] <= i + 2) continue;
    const auto slot = std::ranges::find_if(busy_until, [i](int until) { return until <= i; });
    if (slot == busy_until.end()) return std::nullopt;
    *slot = last_reader[i];
    step.kept_in = static_cast<int16_t>(slot - busy_until.begin());
  }
  return result;
}

}  // namespace graphrun::gpu
