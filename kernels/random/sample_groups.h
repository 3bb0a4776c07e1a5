// Samples are made in groups as large as a block of the stream, each without those before it. These
// make group `g` of a tensor of `dtype`, in double or else in float, on any device.
#ifndef GRAPHRUN_KERNELS_RANDOM_SAMPLE_GROUPS_H_
#define GRAPHRUN_KERNELS_RANDOM_SAMPLE_GROUPS_H_

#include "kernels/random/variates.h"
#include "runtime/core/data_type.h"

namespace graphrun {

template <typename T>
using SampleGroup = std::array<T, sizeof(Philox::Block) / sizeof(T)>;

template <typename T>
struct UniformGroups {
  GRAPHRUN_HOST_DEVICE SampleGroup<T> operator()(int64_t g) const {
    if constexpr (std::is_same_v<T, double>) {
      PhiloxWords words(stream.Advanced(g));
      return {NextFraction<double>(words), NextFraction<double>(words)};
    } else {
      const int bits = dtype == DT_FLOAT ? 23 : (dtype == DT_HALF ? 10 : 7);
      const Philox::Block block = stream.Advanced(g).Generate();
      SampleGroup<float> group;
      for (size_t i = 0; i < group.size(); ++i) group[i] = Fraction(block[i], bits);
      return group;
    }
  }

  Philox stream;
  DataType dtype;
};

// Draws on `stream` until it has enough numbers whose magnitude is below `limit`.
template <typename T>
GRAPHRUN_HOST_DEVICE SampleGroup<T> NormalsBelow(Philox stream, T limit) {
  PhiloxWords words(stream);
  SampleGroup<T> group = {};
  for (size_t filled = 0; filled < group.size();) {
    for (const T value : NextNormals<T>(words)) {
      if (std::abs(value) < limit && filled < group.size()) group[filled++] = value;
    }
  }
  return group;
}

template <typename T>
struct NormalGroups {
  GRAPHRUN_HOST_DEVICE SampleGroup<T> operator()(int64_t g) const {
    return NormalsBelow(stream.Advanced(g), std::numeric_limits<T>::infinity());
  }

  Philox stream;
  DataType dtype;
};

// Each number has 256 words to draw on.
template <typename T>
struct TruncatedNormalGroups {
  GRAPHRUN_HOST_DEVICE SampleGroup<T> operator()(int64_t g) const {
    constexpr uint64_t kBlocksPerGroup = 256 / 4 * std::tuple_size_v<SampleGroup<T>>;
    return NormalsBelow<T>(stream.Advanced(g * kBlocksPerGroup), 2);
  }

  Philox stream;
  DataType dtype;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_RANDOM_SAMPLE_GROUPS_H_
