// Turns what a user gave for an input, a file's name or a literal, into a tensor.
#ifndef GRAPHRUN_RUNTIME_IO_FEED_SOURCE_H_
#define GRAPHRUN_RUNTIME_IO_FEED_SOURCE_H_

#include <optional>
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
  int64_t examples = -1;  // How many the call's other feeds have, if that is known.
};

// `source` is the first of these that applies:
//   - a literal of the target's dtype (see tensor_literal.h);
//   - a .npy file;
//   - a .npz file, for its only array or the one that is named like the target;
//   - FILE.npz:NAME, for the array NAME;
//   - header:FILE or no-header:FILE, for CSV whose first row is a header, or is not;
//   - for a string target that is no scalar, a .csv, .tsv, .json or .jsonl file, for its elements;
//   - for a string target, any other file, or bytes:FILE. It makes one string, of the
//     target's rank;
//   - text with numbers (see text_feed.h).
// Otherwise files are recognised by content, and may be wrapped (see plain_file.h). Arrays pass
// through FitToTarget.
StatusOr<Tensor> ReadFeed(const std::string& source, const FeedTarget& target,
                          const WarningHandler& note = {});

// The path of the file that ReadFeed reads, if it reads one.
std::optional<std::string> FileOfFeed(const std::string& source, DataType dtype);

// Converts as ConvertTensor does. `note` hears of it, unless the tensor has the dtype that stands
// for the target's in a .npy file.
StatusOr<Tensor> FitToTarget(const Tensor& tensor, const FeedTarget& target,
                             const WarningHandler& note = {});

// All the arrays of a .npz file, with their names.
StatusOr<std::vector<std::pair<std::string, Tensor>>> ReadFeedArchive(const std::string& path);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_FEED_SOURCE_H_
