// The files that a graph may touch. ReloadGraph makes imported nodes of those that a test has
// built.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/bindings/c/support.h"

static const char kNote[] = TESTDATA "models/tf2/assets/note.txt";  // It holds "hello".

static char scratch[32];

static void MakeScratch(void) {
  strcpy(scratch, "/tmp/graphrun-XXXXXX");
  CHECK(mkdtemp(scratch) != NULL);
}

// Valid until the next call.
static const char* InScratch(const char* name) {
  static char path[128];
  snprintf(path, sizeof(path), "%s/%s", scratch, name);
  return path;
}

// They must be all that it holds.
static void RemoveScratch(const char* const* names, int count) {
  for (int i = 0; i < count; ++i) CHECK(unlink(InScratch(names[i])) == 0);
  CHECK(rmdir(scratch) == 0);
}

static TF_Tensor* Text(const char* text) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_STRING, NULL, 0, sizeof(TF_TString));
  TF_TString_Init(TF_TensorData(tensor));
  TF_TString_AssignView(TF_TensorData(tensor), text, strlen(text));
  return tensor;
}

static TF_Output TextConstant(TF_Graph* in, const char* name, const char* text) {
  return Constant(in, name, Text(text));
}

// Each of these leaves `status` unchecked. `text` is null for kNoFeed.

static void RunTarget(TF_Session* session, const char* target, TF_Output feed, const char* text) {
  TF_Tensor* value = text != NULL ? Text(text) : NULL;
  const TF_Operation* operation = Named(graph, target).oper;
  TF_SessionRun(session, NULL, &feed, &value, text != NULL, NULL, NULL, 0, &operation, 1, NULL,
                status);
  TF_DeleteTensor(value);
}

static void RunAlone(const char* target, TF_Output feed, const char* text) {
  TF_Session* session = NewSession(graph);
  RunTarget(session, target, feed, text);
  TF_Status* ignored = TF_NewStatus();
  TF_DeleteSession(session, ignored);
  TF_DeleteStatus(ignored);
}

static bool IsHello(TF_Tensor* tensor) {
  const bool is_hello = HasText(TF_TensorData(tensor), "hello");
  TF_DeleteTensor(tensor);
  return is_hello;
}

TEST(OwnNodesAreFreeAndImportedOnesNeedTheEnvironment) {
  MakeScratch();
  const TF_Output text = Op(graph, "ReadFile", "read", OUTPUTS(TextConstant(graph, "in", kNote)));
  Op(graph, "WriteFile", "write", OUTPUTS(TextConstant(graph, "out", InScratch("copy")), text));
  RunAlone("write", kNoFeed, NULL);
  CHECK_OK();
  CHECK(unlink(InScratch("copy")) == 0);

  ReloadGraph();
  RunAlone("write", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "GRAPHRUN_ALLOW_READ");
  setenv("GRAPHRUN_ALLOW_READ", "/absent::" TESTDATA "models", 1);
  RunAlone("write", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "GRAPHRUN_ALLOW_WRITE");
  setenv("GRAPHRUN_ALLOW_WRITE", scratch, 1);
  RunAlone("write", kNoFeed, NULL);
  CHECK_OK();
  unsetenv("GRAPHRUN_ALLOW_READ");
  unsetenv("GRAPHRUN_ALLOW_WRITE");
  RemoveScratch(ARRAY(const char*, "copy"));
}

TEST(AFeedAllowsWhatItNamesAndNothingElse) {
  const TF_Output fed = Placeholder(graph, "fed", TF_STRING);
  TF_OperationDescription* read =
      Describe(graph, "ReadFile", "read", OUTPUTS(TextConstant(graph, "in", kNote)));
  TF_AddControlInput(read, Op(graph, "Identity", "used", &fed, 1).oper);
  Finish(read);
  Op(graph, "MatchingFiles", "match", &fed, 1);
  ReloadGraph();
  const TF_Output feed = Named(graph, "fed");
  const char* const allowing[] = {kNote, TESTDATA "models/tf2", TESTDATA "models/tf2/assets/*.txt"};
  for (int i = 0; i < 3; ++i)
    CHECK(IsHello(Evaluate(Named(graph, "read"), feed, Text(allowing[i]))));
  const char* const others[] = {"",
                                "/",
                                "../../../../../..",
                                "/*/*",
                                "why?",
                                TESTDATA "models/tf2/assets/note",
                                TESTDATA "models/tf1"};
  for (int i = 0; i < 7; ++i) {
    RunAlone("read", feed, others[i]);
    CHECK_ERROR(TF_PERMISSION_DENIED, "note.txt");
  }
  TF_Tensor* matches = Evaluate(Named(graph, "match"), feed, Text(allowing[2]));
  CHECK(TF_TensorElementCount(matches) == 1 && HasText(TF_TensorData(matches), kNote));
  TF_DeleteTensor(matches);
}

TEST(APathThatAnInitialiserWasFedStaysReadable) {
  const TF_Output path = TextConstant(graph, "in", kNote);
  Op(graph, "ReadFile", "read", &path, 1);
  Op(graph, "Identity", "init", OUTPUTS(Placeholder(graph, "asset", TF_STRING)));
  ReloadGraph();
  TF_Session* session = NewSession(graph);
  TF_DeleteTensor(Fetch(session, Named(graph, "init"), Named(graph, "asset"), Text(kNote)));
  RunTarget(session, "read", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "note.txt");
  RunTarget(session, "init", Named(graph, "asset"), kNote);
  CHECK(IsHello(Fetch(session, Named(graph, "read"), kNoFeed, NULL)));
  DeleteSession(session);
}

TEST(AConstantThatTheClientMapsInCountsAsAFeed) {
  TF_Graph* other = TF_NewGraph();
  Op(other, "ReadFile", "read", OUTPUTS(Placeholder(other, "path", TF_STRING)));
  TF_Buffer* def = TF_NewBuffer();
  TF_GraphToGraphDef(other, def, status);
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_ImportGraphDefOptionsAddInputMapping(options, "path", 0, TextConstant(graph, "own", kNote));
  TF_GraphImportGraphDef(graph, def, options, status);
  CHECK_OK();
  CHECK(IsHello(Evaluate(Named(graph, "read"), kNoFeed, NULL)));
  TF_DeleteImportGraphDefOptions(options);
  TF_DeleteBuffer(def);
  TF_DeleteGraph(other);
}

// Adds `function`, which it deletes, and a call of it with the same name.
static void AddCall(TF_Function* function, const char* name) {
  CHECK_OK();
  TF_GraphCopyFunction(graph, function, NULL, status);
  CHECK_OK();
  TF_DeleteFunction(function);
  Op(graph, name, name, NULL, 0);
}

static TF_Function* FunctionOf(TF_Graph* body, const char* name) {
  const TF_Output text = Named(body, "read");
  return TF_GraphToFunction(body, name, false, -1, NULL, 0, NULL, 1, &text, NULL, NULL, NULL,
                            status);
}

TEST(AFunctionIsFreeOnlyIfTheClientBuiltItsNodes) {
  TF_Graph* body = TF_NewGraph();
  Op(body, "ReadFile", "read", OUTPUTS(TextConstant(body, "in", kNote)));
  AddCall(FunctionOf(body, "Own"), "Own");
  CHECK(IsHello(Evaluate(Named(graph, "Own"), kNoFeed, NULL)));

  TF_Buffer* def = TF_NewBuffer();
  TF_Function* function = FunctionOf(body, "Parsed");
  TF_FunctionToFunctionDef(function, def, status);
  TF_DeleteFunction(function);
  AddCall(TF_FunctionImportFunctionDef(def->data, def->length, status), "Parsed");
  TF_DeleteBuffer(def);
  RunAlone("Parsed", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "note.txt");

  def = TF_NewBuffer();
  TF_GraphToGraphDef(body, def, status);
  TF_DeleteGraph(body);
  body = TF_NewGraph();
  TF_GraphImportGraphDef(body, def, NULL, status);
  TF_DeleteBuffer(def);
  AddCall(FunctionOf(body, "Wrapped"), "Wrapped");
  TF_DeleteGraph(body);
  RunAlone("Wrapped", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "note.txt");

  ReloadGraph();
  RunAlone("Own", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "note.txt");
}

TEST(TheBodyOfAnOwnLoopIsFree) {
  TF_Output empty = TextConstant(graph, "empty", "");
  TF_WhileParams loop = TF_NewWhile(graph, &empty, 1, status);
  loop.name = "loop";
  loop.cond_output = Op(loop.cond_graph, "Equal", "is_empty",
                        OUTPUTS(loop.cond_inputs[0], TextConstant(loop.cond_graph, "none", "")));
  loop.body_outputs[0] =
      Op(loop.body_graph, "ReadFile", "read", OUTPUTS(TextConstant(loop.body_graph, "in", kNote)));
  TF_Output text;
  TF_FinishWhile(&loop, status, &text);
  CHECK_OK();
  CHECK(IsHello(Evaluate(text, kNoFeed, NULL)));
  ReloadGraph();
  RunAlone("loop", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "note.txt");
}

TEST(AnOwnNodeShowsOnlyItsOwnAttrs) {
  TF_Operation* constant = TextConstant(graph, "in", kNote).oper;
  CHECK(TF_OperationGetNumAttrs(constant) == 2);
  char names[11] = {0};
  TF_OperationGetAttrName(constant, 0, names, status);
  TF_OperationGetAttrName(constant, 1, names + 5, status);
  CHECK(strcmp(names, "dtypevalue") == 0);
  TF_Buffer* def = TF_NewBuffer();
  TF_OperationToNodeDef(constant, def, status);
  CHECK(Contains(def, "dtype") && !Contains(def, "_trusted"));
  TF_DeleteBuffer(def);
}

// Its saver is sharded, and lies in functions.
TEST(ASavedModelIsSavedAndRestoredByFeedingAPrefix) {
  MakeScratch();
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_LoadSessionFromSavedModel(
      options, NULL, TESTDATA "models/tf2", ARRAY(const char*, "serve"), graph, NULL, status);
  CHECK_OK();
  TF_DeleteSessionOptions(options);
  const TF_Output prefix = Named(graph, "saver_filename");
  const TF_Output step = Named(graph, "StatefulPartitionedCall_1");
  for (int i = 0; i < 2; ++i) {
    TF_DeleteTensor(Fetch(session, step, kNoFeed, NULL));
    RunTarget(session, "StatefulPartitionedCall_2", prefix, InScratch("model"));
    CHECK_OK();
  }
  DeleteSession(session);

  session = NewSession(graph);
  RunTarget(session, "StatefulPartitionedCall_3", prefix, InScratch("absent"));
  CHECK_ERROR(TF_NOT_FOUND, "absent");
  RunTarget(session, "StatefulPartitionedCall_3", prefix, InScratch("model"));
  CHECK_OK();
  CHECK(Holds(Fetch(session, step, kNoFeed, NULL), FLOATS(4, 5, 6)));
  DeleteSession(session);
  RemoveScratch(ARRAY(const char*, "model.index", "model.data-00000-of-00001"));
}

TEST(AGraphDefIsSavedAndRestoredByFeedingItsSaversConstant) {
  MakeScratch();
  ImportFile(graph, TESTDATA "models/tf1/graph.pb");
  const TF_Output prefix = Named(graph, "save/Const");
  TF_Session* session = NewSession(graph);
  RunTarget(session, "save/restore_all", prefix, TESTDATA "models/tf1/model-7");
  CHECK_OK();
  RunTarget(session, "train", kNoFeed, NULL);
  RunTarget(session, "save/control_dependency", kNoFeed, NULL);
  CHECK_ERROR(TF_PERMISSION_DENIED, "may not write 'model'");
  RunTarget(session, "save/control_dependency", prefix, InScratch("model"));
  CHECK_OK();
  RunTarget(session, "train", kNoFeed, NULL);
  RunTarget(session, "save/restore_all", prefix, InScratch("model"));
  CHECK_OK();
  CHECK(Holds(Fetch(session, Named(graph, "y"), Named(graph, "x"), Vector(FLOATS(1, 1, 1))),
              FLOATS(2, 3, 4)));
  DeleteSession(session);
  RemoveScratch(ARRAY(const char*, "model"));
}
