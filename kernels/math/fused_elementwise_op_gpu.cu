// The GPU kernel of a group of element-wise ops. It is one launch, also for a layer norm.
#include <optional>

#include "kernels/formulas/reduction.h"
#include "kernels/fused_kernel.h"
#include "kernels/gpu/opcodes.h"
#include "kernels/gpu/register.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun::gpu {
namespace {

// The body of the launch, which must fit in 4 KB. It sees the outputs as rows of `columns`.
struct GroupBody {
  static constexpr int kMaxInstructions = 96;
  static constexpr int kMaxInputs = 32;
  static constexpr int kMaxOutputs = 16;
  static constexpr int kMaxAxes = 4;

  struct Input {
    const float* data;
    int64_t column_step;
    int64_t steps[kMaxAxes];
  };
  using Turns = std::array<int64_t, kMaxAxes>;

  GRAPHRUN_ON_GPU Turns TurnsOf(int64_t row) const {
    Turns turns{};
    for (int axis = 0; axis < kMaxAxes && axis < axes; ++axis) {
      const int64_t rest = axis + 1 < axes ? row / sizes[axis] : 0;
      turns[axis] = row - rest * sizes[axis];
      row = rest;
    }
    return turns;
  }

  // Does the instructions before `end` for one element, but leaves the values of reductions as they
  // are. Only the whole program writes outputs.
  GRAPHRUN_ON_GPU void Run(int end, int64_t row, const Turns& turns, int64_t column,
                           float* values) const {
    const int64_t element = row * columns + column;
    for (int i = 0; i < end; ++i) {
      const ElementwiseProgram::Instruction& instruction = instructions[i];
      if (instruction.opcode == Opcode::kInput) {
        const Input& input = inputs[instruction.x];
        int64_t offset = column * input.column_step;
        for (int axis = 0; axis < kMaxAxes; ++axis) offset += turns[axis] * input.steps[axis];
        values[i] = input.data[offset];
      } else if (instruction.opcode < Opcode::kMax) {
        values[i] = Evaluate(instruction, values);
      }
      if (instruction.opcode == Opcode::kOutput && end == count)
        outputs[instruction.y][element] = values[i];
    }
    if (end == count) outputs[0][element] = values[end - 1];
  }

  GRAPHRUN_ON_GPU void operator()(int64_t element) const {
    float values[kMaxInstructions];
    const int64_t row = element / columns;
    Run(count, row, TurnsOf(row), element - row * columns, values);
  }

  // The row is computed again for each reduction, from the cache, and once more for the outputs.
  GRAPHRUN_ON_GPU void operator()(int64_t row, Lanes lanes) const {
    float values[kMaxInstructions];
    const Turns turns = TurnsOf(row);
    for (int end = 0; end <= count; ++end) {
      if (end < count && instructions[end].opcode < Opcode::kMax) continue;
      const Opcode reduction = end < count ? instructions[end].opcode : Opcode::kSum;
      const auto combine = [reduction](float x, float y) {
        return reduction == Opcode::kMax   ? formula::Max()(x, y)
               : reduction == Opcode::kMin ? formula::Min()(x, y)
                                           : x + y;
      };
      float total = reduction == Opcode::kMax   ? formula::Max::Identity<float>()
                    : reduction == Opcode::kMin ? formula::Min::Identity<float>()
                                                : 0;
      for (int64_t column = lanes.first(); column < columns; column += lanes.count()) {
        Run(end, row, turns, column, values);
        if (end < count) total = combine(total, values[instructions[end].x]);
      }
      if (end == count) return;
      total = lanes.Fold(combine, total);
      values[end] = reduction == Opcode::kMean ? total / static_cast<float>(columns) : total;
    }
  }

  int count = 0;
  ElementwiseProgram::Instruction instructions[kMaxInstructions];
  int64_t columns = 1;
  int axes = 0;  // Those of the rows, innermost first, joined where all inputs allow.
  int64_t sizes[kMaxAxes] = {};
  Input inputs[kMaxInputs] = {};
  float* outputs[kMaxOutputs] = {};
};

class FusedElementwiseOp final : public FusedKernel {
 public:
  explicit FusedElementwiseOp(OpKernelConstruction* context)
      : FusedKernel(context),
        program_(ElementwiseProgram::FromAttrs(context->attrs()).instructions),
        first_columns_(node().attrs.at("first_columns").ints()),
        columns_(node().attrs.at("columns").ints()) {}

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    if (program_.size() > GroupBody::kMaxInstructions || num_inputs() > GroupBody::kMaxInputs ||
        num_outputs() > GroupBody::kMaxOutputs) {
      return false;
    }
    const std::optional<TensorShape> shape = ShapeOfOutputs(*context);
    GroupBody body;
    if (!shape || !BindInputs(*context, *shape, &body)) return false;
    bool reduces = false;
    for (const ElementwiseProgram::Instruction& instruction : program_) {
      body.instructions[body.count++] = instruction;
      reduces |= Reduces(instruction.opcode);
    }
    std::vector<int> whole_inputs;
    for (int i = 0; i < num_inputs(); ++i) {
      if (columns_[i] == 0) whole_inputs.push_back(i);
    }
    for (int i = 0; i < num_outputs(); ++i) {
      body.outputs[i] = Elements<float>(
          *(i == 0 ? OutputLike(context, whole_inputs, *shape) : NewOutput(context, i, *shape)));
    }
    if (reduces) {
      LaunchRows(BackendOf(context), shape->num_elements() / body.columns, body.columns, body);
    } else {
      Launch(BackendOf(context), shape->num_elements(), body);
    }
    return true;
  }

  // Of the part of an input that is read. None if there is no such part.
  std::optional<Dims> SizesRead(const OpKernelContext& context, int input) const {
    const DimsView whole = context.input(input).shape().dim_sizes();
    Dims sizes(whole.begin(), whole.end());
    if (columns_[input] == 0) return sizes;
    if (sizes.empty() || first_columns_[input] + columns_[input] > sizes.back())
      return std::nullopt;
    sizes.back() = columns_[input];
    return sizes;
  }

  // None unless all outputs have one shape, with elements, and each reduction takes whole rows of
  // it.
  std::optional<TensorShape> ShapeOfOutputs(const OpKernelContext& context) const {
    std::vector<Dims> shapes;
    for (const auto& [opcode, x, y, literal] : program_) {
      std::optional<Dims> sizes = opcode == Opcode::kInput    ? SizesRead(context, x)
                                  : OperandCount(opcode) == 0 ? Dims()
                                                              : shapes[x];
      if (OperandCount(opcode) == 2) {
        const StatusOr<Dims> joint = BroadcastDims(shapes[x], shapes[y]);
        sizes = joint.ok() ? std::optional(*joint) : std::nullopt;
      }
      if (!sizes || (Reduces(opcode) && sizes->empty())) return std::nullopt;
      if (Reduces(opcode)) sizes->back() = 1;
      shapes.push_back(*sizes);
    }
    const Dims& result = shapes.back();
    for (const auto& [opcode, x, y, literal] : program_) {
      if (opcode == Opcode::kOutput && shapes[x] != result) return std::nullopt;
      if (Reduces(opcode) && (result.empty() || shapes[x].back() != result.back()))
        return std::nullopt;
    }
    for (const Dims& sizes : shapes) {
      const StatusOr<Dims> joint = BroadcastDims(sizes, result);
      if (!joint.ok() || *joint != result) return std::nullopt;
    }
    const TensorShape shape(result);
    return shape.Validate().ok() && shape.num_elements() > 0 ? std::optional(shape) : std::nullopt;
  }

  // False if the rows have too many axes.
  bool BindInputs(const OpKernelContext& context, const TensorShape& shape, GroupBody* body) const {
    Dims strides(num_inputs(), 1);
    for (int i = 0; i < num_inputs(); ++i) {
      body->inputs[i].data = Elements<const float>(context.input(i)) + first_columns_[i];
    }
    for (int from_end = 1; from_end <= shape.dims(); ++from_end) {
      const int64_t size = shape.dim_size(shape.dims() - from_end);
      Dims steps(num_inputs());
      bool continues = body->axes > 0;
      for (int i = 0; i < num_inputs(); ++i) {
        const Tensor& input = context.input(i);
        const int64_t own = from_end <= input.dims() ? input.dim_size(input.dims() - from_end) : 1;
        if (own > 1 && (from_end > 1 || columns_[i] != 1)) steps[i] = strides[i];
        strides[i] *= own;
        continues = continues &&
                    steps[i] == body->inputs[i].steps[body->axes - 1] * body->sizes[body->axes - 1];
      }
      if (from_end == 1) {
        body->columns = size;
        for (int i = 0; i < num_inputs(); ++i) body->inputs[i].column_step = steps[i];
      } else if (continues) {
        body->sizes[body->axes - 1] *= size;
      } else if (size > 1) {
        if (body->axes == GroupBody::kMaxAxes) return false;
        for (int i = 0; i < num_inputs(); ++i) body->inputs[i].steps[body->axes] = steps[i];
        body->sizes[body->axes++] = size;
      }
    }
    return true;
  }

  std::vector<ElementwiseProgram::Instruction> program_;
  DimsView first_columns_;
  DimsView columns_;
};

REGISTER_KERNEL_BUILDER(Name("_FusedElementwise").Device(DEVICE_GPU), FusedElementwiseOp);

}  // namespace
}  // namespace graphrun::gpu
