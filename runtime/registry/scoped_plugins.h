// Loads plugins for a while, so that two builds of one can take turns in a process.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_SCOPED_PLUGINS_H_
#define GRAPHRUN_RUNTIME_REGISTRY_SCOPED_PLUGINS_H_

#include <string>
#include <vector>

#include "runtime/core/status.h"

namespace graphrun {

struct PendingRegistrations;

// Their ops and kernels are registered, for all threads, as long as it lives. Their gradients never
// are, and their custom types stay. A plugin that LoadPlugin has loaded is left as it is.
class ScopedPlugins {
 public:
  ScopedPlugins() = default;
  ScopedPlugins(const ScopedPlugins&) = delete;
  ScopedPlugins& operator=(const ScopedPlugins&) = delete;
  ~ScopedPlugins();

  Status Load(const std::string& path);

 private:
  std::vector<const PendingRegistrations*> loaded_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_SCOPED_PLUGINS_H_
