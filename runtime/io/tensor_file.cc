#include "runtime/io/tensor_file.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "runtime/io/atomic_write.h"
#include "runtime/io/csv_writer.h"
#include "runtime/io/json_tensor.h"
#include "runtime/io/npy.h"
#include "runtime/io/number.h"
#include "runtime/io/utf8.h"

namespace graphrun {
namespace {

std::string LowerCaseExtension(const std::string& path) {
  return absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
}

Status CheckStringsAreText(const Tensor& tensor, bool allows_zeros) {
  if (tensor.dtype() != DT_STRING) return OkStatus();
  for (int64_t i = 0; i < tensor.NumElements(); ++i) {
    const tstring& text = tensor.data<tstring>()[i];
    if (FindInvalidUtf8(text) == tstring::npos &&
        (allows_zeros || text.find('\0') == tstring::npos))
      continue;
    return errors::InvalidArgument("string ", i, " is not UTF-8 text; a .npy file holds any bytes");
  }
  return OkStatus();
}

StatusOr<std::string> EncodeAsText(const Tensor& tensor, TensorFileFormat format,
                                   const WarningHandler& note) {
  using enum TensorFileFormat;
  TF_RETURN_IF_ERROR(CheckFormatHolds(format, tensor.dtype()));
  TF_RETURN_IF_ERROR(CheckStringsAreText(tensor, format == kJson || format == kJsonLines));
  if (format == kJson) return EncodeJsonTensor(tensor);
  if (format == kJsonLines) return EncodeJsonLines(tensor);
  return EncodeCsv(tensor, format == kTsv ? '\t' : ',', note);
}

}  // namespace

std::optional<TensorFileFormat> FormatNamedBy(const std::string& path) {
  using enum TensorFileFormat;
  const std::string extension = LowerCaseExtension(path);
  if (extension == ".npy") return kNpy;
  if (extension == ".csv") return kCsv;
  if (extension == ".tsv") return kTsv;
  if (extension == ".json") return kJson;
  if (extension == ".jsonl" || extension == ".ndjson") return kJsonLines;
  return std::nullopt;
}

StatusOr<TensorFileFormat> FormatToWrite(const std::string& path) {
  if (const std::optional<TensorFileFormat> format = FormatNamedBy(path)) return *format;
  const std::string extension = LowerCaseExtension(path);
  std::error_code absent;
  // The end of "rate=0.1" is no extension.
  if (std::ranges::none_of(extension, absl::ascii_isalpha) ||
      std::filesystem::is_other(path, absent)) {
    return TensorFileFormat::kNpy;
  }
  return errors::InvalidArgument(
      "a tensor is written as .npy, .csv, .tsv, .json or .jsonl, not as ", extension);
}

Status CheckFormatHolds(TensorFileFormat format, DataType dtype) {
  using enum TensorFileFormat;
  if (dtype == DT_INVALID || dtype == DT_STRING) return OkStatus();
  if (!HoldsNumbers(dtype))
    return errors::InvalidArgument("a file cannot hold ", DataTypePythonName(dtype));
  if (!DataTypeIsComplex(dtype) || (format != kJson && format != kJsonLines)) return OkStatus();
  return errors::InvalidArgument("JSON has no complex numbers; write .npy or .csv");
}

Status WriteTensorFile(const std::string& path, const Tensor& tensor, const WarningHandler& note) {
  TF_ASSIGN_OR_RETURN(const TensorFileFormat format, FormatToWrite(path));
  if (format == TensorFileFormat::kNpy) return WriteNpy(path, tensor, note);
  const StatusOr<std::string> text = EncodeAsText(tensor, format, note);
  TF_RETURN_IF_ERROR(errors::WithContext(text.status(), "cannot write '", path, "'"));
  return WriteFileAtomically(path, {*text});
}

}  // namespace graphrun
