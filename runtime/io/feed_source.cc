#include "runtime/io/feed_source.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>

#include "runtime/io/convert_tensor.h"
#include "runtime/io/csv.h"
#include "runtime/io/escape.h"
#include "runtime/io/image/codecs.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/npy.h"
#include "runtime/io/npz.h"
#include "runtime/io/plain_file.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun {
namespace {

using Names = std::vector<std::string>;

struct FileSource {
  std::string path;
  std::optional<std::string> array;
};

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

FileSource SplitArrayName(const std::string& source) {
  constexpr std::string_view kExtension = ".npz";
  const size_t extension = source.find(StrCat(kExtension, ":"));
  if (extension == std::string::npos || Exists(source)) return {source};
  const size_t colon = extension + kExtension.size();
  return {source.substr(0, colon), source.substr(colon + 1)};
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

// A row for each example, unless the whole matrix is one value of the target's shape.
StatusOr<Tensor> FitMatrix(const Tensor& matrix, const PartialTensorShape& shape, bool has_commas) {
  if (shape.unknown_rank()) return matrix;
  const int64_t rows = matrix.dim_size(0);
  const int64_t columns = matrix.dim_size(1);
  TensorShape whole;
  if (shape.dims() != 2 && shape.AsTensorShape(&whole) && whole.num_elements() == rows * columns) {
    return matrix.Reshaped(whole);
  }
  if (shape.dims() == 1 && rows == 1) return matrix.Reshaped({columns});
  TensorShape example;
  if (shape.dims() == 0 ||
      !PartialTensorShape(shape.dim_sizes().subspan(1)).AsTensorShape(&example)) {
    return matrix;
  }
  const bool is_one_example = example == matrix.shape();
  if (example.num_elements() != columns && !is_one_example) {
    const bool may_be_decimals = has_commas && columns == 2 * example.num_elements();
    return errors::InvalidArgument(
        "it has ", columns, " columns, but an input of shape ", shape, " takes ",
        example.num_elements(),
        may_be_decimals ? "; if its commas are decimal commas, write points instead" : "");
  }
  example.InsertDim(0, is_one_example ? 1 : rows);
  return matrix.Reshaped(example);
}

StatusOr<Tensor> DecodeTextFeed(std::string_view text, const FeedTarget& target,
                                const WarningHandler& note) {
  if (text.starts_with('[')) return ParseTensorLiteral(text, target.dtype);
  const DataType dtype = target.dtype == DT_INVALID ? DT_FLOAT : target.dtype;
  TF_ASSIGN_OR_RETURN(const Tensor matrix, ParseCsv(text, dtype, note));
  return FitMatrix(matrix, target.shape, text.find(',') != std::string_view::npos);
}

// A string takes a file as it is, be it compressed or an archive, unless it is meant as an array.
bool IsOneString(std::string_view bytes, const FileSource& source, const FeedTarget& target) {
  const auto has_ending = [&source](const char* ending) { return source.path.ends_with(ending); };
  return target.dtype == DT_STRING && !source.array && !IsNpy(bytes) &&
         std::ranges::none_of(std::array{".npy", ".npz", ".npy.gz"}, has_ending);
}

StatusOr<Tensor> DecodeFile(std::shared_ptr<const MappedFile> file, const FileSource& source,
                            const FeedTarget& target, const WarningHandler& note) {
  TF_RETURN_IF_ERROR(CheckNotLfsPointer(file->bytes()));
  if (IsOneString(file->bytes(), source, target)) {
    const Dims ones(std::max(target.shape.dims(), 0), 1);
    return Tensor::Scalar(tstring(file->bytes())).Reshaped(TensorShape(ones));
  }
  TF_ASSIGN_OR_RETURN(file, MakePlain(std::move(file)));
  const std::string_view bytes = file->bytes();
  if (source.array || IsZip(bytes)) {
    TF_ASSIGN_OR_RETURN(const Names names, ListNpzArrays(bytes));
    TF_ASSIGN_OR_RETURN(const std::string name, ChooseArray(names, source, target));
    return ParseNpzArray(bytes, name);
  }
  if (IsNpy(bytes)) return ParseNpy(bytes);
  if (!bytes.empty() && LooksLikeText(bytes)) return DecodeTextFeed(bytes, target, note);
  if (DetectImageFormat(bytes).ok()) {
    return errors::InvalidArgument("this is an image; give it with --image instead of --feed");
  }
  return errors::InvalidArgument(bytes.empty() ? "it is empty" : "not a .npy, .npz or .csv file",
                                 "; save the input with numpy.save");
}

}  // namespace

StatusOr<Tensor> ReadFeed(const std::string& source, const FeedTarget& target,
                          const WarningHandler& note) {
  if (source.empty()) return errors::InvalidArgument("expected a file or a literal after '='");
  const FileSource file_source = SplitArrayName(source);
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
  TF_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(file_source.path));
  StatusOr<Tensor> tensor = DecodeFile(file, file_source, target, note);
  if (tensor.ok()) tensor = FitToTarget(*tensor, target, note);
  TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "'", file_source.path, "'"));
  return tensor;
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
  TF_ASSIGN_OR_RETURN(const auto file, OpenPlainFile(path));
  const StatusOr<Names> names = ListNpzArrays(file->bytes());
  TF_RETURN_IF_ERROR(errors::WithContext(names.status(), "'", path, "'"));
  std::vector<std::pair<std::string, Tensor>> arrays;
  for (const std::string& name : *names) {
    StatusOr<Tensor> tensor = ParseNpzArray(file->bytes(), name);
    TF_RETURN_IF_ERROR(errors::WithContext(tensor.status(), "'", path, "'"));
    arrays.emplace_back(name, *std::move(tensor));
  }
  return arrays;
}

}  // namespace graphrun
