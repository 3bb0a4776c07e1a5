// Turns what a user gave for an input, a file's name or a literal, into a tensor.
#ifndef GRAPHRUN_RUNTIME_IO_FEED_SOURCE_H_
#define GRAPHRUN_RUNTIME_IO_FEED_SOURCE_H_

#include <string>
#include <utility>
#include <vector>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"

namespace graphrun {

// The input that a value is wanted for.
struct FeedTarget {
  std::string name;             // "node:0"
  DataType dtype = DT_INVALID;  // Not a ref. With DT_INVALID the value keeps its own dtype.
  PartialTensorShape shape;
};

// `source` is the first of these that applies:
//   - a literal of the target's dtype (see tensor_literal.h);
//   - a .npy file;
//   - a .npz file, for its only array or the one that is named like the target;
//   - FILE.npz:NAME, for the array NAME;
//   - for a string target, any other file. Its bytes make one string, of the target's rank;
//   - text: a literal in brackets, or CSV with a row for each example (see csv.h).
// Files are recognised by content, and may be wrapped (see plain_file.h). Arrays pass through
// FitToTarget.
StatusOr<Tensor> ReadFeed(const std::string& source, const FeedTarget& target,
                          const WarningHandler& note = {});

// Converts as ConvertTensor does. `note` hears of it, unless the tensor has the dtype that stands
// for the target's in a .npy file.
StatusOr<Tensor> FitToTarget(const Tensor& tensor, const FeedTarget& target,
                             const WarningHandler& note = {});

// All the arrays of a .npz file, with their names.
StatusOr<std::vector<std::pair<std::string, Tensor>>> ReadFeedArchive(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_FEED_SOURCE_H_
