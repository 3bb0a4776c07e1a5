#include "tests/support/node_text.h"

#include <sstream>

#include "runtime/io/escape.h"
#include "runtime/io/tensor_literal.h"

namespace graphrun::test {
namespace {

std::string ShapeFields(std::string_view shape) {
  if (shape == "?") return "unknown_rank: true";
  const PartialTensorShape parsed = ParseShapeLiteral(shape).value();
  std::string text;
  for (const int64_t size : parsed.dim_sizes()) StrAppend(&text, "dim { size: ", size, " } ");
  return text;
}

std::string AttrText(std::string_view name, std::string_view fields) {
  return StrCat(" attr { key: '", name, "' value { ", fields, " } }");
}

std::string ValueFields(std::string_view value) {
  if (value.starts_with("DT_")) return StrCat("type: ", value);
  if (value.starts_with('[') || value == "?") return StrCat("shape { ", ShapeFields(value), " }");
  return StrCat(value == "true" || value == "false" ? "b: " : "i: ", value);
}

}  // namespace

std::string NodeText(std::string_view name, std::string_view op,
                     const std::vector<std::string>& inputs, std::string_view attrs) {
  std::string text = StrCat("node { name: ", Quoted(name), " op: ", Quoted(op));
  for (const std::string& input : inputs) StrAppend(&text, " input: ", Quoted(input));
  std::istringstream words{std::string(attrs)};
  for (std::string word; words >> word;) {
    const size_t equals = word.find('=');
    text += AttrText(word.substr(0, equals), ValueFields(word.substr(equals + 1)));
  }
  return text + " }\n";
}

std::string PlaceholderText(std::string_view name, std::string_view shape, std::string_view dtype) {
  return NodeText(name, "Placeholder", {}, StrCat("dtype=", dtype, " shape=", shape));
}

std::string ConstText(std::string_view name, std::string_view shape, std::string_view values,
                      std::string_view dtype) {
  const std::string tensor = StrCat("tensor { dtype: ", dtype, " tensor_shape { ",
                                    ShapeFields(shape), " } ", values, " }");
  return StrCat("node { name: ", Quoted(name), " op: 'Const'",
                AttrText("dtype", ValueFields(dtype)), AttrText("value", tensor), " }\n");
}

}  // namespace graphrun::test
