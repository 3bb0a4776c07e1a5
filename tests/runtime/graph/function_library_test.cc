// Reading and writing functions in their file form.
#include "runtime/graph/function_library.h"

#include "runtime/graph/export.h"
#include "tests/support/node_text.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

// Sums a list of any length and type, and returns the list too.
constexpr char kSumAll[] = R"(
  function {
    signature {
      name: "SumAll"
      input_arg { name: "xs" type_attr: "T" number_attr: "N" }
      output_arg { name: "sum" type_attr: "T" }
      output_arg { name: "same" type_attr: "T" number_attr: "N" }
      attr { name: "T" type: "type" default_value { type: DT_FLOAT } }
      attr { name: "N" type: "int" }
    }
    node_def {
      name: "add" op: "AddN" input: "xs"
      attr { key: "T" value { placeholder: "T" } }
      attr { key: "N" value { placeholder: "N" } }
    }
    ret { key: "sum" value: "add:sum:0" }
    ret { key: "same" value: "xs" }
  })";

// 0 + 1 + ... + n, by calling itself.
constexpr char kTriangle[] = R"(
  function {
    signature {
      name: "Triangle"
      input_arg { name: "n" type: DT_INT32 }
      output_arg { name: "y" type: DT_INT32 }
    }
    node_def {
      name: "if" op: "If" input: ["n", "n"]
      attr { key: "Tcond" value { type: DT_INT32 } }
      attr { key: "Tin" value { list { type: DT_INT32 } } }
      attr { key: "Tout" value { list { type: DT_INT32 } } }
      attr { key: "then_branch" value { func { name: "Step" } } }
      attr { key: "else_branch" value { func { name: "Same" } } }
    }
    ret { key: "y" value: "if:output:0" }
  }
  function {
    signature {
      name: "Same"
      input_arg { name: "n" type: DT_INT32 }
      output_arg { name: "y" type: DT_INT32 }
    }
    ret { key: "y" value: "n" }
  }
  function {
    signature {
      name: "Step"
      input_arg { name: "n" type: DT_INT32 }
      output_arg { name: "y" type: DT_INT32 }
    }
    node_def { name: "sum" op: "Add" input: ["n", "rest:y"] attr { key: "T" value { type: DT_INT32 } } }
    node_def { name: "rest" op: "Triangle" input: "less:z:0" }
    node_def { name: "one" op: "OnesLike" input: "n" attr { key: "T" value { type: DT_INT32 } } }
    node_def { name: "less" op: "Sub" input: ["n", "one:y:0"] attr { key: "T" value { type: DT_INT32 } } }
    ret { key: "y" value: "sum:z:0" }
  })";

std::string Library(std::string_view functions) { return StrCat("library {", functions, "}"); }

// A graph in which "y" calls a function of one float.
std::string CallTo(std::string_view body) {
  return PlaceholderText("x", "?") + NodeText("y", "F", {"x"}, "") +
         Library(StrCat(R"(
    function {
      signature {
        name: "F"
        input_arg { name: "x" type: DT_FLOAT }
        output_arg { name: "y" type: DT_FLOAT }
      })",
                        body, "}"));
}

StatusOr<Tensor> Fetch(const std::string& model, const Tensor& x, const std::string& name = "y") {
  TF_ASSIGN_OR_RETURN(Graph graph, ImportText(model));
  Session session(std::make_shared<Graph>(std::move(graph)));
  TF_ASSIGN_OR_RETURN(const std::vector<Tensor> results, session.Run({{"x", x}}, {name}));
  return results[0];
}

std::string Exported(const std::string& model) {
  return ValueOf(ExportGraph(ValueOf(ImportText(model)), {.is_bare = true}));
}

TEST(FunctionLibrary, FillsPlaceholdersAndExpandsLists) {
  const std::string model =
      PlaceholderText("x", "?") + NodeText("twice", "SumAll", {"x", "x"}, "N=2") +
      NodeText("y", "SumAll", {"x", "twice", "twice:2"}, "N=3") + Library(kSumAll);
  for (const std::string& form : {model, Exported(model)}) {
    EXPECT_TENSOR(ValueOf(Fetch(form, Scalar(1.F))), Scalar(4.F));
    EXPECT_TENSOR(ValueOf(Fetch(form, Scalar(1.F), "y:2")), Scalar(2.F));
  }
}

TEST(FunctionLibrary, FunctionsMayCallThemselvesUpToALimit) {
  const std::string model = PlaceholderText("x", "?", "DT_INT32") +
                            NodeText("y", "Triangle", {"x"}, "") + Library(kTriangle);
  for (const std::string& form : {model, Exported(model)}) {
    EXPECT_TENSOR(ValueOf(Fetch(form, Scalar(100))), Scalar(5050));
    EXPECT_ERROR(Fetch(form, Scalar(-1)).status(), ResourceExhausted,
                 "the limit on call depth is 1000");
  }
}

TEST(FunctionLibrary, EndlessRecursionIsAnError) {
  EXPECT_ERROR(Fetch(CallTo(R"(node_def { name: "again" op: "F" input: "x" }
                               ret { key: "y" value: "again:y:0" })"),
                     Scalar(1.F))
                   .status(),
               ResourceExhausted, "the limit on call depth is 1000");
}

TEST(FunctionLibrary, MissingOpsInBodiesAreReportedAtOnce) {
  const std::string model = CallTo(R"(node_def { name: "a" op: "First" input: "x" }
                                      node_def { name: "b" op: "Second" input: "a:out:3" }
                                      ret { key: "y" value: "b:out:0" })");
  EXPECT_ERROR(Fetch(model, Scalar(1.F)).status(), Unimplemented,
               "unknown op First (node 'a'); unknown op Second (node 'b')");
  EXPECT_TENSOR(ValueOf(Fetch(model, Scalar(1.F), "x")), Scalar(1.F));
  EXPECT_ERROR(ExportGraph(ValueOf(ImportText(model)), {.is_bare = true}).status(), Unimplemented,
               "unknown op First");
}

TEST(FunctionLibrary, WithoutControlOutputsAllStatefulNodesRun) {
  const std::string body = R"(
    node_def { name: "never" op: "Const" attr { key: "dtype" value { type: DT_BOOL } }
               attr { key: "value" value { tensor { dtype: DT_BOOL } } } }
    node_def { name: "check" op: "Assert" input: ["never:output:0", "x"]
               attr { key: "T" value { list { type: DT_FLOAT } } } }
    ret { key: "y" value: "x" })";
  EXPECT_ERROR(Fetch(CallTo(body), Scalar(1.F)).status(), InvalidArgument, "y/check");
  const auto with_control_output = [&body](std::string_view node) {
    return CallTo(StrCat(body, R"(control_ret { key: "done" value: ")", node, "\" }"));
  };
  EXPECT_OK(Fetch(with_control_output("never"), Scalar(1.F)).status());
  EXPECT_ERROR(Fetch(Exported(with_control_output("check")), Scalar(1.F)).status(), InvalidArgument,
               "y/check");
}

TEST(FunctionLibrary, NamesWhatIsWrongWithABody) {
  const std::pair<const char*, const char*> faults[] = {
      {"", "returns nothing for its result 'y'"},
      {R"(ret { key: "y" value: "z" })", "'z' names no argument"},
      {R"(ret { key: "y" value: "x:1" })", "'x:1' names no argument"},
      {R"(ret { key: "y" value: "x" } control_ret { key: "c" value: "c" })", "'c' names no node"},
      {R"(node_def { name: "a" op: "Neg" input: "x" attr { key: "T" value { placeholder: "U" } } })",
       "$U is given no value"},
      {R"(node_def { name: "a" op: "IsNan" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
          ret { key: "y" value: "a:y:0" })",
       "must be float, but 'a:0' is bool"},
      {R"(node_def { name: "a" op: "Neg" input: "a:y:0" attr { key: "T" value { type: DT_FLOAT } } })",
       "cycle"}};
  for (const auto& [body, message] : faults) {
    EXPECT_ERROR(Fetch(CallTo(body), Scalar(1.F)).status(), InvalidArgument, message);
  }
}

TEST(FunctionLibrary, RefusesASignatureThatNamesNoSuchAttr) {
  const std::string library =
      Library(R"(function { signature { name: "F" output_arg { name: "y" type_attr: "T" } } })");
  EXPECT_ERROR(ImportText(NodeText("y", "F", {}, "") + library).status(), InvalidArgument,
               "function 'F': argument 'y': 'T' is not an attr of type type");
}

TEST(ExportGraph, KeepsNodesEdgesAndEveryKindOfAttr) {
  const AttrMap attrs = {
      {"_s", "text"},
      {"_i", 3},
      {"_f", 0.5F},
      {"_b", true},
      {"_t", DT_HALF},
      {"_shape", PartialTensorShape({2, kUnknownDim})},
      {"_none", AttrValue()},
      {"_ss", std::vector<std::string>{"a", ""}},
      {"_is", Ints{1, -2}},
      {"_fs", std::vector{1.F}},
      {"_bs", std::vector{true, false}},
      {"_shapes", std::vector{PartialTensorShape(), PartialTensorShape(TensorShape())}}};
  TestGraph g;
  const std::vector<Tensor> values = {Iota({2, 3}), Vector<tstring>({"a", ""}),
                                      Iota({0, 2}, DT_INT8),
                                      Numbers(DT_FLOAT, {1 << 19}, std::vector<double>(1 << 19))};
  std::vector<std::string> inputs;
  for (const Tensor& value : values) inputs.push_back(g.Const(value));
  inputs.push_back("^" + g.Add("first", "NoOp", {}, attrs));
  g.Add("y", "IdentityN", inputs);

  const std::string bytes = ValueOf(ExportGraph(*g.get()));
  EXPECT_LT(bytes.size(), 1000);
  const auto graph = std::make_shared<Graph>(ValueOf(ImportText(bytes)));
  EXPECT_EQ(graph->NodeNamed("y")->control_inputs().at(0)->attrs().fingerprint(),
            attrs.fingerprint());
  const std::vector<Tensor> results = ValueOf(Session(graph).Run({}, {"y", "y:1", "y:2", "y:3"}));
  for (size_t i = 0; i < values.size(); ++i) EXPECT_TENSOR(results[i], values[i]);
}

TEST(FunctionLibrary, AnAttrThatDoublesWithEachCallIsRefused) {
  const std::string model = PlaceholderText("x", "?") + NodeText("y", "F", {"x"}, "") + Library(R"(
    function {
      signature {
        name: "F"
        input_arg { name: "x" type: DT_FLOAT }
        output_arg { name: "y" type: DT_FLOAT }
        attr { name: "g" type: "func" default_value { func { name: "F" } } }
      }
      node_def {
        name: "again" op: "F" input: "x"
        attr { key: "g" value { func { name: "F" attr { key: "a" value { placeholder: "g" } }
                                                 attr { key: "b" value { placeholder: "g" } } } } }
      }
      ret { key: "y" value: "again:y:0" }
    })");
  EXPECT_ERROR(Fetch(model, Scalar(1.F)).status(), ResourceExhausted, "the placeholder $g");
}

TEST(FunctionLibrary, ASignatureHasFewAttrsAndEachOnce) {
  const auto load = [](const std::string& attrs) {
    return ImportText(NodeText("y", "F", {}, "") +
                      Library("function { signature { name: 'F' " + attrs + " } }"))
        .status();
  };
  EXPECT_ERROR(load("input_arg { name: 'x' type: DT_FLOAT number_attr: 'N' } "
                    "attr { name: 'N' type: 'int' } "
                    "attr { name: 'N' type: 'string' default_value { s: '' } }"),
               InvalidArgument, "two attrs are named 'N'");
  std::string many;
  for (int i = 0; i < 2000; ++i) StrAppend(&many, "attr { name: 'a", i, "' type: 'int' } ");
  EXPECT_ERROR(load(many), InvalidArgument, "attrs, found 2000");
}

TEST(FunctionLibrary, ASmallFileCannotAskForEndlessOutputs) {
  std::string model = PlaceholderText("x", "?");
  for (int i = 0; i < 20; ++i) {
    model += NodeText(StrCat("parts_", i), "Unpack", {"x"}, "T=DT_FLOAT num=1000000");
  }
  EXPECT_ERROR(ImportText(model).status(), ResourceExhausted, "inputs and outputs");
}

}  // namespace
}  // namespace graphrun::test
