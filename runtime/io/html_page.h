// Makes one self-contained HTML page of a style, a script and the data that the script shows.
#ifndef GRAPHRUN_RUNTIME_IO_HTML_PAGE_H_
#define GRAPHRUN_RUNTIME_IO_HTML_PAGE_H_

#include <string>
#include <string_view>

namespace graphrun {

struct HtmlPage {
  // These two may hold anything that a model or a user has named.
  std::string_view title;
  std::string_view json;

  // These two are graphrun's own, and go in as they are. See cmake/embed_text.cmake.
  std::string_view style;
  std::string_view script;
};

// The script finds an empty body, and the JSON as the constant `data`. It must show names by
// `textContent`, never as markup. The page forbids itself to load anything.
std::string FillPage(const HtmlPage& page);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_HTML_PAGE_H_
