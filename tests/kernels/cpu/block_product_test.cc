#include "kernels/cpu/block_product.h"

#include "kernels/formulas/binary.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

class BlockProductTest : public InstructionSetTest {};

ON_EACH_INSTRUCTION_SET(BlockProductTest);

// Their sums are exact in any order.
template <typename T>
std::vector<T> SmallWholeValues(std::mt19937& random, int64_t count) {
  const auto draw = [&] { return static_cast<decltype(std::real(T()))>(RandomInt(random, -9, 9)); };
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (formula::kIsComplex<T>) {
      value = {draw(), draw()};
    } else {
      value = static_cast<T>(RandomInt(random, -9, 9));
    }
  }
  return values;
}

template <typename T>
void CheckRandomProducts() {
  std::mt19937 random(sizeof(T));
  for (int trial = 0; trial < 160; ++trial) {
    std::array<int64_t, 3> sizes = {RandomInt(random, 1, 4), RandomInt(random, 1, 40),
                                    RandomInt(random, 1, trial % 3 == 0 ? 6 : 300)};
    if (trial % 5 == 0) sizes[0] = RandomInt(random, 5, 20);
    if (trial % 4 == 1)
      sizes = {RandomInt(random, 2, 7), RandomInt(random, 2, 7), RandomInt(random, 2, 35)};
    std::ranges::shuffle(sizes, random);
    const auto [rows, depth, columns] = sizes;
    const int64_t gap = RandomInt(random, 0, 1);
    const bool turns_a = RandomInt(random, 0, 1) == 1;
    const bool turns_b = RandomInt(random, 0, 1) == 1;
    const std::vector<T> a = SmallWholeValues<T>(random, (rows + gap) * (depth + gap));
    const std::vector<T> b = SmallWholeValues<T>(random, (depth + gap) * (columns + gap));
    std::vector<T> got = SmallWholeValues<T>(random, rows * (columns + gap));
    std::vector<T> want = got;
    const int64_t a_stride = (turns_a ? rows : depth) + gap;
    const int64_t b_stride = (turns_b ? depth : columns) + gap;
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) {
        T sum = 0;
        for (int64_t k = 0; k < depth; ++k) {
          sum = formula::MultiplyAdd(sum, a[turns_a ? k * a_stride + i : i * a_stride + k],
                                     b[turns_b ? j * b_stride + k : k * b_stride + j]);
        }
        want[i * (columns + gap) + j] = sum;
      }
    }
    BlockProduct<T>{rows,
                    depth,
                    columns,
                    {a.data(), a_stride, turns_a},
                    {b.data(), b_stride, turns_b},
                    got.data(),
                    columns + gap}
        .Run();
    ASSERT_TRUE(got == want) << DataTypeToEnum<T>::value << ", trial " << trial;
  }
}

TEST_P(BlockProductTest, MatchesItsNaiveTwin) {
  CheckRandomProducts<float>();
  CheckRandomProducts<double>();
  CheckRandomProducts<complex64>();
  CheckRandomProducts<complex128>();
  CheckRandomProducts<uint8>();
  CheckRandomProducts<uint16>();
  CheckRandomProducts<uint32>();
  CheckRandomProducts<uint64>();
}

}  // namespace
}  // namespace graphrun::test
