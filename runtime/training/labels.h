// Brings the labels that a user has into the form that a loss takes.
#ifndef GRAPHRUN_RUNTIME_TRAINING_LABELS_H_
#define GRAPHRUN_RUNTIME_TRAINING_LABELS_H_

#include <string>
#include <vector>

#include "runtime/core/warning.h"
#include "runtime/training/loss.h"

namespace graphrun {

// `labels` have a row for each example, of numbers or of text. Text is the name of one of
// `classes`, or else a number. Without `classes`, the names that occur are the classes in sorted
// order, and `note` hears of that. A label that the loss cannot take is an error that names its
// row.
StatusOr<Tensor> FitLabels(Tensor labels, const LabelSpec& spec, DataType dtype,
                           std::vector<std::string> classes, const WarningHandler& note);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_LABELS_H_
