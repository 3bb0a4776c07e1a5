#include "tests/compat/model_fixture.h"

namespace graphrun::compat {
namespace {

using CheckTest = ModelTextTest;

TEST_F(CheckTest, FindsNothingInASoundGraph) {
  EXPECT_EQ(KindsOf(Check(x_ + NodeText("y", "Relu", {"x"})), Severity::kNote), "");
}

TEST_F(CheckTest, ReportsAllFindingsAtOnce) {
  const std::string graph = x_ + PlaceholderText("z", "[3]") + NodeText("a", "Foo", {"x"}) +
                            NodeText("b", "Foo", {"x"}) + NodeText("c", "Add", {"x", "z"}) +
                            NodeText("d", "TopK", {"x"}, "T=DT_FLOAT k=1") +
                            NodeText("e", "Relu", {"x"}, "T=DT_FLOAT extra=0") +
                            WithFields(NodeText("f", "Relu", {"x"}, "T=DT_FLOAT"),
                                       "attr { key: '_kernel' value { s: 'none' } }") +
                            VersionText(27);
  const Findings findings = Check(graph, {.notes_defaults = true});
  EXPECT_EQ(KindsOf(findings, Severity::kNote),
            "error missing-kernel; error missing-op; error shape-conflict; warning deprecated-op; "
            "warning unknown-attr; note defaults; note scope");
  EXPECT_EQ(findings.Sorted()[1].DebugString(), "unknown op Foo (node 'a' and 1 more)");
}

TEST_F(CheckTest, AnUnknownAttrThatMayMatterIsAnErrorWhereARunNeedsIt) {
  const std::string graph = x_ + NodeText("y", "Relu", {"x"}, "T=DT_FLOAT extra=1");
  EXPECT_EQ(KindsOf(Check(graph)), "error unknown-attr");
  EXPECT_EQ(KindsOf(Check(graph, {.fetches = {"x"}})), "warning unknown-attr");
  EXPECT_EQ(KindsOf(Check(graph, {.ignores_unknown_attrs = true})), "warning unknown-attr");
}

TEST_F(CheckTest, GoesOnPastWhatStopsTheImporter) {
  const std::string graph =
      x_ + NodeText("a", "Relu", {"x"}, "") + NodeText("b", "Relu", {"gone"}) +
      NodeText("c", "Relu", {"x"}, "T=DT_DOUBLE") + NodeText("d", "Relu", {"x"}, "T=true") +
      NodeText("e", "Relu", {"x:1"}) + "versions { min_consumer: 9999 }";
  EXPECT_EQ(KindsOf(Check(graph), Severity::kNote),
            "error inputs; error invalid-attr; error invalid-graph; error invalid-graph; "
            "error missing-attr; error versions; note unchecked");
}

TEST_F(CheckTest, FindsCyclesAndBrokenFunctions) {
  EXPECT_EQ(KindsOf(Check(NodeText("a", "Relu", {"a"}))), "error invalid-graph");
  const std::string call = x_ + NodeText("y", "F", {"x"}, "");
  EXPECT_EQ(KindsOf(Check(call + LibraryText("", "a"))), "");
  EXPECT_EQ(KindsOf(Check(call + LibraryText("", "gone:y:0"))), "error invalid-graph");
  const std::string unknown = LibraryText(NodeText("n", "Foo", {"a"}), "n:y:0");
  EXPECT_EQ(Check(call + unknown).Sorted().at(0).DebugString(), "unknown op Foo (node 'n@F')");
  EXPECT_EQ(KindsOf(Check(x_ + unknown)), "");
}

TEST_F(CheckTest, WhatNoOutputNeedsIsOnlyAWarning) {
  const std::string graph = NodeText("x", "Foo", {}) + NodeText("y", "Relu", {"x"});
  EXPECT_EQ(KindsOf(Check(graph, {.fetches = {"y"}})), "error missing-op");
  EXPECT_EQ(KindsOf(Check(graph, {.inputs = {"x"}, .fetches = {"y"}})), "warning missing-op");
  EXPECT_TRUE(errors::IsNotFound(CheckModel(Write(graph), {.fetches = {"z"}}).status()));
}

TEST_F(CheckTest, StrictRefusesWhatIsForgiven) {
  const std::string graph =
      x_ + WithFields(NodeText("y", "Assign", {"x", "x"}),
                      "device: '/job:ps' attr { key: '_class' value { list { s: 'loc:@gone' } } } "
                      "attr { key: '_output_shapes' value { list { shape {} } } }");
  EXPECT_EQ(KindsOf(Check(graph)),
            "warning colocation; warning device; warning frozen-ref; warning stale-shape");
  EXPECT_EQ(KindsOf(Check(graph, {.strict = true})),
            "error colocation; error device; error frozen-ref; error stale-shape");
}

TEST_F(CheckTest, PointsOutEachAnswerThatTensorFlowChanged) {
  const std::tuple<const char*, const char*, int> changes[] = {
      {"ResizeNearestNeighbor", "align_corners=true", 22},
      {"QuantizeAndDequantize", "", 27},
      {"FusedBatchNormGrad", "is_training=false", 25},
      {"Multinomial", "seed2=1", 24},
      {"CTCBeamSearchDecoder", "", 27},
      {"MaxPoolWithArgmax", "", 38},
      {"Sign", "T=DT_FLOAT", 561},
      {"Minimum", "T=DT_FLOAT", 561},
      {"NonMaxSuppressionV3", "", 716}};
  const auto is_noted = [this](const char* op, const char* attrs, int producer) {
    const Findings findings = Check(NodeText("n", op, {}, attrs) + VersionText(producer));
    return KindsOf(findings, Severity::kNote).find("changed-answer") != std::string::npos;
  };
  for (const auto& [op, attrs, first_unaffected] : changes) {
    EXPECT_TRUE(is_noted(op, attrs, 0)) << op;
    EXPECT_TRUE(is_noted(op, attrs, first_unaffected - 1)) << op;
    EXPECT_FALSE(is_noted(op, attrs, first_unaffected)) << op;
    EXPECT_EQ(is_noted(op, "", 0), *attrs == '\0') << op;
  }
}

TEST_F(CheckTest, AppliesTensorFlowsRulesAgainstAnotherRuntime) {
  const CheckOptions old{.against = OldRuntime("op { name: 'Gone' deprecation { version: 9 } }")};
  EXPECT_EQ(KindsOf(Check(x_ + NodeText("y", "MatMul", {"x", "x"}), old)), "");
  EXPECT_EQ(KindsOf(Check(x_ + NodeText("y", "Relu", {"x"}), old)), "error missing-op");
  EXPECT_EQ(
      KindsOf(Check(x_ + NodeText("y", "MatMul", {"x", "x"}, "T=DT_FLOAT transpose_a=false"), old)),
      "error unknown-attr");
  EXPECT_EQ(KindsOf(Check(PlaceholderText("x", "?", "DT_INT32") +
                              NodeText("y", "MatMul", {"x", "x"}, "T=DT_INT32"),
                          old)),
            "error invalid-attr");
  EXPECT_EQ(KindsOf(Check(NodeText("y", "_Hidden", {}), old)), "warning missing-op");
  EXPECT_EQ(KindsOf(Check(NodeText("y", "_SwitchN", {}, "T=DT_FLOAT"), old)), "error missing-op");
  EXPECT_EQ(KindsOf(Check(NodeText("y", "Gone", {}, "") + VersionText(8), old)),
            "warning deprecated-op");
  EXPECT_EQ(KindsOf(Check(NodeText("y", "Gone", {}, "") + VersionText(9), old)),
            "error deprecated-op");
}

TEST_F(CheckTest, NeedsTheOtherRuntimesVersionToJudgeVersions) {
  CheckOptions old{.against = OldRuntime()};
  const std::string graph = x_ + "versions { min_consumer: 30 }";
  EXPECT_EQ(KindsOf(Check(graph, old), Severity::kNote), "note versions");
  old.against->graph_version = 24;
  EXPECT_EQ(KindsOf(Check(graph, old)), "error versions");
  old.against->graph_version = 30;
  EXPECT_EQ(KindsOf(Check(graph, old), Severity::kNote), "");
}

TEST_F(CheckTest, AConflictIsAnErrorOnlyWhereItIsNeeded) {
  const std::string graph = x_ + PlaceholderText("z", "[3]") + NodeText("a", "Add", {"x", "z"}) +
                            NodeText("ab", "Add", {"x", "z"});
  EXPECT_EQ(KindsOf(Check(graph, {.fetches = {"a"}})),
            "error shape-conflict; warning shape-conflict");
}

TEST_F(CheckTest, LooksUpOneOutputOfALongList) {
  const std::string graph =
      PlaceholderText("x", "?") + NodeText("u", "Unpack", {"x"}, "T=DT_FLOAT num=1000");
  EXPECT_EQ(KindsOf(Check(graph + NodeText("y", "Relu", {"u:999"}))), "");
  EXPECT_EQ(KindsOf(Check(graph + NodeText("y", "Relu", {"u:1000"}))), "error invalid-graph");
}

TEST_F(CheckTest, AnOpListMayComeFromAWindowsEditor) {
  EXPECT_NE(OldRuntime("\xef\xbb\xbf# Ops\r\nop { name: 'A' }\r\n").Find("A"), nullptr);
}

}  // namespace
}  // namespace graphrun::compat
