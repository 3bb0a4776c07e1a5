// Making and comparing tensors and statuses in tests.
#ifndef GRAPHRUN_TESTS_SUPPORT_TEST_TENSORS_H_
#define GRAPHRUN_TESTS_SUPPORT_TEST_TENSORS_H_

#include <gtest/gtest.h>

#include <random>
#include <string_view>

#include "runtime/core/tensor.h"

namespace graphrun::test {

template <typename T>
Tensor Values(const TensorShape& shape, std::initializer_list<T> values) {
  return Tensor::FromValues<T>(shape, values);
}

template <typename T>
Tensor Vector(std::initializer_list<T> values) {
  return Values<T>({static_cast<int64_t>(values.size())}, values);
}

template <typename T>
Tensor Scalar(const T& value) {
  return Tensor::Scalar<T>(value);
}

// A tensor of any numeric dtype or bool, half and bfloat16 included.
Tensor Numbers(DataType dtype, const TensorShape& shape, const std::vector<double>& values);

// 0, 1, 2, ...
Tensor Iota(const TensorShape& shape, DataType dtype = DT_FLOAT);

// Uniform in [-1, 1).
Tensor RandomTensor(std::mt19937& random, const TensorShape& shape, DataType dtype = DT_FLOAT);

// Uniform in [low, high].
int64_t RandomInt(std::mt19937& random, int64_t low, int64_t high);

// The same dtype, shape and values, where NaN equals NaN. Floating and complex values may differ by
// `tolerance * max(1, |want|)`. The default is 1e-2 for the 16-bit types, 1e-5 for float and 1e-12
// for double.
::testing::AssertionResult TensorsMatch(const Tensor& got, const Tensor& want,
                                        double tolerance = -1);

::testing::AssertionResult IsOk(const absl::Status& status);
::testing::AssertionResult IsError(const absl::Status& status, StatusCode code,
                                   std::string_view message_part);

// The value. An error throws, which fails the test with its message.
template <typename T>
T ValueOf(StatusOr<T> result) {
  if (!result.ok()) ThrowLogicError(result.status().ToString());
  return *std::move(result);
}

}  // namespace graphrun::test

#define EXPECT_OK(status) EXPECT_TRUE(::graphrun::test::IsOk(status))
#define ASSERT_OK(status) ASSERT_TRUE(::graphrun::test::IsOk(status))

// EXPECT_ERROR(status, InvalidArgument, "part of the message");
#define EXPECT_ERROR(status, code, message_part) \
  EXPECT_TRUE(::graphrun::test::IsError(status, ::graphrun::StatusCode::k##code, message_part))

#define EXPECT_TENSOR(...) EXPECT_TRUE(::graphrun::test::TensorsMatch(__VA_ARGS__))

#endif  // GRAPHRUN_TESTS_SUPPORT_TEST_TENSORS_H_
