// The notes on ops whose results changed between TensorFlow's releases.
#ifndef GRAPHRUN_COMPAT_CHANGED_ANSWERS_H_
#define GRAPHRUN_COMPAT_CHANGED_ANSWERS_H_

#include <string>
#include <vector>

#include "graphrun/proto/graph.pb.h"

namespace graphrun::compat {

// What else `node` gave in the releases that may have written a graph of this producer.
std::vector<std::string> ChangedAnswers(const proto::NodeDef& node, int producer);

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_CHANGED_ANSWERS_H_
