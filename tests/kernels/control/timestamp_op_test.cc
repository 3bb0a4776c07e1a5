#include <ctime>

#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(TimestampTest, GivesTheSecondsSinceTheEpoch) {
  constexpr double kHour = 3600;
  EXPECT_NEAR(*RunOp("Timestamp", {}).data<double>(), static_cast<double>(std::time(nullptr)),
              kHour);
}

}  // namespace
}  // namespace graphrun::test
