#include <cmath>

#include "absl/strings/escaping.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

std::string HexOf(const Tensor& summary) {
  return absl::BytesToHexString(*summary.data<tstring>());
}

// The expected bytes are TensorFlow's.
TEST(SummaryTest, ScalarsAreWrittenAndMerged) {
  const Tensor two = RunOp("ScalarSummary", {Vector<tstring>({"a", ""}), Vector({0, 2})});
  const Tensor untagged = RunOp("ScalarSummary", {Scalar<tstring>(""), Scalar(1.0)});
  EXPECT_EQ(HexOf(RunOp("MergeSummary", {two, untagged})),
            "0a080a016115000000000a0515000000400a05150000803f");
  EXPECT_ERROR(OpStatus("MergeSummary", {two, two}), InvalidArgument, "'a' comes twice");
  EXPECT_ERROR(OpStatus("MergeSummary", {Scalar<tstring>("\n\x05")}), InvalidArgument,
               "no Summary");
}

TEST(SummaryTest, AHistogramJoinsEmptyBuckets) {
  EXPECT_EQ(HexOf(RunOp("HistogramSummary", {Scalar<tstring>(""), Vector({0.F})})),
            "0a3f2a3d19000000000000f03f3218000000000000000011ea2d819997713dffffffffffffef7f"
            "3a180000000000000000000000000000f03f0000000000000000");
  EXPECT_ERROR(OpStatus("HistogramSummary", {Scalar<tstring>("w"), Vector({NAN})}), InvalidArgument,
               "'w' has no bucket");
}

}  // namespace
}  // namespace graphrun::test
