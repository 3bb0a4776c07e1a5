#include "runtime/io/feed_source.h"

#include <cmath>

#include "runtime/io/convert_tensor.h"
#include "runtime/io/npy.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

#define EXPECT_NO_FIT(tensor, dtype, message_part) \
  EXPECT_ERROR(ConvertTensor(tensor, dtype).status(), InvalidArgument, message_part)

TEST(ConvertTensorTest, RoundsFloatsAndKeepsSpecialValues) {
  EXPECT_TENSOR(ValueOf(ConvertTensor(Vector<double>({0.1, NAN, -INFINITY, 1e-60}), DT_FLOAT)),
                Vector<float>({0.1f, NAN, -INFINITY, 0}), 0);
}

TEST(ConvertTensorTest, CrossesKindsWhereNothingIsLost) {
  EXPECT_TENSOR(ValueOf(ConvertTensor(Vector<double>({-2, 3}), DT_INT32)), Vector({-2, 3}));
  EXPECT_TENSOR(ValueOf(ConvertTensor(Vector<int64>({0, 1}), DT_BOOL)), Vector({false, true}));
  EXPECT_TENSOR(ValueOf(ConvertTensor(Scalar(complex128(2, 0)), DT_FLOAT)), Scalar(2.0f));
  EXPECT_EQ(ValueOf(ConvertTensor(Scalar(200), DT_QUINT8)).data<quint8>()->value, 200);
}

TEST(ConvertTensorTest, ShowsTheFirstValueThatDoesNotFit) {
  EXPECT_NO_FIT(Values<int64>({2, 2}, {0, 0, 1L << 31, 1L << 32}), DT_INT32, "2147483648 at [1,0]");
  EXPECT_NO_FIT(Scalar(1e300), DT_FLOAT, "1e+300 does not fit");
  EXPECT_NO_FIT(Scalar(70000.0f), DT_HALF, "70000");
  EXPECT_NO_FIT(Scalar(0.5), DT_INT32, "0.5");
  EXPECT_NO_FIT(Scalar<double>(NAN), DT_INT64, "nan");
  EXPECT_NO_FIT(Scalar(0x1p63), DT_INT64, "does not fit");
  EXPECT_NO_FIT(Scalar(-1), DT_UINT64, "-1");
  EXPECT_NO_FIT(Scalar<int64>(16777217), DT_FLOAT, "16777217");
  EXPECT_NO_FIT(Scalar(complex64(0, 1)), DT_FLOAT, "0+1j");
  EXPECT_NO_FIT(Scalar<tstring>("1"), DT_FLOAT, "cannot convert string to float32");
}

class FeedSourceTest : public ::testing::Test {
 protected:
  StatusOr<Tensor> Read(const std::string& source, const FeedTarget& target) {
    return ReadFeed(source, target, [&](const std::string& note) { notes_ += note; });
  }

  std::string Save(const Tensor& tensor) {
    EXPECT_OK(WriteNpy(folder_.PathOf("a=b.npy"), tensor));
    return folder_.PathOf("a=b.npy");
  }

  const std::string archive_ = SourcePath("testdata/arrays/deflated.npz");
  ScratchFolder folder_;
  std::string notes_;
};

TEST_F(FeedSourceTest, ConvertsWithANote) {
  EXPECT_TENSOR(ValueOf(Read(Save(Vector<int64>({7})), {"x:0", DT_INT32})), Vector({7}));
  EXPECT_EQ(notes_, "converted the value for 'x:0' from int64 to int32");
}

TEST_F(FeedSourceTest, TakesStorageTypesWithoutANote) {
  EXPECT_EQ(ValueOf(Read(Save(Vector<float>({1})), {"x:0", DT_BFLOAT16})).dtype(), DT_BFLOAT16);
  EXPECT_EQ(ValueOf(Read(Save(Vector<int8>({1})), {"x:0", DT_QINT8})).dtype(), DT_QINT8);
  EXPECT_EQ(ValueOf(Read(Save(Vector<double>({1})), {"x:0", DT_INVALID})).dtype(), DT_DOUBLE);
  EXPECT_EQ(notes_, "");
}

TEST_F(FeedSourceTest, ChoosesAnArrayOfAnArchive) {
  EXPECT_TENSOR(ValueOf(Read(SourcePath("testdata/arrays/one_array.npz"), {"z:0"})),
                Iota({2, 3, 4}, DT_INT16));
  EXPECT_TENSOR(ValueOf(Read(archive_, {"x:0"})), Values<double>({1, 2}, {1, 2}));
  EXPECT_TENSOR(ValueOf(Read(archive_, {"scope/y:0"})), Vector<float>({3}));
  EXPECT_TENSOR(ValueOf(Read(archive_ + ":scope/y:0", {"x:0"})), Vector<float>({3}));
  EXPECT_ERROR(Read(archive_, {"x:1"}).status(), InvalidArgument, "deflated.npz:x");
  EXPECT_ERROR(Read(archive_ + ":z", {"x:0"}).status(), NotFound, "holds 'x', 'scope/y:0'");
}

TEST_F(FeedSourceTest, GivesAStringInputAFilesBytes) {
  const tstring bytes = {'\xff', '\xd8', 0, 0};
  const std::string path = folder_.Write("photo.jpg", bytes);
  EXPECT_TENSOR(ValueOf(Read(path, {"x:0", DT_STRING})), Scalar(bytes));
  EXPECT_TENSOR(ValueOf(Read(path, {"x:0", DT_STRING, {kUnknownDim}})), Vector({bytes}));
  EXPECT_ERROR(Read(path, {"x:0", DT_FLOAT}).status(), InvalidArgument, "not a .npy, .npz or .csv");
}

TEST_F(FeedSourceTest, NeverTakesAMissingOrBrokenFileForText) {
  EXPECT_ERROR(Read("no_photo.jpg", {"x:0", DT_STRING}).status(), NotFound,
               R"(write 'x:0="no_photo.jpg"')");
  EXPECT_ERROR(Read(folder_.Write("a.npy", ""), {"x:0", DT_STRING}).status(), InvalidArgument,
               "it is empty");
}

}  // namespace
}  // namespace graphrun::test
