// Finds objects and their functions in the object graph of a TensorFlow 2 SavedModel.
#ifndef GRAPHRUN_RUNTIME_MODEL_OBJECT_GRAPH_H_
#define GRAPHRUN_RUNTIME_MODEL_OBJECT_GRAPH_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/model/function_trace.h"

namespace graphrun {

// Between a function's name and the number of one of its traces.
inline constexpr std::string_view kTraceMark = ".trace_";

// It points into its model. Any other kind of model has no objects.
class ObjectGraph {
 public:
  explicit ObjectGraph(const Model& model);

  int size() const { return objects_.nodes_size(); }

  // An empty object stands for one that is not there.
  const proto::SavedObject& Object(int id) const;

  // By the names of attributes, with dots between them. Those may hold dots themselves.
  const proto::SavedObject& Find(const proto::SavedObject& start, std::string_view path) const;

  // None unless the object is a function.
  std::vector<FunctionTrace> TracesOf(const proto::SavedObject& object) const;

  // `name` is the path of a function, for its usual trace, or ends in kTraceMark and a number.
  std::optional<FunctionTrace> FindTrace(std::string_view name) const;

  // The position of the one that suits inference.
  static size_t UsualTrace(const std::vector<FunctionTrace>& traces);

  StatusOr<const OpDef*> DefOf(const FunctionTrace& trace) const;
  StatusOr<Signature> Describe(const std::string& name, const FunctionTrace& trace) const;

 private:
  const FunctionLibrary* library_;
  const proto::SavedObjectGraph& objects_;
  absl::flat_hash_map<std::string_view, const proto::SavedObjectGraph::ConcreteFunction*> saved_;
};

// Empty unless the object is an asset that the model has.
std::string PathOfAsset(const Model& model, const proto::SavedObject& object);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_OBJECT_GRAPH_H_
