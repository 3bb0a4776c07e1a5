// Prints and saves what `run` fetches.
#ifndef GRAPHRUN_CLI_RESULTS_H_
#define GRAPHRUN_CLI_RESULTS_H_

#include <string>
#include <vector>

#include "cli/arguments.h"
#include "cli/flags.h"

namespace graphrun::cli {

// Checks that each file can be written, in the format that its name asks for, and adds it to
// `files`.
Status CheckDestinations(const std::vector<Fetch>& fetches, CommandFiles& files);

class Results {
 public:
  // Reads the labels.
  static StatusOr<Results> For(std::vector<Fetch> fetches, const RunFlags& flags);

  // `values` follow the order of the fetches. One that cannot be written does not hold up the
  // others.
  Status Deliver(const std::vector<Tensor>& values) const;

  // "step 100  loss:0 0.25  accuracy:0 0.5", with any value of several lines below it.
  Status PrintStep(int64_t step, const std::vector<Tensor>& values) const;

 private:
  std::string TopText(const Tensor& scores) const;

  std::vector<Fetch> fetches_;
  int64_t top_ = 0;
  std::vector<std::string> labels_;
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_RESULTS_H_
