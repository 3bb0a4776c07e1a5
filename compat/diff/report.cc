#include "compat/diff/report.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "runtime/io/escape.h"
#include "runtime/io/html_page.h"

namespace graphrun::embedded {
extern const char kDiffScript[];
extern const char kDiffStyle[];
}  // namespace graphrun::embedded

namespace graphrun::compat {
namespace {

using Json = nlohmann::ordered_json;

// The text lists this many changes of each kind.
constexpr int kMaxListedChanges = 8;

std::string NamesText(const std::string& a, const std::string& b) {
  if (a == b || b.empty()) return Escaped(a);
  return a.empty() ? Escaped(b) : StrCat(Escaped(a), " -> ", Escaped(b));
}

std::string ChangeText(const ModelChange& change) {
  return StrCat(change.kind, " ", NamesText(change.a, change.b), ": ", Printable(change.detail));
}

std::string ChangesText(const std::vector<ModelChange>& changes) {
  std::string text;
  std::map<std::string_view, int> counts;
  for (const ModelChange& change : changes) {
    if (++counts[change.kind] <= kMaxListedChanges) StrAppend(&text, "\n  ", ChangeText(change));
  }
  for (const auto& [kind, count] : counts) {
    if (count <= kMaxListedChanges) continue;
    StrAppend(&text, "\n  ", kind, ": ", count - kMaxListedChanges, " more");
  }
  return text;
}

std::string DistanceText(const TensorPair& pair) {
  if (pair.a.empty() || pair.b.empty()) return pair.a.empty() ? "only in B" : "only in A";
  return pair.distance ? pair.distance->DebugString() : "not compared";
}

Json NameJson(const std::string& name) { return name.empty() ? Json() : Json(Escaped(name)); }

template <typename Items, typename Convert>
Json ListJson(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json ChangeJson(const ModelChange& change) {
  return {{"kind", change.kind},
          {"a", NameJson(change.a)},
          {"b", NameJson(change.b)},
          {"detail", Printable(change.detail)}};
}

Json PairJson(const TensorPair& pair) {
  const std::optional<Distance>& distance = pair.distance;
  return {{"a", NameJson(pair.a)},
          {"b", NameJson(pair.b)},
          {"op", NameJson(pair.op)},
          {"agrees", distance ? Json(distance->agrees()) : Json()},
          {"relative_error", distance ? Json(distance->relative) : Json()},
          {"iteration", pair.iteration > 0 ? Json(pair.iteration) : Json()},
          {"detail", DistanceText(pair)}};
}

Json SideJson(const DiffReport::Side& side) {
  return {{"label", Printable(side.label)},
          {"failure", side.failure.empty() ? Json() : Json(Printable(side.failure))}};
}

}  // namespace

std::string PartingText(const DiffReport::Parting& first) {
  const TensorPair& pair = first.tensors;
  return StrCat("They part ways at ", NamesText(pair.a, pair.b),
                pair.op.empty() ? "" : StrCat(" (", Escaped(pair.op), ")"),
                pair.iteration > 0 ? StrCat(", in iteration ", pair.iteration) : "", "\n  ",
                DistanceText(pair), ChangesText(first.causes));
}

std::string DiffText(const DiffReport& report) {
  std::string text = StrCat("A: ", Printable(report.a.label), "\nB: ", Printable(report.b.label));
  for (const auto& [letter, side] : {std::pair("A", &report.a), std::pair("B", &report.b)}) {
    if (side->failure.empty()) continue;
    StrAppend(&text, "\n\nThe run of ", letter, " fails\n  ", Printable(side->failure));
  }
  if (!report.changes.empty()) StrAppend(&text, "\n\nChanges", ChangesText(report.changes));
  text += "\n\nOutputs";
  for (const TensorPair& output : report.outputs) {
    StrAppend(&text, "\n  ", NamesText(output.a, output.b), ": ", DistanceText(output));
  }
  return StrCat(text, "\n\n", report.first ? PartingText(*report.first) : "They are the same.",
                "\n");
}

std::string DiffJson(const DiffReport& report) {
  Json json = {{"same", report.is_same()}, {"first", nullptr}};
  if (report.first) {
    json["first"] = PairJson(report.first->tensors);
    json["first"]["causes"] = ListJson(report.first->causes, ChangeJson);
  }
  json["a"] = SideJson(report.a);
  json["b"] = SideJson(report.b);
  json["made_up_inputs"] = ListJson(report.made_up_inputs, Escaped);
  json["outputs"] = ListJson(report.outputs, PairJson);
  json["changes"] = ListJson(report.changes, ChangeJson);
  json["tensors"] = ListJson(report.tensors, PairJson);
  return json.dump(2) + "\n";
}

std::string DiffPage(const DiffReport& report) {
  return FillPage({.title = StrCat(report.a.label, " against ", report.b.label),
                   .json = DiffJson(report),
                   .style = embedded::kDiffStyle,
                   .script = embedded::kDiffScript});
}

}  // namespace graphrun::compat
