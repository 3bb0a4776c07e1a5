// Says whether a model works here, or loads in another runtime.
#ifndef GRAPHRUN_COMPAT_CHECK_H_
#define GRAPHRUN_COMPAT_CHECK_H_

#include <optional>
#include <string>
#include <vector>

#include "compat/findings.h"
#include "compat/op_set.h"
#include "compat/trial.h"
#include "runtime/graph/import.h"
#include "runtime/io/graph_file.h"
#include "runtime/model/locate.h"

namespace graphrun::compat {

struct CheckOptions {
  // The ops of the other runtime, which follows TensorFlow's rules. Absent for this one.
  std::optional<OpSet> against;

  // Only the graphs of a SavedModel that have all these.
  std::vector<std::string> tags;

  // The faults that graphrun forgives count as errors.
  bool strict = false;

  // What is to be run here. Without fetches and targets it is the model's signatures or, where it
  // has none, the whole graph.
  std::vector<std::string> inputs;
  std::vector<std::string> fetches;
  std::vector<std::string> targets;

  bool ignores_unknown_attrs = IgnoresUnknownAttrsByDefault();  // As in ImportOptions.

  // Note the attrs that are omitted and take their defaults.
  bool notes_defaults = false;

  std::optional<std::string> checkpoint;  // As in LoadOptions.

  // Here, a model without errors is also restored and run.
  bool runs = true;
  TrialOptions trial;
};

// `path` is what LoadModel takes. The model works if no finding is an error or of the kind
// kUntried. The result itself is an error only where the file cannot be read, or the options name
// what is not in it.
StatusOr<Findings> CheckModel(const std::string& path, const CheckOptions& options);

// The same for one graph of the file at `location`.
Status CheckGraph(const GraphFile& file, const ModelLocation& location, const CheckOptions& options,
                  Findings& findings);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_CHECK_H_
