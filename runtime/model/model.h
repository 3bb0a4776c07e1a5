// Loads a model of any kind, and makes sessions that are ready to run it. docs/models.md has the
// rules.
//
//   TF_ASSIGN_OR_RETURN(const Model model, LoadModel("exported"));
//   TF_ASSIGN_OR_RETURN(Session session, CreateSession(model));
#ifndef GRAPHRUN_RUNTIME_MODEL_MODEL_H_
#define GRAPHRUN_RUNTIME_MODEL_MODEL_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/executor/session.h"
#include "runtime/graph/import.h"

namespace graphrun {

enum class ModelKind { kGraphDef, kMetaGraph, kSavedModel, kSessionBundle };

// "GraphDef", "MetaGraph", "SavedModel" or "SessionBundle".
std::string_view ModelKindName(ModelKind kind);

// One way in which the model's author meant it to be called.
struct Signature {
  // A sparse or ragged argument is one of these for each of its tensors, with keys such as
  // "ids/values" and "ids/0".
  struct Argument {
    std::string key;
    std::string tensor;  // Its name in the graph.
    DataType dtype = DT_INVALID;
    PartialTensorShape shape;
    std::optional<Tensor> default_value;
  };

  std::string name;
  std::string method;            // Such as "tensorflow/serving/predict". May be empty.
  std::vector<Argument> inputs;  // Both are sorted by key, unless it is a function.
  std::vector<Argument> outputs;

  // It stands for a saved Python function, and has the order of that. It was traced for these
  // values of the parameters that are no tensors, such as "training=False".
  bool is_function = false;
  std::vector<std::string> fixed_arguments;
};

// A file that comes with the model, such as a vocabulary.
struct Asset {
  std::string tensor;  // It is fed the path while the model is restored and initialised.
  std::string path;
};

// The part of a graph that restores and saves its state.
struct Saver {
  std::string filename_tensor;
  std::string restore_target;
  std::string save_target;  // May be empty.
};

// Copies share the graph. Names are as the file gives them, and are looked up when they are used.
struct Model {
  // The signature of this name; NOT_FOUND lists those that there are.
  StatusOr<const Signature*> FindSignature(std::string_view name) const;

  // "serving_default", "default" or "__call__", or else the only signature, or else null.
  const Signature* DefaultSignature() const;

  ModelKind kind = ModelKind::kGraphDef;
  std::string path;  // Of the file that holds the graph.
  GraphFile file;
  std::shared_ptr<const Graph> graph;

  std::vector<std::string> tags;                     // Sorted.
  std::vector<std::vector<std::string>> other_tags;  // Those of the file's other graphs.
  std::vector<Signature> signatures;                 // Sorted by name.
  std::vector<Asset> assets;
  std::optional<Saver> saver;

  // The prefix of the checkpoint to restore; empty if there is none.
  std::string checkpoint;

  std::vector<std::string> init_targets;   // CreateSession runs these.
  std::vector<std::string> train_targets;  // What the author marked as a training step.

  // The file names no init op, and `init_targets` fill its tables. A failure is only a warning.
  bool has_optional_init = false;

  // The variables among the Python objects of TensorFlow 2, by their position in the object graph.
  struct ObjectVariable {
    std::string node;
    std::string missed_key;  // Its key in the checkpoint if `saver` misses it, or else empty.
  };
  std::map<int, ObjectVariable> object_variables;

  // Tells how the checkpoint and the assets were when the model was loaded, by the path of a file.
  std::map<std::string, std::string> file_versions;
};

struct LoadOptions {
  // Chooses among the graphs of a SavedModel. The default is its only one, or the one for serving.
  std::optional<std::vector<std::string>> tags;

  // Replaces the model's own checkpoint: a prefix, any of its files, or its folder.
  std::optional<std::string> checkpoint;

  ImportOptions import;
};

// `path` is a model file, which is recognised by its content, or a folder that holds one, or a
// checkpoint that has a graph beside it. This reads no variables, and needs none of the ops.
StatusOr<Model> LoadModel(const std::string& path, const LoadOptions& options = {});

// A model that has the signature `name`. Unless it is one already, or is empty, that is a saved
// function such as "embed" or "encoder.embed", and the graph gains a call of it.
StatusOr<Model> WithSignature(Model model, std::string_view name);

// A session with the model's checkpoint restored and its init targets run. Besides what
// `options.files` allows, the graph may read the model's folder and its checkpoint. It is
// DATA_LOSS that the checkpoint or an asset has changed since the model was loaded.
StatusOr<Session> CreateSession(const Model& model, SessionOptions options = {},
                                const RunOptions& run_options = {},
                                const WarningHandler& warn = {});

// Writes the session's state as a V2 checkpoint, under the keys that the model restores. If it
// fails or is killed, any old checkpoint stays whole. No other run may change variables meanwhile.
Status SaveCheckpoint(const Model& model, Session& session, const std::string& prefix,
                      const RunOptions& run_options = {});

// Finds what would make SaveCheckpoint fail, before the work that would be lost to it.
Status CheckSavable(const Model& model, Session& session, const std::string& prefix);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_MODEL_MODEL_H_
