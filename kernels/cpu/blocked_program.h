// Runs an ElementwiseProgram on tensors that broadcast, one cache-sized block after another.
#ifndef GRAPHRUN_KERNELS_CPU_BLOCKED_PROGRAM_H_
#define GRAPHRUN_KERNELS_CPU_BLOCKED_PROGRAM_H_

#include "absl/container/inlined_vector.h"
#include "kernels/cpu/program_runner.h"
#include "runtime/core/buffer_pool.h"
#include "runtime/core/parallel.h"

namespace graphrun {

// The blocks for one set of inputs. It refers to the arguments of its constructor.
class BlockedProgram {
 public:
  // A tensor, or a range of its last axis that has two columns or more.
  struct Input {
    int64_t SizeFromEnd(size_t from_end) const {
      if (from_end > sizes.size()) return 1;
      return from_end == 1 ? columns : sizes[sizes.size() - from_end];
    }
    bool IsSliced() const { return !sizes.empty() && columns != sizes.back(); }

    const float* data;  // The first element that is read.
    DimsView sizes;     // Of the whole tensor.
    int64_t columns;
  };

  // `sizes` is what the inputs broadcast to, and is not empty.
  BlockedProgram(const ProgramRunner& program, absl::Span<const Input> inputs, DimsView sizes);

  // Whether each of so many outputs has all of `sizes`, and the program can reduce such rows.
  bool Fits(int outputs) const;

  // Where inputs broadcast along neighbouring short axes, as in a group norm, blocks are tiny. This
  // is then how many of the last axes it pays to spread those inputs over; else 0.
  size_t AxesToSpread() const;

  // It uses as many of ThreadCount() threads as pay. Output 0 may be an input.
  Status Run(absl::Span<float* const> outputs, BufferPool* scratch) const;

 private:
  // Neighbouring axes of the output along which the same inputs vary, taken as one.
  struct JoinedAxis {
    bool Varies(int input) const { return (varying_inputs >> input & 1) != 0; }

    int64_t size = 1;
    uint64_t varying_inputs = 0;
  };

  const JoinedAxis& columns() const { return axes_[0]; }
  const JoinedAxis& rows() const { return axes_[1]; }
  int64_t RowStep(int input) const;

  // `buffers` are the program's, and then one for each input.
  void Compute(Interval blocks, float* buffers, absl::Span<float* const> outputs) const;
  ProgramRunner::Value ValueAt(int input, int64_t outer, int64_t row, int64_t column) const;

  const ProgramRunner& program_;
  absl::Span<const Input> inputs_;
  DimsView sizes_;
  absl::InlinedVector<JoinedAxis, 4> axes_;  // The innermost first.
  int64_t elements_ = 1;
  int64_t block_rows_;
  int64_t block_columns_;
  int64_t buffer_floats_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_BLOCKED_PROGRAM_H_
