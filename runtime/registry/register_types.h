// Lists of types to register kernels for. TF_CALL_x(m) expands to m(type) for each type in x.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_REGISTER_TYPES_H_
#define GRAPHRUN_RUNTIME_REGISTRY_REGISTER_TYPES_H_

#include "runtime/core/data_type.h"
#include "runtime/core/opaque_types.h"

#define TF_CALL_float(m) m(float)
#define TF_CALL_double(m) m(double)
#define TF_CALL_half(m) m(::graphrun::half)
#define TF_CALL_bfloat16(m) m(::graphrun::bfloat16)
#define TF_CALL_int8(m) m(::graphrun::int8)
#define TF_CALL_int16(m) m(::graphrun::int16)
#define TF_CALL_int32(m) m(::graphrun::int32)
#define TF_CALL_int64(m) m(::graphrun::int64)
#define TF_CALL_uint8(m) m(::graphrun::uint8)
#define TF_CALL_uint16(m) m(::graphrun::uint16)
#define TF_CALL_uint32(m) m(::graphrun::uint32)
#define TF_CALL_uint64(m) m(::graphrun::uint64)
#define TF_CALL_complex64(m) m(::graphrun::complex64)
#define TF_CALL_complex128(m) m(::graphrun::complex128)
#define TF_CALL_bool(m) m(bool)
#define TF_CALL_qint8(m) m(::graphrun::qint8)
#define TF_CALL_quint8(m) m(::graphrun::quint8)
#define TF_CALL_qint16(m) m(::graphrun::qint16)
#define TF_CALL_quint16(m) m(::graphrun::quint16)
#define TF_CALL_qint32(m) m(::graphrun::qint32)
#define TF_CALL_tstring(m) m(::graphrun::tstring)
#define TF_CALL_string(m) TF_CALL_tstring(m)
#define TF_CALL_resource(m) m(::graphrun::ResourceHandle)
#define TF_CALL_variant(m) m(::graphrun::Variant)

// clang-format off
#define TF_CALL_INTEGRAL_TYPES_NO_INT32(m) \
  TF_CALL_int8(m) TF_CALL_int16(m) TF_CALL_int64(m) \
  TF_CALL_uint8(m) TF_CALL_uint16(m) TF_CALL_uint32(m) TF_CALL_uint64(m)
#define TF_CALL_INTEGRAL_TYPES(m) TF_CALL_INTEGRAL_TYPES_NO_INT32(m) TF_CALL_int32(m)
#define TF_CALL_FLOAT_TYPES(m) \
  TF_CALL_half(m) TF_CALL_bfloat16(m) TF_CALL_float(m) TF_CALL_double(m)
#define TF_CALL_REAL_NUMBER_TYPES_NO_INT32(m) \
  TF_CALL_INTEGRAL_TYPES_NO_INT32(m) TF_CALL_FLOAT_TYPES(m)
#define TF_CALL_REAL_NUMBER_TYPES(m) TF_CALL_INTEGRAL_TYPES(m) TF_CALL_FLOAT_TYPES(m)
#define TF_CALL_COMPLEX_TYPES(m) TF_CALL_complex64(m) TF_CALL_complex128(m)
#define TF_CALL_NUMBER_TYPES(m) TF_CALL_REAL_NUMBER_TYPES(m) TF_CALL_COMPLEX_TYPES(m)
#define TF_CALL_POD_TYPES(m) TF_CALL_NUMBER_TYPES(m) TF_CALL_bool(m)
#define TF_CALL_POD_STRING_TYPES(m) TF_CALL_POD_TYPES(m) TF_CALL_tstring(m)
#define TF_CALL_ALL_TYPES(m) TF_CALL_POD_STRING_TYPES(m) TF_CALL_resource(m) TF_CALL_variant(m)
#define TF_CALL_QUANTIZED_TYPES(m) TF_CALL_qint8(m) TF_CALL_quint8(m) TF_CALL_qint32(m)
#define TF_CALL_GPU_NUMBER_TYPES_NO_HALF(m) TF_CALL_float(m) TF_CALL_double(m)
#define TF_CALL_GPU_NUMBER_TYPES(m) TF_CALL_FLOAT_TYPES(m)
#define TF_CALL_GPU_ALL_TYPES(m) TF_CALL_FLOAT_TYPES(m) TF_CALL_COMPLEX_TYPES(m) TF_CALL_bool(m)
// clang-format on

#endif  // GRAPHRUN_RUNTIME_REGISTRY_REGISTER_TYPES_H_
