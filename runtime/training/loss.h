// Adds a loss between an output of a model and labels that are fed.
#ifndef GRAPHRUN_RUNTIME_TRAINING_LOSS_H_
#define GRAPHRUN_RUNTIME_TRAINING_LOSS_H_

#include "runtime/graph/builder.h"

namespace graphrun {

enum class LossKind {
  kCrossEntropy,        // The labels are the numbers of classes.
  kOneHotCrossEntropy,  // They are a probability for each class.
  kSquaredError,
};

// What a loss takes for labels.
struct LabelSpec {
  enum class Kind { kClass, kFraction, kValue };  // A fraction is from 0 to 1.

  Kind kind = Kind::kValue;
  PartialTensorShape shape;  // With the batch.
  int64_t classes = -1;      // The output's last size, if that is known. A single column has two.
};

struct AddedLoss {
  build::Value loss;      // The mean over all labels.
  build::Value labels;    // A placeholder.
  build::Value accuracy;  // The share of the labels that are met. None for the squared error.
  LabelSpec spec;
  bool output_is_logits = false;
};

// Whether a Softmax or a Sigmoid gives the tensor, which is then a prediction and not a loss.
bool IsProbability(build::Value output);

// Cross-entropy takes the logits behind a Softmax or a Sigmoid, and any other output as logits,
// unless it `is_probability`. For a Sigmoid or a single column it is binary, with a label from 0 to
// 1 for each element. Throws BuildError.
AddedLoss AddLoss(build::Value output, LossKind kind, bool is_probability = false);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_LOSS_H_
