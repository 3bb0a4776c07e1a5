#include "runtime/io/csv_writer.h"

#include "absl/strings/str_replace.h"
#include "runtime/io/number.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun {
namespace {

bool WouldBeAFormula(const std::string& text) {
  const size_t start = text.find_first_not_of(" \t\r\n");
  return start != std::string::npos && start + 1 < text.size() &&
         std::string_view("=+-@").find(text[start]) != std::string_view::npos &&
         !ParseNumberLiteral(text);
}

// Any separator is quoted, since readers guess which one a file has.
std::string CellOfText(const std::string& text) {
  const bool is_blank = text.find_first_not_of(' ') == std::string::npos;
  if (!is_blank && text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  return StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

}  // namespace

std::string EncodeCsv(const Tensor& tensor, char separator, const WarningHandler& note) {
  const int64_t count = tensor.NumElements();
  const int64_t columns = tensor.dims() == 0 || count == 0 ? 1 : count / tensor.dim_size(0);
  int64_t formulas = 0;
  std::string out;
  for (int64_t i = 0; i < count; ++i) {
    if (tensor.dtype() != DT_STRING) {
      out += NumberText(tensor, i);
    } else if (const tstring& text = tensor.data<tstring>()[i]; WouldBeAFormula(text)) {
      out += CellOfText("'" + text);
      ++formulas;
    } else {
      out += CellOfText(text);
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
