#include "runtime/model/save_model.h"

#include <algorithm>
#include <climits>
#include <set>

#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/core/exceptions.h"
#include "runtime/core/tensor_encoding.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/export.h"
#include "runtime/graph/tensor_named.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/binary_message.h"
#include "runtime/io/file_system.h"
#include "runtime/io/staged_folder.h"
#include "runtime/model/embed_state.h"
#include "runtime/model/file_versions.h"
#include "runtime/model/freeze.h"
#include "runtime/model/locate.h"
#include "runtime/model/meta_graph.h"
#include "runtime/model/save.h"
#include "runtime/model/savers.h"
#include "runtime/registry/variable.h"

namespace graphrun {
namespace {

StatusOr<std::string> SerializeModel(const google::protobuf::MessageLite& message) {
  if (message.ByteSizeLong() <= INT_MAX) return message.SerializeAsString();
  return errors::ResourceExhausted("the graph takes ", message.ByteSizeLong(),
                                   " bytes, but a file holds at most 2 GB");
}

Status ReplaceConstants(ConstantValues values, proto::GraphDef& graph) {
  for (proto::NodeDef& node : *graph.mutable_node()) {
    const auto found = values.find(node.name());
    if (found == values.end() || node.op() != "Const") continue;
    for (auto& attr : *node.mutable_attr()) {
      if (attr.key() != "value") continue;
      attr.mutable_value()->Clear();
      TF_RETURN_IF_ERROR(TensorToProto(found->second, attr.mutable_value()->mutable_tensor()));
    }
    values.erase(found);
  }
  if (values.empty()) return OkStatus();
  return errors::NotFound("the graph has no constant '", values.begin()->first, "'");
}

// A training signature has nodes among its outputs, and a frozen graph cannot be trained.
std::vector<Signature> SignaturesOfTensors(const Model& model) {
  std::vector<Signature> signatures = model.signatures;
  for (Signature& signature : signatures) {
    std::erase_if(signature.outputs, [&model](const Signature::Argument& output) {
      return TensorNamed(*model.graph, output.tensor).node == nullptr;
    });
  }
  std::erase_if(signatures, [](const Signature& signature) { return signature.outputs.empty(); });
  return signatures;
}

// Renames the arguments of `signatures` that the frozen graph names otherwise.
StatusOr<std::string> FreezeSignatures(const Model& model, const Session& session,
                                       const ConstantValues& constants,
                                       std::vector<Signature>& signatures) {
  const bool needs_inlining = std::ranges::any_of(constants, [&model](const auto& constant) {
    return model.graph->NodeNamed(constant.first) == nullptr;
  });
  const bool has_state = std::ranges::any_of(model.graph->nodes(), [](const Node* node) {
    return DeclaresVariable(*node->info()) || DeclaresTable(*node);
  });
  if (!needs_inlining && !has_state && model.init_targets.empty() && model.checkpoint.empty()) {
    return ExportGraph(*model.graph);
  }
  FreezeOptions options;
  std::vector<Signature::Argument*> inputs;
  for (Signature& signature : signatures) {
    for (const Signature::Argument& output : signature.outputs) {
      options.outputs.push_back(output.tensor);
    }
    for (Signature::Argument& input : signature.inputs) {
      TF_ASSIGN_OR_RETURN(const Output tensor, model.graph->FindTensor(input.tensor));
      // What one signature feeds, another may compute.
      if (signatures.size() > 1 && !tensor.node->op().starts_with("Placeholder")) continue;
      options.inputs.push_back(input.tensor);
      inputs.push_back(&input);
    }
  }
  TF_ASSIGN_OR_RETURN(FrozenModel frozen, Freeze(model, session, options));
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i]->tensor = frozen.inputs[i];
  return std::move(frozen.graph_def);
}

Status FreezeInto(const Model& model, const Session& session, const ConstantValues& constants,
                  std::vector<Signature>& signatures, proto::GraphDef& graph) {
  TF_ASSIGN_OR_RETURN(const std::string bytes,
                      FreezeSignatures(model, session, constants, signatures));
  if (!MergeBinary(bytes, &graph)) return errors::Internal("cannot read the frozen graph back");
  return ReplaceConstants(constants, graph);
}

// The oldest signatures have names only.
Signature WithDtypes(const Graph& graph, Signature signature) {
  for (auto* arguments : {&signature.inputs, &signature.outputs}) {
    for (Signature::Argument& argument : *arguments) {
      const Output tensor = TensorNamed(graph, argument.tensor);
      if (tensor.node == nullptr) continue;
      argument.tensor = tensor.name();
      if (argument.dtype == DT_INVALID) argument.dtype = BaseType(tensor.dtype());
    }
  }
  return signature;
}

void EncodeArgument(const Signature::Argument& argument, proto::SignatureDef::NamedTensor* out) {
  out->set_key(argument.key);
  out->mutable_value()->set_name(argument.tensor);
  out->mutable_value()->set_dtype(static_cast<proto::DataType>(argument.dtype));
  ShapeToProto(argument.shape, out->mutable_value()->mutable_tensor_shape());
}

Status EncodeSignature(const Signature& signature, proto::MetaGraphDef::NamedSignature* out) {
  out->set_key(signature.name);
  proto::SignatureDef& def = *out->mutable_value();
  def.set_method_name(signature.method.empty() ? "tensorflow/serving/predict" : signature.method);
  for (const Signature::Argument& input : signature.inputs) {
    EncodeArgument(input, def.add_inputs());
    if (!input.default_value) continue;
    proto::SignatureDef::NamedDefault& entry = *def.add_defaults();
    entry.set_key(input.key);
    TF_RETURN_IF_ERROR(TensorToProto(*input.default_value, entry.mutable_value()));
  }
  for (const Signature::Argument& output : signature.outputs) {
    EncodeArgument(output, def.add_outputs());
  }
  return OkStatus();
}

// The oldest graphs write an unknown shape as that of a scalar, which is what tf.saved_model.load
// would take it for.
void SpellOutUnknownShapes(const Graph& original, proto::GraphDef& graph) {
  for (proto::NodeDef& def : *graph.mutable_node()) {
    const Node* node = def.op() == "Placeholder" ? original.NodeNamed(def.name()) : nullptr;
    if (node == nullptr || !DeclaredShape(original, *node).unknown_rank()) continue;
    for (auto& attr : *def.mutable_attr()) {
      if (attr.key() == "shape") attr.mutable_value()->mutable_shape()->set_unknown_rank(true);
    }
  }
}

Status WriteGraphFile(const proto::SavedModel& saved, const std::string& folder) {
  TF_ASSIGN_OR_RETURN(const std::string bytes, SerializeModel(saved));
  return WriteFileAtomically(JoinPath(folder, "saved_model.pb"), {bytes});
}

Status WriteFrozenModel(const Model& model, const Session& session, const ConstantValues& constants,
                        const std::string& folder) {
  std::vector<Signature> signatures = SignaturesOfTensors(model);
  for (Signature& signature : signatures) signature = WithDtypes(*model.graph, signature);
  proto::SavedModel saved;
  saved.set_saved_model_schema_version(1);
  proto::MetaGraphDef& meta = *saved.add_meta_graphs();
  meta.mutable_meta_info_def()->add_tags("serve");
  TF_RETURN_IF_ERROR(FreezeInto(model, session, constants, signatures, *meta.mutable_graph_def()));
  SpellOutUnknownShapes(*model.graph, *meta.mutable_graph_def());
  for (const Signature& signature : signatures) {
    TF_RETURN_IF_ERROR(EncodeSignature(signature, meta.add_signature_def()));
  }
  return WriteGraphFile(saved, folder);
}

// Only the model's own graph gets the constants.
Status WriteWithConstants(const Model& model, const ConstantValues& constants,
                          const std::string& folder) {
  TF_ASSIGN_OR_RETURN(const std::vector<GraphFile> graphs, GraphFile::ReadAll(model.path));
  proto::SavedModel saved;
  saved.set_saved_model_schema_version(1);
  for (const GraphFile& graph : graphs) {
    proto::MetaGraphDef& meta = *saved.add_meta_graphs();
    TF_RETURN_IF_ERROR(graph.CopyMetaGraph(&meta));
    if (TagsOf(graph) != model.tags) continue;
    TF_RETURN_IF_ERROR(ReplaceConstants(constants, *meta.mutable_graph_def()));
  }
  return WriteGraphFile(saved, folder);
}

// What the old checkpoint holds besides is kept: the other graphs of the file may restore it.
Status AddOtherTensors(const Model& model, std::vector<SavedSlice>& slices) {
  if (model.checkpoint.empty()) {
    if (model.other_tags.empty() && (model.saver || model.object_variables.empty())) {
      return OkStatus();
    }
    return errors::FailedPrecondition("that takes the checkpoint which the model came with");
  }
  if (model.saver && model.other_tags.empty()) return OkStatus();
  TF_RETURN_IF_ERROR(CheckFilesAreUnchanged(model));
  TF_ASSIGN_OR_RETURN(const Checkpoint old, Checkpoint::Open(model.checkpoint));
  std::set<std::string> saved;
  for (const SavedSlice& slice : slices) saved.insert(slice.name);
  for (const auto& [name, entry] : old.entries) {
    if (saved.contains(name)) continue;
    for (const Checkpoint::Part& part : entry.parts) {
      TF_ASSIGN_OR_RETURN(Tensor value, part.load());
      slices.push_back({name, part.slice, std::move(value)});
    }
  }
  return OkStatus();
}

StatusOr<std::vector<SavedSlice>> VariablesOfSavedModel(const Model& model, Session& session) {
  std::vector<SavedSlice> slices;
  if ((model.saver && !model.saver->save_target.empty()) || !VariableNodes(*model.graph).empty()) {
    TF_ASSIGN_OR_RETURN(slices, CheckpointContents(model, session));
  }
  TF_RETURN_IF_ERROR(AddOtherTensors(model, slices));
  return slices;
}

// fingerprint.pb is left out, since it stands for the old weights.
Status CopySavedModel(const Model& model, Session& session, const ConstantValues& constants,
                      const std::string& folder) {
  const std::string source = FolderOf(model.path);
  for (const char* name : {"assets", "assets.extra", "keras_metadata.pb", kHubModuleFile}) {
    const std::string path = JoinPath(source, name);
    if (!IsFile(path) && !IsFolder(path)) continue;
    TF_RETURN_IF_ERROR(CopyPath(path, JoinPath(folder, name)));
  }
  const std::string name = NameOf(model.path);
  if (constants.empty() && (name == "saved_model.pb" || name == "saved_model.pbtxt")) {
    TF_RETURN_IF_ERROR(CopyPath(model.path, JoinPath(folder, name)));
  } else {
    TF_RETURN_IF_ERROR(WriteWithConstants(model, constants, folder));
  }
  TF_RETURN_IF_ERROR(CheckFilesCanBeCopied(model));
  TF_ASSIGN_OR_RETURN(const auto slices, VariablesOfSavedModel(model, session));
  if (slices.empty()) return OkStatus();
  return WriteCheckpoint(JoinPath(folder, "variables/variables"), slices, {.writable = {folder}});
}

// A stranger's model must not get the user's own files into the copy. A cache presents a model as
// links into the folder in which its graph really lies.
Status CheckLinksStayWithin(const Model& model) {
  const std::string folder = FolderOf(model.path);
  const std::string cache = FolderOf(WrittenPath(model.path));
  for (const std::string& file : FilesOfModel(model.path)) {
    if (!IsFile(file) || file.starts_with(JoinPath(folder, "variables/"))) continue;
    if (IsWithin(file, folder) || IsWithin(file, cache)) continue;
    return errors::PermissionDenied("'", file, "' is a link that leads out of the model's folder");
  }
  return OkStatus();
}

Status CheckSource(const Model& model) {
  if (model.kind != ModelKind::kSavedModel) {
    return SignaturesOfTensors(model).empty()
               ? errors::FailedPrecondition("the model has no output to make a signature of")
               : OkStatus();
  }
  TF_RETURN_IF_ERROR(CheckFilesCanBeCopied(model));
  if (!IsFile(model.path)) {
    return errors::FailedPrecondition("'", model.path, "' is no file that can be read again");
  }
  return CheckLinksStayWithin(model);
}

}  // namespace

Status SaveModel(const Model& model, Session& session, const std::string& folder,
                 const ConstantValues& constants) try {
  const auto fill = [&](const std::string& staged) {
    return model.kind == ModelKind::kSavedModel
               ? CopySavedModel(model, session, constants, staged)
               : WriteFrozenModel(model, session, constants, staged);
  };
  Status status = CheckSource(model);
  if (status.ok()) status = WriteFolderAtomically(folder, fill);
  return errors::WithContext(status, "cannot save the model as '", folder, "'");
} catch (...) {
  return errors::FromCurrentException();
}

Status CheckModelCanBeSaved(const Model& model, Session& session, const std::string& folder) try {
  Status status = CheckSource(model);
  if (status.ok()) status = CheckFolderIsWritable(folder);
  if (status.ok() && model.kind == ModelKind::kSavedModel) {
    status = VariablesOfSavedModel(model, session).status();
  }
  return errors::WithContext(status, "cannot save the model as '", folder, "'");
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<std::string> FrozenGraphDef(const Model& model, const Session& session,
                                     const ConstantValues& constants) try {
  std::vector<Signature> signatures = SignaturesOfTensors(model);
  proto::GraphDef graph;
  TF_RETURN_IF_ERROR(FreezeInto(model, session, constants, signatures, graph));
  return SerializeModel(graph);
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
