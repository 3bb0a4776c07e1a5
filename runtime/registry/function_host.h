// Runs functions that outlive the plan which named them, as those of a dataset do. Such a function
// holds nothing of a session, and runs in that of the kernel which needs its results.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_FUNCTION_HOST_H_
#define GRAPHRUN_RUNTIME_REGISTRY_FUNCTION_HOST_H_

#include <memory>

#include "runtime/registry/step_context.h"

namespace graphrun {

// A session has one. Thread-safe.
class FunctionHost {
 public:
  virtual ~FunctionHost() = default;

  // The same function with its `body`, so that it needs no library.
  virtual StatusOr<NameAttrList> Load(const NameAttrList& function) const = 0;

  // Takes the `arguments` and sets the `results` of a loaded function. Fails unless the arguments
  // have the body's types. Errors name the node at fault.
  virtual Status Call(const NameAttrList& function, absl::Span<Slot> arguments, RunState* run,
                      std::vector<Slot>* results) = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_FUNCTION_HOST_H_
