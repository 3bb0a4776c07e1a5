// Kernels that sort values into buckets: by binary search, or by counting integers.
#include "kernels/elements.h"
#include "kernels/formulas/binary.h"
#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/via_float.h"
#include "ops/array/search_shapes.h"

namespace graphrun {
namespace {

using WideRealTypes = JoinTypes<FloatTypes, TypeList<int32, int64>>;

class BoundOp final : public OpKernel {
 public:
  explicit BoundOp(OpKernelConstruction* context)
      : OpKernel(context), is_upper_(type_string() == "UpperBound") {}

  void Compute(OpKernelContext* context) override {
    const Tensor& sorted = context->input(0);
    const Tensor& values = context->input(1);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      BoundShape(sorted.shape(), values.shape()));
    const int64_t length = sorted.dim_size(1);
    std::vector<int64_t> bounds(values.NumElements());
    DispatchType<RealTypes>(values.dtype(), [&]<typename T>() {
      for (int64_t i = 0; i < std::ssize(bounds); ++i) {
        const T* const row = sorted.data<T>() + i / shape[1] * length;
        const T value = values.data<T>()[i];
        const auto is_before = [&](T entry) {
          return is_upper_ ? !(value < entry) : entry < value;
        };
        bounds[i] = std::partition_point(row, row + length, is_before) - row;
      }
    });
    OP_REQUIRES_OK(context, SetIndexOutput(context, 0, shape, bounds));
  }

 private:
  bool is_upper_;
};

class BucketizeOp final : public OpKernel {
 public:
  explicit BucketizeOp(OpKernelConstruction* context)
      : OpKernel(context), boundaries_(node().attrs.at("boundaries").floats()) {
    OP_REQUIRES(context, std::ranges::is_sorted(boundaries_),
                errors::InvalidArgument("boundaries must be sorted"));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, input.shape()));
    DispatchType<WideRealTypes>(input.dtype(), [&]<typename T>() {
      std::ranges::transform(input.values<T>(), output->data<int32>(), [&](T value) {
        return std::upper_bound(boundaries_.begin(), boundaries_.end(), value) -
               boundaries_.begin();
      });
    });
  }

 private:
  absl::Span<const float> boundaries_;
};

// A bucket ends with its boundary, and the last one also takes all that lies beyond.
Status BucketizeFeatures(OpKernelContext* context) {
  const int features = context->num_outputs();
  for (int i = 0; i < features; ++i) {
    const Tensor& values = context->input(i);
    const Tensor& boundaries = context->input(features + i);
    TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                        FeatureBucketsShape(values.shape(), boundaries.shape()));
    TF_ASSIGN_OR_RETURN(Tensor * buckets, NewOutput(context, i, shape));
    const absl::Span<const float> ends = boundaries.values<float>();
    const int64_t last = std::max<int64_t>(std::ssize(ends) - 1, 0);
    std::ranges::transform(values.values<float>(), buckets->data<int32>(), [&](float value) {
      return static_cast<int32>(
          std::min<int64_t>(std::ranges::lower_bound(ends, value) - ends.begin(), last));
    });
  }
  return OkStatus();
}

// DenseBincount counts each row of a matrix apart. Values beyond the last bin are dropped.
class BincountOp final : public OpKernel {
 public:
  explicit BincountOp(OpKernelConstruction* context)
      : OpKernel(context),
        is_dense_(type_string() == "DenseBincount"),
        is_binary_(is_dense_ && node().attrs.at("binary_output").b()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& input = context->input(0);
    const Tensor& weights = context->input(2);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      is_dense_ ? DenseBincountShape(input.shape(), context->input(1))
                                : BincountShape(context->input(1)));
    const bool has_weights = weights.NumElements() > 0;
    if (has_weights)
      OP_REQUIRES_OK(context,
                     SymbolicShape(weights.shape()).Expect("weights", input.shape().dim_sizes()));
    const Dims values = IntegerValues(input);
    for (const int64_t value : values) {
      OP_REQUIRES(
          context, value >= 0,
          errors::InvalidArgument("the values to count must not be negative, found ", value));
    }
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape));
    const int64_t bins = SizeFromEnd(shape, 1);
    const int64_t row_length = shape.rank() == 2 ? input.dim_size(1) : input.NumElements();
    DispatchType<WideRealTypes>(weights.dtype(), [&]<typename T>() {
      const T* const amounts = has_weights ? weights.data<T>() : nullptr;
      T* row = output->data<T>();
      for (int64_t start = 0; start < std::ssize(values); start += row_length, row += bins) {
        for (int64_t i = start; i < start + row_length; ++i) {
          if (values[i] >= bins) continue;
          T& bin = row[values[i]];
          bin = is_binary_ ? T(1) : formula::Add()(bin, has_weights ? amounts[i] : T(1));
        }
      }
    });
  }

 private:
  bool is_dense_;
  bool is_binary_;
};

REGISTER_CPU_KERNEL_WITH_FLOAT16("UpperBound", RealTypes, BoundOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("LowerBound", RealTypes, BoundOp);
REGISTER_KERNEL_BUILDER(Name("Bucketize").Device(DEVICE_CPU), BucketizeOp);
REGISTER_CPU_FUNCTION(BucketizeFeatures, "BoostedTreesBucketize");
REGISTER_KERNEL_BUILDER(Name("Bincount").Device(DEVICE_CPU), BincountOp);
REGISTER_KERNEL_BUILDER(Name("DenseBincount").Device(DEVICE_CPU), BincountOp);

}  // namespace
}  // namespace graphrun
