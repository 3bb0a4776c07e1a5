// Makes single numbers of the words of a Philox stream, as TensorFlow's CPU kernels do.
#ifndef GRAPHRUN_KERNELS_RANDOM_VARIATES_H_
#define GRAPHRUN_KERNELS_RANDOM_VARIATES_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/random/philox.h"

namespace graphrun {

// A fraction made of the lowest `bits` of a word.
GRAPHRUN_HOST_DEVICE inline float Fraction(uint32_t word,
                                           int bits = std::numeric_limits<float>::digits - 1) {
  return static_cast<float>(static_cast<int32_t>(word & ((1U << bits) - 1))) *
         (1.0f / static_cast<float>(1 << bits));
}

template <typename T>
GRAPHRUN_HOST_DEVICE T NextFraction(PhiloxWords& words) {
  const uint32_t first = words.Next();
  if constexpr (std::is_same_v<T, float>) {
    return Fraction(first);
  } else {
    return static_cast<double>(Philox::Join(words.Next(), first & 0xFFFFF)) * 0x1p-52;
  }
}

// Two independent normal numbers, by the transform of Box and Muller.
template <typename T>
GRAPHRUN_HOST_DEVICE std::array<T, 2> NextNormals(PhiloxWords& words) {
  const T radius = std::sqrt(-2 * std::log(std::max(NextFraction<T>(words), T(1e-7))));
  const auto angle = static_cast<T>(2 * std::numbers::pi * NextFraction<T>(words));
  return {std::sin(angle) * radius, std::cos(angle) * radius};
}

// Below `limit`, which is positive, and with no bias. `Word` has 32 bits or 64.
template <typename Word>
Word NextBelow(PhiloxWords& words, Word limit) {
  const bool divides_range = (limit & (limit - 1)) == 0;
  const Word surplus = divides_range ? 0 : std::numeric_limits<Word>::max() % limit + 1;
  while (true) {
    Word bits = words.Next();
    if constexpr (sizeof(Word) == 8) bits |= Word{words.Next()} << 32;
    if (bits >= surplus) return bits % limit;
  }
}

// The numbers that go into one sample of a rejection method. A block gives two of one kind, of
// which the second is used first.
class Variates {
 public:
  explicit Variates(Philox stream) : words_(stream) {}

  double Uniform() {
    has_uniform_ = !has_uniform_;
    if (has_uniform_) uniforms_ = {NextFraction<double>(words_), NextFraction<double>(words_)};
    return uniforms_[has_uniform_ ? 1 : 0];
  }

  double Normal() {
    has_normal_ = !has_normal_;
    if (has_normal_) normals_ = NextNormals<double>(words_);
    return normals_[has_normal_ ? 1 : 0];
  }

 private:
  PhiloxWords words_;
  std::array<double, 2> uniforms_ = {};
  std::array<double, 2> normals_ = {};
  bool has_uniform_ = false;
  bool has_normal_ = false;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_RANDOM_VARIATES_H_
