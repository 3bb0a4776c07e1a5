// StableHLO's element types, and the dtypes that carry them.
#ifndef GRAPHRUN_RUNTIME_IO_STABLEHLO_ELEMENT_TYPE_H_
#define GRAPHRUN_RUNTIME_IO_STABLEHLO_ELEMENT_TYPE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun::stablehlo {

// A floating type of at most 8 bits.
struct SmallFloat {
  // Which codes are no numbers. The last has neither a sign nor zero, and NaN as all ones.
  enum class Special { kAsInIeee, kNanIsAllOnes, kNanIsNegativeZero, kNone, kPowersOfTwo };

  int width() const {
    return exponent_bits + mantissa_bits + (special == Special::kPowersOfTwo ? 0 : 1);
  }
  float ValueOf(uint8_t code) const;
  float Largest() const;

  int exponent_bits = 0;
  int mantissa_bits = 0;
  int bias = 0;
  Special special = Special::kAsInIeee;
};

// A number is scale * (stored - zero point).
struct Quantization {
  DataType storage = DT_INVALID;
  int64_t lowest = 0;  // Of the stored integers.
  int64_t highest = 0;
  int64_t axis = -1;  // Along which there is a scale for each index; -1 where one serves all.
  std::vector<double> scales;
  std::vector<double> zero_points;
};

// A type for which there is no dtype is carried by a wider one, whose values keep to it.
struct ElementType {
  bool is_exact() const { return narrow_bits == 0 && !small_float && !quantization; }

  DataType carrier = DT_INVALID;
  int narrow_bits = 0;  // 2 or 4 for such an integer, be it the stored one of a quantised type.
  std::optional<SmallFloat> small_float;
  std::shared_ptr<const Quantization> quantization;
};

// `bytes` is 1, 2, 4 or 8.
DataType IntegerTypeOfSize(size_t bytes, bool is_signed);

// The type that has this code in VHLO's bytecode and no parameters; absent for any other code.
std::optional<ElementType> PlainElementType(uint64_t code);

}  // namespace graphrun::stablehlo

#endif  // GRAPHRUN_RUNTIME_IO_STABLEHLO_ELEMENT_TYPE_H_
