#include "runtime/io/model_kind.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "runtime/io/wire_format.h"

namespace graphrun {
namespace {

// Descends through the first message field of each of these numbers in turn.
std::optional<std::string_view> FieldAt(std::string_view bytes, std::initializer_list<int> path) {
  for (const int number : path) {
    std::optional<WireField> field;
    do {
      field = TakeField(&bytes);
      if (!field) return std::nullopt;
    } while (field->number != number || !field->payload);
    bytes = *field->payload;
  }
  return bytes;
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

}  // namespace

bool LooksLikeMetaGraph(std::string_view bytes) {
  return StartsWithField(bytes, {"meta_info_def", "graph_def", "saver_def", "collection_def",
                                 "signature_def"}) ||
         IsOpName(FieldAt(bytes, {kGraphDef, kNode, kOp}));
}

bool LooksLikeSavedModel(std::string_view bytes) {
  return StartsWithField(bytes, {"saved_model_schema_version", "meta_graphs"}) ||
         IsOpName(FieldAt(bytes, {kMetaGraphs, kGraphDef, kNode, kOp}));
}

bool LooksLikeText(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4096);
  return std::none_of(start.begin(), start.end(),
                      [](char c) { return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c); });
}

Status CheckNotLfsPointer(std::string_view bytes) {
  if (bytes.size() > 1024 || !bytes.starts_with("version https://git-lfs")) return OkStatus();
  return errors::DataLoss(
      "this is a Git LFS pointer, not the file itself; run 'git lfs pull' in its repository");
}

}  // namespace graphrun
