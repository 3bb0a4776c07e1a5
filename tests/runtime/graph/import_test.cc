#include "runtime/graph/import.h"

#include "runtime/graph/dependencies.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

REGISTER_OP("TestOld").Attr("list: list(int)").Deprecated(9, "use TestNew");

// A node whose attr T or dtype is float. `rest` is more of its text.
std::string N(const std::string& name, const std::string& op, const std::string& rest = "") {
  const char* attr = op == "Placeholder" || op == "Const" ? "dtype" : "T";
  return StrCat("node { name: '", name, "' op: '", op, "' attr { key: '", attr,
                "' value { type: DT_FLOAT } } ", rest, " }");
}

std::string Attr(const std::string& key, const std::string& value) {
  return StrCat(" attr { key: '", key, "' value { ", value, " } }");
}

const std::string kX = N("x", "Placeholder");

Status ImportError(const std::string& text) { return ImportText(text).status(); }

std::string NodeOrder(const Graph& graph) {
  std::string names;
  for (const Node* node : graph.nodes()) names += node->name();
  return names;
}

// The graph loads with exactly one warning, and is refused when loading is strict.
void ExpectForgiven(const std::string& text, const std::string& message_part,
                    StatusCode strict_code = StatusCode::kInvalidArgument) {
  std::vector<std::string> warnings;
  EXPECT_OK(
      ImportText(text, {.warn = [&](const std::string& w) { warnings.push_back(w); }}).status());
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].find(message_part), std::string::npos) << warnings[0];
  const Status strict = ImportText(text, {.strict = true}).status();
  EXPECT_TRUE(strict_code == StatusCode::kOk ? IsOk(strict)
                                             : IsError(strict, strict_code, message_part));
}

TEST(Import, ChecksVersions) {
  EXPECT_EQ(ValueOf(ImportText(kX + "version: 9")).producer_version(), 0);
  EXPECT_OK(ImportError(kX + "versions { producer: 9999 }"));
  EXPECT_ERROR(ImportError("versions { producer: -1 }"), InvalidArgument, "negative");
  EXPECT_ERROR(ImportError("versions { min_consumer: 9999 }"), InvalidArgument, "9999 or later");
  EXPECT_ERROR(ImportError(StrCat("versions { bad_consumers: ", kGraphDefVersion, " }")),
               InvalidArgument, "bad consumers");
  EXPECT_ERROR(ImportError(kX + kX + "versions { producer: 9999 }"), InvalidArgument,
               "version 9999, which is newer");
}

TEST(Import, FillsDefaultsAndValidatesAttrs) {
  const Graph graph = ValueOf(ImportText(kX + N("m", "MatMul", "input: ['x', 'x']")));
  EXPECT_FALSE(graph.NodeNamed("m")->attrs().at("transpose_a").b());
  EXPECT_ERROR(ImportError("node { name: 'p' op: 'Placeholder' }"), InvalidArgument,
               "node 'p' (Placeholder): attr 'dtype' is missing");
  EXPECT_ERROR(ImportError(N("p", "Placeholder", Attr("shape", "i: 1"))), InvalidArgument,
               "expected shape, found int");
  EXPECT_ERROR(ImportError(N("p", "Placeholder", Attr("dtype", "type: DT_FLOAT_REF"))),
               InvalidArgument, "cannot hold float_ref");
  EXPECT_ERROR(ImportError(N("m", "Merge", Attr("N", "i: 0"))), InvalidArgument, "at least 1");
  EXPECT_ERROR(ImportError(N("m", "Merge", Attr("N", "i: 4000000000"))), InvalidArgument, "limit");
  EXPECT_ERROR(ImportError(N("c", "Const", Attr("value", "tensor { dtype: DT_INT32 }"))),
               InvalidArgument, "its value is int32");
}

TEST(Import, AnAttrWithoutAValueIsAnEmptyList) {
  EXPECT_OK(ImportError("node { name: 'a' op: 'TestOld' attr { key: 'list' value {} } }"));
}

TEST(Import, NeverValidatesAnnotations) {
  const std::string malformed = Attr("_note", "shape { dim { size: -5 } }");
  EXPECT_OK(ImportText(N("p", "Placeholder", malformed), {.strict = true}).status());
}

TEST(Import, ChecksNames) {
  EXPECT_OK(ImportError(N(".a/b-c_1>d", "Placeholder")));
  for (const char* name : {"", "_a", "a b", "a:0", "a>"}) {
    EXPECT_ERROR(ImportError(N(name, "Placeholder")), InvalidArgument, "not a valid node name");
  }
  EXPECT_ERROR(ImportError(kX + kX), InvalidArgument, "two nodes are named 'x'");
  EXPECT_ERROR(ImportError("node { name: 'a' }"), InvalidArgument, "has no op");
}

TEST(Import, ChecksEdges) {
  const auto with_inputs = [](const std::string& inputs, const std::string& more = "") {
    return ImportError(kX + N("y", "Identity", "input: [" + inputs + "]" + more));
  };
  EXPECT_OK(with_inputs("'x:0', '^x', '^x'"));
  EXPECT_ERROR(with_inputs("'z'"), InvalidArgument, "node 'y' (Identity): input 'z' names no node");
  EXPECT_ERROR(with_inputs("'x', '^x:0'"), InvalidArgument, "names no node");
  EXPECT_ERROR(with_inputs("'x:1'"), InvalidArgument, "no such output");
  EXPECT_ERROR(with_inputs("'^x', 'x'"), InvalidArgument, "follows a control input");
  EXPECT_ERROR(with_inputs("'x', 'x'"), InvalidArgument, "expected 1 inputs, found 2");
  EXPECT_ERROR(with_inputs("'x'", Attr("T", "type: DT_INT32")), InvalidArgument,
               "must be int32, but 'x:0' is float");
}

TEST(Import, TakesReadyNodesInFileOrder) {
  const std::string text = N("c", "Identity", "input: 'b'") + N("a", "Placeholder") +
                           N("b", "Identity", "input: 'a'") + N("d", "Placeholder");
  EXPECT_EQ(NodeOrder(ValueOf(ImportText(text))), "abcd");
}

TEST(Import, AllowsOnlyCyclesThroughNextIterationAndMerge) {
  const std::string merge = kX + N("m", "Merge", "input: ['x', 'n']" + Attr("N", "i: 2"));
  const Graph loop = ValueOf(ImportText(merge + N("n", "NextIteration", "input: 'm'")));
  EXPECT_EQ(NodeOrder(loop), "xmn");
  EXPECT_EQ(loop.NodeNamed("m")->input(1).node, loop.NodeNamed("n"));
  EXPECT_ERROR(
      ImportError(merge + N("n", "Identity", "input: 'm'") + N("o", "Identity", "input: 'n'")),
      InvalidArgument, "a cycle that is not a loop, through 'm', 'n'");
}

TEST(Import, LearnsTheOutputsOfAnUnknownOpFromItsConsumers) {
  const Graph graph = ValueOf(ImportText(N("u", "Mystery") + N("y", "Identity", "input: 'u:1'")));
  EXPECT_FALSE(graph.NodeNamed("u")->is_known());
  EXPECT_EQ(ValueOf(graph.FindTensor("u:1")).dtype(), DT_FLOAT);
  EXPECT_EQ(ValueOf(graph.FindTensor("u:7")).dtype(), DT_INVALID);
}

TEST(Import, TakesInternalOpsForUnknown) {
  EXPECT_FALSE(ValueOf(ImportText(N("f", "_PackedConvolution"))).NodeNamed("f")->is_known());
}

TEST(Import, AScalarPlaceholderIsOfUnknownShapeUpToProducer21) {
  const auto rank_at = [](int producer) {
    const Graph graph = ValueOf(ImportText(StrCat(N("p", "Placeholder", Attr("shape", "shape {}")),
                                                  "versions { producer: ", producer, " }")));
    return DeclaredShape(graph, *graph.NodeNamed("p")).dims();
  };
  EXPECT_EQ(rank_at(21), kUnknownRank);
  EXPECT_EQ(rank_at(22), 0);
}

TEST(Import, WarnsOfAnUnknownAttr) {
  ExpectForgiven(N("p", "Placeholder", Attr("novel", "b: true")), "'novel' of Placeholder");
  ExpectForgiven(N("p", "Placeholder", Attr("novel", "b: false")), "'novel' of Placeholder");
}

TEST(Import, ForgivesDeprecatedOps) {
  const std::string old = "node { name: 'a' op: 'TestOld'" + Attr("list", "") + "}";
  ExpectForgiven(old + "versions { producer: 8 }", "use TestNew", StatusCode::kOk);
  ExpectForgiven(old + "versions { producer: 9 }", "use TestNew", StatusCode::kUnimplemented);
}

TEST(Import, ForgivesAbsentDevices) {
  ExpectForgiven(N("a", "Placeholder", "device: '/gpu:0'") +
                     N("b", "Placeholder", "device: '/job:ps'") +
                     N("c", "Placeholder", "device: '/job:localhost/device:CPU:*'"),
                 "not here: /gpu:0, /job:ps");
}

TEST(Import, ForgivesADanglingColocation) {
  ExpectForgiven(N("p", "Placeholder", Attr("_class", "list { s: ['loc:@gone', 'loc:@p'] }")),
                 "do not exist: 'gone'");
}

TEST(Import, ForgivesARefInputFedByAPlainTensor) {
  ExpectForgiven(kX + N("set", "Assign", "input: ['x', 'x']"), "node 'set' (Assign)");
}

TEST(Import, ForgivesStaleHints) {
  const std::string vector = Attr("shape", "shape { dim { size: 2 } }");
  ExpectForgiven(N("p", "Placeholder", vector + Attr("_output_shapes", "list { shape {} }")),
                 "'p:0' is saved as [] but is [2]");
  ExpectForgiven(N("p", "Placeholder", Attr("_output_shapes", "list {}")), "lacks a valid shape");
}

TEST(Graph, SuggestsNamesForAMistypedOne) {
  const Graph graph =
      ValueOf(ImportText(N("net/logits", "Placeholder") + N("input_1", "Placeholder") + kX));
  EXPECT_ERROR(graph.FindTensor("Input1:0").status(), NotFound, "did you mean 'input_1'?");
  EXPECT_ERROR(graph.FindTensor("logits").status(), NotFound, "did you mean 'net/logits'?");
  EXPECT_EQ(graph.FindTensor("unrelated").status().message(), "the graph has no node 'unrelated'");
  EXPECT_ERROR(graph.FindTensor("x:1").status(), InvalidArgument, "its last is 'x:0'");
}

}  // namespace
}  // namespace graphrun::test
