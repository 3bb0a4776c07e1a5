#include "runtime/io/binary_model_parser.h"

#include <climits>

#include "runtime/core/protobuf_releases.h"
#include "runtime/io/binary_message.h"

namespace graphrun {
namespace {

constexpr size_t kLargeBytes = 2048;

}  // namespace

bool BinaryModelParser::Parse(Extent bytes, proto::SavedModel* model) {
  return MergeExceptAll(bytes, proto::SavedModel::kMetaGraphsFieldNumber, model,
                        [&](Extent meta) { return Parse(meta, model->add_meta_graphs()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::MetaGraphDef* meta_graph) {
  // An Any's type that is not UTF-8 would be logged.
  const ProtobufSilence silence;
  return MergeExceptAll(
      bytes, proto::MetaGraphDef::kGraphDefFieldNumber, meta_graph,
      [&](Extent graph) { return Parse(graph, meta_graph->mutable_graph_def()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::GraphDef* graph) {
  constexpr int kLibrary = proto::GraphDef::kLibraryFieldNumber;
  const auto is_taken = [](int number, size_t /*size*/) {
    return number == proto::GraphDef::kNodeFieldNumber || number == kLibrary;
  };
  return MergeExcept(bytes, graph, is_taken, [&](int number, Extent payload) {
    if (number == kLibrary) return Parse(payload, graph->mutable_library());
    if (payload.size < kLargeBytes) return AddEncodedNode(payload, graph->mutable_node());
    proto::NodeDef* const node = nodes_->NewNode();
    if (!Parse(payload, node)) return false;
    nodes_->Add(graph->mutable_node(), node);
    return true;
  });
}

bool BinaryModelParser::Parse(Extent bytes, proto::FunctionDefLibrary* library) {
  return MergeExceptAll(bytes, proto::FunctionDefLibrary::kFunctionFieldNumber, library,
                        [&](Extent function) { return Parse(function, library->add_function()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::FunctionDef* function) {
  return MergeExceptAll(bytes, proto::FunctionDef::kNodeDefFieldNumber, function, [&](Extent node) {
    return AddEncodedNode(node, function->mutable_node_def());
  });
}

bool BinaryModelParser::Parse(Extent bytes, proto::NodeDef* node) {
  return MergeExceptLarge(bytes, proto::NodeDef::kAttrFieldNumber, node,
                          [&](Extent attr) { return Parse(attr, node->add_attr()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::AttrEntry* attr) {
  return MergeExceptLarge(bytes, proto::AttrEntry::kValueFieldNumber, attr,
                          [&](Extent value) { return Parse(value, attr->mutable_value()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::AttrValue* value) {
  return MergeExceptLarge(bytes, proto::AttrValue::kTensorFieldNumber, value,
                          [&](Extent tensor) { return Parse(tensor, value->mutable_tensor()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::TensorProto* tensor) {
  return MergeExceptLarge(bytes, proto::TensorProto::kTensorContentFieldNumber, tensor,
                          [&](Extent content) {
                            (*large_contents_)[tensor] = content;
                            return true;
                          });
}

bool BinaryModelParser::AddEncodedNode(Extent bytes, EncodedNodes::List* list) {
  if (bytes.size > INT_MAX) return false;
  const std::optional<std::string_view> node = reader_->View(bytes);
  return node && nodes_->Add(list, *node, /*are_lasting=*/reader_->is_in_memory());
}

bool BinaryModelParser::MergeExceptAll(Extent bytes, int number,
                                       google::protobuf::MessageLite* message,
                                       absl::FunctionRef<bool(Extent)> take) {
  return MergeExcept(
      bytes, message, [number](int found, size_t /*size*/) { return found == number; },
      [take](int /*number*/, Extent payload) { return take(payload); });
}

bool BinaryModelParser::MergeExceptLarge(Extent bytes, int number,
                                         google::protobuf::MessageLite* message,
                                         absl::FunctionRef<bool(Extent)> take_large) {
  return MergeExcept(
      bytes, message,
      [number](int found, size_t size) { return found == number && size >= kLargeBytes; },
      [take_large](int /*number*/, Extent payload) { return take_large(payload); });
}

// Merges `bytes` into `message`, except that each payload that `is_taken` goes to `take` instead,
// in its turn.
bool BinaryModelParser::MergeExcept(Extent bytes, google::protobuf::MessageLite* message,
                                    absl::FunctionRef<bool(int, size_t)> is_taken,
                                    absl::FunctionRef<bool(int, Extent)> take) {
  size_t unmerged = bytes.offset;
  const auto merge_up_to = [&](size_t end) {
    if (end == unmerged) return true;
    if (end - unmerged > INT_MAX) return false;
    const std::optional<std::string_view> fields = reader_->View({unmerged, end - unmerged});
    return fields && MergeBinary(*fields, message);
  };
  while (bytes.size > 0) {
    const size_t field_start = bytes.offset;
    const std::optional<WireReader::Field> field = reader_->TakeField(&bytes);
    if (!field) return false;
    if (!field->payload || !is_taken(field->number, field->payload->size)) continue;
    if (!merge_up_to(field_start) || !take(field->number, *field->payload)) return false;
    unmerged = bytes.offset;
  }
  return merge_up_to(bytes.offset);
}

}  // namespace graphrun
