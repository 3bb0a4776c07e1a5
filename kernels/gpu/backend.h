// What GPU kernels ask of a back end besides launches: the calls that cuBLAS and cuDNN serve.
#ifndef GRAPHRUN_KERNELS_GPU_BACKEND_H_
#define GRAPHRUN_KERNELS_GPU_BACKEND_H_

#include <array>
#include <cstdint>
#include <utility>

#include "runtime/core/gpu.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun::gpu {

// See LaunchRows.
inline constexpr int64_t kLongestRowOfWarp = 128;

// `count` products C = op(A) op(B) + bias + addend of column-major matrices, in BLAS's terms: C is
// m by n, and op(A) m by k. No size is zero.
struct Gemm {
  struct Operand {
    const void* data;
    bool is_transposed;
    int leading;     // Elements from one column to the next.
    int64_t stride;  // Elements from one matrix to the next. It may be zero.
  };

  DataType dtype;  // Of C: float or double.
  int m, n, k, count;
  Operand a, b;
  void* c;
  int c_leading;
  int64_t c_stride;

  // The rest is for floats alone.
  const float* bias = nullptr;    // One for each of the m rows.
  const float* addend = nullptr;  // Laid out as C is.
  bool has_bfloat16_operands = false;
  bool may_use_tf32 = false;  // Even if the session does not allow it.
};

// A 2-D cross-correlation of floats, in cuDNN's terms. Images are NHWC, and the filter is
// [out_channels, rows, columns, in_channels / groups]. No tensor is empty.
struct Convolution {
  enum class Result { kOutput, kInputGradient, kFilterGradient };

  struct Axis {
    int input, output, taps, stride, dilation;
    int padding;  // On each side.

    auto operator<=>(const Axis&) const = default;  // NOLINT(modernize-use-nullptr)
  };

  Result result;
  int batch, in_channels, out_channels, groups;
  std::array<Axis, 2> axes;
  bool may_use_tf32;  // Even if the session does not allow it.

  auto operator<=>(const Convolution&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The libraries count in 32 bits. Throws for a size that does not fit.
inline int LibraryInt(int64_t size) {
  if (std::in_range<int>(size)) return static_cast<int>(size);
  throw StatusError(
      errors::Unimplemented("a size of ", size, " is too large for the GPU's libraries"));
}

class Backend : public Gpu {
 public:
  // These two are kernels like any other: see strided_copy.cu.
  Status Copy(const void* from, void* to, int element_bytes,
              absl::Span<const CopyLoop> loops) final;
  Status Fill(const void* element, void* to, int element_bytes,
              absl::Span<const CopyLoop> loops) final;

  virtual Status Multiply(const Gemm& gemm) = 0;
  virtual bool multiplies_bfloat16() const = 0;
  // For a problem whose `may_use_tf32` is this.
  virtual bool UsesTf32(bool may_use_tf32) const = 0;

  // Overwrites whichever of the three is the result. For a gradient, `output` is that of the
  // output.
  virtual Status Convolve(const Convolution& convolution, float* input, float* filter,
                          float* output) = 0;
};

inline Backend& BackendOf(const OpKernelContext* context) {
  return static_cast<Backend&>(*context->op_kernel().gpu());
}

}  // namespace graphrun::gpu

#endif  // GRAPHRUN_KERNELS_GPU_BACKEND_H_
