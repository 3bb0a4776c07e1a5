// The float convolutions that are left to oneDNN, in parts that the pool's threads take.
//
// Shapes must be ones that onednn::Supports. An object is cut up for the ThreadCount() under which
// it was made. It holds no data, and is thread-safe.
#ifndef GRAPHRUN_KERNELS_CPU_LIBRARY_CONVOLUTION_H_
#define GRAPHRUN_KERNELS_CPU_LIBRARY_CONVOLUTION_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "kernels/cpu/convolution_parts.h"
#include "kernels/cpu/onednn.h"
#include "runtime/core/buffer_pool.h"

namespace graphrun {

// The parts of one convolution, and a primitive for each shape among them.
struct PreparedParts {
  PreparedParts(const WindowShape& shape, onednn::Result result, int worker_count);

  // Calls `work` with the index of each part, and memory for its primitive and `extra_bytes` more,
  // which come first.
  Status Run(int64_t extra_bytes, BufferPool* scratch,
             absl::FunctionRef<void(size_t part, char* extra, void* scratchpad)> work) const;

  int workers;
  std::vector<ConvolutionPart> parts;
  std::vector<size_t> primitive_of_part;
  std::vector<onednn::Convolution> primitives;
};

// A convolution, forward or with respect to its input.
class LibraryConvolution {
 public:
  enum class Direction { kForward, kBackward };

  LibraryConvolution(const WindowShape& shape, Direction direction);

  // Equal for convolutions that can share a packed filter.
  Fingerprint PackedLayout() const { return layout_; }
  int64_t PackedBytes() const { return packed_bytes_; }
  void Pack(const float* filter, void* packed) const;

  // The packed filter starts with that of a primitive for this shape.
  const WindowShape& FirstPart() const { return prepared_.primitives.front().shape(); }

  // The source is the input or, going backward, the output's gradient.
  Status Run(const float* source, const void* packed_filter, float* result,
             BufferPool* scratch) const;

 private:
  Direction direction_;
  PreparedParts prepared_;
  std::vector<int64_t> filter_offsets_;  // By primitive. Nearly always, all share one layout.
  int64_t packed_bytes_ = 0;
  Fingerprint layout_;
};

// The gradient of a convolution with respect to its filter: the sum of those of its parts.
class LibraryFilterGradient {
 public:
  explicit LibraryFilterGradient(const WindowShape& shape);

  Status Run(const float* input, const float* output_gradient, float* result,
             BufferPool* scratch) const;

 private:
  int64_t weights_;
  PreparedParts prepared_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_LIBRARY_CONVOLUTION_H_
