#include "runtime/io/foreign_format.h"

#include <algorithm>
#include <optional>

#include "runtime/io/image/codecs.h"
#include "runtime/io/model_kind.h"
#include "runtime/io/npy.h"
#include "runtime/io/npz.h"
#include "runtime/io/wire_format.h"

namespace graphrun {
namespace {

struct ForeignFormat {
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view kExportFromKeras =
    "load it in Keras, and write a SavedModel with model.export(FOLDER)";
constexpr std::string_view kUnpack = "unpack it, and name the model inside";
constexpr std::string_view kUseOwnRuntime = "run it in its own runtime";

bool HasAt(std::string_view bytes, size_t offset, std::string_view magic) {
  return bytes.size() >= offset && bytes.substr(offset).starts_with(magic);
}

// A ModelProto starts with its IR version, and has its graph as field 7.
bool IsOnnx(std::string_view bytes) {
  if (!bytes.starts_with('\x08')) return false;
  while (const std::optional<WireField> field = TakeField(&bytes)) {
    if (field->number == 7) return field->payload.has_value();
  }
  return false;
}

ForeignFormat FormatOfZip(std::string_view bytes) {
  const std::vector<std::string> names = ListNpzArrays(bytes).value_or(std::vector<std::string>());
  const auto has = [&names](std::string_view ending) {
    return std::ranges::any_of(
        names, [ending](const std::string& name) { return name.ends_with(ending); });
  };
  if (has("config.json") &&
      (has("model.weights.h5") || has("model.weights.npz") || has("metadata.json"))) {
    return {"a Keras model", kExportFromKeras};
  }
  if (has("data.pkl")) return {"a PyTorch file", kUseOwnRuntime};
  return {"a zip archive", kUnpack};
}

std::optional<ForeignFormat> FormatOfText(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  const auto has = [text](std::string_view part) { return text.find(part) != std::string::npos; };
  if (text.starts_with('<')) {
    return {{"a web page or XML", "download the file itself, not the page that shows it"}};
  }
  if (text.starts_with("ir_version")) return {{"an ONNX model in text format", kUseOwnRuntime}};
  if (!text.starts_with('{')) return std::nullopt;
  if (has("\"modelTopology\"")) return {{"a TensorFlow.js model", kUseOwnRuntime}};
  if (has("\"class_name\"")) return {{"a Keras model's JSON configuration", kExportFromKeras}};
  return {{"JSON", "graphs are read in binary or in protobuf's text format"}};
}

std::optional<ForeignFormat> FormatOf(std::string_view bytes) {
  if (HasAt(bytes, 4, "TFL3")) {
    return {{"a TensorFlow Lite (TFLite) model",
             "run it in LiteRT, or use the model that it was converted from"}};
  }
  if (bytes.starts_with("\x89HDF")) return {{"a Keras or other HDF5 file", kExportFromKeras}};
  if (IsOnnx(bytes)) return {{"an ONNX model", kUseOwnRuntime}};
  if (IsZip(bytes)) return FormatOfZip(bytes);
  if (HasAt(bytes, 257, "ustar")) return {{"a tar archive", kUnpack}};
  for (const std::string_view magic : {"BZh",
                                       "\xfd"
                                       "7zXZ",
                                       "\x28\xb5\x2f\xfd", "7z\xbc\xaf"}) {
    if (bytes.starts_with(magic)) return {{"compressed otherwise than by gzip", kUnpack}};
  }
  if (bytes.starts_with("GGUF")) return {{"a GGUF model", kUseOwnRuntime}};
  if (HasAt(bytes, 7, std::string_view("\0{\"", 3))) {
    return {{"a safetensors file", "it holds weights only"}};
  }
  if (IsNpy(bytes)) return {{"a NumPy array", "give it with --feed"}};
  if (LooksLikeText(bytes)) return FormatOfText(bytes);
  if (DetectImageFormat(bytes).ok()) return {{"an image", "give it with --image"}};
  if (bytes.find("_tf_keras_") < 1024) {
    return {{"the Keras metadata of a SavedModel", "name its folder"}};
  }
  return std::nullopt;
}

}  // namespace

Status CheckNotForeignFormat(std::string_view bytes) {
  const std::optional<ForeignFormat> format = FormatOf(bytes);
  if (!format) return OkStatus();
  return errors::InvalidArgument("this is ", format->name, ", not a TensorFlow graph; ",
                                 format->advice);
}

}  // namespace graphrun
