// The state of a session that outlives a run: variables, tables, random streams.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_STORE_H_
#define GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_STORE_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <typeindex>

namespace graphrun {

// Kernels keep state here rather than in themselves: a node has a kernel in every plan that reaches
// it, and plans come and go. Thread-safe, but each resource guards its own contents.
class ResourceStore {
 public:
  // The T of this name, which is constructed from `args` if it does not exist yet.
  template <typename T, typename... Args>
  std::shared_ptr<T> LookupOrCreate(const std::string& container, const std::string& name,
                                    Args&&... args) {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::shared_ptr<void>& resource = resources_[{typeid(T), container, name}];
    if (resource == nullptr) resource = std::make_shared<T>(std::forward<Args>(args)...);
    return std::static_pointer_cast<T>(resource);
  }

  // Null when there is none.
  template <typename T>
  std::shared_ptr<T> Lookup(const std::string& container, const std::string& name) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto found = resources_.find({typeid(T), container, name});
    return found == resources_.end() ? nullptr : std::static_pointer_cast<T>(found->second);
  }

 private:
  std::mutex mutex_;
  std::map<std::tuple<std::type_index, std::string, std::string>, std::shared_ptr<void>> resources_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_RESOURCE_STORE_H_
