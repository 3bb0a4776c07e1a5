// The CPU kernel of RandomIndexShuffle, which says where a permutation takes an index without
// making the permutation. It encrypts the index until that is in range again (Black and Rogaway,
// "Ciphers with arbitrary finite domains").
#include <cmath>

#include "kernels/check_cancellation.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "ops/random/random_shapes.h"

namespace graphrun {
namespace {

// The Simon cipher (Beaulieu et al.) with a key of three words, on words of 8 to 32 bits.
class SimonCipher {
 public:
  SimonCipher(DimsView key, int word_bits, int64_t rounds)
      : bits_(word_bits), mask_((uint64_t{1} << word_bits) - 1) {
    for (const int64_t word : key) keys_.push_back(word & mask_);
    uint64_t sequence = 0x7369f885192c0ef5 & mask_;
    for (int64_t i = 3; i < rounds; ++i, sequence >>= 1) {
      keys_.push_back((~uint64_t{3} & mask_) ^ (sequence & 1) ^ keys_[i - 3] ^
                      Rotated(keys_[i - 1], bits_ - 3) ^ Rotated(keys_[i - 1], bits_ - 4));
    }
  }

  bool Takes(uint64_t block) const { return block >> bits_ <= mask_; }

  uint64_t Encrypt(uint64_t block) const {
    uint64_t high = block >> bits_;
    uint64_t low = block & mask_;
    for (size_t i = 0; i < keys_.size(); i += 2) {
      high ^= Scrambled(low) ^ keys_[i];
      low ^= Scrambled(high) ^ keys_[i + 1];
    }
    return high << bits_ | low;
  }

 private:
  uint64_t Rotated(uint64_t word, int left) const {
    return (word << left | word >> (bits_ - left)) & mask_;
  }
  uint64_t Scrambled(uint64_t word) const {
    return (Rotated(word, 1) & Rotated(word, 8)) ^ Rotated(word, 2);
  }

  int bits_;
  uint64_t mask_;
  absl::InlinedVector<uint64_t, 8> keys_;
};

// TensorFlow's block is a bit too short for a `highest` such as 65536, and it gives two indices one
// place. Here the index that does not fit stays where it is, and all others go where they do there.
uint64_t ShuffledIndex(uint64_t index, DimsView key, uint64_t highest, int64_t rounds) {
  const auto bits = static_cast<int>(std::ceil(std::log2(std::max<uint64_t>(highest, 1))));
  const SimonCipher cipher(key, std::max((bits + 1) / 2, 8), rounds);
  if (!cipher.Takes(index)) return index;
  do {
    index = cipher.Encrypt(index);
  } while (index > highest);
  return index;
}

Status RandomIndexShuffle(OpKernelContext* context) {
  constexpr int64_t kMostRounds = 1000;
  const int64_t rounds = AttrOf(*context, "rounds").i();
  if (rounds < 4 || rounds > kMostRounds || rounds % 2 != 0) {
    return errors::InvalidArgument("rounds must be even and from 4 to ", kMostRounds, ", found ",
                                   rounds);
  }
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      ShuffledIndicesShape(context->input(0).shape(), context->input(1).shape(),
                                           context->input(2).shape()));
  const Dims indices = IntegerValues(context->input(0));
  const Dims seeds = IntegerValues(context->input(1));
  const Dims limits = IntegerValues(context->input(2));
  const bool is_signed = context->input_dtype(0) != DT_UINT64;
  Tensor places;
  TF_RETURN_IF_ERROR(context->allocate_temp(DT_UINT64, shape.ToTensorShape(), &places));
  for (int64_t i = 0; i < places.NumElements(); ++i) {
    TF_RETURN_IF_ERROR(CheckCancellation(context));
    const int64_t index = indices[i % indices.size()];
    const int64_t highest = limits[i % limits.size()];
    if (static_cast<uint64_t>(index) > static_cast<uint64_t>(highest) || (is_signed && highest < 0))
      return errors::InvalidArgument("index ", index, " is not in [0, ", highest, "]");
    places.data<uint64>()[i] =
        ShuffledIndex(index, DimsView(seeds).subspan(3 * i % seeds.size(), 3), highest, rounds);
  }
  return SetConvertedOutput(context, 0, places);
}

REGISTER_CPU_FUNCTION(RandomIndexShuffle, "RandomIndexShuffle");

}  // namespace
}  // namespace graphrun
