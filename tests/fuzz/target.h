// The ways into graphrun that a stranger's bytes can take. See docs/testing.md.
#ifndef GRAPHRUN_TESTS_FUZZ_TARGET_H_
#define GRAPHRUN_TESTS_FUZZ_TARGET_H_

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/status.h"
#include "tests/fuzz/dice.h"

namespace graphrun::fuzz {

// A fault that no sanitizer sees.
class Finding : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Target {
  const char* name;

  // Returns what graphrun made of the input. Throws Finding.
  Status (*run)(std::string_view input);

  std::vector<std::string> (*seeds)();

  // Null where changing bytes will do.
  std::string (*mutate)(std::string_view input, Dice& dice) = nullptr;
};

extern const Target kArrayTarget;
extern const Target kCheckpointTarget;
extern const Target kForestTarget;
extern const Target kImageTarget;
extern const Target kImportTarget;
extern const Target kLiteralTarget;
extern const Target kOpSpecTarget;
extern const Target kOpTarget;
extern const Target kRecordsTarget;
extern const Target kRequestsTarget;
extern const Target kRowsTarget;
extern const Target kSavedModelTarget;
extern const Target kStableHloTarget;
extern const Target kTokenizerTarget;

std::vector<const Target*> AllTargets();

// So low that whatever they allow is quick.
void LowerLimits();

// Throws Finding for an error that blames graphrun, or names no cause. Returns `status`.
Status Checked(const Status& status);

template <typename T>
bool Succeeds(const StatusOr<T>& result) {
  return Checked(result.status()).ok();
}

// The files below testdata/ whose names end so, sorted.
std::vector<std::string> TestDataPaths(std::string_view ending);

// Their contents, unless they are large.
std::vector<std::string> TestDataFiles(std::initializer_list<std::string_view> endings);

}  // namespace graphrun::fuzz

#endif  // GRAPHRUN_TESTS_FUZZ_TARGET_H_
