// The elements of DT_RESOURCE and DT_VARIANT tensors.
#ifndef GRAPHRUN_RUNTIME_CORE_OPAQUE_TYPES_H_
#define GRAPHRUN_RUNTIME_CORE_OPAQUE_TYPES_H_

#include <any>
#include <string>
#include <type_traits>
#include <utility>

namespace graphrun {

// Names a piece of state that a session owns.
struct ResourceHandle {
  std::string container;
  std::string name;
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
