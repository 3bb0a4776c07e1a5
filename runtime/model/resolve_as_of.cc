#include "runtime/model/resolve_as_of.h"

#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/releases/as_of.h"
#include "runtime/releases/release.h"

namespace graphrun {

std::string ResolveAsOf(const Model& model, const std::string& as_of) {
  if (as_of != kAsOfProducer || model.file.meta_graph() == nullptr) return as_of;
  const std::string& named = model.file.meta_graph()->meta_info_def().tensorflow_version();
  return ParseRelease(named).ok() ? named : as_of;
}

}  // namespace graphrun
