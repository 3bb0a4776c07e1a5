#include "runtime/io/npy_header.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/strings/numbers.h"
#include "runtime/io/escape.h"
#include "runtime/io/literal_scanner.h"

namespace graphrun {
namespace {

struct NumericType {
  std::string_view code;
  DataType dtype;
};

constexpr NumericType kNumericTypes[] = {
    {"b1", DT_BOOL},      {"i1", DT_INT8},       {"i2", DT_INT16},  {"i4", DT_INT32},
    {"i8", DT_INT64},     {"u1", DT_UINT8},      {"u2", DT_UINT16}, {"u4", DT_UINT32},
    {"u8", DT_UINT64},    {"f2", DT_HALF},       {"f4", DT_FLOAT},  {"f8", DT_DOUBLE},
    {"c8", DT_COMPLEX64}, {"c16", DT_COMPLEX128}};

constexpr bool kIsLittleEndian = std::endian::native == std::endian::little;
constexpr std::string_view kNativeOrder = kIsLittleEndian ? "<" : ">";
constexpr std::string_view kSwappedOrder = kIsLittleEndian ? ">" : "<";

// The header's dict, before its dtype is interpreted.
struct Fields {
  std::optional<std::string> descr;
  std::optional<bool> fortran_order;
  std::optional<Dims> shape;
  bool is_structured = false;
  bool has_sizes = false;  // See NpyText::kSized. `descr` is then that of the bytes.
};

StatusOr<Dims> TakeSizes(LiteralScanner& scanner) {
  TF_RETURN_IF_ERROR(scanner.Expect('('));
  Dims sizes;
  while (!scanner.Accept(')')) {
    std::string word(scanner.TakeWord());
    if (word.ends_with('L')) word.pop_back();  // Python 2 wrote long integers so.
    if (!absl::SimpleAtoi(word, &sizes.emplace_back())) return scanner.Expected("a size");
    if (!scanner.At(')')) TF_RETURN_IF_ERROR(scanner.Expect(','));
  }
  return sizes;
}

// Takes "('name', 'descr')", and returns the descr; an empty one for anything else.
std::string TakeFieldNamed(std::string_view name, LiteralScanner& scanner) {
  if (!scanner.Accept('(') || scanner.TakeString().value_or("") != name || !scanner.Accept(',')) {
    return "";
  }
  const std::string descr = scanner.TakeString().value_or("");
  return scanner.Accept(')') ? descr : "";
}

// The descr of the bytes, if the list of fields is that of NpyText::kSized.
std::optional<std::string> TakeSizedDescr(LiteralScanner& scanner) {
  const std::string bytes = TakeFieldNamed("bytes", scanner);
  const bool is_sized = bytes.starts_with("|V") && scanner.Accept(',') &&
                        TakeFieldNamed("size", scanner) == "<i8" && scanner.Accept(']');
  return is_sized ? std::optional(bytes) : std::nullopt;
}

StatusOr<Fields> ParseFields(std::string_view text) {
  LiteralScanner scanner(text);
  Fields fields;
  TF_RETURN_IF_ERROR(scanner.Expect('{'));
  while (!scanner.Accept('}')) {
    TF_ASSIGN_OR_RETURN(const std::string key, scanner.TakeString());
    TF_RETURN_IF_ERROR(scanner.Expect(':'));
    if (key == "descr" && scanner.Accept('[')) {
      fields.descr = TakeSizedDescr(scanner);
      if (!fields.descr) return Fields{.is_structured = true};
      fields.has_sizes = true;
    } else if (key == "descr") {
      TF_ASSIGN_OR_RETURN(fields.descr, scanner.TakeString());
    } else if (key == "fortran_order") {
      const std::string_view word = scanner.TakeWord();
      if (word != "True" && word != "False") return scanner.Expected("True or False");
      fields.fortran_order = word == "True";
    } else if (key == "shape") {
      TF_ASSIGN_OR_RETURN(fields.shape, TakeSizes(scanner));
    } else {
      return errors::InvalidArgument("unknown key ", Quoted(key));
    }
    if (!scanner.At('}')) TF_RETURN_IF_ERROR(scanner.Expect(','));
  }
  if (!fields.descr || !fields.fortran_order || !fields.shape) {
    return errors::InvalidArgument("it lacks one of 'descr', 'fortran_order' and 'shape'");
  }
  return fields;
}

Status ParseDescr(const std::string_view descr, NpyHeader* header) {
  header->is_swapped = descr.starts_with(kSwappedOrder);
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.starts_with('O')) {
    return errors::InvalidArgument(
        "the array holds pickled Python objects; save it as a plain array, such as "
        "array.astype('float32') or array.astype('S')");
  }
  const auto* const numeric = std::ranges::find(kNumericTypes, code, &NumericType::code);
  if (numeric != std::end(kNumericTypes)) {
    header->dtype = numeric->dtype;
    header->item_size = DataTypeSize(numeric->dtype);
    return OkStatus();
  }
  if (code.starts_with('U')) header->text = NpyText::kUnicode;
  if (code.starts_with('V')) header->text = NpyText::kWhole;
  uint32_t length = 0;
  if (code.find_first_of("SUV") == 0 && absl::SimpleAtoi(std::string(code.substr(1)), &length) &&
      length > 0) {
    header->dtype = DT_STRING;
    header->item_size = int64_t{length} * (header->text == NpyText::kUnicode ? 4 : 1);
    return OkStatus();
  }
  return errors::InvalidArgument("NumPy's dtype ", Quoted(descr),
                                 " is not one that a tensor can have; convert it with astype()");
}

// The text of the dict.
StatusOr<std::string_view> TakeHeaderText(std::string_view* bytes) {
  if (!bytes->starts_with(kNpyMagic)) return errors::InvalidArgument("not a .npy file");
  const Status truncated = errors::DataLoss("the file is truncated: it ends in its header");
  const std::string_view rest = bytes->substr(kNpyMagic.size());
  constexpr size_t kVersionSize = 2;
  if (rest.size() < kVersionSize) return truncated;
  const int version = static_cast<unsigned char>(rest[0]);
  if (version < 1 || version > 3) {
    return errors::InvalidArgument("the file has .npy version ", version,
                                   "; graphrun reads versions 1 to 3");
  }
  const size_t text_start = kVersionSize + (version == 1 ? 2 : 4);
  if (rest.size() < text_start) return truncated;
  size_t length = 0;
  for (size_t i = text_start; i-- > kVersionSize;) {
    length = length << 8 | static_cast<unsigned char>(rest[i]);
  }
  if (rest.size() - text_start < length) return truncated;
  *bytes = rest.substr(text_start + length);
  return rest.substr(text_start, length);
}

StatusOr<std::string> Descr(DataType dtype, int64_t item_size, NpyText text) {
  if (text == NpyText::kSized) {
    return StrCat("[('bytes', '|V", item_size - sizeof(int64_t), "'), ('size', '<i8')]");
  }
  if (dtype == DT_STRING) return StrCat(text == NpyText::kWhole ? "'|V" : "'|S", item_size, "'");
  const auto* const numeric = std::ranges::find(kNumericTypes, dtype, &NumericType::dtype);
  if (numeric == std::end(kNumericTypes)) {
    return errors::InvalidArgument("a .npy file cannot hold ", DataTypePythonName(dtype));
  }
  return StrCat("'", item_size == 1 ? "|" : kNativeOrder, numeric->code, "'");
}

}  // namespace

StatusOr<NpyHeader> TakeNpyHeader(std::string_view* bytes) {
  TF_ASSIGN_OR_RETURN(const std::string_view text, TakeHeaderText(bytes));
  const StatusOr<Fields> fields = ParseFields(text);
  TF_RETURN_IF_ERROR(errors::WithContext(fields.status(), "the .npy header is damaged"));
  if (fields->is_structured) {
    return errors::InvalidArgument(
        "the array has a structured dtype; save the field that you need as an array of its own");
  }
  NpyHeader header;
  header.is_fortran_order = *fields->fortran_order;
  TF_RETURN_IF_ERROR(ParseDescr(*fields->descr, &header));
  if (fields->has_sizes) {
    header.text = NpyText::kSized;
    header.item_size += sizeof(int64_t);
  }
  TF_RETURN_IF_ERROR(TensorShape::BuildTensorShape(*fields->shape, &header.shape));
  return header;
}

StatusOr<std::string> EncodeNpyHeader(DataType dtype, int64_t item_size, const TensorShape& shape,
                                      NpyText form) {
  TF_ASSIGN_OR_RETURN(const std::string descr, Descr(dtype, item_size, form));
  std::string text =
      StrCat("{'descr': ", descr, ", 'fortran_order': False, 'shape': (",
             strings::StrJoin(shape.dim_sizes(), ", "), shape.dims() == 1 ? "," : "", "), }");

  // The data starts on a multiple of 64. Even at kMaxRank the length fits version 1's two bytes.
  constexpr size_t kAlignment = 64;
  constexpr size_t kPrefixSize = kNpyMagic.size() + 4;
  text.append(kAlignment - 1 - (kPrefixSize + text.size()) % kAlignment, ' ');
  text += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() & 0xff),
                                          static_cast<char>(text.size() >> 8)};
  return StrCat(kNpyMagic, version_and_length, text);
}

}  // namespace graphrun
