#include "server/protocol/rest_reports.h"

#include "absl/strings/ascii.h"
#include "server/protocol/json_writer.h"

namespace graphrun::server {
namespace {

void WriteVersions(JsonWriter& json, const serving::GetModelStatusResponse& response) {
  json.Key("model_version_status").List([&] {
    for (const serving::ModelVersionStatus& version : response.model_version_status()) {
      json.Object([&] {
        json.Key("version").String(StrCat(version.version()));
        json.Key("state").String(serving::ModelVersionStatus::State_Name(version.state()));
        json.Key("status").Object([&] {
          const auto code = static_cast<StatusCode>(version.status().error_code());
          json.Key("error_code").String(absl::StatusCodeToString(code));
          json.Key("error_message").String(version.status().error_message());
        });
      });
    }
  });
}

void WriteModels(JsonWriter& json, const Catalog& catalog) {
  json.Key("models").List([&] {
    for (const auto& model : catalog.models) {
      serving::ModelSpec spec;
      spec.set_name(model.first);
      json.Object([&] {
        json.Key("name").String(model.first);
        WriteVersions(json, catalog.StatusOf(spec).value_or(serving::GetModelStatusResponse()));
        json.Key("version_labels").Object([&] {
          for (const auto& [label, number] : model.second.labels)
            json.Key(label).String(StrCat(number));
        });
      });
    }
  });
}

void WriteShape(JsonWriter& json, const PartialTensorShape& shape) {
  json.Key("dim").List([&] {
    for (const int64_t size : shape.dim_sizes()) {
      json.Object([&] {
        json.Key("size").String(StrCat(size));
        json.Key("name").String("");
      });
    }
  });
  json.Key("unknown_rank").Bool(shape.unknown_rank());
}

void WriteArguments(JsonWriter& json, const std::vector<Signature::Argument>& arguments) {
  for (const Signature::Argument& argument : arguments) {
    json.Key(argument.key).Object([&] {
      json.Key("dtype").String("DT_" + absl::AsciiStrToUpper(DataTypeString(argument.dtype)));
      json.Key("tensor_shape").Object([&] { WriteShape(json, argument.shape); });
      json.Key("name").String(argument.tensor);
    });
  }
}

void WriteSignatures(JsonWriter& json, const ModelVersion& version) {
  for (const Signature& signature : version.signatures()) {
    json.Key(signature.name).Object([&] {
      json.Key("inputs").Object([&] { WriteArguments(json, signature.inputs); });
      json.Key("outputs").Object([&] { WriteArguments(json, signature.outputs); });
      json.Key("method_name").String(signature.method);
    });
  }
}

void WriteMetadata(JsonWriter& json, const ModelVersion& version) {
  json.Key("model_spec").Object([&] {
    json.Key("name").String(version.name());
    json.Key("signature_name").String("");
    json.Key("version").String(StrCat(version.number()));
  });
  json.Key("metadata").Object([&] {
    json.Key("signature_def").Object([&] {
      json.Key("signature_def").Object([&] { WriteSignatures(json, version); });
    });
  });
}

}  // namespace

StatusOr<std::string> ReportOn(const Catalog& catalog, const RestRoute& route) {
  JsonWriter json;
  if (route.kind == RestRoute::Kind::kList) {
    json.Object([&] { WriteModels(json, catalog); });
  } else if (route.kind == RestRoute::Kind::kStatus) {
    TF_ASSIGN_OR_RETURN(const auto response, catalog.StatusOf(route.spec));
    json.Object([&] { WriteVersions(json, response); });
  } else {
    TF_ASSIGN_OR_RETURN(const auto version, catalog.Find(route.spec));
    json.Object([&] { WriteMetadata(json, *version); });
  }
  return json.text();
}

}  // namespace graphrun::server
