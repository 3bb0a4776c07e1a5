// The packed forms of a constant filter, with a scale for each output multiplied in.
//
// Only these are in memory, once for all the plans that share a WeightCache. The weights are read
// for the first form. Those that other shapes need are made from one that is there.
#ifndef GRAPHRUN_KERNELS_CPU_PACKED_FILTER_H_
#define GRAPHRUN_KERNELS_CPU_PACKED_FILTER_H_

#include <array>
#include <atomic>
#include <mutex>

#include "kernels/cpu/convolution_algorithms.h"
#include "kernels/cpu/library_convolution.h"
#include "kernels/plain_weights.h"

namespace graphrun {

// Thread-safe.
class PackedFilter {
 public:
  struct ForLibrary {
    const void* data() const;

    LibraryConvolution convolution;
    SharedTensor packed;
  };

  // `attrs` are those of a packed op.
  PackedFilter(const AttrMap& attrs, WeightCache* cache);

  // The algorithm that should be fastest, of those that need no weight to be read again. None for
  // the shapes that are left to oneDNN, and for empty ones.
  std::optional<ConvolutionAlgorithm> Choose(const WindowShape& shape);

  // The form lasts as long as this object.
  StatusOr<const float*> For(ConvolutionAlgorithm algorithm, const WindowShape& shape);

  StatusOr<ForLibrary> PrepareLibrary(const WindowShape& shape);

  // In TensorFlow's order, and not kept.
  StatusOr<Tensor> Unpacked(const WindowShape& shape) const;

 private:
  SharedTensor Find(ConvolutionAlgorithm algorithm) const;
  bool HasExactForm() const;

  // An uninitialised tensor if there is no such form.
  StatusOr<Tensor> UnpackExactForm(const WindowShape& shape) const;
  StatusOr<Tensor> UnpackFirstOf(absl::Span<const ConvolutionAlgorithm> algorithms,
                                 const WindowShape& shape) const;

  StatusOr<Tensor> Pack(ConvolutionAlgorithm algorithm, const WindowShape& shape) const;
  StatusOr<Tensor> PackForLibrary(const LibraryConvolution& convolution,
                                  const WindowShape& shape) const;

  PlainWeights weights_;
  AttrValue scale_;
  WeightCache* cache_;
  Fingerprint id_;

  std::mutex packing_;
  std::array<SharedTensor, kConvolutionAlgorithms> forms_;  // By algorithm.
  std::array<std::atomic<const float*>, kConvolutionAlgorithms> data_{};
  SharedTensor first_for_library_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CPU_PACKED_FILTER_H_
