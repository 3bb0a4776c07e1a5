// How the integer codes of a quantised tensor stand for real numbers.
//
// TensorFlow has several formulas for that, which round differently. Each op here uses the one that
// it uses there, with float and double in the same places, so that the codes come out equal.
#ifndef GRAPHRUN_KERNELS_QUANTIZED_QUANTIZED_RANGE_H_
#define GRAPHRUN_KERNELS_QUANTIZED_QUANTIZED_RANGE_H_

#include <algorithm>
#include <cmath>

#include "runtime/registry/op_kernel.h"

namespace graphrun {

// The codes that a quantised dtype has.
struct Codes {
  static Codes Of(DataType dtype);

  int64_t steps() const { return highest - lowest; }

  // The code nearest to a whole number. NaN gives the lowest.
  int32 Clamp(double whole) const {
    if (whole >= static_cast<double>(highest)) return static_cast<int32>(highest);
    return whole > static_cast<double>(lowest) ? static_cast<int32>(whole)
                                               : static_cast<int32>(lowest);
  }

  int64_t lowest = 0;
  int64_t highest = 0;
};

// The lowest code stands for `min` and the highest for `max`, both shifted so that zero has a code.
struct QuantizedRange {
  // The range at inputs `min_index` and `min_index + 1`, of a tensor of `dtype`.
  static StatusOr<QuantizedRange> Read(OpKernelContext* context, int min_index, DataType dtype);

  // Sets the last two outputs.
  Status Write(OpKernelContext* context) const;

  // A whole number, which lies outside `codes` if `value` is outside the range.
  double CodeOf(float value) const;

  float ValueOf(int32 code) const;

  // The distance between the values of neighbouring codes.
  float Step() const { return (max - min) / static_cast<float>(codes.steps()); }

  Codes codes;
  float min = 0;
  float max = 0;
};

// The codes of values, by the formula that keeps to float.
class FloatCoder {
 public:
  explicit FloatCoder(const QuantizedRange& range);

  int32 operator()(float value) const {
    constexpr float kLargestInt32 = 2147483520.0F;
    return codes_.Clamp(std::min(std::round(value * scale_) - offset_, kLargestInt32));
  }

 private:
  Codes codes_;
  float scale_ = 0;
  float offset_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_QUANTIZED_QUANTIZED_RANGE_H_
