// The elements of DT_RESOURCE and DT_VARIANT tensors.
#ifndef GRAPHRUN_RUNTIME_CORE_OPAQUE_TYPES_H_
#define GRAPHRUN_RUNTIME_CORE_OPAQUE_TYPES_H_

#include <any>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace graphrun {

// A piece of state, such as a variable or a table. Each kind guards its own contents.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

// Refers to a resource and keeps it alive, so following one takes no look-up.
class ResourceHandle {
 public:
  ResourceHandle() = default;
  ResourceHandle(std::string container, std::string name,
                 std::shared_ptr<Resource> resource = nullptr)
      : container_(std::move(container)), name_(std::move(name)), resource_(std::move(resource)) {}

  const std::string& container() const { return container_; }
  const std::string& name() const { return name_; }
  Resource* resource() const { return resource_.get(); }  // Null in a handle that came from a file.

 private:
  std::string container_;
  std::string name_;
  std::shared_ptr<Resource> resource_;
};

// Holds one value of any copyable type, or nothing.
class Variant {
 public:
  Variant() = default;
  template <typename T, std::enable_if_t<!std::is_same_v<T, Variant>, int> = 0>
  Variant(T value) : value_(std::move(value)) {}

  bool is_empty() const { return !value_.has_value(); }

  // The value, or null unless it is a T.
  template <typename T>
  T* get() {
    return std::any_cast<T>(&value_);
  }
  template <typename T>
  const T* get() const {
    return std::any_cast<T>(&value_);
  }

 private:
  std::any value_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_OPAQUE_TYPES_H_
