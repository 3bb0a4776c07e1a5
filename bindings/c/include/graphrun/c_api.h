// What graphrun's C library has beyond TensorFlow's API: models of any kind by their signatures,
// single calls, and values of the types that plugins register.
//
// Whatever a function returns as a pointer that is not const is the caller's to delete, and is null
// after an error. Arguments stay the caller's. A deleter takes null too.
#ifndef GRAPHRUN_C_API_H_
#define GRAPHRUN_C_API_H_

#include "tensorflow/c/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// Named things, such as the inputs of a model. An index must be below the size. Texts last as long
// as the list.
typedef struct GR_List GR_List;

TF_CAPI_EXPORT extern void GR_DeleteList(GR_List* list);
TF_CAPI_EXPORT extern int GR_ListSize(const GR_List* list);
TF_CAPI_EXPORT extern const char* GR_ListName(const GR_List* list, int index);
// 0 where it is not fixed.
TF_CAPI_EXPORT extern int GR_ListDataType(const GR_List* list, int index);
// That of a registered type. Otherwise empty.
TF_CAPI_EXPORT extern const char* GR_ListTypeName(const GR_List* list, int index);
// Both give -1 for unknown.
TF_CAPI_EXPORT extern int GR_ListNumDims(const GR_List* list, int index);
TF_CAPI_EXPORT extern int64_t GR_ListDim(const GR_List* list, int index, int axis);

// `precision` is "float32", "bfloat16" or "int8". Null or empty stands for the value of
// GRAPHRUN_PRECISION, or else float32, which is also the default.
TF_CAPI_EXPORT extern void GR_SetPrecision(TF_SessionOptions* options, const char* precision,
                                           TF_Status* status);

// A model that is restored and initialised. Its graph may read the model's own files only.
// Thread-safe.
typedef struct GR_Model GR_Model;

// `signature` may be null for the default, and `threads` 0 for one on each core.
TF_CAPI_EXPORT extern GR_Model* GR_LoadModel(const char* path, const char* signature, int threads,
                                             TF_Status* status);
// The same, with a `precision` as above.
TF_CAPI_EXPORT extern GR_Model* GR_LoadModelInPrecision(const char* path, const char* signature,
                                                        int threads, const char* precision,
                                                        TF_Status* status);
TF_CAPI_EXPORT extern void GR_DeleteModel(GR_Model* model);
TF_CAPI_EXPORT extern GR_List* GR_ModelInputs(const GR_Model* model, TF_Status* status);
TF_CAPI_EXPORT extern GR_List* GR_ModelOutputs(const GR_Model* model, TF_Status* status);

// In both, a name is a key of the signature or the name of any tensor.
TF_CAPI_EXPORT extern GR_List* GR_DescribeFeeds(const GR_Model* model, const char* const* names,
                                                int count, TF_Status* status);
TF_CAPI_EXPORT extern void GR_RunModel(GR_Model* model, const char* const* feed_names,
                                       TF_Tensor* const* feeds, int num_feeds,
                                       const char* const* fetch_names, TF_Tensor** results,
                                       int num_fetches, TF_Status* status);

// Loads a plugin, and lists its ops.
TF_CAPI_EXPORT extern GR_List* GR_LoadPlugin(const char* path, TF_Status* status);
TF_CAPI_EXPORT extern GR_List* GR_OpInputs(const char* op, TF_Status* status);
TF_CAPI_EXPORT extern GR_List* GR_OpOutputs(const char* op, TF_Status* status);

// Runs an op whose attrs follow from its inputs or have defaults, as those of exported functions
// do.
TF_CAPI_EXPORT extern void GR_CallOp(const char* op, TF_Tensor* const* inputs, int num_inputs,
                                     TF_Tensor** outputs, int num_outputs, TF_Status* status);

// A value of a registered type. It never changes, and depends on no other handle.
typedef struct GR_Value GR_Value;

TF_CAPI_EXPORT extern GR_List* GR_TypeParts(const char* type_name, TF_Status* status);
TF_CAPI_EXPORT extern GR_Value* GR_NewValue(const char* type_name, TF_Tensor* const* parts,
                                            int num_parts, TF_Status* status);
TF_CAPI_EXPORT extern void GR_DeleteValue(GR_Value* value);
TF_CAPI_EXPORT extern const char* GR_ValueTypeName(const GR_Value* value);
// A copy of one part.
TF_CAPI_EXPORT extern TF_Tensor* GR_ValuePart(const GR_Value* value, int index, TF_Status* status);

// Ops and models take and give values as scalar variants. It is an error if the tensor holds
// another type than the one named; null stands for any.
TF_CAPI_EXPORT extern TF_Tensor* GR_ValueToTensor(const GR_Value* value, TF_Status* status);
TF_CAPI_EXPORT extern GR_Value* GR_ValueFromTensor(const TF_Tensor* tensor, const char* type_name,
                                                   TF_Status* status);

#ifdef __cplusplus
}
#endif

#endif  // GRAPHRUN_C_API_H_
