#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(ComplexTest, PutsPartsTogetherAndTakesThemApart) {
  const Tensor z = Vector<complex64>({{3, 4}, {0, 4}});
  EXPECT_TENSOR(RunOp("Complex", {Vector<float>({3, 0}), Scalar(4.0f)}), z);
  EXPECT_TENSOR(RunOp("Real", {z}), Vector<float>({3, 0}));
  EXPECT_TENSOR(RunOp("Imag", {z}), Vector<float>({4, 4}));
  EXPECT_TENSOR(RunOp("Conj", {z}), Vector<complex64>({{3, -4}, {0, -4}}));
  EXPECT_TENSOR(RunOp("ComplexAbs", {z}), Vector<float>({5, 4}));
  EXPECT_TENSOR(RunOp("Angle", {z}), Vector<float>({0.9272952, 1.5707963}));
  EXPECT_ERROR(OpStatus("Real", {z}, {{"Tout", DT_DOUBLE}}), Unimplemented, "Real");
}

}  // namespace
}  // namespace graphrun::test
