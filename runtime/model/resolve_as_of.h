// A MetaGraph or SavedModel names the release that wrote it, which the version of its graph only
// narrows down.
#ifndef GRAPHRUN_RUNTIME_MODEL_RESOLVE_AS_OF_H_
#define GRAPHRUN_RUNTIME_MODEL_RESOLVE_AS_OF_H_

#include <string>

#include "runtime/model/model.h"

namespace graphrun {

// That release, where `as_of` is "producer" and the model names a known one. Otherwise `as_of`.
std::string ResolveAsOf(const Model& model, const std::string& as_of);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_RESOLVE_AS_OF_H_
