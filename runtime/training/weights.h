// Chooses what to train, and makes variables of the constants among that.
#ifndef GRAPHRUN_RUNTIME_TRAINING_WEIGHTS_H_
#define GRAPHRUN_RUNTIME_TRAINING_WEIGHTS_H_

#include <map>
#include <string>
#include <vector>

#include "runtime/graph/builder.h"
#include "runtime/model/model.h"

namespace graphrun {

// For the name of each node that declares a variable, whether its author meant it to be trained.
// Where the file does not say, all are but the statistics of batch normalisation.
using Trainability = std::map<std::string, bool>;
Trainability FindTrainability(const Model& model);

// Where the loss depends on one of `variables`, this marks the constants as not trainable.
// Otherwise the model is a frozen one, and it marks the constants that are weights as trainable.
Trainability WithConstantsAsFallback(const Graph& graph, Output loss, Trainability variables);

// Floating variables and constants on which `loss` depends, in the graph's order.
//
// Each choice is a node's name or a shell pattern. A pattern passes over what is not trainable, and
// over scalar constants. Without choices, the weights are the trainable ones of `variables`, which
// may have become constants since. Throws BuildError.
std::vector<const Node*> ChooseWeights(const Graph& graph, Output loss,
                                       const std::vector<std::string>& choices,
                                       Trainability variables);

// Turns the node into a ref variable of the same name. Returns what gives it its former value.
const Node* ThawConstant(build::Builder* builder, const Node& constant);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_WEIGHTS_H_
