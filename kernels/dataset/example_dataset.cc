// The dataset that parses batches of tf.Examples, by the kernel of ParseExampleV2.
#include <map>

#include "kernels/control/variant_values.h"
#include "kernels/dataset/dataset_op.h"
#include "runtime/registry/kernel_runner.h"

namespace graphrun::datasets {
namespace {

struct ExampleParser {
  // The outputs that make one component: a dense tensor, the values and splits of a ragged one, or
  // the indices, values and shape of a sparse one.
  using Outputs = std::vector<size_t>;

  NodeInfoPtr node;
  Element inputs;                   // The first is left for the records.
  std::vector<Outputs> components;  // In the order of their keys.
};

Tensor ComponentOf(const Element& parsed, const ExampleParser::Outputs& outputs) {
  if (outputs.size() == 1) return parsed[outputs[0]];
  if (outputs.size() == 2)
    return Tensor::Scalar<Variant>(
        RaggedTensor{{IntegerValues(parsed[outputs[1]])}, parsed[outputs[0]]});
  return Tensor::FromValues<Variant>({3},
                                     {parsed[outputs[0]], parsed[outputs[1]], parsed[outputs[2]]});
}

class ParseExampleIterator final : public Iterator {
 public:
  ParseExampleIterator(const DatasetPtr& input, std::shared_ptr<const ExampleParser> parser)
      : input_(input), parser_(std::move(parser)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    StatusOr<bool> has_element = input_.Next(pull, element);
    if (!has_element.value_or(false)) return has_element;
    Element inputs = parser_->inputs;
    inputs.front() = element->front().Reshaped({element->front().NumElements()});
    TF_ASSIGN_OR_RETURN(const Element parsed, EvaluateNode(parser_->node, std::move(inputs)));
    element->clear();
    for (const ExampleParser::Outputs& outputs : parser_->components)
      element->push_back(ComponentOf(parsed, outputs));
    return true;
  }

 private:
  Cursor input_;
  const std::shared_ptr<const ExampleParser> parser_;
};

// The first version of the op has no ragged features.
AttrValue ListAttr(const OpCall& call, std::string_view name) {
  return call.HasAttr(name) ? call.attr(name) : AttrValue();
}

StatusOr<std::vector<ExampleParser::Outputs>> ComponentsByKey(const OpCall& call,
                                                              const NodeInfo& parser) {
  const std::pair<std::string, std::vector<const char*>> kinds[] = {
      {"dense", {"values"}},
      {"ragged", {"values", "row_splits"}},
      {"sparse", {"indices", "values", "shapes"}}};
  std::map<std::string, ExampleParser::Outputs> by_key;
  for (const auto& [kind, parts] : kinds) {
    const AttrValue keys = ListAttr(call, kind + "_keys");
    for (size_t i = 0; i < keys.size(); ++i) {
      const auto [outputs, is_new] = by_key.try_emplace(keys.strings()[i]);
      if (!is_new) return errors::InvalidArgument("the key '", outputs->first, "' is there twice");
      for (const char* part : parts) {
        const ArgRange range = parser.OutputRange(StrCat(kind, "_", part)).value();
        if (range.begin + keys.size() != static_cast<size_t>(range.end)) {
          return errors::InvalidArgument("there are ", keys.size(), " ", kind, " keys, but ",
                                         range.end - range.begin, " types");
        }
        outputs->second.push_back(range.begin + i);
      }
    }
  }
  std::vector<ExampleParser::Outputs> components;
  for (auto& [key, outputs] : by_key) components.push_back(std::move(outputs));
  return components;
}

StatusOr<ExampleParser> ParserOf(const OpCall& call) {
  const Tensor no_strings(DT_STRING, {0});
  ExampleParser parser{.inputs = {no_strings, no_strings}};
  for (const char* name : {"sparse_keys", "dense_keys", "ragged_keys"}) {
    const AttrValue keys = ListAttr(call, name);
    parser.inputs.push_back(
        Tensor::FromValues<tstring>({std::ssize(keys.strings())}, keys.strings()));
  }
  TF_ASSIGN_OR_RETURN(const Element defaults, call.Tensors("dense_defaults"));
  parser.inputs.insert(parser.inputs.end(), defaults.begin(), defaults.end());
  AttrMap attrs = {{"num_sparse", static_cast<int64_t>(call.attr("sparse_keys").size())}};
  for (const char* name :
       {"Tdense", "sparse_types", "ragged_value_types", "ragged_split_types", "dense_shapes"})
    attrs.Set(name, ListAttr(call, name));
  TF_ASSIGN_OR_RETURN(const RegisteredOp* op, FindOp("ParseExampleV2"));
  TF_ASSIGN_OR_RETURN(parser.node,
                      MakeNodeInfo(call.node()->name + "/parse", *op, std::move(attrs)));
  TF_ASSIGN_OR_RETURN(parser.components, ComponentsByKey(call, *parser.node));
  return parser;
}

StatusOr<DatasetPtr> ParseExamples(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_RETURN_IF_ERROR(ElementSpec({DT_STRING}, {}).CheckTypes(input->spec.types));
  TF_RETURN_IF_ERROR(call.CheckTunable("num_parallel_calls"));
  TF_ASSIGN_OR_RETURN(ExampleParser parser, ParserOf(call));
  DataTypeVector types;
  for (const ExampleParser::Outputs& outputs : parser.components)
    types.push_back(outputs.size() == 1 ? parser.node->output_types[outputs[0]] : DT_VARIANT);
  const ElementSpec spec = call.DeclaredSpec();
  TF_RETURN_IF_ERROR(spec.CheckTypes(types));
  return call.Make<ParseExampleIterator>(spec, input->cardinality, input,
                                         std::make_shared<const ExampleParser>(std::move(parser)));
}

REGISTER_DATASET_OP(ParseExamples, "ParseExampleDataset", "ParseExampleDatasetV2",
                    "ExperimentalParseExampleDataset");

}  // namespace
}  // namespace graphrun::datasets
