// The models within the cases of testdata/modules.
#ifndef GRAPHRUN_TESTS_SUPPORT_MODULE_MODELS_H_
#define GRAPHRUN_TESTS_SUPPORT_MODULE_MODELS_H_

#include <map>
#include <string>

#include "runtime/core/tensor.h"

namespace graphrun::test {

// The bytes of the model that a text case gives to `op`, or else to any op.
std::string TokenizerModelOf(std::string_view name, std::string_view op = "");

Tensor TensorOfBytes(std::string_view bytes);

// The files of a forest case, by their names without the prefix.
std::map<std::string, std::string> ForestFilesOf(std::string_view name);

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_MODULE_MODELS_H_
