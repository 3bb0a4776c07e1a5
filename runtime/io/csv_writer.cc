#include "runtime/io/csv_writer.h"

#include <algorithm>

#include "runtime/io/number.h"
#include "runtime/io/typed_number.h"

namespace graphrun {

bool WouldBeAFormula(std::string_view text) {
  text = WithoutSpaces(text);
  return text.size() > 1 && std::string_view("=+-@").find(text[0]) != std::string_view::npos &&
         !IsTypedNumber(text);
}

void AppendCsvCell(std::string_view text, std::string* out) {
  // Any separator is quoted, since readers guess which one a file has.
  const auto needs_quotes = [](char c) {
    return c == ',' || c == ';' || c == '\t' || c == '"' || c == '\r' || c == '\n';
  };
  const bool is_blank = text.find_first_not_of(' ') == std::string_view::npos;
  if (!is_blank && std::ranges::none_of(text, needs_quotes)) {
    *out += text;
    return;
  }
  *out += '"';
  for (const char c : text) out->append(c == '"' ? 2 : 1, c);
  *out += '"';
}

std::string EncodeCsv(const Tensor& tensor, char separator, const WarningHandler& note) {
  const int64_t count = tensor.NumElements();
  const int64_t columns = tensor.dims() == 0 || count == 0 ? 1 : count / tensor.dim_size(0);
  int64_t formulas = 0;
  std::string out;
  for (int64_t i = 0; i < count; ++i) {
    if (tensor.dtype() != DT_STRING) {
      out += NumberText(tensor, i);
    } else if (const tstring& text = tensor.data<tstring>()[i]; WouldBeAFormula(text)) {
      AppendCsvCell("'" + text, &out);
      ++formulas;
    } else {
      AppendCsvCell(text, &out);
    }
    out += (i + 1) % columns == 0 ? '\n' : separator;
  }
  if (note && formulas > 0) {
    note(StrCat("put an apostrophe before ", formulas,
                " of the strings, which a spreadsheet would ",
                "run as formulas; .json and .npy keep them as they are"));
  }
  return out;
}

}  // namespace graphrun
