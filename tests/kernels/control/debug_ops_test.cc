#include <fcntl.h>
#include <unistd.h>

#include <cmath>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(AssertTest, ShowsTheStartOfItsData) {
  EXPECT_OK(OpStatus("Assert", {Scalar(true), Iota({2})}));
  EXPECT_ERROR(OpStatus("Assert", {Scalar(false), Scalar<tstring>("x:"), Iota({2, 2})}),
               InvalidArgument, "assertion failed: [x:] [[0 1][2...]...]");
  EXPECT_ERROR(OpStatus("Assert", {Vector({true, true}), Iota({})}), InvalidArgument, "condition");
}

TEST(PrintTest, WritesToStandardErrorAndPassesItsInputOn) {
  testing::internal::CaptureStderr();
  const Tensor result = RunOp("Print", {Iota({2}), Iota({4})}, {{"message", "x = "}});
  RunOp("Print", {Iota({2}), Iota({4})}, {{"first_n", 0}});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "x = [0 1 2...]\n");
  EXPECT_TENSOR(result, Iota({2}));
}

TEST(PrintTest, V2ChoosesItsStream) {
  const Tensor text = Scalar<tstring>("hi");
  testing::internal::CaptureStdout();
  RunOpOutputs("PrintV2", {text}, {{"output_stream", "stdout"}, {"end", "!"}});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "hi!");
  EXPECT_ERROR(OpStatus("PrintV2", {text}, {{"output_stream", "file://printed.txt"}}),
               PermissionDenied, "printed.txt");
  EXPECT_ERROR(OpStatus("PrintV2", {text}, {{"output_stream", "pipe"}}), InvalidArgument, "pipe");
}

TEST(PrintTest, CannotSteerATerminal) {
  const int screen = posix_openpt(O_RDWR | O_NOCTTY);
  if (screen < 0 || unlockpt(screen) != 0) GTEST_SKIP() << "This system has no terminals.";
  const int terminal = open(ptsname(screen), O_WRONLY | O_NOCTTY);
  ASSERT_GE(terminal, 0);
  const int original = dup(STDERR_FILENO);
  dup2(terminal, STDERR_FILENO);
  const Status status = OpStatus("PrintV2", {Scalar<tstring>("a\t\x1b[2J")}, {{"end", ""}});
  dup2(original, STDERR_FILENO);
  ASSERT_OK(status);
  char shown[32] = {};
  EXPECT_GT(read(screen, shown, sizeof(shown) - 1), 0);
  EXPECT_STREQ(shown, "a\t\\x1b[2J");
  for (const int descriptor : {original, terminal, screen}) close(descriptor);
}

TEST(StringFormatTest, ShowsBothEndsOfEachDimension) {
  const AttrMap attrs = {{"template", "%s and %s."}, {"summarize", 1}};
  EXPECT_TENSOR(RunOp("StringFormat", {Iota({3, 3}), Scalar<tstring>("a\n")}, attrs),
                Scalar<tstring>("[[0 ... 2]\n ...\n [6 ... 8]] and \"a\\n\"."));
  EXPECT_TENSOR(RunOp("StringFormat", {Vector({1.0f / 3, 0.1f, 1e10f})}),
                Scalar<tstring>("[0.333333343 0.1 1e+10]"));
  EXPECT_ERROR(OpStatus("StringFormat", {Iota({})}, attrs), InvalidArgument, "2 placeholders");
}

TEST(CheckNumericsTest, NamesWhatItFound) {
  const AttrMap attrs = {{"message", "loss"}};
  for (const DataType dtype : {DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_DOUBLE}) {
    EXPECT_TENSOR(RunOp("CheckNumerics", {Iota({3}, dtype)}, attrs), Iota({3}, dtype));
    EXPECT_ERROR(OpStatus("CheckNumerics", {Numbers(dtype, {2}, {NAN, -INFINITY})}, attrs),
                 InvalidArgument, "loss : Tensor had Inf and NaN");
  }
}

TEST(EnsureShapeTest, ChecksTheKnownSizes) {
  const AttrMap attrs = {{"shape", PartialTensorShape({-1, 3})}};
  EXPECT_TENSOR(RunOp("EnsureShape", {Iota({2, 3})}, attrs), Iota({2, 3}));
  EXPECT_ERROR(OpStatus("EnsureShape", {Iota({3, 2})}, attrs), InvalidArgument, "[?,3]");
}

TEST(GuaranteeConstTest, PassesItsInputOn) {
  EXPECT_TENSOR(RunOp("GuaranteeConst", {Iota({2})}), Iota({2}));
}

TEST(CheckNumericsV2Test, TellsTheInfinitiesApart) {
  const AttrMap attrs = {{"message", "loss"}};
  EXPECT_TENSOR(RunOp("CheckNumericsV2", {Iota({3})}, attrs), Iota({3}));
  EXPECT_ERROR(OpStatus("CheckNumericsV2", {Vector<float>({NAN, -INFINITY})}, attrs),
               InvalidArgument, "loss : Tensor had -Inf and NaN values");
}

}  // namespace
}  // namespace graphrun::test
