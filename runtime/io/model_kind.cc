#include "runtime/io/model_kind.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace graphrun {
namespace {

// Descends through the first message field of each of these numbers in turn.
std::optional<std::string_view> FieldAt(WireReader& reader, std::initializer_list<int> path) {
  Extent bytes = reader.whole();
  for (const int number : path) {
    std::optional<WireReader::Field> field;
    do {
      field = reader.TakeField(&bytes);
      if (!field) return std::nullopt;
    } while (field->number != number || !field->payload);
    bytes = *field->payload;
  }
  return reader.View(bytes);
}

bool IsOpName(std::optional<std::string_view> text) {
  const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '>'; };
  return text && !text->empty() && std::all_of(text->begin(), text->end(), fits);
}

bool StartsWithField(std::string_view text, std::initializer_list<std::string_view> names) {
  const auto skip_to = [&text](size_t at) { text.remove_prefix(std::min(at, text.size())); };
  skip_to(text.find_first_not_of(" \t\r\n"));
  while (text.starts_with('#') && LooksLikeText(text)) {
    skip_to(text.find_first_not_of(" \t\r\n", text.find('\n')));
  }
  return std::any_of(names.begin(), names.end(),
                     [text](std::string_view name) { return text.starts_with(name); });
}

// Field numbers on the way to the op of the first node.
constexpr int kMetaGraphs = 2;
constexpr int kGraphDef = 2;
constexpr int kNode = 1;
constexpr int kOp = 2;

constexpr size_t kLongestLfsPointer = 1024;

}  // namespace

bool LooksLikeMetaGraph(std::string_view bytes) {
  WireReader reader(bytes);
  return StartsWithField(bytes, {"meta_info_def", "graph_def", "saver_def", "collection_def",
                                 "signature_def"}) ||
         LooksLikeMetaGraph(reader);
}

bool LooksLikeSavedModel(std::string_view bytes) {
  WireReader reader(bytes);
  return StartsWithField(bytes, {"saved_model_schema_version", "meta_graphs"}) ||
         LooksLikeSavedModel(reader);
}

bool LooksLikeMetaGraph(WireReader& reader) {
  return IsOpName(FieldAt(reader, {kGraphDef, kNode, kOp}));
}

bool LooksLikeSavedModel(WireReader& reader) {
  return IsOpName(FieldAt(reader, {kMetaGraphs, kGraphDef, kNode, kOp}));
}

bool LooksLikeText(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4096);
  return std::none_of(start.begin(), start.end(),
                      [](char c) { return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c); });
}

Status CheckNotLfsPointer(std::string_view bytes) {
  if (bytes.size() > kLongestLfsPointer || !bytes.starts_with("version https://git-lfs"))
    return OkStatus();
  return errors::DataLoss(
      "this is a Git LFS pointer, not the file itself; run 'git lfs pull' in its repository");
}

Status CheckNotLfsPointer(const InputFile& file) {
  if (file.size() > kLongestLfsPointer) return OkStatus();
  TF_ASSIGN_OR_RETURN(const std::string bytes, file.ReadHead(kLongestLfsPointer));
  return CheckNotLfsPointer(bytes);
}

}  // namespace graphrun
