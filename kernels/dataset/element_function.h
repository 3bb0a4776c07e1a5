// A function that a dataset runs on its elements, with the inputs that it has captured.
#ifndef GRAPHRUN_KERNELS_DATASET_ELEMENT_FUNCTION_H_
#define GRAPHRUN_KERNELS_DATASET_ELEMENT_FUNCTION_H_

#include "kernels/dataset/dataset.h"

namespace graphrun::datasets {

// Not thread-safe: each iterator has a copy, which is cheap.
class ElementFunction {
 public:
  // `function` is loaded, and `captured` is not lent.
  ElementFunction(std::shared_ptr<const NameAttrList> function, Element captured);

  DataTypeVector result_types() const;
  Status ExpectResults(DataTypeSlice types) const;

  // Replaces the arguments in `values` with the results.
  Status Call(Pull& pull, Element* values);

  // The same, with the arguments `state` before them.
  Status Call(Pull& pull, Element state, Element* values);

  // For a function whose one result is a bool or an int64, which must be a scalar.
  template <typename T>
  StatusOr<T> CallForScalar(Pull& pull, const Element& arguments);

  // For a function whose one result is a variant: starts the dataset in that, which must have the
  // types of `spec`.
  StatusOr<Cursor> CallForCursor(Pull& pull, Element* arguments, const ElementSpec& spec);

 private:
  std::shared_ptr<const NameAttrList> function_;
  std::shared_ptr<const Element> captured_;

  // These are empty between calls, and spare each its allocations.
  std::vector<Slot> arguments_;
  std::vector<Slot> results_;
  Element values_;
};

}  // namespace graphrun::datasets

#endif  // GRAPHRUN_KERNELS_DATASET_ELEMENT_FUNCTION_H_
