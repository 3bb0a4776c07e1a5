#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(BitcastTest, TheLastAxisMakesUpForTheWidth) {
  EXPECT_TENSOR(RunOp("Bitcast", {Scalar(1.0f)}, {{"type", DT_INT32}}), Scalar(0x3f800000));
  const Tensor bytes = Values<uint8>({1, 2}, {7, 7});
  EXPECT_TENSOR(RunOp("Bitcast", {Vector<uint16>({0x0707})}, {{"type", DT_UINT8}}), bytes);
  EXPECT_TENSOR(RunOp("Bitcast", {bytes}, {{"type", DT_UINT16}}), Vector<uint16>({0x0707}));
  EXPECT_ERROR(OpStatus("Bitcast", {bytes}, {{"type", DT_FLOAT}}), InvalidArgument, "must be 4");
}

}  // namespace
}  // namespace graphrun::test
