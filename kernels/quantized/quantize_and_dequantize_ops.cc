// Rounds floats to multiples of the smallest step with which some number of bits covers a range.
#include <cmath>
#include <limits>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/via_float.h"
#include "ops/quantized/quantization_shapes.h"

namespace graphrun {
namespace {

// Which of a tensor's ranges each of its elements falls under.
class RangeIndex {
 public:
  RangeIndex(const Tensor& values, int64_t axis) {
    if (axis == kNoChannelAxis) return;
    count_ = values.dim_size(static_cast<int>(axis));
    stride_ = StrideOf(values, static_cast<int>(axis));
  }

  int64_t count() const { return count_; }
  int64_t operator()(int64_t element) const { return count_ == 1 ? 0 : element / stride_ % count_; }

 private:
  int64_t count_ = 1;
  int64_t stride_ = 1;
};

template <typename T>
struct StepGrid {
  // Picks the step, and widens the range on the side that does not need all its levels.
  void Fit(T lowest_level, T highest_level) {
    const auto scale_for = [](T level, T limit) {
      return level * limit > 0 ? level / limit : std::numeric_limits<T>::max();
    };
    if (scale_for(lowest_level, min) < scale_for(highest_level, max)) {
      scale = scale_for(lowest_level, min);
      step = min / lowest_level;
      max = highest_level * step;
    } else {
      scale = scale_for(highest_level, max);
      step = max / highest_level;
      min = lowest_level * step;
    }
  }

  T min = std::numeric_limits<T>::infinity();
  T max = -std::numeric_limits<T>::infinity();
  T scale = 0;  // The inverse of the step, rounded apart.
  T step = 0;
};

class QuantizeAndDequantizeOp final : public OpKernel {
 public:
  explicit QuantizeAndDequantizeOp(OpKernelConstruction* context)
      : OpKernel(context),
        is_signed_(node().attrs.at("signed_input").b()),
        has_range_(node().attrs.at("range_given").b()) {
    if (num_inputs() == 1) return;
    is_narrow_ = node().attrs.at("narrow_range").b();
    axis_ = node().attrs.at("axis").i();
    rounds_ties_up_ = num_inputs() == 3 && node().attrs.at("round_mode").s() == "HALF_UP";
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, DispatchType<FloatTypes>(
                                input_type(0), [&]<typename T>() { return Run<T>(context); }));
  }

 private:
  template <typename T>
  Status Run(OpKernelContext* context) const {
    const Tensor& input = context->input(0);
    TF_ASSIGN_OR_RETURN(const auto levels, LevelRange(context));
    // Limits that are not used may have any shape.
    const bool reads_limits = has_range_ && num_inputs() > 1;
    const auto limits = [&](int i) {
      return reads_limits ? SymbolicShape(context->input(i).shape()) : SymbolicShape();
    };
    TF_RETURN_IF_ERROR(RangeShape(input.shape(), axis_, limits(1), limits(2)).status());
    if (!has_range_ && input.NumElements() == 0) return NewOutputFromInput(context, 0, 0).status();

    const RangeIndex range_of(input, axis_);
    TF_ASSIGN_OR_RETURN(std::vector<StepGrid<T>> grids, Ranges<T>(*context, range_of));
    for (StepGrid<T>& grid : grids) {
      grid.Fit(static_cast<T>(levels.first), static_cast<T>(levels.second));
    }
    TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 0));
    const absl::Span<T> values = output->values<T>();
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      const StepGrid<T>& grid = grids[range_of(i)];
      const T value = has_range_ ? std::max(std::min(values[i], grid.max), grid.min) : values[i];
      const T level = value * grid.scale;
      values[i] = (rounds_ties_up_ ? std::floor(level + T(0.5)) : std::rint(level)) * grid.step;
    }
    return OkStatus();
  }

  StatusOr<std::pair<int64_t, int64_t>> LevelRange(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(const int64_t bits, num_inputs() == 4
                                                ? ScalarInput<int64>(context, 3, "num_bits")
                                                : node().attrs.at("num_bits").i());
    const int most = is_signed_ ? 61 : 62;
    if (bits < 1 || bits > most) {
      return errors::InvalidArgument("num_bits must be in [1, ", most, "], found ", bits);
    }
    const int64_t highest = (int64_t{1} << (is_signed_ ? bits - 1 : bits)) - 1;
    return std::pair(is_signed_ ? -highest - (is_narrow_ ? 0 : 1) : 0, highest);
  }

  template <typename T>
  StatusOr<std::vector<StepGrid<T>>> Ranges(const OpKernelContext& context,
                                            const RangeIndex& range_of) const {
    std::vector<StepGrid<T>> grids(range_of.count());
    if (!has_range_) {
      const absl::Span<const T> values = context.input(0).values<T>();
      for (int64_t i = 0; i < std::ssize(values); ++i) {
        StepGrid<T>& grid = grids[range_of(i)];
        grid.min = std::min(grid.min, values[i]);
        grid.max = std::max(grid.max, values[i]);
      }
      return grids;
    }
    for (int64_t i = 0; i < range_of.count(); ++i) {
      StepGrid<T>& grid = grids[i];
      const bool has_attrs = num_inputs() == 1;
      grid.min = has_attrs ? node().attrs.at("input_min").f() : context.input(1).data<T>()[i];
      grid.max = has_attrs ? node().attrs.at("input_max").f() : context.input(2).data<T>()[i];
      if (!(grid.min <= grid.max)) {
        return errors::InvalidArgument("input_min ", grid.min, " is above input_max ", grid.max);
      }
    }
    return grids;
  }

  bool is_signed_;
  bool has_range_;
  bool is_narrow_ = false;
  bool rounds_ties_up_ = false;
  int64_t axis_ = kNoChannelAxis;
};

// The gradient passes where the input is within its range. The limits get none.
Status QuantizeAndDequantizeGradient(OpKernelContext* context) {
  const Tensor& input = context->input(1);
  const Tensor& min = context->input(2);
  const Tensor& max = context->input(3);
  const int64_t axis = AttrOf(*context, "axis").i();
  TF_RETURN_IF_ERROR(
      SymbolicShape(context->input(0).shape()).Expect("gradients", input.shape().dim_sizes()));
  TF_ASSIGN_OR_RETURN(const SymbolicShape range,
                      RangeShape(input.shape(), axis, min.shape(), max.shape()));
  TF_ASSIGN_OR_RETURN(Tensor * output, NewOutputFromInput(context, 0, 0));
  const RangeIndex range_of(input, axis);
  DispatchType<FloatTypes>(input.dtype(), [&]<typename T>() {
    for (int64_t i = 0; i < input.NumElements(); ++i) {
      const T value = input.data<T>()[i];
      const bool is_inside =
          value >= min.data<T>()[range_of(i)] && value <= max.data<T>()[range_of(i)];
      if (!is_inside) output->data<T>()[i] *= 0;
    }
  });
  TF_RETURN_IF_ERROR(NewFilledOutput(context, 1, range).status());
  return NewFilledOutput(context, 2, range).status();
}

REGISTER_CPU_KERNEL_WITH_FLOAT16("QuantizeAndDequantize", FloatTypes, QuantizeAndDequantizeOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("QuantizeAndDequantizeV2", FloatTypes, QuantizeAndDequantizeOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("QuantizeAndDequantizeV3", FloatTypes, QuantizeAndDequantizeOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("QuantizeAndDequantizeV4", FloatTypes, QuantizeAndDequantizeOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("QuantizeAndDequantizeV4Grad", FloatTypes,
                                 FunctionKernel<QuantizeAndDequantizeGradient>);

}  // namespace
}  // namespace graphrun
