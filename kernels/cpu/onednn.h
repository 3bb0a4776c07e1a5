// The adapter to oneDNN, versions 2.6 and 3.x. No other file includes its headers.
//
// Images are float with the channels last, and none is empty. Filters are in TensorFlow's order.
// Everything here runs on the calling thread alone, and is thread-safe. Failures are thrown.
#ifndef GRAPHRUN_KERNELS_CPU_ONEDNN_H_
#define GRAPHRUN_KERNELS_CPU_ONEDNN_H_

#include <memory>

#include "ops/nn/window_shapes.h"
#include "runtime/core/fingerprint.h"

namespace graphrun::onednn {

// oneDNN computes many offsets in 32 bits. Nothing here may be called with a shape that fails this.
bool Supports(const WindowShape& shape);

// What a convolution computes, and from which two operands.
enum class Result {
  kOutput,          // From the input and the packed filter.
  kInputGradient,   // From the output's gradient and the packed filter.
  kFilterGradient,  // Packed. From the input and the output's gradient.
};

class Primitive;

// It holds no data.
class Convolution {
 public:
  Convolution(const WindowShape& shape, Result result);

  const WindowShape& shape() const { return shape_; }

  // Equal for convolutions whose packed filters are alike.
  Fingerprint FilterLayout() const;
  int64_t FilterBytes() const;

  // Writes one of `pieces` disjoint pieces of the packed filter.
  void PackFilter(const float* filter, void* packed, int64_t pieces, int64_t piece) const;
  void UnpackFilter(const void* packed, float* filter) const;

  // Concurrent runs need a scratchpad each.
  int64_t ScratchpadBytes() const;
  void Run(const void* first, const void* second, void* result, void* scratchpad) const;

 private:
  WindowShape shape_;
  int filter_argument_;
  std::shared_ptr<const Primitive> primitive_;
};

// A row-major matrix, as an operand of Gemm.
struct GemmOperand {
  const float* data;
  int64_t row_stride;  // As it is stored.
  bool is_transposed;
};

// c = a * b
void Gemm(int64_t rows, int64_t depth, int64_t columns, GemmOperand a, GemmOperand b, float* c,
          int64_t c_row_stride);

}  // namespace graphrun::onednn

#endif  // GRAPHRUN_KERNELS_CPU_ONEDNN_H_
