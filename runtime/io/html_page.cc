#include "runtime/io/html_page.h"

#include "absl/strings/str_replace.h"
#include "runtime/core/strings.h"
#include "runtime/io/escape.h"

namespace graphrun {
namespace {

constexpr char kPageHead[] = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

}  // namespace

std::string FillPage(const HtmlPage& page) {
  const std::string title =
      absl::StrReplaceAll(Printable(page.title), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
  // JSON has a `<` only within strings, and nothing else can end the element that holds it.
  const std::string json = absl::StrReplaceAll(std::string(page.json), {{"<", "\\u003c"}});
  return StrCat(kPageHead, "<title>", title, "</title>\n<style>\n", page.style,
                "</style>\n</head>\n<body>\n<script type=\"application/json\" id=\"data\">", json,
                "</script>\n<script type=\"module\">\n",
                "const data = JSON.parse(document.getElementById('data').textContent);\n",
                page.script, "</script>\n</body>\n</html>\n");
}

}  // namespace graphrun
