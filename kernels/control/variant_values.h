// What the built-in ops keep in variants. Each part of a sparse tensor is a plain Tensor, which
// holds no variants or handles.
#ifndef GRAPHRUN_KERNELS_CONTROL_VARIANT_VALUES_H_
#define GRAPHRUN_KERNELS_CONTROL_VARIANT_VALUES_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/core/opaque_types.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {

// A value: an op that changes a list gives a new one. It takes memory for the elements that have
// been set, whatever its size. The others read as zeros.
struct TensorList {
  // Null for an element that has not been set.
  const Tensor* Find(int64_t index) const {
    const auto found = elements.find(index);
    return found == elements.end() ? nullptr : &found->second;
  }

  Status CheckHolds(DataType wanted) const;
  Status CheckIndex(int64_t index) const;

  // Checks the element, and grows the list to reach `index`.
  Status Set(int64_t index, Tensor element);

  DataType dtype = DT_INVALID;
  PartialTensorShape element_shape;
  int64_t size = 0;
  int64_t max_size = -1;  // Limits pushing. Negative for no limit.
  absl::flat_hash_map<int64_t, Tensor> elements;
  int nesting = 1;  // See NestingAround.
};

// Absent when it has no components.
struct OptionalTensors {
  std::vector<Tensor> components;
  int nesting = 1;
};

// Rows of `values`, grouped by each of `splits` in turn, from the last to the first.
struct RaggedTensor {
  std::vector<Dims> splits;
  Tensor values;
  int nesting = 1;
};

// The components of an extension type, or of any other value that a type spec describes.
struct CompositeTensor {
  int64_t spec_class = 0;
  OptionalTensors parts;
};

// A value, like a list. Keys and values may have any dtypes and shapes.
struct TensorMap {
  struct Entry {
    Tensor key;
    Tensor value;
  };

  // Bytes that are the same for keys of one dtype and shape whose elements have the same bytes.
  static StatusOr<std::string> BytesOf(const Tensor& key);

  Status Set(Tensor key, Tensor value);

  std::map<std::string, Entry> entries;
  int nesting = 1;
};

// The `nesting` of one of these that holds `tensor`: 1 more than the most that any of its elements
// has. Fails above the limit, since they are freed and added by recursion.
StatusOr<int> NestingAround(const Tensor& tensor);

// The number in a variant that holds a plain int, as TensorFlow's tests make them.
std::optional<int32> IntegerIn(const Variant& variant);

// "Variant<type: int value: 3>"
std::string DescribeVariant(const Variant& variant);

// The list in a variant. One that a file holds in its stored form is decoded into `scratch`.
StatusOr<const TensorList*> ListIn(const Variant& variant, TensorList* scratch);

// The same for input `index`, which must have one element.
StatusOr<const TensorList*> InputList(const OpKernelContext& context, int index,
                                      TensorList* scratch);

// The shape that an integer tensor spells, where a scalar -1 is an unknown rank.
StatusOr<PartialTensorShape> SpelledShape(const Tensor& sizes);

// Makes an output the element at `index`, which must fit the shape that `spelled_shape` spells. For
// one that has not been set, that shape, the list's and those of the other elements give the zeros
// theirs.
Status SetOutputToElement(OpKernelContext* context, int output, const TensorList& list,
                          int64_t index, const Tensor& spelled_shape);

// Makes output 0 a scalar that holds `value`.
template <typename T>
Status SetVariantOutput(OpKernelContext* context, T value) {
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, {}, &output));
  *output->data<Variant>() = std::move(value);
  return OkStatus();
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_CONTROL_VARIANT_VALUES_H_
