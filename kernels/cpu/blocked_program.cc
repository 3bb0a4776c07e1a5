#include "kernels/cpu/blocked_program.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/fixed_array.h"
#include "kernels/ceil_divide.h"

namespace graphrun {
namespace {

constexpr int64_t kProgramBlockFloats = 1024;

// A reduction needs its row whole, and a longer one would not stay in the cache.
constexpr int64_t kMaxReducedLength = 8192;

}  // namespace

BlockedProgram::BlockedProgram(const ProgramRunner& program, absl::Span<const Input> inputs,
                               DimsView sizes)
    : program_(program), inputs_(inputs), sizes_(sizes) {
  const bool keeps_last_axis =
      program.reduces() || absl::c_any_of(inputs, std::mem_fn(&Input::IsSliced));
  for (size_t from_end = 1; from_end <= sizes.size(); ++from_end) {
    JoinedAxis axis{sizes[sizes.size() - from_end]};
    if (axis.size == 1) continue;
    elements_ *= axis.size;
    for (size_t i = 0; i < inputs.size(); ++i) {
      axis.varying_inputs |= uint64_t{inputs[i].SizeFromEnd(from_end) > 1} << i;
    }
    if (axes_.size() > (keeps_last_axis ? 1 : 0) &&
        axes_.back().varying_inputs == axis.varying_inputs) {
      axes_.back().size *= axis.size;
    } else {
      axes_.push_back(axis);
    }
  }
  while (axes_.size() < 2) axes_.emplace_back();
  block_columns_ =
      program.reduces() ? columns().size : std::min(columns().size, kProgramBlockFloats);
  block_rows_ = rows().size == 1
                    ? 1
                    : std::clamp<int64_t>(kProgramBlockFloats / block_columns_, 1, rows().size);
  buffer_floats_ = CeilDivide(block_rows_ * block_columns_, 16) * 16;
}

bool BlockedProgram::Fits(int outputs) const {
  if (program_.reduces()) {
    const int64_t length = sizes_.empty() ? 1 : sizes_.back();
    if (length == 1 || length > kMaxReducedLength) return false;
    if (!program_.KeepsRowsWhole(columns().varying_inputs)) return false;
  }
  if (outputs == 1) return true;
  uint64_t of_full_rank = 0;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    of_full_rank |= uint64_t{inputs_[i].sizes.size() == sizes_.size()} << i;
  }
  for (int output = 1; output < outputs; ++output) {
    const uint64_t read = program_.InputsOf(output);
    const auto lacks = [read](const JoinedAxis& axis) {
      return axis.size > 1 && (axis.varying_inputs & read) == 0;
    };
    if ((read & of_full_rank) == 0 || absl::c_any_of(axes_, lacks)) return false;
  }
  return true;
}

size_t BlockedProgram::AxesToSpread() const {
  constexpr int64_t kMinRepeats = 16;
  if (axes_.size() < 3 || axes_[2].size < kMinRepeats || program_.reduces() ||
      absl::c_any_of(inputs_, std::mem_fn(&Input::IsSliced))) {
    return 0;
  }
  const int64_t inner = columns().size * rows().size;
  const uint64_t partial = columns().varying_inputs ^ rows().varying_inputs;
  constexpr int64_t kShortRow = 32;
  if (columns().size > kShortRow || inner > 2 * kProgramBlockFloats ||
      (partial & axes_[2].varying_inputs) != 0) {
    return 0;
  }
  size_t count = 0;
  for (int64_t size = 1; size < inner;) size *= sizes_[sizes_.size() - ++count];
  return count;
}

int64_t BlockedProgram::RowStep(int input) const {
  if (inputs_[input].IsSliced()) return inputs_[input].sizes.back();
  return columns().Varies(input) ? columns().size : 1;
}

ProgramRunner::Value BlockedProgram::ValueAt(int input, int64_t outer, int64_t row,
                                             int64_t column) const {
  ProgramRunner::Value value{inputs_[input].data, ProgramRunner::Extent::kBlock};
  int64_t stride = RowStep(input);
  const auto advance = [&](const JoinedAxis& axis, int64_t index) {
    if (axis.Varies(input)) value.data += index * std::exchange(stride, stride * axis.size);
  };
  advance(rows(), row);
  for (size_t axis = 2; axis < axes_.size(); outer /= axes_[axis++].size) {
    advance(axes_[axis], outer % axes_[axis].size);
  }
  if (rows().Varies(input)) value.extent = ProgramRunner::Extent::kRow;
  if (columns().Varies(input)) value = {value.data + column, ProgramRunner::Extent::kPlace};
  return value;
}

void BlockedProgram::Compute(Interval blocks, float* buffers,
                             absl::Span<float* const> outputs) const {
  absl::FixedArray<ProgramRunner::Value, 16> values(inputs_.size());
  absl::FixedArray<const float*, 16> copied_from(inputs_.size(), nullptr);
  absl::FixedArray<float*, 4> places(outputs.size());
  const bool is_one_block = elements_ == block_rows_ * block_columns_;
  const int64_t across = is_one_block ? 1 : CeilDivide(columns().size, block_columns_);
  const int64_t down = is_one_block ? 1 : CeilDivide(rows().size, block_rows_);
  for (int64_t index = blocks.begin; index < blocks.end; ++index) {
    const int64_t column = index % across * block_columns_;
    const int64_t row = index / across % down * block_rows_;
    const int64_t outer = index / across / down;
    const ProgramRunner::Block block{std::min(block_rows_, rows().size - row),
                                     std::min(block_columns_, columns().size - column), buffers,
                                     buffer_floats_};
    for (int i = 0; i < std::ssize(inputs_); ++i) {
      values[i] = ValueAt(i, outer, row, column);
      // The program wants the rows of a block one after the other.
      const int64_t step = rows().Varies(i) ? RowStep(i) : 0;
      if (block_rows_ == 1 || !columns().Varies(i) || step == block_columns_) continue;
      float* const copies = buffers + (program_.buffers() + i) * buffer_floats_;
      if (std::exchange(copied_from[i], values[i].data) != values[i].data) {
        for (int64_t r = 0; r < (step == 0 ? block_rows_ : block.rows); ++r) {
          std::copy_n(values[i].data + r * step, block_columns_, copies + r * block_columns_);
        }
      }
      values[i].data = copies;
    }
    const int64_t offset = (outer * rows().size + row) * columns().size + column;
    for (size_t i = 0; i < outputs.size(); ++i) places[i] = outputs[i] + offset;
    program_.Run(values, block, places);
  }
}

Status BlockedProgram::Run(absl::Span<float* const> outputs, BufferPool* scratch) const {
  const int64_t floats = (program_.buffers() + std::ssize(inputs_)) * buffer_floats_;
  constexpr int64_t kFloatsOnStack = 8192;
  if (elements_ == block_rows_ * block_columns_ && floats <= kFloatsOnStack) {
    alignas(64) float buffers[kFloatsOnStack];
    Compute({0, 1}, buffers, outputs);
    return OkStatus();
  }
  const int64_t blocks = elements_ / (rows().size * columns().size) *
                         CeilDivide(rows().size, block_rows_) *
                         CeilDivide(columns().size, block_columns_);
  constexpr double kCyclesPerInstruction = 0.3;
  const int workers = WorkersFor(static_cast<double>(elements_) *
                                 static_cast<double>(program_.size()) * kCyclesPerInstruction);
  Tensor buffers;
  TF_RETURN_IF_ERROR(scratch->AllocateTemporary(DT_FLOAT, {workers, floats}, &buffers));
  const int64_t tasks = workers == 1 ? 1 : std::min(blocks, kTasksPerWorker * workers);
  RunTasks(tasks, workers, [&](int64_t task, int worker) {
    Compute(PieceOf(blocks, tasks, task), buffers.data<float>() + worker * floats, outputs);
  });
  return OkStatus();
}

}  // namespace graphrun
