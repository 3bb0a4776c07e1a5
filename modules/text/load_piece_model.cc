#include "modules/text/load_piece_model.h"

#include <dlfcn.h>

#include <cmath>
#include <cstring>

#include "graphrun/text/sentencepiece_model.pb.h"
#include "modules/text/double_array.h"
#include "runtime/registry/modules.h"

namespace graphrun::text {
namespace {

// The library follows this trie, and reads the strings after it, without looking at their bounds.
Status CheckCharacterMap(std::string_view map) {
  if (map.empty()) return OkStatus();
  const Status damaged = errors::InvalidArgument("its character map is damaged");
  uint32_t trie_bytes = 0;
  if (map.size() <= sizeof(trie_bytes)) return damaged;
  std::memcpy(&trie_bytes, map.data(), sizeof(trie_bytes));
  map.remove_prefix(sizeof(trie_bytes));
  if (trie_bytes < sizeof(uint32_t) || trie_bytes >= map.size() || map.back() != '\0')
    return damaged;
  std::vector<uint32_t> units(trie_bytes / sizeof(uint32_t));
  std::memcpy(units.data(), map.data(), units.size() * sizeof(uint32_t));

  // Nor does it take more than this many keys that begin one text.
  constexpr int kMaxKeysOnAPath = 32;
  const DoubleArray trie(units);
  std::vector<int8_t> keys_up_to(units.size(), -1);
  std::vector<uint32_t> pending = {DoubleArray::kRoot};
  keys_up_to[DoubleArray::kRoot] = 0;
  while (!pending.empty()) {
    const uint32_t node = pending.back();
    pending.pop_back();
    if ((trie.ChildrenOf(node) | 0xff) >= units.size()) return damaged;
    for (int byte = 0; byte < 256; ++byte) {
      uint32_t child = node;
      if (!trie.Follow(child, static_cast<uint8_t>(byte))) continue;
      const std::optional<uint32_t> place = trie.ValueAt(child);
      const int keys = keys_up_to[node] + (place ? 1 : 0);
      if (place >= map.size() - trie_bytes || keys > kMaxKeysOnAPath) return damaged;
      if (keys <= keys_up_to[child]) continue;
      keys_up_to[child] = static_cast<int8_t>(keys);
      pending.push_back(child);
    }
  }
  return OkStatus();
}

Status CheckPieceModel(const std::string& serialized) {
  constexpr size_t kMaxPieceBytes = 1024;
  constexpr float kMaxScore = 1e20F;  // Their sums stay finite.
  stored::SentencepieceModel model;
  if (!model.ParseFromString(serialized) || model.pieces().empty())
    return errors::InvalidArgument("it is no SentencePiece model");
  for (int id = 0; id < model.pieces_size(); ++id) {
    const stored::SentencepieceModel::Piece& piece = model.pieces(id);
    if (piece.text().size() > kMaxPieceBytes || piece.text().find('\0') != std::string::npos ||
        !(std::abs(piece.score()) < kMaxScore)) {
      return errors::InvalidArgument("its piece ", id, " is damaged");
    }
  }
  TF_RETURN_IF_ERROR(CheckCharacterMap(model.normalizer().character_map()));
  return CheckCharacterMap(model.denormalizer().character_map());
}

using NewPieceModel = decltype(&graphrun_new_piece_model);

StatusOr<NewPieceModel> OpenSentencePiece() {
  // It is dlopen, but that AddressSanitizer lets it bind deeply.
  void* const library = dlmopen(LM_ID_BASE, PathOfModule("sentencepiece").c_str(),
                                RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  void* const function = library != nullptr ? dlsym(library, "graphrun_new_piece_model") : nullptr;
  if (function == nullptr) return errors::Unavailable("cannot load SentencePiece: ", dlerror());
  return reinterpret_cast<NewPieceModel>(function);
}

}  // namespace

StatusOr<std::unique_ptr<PieceModel>> LoadPieceModel(const std::string& serialized) {
  static const auto* const opened = new StatusOr<NewPieceModel>(OpenSentencePiece());
  TF_RETURN_IF_ERROR(errors::WithContext(CheckPieceModel(serialized), "the attr 'model'"));
  TF_ASSIGN_OR_RETURN(const NewPieceModel new_model, *opened);
  std::unique_ptr<PieceModel> model(new_model());
  const std::string fault = model->Load(serialized);
  if (!fault.empty()) return errors::InvalidArgument("the attr 'model': ", fault);
  return model;
}

}  // namespace graphrun::text
