// Models whose files leave something for the loader to find out.
#include "tests/cli/cli_fixture.h"

namespace graphrun::test {
namespace {

class ExportedModelsTest : public CliTest {
 protected:
  static std::string Objects(std::string_view name) {
    return ShellWord(SourcePath(StrCat("testdata/objects/", name)));
  }

  // `id` is the line of the file at `path` that holds `word`.
  static std::string LookUp(const std::string& path) {
    return ConstText("path", "[]", StrCat("string_val: '", path, "'"), "DT_STRING") +
           NodeText("table", "HashTableV2", {}, "key_dtype=DT_STRING value_dtype=DT_INT64") +
           NodeText("fill", "InitializeTableFromTextFileV2", {"table", "path"},
                    "key_index=-2 value_index=-1") +
           PlaceholderText("word", "[]", "DT_STRING") +
           ConstText("none", "[]", "int64_val: -1", "DT_INT64") +
           NodeText("id", "LookupTableFindV2", {"table", "word", "none"},
                    "Tin=DT_STRING Tout=DT_INT64");
  }

  static std::string WithInitializer(const std::string& nodes) {
    return StrCat("graph_def {", nodes, "} collection_def { key: 'table_initializer'",
                  " value { node_list { value: 'fill' } } }");
  }

  CommandResult RunLookUp(std::string_view model_and_flags) const {
    return Graphrun(StrCat("run ", model_and_flags, " --feed 'word=\"b\"' --fetch id"));
  }
};

TEST_F(ExportedModelsTest, AMetaGraphFillsItsTablesFromTheFileBesideIt) {
  ASSERT_TRUE(Succeeds(Shell("mkdir -p en de; echo b >de/words; printf 'a\\nb\\n' >en/words")));
  for (const char* path : {"/home/nobody/en/words", R"(C:\\data\\en\\words)", "data/en/words"}) {
    folder_.Write("model.meta", WithInitializer(LookUp(path)));
    EXPECT_TRUE(Succeeds(RunLookUp("model.meta"), "\n1\n")) << path;
    EXPECT_TRUE(Succeeds(RunLookUp("model.meta --init fill"), "\n1\n")) << path;
  }
}

TEST_F(ExportedModelsTest, AFileThatMayBeReadWhereItIsNamedComesFirst) {
  ASSERT_TRUE(Succeeds(Shell("mkdir -p model/assets; echo b >words; echo a >model/assets/words")));
  folder_.Write("model/graph.pbtxt", LookUp(folder_.PathOf("words")));
  EXPECT_TRUE(Succeeds(RunLookUp("model --init fill"), "\n-1\n"));
  EXPECT_TRUE(Succeeds(RunLookUp("model --init fill --allow-read words"), "\n0\n"));
}

TEST_F(ExportedModelsTest, ATableThatCannotBeFilledFailsOnlyTheRunsThatNeedIt) {
  folder_.Write("model.meta", WithInitializer(LookUp("gone")));
  EXPECT_TRUE(ExitsWith(Graphrun("run model.meta --fetch none"), 0, "a table stays empty"));
  EXPECT_TRUE(ExitsWith(RunLookUp("model.meta"), 1, "FAILED_PRECONDITION"));
  EXPECT_EQ(Graphrun("check model.meta").status, 1);
}

TEST_F(ExportedModelsTest, AHubModuleHasADefaultSignatureAndGivesThePathsOfItsAssets) {
  ASSERT_TRUE(Succeeds(Shell("mkdir -p hub/assets; printf 'a\\nb\\n' >hub/assets/words")));
  folder_.Write("hub/tfhub_module.pb", "\x08\x03");
  folder_.Write("hub/saved_model.pbtxt",
                StrCat("meta_graphs {", WithInitializer(LookUp("SAVEDMODEL-ASSET")), R"(
      collection_def { key: "saved_model_assets" value { any_list { value {
        [type.googleapis.com/tensorflow.AssetFileDef] {
          tensor_info { name: "path:0" } filename: "words" } } } } }
      signature_def { key: "default" value { inputs { key: "text" value { name: "word:0" } }
                                             outputs { key: "default" value { name: "id:0" } } } }
      signature_def { key: "vocabulary" value { outputs { key: "file" value { name: "path:0" } } } }
    } meta_graphs { meta_info_def { tags: "train" } graph_def { node { name: "a" op: "NoOp" } } })"));
  EXPECT_TRUE(Succeeds(Graphrun("run hub/tfhub_module.pb --feed 'text=\"b\"'"), "\n1\n"));
  EXPECT_TRUE(Succeeds(Graphrun("run hub --signature vocabulary"), "hub/assets/words"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect hub"), "A module of TF Hub"));
}

TEST_F(ExportedModelsTest, InspectListsFunctionsAndFeatures) {
  const CommandResult module = Graphrun("inspect " + Objects("module"));
  EXPECT_TRUE(Succeeds(module, "__call__(x, training=False)  (the default)"));
  EXPECT_TRUE(Succeeds(module, "__call__.trace_0(x, training=True)"));
  EXPECT_TRUE(Succeeds(Graphrun("inspect --signature examples " + Objects("composite_inputs")),
                       "  age   float32 [2]\n"
                       "  city  string scalar  optional\n"
                       "  tags  int64 [?]      optional\n"));
}

TEST_F(ExportedModelsTest, CheckSaysThatAModelWorksOnlyOnceItHasRun) {
  ASSERT_TRUE(Succeeds(Shell(StrCat("cp -r ", Objects("module"), " copy"))));
  EXPECT_EQ(Graphrun("check copy").out, "The model works here: 0 errors, 0 warnings.\n");
  EXPECT_TRUE(Succeeds(Graphrun("check copy --defaults"), "takes the default of"));
  EXPECT_TRUE(Succeeds(Graphrun("check copy --no-run"), "was not seen to run"));

  ASSERT_TRUE(Succeeds(Shell("truncate -s 9 copy/variables/variables.data-*")));
  const CommandResult truncated = Graphrun("check copy");
  EXPECT_EQ(truncated.status, 1);
  EXPECT_NE(truncated.out.find("cannot restore"), std::string::npos) << truncated.out;
  ASSERT_TRUE(Succeeds(Shell("rm -r copy/variables")));
  EXPECT_EQ(Graphrun("check copy").status, 1);
}

TEST_F(ExportedModelsTest, CheckDoesNotBlameAModelForItsMadeUpInputs) {
  WriteModel(PlaceholderText("x", "[?]") + ConstText("size", "[1]", "int_val: 5", "DT_INT32") +
             NodeText("y", "Reshape", {"x", "size"}));
  EXPECT_TRUE(Succeeds(Graphrun("check m"), "loads here, but was not seen to run"));
}

TEST_F(ExportedModelsTest, AdvisesOnlyFeedsThatGetPastAMissingOp) {
  WriteModel(PlaceholderText("x", "[]") + NodeText("odd", "Odd", {"x"}) +
             NodeText("y", "Relu", {"odd"}) + NodeText("z", "Relu", {"x", "^odd"}));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --feed x=1 --fetch y"), 1, "feed 'odd:0' (--feed)"));
  EXPECT_TRUE(Succeeds(Graphrun("run m --feed odd:0=1 --fetch y")));
  for (const char* flags : {"--target odd", "--fetch odd", "--fetch z"}) {
    const CommandResult result = Graphrun(StrCat("run m --feed x=1 ", flags));
    EXPECT_TRUE(ExitsWith(result, 1, "--plugin"));
    EXPECT_EQ(result.err.find("feed"), std::string::npos) << result.err;
  }
}

TEST_F(ExportedModelsTest, TrainingEndsAndSavesWhenTheDataRunOut) {
  const std::string types = "attr { key: 'component_types' value { list { type: DT_FLOAT } } }";
  WriteModel(StrCat("node { name: 'queue' op: 'FIFOQueueV2' ", types, " }",
                    "node { name: 'next' op: 'QueueDequeueV2' input: 'queue' ", types, " }",
                    ConstText("data", "[3]", "float_val: [1, 2, 4]"),
                    "node { name: 'fill' op: 'QueueEnqueueManyV2' input: ['queue', 'data']",
                    " attr { key: 'Tcomponents' value { list { type: DT_FLOAT } } } }",
                    NodeText("close", "QueueCloseV2", {"queue", "^fill"}, ""),
                    ConstText("zero", "[]", "float_val: 0"),
                    ConstText("ten", "[]", "float_val: 10"),
                    NodeText("sum", "VariableV2", {}, "dtype=DT_FLOAT shape=[]"),
                    NodeText("init", "Assign", {"sum", "zero", "^close"}),
                    NodeText("count", "AssignAdd", {"sum", "ten"}),
                    NodeText("train", "AssignAdd", {"sum", "next", "^count"})));
  const std::string training = "run m --init init --target train --steps 9 --save out/model ";
  const CommandResult result = Graphrun(training + "--fetch next --fetch sum");
  EXPECT_TRUE(ExitsWith(result, 0, "the data ran out after step 3 of 9"));
  EXPECT_TRUE(ExitsWith(result, 0, "no data are left to fetch 'next:0' with"));
  EXPECT_TRUE(Succeeds(result, "\n37\n"));
  EXPECT_TRUE(Succeeds(Graphrun("run m --checkpoint out --fetch sum"), "\n37\n"));
  EXPECT_TRUE(ExitsWith(Graphrun(training + "--fetch next=next.npy"), 1, "OUT_OF_RANGE"));
  EXPECT_TRUE(ExitsWith(Graphrun("run m --fetch next"), 1, "no other thread fills it"));
}

}  // namespace
}  // namespace graphrun::test
