#include "runtime/io/graph_file.h"

#include <google/protobuf/io/coded_stream.h>

#include <climits>
#include <filesystem>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "graphrun/proto/graph.pb.h"
#include "runtime/core/tensor_proto.h"
#include "runtime/core/text_proto.h"
#include "runtime/io/mapped_file.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/wire_format.h"

namespace graphrun {
namespace {

namespace protobuf = google::protobuf;

// Tensor contents of this size or more stay in the file.
constexpr size_t kLargeBytes = 2048;

bool Merge(std::string_view bytes, protobuf::MessageLite* message) {
  if (bytes.size() > INT_MAX) return false;
  protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                       static_cast<int>(bytes.size()));
  return message->MergeFromCodedStream(&input) && input.ConsumedEntireMessage();
}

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
    if (!Merge({unmerged, field_start}, message) || !take_large(*field->payload)) return false;
    unmerged = bytes.data();
  }
  return Merge({unmerged, bytes.data()}, message);
}

Status NotAGraphDef(std::string_view kind) {
  return errors::Unimplemented("this is a ", kind,
                               ", and only GraphDef files can be loaded; freeze it into one");
}

}  // namespace

struct GraphFile::Contents {
  static StatusOr<GraphFile> Decode(std::shared_ptr<const MappedFile> file) {
    const std::string_view bytes = file->bytes();
    if (bytes.empty()) return errors::InvalidArgument("the file is empty");
    auto contents = std::make_shared<Contents>();
    contents->file = std::move(file);
    // Arbitrary bytes can pass for a message of unknown fields, so nodes are required.
    if (contents->ParseBinary(bytes) && contents->def->node_size() > 0) return GraphFile(contents);

    if (LooksLikeSavedModel(bytes)) return NotAGraphDef("SavedModel");
    if (LooksLikeMetaGraph(bytes)) return NotAGraphDef("MetaGraph");
    if (!LooksLikeText(bytes)) {
      return errors::InvalidArgument("not a GraphDef with nodes, or a damaged or truncated one");
    }
    TF_RETURN_IF_ERROR(contents->ParseText(bytes));
    return GraphFile(contents);
  }

  bool ParseBinary(std::string_view bytes) {
    return MergeExceptLarge(
        bytes, proto::GraphDef::kNodeFieldNumber, def,
        [&](std::string_view node) { return ParseNode(node, def->add_node()); });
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
    encoding = Encoding::kText;
    large_contents.clear();
    const std::optional<TextProtoError> error = ParseTextProto(text, def);
    if (!error) return OkStatus();
    return errors::InvalidArgument("not a GraphDef in text format: line ", error->line, ", column ",
                                   error->column, ": ", error->message);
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
  protobuf::Arena arena;
  proto::GraphDef* def = protobuf::Arena::CreateMessage<proto::GraphDef>(&arena);
  absl::flat_hash_map<const proto::TensorProto*, std::string_view> large_contents;
};

StatusOr<GraphFile> GraphFile::Read(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path + "/saved_model.pb", ignored) ||
      std::filesystem::exists(path + "/saved_model.pbtxt", ignored)) {
    return errors::WithContext(NotAGraphDef("SavedModel"), "'", path, "'");
  }
  TF_ASSIGN_OR_RETURN(std::shared_ptr<const MappedFile> file, MappedFile::Open(path));
  StatusOr<GraphFile> result = Contents::Decode(std::move(file));
  TF_RETURN_IF_ERROR(errors::WithContext(result.status(), "'", path, "'"));
  return result;
}

StatusOr<GraphFile> GraphFile::Parse(std::string contents) {
  return Contents::Decode(std::make_shared<const MappedFile>(std::move(contents)));
}

GraphFile::Encoding GraphFile::encoding() const { return contents_->encoding; }

const proto::GraphDef& GraphFile::def() const { return *contents_->def; }

StatusOr<Constant> GraphFile::MakeConstant(const proto::TensorProto& tensor) const {
  const auto dtype = static_cast<DataType>(tensor.dtype());
  if (!DataTypeIsValid(dtype)) return errors::InvalidArgument("a tensor cannot hold ", dtype);
  TF_ASSIGN_OR_RETURN(const TensorShape shape, ShapeFromProto(tensor.tensor_shape()));
  return Constant(dtype, shape, Fingerprint::Unique(),
                  [contents = contents_, &tensor, shape] { return contents->Load(tensor, shape); });
}

}  // namespace graphrun
