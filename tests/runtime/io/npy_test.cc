#include "runtime/io/npy.h"

#include <limits>

#include "runtime/io/convert_tensor.h"
#include "runtime/io/npz.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

std::string Sample(std::string_view name) {
  return ReadFile(SourcePath(StrCat("testdata/arrays/", name)));
}

Tensor ParseSample(std::string_view name) { return ValueOf(ParseNpy(Sample(name))); }

std::string Written(const Tensor& tensor) {
  const ScratchFolder folder;
  EXPECT_OK(WriteNpy(folder.PathOf("a.npy"), tensor));
  return ReadFile(folder.PathOf("a.npy"));
}

std::string WithHeader(std::string_view dict, std::string_view data = "") {
  const std::string version_and_length = {1, 0, static_cast<char>(dict.size()), 0};
  return StrCat("\x93NUMPY", version_and_length, dict, data);
}

TEST(NpyTest, ReadsEveryVersionAndLayout) {
  for (const char* name :
       {"version_1.npy", "version_2.npy", "version_3.npy", "fortran_big_endian.npy"}) {
    EXPECT_TENSOR(ParseSample(name), Iota({2, 3, 4}, DT_INT16)) << name;
  }
}

TEST(NpyTest, ReadsEveryKindOfElement) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  EXPECT_TENSOR(ParseSample("complex_big_endian.npy"), Vector<complex64>({{1, 2}, {0, -3.5}}));
  EXPECT_TENSOR(ParseSample("half.npy"), Numbers(DT_HALF, {3}, {0.5, -65504, kInfinity}), 0);
  EXPECT_TENSOR(ParseSample("bool_scalar.npy"), Scalar(true));
  EXPECT_TENSOR(ParseSample("empty.npy"), Tensor(DT_DOUBLE, {0, 3}));
  EXPECT_TENSOR(ParseSample("bytes.npy"), Vector<tstring>({{'a', 0, 'b'}, "", "\xff"}));
  EXPECT_TENSOR(ParseSample("unicode_fortran_big_endian.npy"),
                Values<tstring>({2, 2}, {"a", "\u00e9", "\u20ac1", "\U0001f600"}));
}

TEST(NpyTest, ReadsPython2Longs) {
  const std::string file =
      WithHeader("{'descr': '|u1', 'fortran_order': False, 'shape': (2L,), }", "\1\2");
  EXPECT_TENSOR(ValueOf(ParseNpy(file)), Vector<uint8>({1, 2}));
}

TEST(NpyTest, AnyNonZeroByteIsTrue) {
  const std::string file =
      WithHeader("{'descr': '|b1', 'fortran_order': False, 'shape': ()}", "\7");
  EXPECT_EQ(ValueOf(ParseNpy(file)).tensor_data(), "\1");
}

TEST(NpyTest, ExplainsArraysThatAreNoTensors) {
  EXPECT_ERROR(ParseNpy(Sample("objects.npy")).status(), InvalidArgument, "pickled");
  EXPECT_ERROR(ParseNpy(Sample("structured.npy")).status(), InvalidArgument, "structured dtype");
  EXPECT_ERROR(ParseNpy(Sample("dates.npy")).status(), InvalidArgument, "<M8[D]");
}

TEST(NpyTest, ChecksTheShapeBeforeAllocating) {
  const auto parse = [](std::string_view shape) {
    return ParseNpy(WithHeader(StrCat("{'descr':'<f8','fortran_order':True,'shape':", shape, "}")))
        .status();
  };
  EXPECT_ERROR(parse("(4611686018427387904,)"), DataLoss, "truncated");
  EXPECT_ERROR(parse("(4611686018427387904, 4)"), InvalidArgument, "more than 2^63");
  EXPECT_ERROR(parse("(-1,)"), InvalidArgument, "negative");
  EXPECT_ERROR(parse("(a,)"), InvalidArgument, "header is damaged");
}

TEST(NpyTest, EveryTruncationIsAnError) {
  const std::string file = Sample("version_2.npy");
  for (size_t size = 6; size < file.size(); ++size) {
    EXPECT_ERROR(ParseNpy(file.substr(0, size)).status(), DataLoss, "truncated") << size;
  }
}

TEST(NpyTest, WritesTheBytesThatNumPyDoes) {
  for (const char* name :
       {"version_1.npy", "half.npy", "bool_scalar.npy", "empty.npy", "bytes.npy"}) {
    EXPECT_EQ(Written(ParseSample(name)), Sample(name)) << name;
  }
}

TEST(NpyTest, EveryNumberTypeSurvivesARoundTrip) {
  for (const DataType dtype : NumberTypes()) {
    const Tensor tensor = ValueOf(ConvertTensor(Iota({2, 3}), dtype));
    const Tensor read = ValueOf(ParseNpy(Written(tensor)));
    EXPECT_EQ(read.dtype(), NpyStorageType(dtype));
    EXPECT_TENSOR(ValueOf(ConvertTensor(read, DT_FLOAT)), Iota({2, 3}), 0);
  }
  EXPECT_EQ(NpyStorageType(DT_BFLOAT16), DT_FLOAT);
  EXPECT_EQ(NpyStorageType(DT_QUINT8), DT_UINT8);
}

TEST(NpyTest, StringsKeepTheirTrailingZeros) {
  const std::pair<Tensor, const char*> cases[] = {
      {Vector<tstring>({{0, 'a'}, "b"}), "'|S2'"},
      {Scalar(tstring{'a', 0}), "'|V2'"},
      {Vector<tstring>({{'a', 0}, "", "a", {0}}), "[('bytes', '|V2'), ('size', '<i8')]"}};
  for (const auto& [strings, descr] : cases) {
    const std::string file = Written(strings);
    EXPECT_NE(file.find(descr), std::string::npos) << descr;
    EXPECT_TENSOR(ValueOf(ParseNpy(file)), strings);
  }
  std::string too_long = Written(cases[2].first);
  too_long.back() = 1;
  EXPECT_ERROR(ParseNpy(too_long).status(), DataLoss, "has room for 2");
}

TEST(NpyTest, WritesNothingForAnOpaqueType) {
  const ScratchFolder folder;
  EXPECT_ERROR(WriteNpy(folder.PathOf("a.npy"), Tensor(DT_RESOURCE, {})), InvalidArgument,
               "cannot hold resource");
  EXPECT_TRUE(folder.List().empty());
}

TEST(NpzTest, ReadsStoredAndDeflatedArchives) {
  for (const char* name : {"stored.npz", "deflated.npz"}) {
    const std::string file = Sample(name);
    EXPECT_EQ(ValueOf(ListNpzArrays(file)), (std::vector<std::string>{"x", "scope/y:0"}));
    EXPECT_TENSOR(ValueOf(ParseNpzArray(file, "x")), Values<double>({1, 2}, {1, 2}));
    EXPECT_TENSOR(ValueOf(ParseNpzArray(file, "scope/y:0")), Vector<float>({3}));
    EXPECT_ERROR(ParseNpzArray(file, "z").status(), NotFound, "no array 'z'");
  }
  EXPECT_TRUE(ValueOf(ListNpzArrays(Sample("no_arrays.npz"))).empty());
}

TEST(NpzTest, DamageNeverGivesOtherValues) {
  for (const char* name : {"stored.npz", "deflated.npz"}) {
    const std::string file = Sample(name);
    EXPECT_ERROR(ListNpzArrays(file.substr(0, file.size() / 2)).status(), DataLoss, "truncated");
    int refused = 0;
    for (size_t i = 0; i < file.size(); ++i) {
      std::string damaged = file;
      damaged[i] ^= 0x55;
      const StatusOr<Tensor> tensor = ParseNpzArray(damaged, "scope/y:0");
      if (tensor.ok()) {
        EXPECT_TENSOR(*tensor, Vector<float>({3}), 0) << name << " byte " << i;
      } else {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
  }
}

}  // namespace
}  // namespace graphrun::test
