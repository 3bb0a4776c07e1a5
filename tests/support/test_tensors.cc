#include "tests/support/test_tensors.h"

#include <cmath>
#include <cstring>
#include <numeric>

#include "kernels/type_dispatch.h"
#include "runtime/core/float16.h"

namespace graphrun::test {
namespace {

using PlainTypes =
    JoinTypes<ArithmeticTypes, TypeList<bool, qint8, quint8, qint16, quint16, qint32>>;

complex128 NumberAt(const Tensor& tensor, int64_t index) {
  if (IsFloat16Type(tensor.dtype())) {
    float value = 0;
    WidenToFloat(tensor.dtype(), static_cast<const uint16*>(tensor.data()) + index, &value, 1);
    return value;
  }
  return DispatchType<PlainTypes>(
      tensor.dtype(), [&]<typename T>() { return complex128(tensor.data<T>()[index]); });
}

double DefaultTolerance(DataType dtype) {
  if (IsFloat16Type(dtype)) return 1e-2;
  return dtype == DT_FLOAT || dtype == DT_COMPLEX64 ? 1e-5 : 1e-12;
}

bool AreClose(double got, double want, double tolerance) {
  if (!std::isfinite(want)) return got == want || (std::isnan(got) && std::isnan(want));
  return std::abs(got - want) <= tolerance * std::max(1.0, std::abs(want));
}

bool ElementsMatch(const Tensor& got, const Tensor& want, int64_t index, double tolerance) {
  const DataType dtype = want.dtype();
  if (dtype == DT_STRING) return got.data<tstring>()[index] == want.data<tstring>()[index];
  if (IsFloat16Type(dtype) || InexactTypes::Contains(dtype)) {
    const complex128 a = NumberAt(got, index);
    const complex128 b = NumberAt(want, index);
    return AreClose(a.real(), b.real(), tolerance) && AreClose(a.imag(), b.imag(), tolerance);
  }
  const int size = DataTypeSize(dtype);
  return got.tensor_data().substr(index * size, size) ==
         want.tensor_data().substr(index * size, size);
}

std::string ElementString(const Tensor& tensor, int64_t index) {
  if (tensor.dtype() == DT_STRING) return tensor.data<tstring>()[index];
  const complex128 value = NumberAt(tensor, index);
  std::ostringstream out;
  out.precision(17);
  out << value.real();
  if (DataTypeIsComplex(tensor.dtype())) out << "+" << value.imag() << "i";
  return out.str();
}

}  // namespace

Tensor Numbers(DataType dtype, const TensorShape& shape, const std::vector<double>& values) {
  Tensor tensor = Tensor(dtype, {static_cast<int64_t>(values.size())}).Reshaped(shape);
  if (IsFloat16Type(dtype)) {
    const std::vector<float> floats(values.begin(), values.end());
    NarrowFromFloat(dtype, floats.data(), tensor.data(), tensor.NumElements());
    return tensor;
  }
  DispatchType<PlainTypes>(dtype, [&]<typename T>() {
    for (size_t i = 0; i < values.size(); ++i) tensor.data<T>()[i] = static_cast<T>(values[i]);
  });
  return tensor;
}

Tensor Iota(const TensorShape& shape, DataType dtype) {
  std::vector<double> values(shape.num_elements());
  std::iota(values.begin(), values.end(), 0);
  return Numbers(dtype, shape, values);
}

Tensor RandomTensor(std::mt19937& random, const TensorShape& shape, DataType dtype) {
  std::vector<double> values(shape.num_elements());
  for (double& value : values) value = std::ldexp(static_cast<double>(random()), -31) - 1;
  return Numbers(dtype, shape, values);
}

int64_t RandomInt(std::mt19937& random, int64_t low, int64_t high) {
  return low + static_cast<int64_t>(random() % (high - low + 1));
}

::testing::AssertionResult TensorsMatch(const Tensor& got, const Tensor& want, double tolerance) {
  if (got.dtype() != want.dtype() || got.shape() != want.shape()) {
    return ::testing::AssertionFailure() << StrCat("got a tensor ", got, ", want ", want);
  }
  if (tolerance < 0) tolerance = DefaultTolerance(want.dtype());
  for (int64_t i = 0; i < want.NumElements(); ++i) {
    if (ElementsMatch(got, want, i, tolerance)) continue;
    return ::testing::AssertionFailure()
           << StrCat("element ", i, " of ", got, " is ", ElementString(got, i), ", want ",
                     ElementString(want, i));
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult IsOk(const absl::Status& status) {
  if (status.ok()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << status;
}

::testing::AssertionResult IsError(const absl::Status& status, StatusCode code,
                                   std::string_view message_part) {
  if (status.code() == code && status.ToString().find(message_part) != std::string::npos) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << "got " << status << "; want " << code << " with '" << message_part << "'";
}

}  // namespace graphrun::test
