// Reads the files of a model of Yggdrasil Decision Forests. forest_model.proto has their format.
#ifndef GRAPHRUN_MODULES_FOREST_READ_FOREST_H_
#define GRAPHRUN_MODULES_FOREST_READ_FOREST_H_

#include <functional>
#include <string>

#include "modules/forest/forest.h"

namespace graphrun::forest {

// Gives the contents of a file such as "header.pb".
using FileReader = std::function<StatusOr<std::string>(const std::string& name)>;

// Boosted trees or a random forest. Whatever the files hold, the result is
// safe to run.
StatusOr<Forest> ReadForest(const FileReader& read);

}  // namespace graphrun::forest

#endif  // GRAPHRUN_MODULES_FOREST_READ_FOREST_H_
