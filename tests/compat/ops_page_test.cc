// The table of docs/ops.md is the registry's. With GRAPHRUN_UPDATE_DOCS set, this writes it.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <set>

#include "compat/op_descriptions.h"
#include "runtime/registry/gpu_backend.h"
#include "runtime/registry/kernel_registry.h"
#include "runtime/registry/lowered_trait.h"
#include "runtime/registry/op.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::compat {
namespace {

using test::ValueOf;
using DtypeSet = std::set<DataType>;

constexpr std::string_view kTableHead =
    "| op | CPU | GPU | gradient |\n| --- | --- | --- | --- |\n";

// Whole families go by their names, which docs/ops.md explains.
std::string DtypesText(DtypeSet dtypes) {
  const std::pair<const char*, DtypeSet> families[] = {
      {"floats", {DT_HALF, DT_BFLOAT16, DT_FLOAT, DT_DOUBLE}},
      {"complex", {DT_COMPLEX64, DT_COMPLEX128}},
      {"ints", {DT_INT8, DT_INT16, DT_INT32, DT_INT64}},
      {"uints", {DT_UINT8, DT_UINT16, DT_UINT32, DT_UINT64}},
      {"quantised", {DT_QINT8, DT_QUINT8, DT_QINT16, DT_QUINT16, DT_QINT32}}};
  std::vector<std::string> words;
  for (const auto& [name, members] : families) {
    if (!std::ranges::includes(dtypes, members)) continue;
    words.emplace_back(name);
    for (const DataType member : members) dtypes.erase(member);
  }
  for (const DataType dtype : dtypes) words.push_back(StrCat(dtype));
  return StrJoin(words, ", ");
}

// Tidx is also the dtype of the data of a few ops, such as Range, whose first input has it.
bool IsForIndices(const AttrDef& attr, const OpDef& op) {
  const std::set<std::string_view> names = {"Tidx", "Tindices", "Tnumsegments", "Tsplits"};
  return names.contains(attr.name) && (op.inputs.empty() || op.inputs[0].type_attr != attr.name);
}

// The attr that has the dtype of the op's data, rather than of its indices. Null if there is none.
const AttrDef* DataAttr(const OpDef& op) {
  const AttrDef* first = nullptr;
  for (const AttrDef& attr : op.attrs) {
    if (attr.kind != AttrKind::kType) continue;
    if (attr.name == "T" || attr.name == "dtype") return &attr;
    if (first == nullptr && !IsForIndices(attr, op)) first = &attr;
  }
  return first;
}

// Empty for any.
DtypeSet DtypesOf(const KernelDef& kernel, const AttrDef& attr) {
  DtypeSet declared;
  if (attr.allowed_values.Is(AttrKind::kType, /*is_list=*/true)) {
    declared.insert(attr.allowed_values.types().begin(), attr.allowed_values.types().end());
  }
  for (const KernelDef::TypeConstraint& constraint : kernel.constraints) {
    if (constraint.attr != attr.name) continue;
    DtypeSet served(constraint.allowed.begin(), constraint.allowed.end());
    if (!declared.empty()) std::erase_if(served, [&](DataType t) { return !declared.contains(t); });
    return served.empty() ? DtypeSet{DT_INVALID} : served;
  }
  return declared;
}

std::string KernelsText(const OpDef& op, std::string_view device) {
  if (ValueOf(FindOp(op.name))->trait<trait::Lowered>() != nullptr) return "lowered";
  const AttrDef* attr = DataAttr(op);
  DtypeSet all;
  for (const KernelDef* kernel : KernelsForOp(op.name)) {
    if (kernel->device != device) continue;
    if (attr == nullptr) return "yes";
    DtypeSet served = DtypesOf(*kernel, *attr);
    if (served.empty()) return "any";
    all.merge(served);
  }
  all.erase(DT_INVALID);
  return DtypesText(all);
}

std::string GradientText(const OpDef& op) {
  constexpr const char* kGradients[] = {"", "none", "yes"};
  return kGradients[static_cast<int>(ValueOf(SupportOf(op.name)).gradient)];
}

std::string OpsTable() {
  std::string table(kTableHead);
  const OpSet ops = ValueOf(OpSet::Registered());
  for (const auto& [name, versions] : ops.by_name()) {
    const OpDef& op = ValueOf(FindOp(name))->def;
    table += StrCat("| ", name, " | ", KernelsText(op, DEVICE_CPU), " | ",
                    KernelsText(op, DEVICE_GPU), " | ", GradientText(op), " |\n");
  }
  return table;
}

TEST(OpsPageTest, ListsTheRegistry) {
  ASSERT_OK(LoadGpuKernels());
  const std::string path = test::SourcePath("docs/ops.md");
  const std::string page = test::ReadFile(path);
  const std::string current = page.substr(0, page.find(kTableHead)) + OpsTable();
  if (std::getenv("GRAPHRUN_UPDATE_DOCS") != nullptr) std::ofstream(path) << current;
  EXPECT_TRUE(test::ReadFile(path) == current) << "docs/ops.md is stale; it says how to renew it";
}

}  // namespace
}  // namespace graphrun::compat
