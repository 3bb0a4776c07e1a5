// Runs an ElementwiseProgram on a block of rows, one instruction after another. The block should be
// small enough for what they hand to each other to stay in the first-level cache.
#ifndef GRAPHRUN_KERNELS_CPU_PROGRAM_RUNNER_H_
#define GRAPHRUN_KERNELS_CPU_PROGRAM_RUNNER_H_

#include <vector>

#include "kernels/cpu/operand.h"
#include "runtime/graph/elementwise_program.h"

namespace graphrun {

using UnaryFunction = void (*)(const float*, float*, int64_t);
using BinaryFunction = void (*)(Operand<float>, Operand<float>, float*, int64_t);

// Those of vector_math.h. Null for an opcode of another kind.
UnaryFunction UnaryFunctionOf(Opcode opcode);
BinaryFunction BinaryFunctionOf(Opcode opcode);

// It holds no data, and is thread-safe.
class ProgramRunner {
 public:
  // What a value has an element for: the whole block, each row, or each place in row-major order.
  enum class Extent { kBlock, kRow, kPlace };

  struct Value {
    const float* data;
    Extent extent;
  };

  struct Block {
    int64_t rows;
    int64_t columns;
    float* buffers;  // As many as buffers() says, each of which holds a value for every place.
    int64_t buffer_stride;
  };

  // The program computes something.
  explicit ProgramRunner(const ElementwiseProgram& program);

  int buffers() const { return buffers_; }
  int64_t size() const { return std::ssize(steps_); }
  bool reduces() const { return reduces_; }

  // What the program does to its one input, if that is a single function; else null.
  UnaryFunction sole_function() const { return steps_.size() == 2 ? steps_[1].unary : nullptr; }

  // A bit for each input that an output follows from.
  uint64_t InputsOf(int output) const { return inputs_of_outputs_[output]; }

  // Whether the outputs and all that is reduced have whole rows, given a bit for each input that
  // has.
  bool KeepsRowsWhole(uint64_t whole_inputs) const;

  // That holds for the inputs, and every output has a value for each place. Output 0 may be one of
  // the inputs.
  void Run(absl::Span<const Value> inputs, const Block& block,
           absl::Span<float* const> outputs) const;

 private:
  struct Step : ElementwiseProgram::Instruction {
    UnaryFunction unary = nullptr;
    BinaryFunction binary = nullptr;
    int buffer = 0;  // That takes the result.
  };

  void TraceInputs();
  void AssignBuffers();
  static Value Combine(const Step& step, Value x, Value y, const Block& block, float* result);

  std::vector<Step> steps_;
  std::vector<uint64_t> inputs_of_outputs_;
  int buffers_ = 0;
  bool reduces_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_PROGRAM_RUNNER_H_
