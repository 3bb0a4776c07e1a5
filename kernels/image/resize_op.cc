// ResizeNearestNeighbor and ResizeBilinear.
#include <algorithm>
#include <cstring>

#include "kernels/cpu/gather.h"
#include "kernels/cpu/run_copier.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/image/axis_sampler.h"
#include "kernels/via_float.h"
#include "ops/image/resize_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

class ResizeOp : public OpKernel {
 public:
  explicit ResizeOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_VALUE(alignment_, context, GetResizeAlignment(context->attrs()));
  }

  void Compute(OpKernelContext* context) final {
    const Tensor& input = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      ResizeShape(input.shape(), context->input(1)));
    if (shape.sizes() == input.shape().dim_sizes() && input.dtype() == output_type(0)) {
      return context->set_output(0, input);
    }
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, shape.ToTensorShape(), &output));
    if (output->NumElements() == 0) return;
    OP_REQUIRES_OK(context, Resize(context, input, {input, *output, kHeightAxis, alignment_},
                                   {input, *output, kWidthAxis, alignment_}, output));
  }

 private:
  // The output has elements.
  virtual Status Resize(OpKernelContext* context, const Tensor& input, const AxisSampler& vertical,
                        const AxisSampler& horizontal, Tensor* output) const = 0;

  ResizeAlignment alignment_ = ResizeAlignment::kFirstPixel;
};

class ResizeNearestNeighborOp final : public ResizeOp {
 public:
  using ResizeOp::ResizeOp;

 private:
  Status Resize(OpKernelContext* context, const Tensor& input, const AxisSampler& vertical,
                const AxisSampler& horizontal, Tensor* output) const override {
    const int64_t height = output->dim_size(kHeightAxis);
    const int64_t width = output->dim_size(kWidthAxis);
    Tensor table;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_INT64, {width}, &table));
    const absl::Span<int64> columns = table.values<int64>();
    for (int64_t x = 0; x < width; ++x) columns[x] = horizontal.Nearest(x);

    const int64_t channels = input.dim_size(kChannelAxis);
    const int64_t pixel_bytes = channels * DataTypeSize(input.dtype());
    const int64_t from_bytes = input.dim_size(kWidthAxis) * pixel_bytes;
    const int64_t to_bytes = width * pixel_bytes;
    const auto resize_rows = [&](int64_t begin, int64_t end) {
      int64_t previous = -1;
      for (int64_t row = begin; row < end; ++row) {
        const int64_t source =
            row / height * input.dim_size(kHeightAxis) + vertical.Nearest(row % height);
        const char* from = static_cast<const char*>(input.data()) + source * from_bytes;
        char* to = static_cast<char*>(output->data()) + row * to_bytes;
        if (source == previous) {
          std::memcpy(to, to - to_bytes, to_bytes);
        } else {
          GatherRuns(input.dtype(), channels, from, columns, to);
        }
        previous = source;
      }
    };
    ParallelFor(output->dim_size(0) * height, CyclesPerRun(pixel_bytes) * width, resize_rows);
    return OkStatus();
  }
};

template <typename T>
[[gnu::always_inline]] inline void Interpolate(const T* __restrict first,
                                               const T* __restrict second, float fraction,
                                               int64_t count, float* __restrict out) {
  const auto between = [fraction](T start, T end) {
    const auto from = static_cast<float>(start);
    return from + (static_cast<float>(end) - from) * fraction;
  };
  if (count >= kWideChunk)
    return MapWide(count, between, out, Operand<T>{first}, Operand<T>{second});
  // At -O2, only a loop of a fixed length is vectorised.
  constexpr int kBlock = 8;
  int64_t done = 0;
  for (; done + kBlock <= count; done += kBlock) {
#pragma GCC unroll 8
    for (int i = 0; i < kBlock; ++i) out[done + i] = between(first[done + i], second[done + i]);
  }
#pragma GCC unroll 3
  for (; done < count; ++done) out[done] = between(first[done], second[done]);
}

// Resizes row `row` of the rows of all images in width only.
template <typename T>
void StretchRow(const Tensor& input, int64_t row, absl::Span<const Neighbors> columns, float* out) {
  constexpr int64_t kRgb = 3;  // Common, and so short that a loop of unknown length would dominate.
  const int64_t channels = input.dim_size(kChannelAxis);
  const T* pixels = input.data<T>() + row * input.dim_size(kWidthAxis) * channels;
  for (const auto& [first, second, fraction] : columns) {
    if (channels == kRgb) {
      Interpolate(pixels + first * kRgb, pixels + second * kRgb, fraction, kRgb, out);
    } else {
      Interpolate(pixels + first * channels, pixels + second * channels, fraction, channels, out);
    }
    out += channels;
  }
}

using BilinearTypes = TypeList<float, double, int8, uint8, int16, uint16, int32, int64>;

// Interpolates in width, then in height. Output rows between the same two input rows share the
// first step.
class ResizeBilinearOp final : public ResizeOp {
 public:
  using ResizeOp::ResizeOp;

 private:
  Status Resize(OpKernelContext* context, const Tensor& input, const AxisSampler& vertical,
                const AxisSampler& horizontal, Tensor* output) const override {
    const int64_t height = output->dim_size(kHeightAxis);
    const int64_t width = output->dim_size(kWidthAxis);
    if (output->IsSameSize(input)) {
      // Interpolating between an infinity and itself would give NaN.
      DispatchType<BilinearTypes>(input.dtype(), [&]<typename T>() {
        std::copy_n(input.data<T>(), input.NumElements(), output->data<float>());
      });
      return OkStatus();
    }
    Tensor table;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_UINT8, {width, sizeof(Neighbors)}, &table));
    const absl::Span<Neighbors> columns(static_cast<Neighbors*>(table.data()), width);
    for (int64_t x = 0; x < width; ++x) columns[x] = horizontal.Around(x);

    const int64_t rows = output->dim_size(0) * height;
    const int64_t row_size = output->NumElements() / rows;
    const int64_t shards = IsWorthSharing(output->NumElements()) ? ThreadCount() : 1;
    const int64_t shard_rows = (rows + shards - 1) / shards;
    Tensor scratch;
    TF_RETURN_IF_ERROR(context->allocate_temp(DT_FLOAT, {shards, 2, row_size}, &scratch));
    const auto stretch_row =
        DispatchType<BilinearTypes>(input.dtype(), []<typename T>() { return &StretchRow<T>; });

    const auto resize_shard = [&](int64_t shard) {
      // The two rows that an output row needs are one row or adjacent, so they never share a slot.
      int64_t held[2] = {-1, -1};
      const auto stretched = [&](int64_t source) {
        float* slot = scratch.data<float>() + (2 * shard + source % 2) * row_size;
        if (held[source % 2] != source) stretch_row(input, source, columns, slot);
        held[source % 2] = source;
        return slot;
      };
      for (int64_t row = shard * shard_rows; row < std::min(rows, (shard + 1) * shard_rows);
           ++row) {
        const int64_t image_start = row / height * input.dim_size(kHeightAxis);
        const auto [top, bottom, fraction] = vertical.Around(row % height);
        Interpolate(stretched(image_start + top), stretched(image_start + bottom), fraction,
                    row_size, output->data<float>() + row * row_size);
      }
    };
    ParallelFor(shards, shard_rows * row_size, [&](int64_t begin, int64_t end) {
      for (int64_t shard = begin; shard < end; ++shard) resize_shard(shard);
    });
    return OkStatus();
  }
};

}  // namespace

REGISTER_KERNEL_BUILDER(Name("ResizeNearestNeighbor").Device(DEVICE_CPU), ResizeNearestNeighborOp);
REGISTER_CPU_KERNEL_WITH_FLOAT16("ResizeBilinear", BilinearTypes, ResizeBilinearOp);

}  // namespace graphrun
