// Makes up a signature for a model that has none, so that it can be written as a SavedModel.
#ifndef GRAPHRUN_RUNTIME_TRAINING_SERVING_SIGNATURE_H_
#define GRAPHRUN_RUNTIME_TRAINING_SERVING_SIGNATURE_H_

#include <string>
#include <vector>

#include "runtime/model/model.h"

namespace graphrun {

// "serving_default", with the names of nodes for keys. It gives `outputs`, or without any the
// likeliest output, and also the other likely ones that need no further input. Of the tensors that
// have been `fed`, those that it needs are inputs. A training switch has inference as its default.
StatusOr<Signature> GuessServingSignature(const Model& model,
                                          const std::vector<std::string>& outputs,
                                          const std::vector<std::string>& fed = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_SERVING_SIGNATURE_H_
