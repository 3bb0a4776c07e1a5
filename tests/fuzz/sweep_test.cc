// A short, seeded run of each fuzzer, which needs neither libFuzzer nor a sanitizer.
#include <gtest/gtest.h>

#include <set>

#include "absl/strings/escaping.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/mutate_program.h"
#include "tests/fuzz/target.h"
#include "tests/support/restored_limits.h"

namespace graphrun::fuzz {
namespace {

class SweepTest : public testing::TestWithParam<int> {
 protected:
  SweepTest() { LowerLimits(); }

  static Status Attempt(const Target& target, const std::string& input) {
    try {
      return target.run(input);
    } catch (const Finding& finding) {
      ADD_FAILURE() << finding.what() << "\nThe input, in base 64: " << absl::Base64Escape(input);
      return errors::Internal(finding.what());
    }
  }

 private:
  test::RestoredLimits limits_;
};

std::string WithoutNumbers(std::string text) {
  std::erase_if(
      text, [](char c) { return std::string_view("0123456789-,").find(c) != std::string::npos; });
  return text;
}

using OpSweepTest = SweepTest;
constexpr int kOpShards = 8;

// In place of coverage, it goes on from each call that succeeds or meets a new error.
TEST_P(OpSweepTest, EachCallGivesAResultOrAClearError) {
  constexpr int kCalls = 150;
  int ops = 0;
  std::vector<std::string> never_ran;
  for (size_t i = GetParam(); i < CallableOps().size(); i += kOpShards, ++ops) {
    const RegisteredOp* op = CallableOps()[i];
    Dice dice(std::hash<std::string>()(op->def.name));
    std::set<std::string> errors;
    OpProgram base;
    bool has_run = false;
    for (int call = 0; call < kCalls; ++call) {
      OpProgram program = base;
      if (program.empty() || (!has_run && dice.OneIn(10))) {
        program = {{op}};
      } else {
        MutateArguments(program, dice);
      }
      const std::string input = EncodeProgram(program, dice);
      const Status status = Attempt(kOpTarget, input);
      const OpProgram made = DecodeProgram(input);
      if (made.empty() || made.back().op != op) continue;
      const bool is_new = errors.insert(WithoutNumbers(status.error_message())).second;
      if (status.ok() || (!has_run && (is_new || dice.OneIn(4)))) base = made;
      has_run |= status.ok();
    }
    if (!has_run) never_ran.push_back(op->def.name);
  }
  EXPECT_LT(std::ssize(never_ran), ops / 3) << StrJoin(never_ran, " ");
}

INSTANTIATE_TEST_SUITE_P(All, OpSweepTest, testing::Range(0, kOpShards));

using TargetSweepTest = SweepTest;

TEST_P(TargetSweepTest, EachInputGivesAResultOrAClearError) {
  constexpr int kInputs = 2000;
  const Target& target = *AllTargets()[GetParam()];
  const std::vector<std::string> seeds = target.seeds();
  const auto mutate = target.mutate != nullptr ? target.mutate : MutateBytes;
  Dice dice(1);
  int accepted = 0;
  for (int i = 0; i < kInputs; ++i) {
    accepted += Attempt(target, mutate(dice.Among(seeds), dice)).ok() ? 1 : 0;
  }
  EXPECT_GT(accepted, kInputs / 50);
  EXPECT_LT(accepted, kInputs);
}

INSTANTIATE_TEST_SUITE_P(All, TargetSweepTest,
                         testing::Range(0, static_cast<int>(AllTargets().size())),
                         [](const auto& info) { return AllTargets()[info.param]->name; });

}  // namespace
}  // namespace graphrun::fuzz
