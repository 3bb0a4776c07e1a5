#include "runtime/io/binary_model_parser.h"

#include <climits>

#include "runtime/io/binary_message.h"

namespace graphrun {

bool BinaryModelParser::Parse(Extent bytes, proto::SavedModel* model) {
  return MergeExceptLarge(bytes, proto::SavedModel::kMetaGraphsFieldNumber, model,
                          [&](Extent meta) { return Parse(meta, model->add_meta_graphs()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::MetaGraphDef* meta_graph) {
  // An Any's type that is not UTF-8 would be logged.
  const google::protobuf::LogSilencer silence;
  return MergeExceptLarge(
      bytes, proto::MetaGraphDef::kGraphDefFieldNumber, meta_graph,
      [&](Extent graph) { return Parse(graph, meta_graph->mutable_graph_def()); });
}

bool BinaryModelParser::Parse(Extent bytes, proto::GraphDef* graph) {
  return MergeExceptLarge(bytes, proto::GraphDef::kNodeFieldNumber, graph,
                          [&](Extent node) { return Parse(node, graph->add_node()); });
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

// Merges `bytes` into `message`, except that each large occurrence of the field `number` goes to
// `take_large` instead, in its turn.
bool BinaryModelParser::MergeExceptLarge(Extent bytes, int number,
                                         google::protobuf::MessageLite* message,
                                         absl::FunctionRef<bool(Extent)> take_large) {
  constexpr size_t kLargeBytes = 2048;
  size_t unmerged = bytes.offset;
  const auto merge_up_to = [&](size_t end) {
    if (end - unmerged > INT_MAX) return false;
    const std::optional<std::string_view> fields = reader_->View({unmerged, end - unmerged});
    return fields && MergeBinary(*fields, message);
  };
  while (bytes.size > 0) {
    const size_t field_start = bytes.offset;
    const std::optional<WireReader::Field> field = reader_->TakeField(&bytes);
    if (!field) return false;
    if (field->number != number || !field->payload || field->payload->size < kLargeBytes) continue;
    if (!merge_up_to(field_start) || !take_large(*field->payload)) return false;
    unmerged = bytes.offset;
  }
  return merge_up_to(bytes.offset);
}

}  // namespace graphrun
