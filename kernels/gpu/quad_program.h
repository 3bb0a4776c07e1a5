// Interprets an ElementwiseProgram on the GPU, for four elements at a time.
//
// An array that is indexed at run time lies in memory. So the last two results stay in registers,
// and only one that is needed later than that is kept in a slot of such an array.
#ifndef GRAPHRUN_KERNELS_GPU_QUAD_PROGRAM_H_
#define GRAPHRUN_KERNELS_GPU_QUAD_PROGRAM_H_

#include <cstdint>
#include <optional>

#include "kernels/gpu/opcodes.h"

namespace graphrun::gpu {

// A launch can capture it.
class QuadProgram {
 public:
  static constexpr int kMaxSteps = 96;
  static constexpr int kMaxSlots = 32;

  // None for a program that needs more steps or slots.
  static std::optional<QuadProgram> From(const ElementwiseProgram& program);

  GRAPHRUN_HOST_DEVICE int size() const { return size_; }
  GRAPHRUN_ON_GPU Opcode opcode(int step) const { return steps_[step].opcode; }

  // Takes the steps before `end`, and returns the operand of that one, or else the program's
  // result. `ports` does what is no arithmetic:
  //
  //   Quad Read(int input);
  //   void Write(int output, const Quad&);
  //   Quad Reduce(int step, const Quad&);
  template <typename Ports>
  GRAPHRUN_ON_GPU Quad Run(int end, const Ports& ports) const {
    Quad slots[kMaxSlots];
    Quad last{};
    Quad before_last{};
    const auto operand = [&, kept = &slots[0]](int place) {
      Quad value = last;
      if (place == kBeforeLast) value = before_last;
      if (place >= 0) value = kept[place];
      return value;
    };
    for (int i = 0; i < end; ++i) {
      const Step& step = steps_[i];
      Quad result;
      if (step.opcode == Opcode::kInput) {
        result = ports.Read(step.port);
      } else if (step.opcode == Opcode::kLiteral) {
        result = Quad::AllOf(step.literal);
      } else if (step.opcode >= Opcode::kMax) {
        result = ports.Reduce(i, operand(step.x));
      } else {
        result = Evaluate(step.opcode, operand(step.x), operand(step.y));
      }
      if (step.opcode == Opcode::kOutput) ports.Write(step.port, result);
      if (step.kept_in >= 0) slots[step.kept_in] = result;
      before_last = last;
      last = result;
    }
    return end < size_ ? operand(steps_[end].x) : last;
  }

 private:
  // The place of a value is a slot, or one of these.
  static constexpr int16_t kLast = -1;
  static constexpr int16_t kBeforeLast = -2;

  struct Step {
    Opcode opcode = Opcode::kInput;
    float literal = 0;
    int16_t port = 0;  // The number of an input or an output.
    int16_t x = kLast;
    int16_t y = kLast;
    int16_t kept_in = kLast;
  };

  int size_ = 0;
  Step steps_[kMaxSteps];
};

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_QUAD_PROGRAM_H_
