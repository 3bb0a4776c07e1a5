#include "runtime/io/image/codecs.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

// Its four greys are their own numbers.
std::string GifStart() {
  return "GIF89a" + std::string{1, 0, 4, 0, '\x81', 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3};
}

// A column of four pixels, which are stored as 0, 1, 2, 3.
std::string GifColumn(bool is_interlaced) {
  return std::string{',', 0, 0, 0, 0, 1, 0, 4, 0, is_interlaced ? '\x40' : '\0'} +
         std::string{7, 6, '\x80', 0, 1, 2, 3, '\x81', 0};
}

TEST(GifTest, AsInTensorFlowWholeFramesCountWithoutATrailer) {
  const std::string first = GifStart() + GifColumn(false);
  const std::string both = first + GifColumn(true);
  const Tensor frames = Values<uint8>(
      {2, 4, 1, 3}, {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 0, 0, 0, 2, 2, 2, 1, 1, 1, 3, 3, 3});
  for (const char* ending : {";", "", "junk", "!\xf9"}) {
    EXPECT_TENSOR(ValueOf(DecodeGif(both + ending)), frames) << ending;
  }
  for (size_t size = 0; size < both.size(); ++size) {
    const StatusOr<Tensor> cut = DecodeGif(both.substr(0, size));
    if (size < first.size()) {
      EXPECT_ERROR(cut.status(), InvalidArgument, "invalid GIF");
    } else {
      EXPECT_EQ(ValueOf(cut).tensor_data(), frames.tensor_data().substr(0, 12)) << size;
    }
  }
}

}  // namespace
}  // namespace graphrun::test
