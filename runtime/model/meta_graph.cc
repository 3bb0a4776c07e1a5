#include "runtime/model/meta_graph.h"

#include <algorithm>
#include <set>

#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/graph/dependencies.h"
#include "runtime/graph/names.h"
#include "runtime/io/file_system.h"
#include "runtime/registry/op_roles.h"

namespace graphrun {
namespace {

using Arguments = std::vector<Signature::Argument>;

// Empty if there is none.
const proto::CollectionDef& Collection(const proto::MetaGraphDef& meta, std::string_view key) {
  for (const auto& entry : meta.collection_def()) {
    if (entry.key() == key) return entry.value();
  }
  return proto::CollectionDef::default_instance();
}

template <typename Message>
StatusOr<std::vector<Message>> Unpack(const proto::MetaGraphDef& meta, std::string_view key) {
  std::vector<Message> messages;
  for (const google::protobuf::Any& any : Collection(meta, key).any_list().value()) {
    if (!messages.emplace_back().ParseFromString(any.value())) {
      return errors::InvalidArgument("an item of the collection '", key, "' is malformed");
    }
  }
  return messages;
}

std::string NodeOf(std::string_view tensor) { return std::string(ParseTensorName(tensor).node); }

// The nodes that a signature of this name has as outputs, or else those of the first of the
// collections that has any.
std::vector<std::string> MarkedNodes(const proto::MetaGraphDef& meta, std::string_view signature,
                                     std::initializer_list<std::string_view> collections) {
  std::vector<std::string> nodes;
  for (const auto& entry : meta.signature_def()) {
    if (entry.key() != signature) continue;
    for (const auto& output : entry.value().outputs())
      nodes.push_back(NodeOf(output.value().name()));
  }
  for (const std::string_view key : collections) {
    if (!nodes.empty()) break;
    for (const auto& name : Collection(meta, key).node_list().value())
      nodes.push_back(NodeOf(name));
  }
  return nodes;
}

void AddArgument(const std::string& key, const proto::TensorInfo& info, Arguments& arguments) {
  const auto dtype = BaseType(static_cast<DataType>(info.dtype()));
  if (info.has_coo_sparse()) {
    const proto::TensorInfo::CooSparse& sparse = info.coo_sparse();
    arguments.push_back({key + "/indices", sparse.indices_tensor_name(), DT_INT64, {-1, -1}});
    arguments.push_back({key + "/values", sparse.values_tensor_name(), dtype, {-1}});
    arguments.push_back({key + "/dense_shape", sparse.dense_shape_tensor_name(), DT_INT64, {-1}});
  } else if (info.has_composite_tensor()) {
    for (int i = 0; i < info.composite_tensor().components_size(); ++i) {
      AddArgument(StrCat(key, "/", i), info.composite_tensor().components(i), arguments);
    }
  } else {
    // The oldest signatures have names only.
    PartialTensorShape shape;
    if (info.has_tensor_shape()) shape = PartialShapeFromProto(info.tensor_shape()).value_or(shape);
    arguments.push_back({key, info.name(), dtype, shape});
  }
}

StatusOr<Signature> ReadSignature(const std::string& name, const proto::SignatureDef& def) {
  Signature signature{.name = name, .method = def.method_name()};
  for (const auto& input : def.inputs()) AddArgument(input.key(), input.value(), signature.inputs);
  for (const auto& output : def.outputs()) {
    AddArgument(output.key(), output.value(), signature.outputs);
  }
  for (const auto& entry : def.defaults()) {
    const auto input = std::ranges::find(signature.inputs, entry.key(), &Signature::Argument::key);
    if (input == signature.inputs.end()) continue;
    TF_ASSIGN_OR_RETURN(input->default_value, TensorFromProto(entry.value()));
  }
  return signature;
}

// A generic signature is a list of tensors, with nothing to say which are inputs. The convention is
// a pair of them, named "inputs" and "outputs".
void AddBundleSignature(const std::string& name, const proto::Signatures::Signature& def,
                        Signature& generic, std::vector<Signature>& signatures) {
  const auto bind = [](const std::string& key, const proto::TensorBinding& binding,
                       Arguments& arguments) {
    if (!binding.tensor_name().empty()) arguments.push_back({key, binding.tensor_name()});
  };
  if (def.has_regression_signature()) {
    Signature& added = signatures.emplace_back(Signature{name, "tensorflow/serving/regress"});
    bind("inputs", def.regression_signature().input(), added.inputs);
    bind("outputs", def.regression_signature().output(), added.outputs);
  } else if (def.has_classification_signature()) {
    Signature& added = signatures.emplace_back(Signature{name, "tensorflow/serving/classify"});
    bind("inputs", def.classification_signature().input(), added.inputs);
    bind("classes", def.classification_signature().classes(), added.outputs);
    bind("scores", def.classification_signature().scores(), added.outputs);
  } else if (name == "inputs" || name == "outputs") {
    for (const auto& entry : def.generic_signature().map()) {
      bind(entry.key(), entry.value(), name == "inputs" ? generic.inputs : generic.outputs);
    }
  }
}

Status ReadSessionBundle(const proto::MetaGraphDef& meta, Model& model) {
  TF_ASSIGN_OR_RETURN(const auto sets, Unpack<proto::Signatures>(meta, "serving_signatures"));
  TF_ASSIGN_OR_RETURN(const auto assets, Unpack<proto::AssetFile>(meta, "serving_assets"));
  model.init_targets = MarkedNodes(meta, "__saved_model_init_op", {"serving_init_op"});
  if (sets.empty() && assets.empty() && model.init_targets.empty()) return OkStatus();

  model.kind = ModelKind::kSessionBundle;
  for (const proto::AssetFile& asset : assets) {
    model.assets.push_back({asset.tensor_binding().tensor_name(), asset.filename()});
  }
  for (const proto::Signatures& set : sets) {
    Signature generic{.method = "tensorflow/serving/predict"};
    AddBundleSignature(std::string(kDefaultSignature), set.default_signature(), generic,
                       model.signatures);
    generic.name = model.signatures.empty() ? kDefaultSignature : "predict";
    for (const auto& entry : set.named_signatures()) {
      AddBundleSignature(entry.key(), entry.value(), generic, model.signatures);
    }
    if (!generic.outputs.empty()) model.signatures.push_back(generic);
  }
  return OkStatus();
}

Status ReadSavedModel(const proto::MetaGraphDef& meta, Model& model) {
  model.kind = ModelKind::kSavedModel;
  model.init_targets =
      MarkedNodes(meta, "__saved_model_init_op", {"saved_model_main_op", "legacy_init_op"});
  std::vector<proto::AssetFileDef> assets(meta.asset_file_def().begin(),
                                          meta.asset_file_def().end());
  if (assets.empty()) {
    TF_ASSIGN_OR_RETURN(assets, Unpack<proto::AssetFileDef>(meta, "saved_model_assets"));
  }
  for (const proto::AssetFileDef& asset : assets) {
    model.assets.push_back({asset.tensor_info().name(), asset.filename()});
  }
  return OkStatus();
}

// What tf.tables_initializer would run, but for the input pipelines that people add to it and the
// tables that need a feed.
std::vector<std::string> TableInitializers(const Model& model) {
  std::vector<std::string> names = NodesOfCollection(model.file, "table_initializer");
  if (names.empty()) return names;
  std::vector<bool> needs_feed(model.graph->num_nodes());
  for (const Node* node : model.graph->nodes()) {
    needs_feed[node->id()] = IsPlaceholder(*node);
    for (int i = 0; i < node->num_sources(); ++i) {
      if (needs_feed[node->source(i)->id()]) needs_feed[node->id()] = true;
    }
  }
  std::erase_if(names, [&](const std::string& name) {
    const Node* node = model.graph->NodeNamed(name);
    return node == nullptr || needs_feed[node->id()] || node->num_inputs() == 0 ||
           node->input(0).node->trait<trait::DeclaresTable>() == nullptr;
  });
  return names;
}

}  // namespace

std::vector<std::string> NodesOfCollection(const GraphFile& file, std::string_view key) {
  std::vector<std::string> nodes;
  if (file.meta_graph() == nullptr) return nodes;
  for (const std::string& name : Collection(*file.meta_graph(), key).node_list().value()) {
    nodes.push_back(NodeOf(name));
  }
  return nodes;
}

std::vector<std::string> SortedTags(std::vector<std::string> tags) {
  std::ranges::sort(tags);
  tags.erase(std::unique(tags.begin(), tags.end()), tags.end());
  return tags;
}

std::vector<std::string> TagsOf(const GraphFile& file) {
  if (file.meta_graph() == nullptr) return {};
  const auto& tags = file.meta_graph()->meta_info_def().tags();
  return SortedTags({tags.begin(), tags.end()});
}

Status ReadMetaGraph(Model& model) {
  if (model.file.meta_graph() == nullptr) return OkStatus();
  const proto::MetaGraphDef& meta = *model.file.meta_graph();
  model.kind = ModelKind::kMetaGraph;
  TF_RETURN_IF_ERROR(model.file.format() == GraphFile::Format::kSavedModel
                         ? ReadSavedModel(meta, model)
                         : ReadSessionBundle(meta, model));

  std::set<std::string> fed;
  std::erase_if(model.assets, [&](const Asset& asset) { return !fed.insert(asset.tensor).second; });
  for (Asset& asset : model.assets) {
    asset.path = JoinPath(FolderOf(model.path), "assets/" + asset.path);
  }
  if (model.init_targets.empty()) {
    model.init_targets = TableInitializers(model);
    model.has_optional_init = true;
  }
  model.train_targets =
      MarkedNodes(meta, "__saved_model_train_op", {"saved_model_train_op", "train_op"});

  // Graphs that were frozen or pruned keep the description of a saver that is gone.
  const proto::SaverDef& saver = meta.saver_def();
  if (model.graph->NodeNamed(NodeOf(saver.restore_op_name())) != nullptr) {
    model.saver = {saver.filename_tensor_name(), NodeOf(saver.restore_op_name()),
                   NodeOf(saver.save_tensor_name())};
  }

  for (const auto& entry : meta.signature_def()) {
    if (entry.key().starts_with("__saved_model_")) continue;
    TF_ASSIGN_OR_RETURN(model.signatures.emplace_back(), ReadSignature(entry.key(), entry.value()));
  }
  std::ranges::stable_sort(model.signatures, {}, &Signature::name);
  for (Signature& signature : model.signatures) {
    std::ranges::stable_sort(signature.inputs, {}, &Signature::Argument::key);
    std::ranges::stable_sort(signature.outputs, {}, &Signature::Argument::key);
  }
  return OkStatus();
}

StatusOr<std::map<std::string, Partition>> DeclaredPartitions(const GraphFile& file) {
  std::map<std::string, Partition> partitions;
  if (file.meta_graph() == nullptr) return partitions;
  for (const std::string& item : Collection(*file.meta_graph(), "variables").bytes_list().value()) {
    proto::VariableDef variable;
    if (!variable.ParseFromString(item) || !variable.has_save_slice_info_def()) continue;
    const proto::VariableDef::SaveSliceInfoDef& info = variable.save_slice_info_def();
    const auto dims = [](const auto& list) { return Dims(list.begin(), list.end()); };
    TF_ASSIGN_OR_RETURN(const TensorSlice slice,
                        TensorSlice::Make(TensorShape(dims(info.full_shape())),
                                          dims(info.var_offset()), dims(info.var_shape())));
    partitions.try_emplace(NodeOf(variable.variable_name()), Partition{info.full_name(), slice});
  }
  return partitions;
}

}  // namespace graphrun
