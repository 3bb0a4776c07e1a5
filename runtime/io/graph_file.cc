#include "runtime/io/graph_file.h"

#include <climits>

#include "runtime/core/exceptions.h"
#include "runtime/core/protobuf_releases.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/io/binary_message.h"
#include "runtime/io/binary_model_parser.h"
#include "runtime/io/file_system.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/model_text.h"
#include "runtime/io/plain_file.h"
#include "runtime/io/tensor_content.h"

namespace graphrun {
namespace {

// A smaller file is read whole, which takes a millisecond and makes its model independent of it.
constexpr size_t kLargeFileBytes = size_t{4} << 20;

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
  explicit Contents(std::shared_ptr<const InputFile> source) : file(std::move(source)) {}

  static StatusOr<std::vector<GraphFile>> Decode(const std::shared_ptr<const InputFile>& file) {
    if (file->size() >= kLargeFileBytes) {
      const auto contents = std::make_shared<Contents>(file);
      WireReader reader(*file);
      if (LooksLikeSavedModel(reader)) {
        contents->format = Format::kSavedModel;
      } else if (LooksLikeMetaGraph(reader)) {
        contents->format = Format::kMetaGraph;
      }
      if (contents->ParseBinary(reader)) return GraphsOf(contents);
      TF_RETURN_IF_ERROR(reader.status());
    }
    if (file->size() > INT_MAX) {
      TF_ASSIGN_OR_RETURN(const std::string head, file->ReadHead(kLargeFileBytes));
      TF_RETURN_IF_ERROR(ExplainBinaryFailure(head));
      return errors::InvalidArgument("it has more than 2 GB, and is not a sound binary graph");
    }
    TF_ASSIGN_OR_RETURN(std::string bytes, file->Read({0, file->size()}));
    return Decode(std::move(bytes));
  }

  static StatusOr<std::vector<GraphFile>> Decode(std::string wrapped) {
    TF_ASSIGN_OR_RETURN(std::string plain, MakePlain(std::move(wrapped)));
    const auto contents = std::make_shared<Contents>(std::make_shared<InputFile>(std::move(plain)));
    const std::string_view bytes = *contents->file->contents();
    if (bytes.empty()) return errors::InvalidArgument("the file is empty");
    TF_RETURN_IF_ERROR(CheckNotLfsPointer(bytes));
    if (LooksLikeSavedModel(bytes)) {
      contents->format = Format::kSavedModel;
    } else if (LooksLikeMetaGraph(bytes)) {
      contents->format = Format::kMetaGraph;
    }
    WireReader reader(bytes);
    if (!contents->ParseBinary(reader)) {
      TF_RETURN_IF_ERROR(ExplainBinaryFailure(bytes));
      TF_RETURN_IF_ERROR(contents->ParseText(bytes));
    }
    return GraphsOf(contents);
  }

  static StatusOr<std::vector<GraphFile>> GraphsOf(const std::shared_ptr<Contents>& contents) {
    std::vector<GraphFile> graphs;
    for (const proto::MetaGraphDef& meta_graph : contents->model->meta_graphs()) {
      graphs.push_back({contents, contents->format == Format::kGraphDef ? nullptr : &meta_graph});
    }
    if (graphs.empty()) return errors::InvalidArgument("the SavedModel holds no graph");
    return graphs;
  }

  bool ParseBinary(WireReader& reader) {
    BinaryModelParser parser(&reader, &*nodes, &large_contents);
    if (format == Format::kSavedModel) return parser.Parse(reader.whole(), model);
    proto::MetaGraphDef* meta_graph = model->add_meta_graphs();
    if (format == Format::kMetaGraph) return parser.Parse(reader.whole(), meta_graph);
    // Arbitrary bytes can pass for a message of unknown fields, so nodes are required.
    return parser.Parse(reader.whole(), meta_graph->mutable_graph_def()) &&
           !nodes->Of(meta_graph->graph_def()).empty();
  }

  Status ParseText(std::string_view text) {
    if (!LooksLikeText(text)) {
      if (format != Format::kGraphDef) {
        return errors::InvalidArgument("a damaged ", FormatName(format));
      }
      return errors::InvalidArgument(
          "not a GraphDef with nodes, a MetaGraph or a SavedModel, or a damaged or truncated one; ",
          kTextEncodings);
    }
    encoding = Encoding::kText;
    large_contents.clear();
    model->Clear();
    nodes.emplace(&arena);
    const std::optional<TextProtoError> error =
        format == Format::kSavedModel ? ParseModelText(text, model)
        : format == Format::kMetaGraph
            ? ParseModelText(text, model->add_meta_graphs())
            : ParseTextProto(text, model->add_meta_graphs()->mutable_graph_def());
    if (error) {
      return errors::InvalidArgument("not a ", FormatName(format), " in text format: line ",
                                     error->line, ", column ", error->column, ": ", error->message);
    }
    for (proto::MetaGraphDef& meta_graph : *model->mutable_meta_graphs()) {
      if (meta_graph.has_graph_def()) nodes->TakeFrom(meta_graph.mutable_graph_def());
    }
    return OkStatus();
  }

  StatusOr<Tensor> Load(const proto::TensorProto& tensor, const TensorShape& shape) const {
    const auto found = large_contents.find(&tensor);
    if (found == large_contents.end()) return TensorFromProto(tensor);
    TF_ASSIGN_OR_RETURN(const TensorContent content, ReadTensorContent(file, found->second));
    return TensorFromContent(static_cast<DataType>(tensor.dtype()), shape, content.bytes,
                             content.owner);
  }

  std::shared_ptr<const InputFile> file;
  Encoding encoding = Encoding::kBinary;
  Format format = Format::kGraphDef;
  google::protobuf::Arena arena;
  proto::SavedModel* model = NewMessage<proto::SavedModel>(&arena);
  std::optional<EncodedNodes> nodes{&arena};  // Made anew for text.
  LargeContents large_contents;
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
  return OnlyGraphDef(Contents::Decode(std::move(contents)));
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<GraphFile> GraphFile::ParseBinary(std::string contents) try {
  auto parsed = std::make_shared<Contents>(std::make_shared<InputFile>(std::move(contents)));
  const std::string_view bytes = *parsed->file->contents();
  if (LooksLikeSavedModel(bytes)) {
    return errors::InvalidArgument("this is a SavedModel, not a GraphDef");
  }
  if (LooksLikeMetaGraph(bytes)) {
    return errors::InvalidArgument("this is a MetaGraph, not a GraphDef");
  }
  WireReader reader(bytes);
  proto::GraphDef* const graph = parsed->model->add_meta_graphs()->mutable_graph_def();
  if (!BinaryModelParser(&reader, &*parsed->nodes, &parsed->large_contents)
           .Parse(reader.whole(), graph)) {
    TF_RETURN_IF_ERROR(CheckNotLfsPointer(bytes));
    TF_RETURN_IF_ERROR(ExplainBinaryFailure(bytes));
    return errors::InvalidArgument("not a binary GraphDef, or a damaged or truncated one");
  }
  return GraphFile(std::move(parsed), nullptr);
} catch (...) {
  return errors::FromCurrentException();
}

StatusOr<std::vector<GraphFile>> GraphFile::ReadAll(const std::string& path) try {
  TF_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  StatusOr<std::vector<GraphFile>> graphs = Contents::Decode(file);
  TF_RETURN_IF_ERROR(errors::WithContext(graphs.status(), "'", path, "'"));
  return graphs;
} catch (...) {
  return errors::FromCurrentException();
}

GraphFile::Encoding GraphFile::encoding() const { return contents_->encoding; }

GraphFile::Format GraphFile::format() const { return contents_->format; }

const proto::GraphDef& GraphFile::def() const {
  contents_->nodes->FillLists();
  return outline();
}

const EncodedNodes& GraphFile::encoded_nodes() const { return *contents_->nodes; }

const proto::GraphDef& GraphFile::outline() const {
  return (meta_graph_ != nullptr ? *meta_graph_ : contents_->model->meta_graphs(0)).graph_def();
}

StatusOr<Constant> GraphFile::MakeConstant(const proto::TensorProto& tensor) const try {
  const auto dtype = static_cast<DataType>(tensor.dtype());
  if (!DataTypeIsValid(dtype)) return errors::InvalidArgument("a tensor cannot hold ", dtype);
  TF_ASSIGN_OR_RETURN(const TensorShape shape, ShapeFromProto(tensor.tensor_shape()));
  if (tensor.GetArena() != &contents_->arena) {
    return Constant(dtype, shape, Fingerprint::Unique(), [bytes = tensor.SerializeAsString()] {
      ScratchArena scratch;
      auto* const copy = scratch.New<proto::TensorProto>();
      ParseAgain(bytes, copy);
      return TensorFromProto(*copy);
    });
  }
  const bool is_on_disk =
      !contents_->file->contents() && contents_->large_contents.contains(&tensor);
  return Constant(
      dtype, shape, Fingerprint::Unique(),
      [contents = contents_, &tensor, shape] { return contents->Load(tensor, shape); },
      is_on_disk ? Constant::Source::kFile : Constant::Source::kMemory);
} catch (...) {
  return errors::FromCurrentException();
}

Status GraphFile::CopyMetaGraph(proto::MetaGraphDef* out) const try {
  const proto::GraphDef& graph = def();
  *out = *meta_graph_;
  for (int node = 0; node < graph.node_size(); ++node) {
    const auto& attrs = graph.node(node).attr();
    for (int i = 0; i < attrs.size(); ++i) {
      const auto found = contents_->large_contents.find(&attrs[i].value().tensor());
      if (found == contents_->large_contents.end()) continue;
      proto::AttrEntry* copy = out->mutable_graph_def()->mutable_node(node)->mutable_attr(i);
      TF_ASSIGN_OR_RETURN(*copy->mutable_value()->mutable_tensor()->mutable_tensor_content(),
                          contents_->file->Read(found->second));
    }
  }
  return OkStatus();
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun
