// Runs an ElementwiseProgram on a block of rows, one instruction after another. The block should be
// small enough for what they hand to each other to stay in the first-level cache.
#ifndef GRAPHRUN_KERNELS_CPU_PROGRAM_RUNNER_H_
#define GRAPHRUN_KERNELS_CPU_PROGRAM_RUNNER_H_

#include <vector>

#include "kernels/cpu/operand.h"
#include "runtime/graph/elementwise_program.h"

namespace graphrun {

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

  // Whether the result and all that is reduced have whole rows, given a bit for each input that
  // has.
  bool KeepsRowsWhole(uint64_t whole_inputs) const;

  // That holds for the inputs. `result` may be one of them.
  void Run(absl::Span<const Value> inputs, const Block& block, float* result) const;

 private:
  struct Step : ElementwiseProgram::Instruction {
    void (*unary)(const float*, float*, int64_t) = nullptr;
    void (*binary)(Operand<float>, Operand<float>, float*, int64_t) = nullptr;
    int buffer = 0;  // That takes the result.
  };

  void AssignBuffers();
  static Value Combine(const Step& step, Value x, Value y, const Block& block, float* result);

  std::vector<Step> steps_;
  int buffers_ = 0;
  bool reduces_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_PROGRAM_RUNNER_H_
