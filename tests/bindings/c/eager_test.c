// The TFE_ functions.
#include <string.h>

#include "tensorflow/c/eager/c_api.h"
#include "tests/bindings/c/support.h"

static TFE_Context* NewContext(void) {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  TFE_Context* context = TFE_NewContext(options, status);
  CHECK_OK();
  TFE_DeleteContextOptions(options);
  return context;
}

// Each of these deletes what it is given last.

static TFE_TensorHandle* HandleOf(TF_Tensor* tensor) {
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  CHECK_OK();
  TF_DeleteTensor(tensor);
  return handle;
}

static TF_Tensor* Resolve(TFE_TensorHandle* handle) {
  TF_Tensor* tensor = TFE_TensorHandleResolve(handle, status);
  CHECK_OK();
  TFE_DeleteTensorHandle(handle);
  return tensor;
}

static void AddInput(TFE_Op* op, TFE_TensorHandle* handle) {
  TFE_OpAddInput(op, handle, status);
  CHECK_OK();
  TFE_DeleteTensorHandle(handle);
}

// Null for an op without outputs.
static TFE_TensorHandle* Execute(TFE_Op* op) {
  TFE_TensorHandle* result = NULL;
  TFE_Execute(op, &result, &(int){1}, status);
  CHECK_OK();
  TFE_DeleteOp(op);
  return result;
}

static TF_Tensor* Int(int32_t value, int rank) {
  TF_Tensor* tensor = TF_AllocateTensor(TF_INT32, (int64_t[]){1}, rank, sizeof(value));
  *(int32_t*)TF_TensorData(tensor) = value;
  return tensor;
}

TEST(AHandleDescribesItsTensor) {
  TFE_TensorHandle* handle = HandleOf(Vector(FLOATS(1, 2)));
  CHECK(TFE_TensorHandleDataType(handle) == TF_FLOAT);
  CHECK(TFE_TensorHandleNumDims(handle, status) == 1 &&
        TFE_TensorHandleDim(handle, 0, status) == 2);
  CHECK(TFE_TensorHandleNumElements(handle, status) == 2);
  CHECK(strstr(TFE_TensorHandleBackingDeviceName(handle, status), "CPU:0") != NULL);
  CHECK(Holds(Resolve(handle), FLOATS(1, 2)));
  TFE_TensorHandleResolve(NULL, status);
  CHECK_ERROR(TF_INVALID_ARGUMENT, "");
}

TEST(AnOpInfersItsAttrsAndCanBeRunAgain) {
  TFE_Context* context = NewContext();
  TFE_Op* op = TFE_NewOp(context, "Split", status);
  TFE_OpSetAttrInt(op, "num_split", 2);
  for (int i = 0; i < 2; ++i) {
    AddInput(op, HandleOf(Int(0, 0)));
    AddInput(op, HandleOf(Vector(FLOATS(7, (float)i))));
    CHECK(TFE_OpGetOutputLength(op, "output", status) == 2);
    TFE_TensorHandle* results[3];
    int count = 3;
    TFE_Execute(op, results, &count, status);
    CHECK_OK();
    CHECK(count == 2 && Holds(Resolve(results[0]), FLOATS(7)));
    CHECK(Holds(Resolve(results[1]), FLOATS((float)i)));
    TFE_ContextClearCaches(context);
  }
  TFE_DeleteOp(op);
  TFE_DeleteContext(context);
}

TEST(OpsThatDifferOnlyInAnAttrAreToldApart) {
  TFE_Context* context = NewContext();
  for (int alpha = 1; alpha <= 2; ++alpha) {
    TFE_Op* op = TFE_NewOp(context, "LeakyRelu", status);
    AddInput(op, HandleOf(Scalar(-1)));
    TFE_OpSetAttrFloat(op, "alpha", (float)alpha);
    CHECK(Holds(Resolve(Execute(op)), FLOATS((float)-alpha)));
  }
  TFE_DeleteContext(context);
}

TEST(AnInputOverridesTheAttrOfItsType) {
  TFE_Context* context = NewContext();
  TFE_Op* op = TFE_NewOp(context, "Fill", status);
  AddInput(op, HandleOf(Int(2, 1)));
  AddInput(op, HandleOf(Scalar(5)));
  TFE_OpSetAttrType(op, "index_type", TF_INT64);
  CHECK(Holds(Resolve(Execute(op)), FLOATS(5, 5)));
  TFE_DeleteContext(context);
}

TEST(FormatsAListOfMixedTypes) {
  TFE_Context* context = NewContext();
  TFE_TensorHandle* inputs[] = {HandleOf(Int(4, 1)), HandleOf(Vector(FLOATS(1, 2.5f)))};
  TFE_Op* op = TFE_NewOp(context, "StringFormat", status);
  TFE_OpAddInputList(op, inputs, 2, status);
  TFE_OpSetAttrString(op, "template", "%s and %s", 9);
  TFE_TensorHandle* result = Execute(op);
  TFE_DeleteTensorHandle(inputs[0]);
  TFE_DeleteTensorHandle(inputs[1]);
  TFE_DeleteContext(context);
  TF_Tensor* text = Resolve(result);
  CHECK(HasText(TF_TensorData(text), "[4] and [1 2.5]"));
  TF_DeleteTensor(text);
}

TEST(AVariableKeepsItsValueWhenTheClientReusesATensor) {
  TFE_Context* context = NewContext();
  TFE_Op* op = TFE_NewOp(context, "VarHandleOp", status);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  TFE_OpSetAttrShape(op, "shape", NULL, -1, status);
  TFE_TensorHandle* variable = Execute(op);
  TF_Tensor* value = Vector(FLOATS(1, 2));
  op = TFE_NewOp(context, "AssignVariableOp", status);
  TFE_OpAddInput(op, variable, status);
  AddInput(op, TFE_NewTensorHandle(value, status));
  Execute(op);
  *(float*)TF_TensorData(value) = 9;

  op = TFE_NewOp(context, "ReadVariableOp", status);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  AddInput(op, variable);
  CHECK(Holds(Resolve(Execute(op)), FLOATS(1, 2)));
  TF_DeleteTensor(value);
  TFE_DeleteContext(context);
}

TEST(ReadsAFile) {
  const char path[] = TESTDATA "models/tf2/assets/note.txt";
  TF_Tensor* name = TF_AllocateTensor(TF_STRING, NULL, 0, sizeof(TF_TString));
  TF_TString_Init(TF_TensorData(name));
  TF_TString_AssignView(TF_TensorData(name), path, strlen(path));
  TFE_Context* context = NewContext();
  TFE_Op* op = TFE_NewOp(context, "ReadFile", status);
  AddInput(op, HandleOf(name));
  TF_Tensor* text = Resolve(Execute(op));
  CHECK(HasText(TF_TensorData(text), "hello"));
  TF_DeleteTensor(text);
  TFE_DeleteContext(context);
}

TEST(ARandomStreamGoesOn) {
  TFE_Context* context = NewContext();
  float draws[2];
  for (int i = 0; i < 2; ++i) {
    TFE_Op* op = TFE_NewOp(context, "RandomUniform", status);
    AddInput(op, HandleOf(Int(1, 1)));
    TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
    TFE_OpSetAttrInt(op, "seed", 1);
    TF_Tensor* draw = Resolve(Execute(op));
    draws[i] = *(float*)TF_TensorData(draw);
    TF_DeleteTensor(draw);
  }
  CHECK(draws[0] != draws[1]);
  TFE_DeleteContext(context);
}

static TFE_TensorHandle* NewVariable(TFE_Context* context, const char* shared_name, float value) {
  TFE_Op* op = TFE_NewOp(context, "VarHandleOp", status);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  TFE_OpSetAttrShape(op, "shape", NULL, 0, status);
  TFE_OpSetAttrString(op, "shared_name", shared_name, strlen(shared_name));
  TFE_TensorHandle* variable = Execute(op);
  op = TFE_NewOp(context, "AssignVariableOp", status);
  AddInput(op, TFE_TensorHandleCopySharingTensor(variable, status));
  AddInput(op, HandleOf(Scalar(value)));
  CHECK(Execute(op) == NULL);
  return variable;
}

TEST(VariablesAreSharedOnlyByName) {
  const char* const kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
  const char* const names[] = {"v", "v", kAnonymous, kAnonymous};
  const float expected[] = {1, 1, 2, 3};
  TFE_Context* context = NewContext();
  TFE_TensorHandle* variables[4];
  for (int i = 0; i < 4; ++i) variables[i] = NewVariable(context, names[i], (float)i);
  for (int i = 0; i < 4; ++i) {
    TFE_Op* op = TFE_NewOp(context, "ReadVariableOp", status);
    AddInput(op, variables[i]);
    TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
    CHECK(Holds(Resolve(Execute(op)), &expected[i], 1));
  }
  TFE_DeleteContext(context);
}

TEST(SaysWhatIsWrongWithAnOp) {
  TFE_Context* context = NewContext();
  CHECK(TFE_NewOp(context, "Ad", status) == NULL);
  CHECK_ERROR(TF_NOT_FOUND, "'Add'");

  TFE_Op* op = TFE_NewOp(context, "Add", status);
  TFE_TensorHandle* result = NULL;
  AddInput(op, HandleOf(Vector(FLOATS(1, 2))));
  AddInput(op, HandleOf(Vector(FLOATS(1, 2, 3))));
  TFE_Execute(op, &result, &(int){1}, status);
  CHECK_ERROR(TF_INVALID_ARGUMENT, "[3]");
  AddInput(op, HandleOf(Scalar(1)));
  AddInput(op, HandleOf(Scalar(1)));
  TFE_Execute(op, &result, &(int){0}, status);
  CHECK_ERROR(TF_INVALID_ARGUMENT, "room");
  TFE_OpSetDevice(op, "GPU:0", status);
  CHECK_ERROR(TF_UNIMPLEMENTED, "TFE_OpSetDevice");
  CHECK(result == NULL);
  TFE_DeleteOp(op);
  TFE_DeleteContext(context);
}
