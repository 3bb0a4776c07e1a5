#include "compat/model_document.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <climits>
#include <set>

#include "absl/strings/match.h"
#include "compat/write_graph_def.h"
#include "runtime/core/protobuf_releases.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/binary_message.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/model_text.h"
#include "runtime/io/plain_file.h"

namespace graphrun::compat {
namespace {

namespace protobuf = google::protobuf;

void FindUnknownFields(const protobuf::Message& message, std::set<std::string>& found) {
  const protobuf::Reflection& reflection = *message.GetReflection();
  const protobuf::UnknownFieldSet& unknown = reflection.GetUnknownFields(message);
  for (int i = 0; i < unknown.field_count(); ++i) {
    found.insert(
        StrCat("field ", unknown.field(i).number(), " of ", message.GetDescriptor()->name()));
  }
  std::vector<const protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const protobuf::FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) {
      FindUnknownFields(reflection.GetMessage(message, field), found);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      FindUnknownFields(reflection.GetRepeatedMessage(message, field, i), found);
    }
  }
}

StatusOr<std::string> EncodeText(const protobuf::Message& message) {
  std::string text;
  if (protobuf::TextFormat::PrintToString(message, &text) && text.size() <= INT_MAX) return text;
  return errors::ResourceExhausted("the text would be longer than the 2 GB that can be read back");
}

}  // namespace

bool HasTextExtension(std::string_view path) {
  constexpr std::string_view kExtensions[] = {".pbtxt", ".prototxt", ".textproto", ".txtpb",
                                              ".txt"};
  return std::ranges::any_of(kExtensions, [path](auto ending) {
    return absl::EndsWithIgnoreCase(std::string(path), std::string(ending));
  });
}

StatusOr<ModelDocument> ModelDocument::Read(const std::string& path, bool skips_unknown) {
  TF_ASSIGN_OR_RETURN(const std::string bytes, ReadPlainFile(path));
  if (bytes.size() > INT_MAX) return errors::ResourceExhausted("'", path, "' is larger than 2 GB");
  if (bytes.empty()) return errors::InvalidArgument("'", path, "': the file is empty");
  TF_RETURN_IF_ERROR(errors::WithContext(CheckNotLfsPointer(bytes), "'", path, "'"));

  ModelDocument document;
  if (LooksLikeSavedModel(bytes)) {
    document.format_ = GraphFile::Format::kSavedModel;
  } else if (LooksLikeMetaGraph(bytes)) {
    document.format_ = GraphFile::Format::kMetaGraph;
  }
  const ProtobufSilence silence;
  // Arbitrary bytes can pass for a message of unknown fields, so nodes are required.
  if (MergeBinary(bytes, document.ClearedRoot()) && !document.graphs().empty() &&
      document.graphs()[0].graph_def().node_size() > 0) {
    return document;
  }
  TF_RETURN_IF_ERROR(errors::WithContext(ExplainBinaryFailure(bytes), "'", path, "'"));
  if (!LooksLikeText(bytes)) {
    return errors::InvalidArgument("'", path,
                                   "': not a GraphDef with nodes, a MetaGraph or a "
                                   "SavedModel, or a damaged or truncated one");
  }

  document.encoding_ = GraphFile::Encoding::kText;
  const auto error = ParseModelText(bytes, document.ClearedRoot(), UnknownText::kRefuse);
  if (!error) return document;
  document.skipped_text_ = !ParseModelText(bytes, document.ClearedRoot(), UnknownText::kSkip);
  if (document.skipped_text_ && skips_unknown) return document;
  return errors::InvalidArgument(
      "'", path, "': line ", error->line, ", column ", error->column, ": ", error->message,
      document.skipped_text_ ? " --drop-unknown converts the model without such fields." : "");
}

protobuf::Message* ModelDocument::ClearedRoot() {
  model_.Clear();
  if (format_ == GraphFile::Format::kSavedModel) return &model_;
  proto::MetaGraphDef* meta_graph = model_.add_meta_graphs();
  if (format_ == GraphFile::Format::kMetaGraph) return meta_graph;
  return meta_graph->mutable_graph_def();
}

const protobuf::Message& ModelDocument::Root() const {
  if (format_ == GraphFile::Format::kSavedModel) return model_;
  if (format_ == GraphFile::Format::kMetaGraph) return model_.meta_graphs(0);
  return model_.meta_graphs(0).graph_def();
}

std::vector<std::string> ModelDocument::UnknownFields() const {
  std::set<std::string> found;
  FindUnknownFields(Root(), found);
  return {found.begin(), found.end()};
}

StatusOr<std::string> ModelDocument::Encode(GraphFile::Encoding encoding) const {
  return encoding == GraphFile::Encoding::kBinary ? EncodeBinary(Root()) : EncodeText(Root());
}

Status WriteGraphDef(const std::string& path, std::string_view bytes) {
  if (!HasTextExtension(path)) return WriteFileAtomically(path, {bytes});
  proto::GraphDef graph;
  if (!MergeBinary(bytes, &graph))
    return errors::InvalidArgument("cannot write '", path, "' as text");
  std::set<std::string> unknown;
  FindUnknownFields(graph, unknown);
  if (!unknown.empty()) {
    return errors::FailedPrecondition("text has no name for ", StrJoin(unknown, ", "),
                                      "; write a .pb file");
  }
  TF_ASSIGN_OR_RETURN(const std::string text, EncodeText(graph));
  return WriteFileAtomically(path, {text});
}

StatusOr<std::string> EncodeBinary(const protobuf::Message& message) {
  if (message.ByteSizeLong() > INT_MAX) {
    return errors::ResourceExhausted("the model takes ", message.ByteSizeLong(),
                                     " bytes, but a file holds at most 2 GB");
  }
  std::string bytes;
  {
    protobuf::io::StringOutputStream stream(&bytes);
    protobuf::io::CodedOutputStream output(&stream);
    output.SetSerializationDeterministic(true);
    message.SerializeWithCachedSizes(&output);
  }
  return bytes;
}

}  // namespace graphrun::compat
