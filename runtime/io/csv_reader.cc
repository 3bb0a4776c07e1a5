#include "runtime/io/csv_reader.h"

#include <algorithm>

#include "absl/strings/str_replace.h"

namespace graphrun {
namespace {

std::string_view AfterPadding(std::string_view text, const CsvDialect& dialect) {
  if (!dialect.allows_padding || dialect.separator == ' ') return text;
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}

}  // namespace

std::string CsvField::Text() const {
  if (!is_quoted) return std::string(raw);
  return absl::StrReplaceAll({raw.data(), raw.size()}, {{"\"\"", "\""}});
}

StatusOr<CsvField> TakeCsvField(std::string_view* text, const CsvDialect& dialect) {
  const auto ends_field = [&](char c) { return c == dialect.separator || c == '\r' || c == '\n'; };
  const std::string_view quoted = AfterPadding(*text, dialect);
  if (!dialect.has_quotes || !quoted.starts_with('"')) {
    const std::string_view raw(text->begin(), std::ranges::find_if(*text, ends_field));
    text->remove_prefix(raw.size());
    return CsvField{raw};
  }
  size_t end = quoted.find('"', 1);
  while (end != std::string_view::npos && quoted.substr(end).starts_with("\"\"")) {
    end = quoted.find('"', end + 2);
  }
  if (end == std::string_view::npos) return errors::InvalidArgument("a quoted field does not end");
  *text = AfterPadding(quoted.substr(end + 1), dialect);
  if (!text->empty() && !ends_field(text->front())) {
    return errors::InvalidArgument("a quote within a quoted field must be doubled");
  }
  return CsvField{quoted.substr(1, end - 1), true};
}

}  // namespace graphrun
