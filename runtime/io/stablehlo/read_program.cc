// ReadProgram: the section of operations.
#include <algorithm>
#include <span>

#include "runtime/core/limit_errors.h"
#include "runtime/io/stablehlo/properties.h"
#include "runtime/io/stablehlo/tables.h"

namespace graphrun::stablehlo {
namespace {

constexpr int kDeepestRegion = 64;

// A set of attributes may serve any number of operations, each of which takes a copy.
constexpr size_t kMostAttributes = 64;

// Names are shared too, and compared for each use.
constexpr size_t kLongestName = 1024;

// What follows an operation's location, in this order but for the properties, which come second.
enum OperationPart : uint8_t {
  kHasAttributes = 0x01,
  kHasResults = 0x02,
  kHasOperands = 0x04,
  kHasSuccessors = 0x08,
  kHasRegions = 0x10,
  kHasUseOrders = 0x20,
  kHasProperties = 0x40,
};

class OperationReader {
 public:
  OperationReader(std::string_view file, Tables& tables) : file_(file), tables_(tables) {}

  Region ReadTop() {
    Cursor cursor(tables_.operations());
    Scope scope;
    Region top;
    ReadBlock(cursor, scope, {0, 0}, 0, top);
    return top;
  }

 private:
  // The values that operands may refer to, by their number in the file. A region reserves numbers
  // for all of its own at once, and gives them back at its end.
  using Scope = std::vector<ValueId>;
  static constexpr ValueId kUndefined = -1;

  struct Reserved {
    size_t next;
    size_t end;
  };

  ValueId Define(const std::vector<const Type*>& types, Scope& scope, Reserved& reserved) {
    const auto first = static_cast<ValueId>(value_types_.size());
    for (const Type* type : types) {
      if (reserved.next == reserved.end) ThrowMalformed("a region has more values than it says");
      scope[reserved.next++] = static_cast<ValueId>(value_types_.size());
      value_types_.push_back(type);
      CountValues(type->num_parts);
    }
    return first;
  }

  // The order of a value's uses means nothing to us.
  static void SkipUseOrders(Cursor& cursor, size_t num_values) {
    for (size_t count = num_values > 1 ? cursor.Count() : 1; count > 0; --count) {
      if (num_values > 1) cursor.Number();
      for (size_t uses = cursor.FlaggedNumber().number; uses > 0; --uses) cursor.Number();
    }
  }

  void ReadArguments(Cursor& cursor, Region& region) {
    for (size_t count = cursor.Count(); count > 0; --count) {
      const auto [type, has_location] = tables_.version() >= kArgumentsMayLackLocations
                                            ? cursor.FlaggedNumber()
                                            : Cursor::Flagged{cursor.Number(), true};
      region.argument_types.push_back(tables_.TypeAt(type));
      if (has_location) cursor.Number();
    }
    if (tables_.version() >= kUsesHaveOrders && cursor.Byte() != 0) {
      SkipUseOrders(cursor, region.argument_types.size());
    }
  }

  void ReadBlock(Cursor& cursor, Scope& scope, Reserved reserved, int depth, Region& region) {
    const auto [num_operations, has_arguments] = cursor.FlaggedNumber();
    if (has_arguments) ReadArguments(cursor, region);
    region.first_argument = Define(region.argument_types, scope, reserved);
    const auto capture = [&region](const std::vector<ValueId>& values) {
      std::ranges::copy_if(values, std::back_inserter(region.captures),
                           [&](ValueId value) { return value < region.first_argument; });
    };
    for (size_t count = cursor.AsCount(num_operations); count > 0; --count) {
      const Operation& operation =
          region.operations.emplace_back(ReadOperation(cursor, scope, reserved, depth));
      capture(operation.operands);
      for (const Region& inner : operation.regions) capture(inner.captures);
    }
    std::ranges::sort(region.captures);
    region.captures.erase(std::unique(region.captures.begin(), region.captures.end()),
                          region.captures.end());
  }

  Region ReadRegion(Cursor& cursor, Scope& scope, int depth) {
    if (depth > kDeepestRegion) ThrowMalformed("its regions are nested too deeply");
    Region region;
    const uint64_t num_blocks = cursor.Number();
    if (num_blocks == 0) return region;
    if (num_blocks > 1) ThrowMalformed("a region has several blocks");
    const size_t start = scope.size();
    const size_t num_values = cursor.Count();
    // Each takes a byte at least, so more than that are not really there.
    num_reserved_ += num_values;
    if (num_reserved_ > file_.size()) ThrowMalformed("it counts more values than it has");
    scope.resize(start + num_values, kUndefined);
    ReadBlock(cursor, scope, {start, scope.size()}, depth, region);
    scope.resize(start);
    return region;
  }

  void ReadRegions(Cursor& cursor, Scope& scope, int depth, Operation& operation) {
    const auto [num_regions, is_isolated] = cursor.FlaggedNumber();
    const bool is_section =
        is_isolated && num_regions > 0 && tables_.version() >= kIsolatedRegionsAreSections;
    Cursor section(is_section ? TakeSection(cursor, file_).bytes : "");
    Cursor& source = is_section ? section : cursor;
    Scope own;
    for (size_t count = source.AsCount(num_regions); count > 0; --count) {
      CountValues(kValuesPerNode);
      operation.regions.push_back(ReadRegion(source, is_isolated ? own : scope, depth + 1));
    }
  }

  void ReadAttributes(Cursor& cursor, uint8_t parts, const OperationName& name,
                      Operation& operation) {
    if ((parts & kHasAttributes) != 0) {
      const uint64_t index = cursor.Number();
      const std::span<const Attribute* const> items = name.versioned.empty()
                                                          ? std::span<const Attribute* const>()
                                                          : tables_.AttributeAt(index)->items;
      if (items.size() > 2 * kMostAttributes)
        ThrowMalformed("an operation has too many attributes");
      for (size_t i = 0; i + 1 < items.size(); i += 2) {
        operation.attributes[items[i]->bytes.substr(0, kLongestName)] = items[i + 1];
      }
    }
    if ((parts & kHasProperties) != 0) {
      Cursor properties(tables_.PropertiesAt(cursor.Number()));
      for (const std::string_view key : PropertyNames(name.versioned)) {
        operation.attributes[key] = tables_.AttributeAt(properties.Number());
      }
    }
  }

  Operation ReadOperation(Cursor& cursor, Scope& scope, Reserved& reserved, int depth) {
    CountValues(kValuesPerNode);
    const OperationName& name = tables_.NameAt(cursor.Number());
    Operation operation{.name = name.name};
    const uint8_t parts = cursor.Byte();
    cursor.Number();  // The location.
    ReadAttributes(cursor, parts, name, operation);
    for (size_t count = (parts & kHasResults) != 0 ? cursor.Count() : 0; count > 0; --count) {
      operation.result_types.push_back(tables_.TypeAt(cursor.Number()));
    }
    for (size_t count = (parts & kHasOperands) != 0 ? cursor.Count() : 0; count > 0; --count) {
      const ValueId value = EntryOf(scope, cursor.Number(), "value");
      if (value == kUndefined) ThrowMalformed("a value is used before it is defined");
      operation.operands.push_back(value);
      operation.operand_types.push_back(value_types_[value]);
      CountValues(value_types_[value]->num_parts);
    }
    if ((parts & kHasSuccessors) != 0) ThrowMalformed("an operation jumps to another block");
    if ((parts & kHasUseOrders) != 0) SkipUseOrders(cursor, operation.result_types.size());
    if ((parts & kHasRegions) != 0) ReadRegions(cursor, scope, depth, operation);
    operation.first_result = Define(operation.result_types, scope, reserved);
    return operation;
  }

  void CountValues(int64_t count) {
    num_values_ += count;
    if (num_values_ / kValuesPerNode <= GetLimit(Limit::kNodes)) return;
    throw StatusError(LimitExceeded(Limit::kNodes, "the StableHLO module has too many operations"));
  }

  std::string_view file_;
  Tables& tables_;
  std::vector<const Type*> value_types_;  // By id.
  size_t num_reserved_ = 0;
  int64_t num_values_ = 0;
};

void IndexFunctions(Program& program) {
  const std::vector<Operation>& top = program.top.operations;
  if (top.size() != 1 || top[0].regions.size() != 1) ThrowMalformed("it is not one module");
  for (const Operation& operation : top[0].regions[0].operations) {
    if (operation.name == "func.func") {
      throw StatusError(errors::Unimplemented(
          "the module is no portable artifact of StableHLO; export it with a newer JAX"));
    }
    const auto name = operation.attributes.find("sym_name");
    if (operation.name != "func" || name == operation.attributes.end()) continue;
    if (name->second->bytes.size() > kLongestName) ThrowMalformed("a function's name is too long");
    if (operation.regions.size() == 1)
      program.functions[name->second->bytes] = &operation.regions[0];
  }
}

}  // namespace

StatusOr<std::unique_ptr<const Program>> ReadProgram(std::string_view bytes,
                                                     std::shared_ptr<const void> owner) try {
  auto program = std::make_unique<Program>();
  program->owner = std::move(owner);
  Tables tables(bytes, program.get());
  program->top = OperationReader(bytes, tables).ReadTop();
  IndexFunctions(*program);
  return program;
} catch (...) {
  return errors::FromCurrentException();
}

}  // namespace graphrun::stablehlo
