// The GPU kernels of 2-D pooling and its gradients. cuDNN's pad both sides alike, which SAME
// padding does not, and do not promise TensorFlow's choice among equal maxima.
#include <algorithm>
#include <limits>

#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "kernels/nn/pool_ops.h"
#include "runtime/registry/strict_maximum.h"

namespace graphrun::gpu {
namespace {

struct Range {
  GRAPHRUN_ON_GPU int64_t size() const { return end - begin; }

  int64_t begin;
  int64_t end;
};

// The inputs that an output reads.
GRAPHRUN_ON_GPU Range InputsOf(const WindowAxis& axis, int64_t output) {
  const int64_t origin = output * axis.stride - axis.pad_before;
  return {std::max<int64_t>(origin, 0), std::min(origin + axis.taps, axis.input)};
}

// The outputs that read an input.
GRAPHRUN_ON_GPU Range OutputsOf(const WindowAxis& axis, int64_t input) {
  const int64_t padded = input + axis.pad_before;
  return {padded < axis.taps ? 0 : (padded - axis.taps) / axis.stride + 1,
          std::min(padded / axis.stride + 1, axis.output)};
}

struct Position {
  int64_t image, row, column, channel;
};

// The sizes of a batch of images whose channels are last.
struct Images {
  GRAPHRUN_ON_GPU Position PositionOf(int64_t i) const {
    const int64_t pixel = i / channels;
    return {pixel / columns / rows, pixel / columns % rows, pixel % columns, i % channels};
  }
  GRAPHRUN_ON_GPU int64_t IndexOf(int64_t image, int64_t row, int64_t column,
                                  int64_t channel) const {
    return ((image * rows + row) * columns + column) * channels + channel;
  }

  int64_t rows, columns, channels;
};

struct Pooling {
  explicit Pooling(const WindowShape& shape)
      : rows(shape.axes[0]),
        columns(shape.axes[1]),
        in{rows.input, columns.input, shape.in_channels},
        out{rows.output, columns.output, shape.out_channels} {}

  // Calls `visit` with the index of each input element in the window of an output element.
  template <typename Visit>
  GRAPHRUN_ON_GPU void ForEachInput(int64_t output, Visit visit) const {
    const Position at = out.PositionOf(output);
    const Range ys = InputsOf(rows, at.row);
    const Range xs = InputsOf(columns, at.column);
    const int64_t depth = in.channels / out.channels;
    for (int64_t y = ys.begin; y < ys.end; ++y) {
      for (int64_t x = xs.begin; x < xs.end; ++x) {
        for (int64_t c = 0; c < depth; ++c)
          visit(in.IndexOf(at.image, y, x, at.channel * depth + c));
      }
    }
  }

  // Calls `visit` with the index and the size of each window that holds an input element.
  template <typename Visit>
  GRAPHRUN_ON_GPU void ForEachOutput(int64_t input, Visit visit) const {
    const Position at = in.PositionOf(input);
    const Range ys = OutputsOf(rows, at.row);
    const Range xs = OutputsOf(columns, at.column);
    for (int64_t y = ys.begin; y < ys.end; ++y) {
      for (int64_t x = xs.begin; x < xs.end; ++x) {
        visit(out.IndexOf(at.image, y, x, at.channel),
              InputsOf(rows, y).size() * InputsOf(columns, x).size());
      }
    }
  }

  WindowAxis rows, columns;
  Images in, out;
};

// As on the CPU, a maximum starts from the lowest finite number and passes over NaN, unless it is
// strict.
template <typename T, bool kIsMax>
void Pool(OpKernelContext* context, const WindowShape& shape, const Tensor& input, Tensor* output) {
  const Pooling pooling(shape);
  const T* const in = Elements<const T>(input);
  T* const out = Elements<T>(*output);
  const bool is_strict = HasStrictMaximum(context->op_kernel().node());
  const T least =
      is_strict ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::lowest();
  Launch(BackendOf(context), output->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    T total = kIsMax ? least : 0;
    T count = 0;
    pooling.ForEachInput(i, [&](int64_t tap) {
      total = kIsMax ? std::max(total, in[tap]) : total + in[tap];
      if (is_strict && in[tap] != in[tap]) total = in[tap];
      ++count;
    });
    out[i] = kIsMax ? total : total / count;
  });
}

// Both gradients gather into each input element, so that they need no atomics.

template <typename T>
void RouteToMaxima(OpKernelContext* context, const WindowShape& shape, const Tensor& input,
                   const Tensor& gradient, Tensor* result) {
  const Pooling pooling(shape);
  const Tensor scratch = NewScratch(context, DT_INT64, gradient.shape());
  int64* const winners = Elements<int64>(scratch);
  const T* const in = Elements<const T>(input);
  Launch(BackendOf(context), gradient.NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    int64_t winner = -1;
    pooling.ForEachInput(i, [&](int64_t tap) {
      if (winner < 0 || in[winner] < in[tap]) winner = tap;
    });
    winners[i] = winner;
  });
  const T* const dy = Elements<const T>(gradient);
  T* const dx = Elements<T>(*result);
  Launch(BackendOf(context), result->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    T sum = 0;
    pooling.ForEachOutput(i, [&](int64_t window, int64_t /*size*/) {
      if (winners[window] == i) sum += dy[window];
    });
    dx[i] = sum;
  });
}

template <typename T>
void SpreadEvenly(OpKernelContext* context, const WindowShape& shape, const Tensor& gradient,
                  Tensor* result) {
  const Pooling pooling(shape);
  const T* const dy = Elements<const T>(gradient);
  T* const dx = Elements<T>(*result);
  Launch(BackendOf(context), result->NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    T sum = 0;
    pooling.ForEachOutput(i, [&](int64_t window, int64_t size) { sum += dy[window] / size; });
    dx[i] = sum;
  });
}

template <typename T>
class MaxPoolGradOp final : public MaximaOp {
 public:
  using MaximaOp::MaximaOp;

 private:
  Status Route(OpKernelContext* context, const WindowShape& shape,
               const Tensor& input) const override {
    TF_RETURN_IF_ERROR(shape.CheckOutput("the gradient", InputSizes(context, kGradient)));
    const auto route = [&](const Tensor& gradient, Tensor* result) {
      RouteToMaxima<T>(context, shape, input, gradient, result);
      return OkStatus();
    };
    return ComputeChannelsLast(context, kGradient, shape.InputDims(), route);
  }
};

template <typename T, bool kIsMax>
using PoolKernel = PoolOp<kIsMax, Pool<T, kIsMax>>;

template <typename T>
using AvgPoolGradKernel = AvgPoolGradOp<SpreadEvenly<T>>;

REGISTER_GPU_KERNEL(Name("MaxPool"), "T", PoolKernel, /*kIsMax=*/true);
REGISTER_GPU_KERNEL(Name("MaxPoolV2").HostMemory("ksize").HostMemory("strides"), "T", PoolKernel,
                    /*kIsMax=*/true);
REGISTER_GPU_KERNEL(Name("AvgPool"), "T", PoolKernel, /*kIsMax=*/false);
REGISTER_GPU_KERNEL(Name("MaxPoolGrad"), "T", MaxPoolGradOp);
REGISTER_GPU_KERNEL(Name("MaxPoolGradV2").HostMemory("ksize").HostMemory("strides"), "T",
                    MaxPoolGradOp);
REGISTER_GPU_KERNEL(Name("AvgPoolGrad").HostMemory("orig_input_shape"), "T", AvgPoolGradKernel);

}  // namespace
}  // namespace graphrun::gpu
