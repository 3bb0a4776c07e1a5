#include "kernels/cpu/updater.h"

#include <algorithm>

#include "kernels/cpu/float16_arrays.h"
#include "kernels/cpu/vector_math.h"
#include "kernels/formulas/binary.h"
#include "kernels/type_dispatch.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

using Loop = void (*)(DataType, const void*, bool, void*, int64_t);

void AssignLoop(DataType dtype, const void* source, bool repeats, void* target, int64_t n) {
  if (!repeats) return CopyElements(dtype, source, target, n);
  const int size = DataTypeSize(dtype);
  for (int64_t i = 0; i < n; ++i) {
    CopyElements(dtype, source, static_cast<char*>(target) + i * size, 1);
  }
}

template <typename Formula, typename T>
void ScalarLoop(DataType /*dtype*/, const void* source, bool repeats, void* target, int64_t n) {
  const Operand<T> in = {static_cast<const T*>(source), repeats};
  T* const out = static_cast<T*>(target);
  for (int64_t i = 0; i < n; ++i) out[i] = Formula()(out[i], in[i]);
}

template <auto kVectorFunction>
void FloatLoop(DataType /*dtype*/, const void* source, bool repeats, void* target, int64_t n) {
  auto* const out = static_cast<float*>(target);
  kVectorFunction({out}, {static_cast<const float*>(source), repeats}, out, n);
}

template <auto kVectorFunction>
void Float16Loop(DataType dtype, const void* source, bool repeats, void* target, int64_t n) {
  constexpr int64_t kBlock = 256;
  float in[kBlock];
  float out[kBlock];
  for (int64_t done = 0; done < n; done += kBlock) {
    const int64_t count = std::min(kBlock, n - done);
    uint16* const narrow = static_cast<uint16*>(target) + done;
    WidenArray(dtype, static_cast<const uint16*>(source) + (repeats ? 0 : done), in,
               repeats ? 1 : count);
    WidenArray(dtype, narrow, out, count);
    kVectorFunction({out}, {in, repeats}, out, count);
    NarrowArray(dtype, out, narrow, count);
  }
}

// Null unless `dtype` is in `Types` or is a floating type.
template <typename Formula, auto kVectorFunction, typename Types>
Loop FindLoop(DataType dtype) {
  if (dtype == DT_FLOAT) return FloatLoop<kVectorFunction>;
  if (IsFloat16Type(dtype)) return Float16Loop<kVectorFunction>;
  if (!Types::Contains(dtype)) return nullptr;
  return DispatchType<Types>(dtype, []<typename T>() -> Loop { return ScalarLoop<Formula, T>; });
}

Loop FindLoop(Update update, DataType dtype) {
  using Ordered = JoinTypes<TypeList<double, bool>, IntegerTypes>;
  using Numbers = JoinTypes<TypeList<double>, IntegerTypes, ComplexTypes>;
  switch (update) {
    case Update::kAssign:
      return AssignLoop;
    case Update::kAdd:
      return FindLoop<formula::Add, vector_math::Add, JoinTypes<Numbers, TypeList<bool, tstring>>>(
          dtype);
    case Update::kSub:
      return FindLoop<formula::Sub, vector_math::Sub, JoinTypes<Numbers, TypeList<bool>>>(dtype);
    case Update::kMul:
      return FindLoop<formula::Mul, vector_math::Mul, Numbers>(dtype);
    case Update::kDiv:
      return FindLoop<formula::Div, vector_math::Div, Numbers>(dtype);
    case Update::kMin:
      return FindLoop<formula::Minimum, vector_math::Minimum, Ordered>(dtype);
    case Update::kMax:
      return FindLoop<formula::Maximum, vector_math::Maximum, Ordered>(dtype);
  }
  return nullptr;
}

}  // namespace

StatusOr<Updater> Updater::Make(Update update, DataType dtype) {
  if (const Loop loop = FindLoop(update, dtype)) return Updater(update, loop);
  return errors::Unimplemented("this kind of update is not defined for dtype ", dtype);
}

Status Updater::CheckSource(const Tensor& source) const {
  if (update_ != Update::kDiv || !IntegerTypes::Contains(source.dtype())) return OkStatus();
  const bool has_zero = DispatchType<IntegerTypes>(source.dtype(), [&]<typename T>() {
    return std::ranges::count(source.values<T>(), T{0}) > 0;
  });
  return has_zero ? errors::InvalidArgument(formula::Div::kRejection) : OkStatus();
}

Status Updater::Apply(const Tensor& source, Tensor* target) const {
  TF_RETURN_IF_ERROR(CheckSource(source));
  const int size = DataTypeSize(source.dtype());
  ParallelFor(target->NumElements(), /*cycles_per_item=*/0.5, [&](int64_t begin, int64_t end) {
    loop_(source.dtype(), static_cast<const char*>(source.data()) + begin * size, false,
          static_cast<char*>(target->data()) + begin * size, end - begin);
  });
  return OkStatus();
}

Status Updater::Scatter(const Tensor& source, DimsView runs, int64_t run_length,
                        Tensor* target) const {
  if (runs.empty() || target->NumElements() == 0) return OkStatus();
  TF_RETURN_IF_ERROR(CheckSource(source));
  const bool repeats = source.dims() == 0;
  const int64_t run_bytes = run_length * DataTypeSize(source.dtype());
  const int64_t target_runs = target->NumElements() / run_length;
  const double cycles = static_cast<double>(runs.size()) * run_length / target_runs;
  // Each thread owns a part of the target, and picks its updates out of the whole list.
  ParallelFor(target_runs, cycles, [&](int64_t begin, int64_t end) {
    for (int64_t i = 0; i < std::ssize(runs); ++i) {
      if (runs[i] < begin || runs[i] >= end) continue;
      loop_(source.dtype(), static_cast<const char*>(source.data()) + (repeats ? 0 : i * run_bytes),
            repeats, static_cast<char*>(target->data()) + runs[i] * run_bytes, run_length);
    }
  });
  return OkStatus();
}

}  // namespace graphrun
