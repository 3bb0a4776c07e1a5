// Unicode normalisation and case folding, by ICU.
#include <unicode/bytestream.h>
#include <unicode/edits.h>
#include <unicode/normalizer2.h>

#include "absl/strings/ascii.h"
#include "kernels/function_kernel.h"
#include "modules/text/tokens.h"
#include "runtime/core/opaque_types.h"

namespace graphrun::text {
namespace {

StatusOr<const icu::Normalizer2*> NormalizerOf(const OpKernelContext& context) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = nullptr;
  if (context.op_kernel().node().op == "CaseFoldUTF8") {
    normalizer = icu::Normalizer2::getNFKCCasefoldInstance(error);
  } else {
    const std::string form = absl::AsciiStrToUpper(AttrOf(context, "normalization_form").s());
    if (form != "NFC" && form != "NFD" && form != "NFKC" && form != "NFKD")
      return errors::InvalidArgument("the form '", form, "' is none of NFC, NFD, NFKC and NFKD");
    normalizer = icu::Normalizer2::getInstance(
        nullptr, form.size() == 3 ? "nfc" : "nfkc",
        form.back() == 'C' ? UNORM2_COMPOSE : UNORM2_DECOMPOSE, error);
  }
  if (U_FAILURE(error)) return errors::Unavailable("ICU has no data: ", u_errorName(error));
  return normalizer;
}

// A second output gets, for each string, the edits that were made to it.
Status Normalize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const icu::Normalizer2* const normalizer, NormalizerOf(*context));
  const Tensor& input = context->input(0);
  Tensor* output = nullptr;
  Tensor* maps = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, input.shape(), &output));
  if (context->num_outputs() > 1)
    TF_RETURN_IF_ERROR(context->allocate_output(1, input.shape(), &maps));
  return ForEachString(input, 10, [&](int64_t index, std::string_view text) {
    tstring& normalized = output->data<tstring>()[index];
    normalized.clear();
    icu::StringByteSink<std::string> sink(&normalized, static_cast<int32_t>(text.size()));
    icu::Edits edits;
    UErrorCode error = U_ZERO_ERROR;
    normalizer->normalizeUTF8(0, text, sink, maps != nullptr ? &edits : nullptr, error);
    if (U_FAILURE(error))
      return errors::InvalidArgument("string ", index,
                                     " cannot be normalised: ", u_errorName(error));
    if (maps != nullptr) maps->data<Variant>()[index] = std::move(edits);
    return OkStatus();
  });
}

Status FindSourceOffsets(OpKernelContext* context) {
  const absl::Span<const Variant> maps = context->input(0).values<Variant>();
  const absl::Span<const int64> offsets = context->input(1).values<int64>();
  TF_ASSIGN_OR_RETURN(const Dims splits, ReadSplits(context->input(2), std::ssize(offsets)));
  std::vector<int64_t> sources;
  size_t rows = 0;
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    // As in TensorFlow Text, a row without offsets has no map.
    if (splits[row] == splits[row + 1] || ++rows > maps.size()) continue;
    const auto* const edits = maps[rows - 1].get<icu::Edits>();
    if (edits == nullptr) return errors::InvalidArgument("offsets_map holds something else");
    icu::Edits::Iterator changes = edits->getFineChangesIterator();
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      UErrorCode error = U_ZERO_ERROR;
      sources.push_back(
          changes.sourceIndexFromDestinationIndex(static_cast<int32_t>(offsets[i]), error));
    }
  }
  if (rows != maps.size())
    return errors::InvalidArgument("there are ", maps.size(), " maps for ", rows,
                                   " rows of offsets");
  sources.resize(offsets.size());
  return WriteIntegers(sources, context, 0);
}

REGISTER_CPU_FUNCTION(Normalize, "CaseFoldUTF8", "NormalizeUTF8", "NormalizeUTF8WithOffsetsMap");
REGISTER_CPU_FUNCTION(FindSourceOffsets, "FindSourceOffsets");

}  // namespace
}  // namespace graphrun::text
