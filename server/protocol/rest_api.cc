#include "server/protocol/rest_api.h"

#include <re2/re2.h>

#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "server/protocol/examples.h"
#include "server/protocol/json_reader.h"
#include "server/protocol/json_writer.h"

namespace graphrun::server {
namespace {

using Kind = RestRoute::Kind;

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (const char* next = text.begin(); next != text.end();) {
    uint8_t byte = 0;
    const bool is_escape = *next == '%' && text.end() - next >= 3 &&
                           std::from_chars(next + 1, next + 3, byte, 16).ptr == next + 3;
    decoded += is_escape ? static_cast<char>(byte) : *next;
    next += is_escape ? 3 : 1;
  }
  return decoded;
}

Status SetFeed(Call& call, int position, StatusOr<Tensor> value) {
  const std::string& key = call.signature->inputs[position].key;
  TF_RETURN_IF_ERROR(errors::WithContext(value.status(), "the input '", key, "'"));
  call.feeds[position] = *std::move(value);
  return OkStatus();
}

Status CheckHasOneInput(const Call& call, std::string_view what) {
  if (call.feeds.size() == 1) return OkStatus();
  return errors::InvalidArgument(what, " must be an object, since the signature has the inputs ",
                                 ListKeys(call.signature->inputs));
}

// "inputs": a tensor, or an object of them. As in TensorFlow Serving, other members are ignored.
Status FeedColumns(const Json& inputs, Call& call) {
  if (!HasMembers(inputs)) TF_RETURN_IF_ERROR(CheckHasOneInput(call, "'inputs'"));
  for (int i = 0; i < std::ssize(call.feeds); ++i) {
    const Signature::Argument& input = call.signature->inputs[i];
    const Json* const value = HasMembers(inputs) ? MemberOf(inputs, input.key) : &inputs;
    if (value != nullptr) TF_RETURN_IF_ERROR(SetFeed(call, i, TensorFromJson(*value, input.dtype)));
  }
  return OkStatus();
}

// "instances": a list of rows, each a tensor or an object of them.
Status FeedRows(const Json& instances, Call& call) {
  if (!instances.IsArray() || instances.Empty())
    return errors::InvalidArgument("'instances' must be a list of at least one instance");
  std::vector<std::vector<const Json*>> columns(call.feeds.size());
  size_t row = 0;
  for (const Json& instance : instances.GetArray()) {
    if (HasMembers(instance)) {
      for (const auto& member : instance.GetObject()) {
        TF_ASSIGN_OR_RETURN(const int position, FindInput(call, TextOf(member.name)));
        columns[position].push_back(&member.value);
      }
    } else {
      TF_RETURN_IF_ERROR(CheckHasOneInput(call, "each instance"));
      columns.front().push_back(&instance);
    }
    ++row;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].empty() || columns[i].size() == row) continue;
      return errors::InvalidArgument("each instance must have the input '",
                                     call.signature->inputs[i].key, "' once, but by instance ", row,
                                     " there are ", columns[i].size());
    }
  }
  for (int i = 0; i < std::ssize(columns); ++i) {
    if (columns[i].empty()) continue;
    const DataType dtype = call.signature->inputs[i].dtype;
    TF_RETURN_IF_ERROR(SetFeed(call, i, TensorFromJsonRows(columns[i], dtype)));
  }
  return OkStatus();
}

// One output by itself, and several as an object. `part` picks what is written of each.
template <typename Part>
void WriteOutputs(JsonWriter& json, const Signature& signature, const Tensors& results, Part part) {
  const auto write = [&](size_t i) {
    json.Elements(part(results[i]), signature.outputs[i].key.ends_with("_bytes"));
  };
  if (results.size() == 1) return write(0);
  json.Object([&] {
    for (size_t i = 0; i < results.size(); ++i) {
      json.Key(signature.outputs[i].key);
      write(i);
    }
  });
}

StatusOr<std::string> EncodePredictions(bool as_rows, const Work& work,
                                        const std::vector<Tensors>& all_results) {
  const Signature& signature = *work.calls.front().signature;
  const Tensors& results = all_results.front();
  for (size_t i = 0; i < results.size(); ++i) {
    const std::string& key = signature.outputs[i].key;
    TF_RETURN_IF_ERROR(
        errors::WithContext(JsonWriter::CheckWritable(results[i]), "the output '", key, "'"));
    if (as_rows && (results[i].dims() == 0 || results[i].dim_size(0) != results[0].dim_size(0))) {
      return errors::InvalidArgument("the output '", key, "' is ", results[i],
                                     ", so the outputs have no rows in common; send 'inputs' in "
                                     "place of 'instances'");
    }
  }
  JsonWriter json;
  json.Object([&] {
    if (!as_rows) return WriteOutputs(json.Key("outputs"), signature, results, std::identity());
    json.Key("predictions").List([&] {
      for (int64_t row = 0; !results.empty() && row < results[0].dim_size(0); ++row) {
        WriteOutputs(json, signature, results, [row](const Tensor& t) { return t.SubSlice(row); });
      }
    });
  });
  return json.text();
}

StatusOr<Work> DecodeRestPredict(const DecodeContext& context, const serving::ModelSpec& spec,
                                 const Json& body) {
  TF_ASSIGN_OR_RETURN(Call call,
                      CallOf(context, spec, kPredictMethod, StatusCode::kInvalidArgument));
  const Json* const instances = MemberOf(body, "instances");
  const Json* const inputs = MemberOf(body, "inputs");
  if ((instances == nullptr) == (inputs == nullptr))
    return errors::InvalidArgument("the request must have either 'instances' or 'inputs'");
  TF_RETURN_IF_ERROR(instances != nullptr ? FeedRows(*instances, call)
                                          : FeedColumns(*inputs, call));
  TF_RETURN_IF_ERROR(call.CheckFeeds());
  return Work{{std::move(call)}, std::bind_front(EncodePredictions, instances != nullptr)};
}

StatusOr<serving::Input> ExamplesIn(const Json& body) {
  const Json* const examples = MemberOf(body, "examples");
  if (examples == nullptr || !examples->IsArray())
    return errors::InvalidArgument("the request must have a list 'examples'");
  serving::Input input;
  serving::ExampleList* const list = input.mutable_example_list_with_context();
  if (const Json* const shared = MemberOf(body, "context")) {
    TF_ASSIGN_OR_RETURN(const serving::Example context, ExampleFromJson(*shared));
    list->set_context(context.SerializeAsString());
  }
  for (const Json& object : examples->GetArray()) {
    TF_ASSIGN_OR_RETURN(const serving::Example example, ExampleFromJson(object));
    list->add_examples(example.SerializeAsString());
  }
  return input;
}

StatusOr<std::string> EncodeClasses(const Work& work, const std::vector<Tensors>& results) {
  TF_ASSIGN_OR_RETURN(const auto result, ClassificationOf(work.calls[0], results[0]));
  JsonWriter json;
  const auto write_row = [&json](const serving::ClassificationResult::Classes& row) {
    for (const serving::ClassificationResult::Class& each : row.classes()) {
      json.List([&] {
        json.String(each.label());
        json.Float(each.score());
      });
    }
  };
  json.Object([&] {
    json.Key("results").List([&] {
      for (const auto& row : result.classifications()) json.List([&] { write_row(row); });
    });
  });
  return json.text();
}

StatusOr<std::string> EncodeValues(const Work& work, const std::vector<Tensors>& results) {
  TF_ASSIGN_OR_RETURN(const auto result, RegressionOf(work.calls[0], results[0]));
  JsonWriter json;
  json.Object([&] {
    json.Key("results").List([&] {
      for (const auto& regression : result.regressions()) json.Float(regression.value());
    });
  });
  return json.text();
}

}  // namespace

StatusOr<RestRoute> ParseRoute(std::string_view method, std::string_view path) {
  static const RE2 kPath(
      R"((?i)/v1/models(?:/([^/:]+)(?:/versions/(\d+)|/labels/([^/:]+))?(:\w+|/metadata)?)?/?)");
  static const std::map<std::string, Kind> kKinds = {{"GET", Kind::kStatus},
                                                     {"GET/metadata", Kind::kMetadata},
                                                     {"POST:predict", Kind::kPredict},
                                                     {"POST:classify", Kind::kClassify},
                                                     {"POST:regress", Kind::kRegress}};
  std::string name;
  std::string version;
  std::string label;
  std::string verb;
  const bool matches = RE2::FullMatch(path, kPath, &name, &version, &label, &verb);
  const auto kind = kKinds.find(StrCat(method, absl::AsciiStrToLower(verb)));
  int64_t number = 0;
  if (!matches || kind == kKinds.end() || !(version.empty() || absl::SimpleAtoi(version, &number)))
    return errors::InvalidArgument("Malformed request: ", method, " ", path);

  RestRoute route{.kind = name.empty() ? Kind::kList : kind->second};
  route.spec.set_name(PercentDecoded(name));
  if (!version.empty()) route.spec.mutable_version()->set_value(number);
  if (!label.empty()) route.spec.set_version_label(PercentDecoded(label));
  return route;
}

StatusOr<Work> DecodeRestRequest(const DecodeContext& context, const RestRoute& route,
                                 std::string_view body) {
  rapidjson::Document document;
  TF_RETURN_IF_ERROR(ParseJson(body, &document));
  if (!document.IsObject()) return errors::InvalidArgument("the request must be a JSON object");
  serving::ModelSpec spec = route.spec;
  if (const Json* const name = MemberOf(document, "signature_name")) {
    if (!name->IsString()) return errors::InvalidArgument("'signature_name' must be a string");
    spec.set_signature_name(std::string(TextOf(*name)));
  }
  if (route.kind == Kind::kPredict) return DecodeRestPredict(context, spec, document);

  const bool classifies = route.kind == Kind::kClassify;
  TF_ASSIGN_OR_RETURN(const serving::Input input, ExamplesIn(document));
  TF_ASSIGN_OR_RETURN(
      Call call,
      CallOnExamples(context, spec, classifies ? kClassifyMethod : kRegressMethod, input));
  return Work{{std::move(call)}, classifies ? EncodeClasses : EncodeValues};
}

int HttpStatusOf(StatusCode code) {
  switch (code) {
    case StatusCode::kOk:
      return 200;
    case StatusCode::kInvalidArgument:
    case StatusCode::kFailedPrecondition:
    case StatusCode::kOutOfRange:
      return 400;
    case StatusCode::kUnauthenticated:
      return 401;
    case StatusCode::kPermissionDenied:
      return 403;
    case StatusCode::kNotFound:
      return 404;
    case StatusCode::kAlreadyExists:
    case StatusCode::kAborted:
      return 409;
    case StatusCode::kResourceExhausted:
      return 429;
    case StatusCode::kCancelled:
      return 499;
    case StatusCode::kUnimplemented:
      return 501;
    case StatusCode::kUnavailable:
      return 503;
    case StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace graphrun::server
