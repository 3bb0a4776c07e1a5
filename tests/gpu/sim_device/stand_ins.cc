#include "tests/gpu/sim_device/stand_ins.h"

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "runtime/core/float16.h"

namespace graphrun::gpu {
namespace {

template <typename T>
using Vector = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, 1>>;

template <typename T>
void MultiplyTyped(const Gemm& g) {
  for (int64_t matrix = 0; matrix < g.count; ++matrix) {
    T* const a = const_cast<T*>(static_cast<const T*>(g.a.data)) + matrix * g.a.stride;
    const T* const b = static_cast<const T*>(g.b.data) + matrix * g.b.stride;
    for (int64_t j = 0; j < g.n; ++j) {
      Vector<T> c(static_cast<T*>(g.c) + matrix * g.c_stride + j * g.c_leading, g.m);
      c.setZero();
      for (int64_t l = 0; l < g.k; ++l) {
        const T factor = g.b.is_transposed ? b[j + l * g.b.leading] : b[l + j * g.b.leading];
        if (g.a.is_transposed) {
          for (int64_t i = 0; i < g.m; ++i) c[i] += a[l + i * g.a.leading] * factor;
        } else {
          c += Vector<T>(a + l * g.a.leading, g.m) * factor;
        }
      }
      for (int64_t i = 0; g.bias != nullptr && i < g.m; ++i) c[i] += g.bias[i];
      for (int64_t i = 0; g.addend != nullptr && i < g.m; ++i)
        c[i] += g.addend[matrix * g.c_stride + j * g.c_leading + i];
    }
  }
}

// Points `operand` to the floats that it returns.
std::vector<float> Widened(Gemm::Operand* operand, int rows, int columns, int count) {
  if (operand->is_transposed) std::swap(rows, columns);
  std::vector<float> values((count - 1) * operand->stride +
                            int64_t{columns - 1} * operand->leading + rows);
  WidenToFloat(DT_BFLOAT16, operand->data, values.data(), std::ssize(values));
  operand->data = values.data();
  return values;
}

// Calls `visit(input_pixel, tap)` for the taps of an output pixel that lie inside the input.
template <typename Visit>
void ForEachTap(const Convolution& c, int64_t pixel, Visit visit) {
  const auto& [rows, columns] = c.axes;
  const int64_t image = pixel / columns.output / rows.output;
  for (int64_t i = 0; i < rows.taps; ++i) {
    const int64_t y =
        pixel / columns.output % rows.output * rows.stride + i * rows.dilation - rows.padding;
    for (int64_t j = 0; j < columns.taps; ++j) {
      const int64_t x =
          pixel % columns.output * columns.stride + j * columns.dilation - columns.padding;
      if (y < 0 || y >= rows.input || x < 0 || x >= columns.input) continue;
      visit((image * rows.input + y) * columns.input + x, i * columns.taps + j);
    }
  }
}

}  // namespace

Status CheckAsCublasWould(const Gemm& g) {
  const bool is_valid = std::min({g.m, g.n, g.k, g.count}) > 0 &&
                        g.a.leading >= (g.a.is_transposed ? g.k : g.m) &&
                        g.b.leading >= (g.b.is_transposed ? g.n : g.k) && g.c_leading >= g.m &&
                        (g.count == 1 || g.c_stride >= g.m);
  return is_valid ? OkStatus() : errors::Internal("cuBLAS would refuse this product");
}

void MultiplyOnHost(const Gemm& gemm) {
  if (gemm.has_bfloat16_operands) {
    Gemm wide = gemm;
    const std::vector<float> a = Widened(&wide.a, gemm.m, gemm.k, gemm.count);
    const std::vector<float> b = Widened(&wide.b, gemm.k, gemm.n, gemm.count);
    return MultiplyTyped<float>(wide);
  }
  (gemm.dtype == DT_FLOAT ? MultiplyTyped<float> : MultiplyTyped<double>)(gemm);
}

Status CheckAsCudnnWould(const Convolution& c) {
  const auto is_consistent = [](const Convolution::Axis& axis) {
    const int64_t span = int64_t{axis.taps - 1} * axis.dilation + 1;
    const int64_t room = axis.input + int64_t{2} * axis.padding - span;
    return std::min({axis.input, axis.taps, axis.stride, axis.dilation}) > 0 && axis.padding >= 0 &&
           axis.padding < span && room >= 0 && axis.output == room / axis.stride + 1;
  };
  const bool is_valid = std::min({c.batch, c.in_channels, c.out_channels, c.groups}) > 0 &&
                        c.in_channels % c.groups == 0 && c.out_channels % c.groups == 0 &&
                        std::ranges::all_of(c.axes, is_consistent);
  return is_valid ? OkStatus() : errors::Internal("cuDNN would refuse this convolution");
}

void ConvolveOnHost(const Convolution& c, float* input, float* filter, float* output) {
  using Result = Convolution::Result;
  const auto& [rows, columns] = c.axes;
  const int64_t depth = c.in_channels / c.groups;
  const int64_t taps = int64_t{rows.taps} * columns.taps;
  const int64_t pixels = int64_t{c.batch} * rows.output * columns.output;
  if (c.result == Result::kOutput) std::fill_n(output, pixels * c.out_channels, 0);
  if (c.result == Result::kFilterGradient) std::fill_n(filter, c.out_channels * taps * depth, 0);
  if (c.result == Result::kInputGradient) {
    std::fill_n(input, int64_t{c.batch} * rows.input * columns.input * c.in_channels, 0);
  }
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    ForEachTap(c, pixel, [&](int64_t input_pixel, int64_t tap) {
      for (int k = 0; k < c.out_channels; ++k) {
        const int64_t group = k / (c.out_channels / c.groups);
        Vector<float> x(input + input_pixel * c.in_channels + group * depth, depth);
        Vector<float> w(filter + (k * taps + tap) * depth, depth);
        float& y = output[pixel * c.out_channels + k];
        if (c.result == Result::kOutput) y += x.dot(w);
        if (c.result == Result::kInputGradient) x += w * y;
        if (c.result == Result::kFilterGradient) w += x * y;
      }
    });
  }
}

}  // namespace graphrun::gpu
