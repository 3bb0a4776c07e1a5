// The rewrite that makes a graph give the answers of an earlier release of TensorFlow.
#ifndef GRAPHRUN_RUNTIME_RELEASES_AS_OF_H_
#define GRAPHRUN_RUNTIME_RELEASES_AS_OF_H_

#include <memory>
#include <string_view>

#include "runtime/graph/graph.h"

namespace graphrun {

// Stands for the release that wrote a graph.
inline constexpr std::string_view kAsOfProducer = "producer";

// Fails unless the text names a release, or is kAsOfProducer.
Status CheckAsOf(std::string_view as_of);

// A copy in which each node of old_answers.h's table is replaced by one of the same name. So are
// those of its functions, when they are first needed. With an empty `as_of`, it is `graph` itself,
// which must otherwise outlive the copy.
//
// kAsOfProducer fails for a graph without a version, and for a node on which the releases of that
// version disagree.
StatusOr<std::shared_ptr<const Graph>> GraphAsOf(std::shared_ptr<const Graph> graph,
                                                 std::string_view as_of);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_RELEASES_AS_OF_H_
