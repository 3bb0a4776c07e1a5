// Runs a group of element-wise ops on one small block of the output after another.
#include <algorithm>

#include "absl/container/fixed_array.h"
#include "kernels/ceil_divide.h"
#include "kernels/cpu/program_runner.h"
#include "kernels/fused_kernel.h"
#include "runtime/core/parallel.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

using BlockValue = ProgramRunner::Value;
using BlockExtent = ProgramRunner::Extent;

constexpr int64_t kBlockFloats = 1024;

// A reduction needs its row whole, and a longer one would not stay in the cache.
constexpr int64_t kMaxReducedLength = 8192;

// Neighbouring axes of the output along which the same inputs vary, taken as one.
struct JoinedAxis {
  bool Varies(int input) const { return (varying_inputs >> input & 1) != 0; }

  int64_t size = 1;
  uint64_t varying_inputs = 0;
};

// One run's output as blocks. Its first axis is the columns, and its second the rows.
class BlockedOutput {
 public:
  BlockedOutput(absl::Span<const Tensor* const> inputs, DimsView sizes, bool keeps_last_axis)
      : inputs_(inputs) {
    for (size_t from_end = 1; from_end <= sizes.size(); ++from_end) {
      JoinedAxis axis{sizes[sizes.size() - from_end]};
      if (axis.size == 1) continue;
      for (size_t i = 0; i < inputs.size(); ++i) {
        const DimsView own = inputs[i]->shape().dim_sizes();
        const bool varies = from_end <= own.size() && own[own.size() - from_end] > 1;
        axis.varying_inputs |= uint64_t{varies} << i;
      }
      if (axes_.size() > (keeps_last_axis ? 1 : 0) &&
          axes_.back().varying_inputs == axis.varying_inputs) {
        axes_.back().size *= axis.size;
      } else {
        axes_.push_back(axis);
      }
    }
    while (axes_.size() < 2) axes_.emplace_back();
    block_columns_ = keeps_last_axis ? columns().size : std::min(columns().size, kBlockFloats);
    block_rows_ = std::clamp<int64_t>(kBlockFloats / block_columns_, 1, rows().size);
    across_ = CeilDivide(columns().size, block_columns_);
    down_ = CeilDivide(rows().size, block_rows_);
  }

  const JoinedAxis& columns() const { return axes_[0]; }
  const JoinedAxis& rows() const { return axes_[1]; }

  int64_t CountBlocks(int64_t elements) const {
    return elements / (rows().size * columns().size) * down_ * across_;
  }

  // The size of a buffer. Compute takes the program's, and then one for each input.
  int64_t BufferFloats() const { return CeilDivide(block_rows_ * block_columns_, 16) * 16; }

  void Compute(const ProgramRunner& program, Interval blocks, float* buffers, float* output) const {
    absl::FixedArray<BlockValue, 16> values(inputs_.size());
    absl::FixedArray<const float*, 16> repeated_rows(inputs_.size(), nullptr);
    for (int64_t block = blocks.begin; block < blocks.end; ++block) {
      const int64_t column = block % across_ * block_columns_;
      const int64_t row = block / across_ % down_ * block_rows_;
      const int64_t outer = block / across_ / down_;
      for (int i = 0; i < std::ssize(inputs_); ++i) {
        values[i] = ValueAt(i, outer, row, column);
        if (block_rows_ == 1 || rows().Varies(i) || !columns().Varies(i)) continue;
        float* const copies = buffers + (program.buffers() + i) * BufferFloats();
        if (std::exchange(repeated_rows[i], values[i].data) != values[i].data) {
          RepeatRow(values[i].data, copies);
        }
        values[i].data = copies;
      }
      program.Run(values,
                  {std::min(block_rows_, rows().size - row),
                   std::min(block_columns_, columns().size - column), buffers, BufferFloats()},
                  output + (outer * rows().size + row) * columns().size + column);
    }
  }

 private:
  BlockValue ValueAt(int input, int64_t outer, int64_t row, int64_t column) const {
    BlockValue value{inputs_[input]->data<float>(), BlockExtent::kBlock};
    int64_t stride = 1;
    const auto advance = [&](const JoinedAxis& axis, int64_t index) {
      if (axis.Varies(input)) value.data += index * std::exchange(stride, stride * axis.size);
    };
    advance(columns(), column);
    advance(rows(), row);
    for (size_t axis = 2; axis < axes_.size(); outer /= axes_[axis++].size) {
      advance(axes_[axis], outer % axes_[axis].size);
    }
    if (rows().Varies(input)) value.extent = BlockExtent::kRow;
    if (columns().Varies(input)) value.extent = BlockExtent::kPlace;
    return value;
  }

  void RepeatRow(const float* row, float* copies) const {
    for (int64_t i = 0; i < block_rows_; ++i) copies = std::copy_n(row, block_columns_, copies);
  }

  absl::Span<const Tensor* const> inputs_;
  absl::InlinedVector<JoinedAxis, 4> axes_;  // The innermost first.
  int64_t block_rows_;
  int64_t block_columns_;
  int64_t across_;  // These two count blocks.
  int64_t down_;
};

class FusedElementwiseOp final : public FusedKernel {
 public:
  explicit FusedElementwiseOp(OpKernelConstruction* context)
      : FusedKernel(context), program_(ElementwiseProgram::FromAttrs(context->attrs())) {
    for (int i = 0; i < num_inputs(); ++i) all_inputs_.push_back(i);
  }

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    absl::InlinedVector<const Tensor*, 8> inputs;
    TensorShape shape = context->input(0).shape();
    for (const int i : all_inputs_) {
      inputs.push_back(&context->input(i));
      if (inputs.back()->shape() == shape) continue;
      const StatusOr<Dims> sizes =
          BroadcastDims(shape.dim_sizes(), inputs.back()->shape().dim_sizes());
      if (!sizes.ok()) return false;
      shape = TensorShape(*sizes);
      if (!shape.Validate().ok()) return false;
    }
    const int64_t elements = shape.num_elements();
    const int64_t length = shape.dims() > 0 ? shape.dim_sizes().back() : 1;
    if (elements == 0 || (program_.reduces() && (length == 1 || length > kMaxReducedLength))) {
      return false;
    }
    const BlockedOutput blocked(inputs, shape.dim_sizes(), program_.reduces());
    if (program_.reduces() && !program_.KeepsRowsWhole(blocked.columns().varying_inputs)) {
      return false;
    }

    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output(all_inputs_, 0, shape, &output));
    const int64_t blocks = blocked.CountBlocks(elements);
    const int64_t scratch_floats = (program_.buffers() + num_inputs()) * blocked.BufferFloats();
    constexpr int64_t kFloatsOnStack = 4096;
    if (blocks == 1 && scratch_floats <= kFloatsOnStack) {
      alignas(64) float scratch[kFloatsOnStack];
      blocked.Compute(program_, {0, 1}, scratch, output->data<float>());
      return true;
    }
    constexpr double kCyclesPerInstruction = 0.3;
    const int workers = WorkersFor(static_cast<double>(elements) *
                                   static_cast<double>(program_.size()) * kCyclesPerInstruction);
    Tensor scratch;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, {workers, scratch_floats}, &scratch));
    const int64_t tasks = workers == 1 ? 1 : std::min(blocks, kTasksPerWorker * workers);
    RunTasks(tasks, workers, [&](int64_t task, int worker) {
      blocked.Compute(program_, PieceOf(blocks, tasks, task),
                      scratch.data<float>() + worker * scratch_floats, output->data<float>());
    });
    return true;
  }

  ProgramRunner program_;
  std::vector<int> all_inputs_;
};

REGISTER_KERNEL_BUILDER(Name("_FusedElementwise").Device(DEVICE_CPU), FusedElementwiseOp);

}  // namespace
}  // namespace graphrun
