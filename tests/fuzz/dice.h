// Seeded choices.
#ifndef GRAPHRUN_TESTS_FUZZ_DICE_H_
#define GRAPHRUN_TESTS_FUZZ_DICE_H_

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

namespace graphrun::fuzz {

// Unlike the standard distributions, it gives the same choices with every library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}

  int64_t Below(int64_t count) { return static_cast<int64_t>(bits_() % count); }
  int64_t Between(int64_t least, int64_t most) { return least + Below(most - least + 1); }
  bool OneIn(int count) { return Below(count) == 0; }

  // `items` is not empty.
  template <typename Range>
  auto& Among(Range& items) {
    return std::data(items)[Below(std::ssize(items))];
  }
  template <typename T>
  T OneOf(std::initializer_list<T> items) {
    return Among(items);
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace graphrun::fuzz

#endif  // GRAPHRUN_TESTS_FUZZ_DICE_H_
