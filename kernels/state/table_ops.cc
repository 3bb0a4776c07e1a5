// The CPU kernels of the table ops. Each serves string handles and resources alike.
#include "kernels/function_kernel.h"
#include "kernels/state/table.h"
#include "kernels/state/table_file.h"
#include "runtime/core/input_file.h"
#include "runtime/io/file_system.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/node_files.h"
#include "runtime/registry/resource_handle.h"
#include "runtime/registry/step_context.h"

namespace graphrun {
namespace {

// As far as the attrs give it.
StatusOr<TableSpec> DeclaredSpec(const NodeInfo& node, TableSpec::Kind kind) {
  TableSpec spec = {kind, node.attrs.at("key_dtype").type(), node.attrs.at("value_dtype").type()};
  if (node.registration->def.FindAttr("value_shape") != nullptr)
    TF_RETURN_IF_ERROR(node.attrs.Get("value_shape", &spec.value_shape));
  if (kind == TableSpec::Kind::kDense) {
    spec.buckets = node.attrs.at("initial_num_buckets").i();
    spec.max_load = node.attrs.at("max_load_factor").f();
  }
  return spec;
}

// The whole and valid spec, with the keys that the inputs give for unused buckets.
StatusOr<TableSpec> WithMarkers(const OpKernelContext& context, TableSpec spec) {
  if (context.num_inputs() > 0) {
    TF_ASSIGN_OR_RETURN(spec.empty_key, context.input(0).DeepCopy());
    spec.key_shape = spec.empty_key.shape();
  }
  if (context.num_inputs() > 1) {
    TF_ASSIGN_OR_RETURN(spec.deleted_key, context.input(1).DeepCopy());
  }
  TF_RETURN_IF_ERROR(spec.Validate());
  return spec;
}

// Only its handle holds the table.
template <TableSpec::Kind kKind>
Status NewAnonymousTable(OpKernelContext* context) {
  const NodeInfo& node = context->op_kernel().node();
  TF_ASSIGN_OR_RETURN(TableSpec spec, DeclaredSpec(node, kKind));
  TF_ASSIGN_OR_RETURN(spec, WithMarkers(*context, std::move(spec)));
  context->set_output(
      0, MakeHandle(std::make_shared<Table>("", node.name, std::move(spec)), "", node.name));
  return OkStatus();
}

template <TableSpec::Kind kKind>
class NewTableOp final : public OpKernel {
 public:
  explicit NewTableOp(OpKernelConstruction* context)
      : OpKernel(context), resources_(EnvironmentOf(context).resources) {
    const AttrMap& attrs = context->attrs();
    container_ = attrs.at("container").s().empty() ? "localhost" : attrs.at("container").s();
    name_ = attrs.at("shared_name").s();
    // No node's name starts with an underscore, so a private table meets no other.
    if (name_.empty()) name_ = StrCat(attrs.at("use_node_name_sharing").b() ? "" : "_", name());
    key_ = {std::string(Table::kKind), container_, name_};
    OP_REQUIRES_VALUE(spec_, context, DeclaredSpec(node(), kKind));
  }

  void Compute(OpKernelContext* context) override {
    std::shared_ptr<Table> table = resources_->Lookup<Table>(container_, name_);
    if (table == nullptr) {
      OP_REQUIRES_VALUE(table, context, Create(context));
    }
    OP_REQUIRES_OK(context, TrackState(resources_, key_, table));
    const TableSpec& found = table->spec();
    OP_REQUIRES(context,
                found.key_dtype == spec_.key_dtype && found.value_dtype == spec_.value_dtype,
                errors::InvalidArgument("table '", name_, "' is shared with a node that maps ",
                                        found.key_dtype, " to ", found.value_dtype));
    if (output_type(0) != DT_RESOURCE)
      return StepOf(context).set_output_ref(0, table->string_handle());
    context->set_output(0, MakeHandle(std::move(table), container_, name_));
  }

 private:
  StatusOr<std::shared_ptr<Table>> Create(OpKernelContext* context) const {
    TF_ASSIGN_OR_RETURN(TableSpec spec, WithMarkers(*context, spec_));
    return resources_->LookupOrCreate<Table>(container_, name_, container_, name_, std::move(spec));
  }

  ResourceStore* resources_;
  std::string container_;
  std::string name_;
  StateKey key_;
  TableSpec spec_;
};

// The base of the kernels whose first input is a table.
class TableOp : public OpKernel {
 public:
  explicit TableOp(OpKernelConstruction* context)
      : OpKernel(context), resources_(EnvironmentOf(context).resources) {}

  void Compute(OpKernelContext* context) final {
    const Tensor handle = IsRefType(input_type(0)) ? context->mutable_input(0, /*lock_held=*/false)
                                                   : context->input(0);
    OP_REQUIRES_VALUE(Table * table, context, ResourceOf<Table>(handle, resources_));
    OP_REQUIRES_OK(context, Use(context, table));
  }

 private:
  virtual Status Use(OpKernelContext* context, Table* table) const = 0;

  ResourceStore* resources_;
};

class TableFindOp final : public TableOp {
  using TableOp::TableOp;

  Status Use(OpKernelContext* context, Table* table) const override {
    TF_ASSIGN_OR_RETURN(Tensor values, table->Find(context->input(1), context->input(2),
                                                   StepOf(context).buffer_pool()));
    context->set_output(0, std::move(values));
    return OkStatus();
  }
};

class TableInsertOp final : public TableOp {
  using TableOp::TableOp;

  Status Use(OpKernelContext* context, Table* table) const override {
    return table->Insert({context->input(1), context->input(2)});
  }
};

class TableRemoveOp final : public TableOp {
  using TableOp::TableOp;

  Status Use(OpKernelContext* context, Table* table) const override {
    return table->Remove(context->input(1));
  }
};

class TableImportOp final : public TableOp {
  using TableOp::TableOp;

  Status Use(OpKernelContext* context, Table* table) const override {
    return table->Import({context->input(1), context->input(2)});
  }
};

class TableExportOp final : public TableOp {
  using TableOp::TableOp;

  Status Use(OpKernelContext* context, Table* table) const override {
    const TableSpec& spec = table->spec();
    if (spec.key_dtype != output_type(0) || spec.value_dtype != output_type(1)) {
      return errors::InvalidArgument("the table maps ", spec.key_dtype, " to ", spec.value_dtype,
                                     ", not ", output_type(0), " to ", output_type(1));
    }
    TF_ASSIGN_OR_RETURN(TableEntries entries, table->Export());
    context->set_output(0, std::move(entries.keys));
    context->set_output(1, std::move(entries.values));
    return OkStatus();
  }
};

class TableSizeOp final : public TableOp {
  using TableOp::TableOp;

  Status Use(OpKernelContext* context, Table* table) const override {
    context->set_output(0, Tensor::Scalar<int64>(table->size()));
    return OkStatus();
  }
};

class InitializeFromFileOp final : public TableOp {
 public:
  explicit InitializeFromFileOp(OpKernelConstruction* context)
      : TableOp(context), files_(FilesOfNode(*context)) {
    const AttrMap& attrs = context->attrs();
    const std::string& delimiter = attrs.at("delimiter").s();
    OP_REQUIRES(context, delimiter.size() == 1,
                errors::InvalidArgument("the delimiter must be one byte, found '", delimiter, "'"));
    format_ = {attrs.at("key_index").i(), attrs.at("value_index").i(), attrs.at("vocab_size").i(),
               delimiter[0], attrs.at("offset").i()};
    format_id_ = attrs.fingerprint();
  }

 private:
  Status Use(OpKernelContext* context, Table* table) const override {
    const Tensor& filename = context->input(1);
    if (filename.dims() != 0) {
      return errors::InvalidArgument("filename must be a scalar, found ", filename);
    }
    if (table->spec().kind != TableSpec::Kind::kFixed) {
      return errors::InvalidArgument("only a HashTable can be initialised from a file");
    }
    const std::string& path = *filename.data<tstring>();
    return errors::WithContext(Load(path, table), "cannot fill a table from the asset file '", path,
                               "'");
  }

  Status Load(const std::string& path, Table* table) const {
    const Fingerprint path_and_format = format_id_.With(path);
    const std::optional<Table::Origin> origin = table->origin();
    const bool is_repeated = origin && origin->path_and_format == path_and_format;
    // A model that has its table no longer needs the file.
    if (is_repeated && !IsFile(path)) return OkStatus();
    TF_RETURN_IF_ERROR(files_->CheckRead(path));
    TF_ASSIGN_OR_RETURN(const std::string file, ReadWholeFile(path));
    const Fingerprint text = Fingerprint().With(file);
    if (is_repeated && origin->text == text) return OkStatus();
    TF_ASSIGN_OR_RETURN(
        const TableEntries entries,
        ParseTableFile(file, format_, table->spec().key_dtype, table->spec().value_dtype));
    TF_RETURN_IF_ERROR(table->Import(entries));
    table->set_origin({path_and_format, text});
    return OkStatus();
  }

  const FileAccess* files_;
  TableFileFormat format_;
  Fingerprint format_id_;
};

}  // namespace

#define REGISTER_TABLE_KERNEL(op, ...)                              \
  REGISTER_KERNEL_BUILDER(Name(op).Device(DEVICE_CPU), __VA_ARGS__) \
  REGISTER_KERNEL_BUILDER(Name(op "V2").Device(DEVICE_CPU), __VA_ARGS__)

REGISTER_TABLE_KERNEL("HashTable", NewTableOp<TableSpec::Kind::kFixed>);
REGISTER_TABLE_KERNEL("MutableHashTable", NewTableOp<TableSpec::Kind::kMutable>);
REGISTER_TABLE_KERNEL("MutableHashTableOfTensors", NewTableOp<TableSpec::Kind::kMutable>);
REGISTER_TABLE_KERNEL("MutableDenseHashTable", NewTableOp<TableSpec::Kind::kDense>);
REGISTER_CPU_FUNCTION(NewAnonymousTable<TableSpec::Kind::kFixed>, "AnonymousHashTable");
REGISTER_CPU_FUNCTION(NewAnonymousTable<TableSpec::Kind::kMutable>, "AnonymousMutableHashTable",
                      "AnonymousMutableHashTableOfTensors");
REGISTER_CPU_FUNCTION(NewAnonymousTable<TableSpec::Kind::kDense>, "AnonymousMutableDenseHashTable");
REGISTER_TABLE_KERNEL("LookupTableFind", TableFindOp);
REGISTER_TABLE_KERNEL("LookupTableInsert", TableInsertOp);
REGISTER_TABLE_KERNEL("LookupTableImport", TableImportOp);
REGISTER_TABLE_KERNEL("LookupTableExport", TableExportOp);
REGISTER_TABLE_KERNEL("LookupTableSize", TableSizeOp);
REGISTER_TABLE_KERNEL("InitializeTable", TableImportOp);
REGISTER_TABLE_KERNEL("InitializeTableFromTextFile", InitializeFromFileOp);
REGISTER_KERNEL_BUILDER(Name("LookupTableRemoveV2").Device(DEVICE_CPU), TableRemoveOp);

}  // namespace graphrun
