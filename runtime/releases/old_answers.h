// The table of the answers that TensorFlow has changed. docs/compatibility.md says how each was
// found, and lists those that cannot be given.
#ifndef GRAPHRUN_RUNTIME_RELEASES_OLD_ANSWERS_H_
#define GRAPHRUN_RUNTIME_RELEASES_OLD_ANSWERS_H_

#include <string_view>
#include <vector>

#include "runtime/registry/node_info.h"
#include "runtime/releases/release.h"

namespace graphrun {

struct OldAnswer {
  std::vector<std::string_view> ops;

  // Whether it concerns a node. An attr may be missing, or of the wrong type.
  bool (*applies)(const AttrMap& attrs);

  Releases releases;

  // Follows the name of the op: "gave 0 for NaN".
  std::string_view description;

  // A node of the same name, inputs and outputs that gives it.
  StatusOr<NodeInfoPtr> (*build)(const NodeInfo& node);
};

// The rows that concern a node in any of `releases`. No two of them share a release.
std::vector<const OldAnswer*> OldAnswersOf(std::string_view op, const AttrMap& attrs,
                                           const Releases& releases);

// Whether any row names the op.
bool HasOldAnswers(std::string_view op);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_RELEASES_OLD_ANSWERS_H_
