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

// Floating, quantised and 8-bit ones.
bool IsScoreType(DataType dtype);

// Whether `tensor` holds real numbers, more than one for each example.
bool HoldsScores(const Tensor& tensor);

// The size of the last axis that has several, leaving out a first axis of several, the batch.
int64_t ClassCount(const TensorShape& scores);

// The label of each class, which may be empty. Many models have a class 0 for "background" that
// their labels lack, or the other way round, so labels that are off by one are aligned at the end.
// `warn` hears of any difference in number.
std::vector<std::string> LabelsOfClasses(int64_t classes, const std::vector<std::string>& lines,
                                         const WarningHandler& warn = {});

// The classes with the `count` highest scores, of those that begin at element `start`. Ties are in
// the order of their classes.
std::vector<int64_t> LikeliestClasses(const Tensor& scores, int64_t start, int64_t count);

// Those of each example, as printable rows of class, score and label.
std::vector<std::vector<std::vector<std::string>>> TopClasses(const Tensor& scores, int64_t count,
                                                              const std::vector<std::string>& lines,
                                                              const WarningHandler& warn = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_TOP_CLASSES_H_
