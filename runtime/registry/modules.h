// The plugins that come with graphrun. They lie beside its library, and are loaded when needed.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_MODULES_H_
#define GRAPHRUN_RUNTIME_REGISTRY_MODULES_H_

#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

// For a program that has the library's code in itself. `folder` is called when it is needed.
void SetFolderOfModules(std::string (*folder)());

// Of libgraphrun_NAME.so.
std::string PathOfModule(std::string_view name);

// Loads the module that has this op, if any does. FindOp calls it for an op that it lacks. Each
// module is tried once. Thread-safe.
Status LoadModuleWithOp(std::string_view op);

// "unknown op Foo", and why if its module cannot be loaded.
std::string DescribeUnknownOp(std::string_view op);

// Passes over those that cannot be loaded.
void LoadAllModules();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_MODULES_H_
