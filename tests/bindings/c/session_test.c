// Sessions, in the orders that real clients call in.
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "graphrun/c_api.h"
#include "tests/bindings/c/support.h"

static TF_Session* ConfiguredSession(const char* config) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_SetConfig(options, config, strlen(config), status);
  CHECK_OK();
  TF_Session* session = TF_NewSession(graph, options, status);
  CHECK_OK();
  TF_DeleteSessionOptions(options);
  return session;
}

static int CountThreads(void) {
  DIR* tasks = opendir("/proc/self/task");
  int count = 0;
  for (const struct dirent* task; (task = readdir(tasks)) != NULL;) count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

// The threads that a large run leaves, on a thread that has had none yet.
static void* CountNewThreads(void* session) {
  enum { kSize = 1 << 20 };
  TF_Tensor* zeros = TF_AllocateTensor(TF_FLOAT, DIMS(kSize), kSize * sizeof(float));
  memset(TF_TensorData(zeros), 0, kSize * sizeof(float));
  const int before = CountThreads();
  TF_DeleteTensor(Fetch(session, Named(graph, "y"), Named(graph, "x"), zeros));
  return (void*)(intptr_t)(CountThreads() - before);
}

static TF_Tensor* Square(float value) {
  enum { kSide = 32 };
  TF_Tensor* square = TF_AllocateTensor(TF_FLOAT, DIMS(kSide, kSide), sizeof(float[kSide][kSide]));
  for (int i = 0; i < kSide * kSide; ++i) ((float*)TF_TensorData(square))[i] = value;
  return square;
}

TEST(TheOptionsSetThePrecision) {
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  const TF_Output y = Op(graph, "MatMul", "y", OUTPUTS(x, Constant(graph, "w", Square(1.01F))));
  TF_SessionOptions* options = TF_NewSessionOptions();
  GR_SetPrecision(options, "int4", status);
  CHECK_ERROR(TF_INVALID_ARGUMENT, "bfloat16");
  GR_SetPrecision(options, "bfloat16", status);
  CHECK_OK();
  TF_Session* session = TF_NewSession(graph, options, status);
  TF_DeleteSessionOptions(options);
  TF_Tensor* product = Fetch(session, y, x, Square(1));
  CHECK(*(float*)TF_TensorData(product) == 32.25F);
  TF_DeleteTensor(product);
  DeleteSession(session);
}

TEST(TheConfigSetsTheThreadsOfEachSession) {
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  Op(graph, "Tanh", "y", OUTPUTS(x));
  for (char threads = 1; threads <= 3; threads += 2) {
    // intra_op_parallelism_threads: `threads` inter_op_parallelism_threads: 4
    TF_Session* session = ConfiguredSession((char[]){0x10, threads, 0x28, 4, 0});
    pthread_t thread;
    void* created = NULL;
    CHECK(pthread_create(&thread, NULL, CountNewThreads, session) == 0);
    pthread_join(thread, &created);
    CHECK((intptr_t)created == threads - 1);
    DeleteSession(session);
  }
}

TEST(RefusesABadConfigAndARemoteTarget) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_SetConfig(options, "\xff", 1, status);
  CHECK_ERROR(TF_INVALID_ARGUMENT, "ConfigProto");
  TF_SetTarget(options, "elsewhere");
  CHECK(TF_NewSession(graph, options, status) == NULL);
  CHECK_ERROR(TF_UNIMPLEMENTED, "elsewhere");
  TF_DeleteSessionOptions(options);
}

TEST(ListsTheCpu) {
  TF_Session* session = NewSession(graph);
  TF_DeviceList* devices = TF_SessionListDevices(session, status);
  DeleteSession(session);
  CHECK(TF_DeviceListCount(devices) == 1);
  CHECK(strcmp(TF_DeviceListType(devices, 0, status), "CPU") == 0);
  CHECK(strstr(TF_DeviceListName(devices, 0, status), "/task:0/device:CPU:0") != NULL);
  CHECK(TF_DeviceListMemoryBytes(devices, 0, status) > 0);
  CHECK(TF_DeviceListIncarnation(devices, 0, status) != 0);
  CHECK(TF_DeviceListName(devices, 1, status) == NULL);
  CHECK_ERROR(TF_INVALID_ARGUMENT, "");
  TF_DeleteDeviceList(devices);
}

static int CountDevices(TF_Session* session) {
  TF_DeviceList* devices = TF_SessionListDevices(session, status);
  const int count = TF_DeviceListCount(devices);
  TF_DeleteDeviceList(devices);
  return count;
}

TEST(UsesASimulatedGpuOnlyWhenTheConfigCountsOne) {
  TF_DeleteLibraryHandle(TF_LoadLibrary(SIM_DEVICE_PLUGIN, status));
  CHECK_OK();
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  const TF_Output y = Op(graph, "Neg", "y", OUTPUTS(x));
  // device_count { key: "GPU" value: 1 }
  TF_Session* sessions[] = {ConfiguredSession(""),
                            ConfiguredSession("\x0a\x07\x0a\x03GPU\x10\x01")};
  for (int i = 0; i < 2; ++i) {
    CHECK(CountDevices(sessions[i]) == i + 1);
    CHECK(Holds(Fetch(sessions[i], y, x, Vector(FLOATS(1, 2))), FLOATS(-1, -2)));
    DeleteSession(sessions[i]);
  }
}

TEST(KeepsItsVariablesAsTheGraphGrows) {
  TF_Session* session = NewSession(graph);
  TF_Session* other = NewSession(graph);
  const TF_Output v = Variable(graph, "v");
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  const TF_Output assign = Op(graph, "Assign", "assign", OUTPUTS(v, x));
  TF_DeleteTensor(Fetch(session, assign, x, Scalar(1)));

  const TF_Output add = Op(graph, "AssignAdd", "add", OUTPUTS(v, x));
  TF_Tensor* two = Scalar(2);
  const TF_Operation* target = add.oper;
  TF_SessionRun(session, NULL, &x, &two, 1, NULL, NULL, 0, &target, 1, NULL, status);
  TF_DeleteTensor(two);
  CHECK(Holds(Fetch(session, Op(graph, "Square", "y", OUTPUTS(v)), kNoFeed, NULL), FLOATS(9)));
  TF_DeleteTensor(Fetch(session, assign, x, Scalar(5)));
  CHECK(Holds(Fetch(session, Named(graph, "y"), kNoFeed, NULL), FLOATS(25)));

  CHECK(TryFetch(other, v, kNoFeed, NULL) == NULL);
  CHECK_ERROR(TF_FAILED_PRECONDITION, "");
  DeleteSession(session);
  DeleteSession(other);
}

TEST(OutlivesItsGraphAndItsResultsOutliveIt) {
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  const TF_Output y = Op(graph, "Neg", "y", OUTPUTS(x));
  TF_Session* session = NewSession(graph);
  TF_DeleteGraph(graph);
  graph = NULL;
  TF_Tensor* result = Fetch(session, y, x, Scalar(1));
  CHECK(strcmp(TF_OperationName(y.oper), "y") == 0);
  TF_CloseSession(session, status);
  CHECK(TryFetch(session, y, x, Scalar(1)) == NULL);
  CHECK_ERROR(TF_CANCELLED, "closed");
  DeleteSession(session);
  CHECK(Holds(result, FLOATS(-1)));
}

TEST(SaysWhatIsWrongWithARun) {
  const TF_Output x = ShapedPlaceholder(graph, "x", DIMS(2));
  const TF_Output y = Op(graph, "Neg", "y", OUTPUTS(x));
  TF_Session* session = NewSession(graph);
  TF_Tensor* result = (TF_Tensor*)&result;
  TF_SessionRun(session, NULL, NULL, NULL, 0, &y, &result, 1, NULL, 0, NULL, status);
  CHECK_ERROR(TF_INVALID_ARGUMENT, "placeholder 'x'");
  CHECK(result == NULL);
  TryFetch(session, y, x, TF_AllocateTensor(TF_INT32, DIMS(2), 8));
  CHECK_ERROR(TF_INVALID_ARGUMENT, "int32");
  TryFetch(session, kNoFeed, x, Scalar(1));
  CHECK_ERROR(TF_INVALID_ARGUMENT, "null");
  TryFetch(session, (TF_Output){y.oper, -1}, x, Scalar(1));
  CHECK_ERROR(TF_OUT_OF_RANGE, "output -1");

  TF_Graph* other = TF_NewGraph();
  TryFetch(session, y, Placeholder(other, "x", TF_FLOAT), Vector(FLOATS(1, 2)));
  CHECK_ERROR(TF_INVALID_ARGUMENT, "another graph");
  TF_DeleteGraph(other);
  DeleteSession(session);
}

TEST(AFeedNeedNotHaveItsDeclaredShape) {
  const TF_Output x = ShapedPlaceholder(graph, "x", DIMS(2));
  const TF_Output y = Op(graph, "Add", "y", OUTPUTS(x, Constant(graph, "c", Vector(FLOATS(1, 2)))));
  TF_Session* session = NewSession(graph);
  CHECK(Holds(Fetch(session, y, x, Vector(FLOATS(1, 1))), FLOATS(2, 3)));
  CHECK(Holds(Fetch(session, y, x, Scalar(5)), FLOATS(6, 7)));
  TryFetch(session, y, x, Vector(FLOATS(1, 1, 1)));
  CHECK_ERROR(TF_INVALID_ARGUMENT, "'x:0' has shape [2]");
  DeleteSession(session);
}

enum { kWorkers = 4 };

struct Worker {
  pthread_t thread;
  TF_Session* session;
  int number;
};

// Adds operations of its own, and runs those and a shared one.
static void* BuildAndRun(void* argument) {
  const struct Worker* worker = argument;
  TF_Status* own = TF_NewStatus();
  const TF_Output x = Named(graph, "x");
  for (int i = 0; i < 100; ++i) {
    char name[32];
    snprintf(name, sizeof(name), "n%d_%d", worker->number, i);
    const TF_Output mine = {TF_FinishOperation(Describe(graph, "Neg", name, OUTPUTS(x)), own), 0};
    TF_Tensor* value = Scalar((float)i);
    const TF_Output fetch = i % 2 == 0 ? mine : Named(graph, "shared");
    TF_Tensor* result = NULL;
    TF_SessionRun(worker->session, NULL, &x, &value, 1, &fetch, &result, 1, NULL, 0, NULL, own);
    CHECK(TF_GetCode(own) == TF_OK && Holds(result, FLOATS((float)-i)));
    TF_DeleteTensor(value);
  }
  TF_DeleteStatus(own);
  return NULL;
}

TEST(RunsOnSeveralThreadsWhileTheGraphGrows) {
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  Op(graph, "Neg", "shared", OUTPUTS(x));
  TF_Session* session = NewSession(graph);
  struct Worker workers[kWorkers];
  for (int i = 0; i < kWorkers; ++i) {
    workers[i] = (struct Worker){.session = session, .number = i};
    CHECK(pthread_create(&workers[i].thread, NULL, BuildAndRun, &workers[i]) == 0);
  }
  for (int i = 0; i < kWorkers; ++i) pthread_join(workers[i].thread, NULL);
  CHECK(TF_OperationOutputNumConsumers(x) == kWorkers * 100 + 1);
  DeleteSession(session);
}

static TF_Output EndlessLoop(void) {
  TF_WhileParams loop = TF_NewWhile(graph, OUTPUTS(Constant(graph, "one", Scalar(1))), status);
  const TF_Output value = loop.cond_inputs[0];
  loop.cond_output = Op(loop.cond_graph, "Equal", "always", OUTPUTS(value, value));
  loop.body_outputs[0] = Op(loop.body_graph, "Neg", "next", loop.body_inputs, 1);
  loop.name = "endless";
  TF_Output last;
  TF_FinishWhile(&loop, status, &last);
  CHECK_OK();
  return last;
}

TEST(StopsAtATimeLimit) {
  const TF_Output endless = EndlessLoop();
  TF_Session* session = NewSession(graph);
  const TF_Buffer run_options = {"\x10\x01", 2, NULL};  // timeout_in_ms: 1
  TF_Tensor* result = NULL;
  TF_SessionRun(session, &run_options, NULL, NULL, 0, &endless, &result, 1, NULL, 0, NULL, status);
  CHECK_ERROR(TF_DEADLINE_EXCEEDED, "");
  DeleteSession(session);

  session = ConfiguredSession("\x58\x01");  // operation_timeout_in_ms: 1
  TryFetch(session, endless, kNoFeed, NULL);
  CHECK_ERROR(TF_DEADLINE_EXCEEDED, "");
  DeleteSession(session);
}

static void* CloseSoon(void* session) {
  nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
  TF_Status* own = TF_NewStatus();
  TF_CloseSession(session, own);
  TF_DeleteStatus(own);
  return NULL;
}

TEST(ClosingStopsARun) {
  const TF_Output endless = EndlessLoop();
  TF_Session* session = NewSession(graph);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, CloseSoon, session) == 0);
  TryFetch(session, endless, kNoFeed, NULL);
  CHECK_ERROR(TF_CANCELLED, "");
  pthread_join(thread, NULL);
  DeleteSession(session);
}

TEST(AHandleCanBeFetchedAndFedButNotForged) {
  TF_OperationDescription* description = TF_NewOperation(graph, "VarHandleOp", "v");
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  TF_SetAttrShape(description, "shape", NULL, 0);
  const TF_Output v = Finish(description);
  const TF_Output seven = Constant(graph, "seven", Scalar(7));
  const TF_Operation* assign = Op(graph, "AssignVariableOp", "assign", OUTPUTS(v, seven)).oper;
  const TF_Output handle = Placeholder(graph, "handle", TF_RESOURCE);
  description = Describe(graph, "ReadVariableOp", "read", OUTPUTS(handle));
  TF_SetAttrType(description, "dtype", TF_FLOAT);
  const TF_Output read = Finish(description);

  TF_Session* session = NewSession(graph);
  TF_SessionRun(session, NULL, NULL, NULL, 0, NULL, NULL, 0, &assign, 1, NULL, status);
  CHECK(Holds(Fetch(session, read, handle, Fetch(session, v, kNoFeed, NULL)), FLOATS(7)));
  TryFetch(session, read, handle, TF_AllocateTensor(TF_RESOURCE, NULL, 0, 64));
  CHECK_ERROR(TF_UNIMPLEMENTED, "resource");
  DeleteSession(session);
}
