// The hash table behind every table op, for keys and values of any dtype.
#ifndef GRAPHRUN_KERNELS_STATE_TABLE_H_
#define GRAPHRUN_KERNELS_STATE_TABLE_H_

#include <optional>
#include <shared_mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "runtime/core/buffer_pool.h"
#include "runtime/core/fingerprint.h"
#include "runtime/core/opaque_types.h"
#include "runtime/registry/holder.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/ref_cell.h"
#include "runtime/registry/savable.h"

namespace graphrun {

struct TableSpec {
  enum class Kind {
    kFixed,    // Initialised once.
    kMutable,  // Starts empty.
    kDense,    // The same, but it is exported as the buckets of an open-addressing table.
  };

  Status Validate() const;

  Kind kind = Kind::kFixed;
  DataType key_dtype = DT_INVALID;
  DataType value_dtype = DT_INVALID;
  TensorShape key_shape;
  TensorShape value_shape;

  // For kDense. These keys mark unused buckets; the second has no value in the first version.
  Tensor empty_key;
  Tensor deleted_key;
  int64_t buckets = 0;
  float max_load = 0;
};

// Keys and values, one entry for each index of their leading axes.
struct TableEntries {
  Tensor keys;
  Tensor values;
};

// Thread-safe. Every function checks the dtypes and the shapes of its tensors.
class Table final : public Savable, public Holder {
 public:
  static constexpr std::string_view kKind = "table";

  // `spec` is valid.
  Table(const std::string& container, const std::string& name, TableSpec spec);

  const TableSpec& spec() const { return spec_; }

  // What the first ops pass around: a ref to the strings [container, name].
  RefCell* string_handle() { return &string_handle_; }

  bool IsInitialized() const;
  int64_t size() const;

  // `fallback` is one value, or has one for each key.
  StatusOr<Tensor> Find(const Tensor& keys, const Tensor& fallback, BufferPool* buffers) const;

  // For a tokenizer's many look-ups. The table cannot change while it lives.
  class Vocabulary {
   public:
    std::optional<int64_t> Find(std::string_view key) const {
      const auto row = table_->rows_.find(absl::string_view(key.data(), key.size()));
      if (row == table_->rows_.end()) return std::nullopt;
      return table_->entries_.values.data<int64>()[row->second];
    }

    // No key has more bytes.
    size_t longest_key() const { return table_->longest_key_; }

   private:
    friend class Table;
    explicit Vocabulary(const Table* table) : table_(table), lock_(table->mutex_) {}

    const Table* table_;
    std::shared_lock<std::shared_mutex> lock_;
  };

  // Fails unless it maps strings to int64, and is initialised.
  StatusOr<Vocabulary> AsVocabulary() const;

  Status Insert(const TableEntries& entries);
  Status Remove(const Tensor& keys);

  // Replaces the contents. A fixed table that has some keeps them, and fails unless it is offered
  // the same entries again, in any order.
  Status Import(const TableEntries& entries);

  StatusOr<TableEntries> Export() const;

  // Makes it as it was when new.
  void Clear();

  // The file that was last found to hold the contents of a fixed table.
  struct Origin {
    Fingerprint path_and_format;
    Fingerprint text;
  };
  std::optional<Origin> origin() const;
  void set_origin(const Origin& origin);

  // The keys, the values, and the number of buckets.
  StatusOr<std::vector<Tensor>> Save() override;
  Status Load(const std::vector<Tensor>& tensors) override;

 private:
  const std::string& name() const { return string_handle_.name; }
  std::vector<Tensor> Held() const override;

  // The shape of the values that go with `keys`.
  StatusOr<TensorShape> ValuesShape(const Tensor& keys) const;
  Status CheckEntries(const TableEntries& entries) const;
  Status CheckMutable() const;
  Status CheckNoMarkers(const Tensor& keys) const;
  Status NotInitialized() const;
  int64_t KeyCount(const Tensor& keys) const;

  // Bytes that are equal for equal keys. They may be kept in `storage`.
  absl::string_view KeyBytes(const Tensor& keys, int64_t index, std::string* storage) const;
  bool IsMarker(absl::string_view key) const;

  // These need the lock.
  Status CheckHoldsExactly(const TableEntries& entries);
  StatusOr<TableEntries> CopyOfEntries() const;
  Status Reserve(int64_t rows);
  Status Put(TableEntries entries);
  void CopyRow(const TableEntries& from, int64_t from_row, int64_t to_row, TableEntries* to) const;
  StatusOr<TableEntries> NewEntries(int64_t rows) const;
  StatusOr<TableEntries> ExportBuckets() const;

  const TableSpec spec_;
  RefCell string_handle_;
  std::vector<std::string> markers_;

  mutable std::shared_mutex mutex_;
  absl::flat_hash_map<std::string, int64_t> rows_;  // Where each key is in `entries_`.
  TableEntries entries_;                            // The first rows_.size() rows are in use.
  size_t longest_key_ = 0;                          // Of all that it has had.
  bool was_imported_ = false;
  int64_t buckets_;

  // Some graphs initialise their tables in each run. These spare them the comparison.
  TableEntries repeated_;
  std::optional<Origin> origin_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_STATE_TABLE_H_
