// Holds graphrun's results against those that a case has stored.
#ifndef GRAPHRUN_COMPAT_VERIFY_H_
#define GRAPHRUN_COMPAT_VERIFY_H_

#include <optional>
#include <string>
#include <vector>

#include "runtime/executor/session.h"

namespace graphrun::compat {

// The parts of a case: its values or its error, its static shapes, and its gradients.
inline constexpr const char* kCaseChecks[] = {"run", "shapes", "gradient"};

struct VerifyOptions {
  std::vector<std::string> checks;  // Empty for all.
  SessionOptions session;
  std::optional<double> timeout;     // In seconds, for each check.
  std::optional<std::string> model;  // Runs in the place of each case's own.
};

struct Verdict {
  bool passed() const { return failure.empty(); }

  std::string folder;
  std::string check;
  std::string failure;
  double seconds = 0;

  // Where another model has failed the run: some lines on where it parts from the case's own.
  std::string parting;
};

// A verdict for each of the checks that the case has. A case that cannot be read fails.
std::vector<Verdict> VerifyCase(const std::string& folder, const VerifyOptions& options);

// Empty where a result agrees with an array from a case's file, or else how they differ.
std::string CompareWithStored(const Tensor& result, const Tensor& stored,
                              std::optional<double> rtol = {}, std::optional<double> atol = {});

// A report in JUnit's XML format, with a suite for each folder of cases.
std::string JUnitReport(const std::vector<Verdict>& verdicts);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_VERIFY_H_
