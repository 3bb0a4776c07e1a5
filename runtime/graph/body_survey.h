// What can be said of a function's body, and of all that it runs, without running it.
#ifndef GRAPHRUN_RUNTIME_GRAPH_BODY_SURVEY_H_
#define GRAPHRUN_RUNTIME_GRAPH_BODY_SURVEY_H_

#include <memory>

#include "runtime/graph/call_graph.h"

namespace graphrun {

// The defaults are what is assumed where nothing is known.
struct BodyFacts {
  // All its functions load, have known ops only, and none leads back to itself.
  bool is_transparent = false;
  bool may_have_effects = true;
  bool has_gradients = false;
};

// By the scopes in which TensorFlow and graphrun put such nodes.
bool IsNamedAsGradient(const Node& node);

// Looks at each body once, however often it is called.
class BodySurvey {
 public:
  BodyFacts Of(const std::shared_ptr<const CallGraph>& body);

  // Of all functions of a call, If, Case or While. They must fit its arguments.
  BodyFacts Of(const Node& caller);

 private:
  absl::flat_hash_map<std::shared_ptr<const CallGraph>, BodyFacts> facts_;

  // A function can call itself with ever new attrs, so the search needs an end.
  int64_t nodes_left_ = 4'000'000;
  int levels_left_ = 64;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_GRAPH_BODY_SURVEY_H_
