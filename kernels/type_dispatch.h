// Sets of dtypes, for kernels that are registered once and pick their typed code at run time.
//
//   REGISTER_KERNEL_BUILDER(
//       Name("Softmax").Device(DEVICE_CPU).TypeConstraint("T", FloatTypes::kDataTypes), SoftmaxOp);
//   ...
//   DispatchType<FloatTypes>(dtype, [&]<typename T>() { Softmax(logits.data<T>(), ...); });
#ifndef GRAPHRUN_KERNELS_TYPE_DISPATCH_H_
#define GRAPHRUN_KERNELS_TYPE_DISPATCH_H_

#include "runtime/core/data_type.h"
#include "runtime/core/status.h"

namespace graphrun {

template <typename... Types>
struct TypeList {
  static constexpr DataType kDataTypes[] = {DataTypeToEnum<Types>::value...};

  static constexpr bool Contains(DataType dtype) {
    return ((dtype == DataTypeToEnum<Types>::value) || ...);
  }
};

// TypeList<A, B>() + TypeList<C>() is a TypeList<A, B, C>.
template <typename... Left, typename... Right>
TypeList<Left..., Right...> operator+(TypeList<Left...>, TypeList<Right...>);

template <typename... Lists>
using JoinTypes = decltype((Lists() + ...));

// The 16-bit floating types are in none of the others: they compute in float (see via_float.h).
using Float16Types = TypeList<half, bfloat16>;
using FloatTypes = TypeList<float, double>;
using ComplexTypes = TypeList<complex64, complex128>;
using SignedTypes = TypeList<int8, int16, int32, int64>;
using UnsignedTypes = TypeList<uint8, uint16, uint32, uint64>;
using IntegerTypes = JoinTypes<SignedTypes, UnsignedTypes>;
using RealTypes = JoinTypes<FloatTypes, IntegerTypes>;
using InexactTypes = JoinTypes<FloatTypes, ComplexTypes>;
using ArithmeticTypes = JoinTypes<RealTypes, ComplexTypes>;

template <typename Types>
using WithFloat16 = JoinTypes<Types, Float16Types>;

namespace type_dispatch_internal {

template <typename First, typename... Rest, typename Visitor>
auto Dispatch(TypeList<First, Rest...> /*types*/, DataType dtype, Visitor& visitor) {
  if (dtype == DataTypeToEnum<First>::value) return visitor.template operator()<First>();
  if constexpr (sizeof...(Rest) > 0) {
    return Dispatch(TypeList<Rest...>(), dtype, visitor);
  } else {
    ThrowLogicError(StrCat("a kernel was registered for ", dtype, " but has no code for it"));
  }
}

}  // namespace type_dispatch_internal

// Returns `visitor.operator()<T>()` for the T in `List` that `dtype` stands for, which the kernel's
// type constraint guarantees to exist.
template <typename List, typename Visitor>
auto DispatchType(DataType dtype, Visitor visitor) {
  return type_dispatch_internal::Dispatch(List(), dtype, visitor);
}

}  // namespace graphrun

// Registers `Kernel` for the CPU where attr T is in the TypeList `Types`, or is half or bfloat16,
// which the kernel widens itself. via_float.h has the macro for a kernel that does not.
#define REGISTER_CPU_KERNEL_FOR_FLOAT16_TOO(op, Types, ...)                            \
  REGISTER_KERNEL_BUILDER(                                                             \
      Name(op).Device(DEVICE_CPU).TypeConstraint("T", WithFloat16<Types>::kDataTypes), \
      __VA_ARGS__)

#endif  // GRAPHRUN_KERNELS_TYPE_DISPATCH_H_
