// XLA's generators of random bits, which give the same bits here as there.
#ifndef GRAPHRUN_OPS_XLA_RANDOM_BITS_H_
#define GRAPHRUN_OPS_XLA_RANDOM_BITS_H_

#include "ops/xla/sizes.h"

namespace graphrun::hlo {

enum class BitGenerator { kThreeFry, kPhilox };

// The next state, and a tensor whose elements are random bits. A state is a vector of uint64: the
// key, and then a counter of one word, or for Philox also of two.
Values RandomBits(BitGenerator generator, Value state, const Sizes& sizes, DataType dtype);

}  // namespace graphrun::hlo

#endif  // GRAPHRUN_OPS_XLA_RANDOM_BITS_H_
