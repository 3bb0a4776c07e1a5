// What ops once computed, in terms of today's. The table of old_answers.cc says when, and for which
// nodes. Each returns the outputs of its node.
#ifndef GRAPHRUN_RUNTIME_RELEASES_OLD_FORMULAS_H_
#define GRAPHRUN_RUNTIME_RELEASES_OLD_FORMULAS_H_

#include <vector>

#include "runtime/graph/lowering.h"

namespace graphrun::build::old {

// In old_math.cc.
std::vector<Value> Sign(Lowering& node);
std::vector<Value> Maximum(Lowering& node);
std::vector<Value> Minimum(Lowering& node);
std::vector<Value> LeakyRelu(Lowering& node);
std::vector<Value> TruncateDiv(Lowering& node);
std::vector<Value> TruncateToBfloat16(Lowering& node);
std::vector<Value> CumulativeLogsumexp(Lowering& node);
std::vector<Value> Multinomial(Lowering& node);

// In old_images.cc.
std::vector<Value> Resize(Lowering& node);
std::vector<Value> ResizeGradient(Lowering& node);
std::vector<Value> SuppressAtThreshold(Lowering& node);
std::vector<Value> SuppressOverlapAtThreshold(Lowering& node);

// In old_quantization.cc.
std::vector<Value> QuantizeScaled(Lowering& node);
std::vector<Value> DequantizeScaled(Lowering& node);
std::vector<Value> RoundSymmetrically(Lowering& node);
std::vector<Value> RoundTiesUp(Lowering& node);

inline Value Where(Value condition, Value if_true, Value if_false) {
  return Op("SelectV2", {condition, if_true, if_false});
}

// The size of an axis, as an int32 scalar.
inline Value SizeOf(Value x, int axis) { return Op("GatherV2", {Shape(x), axis, 0}); }

}  // namespace graphrun::build::old

#endif  // GRAPHRUN_RUNTIME_RELEASES_OLD_FORMULAS_H_
