// One small test for each rule of op changes.
#include "compat/op_changes.h"

#include <gtest/gtest.h>

#include "absl/strings/str_split.h"
#include "compat/signatures.h"
#include "runtime/graph/export_op_def.h"
#include "runtime/registry/op.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::compat {
namespace {

using test::ValueOf;

// `specs` are joined by "; ". That of an input starts with "in ", and that of an output with "out
// ".
proto::OpDef OpOfSpecs(const std::string& specs, const char* name = "Op") {
  OpDefBuilder builder(name);
  for (const absl::string_view piece : absl::StrSplit(specs, "; ", absl::SkipEmpty())) {
    const std::string spec(piece);
    if (spec.starts_with("in ")) {
      builder.Input(spec.substr(3));
    } else if (spec.starts_with("out ")) {
      builder.Output(spec.substr(4));
    } else {
      builder.Attr(spec);
    }
  }
  return ValueOf(OpDefToProto(ValueOf(builder.Finalize()).def));
}

OpSet SetOf(std::initializer_list<proto::OpDef> ops) {
  OpSet set;
  for (const proto::OpDef& op : ops) set.Add(op);
  return set;
}

std::string RulesOf(const std::vector<OpChange>& changes) {
  std::vector<std::string> rules;
  for (const OpChange& change : changes) {
    EXPECT_FALSE(change.reason.empty());
    EXPECT_FALSE(change.advice.empty());
    rules.push_back(change.rule);
  }
  return StrJoin(rules, " ");
}

struct ChangeRule {
  const char* name;
  const char* before;
  const char* after;
  const char* breaks = "";
  const char* warnings = "";
};

constexpr ChangeRule kChangeRules[] = {
    {"Identical", "in x: T; out y: Ref(T); T: type", "in x: T; out y: Ref(T); T: type"},
    {"AttrWithDefault", "", "a: int = 42"},
    {"MoreStrings", "a: {'A', 'B'}", "a: {'A', 'B', 'C'}"},
    {"MoreTypes", "t: {int32, int64}", "t: {int32, int64, bool}"},
    {"AnyType", "t: {int32, bool}", "t: type"},
    {"AnyString", "a: {'A', 'B'}", "a: string"},
    {"AttrOrder", "b: int; a: bool", "a: bool; b: int"},
    {"MinimumRemoved", "n: int >= 3", "n: int"},
    {"MinimumLowered", "n: int >= 3", "n: int >= 1"},
    {"ShorterTypeList", "in x: T; T: list(type) >= 2", "in x: T; T: list(type) >= 1"},
    {"ShorterList", "in x: N * int32; N: int >= 2", "in x: N * int32; N: int >= 1"},
    {"Polymorphic", "in x: int32", "in x: T; T: type = DT_INT32"},
    {"ListOfOne", "in x: int32", "in x: N * int32; N: int = 1"},
    {"PolymorphicListOfOne", "in x: int32", "in x: N * T; N: int = 1; T: type = DT_INT32"},
    {"TypeListOfOne", "in x: int32", "in x: T; T: list(type) = [DT_INT32]"},
    {"PolymorphicToList", "in x: T; T: type", "in x: N * T; T: type; N: int = 1"},
    {"TwoInputsToList", "in x: int32; in y: int32", "in x: N * int32; N: int = 2"},
    {"TwoInputsToTypeList", "in x: int32; in y: float",
     "in x: T; T: list(type) = [DT_INT32, DT_FLOAT]"},
    {"InputRenamed", "in x: int32", "in y: int32"},
    {"EmptyList", "", "in x: N * int32; N: int >= 0 = 0"},
    {"EmptyPolymorphicList", "", "in x: N * T; N: int >= 0 = 0; T: type = DT_BOOL"},
    {"EmptyListOfOldType", "in x: T; T: type", "in x: T; in y: N * T; T: type; N: int >= 0 = 0"},
    {"EmptyTypeList", "", "in x: T; T: list(type) >= 0 = []"},
    {"InputLosesRef", "in x: Ref(int32)", "in x: int32"},
    {"OutputGainsRef", "out y: int32", "out y: Ref(int32)"},
    {"DefaultAdded", "a: int", "a: int = 1234"},
    {"PolymorphicOutput", "out y: int32", "out y: N * T; N: int = 1; T: type = DT_INT32"},
    {"EmptyOutputList", "", "out y: N * int32; N: int >= 0 = 0"},

    {"AttrRemoved", "a: int", "", "attr-removed"},
    {"AttrWithoutDefault", "", "a: int", "attr-without-default"},
    {"InputAdded", "", "in x: int32", "inputs-differ"},
    {"ListAdded", "", "in x: N * int32; N: int = 1", "inputs-differ"},
    {"PolymorphicListAdded", "", "in x: N * T; N: int = 1; T: type = DT_INT32", "inputs-differ"},
    {"TypeListAdded", "", "in x: T; T: list(type) = [DT_INT32]", "inputs-differ"},
    {"InputType", "in x: int32", "in x: float", "inputs-differ"},
    {"InputOrder", "in x: int32; in y: float", "in y: float; in x: int32", "inputs-differ"},
    {"InputRemoved", "in x: float", "", "inputs-differ"},
    {"AttrType", "a: bool", "a: int", "attr-type"},
    {"AttrFromList", "a: list(int)", "a: int", "attr-type"},
    {"AttrToList", "a: int", "a: list(int)", "attr-type"},
    {"TypeToTypeList", "in x: T; T: type", "in x: T; T: list(type)", "attr-type"},
    {"ListToTypeList", "in x: N * T; N: int; T: type", "in x: T; N: int >= 1 = 1; T: list(type)",
     "attr-type inputs-differ"},
    {"ConstraintAdded", "t: type", "t: {int32, int64}", "fewer-values"},
    {"FewerTypes", "t: {int32, int64, bool}", "t: {int32, int64}", "fewer-values"},
    {"FewerStrings", "a: {'A', 'B'}", "a: {'A', 'C'}", "fewer-values"},
    {"MinimumAdded", "n: int", "n: int >= 3", "higher-minimum"},
    {"MinimumOfZeroAdded", "n: list(int)", "n: list(int) >= 0", "higher-minimum"},
    {"MinimumRaised", "n: int >= 1", "n: int >= 3", "higher-minimum"},
    {"InputGainsRef", "in x: int32", "in x: Ref(int32)", "input-became-ref"},
    {"OutputLosesRef", "out y: Ref(int32)", "out y: int32", "output-lost-ref"},
    {"OutputRenamed", "out old: int32", "out new: int32", "output-renamed"},
    {"OutputListRenamed", "out old: N * int32; N: int", "out new: N * int32; N: int",
     "output-renamed"},
    {"OutputTypeListRenamed", "out old: T; T: list(type)", "out new: T; T: list(type)",
     "output-renamed"},
    {"DefaultRemoved", "a: int = 91", "a: int", "default-removed"},
    {"DefaultChanged", "a: int = 2", "a: int = 1", "default-changed"},
    {"OutputAdded", "", "out y: int32", "outputs-differ"},
    {"TwoOutputsToList", "out x: int32; out y: int32", "out x: N * int32; N: int = 2",
     "output-renamed"},
    {"AttrRenamed", "a: int = 1", "b: int = 1", "attr-removed"},
    {"TypeFixed", "in x: T; T: type", "in x: float; T: type", "inputs-differ"},
    {"TiedToOldAttr", "in x: float; T: type = DT_FLOAT", "in x: T; T: type = DT_FLOAT",
     "inputs-differ"},

    {"InputsSwapped", "in x: float; in y: float", "in y: float; in x: float", "",
     "inputs-reordered"},
};

void PrintTo(const ChangeRule& rule, std::ostream* out) { *out << rule.name; }

class OpRuleTest : public ::testing::TestWithParam<ChangeRule> {};

TEST_P(OpRuleTest, IsJudged) {
  const ChangeRule& rule = GetParam();
  const OpChanges changes =
      CompareOps(SetOf({OpOfSpecs(rule.before)}), SetOf({OpOfSpecs(rule.after)}));
  EXPECT_EQ(RulesOf(changes.breaking), rule.breaks);
  EXPECT_EQ(RulesOf(changes.warnings), rule.warnings);
}

INSTANTIATE_TEST_SUITE_P(Rules, OpRuleTest, ::testing::ValuesIn(kChangeRules));

TEST(OpChangesTest, WarnsOfStatefulnessAndDeprecation) {
  proto::OpDef op = OpOfSpecs("");
  op.set_is_stateful(true);
  op.mutable_deprecation()->set_version(30);
  const OpChanges changes = CompareOps(SetOf({OpOfSpecs("")}), SetOf({op}));
  EXPECT_EQ(RulesOf(changes.breaking), "");
  EXPECT_EQ(RulesOf(changes.warnings), "statefulness deprecation");
}

TEST(OpChangesTest, ARemovedOpBreaksUnlessTheNewSetIsPartial) {
  const OpSet before = SetOf({OpOfSpecs("", "Old")});
  OpSet after = SetOf({OpOfSpecs("", "New")});
  EXPECT_EQ(RulesOf(CompareOps(before, after).breaking), "op-removed");
  after.is_complete = false;
  const OpChanges changes = CompareOps(before, after);
  EXPECT_EQ(RulesOf(changes.breaking), "");
  EXPECT_EQ(changes.missing, std::vector<std::string>{"Old"});
  EXPECT_EQ(changes.added, std::vector<std::string>{"New"});
}

TEST(OpChangesTest, HoldsAnOpAgainstEveryVersion) {
  const proto::OpDef latest = OpOfSpecs("t: {int32}");
  EXPECT_EQ(RulesOf(CompareOps(SetOf({OpOfSpecs("t: type"), latest}), SetOf({latest})).breaking),
            "fewer-values");
}

TEST(OpChangesTest, AnAddedAttrKeepsItsFirstDefault) {
  const proto::OpDef latest = OpOfSpecs("a: int = 2");
  const OpSet history = SetOf({OpOfSpecs(""), OpOfSpecs("a: int = 1"), latest});
  EXPECT_EQ(RulesOf(CompareOps(history, SetOf({latest})).breaking), "default-changed");
}

TEST(OpChangesTest, ComparesDefaultTensorsByValue) {
  const proto::OpDef before =
      OpOfSpecs("a: tensor = { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: [7, 7] }");
  proto::OpDef after = before;
  proto::TensorProto& tensor = *after.mutable_attr(0)->mutable_default_value()->mutable_tensor();
  tensor.clear_tensor_content();
  tensor.clear_int_val();
  tensor.add_int_val(7);
  EXPECT_EQ(RulesOf(CompareOps(SetOf({before}), SetOf({after})).breaking), "");
  tensor.add_int_val(8);
  EXPECT_EQ(RulesOf(CompareOps(SetOf({before}), SetOf({after})).breaking), "default-changed");
}

TEST(OpChangesTest, FindsEachKindOfInvalidSignature) {
  const proto::OpDef valid =
      OpOfSpecs("in x: N * T; out y: float; N: int >= 1 = 2; T: type; s: string", "Addons>Op");
  EXPECT_TRUE(FaultsOfOpDef(valid).empty());
  const std::function<void(proto::OpDef&)> edits[] = {
      [](auto& op) { op.set_name("lower"); },
      [](auto& op) { op.mutable_output_arg(0)->set_name("x"); },
      [](auto& op) { op.mutable_attr(2)->set_name("float"); },
      [](auto& op) { op.mutable_attr(2)->set_type("list(list(int))"); },
      [](auto& op) { op.mutable_attr(2)->set_has_minimum(true); },
      [](auto& op) { op.mutable_attr(0)->set_minimum(-1); },
      [](auto& op) { op.mutable_attr(0)->set_minimum(3); },
      [](auto& op) { op.mutable_output_arg(0)->set_type_attr("T"); }};
  for (const auto& edit : edits) {
    proto::OpDef op = valid;
    edit(op);
    EXPECT_EQ(RulesOf(CompareOps({}, SetOf({op})).warnings), "invalid-signature")
        << op.ShortDebugString();
  }
}

TEST(OpChangesTest, AHistoryOnlyGrows) {
  const test::ScratchFolder folder;
  const std::string path = folder.PathOf("history.pbtxt");
  ASSERT_OK(AppendToHistory(SetOf({OpOfSpecs("")}), path).status());
  const std::string first = test::ReadFile(path);
  EXPECT_EQ(ValueOf(AppendToHistory(SetOf({OpOfSpecs("")}), path)).unchanged, 1);
  EXPECT_EQ(RulesOf(ValueOf(AppendToHistory(SetOf({OpOfSpecs("a: int")}), path)).breaking),
            "attr-without-default");
  EXPECT_EQ(test::ReadFile(path), first);

  ASSERT_OK(AppendToHistory(SetOf({OpOfSpecs("a: int = 1")}), path).status());
  EXPECT_EQ(
      test::ReadFile(path),
      first + R"(op { name: "Op" attr { name: "a" type: "int" default_value { i: 1 } } })" + "\n");
}

TEST(OpHistoryTest, HoldsEveryOpAndNoneHasBroken) {
  const OpSet history = ValueOf(OpSet::Read(test::SourcePath("compat/op_history.pbtxt")));
  const OpChanges changes = CompareOps(history, ValueOf(OpSet::Registered()));
  for (const OpChange& change : changes.breaking) {
    ADD_FAILURE() << change.op << ": " << change.reason << "; " << change.advice;
  }
  EXPECT_EQ(StrJoin(changes.missing, " "), "") << "an op is never removed";
  constexpr char kRemedy[] = "run: build/graphrun ops --append compat/op_history.pbtxt";
  EXPECT_EQ(StrJoin(changes.added, " "), "") << kRemedy;
  EXPECT_EQ(StrJoin(changes.changed, " "), "") << kRemedy;
}

TEST(OpChangesOfHugeOpsTest, DefaultsExpandOnlySoFar) {
  std::string specs = "N: int >= 0 = 4000";
  for (int i = 0; i < 1000; ++i) StrAppend(&specs, "; in x", i, ": N * float");
  const OpChanges changes = CompareOps(SetOf({OpOfSpecs("")}), SetOf({OpOfSpecs(specs)}));
  ASSERT_EQ(RulesOf(changes.breaking), "inputs-differ");
  EXPECT_LT(changes.breaking[0].reason.size(), 100'000);
}

}  // namespace
}  // namespace graphrun::compat
