// The adapter to oneDNN, versions 2.6 and 3.x. No other file includes its headers.
//
// Images are float with the channels last, and none is empty. A primitive keeps the ThreadCount()
// that it was created under, and must run under the same. It holds no data, and is thread-safe.
#ifndef GRAPHRUN_KERNELS_CPU_ONEDNN_H_
#define GRAPHRUN_KERNELS_CPU_ONEDNN_H_

#include <memory>

#include "kernels/cpu/activation.h"
#include "ops/window_shapes.h"
#include "runtime/core/buffer_pool.h"
#include "runtime/core/fingerprint.h"

namespace graphrun::onednn {

// oneDNN computes many offsets in 32 bits. Nothing here may be called with a shape that fails this.
bool Supports(const WindowShape& shape);

class Primitive;

// A convolution, forward or with respect to its input.
class Convolution {
 public:
  enum class Direction { kForward, kBackward };

  // What the forward direction goes on to do, in this order. The activation may turn NaN into a
  // number.
  struct PostOps {
    bool has_bias = false;
    bool has_addend = false;
    Activation activation;
  };

  // The bias and the addend are given exactly where PostOps has them.
  struct Operands {
    const float* source = nullptr;  // The input or, going backward, the output's gradient.
    const void* packed_filter = nullptr;
    const float* bias = nullptr;
    const float* addend = nullptr;
    float* result = nullptr;
  };

  // The orders that an unpacked filter may have; kOutputsFirst is for a window of one tap.
  enum class FilterOrder { kOutputsLast, kOutputsFirst };

  Convolution(const WindowShape& shape, Direction direction, const PostOps& post_ops);

  // Equal for convolutions that can share a packed filter.
  Fingerprint PackedLayout() const;
  int64_t PackedBytes() const;
  void Pack(const float* filter, FilterOrder order, void* packed) const;

  Status Run(const Operands& operands, BufferPool* scratch) const;

 private:
  WindowShape shape_;
  std::shared_ptr<const Primitive> primitive_;
};

// The gradient of a convolution with respect to its filter, in the order kOutputsLast.
class FilterGradient {
 public:
  explicit FilterGradient(const WindowShape& shape);

  Status Run(const float* input, const float* output_gradient, float* result,
             BufferPool* scratch) const;

 private:
  WindowShape shape_;
  std::shared_ptr<const Primitive> primitive_;
};

class Pooling {
 public:
  // kMax ignores NaN, and kAverage does not count padding.
  enum class Kind { kMax, kAverage };

  Pooling(const WindowShape& shape, Kind kind);

  Status Run(const float* input, float* output, BufferPool* scratch) const;

 private:
  std::shared_ptr<const Primitive> primitive_;
};

// c = a * b for dense row-major matrices, where `a` and `b` may be stored transposed. It uses
// ThreadCount() threads.
void Gemm(bool transpose_a, bool transpose_b, int64_t rows, int64_t depth, int64_t columns,
          const float* a, const float* b, float* c);

}  // namespace graphrun::onednn

#endif  // GRAPHRUN_KERNELS_CPU_ONEDNN_H_
