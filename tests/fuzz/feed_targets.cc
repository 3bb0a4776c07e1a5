// Reads what a user may feed: arrays, literals, CSV, JSON and pictures.
#include "runtime/io/convert_tensor.h"
#include "runtime/io/format_tensor.h"
#include "runtime/io/image/codecs.h"
#include "runtime/io/image/picture.h"
#include "runtime/io/npy.h"
#include "runtime/io/npy_header.h"
#include "runtime/io/npz.h"
#include "runtime/io/plain_file.h"
#include "runtime/io/tensor_literal.h"
#include "runtime/io/text_feed.h"
#include "tests/fuzz/target.h"
#include "tests/support/test_tensors.h"

namespace graphrun::fuzz {
namespace {

Status ConvertAndShow(const StatusOr<Tensor>& tensor) {
  TF_RETURN_IF_ERROR(Checked(tensor.status()));
  Checked(ConvertTensor(*tensor, DT_INT32).status()).IgnoreError();
  if (FormatValues(*tensor).empty()) throw Finding(StrCat("nothing is shown of ", *tensor));
  return OkStatus();
}

Status RunArray(std::string_view input) {
  if (!IsZip(input)) return ConvertAndShow(ParseNpy(input));
  const StatusOr<std::vector<std::string>> names = ListNpzArrays(input);
  Status status = Checked(names.status());
  if (!status.ok()) return status;
  for (const std::string& name : *names) status.Update(ConvertAndShow(ParseNpzArray(input, name)));
  return status;
}

std::vector<std::string> ArraySeeds() {
  std::vector<std::string> seeds = TestDataFiles({".npz", ".npy"});
  seeds.push_back(test::ValueOf(EncodeNpyHeader(DT_STRING, 10, {1}, NpyText::kSized)) +
                  std::string{'a', 0, 2, 0, 0, 0, 0, 0, 0, 0});
  return seeds;
}

Status RunLiteral(std::string_view input) {
  const auto file = MakePlain(std::string(input));
  TF_RETURN_IF_ERROR(Checked(file.status()));
  const std::string_view text = *file;
  Checked(ParseShapeLiteral(text).status()).IgnoreError();
  for (const DataType dtype : {DT_HALF, DT_UINT64, DT_STRING}) {
    ConvertAndShow(ParseTensorLiteral(text, dtype)).IgnoreError();
  }
  bool is_feed = false;
  using enum TensorFileFormat;
  for (const TensorFileFormat format : {kCsv, kTsv, kJson, kJsonLines}) {
    for (const FeedTarget& target : {FeedTarget{"x:0", DT_DOUBLE}, FeedTarget{"x:0", DT_STRING},
                                     FeedTarget{"x:0", DT_STRING, {kUnknownDim, 2}}}) {
      is_feed |= ConvertAndShow(ParseTextFeed(text, format, CsvHeader::kUnknown, target, {})).ok();
    }
  }
  const Status status = ConvertAndShow(ParseTensorLiteral(text, DT_INVALID));
  return is_feed ? OkStatus() : status;
}

std::vector<std::string> LiteralSeeds() {
  using namespace std::string_literals;
  return {"[[1, 2], [3, -4e5]]",
          "[true, false]",
          "[1+2j, nan, -inf]",
          R"(["a\n\x41\101", 'b'])",
          "18446744073709551615",
          "1,?,None,-1",
          "x,y\r\n1,2\r\n\r\n\"3\",4\r\n",
          ",0,1\n0,\"a\n\"\"b\",c\n1,d,\n",
          "{\"x\": [\"a\", \"\\u00e9\"]}\n[\"b\", \"c\"]\n",
          "sep=;\n# c\n1,5;2;\n",
          "\xef\xbb\xbf 1\t2\n",
          "\xff\xfe[\0007\0]\0"s,
          "\x1f\x8b\x08\0\0\0\0\0\0\x03\x33\x04\0\xb7\xef\xdc\x83\x01\0\0\0"s};
}

Status RunImage(std::string_view input) {
  Checked(DecodeGif(input).status()).IgnoreError();
  Checked(DecodeWebP(input).status()).IgnoreError();
  Checked(DecodePng(input, 0, DT_UINT16).status()).IgnoreError();
  Checked(DecodeJpeg(input, {.ratio = 2, .recover_truncated = true}).status()).IgnoreError();
  const StatusOr<Tensor> picture = DecodePicture(input, 3);
  TF_RETURN_IF_ERROR(Checked(picture.status()));
  return Checked(ResizePicture(*picture, 3, 2).status());
}

std::vector<std::string> ImageSeeds() {
  using namespace std::string_literals;
  std::vector<std::string> seeds = TestDataFiles({".jpg", ".webp"});
  for (const int64_t channels : {1, 3, 4}) {
    seeds.push_back(test::ValueOf(EncodePng(test::Iota({2, 3, channels}, DT_UINT8))));
  }
  const std::string jpeg = test::ValueOf(EncodeJpeg(test::Iota({2, 3, 3}, DT_UINT8)));
  const std::string turned = "\xff\xe1\0\x22"s + "Exif\0\0MM\0\x2a\0\0\0\x08"s +
                             "\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  seeds.push_back(jpeg.substr(0, 2) + turned + jpeg.substr(2));
  seeds.push_back("GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0;"s);
  seeds.push_back("BM\x3a\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\1\0\0\0\1\0\0\0\1\0\x18\0"s +
                  std::string(28, '\0'));
  return seeds;
}

}  // namespace

const Target kArrayTarget = {"arrays", RunArray, ArraySeeds};
const Target kLiteralTarget = {"literals", RunLiteral, LiteralSeeds};
const Target kImageTarget = {"images", RunImage, ImageSeeds};

}  // namespace graphrun::fuzz
