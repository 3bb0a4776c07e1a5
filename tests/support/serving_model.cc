#include "tests/support/serving_model.h"

#include "runtime/core/strings.h"
#include "tests/support/node_text.h"

namespace graphrun::test {
namespace {

constexpr char kServingNodesWithLists[] = R"(
node { name: 'parsed' op: 'ParseExample' input: ['examples', 'no_names', 'x_key', 'no_default']
  attr { key: 'Nsparse' value { i: 0 } } attr { key: 'Ndense' value { i: 1 } }
  attr { key: 'sparse_types' value { list {} } } attr { key: 'Tdense' value { list { type: DT_FLOAT } } }
  attr { key: 'dense_shapes' value { list { shape { dim { size: 1 } } } } } }
node { name: 'in' op: 'Enter' input: 'go' attr { key: 'T' value { type: DT_BOOL } }
  attr { key: 'frame_name' value { s: 'f' } } }
)";

std::string ServingGraphText(int factor) {
  return StrCat(
      PlaceholderText("x", "[?,2]"), ConstText("factor", "[]", StrCat("float_val: ", factor)),
      NodeText("y", "Mul", {"x", "factor"}), PlaceholderText("id", "[?]", "DT_INT64"),
      PlaceholderText("text", "[?]", "DT_STRING"), PlaceholderText("examples", "[?]", "DT_STRING"),
      ConstText("no_names", "[0]", "", "DT_STRING"), ConstText("no_default", "[0]", ""),
      ConstText("x_key", "[]", "string_val: 'x'", "DT_STRING"), kServingNodesWithLists,
      NodeText("scores", "Mul", {"parsed", "factor"}), NodeText("table_shape", "Shape", {"parsed"}),
      ConstText("label", "[]", "string_val: 'only'", "DT_STRING"),
      NodeText("classes", "Fill", {"table_shape", "label"}, "T=DT_STRING"),
      PlaceholderText("ids", "[?]", "DT_INT32"),
      ConstText("table", "[3]", "float_val: [10, 11, 12]"),
      NodeText("values", "Gather", {"table", "ids"}, "Tparams=DT_FLOAT Tindices=DT_INT32"),
      NodeText("ids_shape", "Shape", {"ids"}, "T=DT_INT32"),
      NodeText("id_count", "Size", {"ids"}, "T=DT_INT32"),
      NodeText("rows", "Fill", {"ids_shape", "id_count"}, "T=DT_INT32"),
      ConstText("axes", "[2]", "int_val: [0, 1]", "DT_INT32"),
      NodeText("sum", "Sum", {"x", "axes"}),
      NodeText("counter", "VariableV2", {}, "dtype=DT_FLOAT shape=[]"),
      ConstText("zero", "[]", "float_val: 0"), ConstText("one", "[]", "float_val: 1"),
      NodeText("init", "Assign", {"counter", "zero"}),
      NodeText("count", "AssignAdd", {"counter", "one"}),
      PlaceholderText("path", "[]", "DT_STRING"), NodeText("contents", "ReadFile", {"path"}, ""),
      PlaceholderText("go", "[]", "DT_BOOL"),
      NodeText("merge", "Merge", {"in", "next"}, "T=DT_BOOL N=2"),
      NodeText("cond", "LoopCond", {"merge"}, ""),
      NodeText("switch", "Switch", {"merge", "cond"}, "T=DT_BOOL"),
      NodeText("next", "NextIteration", {"switch:1"}, "T=DT_BOOL"),
      NodeText("done", "Exit", {"switch"}, "T=DT_BOOL"));
}

// `role` is "inputs" or "outputs".
std::string ArgumentText(const char* role, const char* key, const char* node, const char* dtype,
                         const char* shape = "unknown_rank: true") {
  return StrCat(role, " { key: '", key, "' value { name: '", node, ":0' dtype: DT_", dtype,
                " tensor_shape { ", shape, " } } }\n");
}

std::string SignatureText(const char* name, const char* method, const std::string& arguments) {
  return StrCat("signature_def { key: '", name, "' value { ", arguments,
                "method_name: 'tensorflow/serving/", method, "' } }\n");
}

}  // namespace

std::string ServingModelText(int factor) {
  const auto in = [](auto... words) { return ArgumentText("inputs", words...); };
  const auto out = [](auto... words) { return ArgumentText("outputs", words...); };
  const char* const pairs = "dim { size: -1 } dim { size: 2 }";
  const std::string examples = in("inputs", "examples", "STRING");
  return StrCat(
      "saved_model_schema_version: 1\nmeta_graphs { meta_info_def { tags: 'serve' }\ngraph_def {\n",
      ServingGraphText(factor), "versions { producer: 27 } }\n",
      "collection_def { key: 'saved_model_main_op' value { node_list { value: 'init' } } }\n",
      SignatureText("serving_default", "predict",
                    in("x", "x", "FLOAT", pairs) + out("y", "y", "FLOAT", pairs)),
      SignatureText("pair", "predict",
                    in("id", "id", "INT64") + in("text", "text", "STRING") +
                        out("id", "id", "INT64") + out("text", "text", "STRING") +
                        out("text_bytes", "text", "STRING")),
      SignatureText(
          "classify", "classify",
          examples + out("scores", "scores", "FLOAT") + out("classes", "classes", "STRING")),
      SignatureText("regress", "regress", examples + out("outputs", "scores", "FLOAT")),
      SignatureText("look_up", "predict",
                    in("ids", "ids", "INT32") + out("values", "values", "FLOAT") +
                        out("rows", "rows", "INT32")),
      SignatureText("sum", "predict", in("x", "x", "FLOAT", pairs) + out("sum", "sum", "FLOAT")),
      SignatureText("count", "predict", out("count", "count", "FLOAT")),
      SignatureText("read", "predict",
                    in("path", "path", "STRING") + out("contents", "contents", "STRING")),
      SignatureText("spin", "predict", in("go", "go", "BOOL") + out("done", "done", "BOOL")),
      "}\n");
}

}  // namespace graphrun::test
