// Instead of a loop for each pair of types, elements first widen without loss to one of a few hub
// types, and go on from there. They do so a block at a time, within the cache.
#include "kernels/cpu/convert.h"

#include <algorithm>
#include <cstddef>

#include "kernels/cpu/float16_arrays.h"
#include "kernels/cpu/wide_loop.h"
#include "kernels/formulas/cast.h"
#include "kernels/type_dispatch.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

using PlainTypes = JoinTypes<ArithmeticTypes, TypeList<bool>>;
using HubTypes = TypeList<float, double, int32, int64, uint64, complex64, complex128>;

// The hub that holds every value of a T.
template <typename T>
auto HubValue() {
  if constexpr (HubTypes::Contains(DataTypeToEnum<T>::value)) {
    return T();
  } else {
    return std::conditional_t<(sizeof(T) < sizeof(int32)), int32, int64>();
  }
}

using Step = void (*)(const void* in, void* out, int64_t n);
using Steps = absl::InlinedVector<Step, 4>;

template <typename From, auto kFormula>
void Apply(const void* in, void* out, int64_t n) {
  using To = decltype(kFormula(From()));
  const auto* const from = static_cast<const From*>(in);
  auto* const to = static_cast<To*>(out);
  MapWide(n, kFormula, to, Operand<From>{from});
}

template <DataType kType>
void Widen16(const void* in, void* out, int64_t n) {
  WidenArray(kType, in, static_cast<float*>(out), n);
}

template <DataType kType>
void Narrow16(const void* in, void* out, int64_t n) {
  NarrowArray(kType, static_cast<const float*>(in), out, n);
}

// Returns the hub.
DataType AddStepToHub(DataType from, Steps* steps) {
  if (IsFloat16Type(from)) {
    steps->push_back(from == DT_HALF ? Widen16<DT_HALF> : Widen16<DT_BFLOAT16>);
    return DT_FLOAT;
  }
  return DispatchType<PlainTypes>(from, [&]<typename From>() {
    using Hub = decltype(HubValue<From>());
    if constexpr (!std::is_same_v<From, Hub>) steps->push_back(Apply<From, formula::CastTo<Hub>{}>);
    return DataTypeToEnum<Hub>::value;
  });
}

// TensorFlow honours Truncate only for these pairs of types, and rounds for the others.
void AddTruncation(DataType from, DataType hub, DataType to, Steps* steps) {
  using formula::KeepDigits;
  const bool from_double = from == DT_DOUBLE || from == DT_COMPLEX128;
  const bool from_float = from == DT_FLOAT || from == DT_COMPLEX64;
  if (!from_double && !from_float) return;
  DispatchType<InexactTypes>(hub, [&]<typename Hub>() {
    if (to == DT_HALF) steps->push_back(Apply<Hub, KeepDigits{11}>);
    if (to == DT_BFLOAT16 && from_float) steps->push_back(Apply<Hub, KeepDigits{8}>);
    if (to == DT_FLOAT || to == DT_COMPLEX64) steps->push_back(Apply<Hub, KeepDigits{24}>);
  });
}

void AddStepsFromHub(DataType hub, DataType to, Steps* steps) {
  const DataType plain = IsFloat16Type(to) ? DT_FLOAT : to;
  if (hub != plain) {
    steps->push_back(DispatchType<HubTypes>(hub, [&]<typename Hub>() {
      return DispatchType<PlainTypes>(
          plain, []<typename To>() -> Step { return Apply<Hub, formula::CastTo<To>{}>; });
    }));
  }
  if (IsFloat16Type(to))
    steps->push_back(to == DT_HALF ? Narrow16<DT_HALF> : Narrow16<DT_BFLOAT16>);
}

void RunSteps(const Steps& steps, const Tensor& from, Tensor* to, int64_t begin, int64_t end) {
  constexpr int64_t kBlock = 1024;
  alignas(64) std::byte between[2][kBlock * sizeof(complex128)];
  const int64_t from_bytes = DataTypeSize(from.dtype());
  const int64_t to_bytes = DataTypeSize(to->dtype());
  for (int64_t start = begin; start < end; start += kBlock) {
    const void* in = static_cast<const std::byte*>(from.data()) + start * from_bytes;
    void* const destination = static_cast<std::byte*>(to->data()) + start * to_bytes;
    for (size_t i = 0; i < steps.size(); ++i) {
      void* const out = i + 1 == steps.size() ? destination : between[i % 2];
      steps[i](in, out, std::min(kBlock, end - start));
      in = out;
    }
  }
}

}  // namespace

bool IsConvertible(DataType dtype) {
  return IsFloat16Type(dtype) || PlainTypes::Contains(Unquantized(dtype));
}

void ConvertElements(const Tensor& from, Tensor* to, bool truncate) {
  const DataType from_type = Unquantized(from.dtype());
  const DataType to_type = Unquantized(to->dtype());
  if (from_type == to_type) {
    CopyElements(from_type, from.data(), to->data(), from.NumElements());
    return;
  }
  Steps steps;
  const DataType hub = AddStepToHub(from_type, &steps);
  if (truncate) AddTruncation(from_type, hub, to_type, &steps);
  AddStepsFromHub(hub, to_type, &steps);
  ParallelFor(from.NumElements(), static_cast<double>(steps.size()),
              [&](int64_t begin, int64_t end) { RunSteps(steps, from, to, begin, end); });
}

}  // namespace graphrun
