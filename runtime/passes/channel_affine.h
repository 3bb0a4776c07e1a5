// Finds the nodes that scale and shift each channel of a product by constants: a bias, a batch norm
// in inference, and either one spelled out.
#ifndef GRAPHRUN_RUNTIME_PASSES_CHANNEL_AFFINE_H_
#define GRAPHRUN_RUNTIME_PASSES_CHANNEL_AFFINE_H_

#include <optional>
#include <vector>

#include "runtime/passes/packed_forms.h"

namespace graphrun {

// x * scale + shift, with a value of each for every channel.
struct ChannelAffine {
  // One that changes nothing.
  explicit ChannelAffine(size_t channels) : scale(channels, 1), shift(channels, 0) {}

  bool Scales() const;

  // This one and then `next`. None where that is not finite, since multiplication then does not
  // distribute.
  std::optional<ChannelAffine> Then(ChannelAffine next) const;

  std::vector<float> scale;
  std::vector<float> shift;
};

// What `node` does to the result of `form`, which it reads once, if it is of this kind.
std::optional<ChannelAffine> MatchChannelAffine(const Node& node, const PackedForm& form);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_PASSES_CHANNEL_AFFINE_H_
