#include "kernels/cpu/patch_convolution.h"

#include <algorithm>
#include <vector>

#include "kernels/cpu/block_product.h"
#include "kernels/cpu/for_each_index.h"
#include "kernels/cpu/sliding_window.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// The windows of some consecutive output pixels, in the channels of one group.
class Patches {
 public:
  explicit Patches(const WindowShape& shape)
      : shape_(shape),
        inputs_(shape.in_channels / shape.groups),
        outputs_(shape.out_channels / shape.groups),
        depth_(PlanesOf(shape).taps * shape.axes[0].taps * shape.axes[1].taps * inputs_),
        most_pixels_(std::clamp<int64_t>(kCachedElements / depth_, 1, 512)) {}

  // Moves through the groups, and the output pixels of `range`, and calls `visit()` at each stop.
  template <typename Visit>
  void ForEachBlock(Interval range, Visit visit) {
    values_.resize(std::min(most_pixels_, range.size()) * depth_);
    for (first_ = range.begin; first_ < range.end; first_ += most_pixels_) {
      pixels_ = std::min(most_pixels_, range.end - first_);
      for (group_ = 0; group_ < shape_.groups; ++group_) visit();
    }
  }

  void Convolve(const double* input, const double* filter, double* output) {
    Read(input);
    BlockProduct<double>{pixels_,
                         depth_,
                         outputs_,
                         {values_.data(), depth_},
                         Weights(filter),
                         output + OutputOffset(),
                         shape_.out_channels}
        .Run();
  }

  void AddInputGradient(const double* gradient, const double* filter, double* result) {
    Factor<double> weights = Weights(filter);
    weights.is_transposed = true;
    BlockProduct<double>{pixels_, outputs_,       depth_, Gradients(gradient),
                         weights, values_.data(), depth_}
        .Run();
    ForEachRun([&](int64_t in_image, const double* patch) {
      ForEachIndex<true>(inputs_,
                         [=, sums = result + in_image](int64_t c) { sums[c] += patch[c]; });
    });
  }

  void AddFilterGradient(const double* input, const double* gradient, double* result) {
    Read(input);
    terms_.resize(depth_ * outputs_);
    BlockProduct<double>{
        depth_,        pixels_, outputs_, {values_.data(), depth_, true}, Gradients(gradient),
        terms_.data(), outputs_}
        .Run();
    for (int64_t row = 0; row < depth_; ++row) {
      double* const sums = result + row * shape_.out_channels + group_ * outputs_;
      ForEachIndex<true>(
          outputs_, [sums, terms = &terms_[row * outputs_]](int64_t c) { sums[c] += terms[c]; });
    }
  }

 private:
  static constexpr int64_t kCachedElements = 1 << 17;

  int64_t OutputOffset() const { return first_ * shape_.out_channels + group_ * outputs_; }
  Factor<double> Gradients(const double* gradient) const {
    return {gradient + OutputOffset(), shape_.out_channels};
  }
  Factor<double> Weights(const double* filter) const {
    return {filter + group_ * outputs_, shape_.out_channels};
  }

  // Calls `visit(offset in the image, place in the patches)` for each tap that is not padding.
  template <typename Visit>
  void ForEachRun(Visit visit) {
    for (int64_t i = 0; i < pixels_; ++i) {
      Window(shape_, first_ + i).ForEachTap([&](int64_t pixel, int64_t tap) {
        visit(pixel * shape_.in_channels + group_ * inputs_, &values_[i * depth_ + tap * inputs_]);
      });
    }
  }

  void Read(const double* input) {
    std::fill_n(values_.data(), pixels_ * depth_, 0);
    ForEachRun([&](int64_t in_image, double* patch) {
      ForEachIndex<true>(inputs_, [=, from = input + in_image](int64_t c) { patch[c] = from[c]; });
    });
  }

  const WindowShape& shape_;
  int64_t inputs_;  // Of a group.
  int64_t outputs_;
  int64_t depth_;
  int64_t most_pixels_;
  int64_t first_ = 0;
  int64_t pixels_ = 0;
  int64_t group_ = 0;
  std::vector<double> values_;
  std::vector<double> terms_;
};

// Where each output channel reads one input channel, the products would have no depth to speak of.
bool IsDepthwise(const WindowShape& shape) {
  return shape.groups == shape.in_channels && (shape.groups > 1 || shape.out_channels == 1);
}

// Calls `link(input_index, weight_index, output_index)` for each product of a depthwise
// convolution.
template <typename Link>
void ForEachDepthwiseProduct(const WindowShape& shape, Interval pixels, Link link) {
  const int64_t channels = shape.in_channels;
  const int64_t multiplier = shape.out_channels / channels;
  for (int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
    Window(shape, pixel).ForEachTap([&](int64_t input_pixel, int64_t tap) {
      const int64_t in = input_pixel * channels;
      const int64_t weight = tap * shape.out_channels;
      const int64_t out = pixel * shape.out_channels;
      if (multiplier == 1) {
        return ForEachIndex<true>(channels, [=](int64_t c) { link(in + c, weight + c, out + c); });
      }
      for (int64_t c = 0; c < channels; ++c) {
        for (int64_t m = c * multiplier; m < (c + 1) * multiplier; ++m) {
          link(in + c, weight + m, out + m);
        }
      }
    });
  }
}

// Clears the result. False if there is nothing to add to it.
bool StartSums(const Tensor& first, const Tensor& second, Tensor* result) {
  std::ranges::fill(result->values<double>(), 0);
  return first.NumElements() > 0 && second.NumElements() > 0 && result->NumElements() > 0;
}

}  // namespace

void ConvolveDoubles(const WindowShape& shape, const Tensor& input, const Tensor& filter,
                     Tensor* output) {
  if (!StartSums(input, filter, output)) return;
  const double* const x = input.data<double>();
  const double* const w = filter.data<double>();
  double* const y = output->data<double>();
  ParallelFor(OutputPixels(shape), WorkPerPixel(shape) / 4, [&](int64_t begin, int64_t end) {
    if (IsDepthwise(shape)) {
      return ForEachDepthwiseProduct(
          shape, {begin, end},
          [=](int64_t in, int64_t weight, int64_t out) { y[out] += x[in] * w[weight]; });
    }
    Patches patches(shape);
    patches.ForEachBlock({begin, end}, [&] { patches.Convolve(x, w, y); });
  });
}

// Windows overlap, so each thread takes whole images.
void InputGradientOfDoubles(const WindowShape& shape, const Tensor& gradient, const Tensor& filter,
                            Tensor* result) {
  if (!StartSums(gradient, filter, result)) return;
  const double* const dy = gradient.data<double>();
  const double* const w = filter.data<double>();
  double* const dx = result->data<double>();
  const int64_t pixels = OutputPixels(shape) / shape.batch;
  const double cycles = static_cast<double>(pixels) * WorkPerPixel(shape) / 4;
  ParallelFor(shape.batch, cycles, [&](int64_t begin, int64_t end) {
    const Interval range = {begin * pixels, end * pixels};
    if (IsDepthwise(shape)) {
      return ForEachDepthwiseProduct(shape, range, [=](int64_t in, int64_t weight, int64_t out) {
        dx[in] += dy[out] * w[weight];
      });
    }
    Patches patches(shape);
    patches.ForEachBlock(range, [&] { patches.AddInputGradient(dy, w, dx); });
  });
}

void FilterGradientOfDoubles(const WindowShape& shape, const Tensor& input, const Tensor& gradient,
                             Tensor* result) {
  if (!StartSums(input, gradient, result)) return;
  const double* const x = input.data<double>();
  const double* const dy = gradient.data<double>();
  double* const dw = result->data<double>();
  const Interval range = {0, OutputPixels(shape)};
  if (IsDepthwise(shape)) {
    return ForEachDepthwiseProduct(shape, range, [=](int64_t in, int64_t weight, int64_t out) {
      dw[weight] += x[in] * dy[out];
    });
  }
  Patches patches(shape);
  patches.ForEachBlock(range, [&] { patches.AddFilterGradient(x, dy, dw); });
}

}  // namespace graphrun
