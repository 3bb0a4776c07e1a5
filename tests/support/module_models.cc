#include "tests/support/module_models.h"

#include <filesystem>

#include "runtime/model/model.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {

std::string TokenizerModelOf(std::string_view name, std::string_view op) {
  const Model model =
      ValueOf(LoadModel(SourcePath(StrCat("testdata/modules/text/", name, "/graph.pb.gz"))));
  for (const Node* node : model.graph->nodes()) {
    if (!op.empty() && node->op() != op) continue;
    if (node->op() == "SentencepieceOp") return node->attrs().at("model").s();
    for (const Output input : node->inputs()) {
      if (input.dtype() != DT_UINT8) continue;
      return std::string(ValueOf(Session(model.graph).Run({}, {input.name()}))[0].tensor_data());
    }
  }
  ThrowLogicError(StrCat(name, " has no model"));
}

Tensor TensorOfBytes(std::string_view bytes) {
  return Tensor::FromValues<uint8>({std::ssize(bytes)},
                                   {reinterpret_cast<const uint8*>(bytes.data()), bytes.size()});
}

std::map<std::string, std::string> ForestFilesOf(std::string_view name) {
  std::map<std::string, std::string> by_path;
  std::string prefix;
  for (const auto& entry : std::filesystem::directory_iterator(
           SourcePath(StrCat("testdata/modules/forest/", name, "/model/assets")))) {
    const std::string path = entry.path();
    if (path.ends_with("done")) {
      prefix = path.substr(0, path.rfind("done"));
    } else {
      by_path[path] = ReadFile(path);
    }
  }
  std::map<std::string, std::string> files;
  for (const auto& [path, contents] : by_path) files[path.substr(prefix.size())] = contents;
  return files;
}

}  // namespace graphrun::test
