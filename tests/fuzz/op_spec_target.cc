// Parses the specs of an op, one on each line. Its first letter says what a line is.
#include <sstream>

#include "runtime/registry/node_info.h"
#include "tests/fuzz/target.h"

namespace graphrun::fuzz {
namespace {

Status RunOpSpecs(std::string_view input) {
  OpDefBuilder builder("Op");
  std::string doc;
  std::istringstream lines{std::string(input)};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('a')) builder.Attr(line.substr(1));
    if (line.starts_with('i')) builder.Input(line.substr(1));
    if (line.starts_with('o')) builder.Output(line.substr(1));
    if (line.starts_with('d')) StrAppend(&doc, line.substr(1), "\n");
  }
  const StatusOr<RegisteredOp> op = builder.Doc(doc).Finalize();
  TF_RETURN_IF_ERROR(Checked(op.status()));
  Checked(MakeNodeInfo("node", *op, {}).status()).IgnoreError();
  return OkStatus();
}

std::vector<std::string> OpSpecSeeds() {
  return {
      "aT: {float, int32, quantizedtype} = DT_INT32\nix: T\noy: Ref(T)\ndDoes.\nd\ndx: In.\nd  On.",
      "aN: int >= 2 = 3\naT: numbertype = DT_HALF\nix: N * T\noy: N * resource",
      "aL: list({float, bool}) >= 1 = [DT_FLOAT]\nix: L\namode: {'A', \"b\\n\"} = 'A'",
      "as: shape = { dim { size: 1 } dim { size: -1 } }\nal: list(shape) = [{unknown_rank: true}]",
      "at: tensor = { dtype: DT_INT32 tensor_shape { dim { size: 2 } } int_val: 5 }",
      "af: float = -1.5e3\nab: bool = true\nai: list(int) = [1, -2]",
      "ag: func\nah: list(string) = []",
  };
}

}  // namespace

const Target kOpSpecTarget = {"op_specs", RunOpSpecs, OpSpecSeeds};

}  // namespace graphrun::fuzz
