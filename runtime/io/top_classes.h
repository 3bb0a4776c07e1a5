// Shows a classifier's scores as its likeliest classes.
#ifndef GRAPHRUN_RUNTIME_IO_TOP_CLASSES_H_
#define GRAPHRUN_RUNTIME_IO_TOP_CLASSES_H_

#include <string>
#include <vector>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"

namespace graphrun {

// A line for each class. One that starts with "# " is a comment.
StatusOr<std::vector<std::string>> ReadLabels(const std::string& path);

// Whether `tensor` holds real numbers, more than one for each example.
bool HoldsScores(const Tensor& tensor);

// For each example, its `count` highest scores as rows of class, score and label, ties in the order
// of their classes. The classes are the last axis that has several.
//
// Many models have a class 0 for "background" that their labels lack, or the other way round, so
// labels that are off by one are aligned at the end. `warn` hears of any difference in number.
std::vector<std::vector<std::vector<std::string>>> TopClasses(const Tensor& scores, int64_t count,
                                                              const std::vector<std::string>& lines,
                                                              const WarningHandler& warn = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_TOP_CLASSES_H_
