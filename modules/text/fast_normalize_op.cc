// FastBertNormalize, which replaces characters one by one as its model says.
#include "kernels/function_kernel.h"
#include "modules/text/double_array.h"
#include "modules/text/fast_model.h"
#include "modules/text/tokens.h"

namespace graphrun::text {
namespace {

class CharacterMap {
 public:
  explicit CharacterMap(const stored::Normalizer& model)
      : trie_(SpanOf(model.trie())),
        replacements_(BytesOf(model.replacements())),
        value_of_zero_(model.value_of_zero()) {}

  // Nothing if the character stays.
  std::optional<std::string_view> ReplacementOf(std::string_view character) const {
    uint32_t value = value_of_zero_;
    if (uint32_t node = DoubleArray::kRoot; character[0] != '\0')
      value = trie_.Follow(node, character) ? trie_.ValueAt(node).value_or(0) : 0;
    if ((value >> 30 & 1) == 0) return std::nullopt;
    const size_t length = value & 0x3f;
    const size_t place = value >> 6 & 0xffffff;
    return place + length <= replacements_.size() ? replacements_.substr(place, length) : "";
  }

 private:
  DoubleArray trie_;
  std::string_view replacements_;
  uint32_t value_of_zero_;
};

// The offsets say, for each byte of a result and for its end, where in the input that comes from.
Status FastBertNormalize(OpKernelContext* context) {
  const Tensor& input = context->input(0);
  TF_ASSIGN_OR_RETURN(const auto model, FastModel<stored::Normalizer>::Of(context->input(1)));
  const CharacterMap map(*model);
  const bool wants_offsets = AttrOf(*context, "get_offsets").b();
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, input.shape(), &output));
  const auto normalize = [&](int64_t index, std::string_view text, Tokens& offsets) {
    tstring& result = output->data<tstring>()[index];
    result.clear();
    result.reserve(text.size());
    for (size_t start = 0, end = 0; start < text.size(); start = end) {
      NextCodePoint(text, end);
      const std::string_view character = text.substr(start, end - start);
      const std::optional<std::string_view> replacement = map.ReplacementOf(character);
      const std::string_view bytes = replacement.value_or(character);
      for (size_t i = 0; i < bytes.size(); ++i) {
        result.push_back(bytes[i]);
        if (wants_offsets)
          offsets.starts.push_back(static_cast<int64_t>(replacement ? start : start + i));
      }
    }
    if (wants_offsets) offsets.starts.push_back(std::ssize(text));
    return OkStatus();
  };
  TF_ASSIGN_OR_RETURN(const TokenRows rows, TokenRows::Of(input, 15, normalize));
  TF_RETURN_IF_ERROR(rows.Write(&Tokens::starts, context, 1));
  return rows.WriteSplits(context, 2);
}

REGISTER_CPU_FUNCTION(FastBertNormalize, "FastBertNormalize");

}  // namespace
}  // namespace graphrun::text
