#include "runtime/registry/op_spec.h"

#include <google/protobuf/io/tokenizer.h>

#include <algorithm>
#include <charconv>
#include <sstream>

#include "absl/strings/ascii.h"
#include "runtime/core/text_proto.h"
#include "runtime/registry/attr_proto.h"
#include "runtime/registry/plain_default.h"

namespace graphrun {
namespace {

// Reads tokens from a spec, skipping the spaces between them.
class Scanner {
 public:
  explicit Scanner(std::string_view spec) : spec_(spec), rest_(spec) { Advance(0); }

  bool AtEnd() const { return rest_.empty(); }
  bool AtQuote() const { return rest_.starts_with('\'') || rest_.starts_with('"'); }
  std::string_view rest() const { return rest_; }

  bool Accept(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    Advance(symbol.size());
    return true;
  }

  Status Expect(std::string_view symbol) {
    return Accept(symbol) ? OkStatus() : Error("expected '", symbol, "'");
  }

  // The identifier ahead, which is empty if there is none.
  std::string_view PeekWord() const {
    if (rest_.empty() || !absl::ascii_isalpha(rest_.front())) return {};
    const auto* end = std::find_if(rest_.begin(), rest_.end(),
                                   [](char c) { return !absl::ascii_isalnum(c) && c != '_'; });
    return {rest_.begin(), end};
  }

  // Accepts "word(".
  bool AcceptCall(std::string_view word) {
    Scanner ahead = *this;
    if (!ahead.Accept(word) || !ahead.Accept("(")) return false;
    *this = ahead;
    return true;
  }

  // Reads "name:".
  StatusOr<std::string> Label() {
    const std::string_view name = PeekWord();
    if (name.empty()) return Error("expected a name that starts with a letter");
    Accept(name);
    TF_RETURN_IF_ERROR(Expect(":"));
    return std::string(name);
  }

  StatusOr<std::string> QuotedString() {
    if (!AtQuote()) return Error("expected a quoted string");
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != rest_.front()) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) return Error("the string has no closing quote");
    std::string text;
    google::protobuf::io::Tokenizer::ParseString(std::string(rest_.substr(0, end + 1)), &text);
    Advance(end + 1);
    return text;
  }

  StatusOr<int64_t> Integer() {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) return Error("expected an integer");
    Advance(end - rest_.data());
    return value;
  }

  template <typename... Args>
  Status Error(const Args&... args) const {
    return errors::InvalidArgument("column ", spec_.size() - rest_.size() + 1, ": ", args...);
  }

 private:
  void Advance(size_t count) {
    rest_.remove_prefix(count);
    while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
  }

  std::string_view spec_;
  std::string_view rest_;
};

// The types that a word such as `numbertype` stands for; empty for any other word.
DataTypeSlice TypeFamily(std::string_view word) {
  if (word == "numbertype" || word == "numerictype") return NumberTypes();
  if (word == "realnumbertype" || word == "realnumerictype") return RealNumberTypes();
  if (word == "quantizedtype") return QuantizedTypes();
  return {};
}

Status ParseAllowedTypes(Scanner& scanner, DataTypeVector* types) {
  const std::string_view word = scanner.PeekWord();
  const std::optional<DataType> single = DataTypeFromString(word);
  const DataTypeSlice named = single ? DataTypeSlice(&*single, 1) : TypeFamily(word);
  if (named.empty() || IsRefType(named.front())) {
    return scanner.Error("expected a dtype, found '", word, "'");
  }
  scanner.Accept(word);
  for (const DataType dtype : named) {
    if (std::find(types->begin(), types->end(), dtype) == types->end()) types->push_back(dtype);
  }
  return OkStatus();
}

// What follows "{": strings, or dtypes and their families.
Status ParseEnum(Scanner& scanner, AttrDef* attr) {
  const bool of_strings = scanner.AtQuote();
  std::vector<std::string> strings;
  DataTypeVector types;
  do {
    if (of_strings) {
      TF_ASSIGN_OR_RETURN(strings.emplace_back(), scanner.QuotedString());
    } else {
      TF_RETURN_IF_ERROR(ParseAllowedTypes(scanner, &types));
    }
  } while (scanner.Accept(",") && !scanner.rest().starts_with('}'));
  attr->kind = of_strings ? AttrKind::kString : AttrKind::kType;
  attr->allowed_values = of_strings ? AttrValue(std::move(strings)) : AttrValue(std::move(types));
  return scanner.Expect("}");
}

Status ParseElementType(Scanner& scanner, AttrDef* attr) {
  if (scanner.Accept("{")) return ParseEnum(scanner, attr);
  const std::string_view word = scanner.PeekWord();
  if (const DataTypeSlice family = TypeFamily(word); !family.empty()) {
    attr->kind = AttrKind::kType;
    attr->allowed_values = DataTypeVector(family.begin(), family.end());
    return scanner.Expect(word);
  }
  for (int i = 0; i <= static_cast<int>(AttrKind::kFunc); ++i) {
    attr->kind = static_cast<AttrKind>(i);
    if (word == AttrTypeString(attr->kind, false)) return scanner.Expect(word);
  }
  if (word == "list") return scanner.Error("expected list(type), where the type is not a list");
  return scanner.Error("expected an attr type, found '", word, "'");
}

// A default is written as the text format writes the attr's field.
StatusOr<AttrValue> ParseDefault(const Scanner& scanner, const AttrDef& attr) {
  if (auto value = ParsePlainDefault(scanner.rest(), attr.kind, attr.is_list)) return *value;
  constexpr const char* kFields[] = {"s", "i", "f", "b", "type", "shape", "tensor", "func"};
  std::string text = StrCat(kFields[static_cast<int>(attr.kind)], ": ", scanner.rest());
  if (attr.is_list) {
    if (!scanner.rest().starts_with('[')) return scanner.Error("expected a list in [brackets]");
    text = StrCat("list { ", text, " }");
  }
  proto::AttrValue value;
  if (const std::optional<TextProtoError> error = ParseTextProto(text, &value)) {
    return scanner.Error("the default is not a valid ", AttrTypeString(attr.kind, attr.is_list),
                         ": ", error->message);
  }
  return AttrValueFromProto(value, ConstantFromProto);
}

Status ParseArgType(Scanner& scanner, const OpDef& op, ArgDef* arg) {
  const std::string_view word = scanner.PeekWord();
  const std::optional<DataType> dtype = DataTypeFromString(word);
  const AttrDef* attr = op.FindAttr(word);
  if (dtype && !IsRefType(*dtype)) {
    arg->type = *dtype;
  } else if (attr == nullptr) {
    return scanner.Error("expected a dtype or one of the op's attrs, found '", word, "'");
  } else if (attr->kind != AttrKind::kType || (attr->is_list && !arg->number_attr.empty())) {
    return scanner.Error("attr '", word, "' has type ", AttrTypeString(attr->kind, attr->is_list),
                         ", which cannot give this argument's dtype");
  } else {
    (attr->is_list ? arg->type_list_attr : arg->type_attr) = word;
  }
  return scanner.Expect(word);
}

// Reads "N *" if that is what lies ahead.
Status ParseArgCount(Scanner& scanner, const OpDef& op, ArgDef* arg) {
  const std::string_view word = scanner.PeekWord();
  Scanner ahead = scanner;
  if (!ahead.Accept(word) || !ahead.Accept("*")) return OkStatus();
  const AttrDef* attr = op.FindAttr(word);
  if (attr == nullptr || attr->kind != AttrKind::kInt || attr->is_list) {
    return scanner.Error("expected one of the op's int attrs, found '", word, "'");
  }
  if (attr->minimum.value_or(0) < 0) {
    return scanner.Error("attr '", word, "' is a length, so its minimum cannot be negative");
  }
  arg->number_attr = word;
  scanner = ahead;
  return OkStatus();
}

std::string* DescriptionOf(std::string_view name, OpDef* op) {
  for (std::vector<ArgDef>* args : {&op->inputs, &op->outputs}) {
    for (ArgDef& arg : *args) {
      if (arg.name == name) return &arg.description;
    }
  }
  for (AttrDef& attr : op->attrs) {
    if (attr.name == name) return &attr.description;
  }
  return nullptr;
}

}  // namespace

StatusOr<AttrDef> ParseAttrSpec(std::string_view spec) {
  Scanner scanner(spec);
  AttrDef attr;
  if (DataTypeFromString(scanner.PeekWord())) {
    return scanner.Error("an attr cannot be named like a dtype");
  }
  TF_ASSIGN_OR_RETURN(attr.name, scanner.Label());
  attr.is_list = scanner.AcceptCall("list");
  TF_RETURN_IF_ERROR(ParseElementType(scanner, &attr));
  if (attr.is_list) TF_RETURN_IF_ERROR(scanner.Expect(")"));

  if (scanner.rest().starts_with(">=")) {
    if (!attr.is_list && attr.kind != AttrKind::kInt) {
      return scanner.Error("only ints and lists can have a minimum");
    }
    scanner.Accept(">=");
    if (attr.is_list && scanner.rest().starts_with('-')) {
      return scanner.Error("a list's minimum length cannot be negative");
    }
    TF_ASSIGN_OR_RETURN(attr.minimum, scanner.Integer());
  }
  if (scanner.Accept("=")) {
    TF_ASSIGN_OR_RETURN(attr.default_value, ParseDefault(scanner, attr));
  } else if (!scanner.AtEnd()) {
    return scanner.Error("unexpected '", scanner.rest(), "'");
  }
  return attr;
}

StatusOr<ArgDef> ParseArgSpec(std::string_view spec, const OpDef& op) {
  Scanner scanner(spec);
  ArgDef arg;
  TF_ASSIGN_OR_RETURN(arg.name, scanner.Label());
  arg.is_ref = scanner.AcceptCall("Ref");
  TF_RETURN_IF_ERROR(ParseArgCount(scanner, op, &arg));
  TF_RETURN_IF_ERROR(ParseArgType(scanner, op, &arg));
  if (arg.is_ref) TF_RETURN_IF_ERROR(scanner.Expect(")"));
  if (!scanner.AtEnd()) return scanner.Error("unexpected '", scanner.rest(), "'");
  return arg;
}

void ApplyDoc(std::string_view doc, OpDef* op) {
  std::istringstream lines{std::string(doc)};
  std::string* section = &op->description;
  std::string gap;  // The line ends seen since the last line of text.
  for (std::string line; std::getline(lines, line); gap += '\n') {
    Scanner scanner(line);
    if (scanner.AtEnd()) continue;
    Scanner after_label = scanner;
    const StatusOr<std::string> label = after_label.Label();
    std::string* labelled = label.ok() ? DescriptionOf(*label, op) : nullptr;
    if (labelled != nullptr) {
      section = labelled;
      *section = after_label.rest();
    } else if (op->summary.empty()) {
      op->summary = scanner.rest();
    } else {
      StrAppend(section, section->empty() ? "" : gap, scanner.rest());
    }
    gap.clear();
  }
}

}  // namespace graphrun
