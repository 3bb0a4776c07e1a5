#include "runtime/io/feed_source.h"

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "runtime/core/input_file.h"
#include "runtime/io/convert_tensor.h"
#include "runtime/io/escape.h"
#include "runtime/io/image/codecs.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/npy.h"
#include "runtime/io/npz.h"
#include "runtime/io/plain_file.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/io/text_feed.h"

namespace graphrun {
namespace {

using Names = std::vector<std::string>;

struct FileSource {
  std::string path;
  std::optional<std::string> array;
  bool wants_bytes = false;
  CsvHeader header = CsvHeader::kUnknown;
};

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

FileSource SplitArrayName(const std::string& source) {
  constexpr std::string_view kExtension = ".npz";
  const size_t extension = source.find(StrCat(kExtension, ":"));
  if (extension == std::string::npos) return {source};
  const size_t colon = extension + kExtension.size();
  return {source.substr(0, colon), source.substr(colon + 1)};
}

FileSource ParseFileSource(const std::string& source) {
  if (Exists(source)) return {source};
  const std::string rest = source.substr(source.find(':') + 1);
  if (source.starts_with("bytes:")) return {.path = rest, .wants_bytes = true};
  if (source.starts_with("header:")) return {.path = rest, .header = CsvHeader::kPresent};
  if (source.starts_with("no-header:")) return {.path = rest, .header = CsvHeader::kAbsent};
  return SplitArrayName(source);
}

std::string Listing(const Names& names) {
  constexpr size_t kMaxListed = 10;
  if (names.empty()) return "no arrays";
  return StrCat(
      "'", strings::StrJoin(absl::MakeSpan(names).subspan(0, kMaxListed), "', '"), "'",
      names.size() > kMaxListed ? StrCat(" and ", names.size() - kMaxListed, " more") : "");
}

StatusOr<std::string> ChooseArray(const Names& names, const FileSource& source,
                                  const FeedTarget& target) {
  const auto has = [&](const std::string& name) { return std::ranges::count(names, name) > 0; };
  if (source.array) {
    if (has(*source.array)) return *source.array;
    return errors::NotFound("there is no array '", *source.array, "'; it holds ", Listing(names));
  }
  if (names.empty()) return errors::InvalidArgument("it holds no arrays");
  if (names.size() == 1) return names.front();
  if (has(target.name)) return target.name;
  const std::string node = target.name.substr(0, target.name.rfind(':'));
  if (target.name.ends_with(":0") && has(node)) return node;
  return errors::InvalidArgument("it holds ", Listing(names),
                                 ", and none is named like the input; ", "choose one, as in ",
                                 source.path, ":", names.front());
}

// The name without any ".gz" says what is inside.
std::optional<TensorFileFormat> FormatInside(const std::string& path) {
  const bool is_packed = absl::EndsWithIgnoreCase(path, ".gz");
  return FormatNamedBy(is_packed ? path.substr(0, path.size() - 3) : path);
}

// A string takes a file as it is, be it compressed or an archive, unless it is meant as an array.
bool IsOneString(std::string_view bytes, const FileSource& source, const FeedTarget& target) {
  if (source.wants_bytes) return true;
  if (target.dtype != DT_STRING || source.array || source.header != CsvHeader::kUnknown ||
      IsNpy(bytes) || absl::EndsWithIgnoreCase(source.path, ".npz")) {
    return false;
  }
  const std::optional<TensorFileFormat> format = FormatInside(source.path);
  return !format || (format != TensorFileFormat::kNpy && target.shape.dims() == 0);
}

StatusOr<Tensor> DecodeFile(std::string file, const FileSource& source, const FeedTarget& target,
                            const WarningHandler& note) {
  TF_RETURN_IF_ERROR(CheckNotLfsPointer(file));
  if (IsOneString(file, source, target)) {
    const Dims ones(std::max(target.shape.dims(), 0), 1);
    return Tensor::Scalar(tstring(std::move(file))).Reshaped(TensorShape(ones));
  }
  TF_ASSIGN_OR_RETURN(file, MakePlain(std::move(file)));
  const std::string_view bytes = file;
  if (source.array || IsZip(bytes)) {
    TF_ASSIGN_OR_RETURN(const Names names, ListNpzArrays(bytes));
    TF_ASSIGN_OR_RETURN(const std::string name, ChooseArray(names, source, target));
    return ParseNpzArray(bytes, name);
  }
  if (IsNpy(bytes)) return ParseNpy(bytes);
  const std::optional<TensorFileFormat> format = FormatInside(source.path);
  if (!bytes.empty() && LooksLikeText(bytes)) {
    StatusOr<Tensor> tensor = ParseTextFeed(bytes, format, source.header, target, note);
    if (tensor.ok() || target.dtype != DT_STRING) return tensor;
    return errors::InvalidArgument(tensor.status().message(),
                                   "\nTo feed the whole file as one string, write ",
                                   ShellWord(StrCat(target.name, "=bytes:", source.path)));
  }
  if (DetectImageFormat(bytes).ok()) {
    return errors::InvalidArgument("this is an image; give it with --image instead of --feed");
  }
  if (bytes.empty()) return errors::InvalidArgument("it is empty");
  return errors::InvalidArgument("not a .npy, .npz or .csv file; ",
                                 format && format != TensorFileFormat::kNpy
                                     ? kTextEncodings
                                     : "save the input with numpy.save");
}

}  // namespace

StatusOr<Tensor> ReadFeed(const std::string& source, const FeedTarget& target,
                          const WarningHandler& note) {
  if (source.empty()) return errors::InvalidArgument("expected a file or a literal after '='");
  const FileSource file_source = ParseFileSource(source);
  if (file_source.wants_bytes && target.dtype != DT_STRING && target.dtype != DT_INVALID) {
    return errors::InvalidArgument("bytes: gives a string, but the input takes ",
                                   DataTypePythonName(target.dtype));
  }
  const bool file_exists = Exists(file_source.path);
  if (LooksLikeTensorLiteral(source)) {
    StatusOr<Tensor> literal = ParseTensorLiteral(source, target.dtype);
    if (literal.ok() || !file_exists) return literal;
  }
  // Text is never taken without quotes, or a mistyped file name would be fed without a word.
  if (!file_exists && target.dtype == DT_STRING) {
    return errors::NotFound("there is no file '", file_source.path, "'; to feed it as text, write ",
                            ShellWord(StrCat(target.name, "=", Quoted(source))));
  }
  TF_ASSIGN_OR_RETURN(std::string file, ReadWholeFile(file_source.path));
  StatusOr<Tensor> tensor = DecodeFile(std::move(file), file_source, target, note);
  if (tensor.ok()) tensor = FitToTarget(*tensor, target, note);
  TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "'", file_source.path, "'"));
  return tensor;
}

std::optional<std::string> FileOfFeed(const std::string& source, DataType dtype) {
  const std::string path = ParseFileSource(source).path;
  if (!Exists(path) || (LooksLikeTensorLiteral(source) && ParseTensorLiteral(source, dtype).ok()))
    return std::nullopt;
  return path;
}

StatusOr<Tensor> FitToTarget(const Tensor& tensor, const FeedTarget& target,
                             const WarningHandler& note) {
  if (target.dtype == DT_INVALID) return tensor;
  TF_ASSIGN_OR_RETURN(Tensor converted, ConvertTensor(tensor, target.dtype));
  if (note && NpyStorageType(tensor.dtype()) != NpyStorageType(target.dtype)) {
    note(StrCat("converted the value for '", target.name, "' from ",
                DataTypePythonName(tensor.dtype()), " to ", DataTypePythonName(target.dtype)));
  }
  return converted;
}

StatusOr<std::vector<std::pair<std::string, Tensor>>> ReadFeedArchive(const std::string& path) {
  TF_ASSIGN_OR_RETURN(const std::string file, ReadPlainFile(path));
  const StatusOr<Names> names = ListNpzArrays(file);
  TF_RETURN_IF_ERROR(errors::WithContext(names.status(), "'", path, "'"));
  std::vector<std::pair<std::string, Tensor>> arrays;
  for (const std::string& name : *names) {
    StatusOr<Tensor> tensor = ParseNpzArray(file, name);
    TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "'", path, "'"));
    arrays.emplace_back(name, *std::move(tensor));
  }
  return arrays;
}

}  // namespace graphrun
