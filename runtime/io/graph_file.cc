#include "runtime/io/graph_file.h"

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "graphrun/proto/meta_graph.pb.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/io/binary_message.h"
#include "runtime/io/file_system.h"
#include "runtime/io/mapped_file.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/model_text.h"
#include "runtime/io/plain_file.h"
#include "runtime/io/wire_format.h"

namespace graphrun {
namespace {

namespace protobuf = google::protobuf;

// Tensor contents of this size or more stay in the file.
constexpr size_t kLargeBytes = 2048;

// Merges `bytes` into `message`, except that each large occurrence of the field `number` goes to
// `take_large` instead, in its turn.
bool MergeExceptLarge(std::string_view bytes, int number, protobuf::MessageLite* message,
                      absl::FunctionRef<bool(std::string_view)> take_large) {
  const char* unmerged = bytes.data();
  while (!bytes.empty()) {
    const char* const field_start = bytes.data();
    const std::optional<WireField> field = TakeField(&bytes);
    if (!field) return false;
    if (field->number != number || !field->payload || field->payload->size() < kLargeBytes)
      continue;
    if (!MergeBinary({unmerged, field_start}, message) || !take_large(*field->payload))
      return false;
    unmerged = bytes.data();
  }
  return MergeBinary({unmerged, bytes.data()}, message);
}

std::string_view FormatName(GraphFile::Format format) {
  constexpr std::string_view kNames[] = {"GraphDef", "MetaGraph", "SavedModel"};
  return kNames[static_cast<int>(format)];
}

Status NotAGraphDef(GraphFile::Format format) {
  return errors::Unimplemented("this is a ", FormatName(format),
                               ", not a GraphDef; load it with LoadModel");
}

StatusOr<GraphFile> OnlyGraphDef(const StatusOr<std::vector<GraphFile>>& graphs) {
  TF_RETURN_IF_ERROR(graphs.status());
  const GraphFile& graph = graphs->front();
  if (graph.format() != GraphFile::Format::kGraphDef) return NotAGraphDef(graph.format());
  return graph;
}

}  // namespace

// A GraphDef or a MetaGraph is held as the only one of a SavedModel.
struct GraphFile::Contents {
  static StatusOr<std::vector<GraphFile>> Decode(std::shared_ptr<const MappedFile> file) {
    TF_ASSIGN_OR_RETURN(file, MakePlain(std::move(file)));
    const std::string_view bytes = file->bytes();
    if (bytes.empty()) return errors::InvalidArgument("the file is empty");
    TF_RETURN_IF_ERROR(CheckNotLfsPointer(bytes));
    auto contents = std::make_shared<Contents>();
    contents->file = std::move(file);
    if (LooksLikeSavedModel(bytes)) {
      contents->format = Format::kSavedModel;
    } else if (LooksLikeMetaGraph(bytes)) {
      contents->format = Format::kMetaGraph;
    }
    if (!contents->ParseBinary(bytes)) {
      TF_RETURN_IF_ERROR(ExplainBinaryFailure(bytes));
      TF_RETURN_IF_ERROR(contents->ParseText(bytes));
    }

    std::vector<GraphFile> graphs;
    for (const proto::MetaGraphDef& meta_graph : contents->model->meta_graphs()) {
      graphs.push_back({contents, contents->format == Format::kGraphDef ? nullptr : &meta_graph});
    }
    if (graphs.empty()) return errors::InvalidArgument("the SavedModel holds no graph");
    return graphs;
  }

  bool ParseBinary(std::string_view bytes) {
    if (format == Format::kSavedModel) {
      return MergeExceptLarge(
          bytes, proto::SavedModel::kMetaGraphsFieldNumber, model,
          [&](std::string_view meta) { return ParseMetaGraph(meta, model->add_meta_graphs()); });
    }
    proto::MetaGraphDef* meta_graph = model->add_meta_graphs();
    if (format == Format::kMetaGraph) return ParseMetaGraph(bytes, meta_graph);
    // Arbitrary bytes can pass for a message of unknown fields, so nodes are required.
    return ParseGraph(bytes, meta_graph->mutable_graph_def()) &&
           meta_graph->graph_def().node_size() > 0;
  }

  bool ParseMetaGraph(std::string_view bytes, proto::MetaGraphDef* meta_graph) {
    // An Any's type that is not UTF-8 would be logged.
    const protobuf::LogSilencer silence;
    return MergeExceptLarge(
        bytes, proto::MetaGraphDef::kGraphDefFieldNumber, meta_graph,
        [&](std::string_view graph) { return ParseGraph(graph, meta_graph->mutable_graph_def()); });
  }

  bool ParseGraph(std::string_view bytes, proto::GraphDef* graph) {
    return MergeExceptLarge(
        bytes, proto::GraphDef::kNodeFieldNumber, graph,
        [&](std::string_view node) { return ParseNode(node, graph->add_node()); });
  }

  bool ParseNode(std::string_view bytes, proto::NodeDef* node) {
    return MergeExceptLarge(
        bytes, proto::NodeDef::kAttrFieldNumber, node,
        [&](std::string_view attr) { return ParseAttr(attr, node->add_attr()); });
  }

  bool ParseAttr(std::string_view bytes, proto::AttrEntry* attr) {
    return MergeExceptLarge(
        bytes, proto::AttrEntry::kValueFieldNumber, attr,
        [&](std::string_view value) { return ParseValue(value, attr->mutable_value()); });
  }

  bool ParseValue(std::string_view bytes, proto::AttrValue* value) {
    return MergeExceptLarge(
        bytes, proto::AttrValue::kTensorFieldNumber, value,
        [&](std::string_view tensor) { return ParseTensor(tensor, value->mutable_tensor()); });
  }

  bool ParseTensor(std::string_view bytes, proto::TensorProto* tensor) {
    return MergeExceptLarge(bytes, proto::TensorProto::kTensorContentFieldNumber, tensor,
                            [&](std::string_view content) {
                              large_contents[tensor] = content;
                              return true;
                            });
  }

  Status ParseText(std::string_view text) {
    if (!LooksLikeText(text)) {
      if (format != Format::kGraphDef) {
        return errors::InvalidArgument("a damaged ", FormatName(format));
      }
      return errors::InvalidArgument(
          "not a GraphDef with nodes, a MetaGraph or a SavedModel, or a damaged or truncated one");
    }
    encoding = Encoding::kText;
    large_contents.clear();
    model->Clear();
    const std::optional<TextProtoError> error =
        format == Format::kSavedModel ? ParseModelText(text, model)
        : format == Format::kMetaGraph
            ? ParseModelText(text, model->add_meta_graphs())
            : ParseTextProto(text, model->add_meta_graphs()->mutable_graph_def());
    if (!error) return OkStatus();
    return errors::InvalidArgument("not a ", FormatName(format), " in text format: line ",
                                   error->line, ", column ", error->column, ": ", error->message);
  }

  StatusOr<Tensor> Load(const proto::TensorProto& tensor, const TensorShape& shape) const {
    const auto found = large_contents.find(&tensor);
    if (found == large_contents.end()) return TensorFromProto(tensor);
    const std::string_view content = found->second;
    // The file's pages count as the process's memory, so they go once they have been copied, or
    // once the last tensor that points to them does.
    const std::shared_ptr<const void> pages(
        content.data(), [file = file, content](const void* /*data*/) { file->Evict(content); });
    return TensorFromContent(static_cast<DataType>(tensor.dtype()), shape, content, pages);
  }

  std::shared_ptr<const MappedFile> file;
  Encoding encoding = Encoding::kBinary;
  Format format = Format::kGraphDef;
  protobuf::Arena arena;
  proto::SavedModel* model = protobuf::Arena::CreateMessage<proto::SavedModel>(&arena);
  absl::flat_hash_map<const proto::TensorProto*, std::string_view> large_contents;
};

StatusOr<GraphFile> GraphFile::Read(const std::string& path) try {
  StatusOr<GraphFile> result = NotAGraphDef(Format::kSavedModel);
  if (!IsFile(path + "/saved_model.pb") && !IsFile(path + "/saved_model.pbtxt")) {
    TF_ASSIGN_OR_RETURN(std::vector<GraphFile> graphs, ReadAll(path));
    result = OnlyGraphDef(std::move(graphs));
  }
  TF_RETURN_IF_ERROR(errors::WithContext(result.status(), "'", path, "'"));
  return result;
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<GraphFile> GraphFile::Parse(std::string contents) try {
  return OnlyGraphDef(Contents::Decode(std::make_shared<const MappedFile>(std::move(contents))));
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<GraphFile> GraphFile::ParseBinary(std::string contents) {
  auto parsed = std::make_shared<Contents>();
  parsed->file = std::make_shared<const MappedFile>(std::move(contents));
  const std::string_view bytes = parsed->file->bytes();
  if (LooksLikeSavedModel(bytes)) {
    return errors::InvalidArgument("this is a SavedModel, not a GraphDef");
  }
  if (LooksLikeMetaGraph(bytes)) {
    return errors::InvalidArgument("this is a MetaGraph, not a GraphDef");
  }
  if (!parsed->ParseGraph(bytes, parsed->model->add_meta_graphs()->mutable_graph_def())) {
    TF_RETURN_IF_ERROR(CheckNotLfsPointer(bytes));
    TF_RETURN_IF_ERROR(ExplainBinaryFailure(bytes));
    return errors::InvalidArgument("not a binary GraphDef, or a damaged or truncated one");
  }
  return GraphFile(std::move(parsed), nullptr);
}

StatusOr<std::vector<GraphFile>> GraphFile::ReadAll(const std::string& path) try {
  TF_ASSIGN_OR_RETURN(std::shared_ptr<const MappedFile> file, MappedFile::Open(path));
  StatusOr<std::vector<GraphFile>> graphs = Contents::Decode(std::move(file));
  TF_RETURN_IF_ERROR(errors::WithContext(graphs.status(), "'", path, "'"));
  return graphs;
} catch (...) {
  return errors::FromCurrentException();
}

GraphFile::Encoding GraphFile::encoding() const { return contents_->encoding; }

GraphFile::Format GraphFile::format() const { return contents_->format; }

const proto::GraphDef& GraphFile::def() const {
  return (meta_graph_ != nullptr ? *meta_graph_ : contents_->model->meta_graphs(0)).graph_def();
}

StatusOr<Constant> GraphFile::MakeConstant(const proto::TensorProto& tensor) const {
  const auto dtype = static_cast<DataType>(tensor.dtype());
  if (!DataTypeIsValid(dtype)) return errors::InvalidArgument("a tensor cannot hold ", dtype);
  TF_ASSIGN_OR_RETURN(const TensorShape shape, ShapeFromProto(tensor.tensor_shape()));
  return Constant(dtype, shape, Fingerprint::Unique(),
                  [contents = contents_, &tensor, shape] { return contents->Load(tensor, shape); });
}

void GraphFile::CopyMetaGraph(proto::MetaGraphDef* out) const {
  *out = *meta_graph_;
  for (int node = 0; node < def().node_size(); ++node) {
    const auto& attrs = def().node(node).attr();
    for (int i = 0; i < attrs.size(); ++i) {
      const auto found = contents_->large_contents.find(&attrs[i].value().tensor());
      if (found == contents_->large_contents.end()) continue;
      proto::AttrEntry* copy = out->mutable_graph_def()->mutable_node(node)->mutable_attr(i);
      copy->mutable_value()->mutable_tensor()->set_tensor_content(std::string(found->second));
    }
  }
}

}  // namespace graphrun
