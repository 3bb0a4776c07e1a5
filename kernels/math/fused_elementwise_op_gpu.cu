// The GPU kernel of a group of element-wise ops. It is one launch, also for a layer norm.
#include <algorithm>
#include <optional>

#include "kernels/formulas/reduction.h"
#include "kernels/fused_kernel.h"
#include "kernels/gpu/quad_program.h"
#include "kernels/gpu/register.h"
#include "runtime/registry/common_shape_fns.h"

namespace graphrun::gpu {
namespace {

// One lane's part in the reduction of a row.
class RowTotal {
 public:
  GRAPHRUN_ON_GPU explicit RowTotal(Opcode reduction)
      : reduction_(reduction),
        total_(reduction == Opcode::kMax   ? formula::Max::Identity<float>()
               : reduction == Opcode::kMin ? formula::Min::Identity<float>()
                                           : 0) {}

  GRAPHRUN_ON_GPU float operator()(float x, float y) const {
    return reduction_ == Opcode::kMax   ? formula::Max()(x, y)
           : reduction_ == Opcode::kMin ? formula::Min()(x, y)
                                        : x + y;
  }

  // No more than `count` of them.
  GRAPHRUN_ON_GPU void Add(const Quad& values, int64_t count) {
    for (int i = 0; i < Quad::kSize; ++i) {
      if (i < count) total_ = (*this)(total_, values.at[i]);
    }
  }

  // All lanes call it together.
  GRAPHRUN_ON_GPU float Result(Lanes lanes, int64_t length) const {
    const float total = lanes.Fold(*this, total_);
    return reduction_ == Opcode::kMean ? total / static_cast<float>(length) : total;
  }

 private:
  Opcode reduction_;
  float total_;
};

// The body of the launch, which must fit in 4 KB. It sees the outputs as rows of `columns`.
struct GroupBody {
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

  // Where the program's values come from and go, for the quad that starts at a column.
  struct Ports {
    GRAPHRUN_ON_GPU Quad Read(int number) const {
      const Input& input = body.inputs[number];
      int64_t offset = column * input.column_step;
      for (int axis = 0; axis < kMaxAxes; ++axis) offset += turns[axis] * input.steps[axis];
      return Quad::Load(input.data + offset, count(), input.column_step);
    }

    GRAPHRUN_ON_GPU void Write(int output, const Quad& values) const {
      if (writes) values.Store(body.outputs[output] + row * body.columns + column, count());
    }

    GRAPHRUN_ON_GPU Quad Reduce(int step, const Quad& operand) const {
      if (lanes == nullptr) return Quad::AllOf(totals != nullptr ? totals[step] : 0);
      RowTotal total(body.program.opcode(step));
      total.Add(operand, count());
      return Quad::AllOf(total.Result(*lanes, body.columns));
    }

    GRAPHRUN_ON_GPU int64_t count() const { return body.columns - column; }

    const GroupBody& body;
    int64_t row;
    Turns turns;
    int64_t column;
    bool writes = true;
    const Lanes* lanes = nullptr;   // If they hold the whole row between them.
    const float* totals = nullptr;  // Otherwise, those of the reductions so far, by their steps.
  };

  GRAPHRUN_ON_GPU void operator()(int64_t row, int64_t column) const {
    const Ports ports{*this, row, TurnsOf(row), column};
    ports.Write(0, program.Run(program.size(), ports));
  }

  GRAPHRUN_ON_GPU void operator()(int64_t row, Lanes lanes) const {
    const int64_t first = Quad::kSize * lanes.first();
    const int64_t stride = Quad::kSize * lanes.count();
    Ports ports{*this, row, TurnsOf(row), first};
    if (columns <= stride) {
      ports.lanes = &lanes;
      return ports.Write(0, program.Run(program.size(), ports));
    }
    // A longer row is computed again for each reduction, from the cache, and for the outputs.
    float totals[QuadProgram::kMaxSteps];
    ports.totals = totals;
    for (int end = 0; end <= program.size(); ++end) {
      ports.writes = end == program.size();
      if (!ports.writes && program.opcode(end) < Opcode::kMax) continue;
      RowTotal total(ports.writes ? Opcode::kSum : program.opcode(end));
      for (ports.column = first; ports.column < columns; ports.column += stride) {
        const Quad values = program.Run(end, ports);
        ports.Write(0, values);
        total.Add(values, ports.count());
      }
      if (!ports.writes) totals[end] = total.Result(lanes, columns);
    }
  }

  QuadProgram program;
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
        program_(ElementwiseProgram::FromAttrs(context->attrs())),
        compiled_(QuadProgram::From(program_)),
        reduces_(std::ranges::any_of(program_.instructions, Reduces,
                                     &ElementwiseProgram::Instruction::opcode)),
        first_columns_(node().attrs.at("first_columns").ints()),
        columns_(node().attrs.at("columns").ints()) {}

 private:
  StatusOr<bool> TryCompute(OpKernelContext* context) override {
    if (!compiled_ || num_inputs() > GroupBody::kMaxInputs ||
        num_outputs() > GroupBody::kMaxOutputs) {
      return false;
    }
    const std::optional<TensorShape> shape = ShapeOfOutputs(*context);
    GroupBody body{*compiled_};
    if (!shape || !BindInputs(*context, *shape, &body)) return false;
    std::vector<int> whole_inputs;
    for (int i = 0; i < num_inputs(); ++i) {
      if (columns_[i] == 0) whole_inputs.push_back(i);
    }
    for (int i = 0; i < num_outputs(); ++i) {
      body.outputs[i] = Elements<float>(
          *(i == 0 ? OutputLike(context, whole_inputs, *shape) : NewOutput(context, i, *shape)));
    }
    const int64_t rows = shape->num_elements() / body.columns;
    if (reduces_) {
      LaunchRows(BackendOf(context), rows, body.columns, body);
    } else {
      LaunchQuads(BackendOf(context), rows, body.columns, body);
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
    for (const auto& [opcode, x, y, literal] : program_.instructions) {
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
    for (const auto& [opcode, x, y, literal] : program_.instructions) {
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
      bool lengthens_rows = body->axes == 0 && !reduces_;
      for (int i = 0; i < num_inputs(); ++i) {
        const Tensor& input = context.input(i);
        const int64_t own = from_end <= input.dims() ? input.dim_size(input.dims() - from_end) : 1;
        if (own > 1 && (from_end > 1 || columns_[i] != 1)) steps[i] = strides[i];
        strides[i] *= own;
        continues = continues &&
                    steps[i] == body->inputs[i].steps[body->axes - 1] * body->sizes[body->axes - 1];
        lengthens_rows = lengthens_rows && steps[i] == body->inputs[i].column_step * body->columns;
      }
      if (from_end == 1 || (body->columns == 1 && !reduces_)) {
        body->columns = size;
        for (int i = 0; i < num_inputs(); ++i) body->inputs[i].column_step = steps[i];
      } else if (lengthens_rows) {
        body->columns *= size;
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

  ElementwiseProgram program_;
  std::optional<QuadProgram> compiled_;
  bool reduces_;
  DimsView first_columns_;
  DimsView columns_;
};

REGISTER_KERNEL_BUILDER(Name("_FusedElementwise").Device(DEVICE_GPU), FusedElementwiseOp);

}  // namespace
}  // namespace graphrun::gpu
