// A short, seeded run of each fuzzer, which needs neither libFuzzer nor a sanitizer.
#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "absl/strings/escaping.h"
#include "tests/fuzz/bytes.h"
#include "tests/fuzz/mutate_program.h"
#include "tests/fuzz/target.h"
#include "tests/fuzz/values.h"
#include "tests/support/restored_limits.h"
#include "tests/support/scratch_folder.h"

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

std::vector<OpProgram> SavedCallsOf(const std::string& op) {
  std::set<std::string> files;
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator(GRAPHRUN_OP_CALLS "/" + op, none)) {
    files.insert(test::ReadFile(entry.path()));
  }
  std::vector<OpProgram> calls;
  for (const std::string& file : files) calls.push_back(DecodeProgram(file));
  std::erase_if(calls, std::mem_fn(&OpProgram::empty));
  return calls;
}

// Gives another shape to the operand that an error begins with. False if there is none.
bool HeedError(const Status& error, OpCall& call, Dice& dice) {
  const std::vector<ArgDef>& args = call.op->def.inputs;
  for (size_t i = 0; i < std::min(args.size(), call.operands.size()); ++i) {
    Tensor& value = call.operands[i].constant;
    if (!value.IsInitialized()) continue;
    if (error.message().find("): " + args[i].name + " ") == std::string::npos) continue;
    const TensorShape shape(Dims(dice.OneOf({0, 0, 0, 1, 1, 2, 3, 4}), 1));
    value = Refit(value, value.dtype(), shape, dice);
    return true;
  }
  return false;
}

using OpSweepTest = SweepTest;
constexpr int kOpShards = 8;

// Until an op has had a valid call, the search goes on from the last that failed.
TEST_P(OpSweepTest, EachCallGivesAResultOrAClearError) {
  constexpr int kCalls = 100;
  constexpr int kCallsOfSearch = 20;  // No shape mends an operand whose value is wrong.
  int ops = 0;
  std::vector<std::string> never_ran;
  for (size_t i = GetParam(); i < CallableOps().size(); i += kOpShards, ++ops) {
    const RegisteredOp* op = CallableOps()[i];
    Dice dice(std::hash<std::string>()(op->def.name));
    std::vector<OpProgram> valid = SavedCallsOf(op->def.name);
    OpProgram program;
    Status status;
    for (int call = 0; call < kCalls; ++call) {
      if (!valid.empty()) {
        program = dice.Among(valid);
        MutateArguments(program, dice);
      } else if (call % kCallsOfSearch == 0 || program.empty() ||
                 !HeedError(status, program.back(), dice)) {
        program = {{op}};
      }
      const std::string input = EncodeProgram(program, dice);
      status = Attempt(kOpTarget, input);
      program = DecodeProgram(input);
      if (status.ok() && !program.empty() && program.back().op == op) valid.push_back(program);
    }
    if (valid.empty()) never_ran.push_back(op->def.name);
  }
  // Some ops cannot run alone, such as those of loops and files.
  EXPECT_LT(std::ssize(never_ran), ops / 5) << StrJoin(never_ran, " ");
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
