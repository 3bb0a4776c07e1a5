// Finds what a summary says of the tensors that a signature names.
#ifndef GRAPHRUN_CLI_INPUT_INDEX_H_
#define GRAPHRUN_CLI_INPUT_INDEX_H_

#include "absl/container/flat_hash_map.h"
#include "runtime/inspect/model_summary.h"

namespace graphrun::cli {

// The summary must outlive it.
class InputIndex {
 public:
  explicit InputIndex(const GraphSummary& summary) {
    for (const InputInfo& input : summary.inputs) inputs_.try_emplace(input.tensor, &input);
  }

  // Null for a tensor that is not among its inputs.
  const InputInfo* Find(Output tensor) const {
    const auto found = inputs_.find(tensor);
    return found == inputs_.end() ? nullptr : found->second;
  }

 private:
  absl::flat_hash_map<Output, const InputInfo*> inputs_;
};

}  // namespace graphrun::cli

#endif  // GRAPHRUN_CLI_INPUT_INDEX_H_
