#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(ClipByValueTest, TakesScalarOrFullBounds) {
  const Tensor x = Vector<float>({-5, 2, 9, NAN});
  EXPECT_TENSOR(RunOp("ClipByValue", {x, Scalar(0.0f), Scalar(3.0f)}),
                Vector<float>({0, 2, 3, NAN}));
  EXPECT_TENSOR(RunOp("ClipByValue", {x, Iota({4}), Scalar(1.5f)}),
                Vector<float>({0, 1.5, 2, NAN}));
  EXPECT_TENSOR(RunOp("ClipByValue", {Scalar<complex64>({1, 9}), Scalar<complex64>({2, 0}),
                                      Scalar<complex64>({3, 3})}),
                Scalar<complex64>({2, 3}));
  EXPECT_ERROR(OpStatus("ClipByValue", {x, Iota({1}), Scalar(1.0f)}), InvalidArgument, "bound");
}

}  // namespace
}  // namespace graphrun::test
