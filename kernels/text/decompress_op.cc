// The CPU kernel of DecodeCompressed. A few bytes can unpack to any number, so all of its output
// together obeys the limit on memory.
#include <zlib.h>
#include <zstd.h>

#include <climits>

#include "absl/cleanup/cleanup.h"
#include "kernels/check_cancellation.h"
#include "kernels/text/map_strings.h"
#include "kernels/working_memory.h"

namespace graphrun {
namespace {

// Takes the next bytes of a string.
using UnpackedSink = absl::FunctionRef<Status(std::string_view)>;

constexpr size_t kUnpackedBlockBytes = 1 << 14;

// As in TensorFlow, gzip members may follow each other, and what follows zlib data is ignored.
template <bool kIsGzip>
Status Inflate(std::string_view packed, UnpackedSink sink) {
  constexpr int kGzipHeader = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + (kIsGzip ? kGzipHeader : 0)) != Z_OK)
    throw std::bad_alloc();
  const absl::Cleanup end_stream = [&stream] { inflateEnd(&stream); };
  for (bool is_done = packed.empty(); !is_done;) {
    char block[kUnpackedBlockBytes];
    const auto offered = static_cast<uInt>(std::min<size_t>(packed.size(), UINT_MAX));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(block);
    stream.avail_out = sizeof(block);
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) {
      return errors::DataLoss("invalid ", kIsGzip ? "gzip" : "zlib",
                              " data: ", stream.msg != nullptr ? stream.msg : "they end too soon");
    }
    TF_RETURN_IF_ERROR(sink({block, sizeof(block) - stream.avail_out}));
    packed.remove_prefix(offered - stream.avail_in);
    if (result != Z_STREAM_END) continue;
    is_done = !kIsGzip || packed.empty();
    inflateReset(&stream);
  }
  return OkStatus();
}

Status UnpackZstd(std::string_view packed, UnpackedSink sink) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decoder(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  if (decoder == nullptr) throw std::bad_alloc();
  ZSTD_inBuffer in = {packed.data(), packed.size(), 0};
  for (size_t awaited = 1; awaited != 0 || in.pos < in.size;) {
    char block[kUnpackedBlockBytes];
    ZSTD_outBuffer out = {block, sizeof(block), 0};
    awaited = ZSTD_decompressStream(decoder.get(), &out, &in);
    if (ZSTD_isError(awaited) != 0)
      return errors::InvalidArgument("invalid Zstandard data: ", ZSTD_getErrorName(awaited));
    if (awaited != 0 && in.pos == in.size && out.pos < out.size)
      return errors::InvalidArgument("invalid Zstandard data: they end too soon");
    TF_RETURN_IF_ERROR(sink({block, out.pos}));
  }
  return OkStatus();
}

class DecodeCompressedOp final : public OpKernel {
 public:
  explicit DecodeCompressedOp(OpKernelConstruction* context) : OpKernel(context) {
    const std::string& type = node().attrs.at("compression_type").s();
    if (type == "ZLIB") unpack_ = Inflate</*kIsGzip=*/false>;
    if (type == "GZIP") unpack_ = Inflate</*kIsGzip=*/true>;
    if (type == "ZSTD") unpack_ = UnpackZstd;
    OP_REQUIRES(context, type.empty() || unpack_ != nullptr,
                errors::InvalidArgument("compression_type must be '', ZLIB, GZIP or ZSTD, found '",
                                        type, "'"));
  }

  void Compute(OpKernelContext* context) override {
    if (unpack_ == nullptr) return context->set_output(0, context->input(0));
    int64_t total = 0;
    const auto unpacked = [&](const tstring& packed) -> StatusOr<tstring> {
      tstring text;
      TF_RETURN_IF_ERROR(unpack_(packed, [&](std::string_view block) {
        total += std::ssize(block);
        TF_RETURN_IF_ERROR(CheckWorkingMemory(total, "unpacked bytes", 1));
        text.append(block);
        return CheckCancellation(context);
      }));
      return text;
    };
    OP_REQUIRES_OK(context, MapStrings<tstring>(context, unpacked));
  }

 private:
  Status (*unpack_)(std::string_view, UnpackedSink) = nullptr;
};

REGISTER_KERNEL_BUILDER(Name("DecodeCompressed").Device(DEVICE_CPU), DecodeCompressedOp);

}  // namespace
}  // namespace graphrun
