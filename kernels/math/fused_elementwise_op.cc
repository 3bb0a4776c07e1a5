// Runs a group of element-wise ops on one short piece of a row after another, so that what they
// hand to each other stays in the first-level cache.
#include <algorithm>

#include "absl/container/fixed_array.h"
#include "absl/container/flat_hash_map.h"
#include "kernels/ceil_divide.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/vector_math.h"
#include "runtime/core/parallel.h"
#include "runtime/registry/common_shape_fns.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

using Value = Operand<float>;

// Exactly one of the three kinds is set.
struct Instruction {
  void (*unary)(const float*, float*, int64_t) = nullptr;
  void (*binary)(Value, Value, float*, int64_t) = nullptr;
  std::optional<vector_math::Fold> fold;
  bool averages = false;

  int64_t x = 0;
  int64_t y = 0;
  int64_t buffer = 0;  // That takes the result.
};

Instruction InstructionFor(const std::string& op) {
  namespace math = vector_math;
  static const auto* const table = new absl::flat_hash_map<std::string_view, Instruction>{
      {"Abs", {math::Abs}},
      {"Ceil", {math::Ceil}},
      {"Cos", {math::Cos}},
      {"Elu", {math::Elu}},
      {"Erf", {math::Erf}},
      {"Erfc", {math::Erfc}},
      {"Exp", {math::Exp}},
      {"Floor", {math::Floor}},
      {"Log", {math::Log}},
      {"Log1p", {math::Log1p}},
      {"Neg", {math::Neg}},
      {"Reciprocal", {math::Reciprocal}},
      {"Relu", {math::Relu}},
      {"Relu6", {math::Relu6}},
      {"Round", {math::Round}},
      {"Rsqrt", {math::Rsqrt}},
      {"Selu", {math::Selu}},
      {"Sigmoid", {math::Sigmoid}},
      {"Sin", {math::Sin}},
      {"Softplus", {math::Softplus}},
      {"Sqrt", {math::Sqrt}},
      {"Square", {math::Square}},
      {"Tanh", {math::Tanh}},
      {"Add", {.binary = math::Add}},
      {"Div", {.binary = math::Div}},
      {"Maximum", {.binary = math::Maximum}},
      {"Minimum", {.binary = math::Minimum}},
      {"Mul", {.binary = math::Mul}},
      {"Pow", {.binary = math::Pow}},
      {"SquaredDifference", {.binary = math::SquaredDifference}},
      {"Sub", {.binary = math::Sub}},
      {"Max", {.fold = math::Fold::kMax}},
      {"Mean", {.fold = math::Fold::kSum, .averages = true}},
      {"Min", {.fold = math::Fold::kMin}},
      {"Sum", {.fold = math::Fold::kSum}}};
  return table->at(op);
}

// A result that follows from repeating operands alone is computed once, and repeats too.
Value Execute(const Instruction& instruction, const Value* values, int64_t count, float* out) {
  const Value x = values[instruction.x];
  if (instruction.fold) {
    vector_math::FoldRows(*instruction.fold, x.data, 1, count, out);
    if (instruction.averages) *out /= static_cast<float>(count);
    return {out, true};
  }
  if (instruction.unary != nullptr) {
    instruction.unary(x.data, out, x.repeats ? 1 : count);
    return {out, x.repeats};
  }
  const Value y = values[instruction.y];
  if (x.repeats && y.repeats) {
    instruction.binary({x.data}, y, out, 1);
    return {out, true};
  }
  instruction.binary(x, y, out, count);
  return {out, false};
}

// The elements of `input` that go with one row of a tensor of `shape`.
Value RowOf(const Tensor& input, DimsView shape, int64_t row) {
  const DimsView sizes = input.shape().dim_sizes();
  int64_t offset = 0;
  int64_t stride = sizes.back();
  for (size_t from_end = 2; from_end <= sizes.size(); ++from_end) {
    const int64_t size = shape[shape.size() - from_end];
    if (sizes[sizes.size() - from_end] > 1)
      offset += row % size * std::exchange(stride, stride * size);
    row /= size;
  }
  return {input.data<float>() + offset, sizes.back() == 1};
}

class FusedElementwiseOp final : public OpKernel {
 public:
  explicit FusedElementwiseOp(OpKernelConstruction* context) : OpKernel(context) {
    if (TensorShape shape; context->attrs().at("shape").shape().AsTensorShape(&shape))
      shape_ = shape;
    const absl::Span<const int64_t> operands = context->attrs().at("operands").ints();
    for (const std::string& op : context->attrs().at("ops").strings()) {
      Instruction instruction = InstructionFor(op);
      instruction.x = operands[2 * program_.size()];
      instruction.y = operands[2 * program_.size() + 1];
      has_folds_ |= instruction.fold.has_value();
      program_.push_back(instruction);
    }
    AssignBuffers();
    for (int i = 0; i < num_inputs(); ++i) all_inputs_.push_back(i);
  }

  void Compute(OpKernelContext* context) override {
    const TensorShape* const shape = shape_ ? &*shape_ : CommonShape(*context);
    OP_REQUIRES_OK(context, shape != nullptr ? RunFused(context, *shape) : RunOneByOne(context));
  }

 private:
  static constexpr int64_t kPieceLength = 1024;

  // The shape that all inputs but the scalars have; null if there is none.
  static const TensorShape* CommonShape(const OpKernelContext& context) {
    const TensorShape* common = &context.input(0).shape();
    for (int i = 1; i < context.num_inputs(); ++i) {
      const TensorShape& shape = context.input(i).shape();
      if (common->dims() == 0) common = &shape;
      if (shape.dims() > 0 && shape != *common) return nullptr;
    }
    return common;
  }

  // For shapes that were not foreseen: a value may be far smaller than the output, or be an error.
  Status RunOneByOne(OpKernelContext* context) const {
    std::vector<Tensor> values;
    for (const int i : all_inputs_) values.push_back(context->input(i));
    for (size_t i = 0; i < program_.size(); ++i) {
      const Instruction& instruction = program_[i];
      const Tensor& x = values[instruction.x];
      const Tensor& y = values[instruction.binary != nullptr ? instruction.y : instruction.x];
      const StatusOr<Dims> sizes = BroadcastDims(x.shape().dim_sizes(), y.shape().dim_sizes());
      if (!sizes.ok())
        return errors::WithContext(sizes.status(), node().attrs.at("origins").strings()[i]);
      Tensor result;
      TF_RETURN_IF_ERROR(
          StepOf(context).buffer_pool()->Allocate(DT_FLOAT, TensorShape(*sizes), &result));
      ForEachStretch({x, y}, &result, /*cycles_per_element=*/1, [&instruction](const Stretch& s) {
        if (instruction.unary != nullptr)
          return instruction.unary(s.input<float>(0).data, s.output<float>(), s.size);
        instruction.binary(s.input<float>(0), s.input<float>(1), s.output<float>(), s.size);
      });
      for (const int64_t operand : {instruction.x, instruction.y}) {
        if (operand >= 0 && last_reader_[operand] == i)
          StepOf(context).buffer_pool()->Recycle(&values[operand]);
      }
      values.push_back(std::move(result));
    }
    context->set_output(0, std::move(values.back()));
    return OkStatus();
  }

  Status RunFused(OpKernelContext* context, const TensorShape& shape) const {
    Tensor* output = nullptr;
    TF_RETURN_IF_ERROR(context->forward_input_or_allocate_output(all_inputs_, 0, shape, &output));
    const int64_t total = shape.num_elements();
    if (total == 0) return OkStatus();
    const bool is_one_row = !has_folds_ && std::ranges::all_of(all_inputs_, [&](int i) {
      return context->input(i).NumElements() == 1 || context->input(i).NumElements() == total;
    });
    const int64_t columns = is_one_row ? total : shape.dim_sizes().back();
    const int64_t length = has_folds_ ? columns : std::min(columns, kPieceLength);
    const int64_t pieces = total / columns * CeilDivide(columns, length);

    constexpr double kCyclesPerInstruction = 0.4;
    const int workers =
        WorkersFor(static_cast<double>(total) * std::ssize(program_) * kCyclesPerInstruction);
    Tensor memory;
    TF_RETURN_IF_ERROR(context->allocate_temp(
        DT_FLOAT, {workers, buffers_, CeilDivide(length, 16) * 16}, &memory));
    const int64_t tasks = workers == 1 ? 1 : std::min<int64_t>(pieces, kTasksPerWorker * workers);
    RunTasks(tasks, workers, [&](int64_t task, int worker) {
      RunPieces(*context, PieceOf(pieces, tasks, task), columns, length,
                memory.data<float>() + memory.NumElements() / workers * worker, memory.dim_size(2),
                output);
    });
    return OkStatus();
  }

  // A buffer is free again after the last instruction that reads it.
  void AssignBuffers() {
    last_reader_.resize(num_inputs() + program_.size());
    for (size_t i = 0; i < program_.size(); ++i) {
      last_reader_[program_[i].x] = i;
      if (program_[i].binary != nullptr) last_reader_[program_[i].y] = i;
    }
    std::vector<size_t> busy_until;
    for (size_t i = 0; i < program_.size(); ++i) {
      auto buffer = std::ranges::find_if(busy_until, [i](size_t reader) { return reader < i; });
      if (buffer == busy_until.end()) buffer = busy_until.insert(buffer, 0);
      *buffer = last_reader_[num_inputs() + i];
      program_[i].buffer = buffer - busy_until.begin();
    }
    buffers_ = std::ssize(busy_until);
  }

  // Each row of `columns` elements is cut into pieces of `length`.
  void RunPieces(const OpKernelContext& context, Interval pieces, int64_t columns, int64_t length,
                 float* buffers, int64_t buffer_stride, Tensor* output) const {
    const int64_t pieces_per_row = CeilDivide(columns, length);
    absl::FixedArray<Value, 32> values(all_inputs_.size() + program_.size());
    for (int64_t piece = pieces.begin; piece < pieces.end; ++piece) {
      const int64_t row = piece / pieces_per_row;
      const int64_t column = piece % pieces_per_row * length;
      const int64_t start = row * columns + column;
      Value* next = values.data();
      for (const int i : all_inputs_) {
        const Tensor& input = context.input(i);
        if (input.NumElements() == output->NumElements()) {
          *next = {input.data<float>() + start};
        } else if (input.NumElements() == 1) {
          *next = {input.data<float>(), true};
        } else {
          *next = RowOf(input, output->shape().dim_sizes(), row);
          if (!next->repeats) next->data += column;
        }
        ++next;
      }
      for (const Instruction& instruction : program_) {
        float* const out = &instruction == &program_.back()
                               ? output->data<float>() + start
                               : buffers + instruction.buffer * buffer_stride;
        *next++ = Execute(instruction, values.data(), std::min(length, columns - column), out);
      }
    }
  }

  std::optional<TensorShape> shape_;
  std::vector<Instruction> program_;
  std::vector<int> all_inputs_;
  std::vector<size_t> last_reader_;  // By value.
  int64_t buffers_ = 0;
  bool has_folds_ = false;
};

REGISTER_KERNEL_BUILDER(Name("_FusedElementwise").Device(DEVICE_CPU), FusedElementwiseOp);

}  // namespace
}  // namespace graphrun
