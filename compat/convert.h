// Writes a model again: in the other encoding, upgraded, or for an older runtime.
#ifndef GRAPHRUN_COMPAT_CONVERT_H_
#define GRAPHRUN_COMPAT_CONVERT_H_

#include <optional>
#include <string>

#include "compat/findings.h"
#include "compat/op_set.h"
#include "runtime/graph/import.h"
#include "runtime/io/graph_file.h"

namespace graphrun::compat {

struct ConvertOptions {
  // Absent to replace the input. For a SavedModel it is a new folder, which gets the other files
  // too, unless it is named like a graph file.
  std::optional<std::string> out;

  // By default it follows from the name of a file, and is otherwise that of the input.
  std::optional<GraphFile::Encoding> encoding;

  bool upgrade = false;
  std::optional<OpSet> target;  // The runtime that is to load the result.

  // Goes on, with a warning, where fields that graphrun does not know would be lost.
  bool drops_unknown = false;

  // Upgrading drops unknown attrs, with a warning, even where that may change results.
  bool ignores_unknown_attrs = IgnoresUnknownAttrsByDefault();
};

// `path` is what LoadModel takes. The findings are what changed and, as errors, what still stands
// in the way; the result is written in spite of those.
StatusOr<Findings> ConvertModel(const std::string& path, const ConvertOptions& options);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_CONVERT_H_
