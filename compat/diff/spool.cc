#include "compat/diff/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "runtime/core/memory_space.h"
#include "runtime/executor/real_parts.h"

namespace graphrun::compat {
namespace {

Status SpoolError(std::string_view action) {
  return errors::ResourceExhausted("cannot ", action,
                                   " the temporary file for the tensors: ", std::strerror(errno),
                                   "; TMPDIR chooses its folder");
}

Fingerprint ContentsOf(const Tensor& tensor) {
  Fingerprint contents = Fingerprint().With(tensor.dtype()).With(tensor.shape().DebugString());
  if (tensor.dtype() != DT_STRING) return contents.With(tensor.tensor_data());
  for (const tstring& text : tensor.values<tstring>()) contents = contents.With(text);
  return contents;
}

}  // namespace

StatusOr<Spool> Spool::Create() {
  std::string path = std::filesystem::temp_directory_path() / "graphrun-diff-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return SpoolError("create");
  unlink(path.c_str());
  File file(fdopen(descriptor, "w+"), std::fclose);
  if (file == nullptr) return SpoolError("open");
  return Spool(std::move(file));
}

StatusOr<Spooled> Spool::Put(const Tensor& tensor) {
  TF_ASSIGN_OR_RETURN(const Tensor value, MovedTo(nullptr, tensor));
  const Spooled spooled{value.dtype(), value.shape(), ContentsOf(value)};
  if (value.dtype() == DT_STRING) {
    TF_ASSIGN_OR_RETURN(strings_[spooled.contents], value.DeepCopy());
  } else if (value.NumElements() > 0 && offsets_.try_emplace(spooled.contents, end_).second) {
    if (fseeko(file_.get(), end_, SEEK_SET) != 0 ||
        std::fwrite(value.data(), value.TotalBytes(), 1, file_.get()) != 1) {
      return SpoolError("write to");
    }
    end_ += static_cast<off_t>(value.TotalBytes());
  }
  return spooled;
}

StatusOr<Tensor> Spool::Get(const Spooled& spooled) const {
  if (spooled.dtype == DT_STRING) return strings_.at(spooled.contents);
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(spooled.dtype, spooled.shape));
  if (tensor.NumElements() > 0 &&
      (fseeko(file_.get(), offsets_.at(spooled.contents), SEEK_SET) != 0 ||
       std::fread(tensor.data(), tensor.TotalBytes(), 1, file_.get()) != 1)) {
    return SpoolError("read");
  }
  return tensor;
}

StatusOr<Distance> Spool::Measure(const Spooled& got, const Spooled& expected,
                                  const Tolerance& tolerance) const {
  if (got.contents == expected.contents) {
    return Distance{.counts_elements = !HasRealParts(got.dtype),
                    .elements = got.shape.num_elements()};
  }
  TF_ASSIGN_OR_RETURN(const Tensor first, Get(got));
  TF_ASSIGN_OR_RETURN(const Tensor second, Get(expected));
  return MeasureDistance(first, second, tolerance);
}

}  // namespace graphrun::compat
