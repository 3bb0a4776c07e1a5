#include "runtime/graph/elementwise_program.h"

#include "absl/container/flat_hash_map.h"

namespace graphrun {

std::optional<Opcode> OpcodeNamed(std::string_view formula) {
#define GRAPHRUN_OPCODE(Name) {#Name, Opcode::k##Name},
  // clang-format off
  static const auto* const opcodes = new absl::flat_hash_map<std::string_view, Opcode>{
      GRAPHRUN_FOR_EACH_UNARY_OPCODE(GRAPHRUN_OPCODE)
      GRAPHRUN_FOR_EACH_BINARY_OPCODE(GRAPHRUN_OPCODE)
      {"LeakyRelu", Opcode::kLeakyRelu},
      {"Max", Opcode::kMax}, {"Mean", Opcode::kMean}, {"Min", Opcode::kMin}, {"Sum", Opcode::kSum}};
  // clang-format on
#undef GRAPHRUN_OPCODE
  const auto found = opcodes->find(formula);
  if (found == opcodes->end()) return std::nullopt;
  return found->second;
}

ElementwiseProgram ElementwiseProgram::FromAttrs(const AttrMap& attrs) {
  ElementwiseProgram program;
  absl::Span<const int64_t> codes = attrs.at("program").ints();
  for (const float literal : attrs.at("literals").floats()) {
    program.instructions.push_back({static_cast<Opcode>(codes[0]), static_cast<int>(codes[1]),
                                    static_cast<int>(codes[2]), literal});
    codes.remove_prefix(3);
  }
  return program;
}

void ElementwiseProgram::SetAttrs(AttrMap* attrs) const {
  std::vector<int64_t> codes;
  std::vector<float> literals;
  for (const Instruction& instruction : instructions) {
    codes.insert(codes.end(), {static_cast<int>(instruction.opcode), instruction.x, instruction.y});
    literals.push_back(instruction.literal);
  }
  attrs->Set("program", std::move(codes));
  attrs->Set("literals", std::move(literals));
}

}  // namespace graphrun
