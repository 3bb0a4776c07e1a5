#include "kernels/state/table.h"

#include <bit>

#include "absl/algorithm/container.h"
#include "kernels/cpu/strided_copy.h"
#include "kernels/elements.h"
#include "kernels/text/string_hash.h"
#include "runtime/registry/lending.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun {
namespace {

constexpr int64_t kMaxBuckets = int64_t{1} << 40;

bool RunsAreEqual(const Tensor& a, int64_t a_row, const Tensor& b, int64_t b_row, int64_t length) {
  if (a.dtype() == DT_STRING) {
    return a.values<tstring>().subspan(a_row * length, length) ==
           b.values<tstring>().subspan(b_row * length, length);
  }
  const int64_t bytes = length * DataTypeSize(a.dtype());
  return a.tensor_data().substr(a_row * bytes, bytes) ==
         b.tensor_data().substr(b_row * bytes, bytes);
}

// Where TensorFlow starts to look for a key in a dense table.
uint64_t BucketHash(const Tensor& keys, int64_t row, int64_t length) {
  const auto element_hash = [&](int64_t i) -> uint64_t {
    if (keys.dtype() == DT_STRING) return LegacyHash64(keys.data<tstring>()[i]);
    return keys.dtype() == DT_INT64 ? keys.data<int64>()[i] : keys.data<int32>()[i];
  };
  if (length == 1) return element_hash(row);
  uint64_t hash = 0;
  for (int64_t i = row * length; i < (row + 1) * length; ++i) {
    hash ^= element_hash(i) + 0x9e3779b97f4a7800 + (hash << 10) + (hash >> 4);
  }
  return hash;
}

}  // namespace

Status TableSpec::Validate() const {
  if (key_dtype != DT_INT32 && key_dtype != DT_INT64 && key_dtype != DT_STRING) {
    return errors::Unimplemented("a table's keys are int32, int64 or string, not ", key_dtype);
  }
  if (kind == Kind::kFixed && value_dtype != DT_STRING && !DataTypeCanUseMemcpy(value_dtype)) {
    return errors::Unimplemented("only a mutable table can hold values of dtype ", value_dtype);
  }
  if (key_shape.dims() > 1 || key_shape.num_elements() == 0 || value_shape.dims() > 1) {
    return errors::InvalidArgument(
        "keys and values are scalars or vectors, and keys are not empty; ", "found shapes ",
        key_shape, " and ", value_shape);
  }
  if (kind != Kind::kDense) return OkStatus();
  if (!(max_load > 0 && max_load < 1)) {
    return errors::InvalidArgument("max_load_factor must be between 0 and 1, found ", max_load);
  }
  if (buckets < 4 || buckets > kMaxBuckets || !std::has_single_bit<uint64_t>(buckets)) {
    return errors::InvalidArgument("initial_num_buckets must be a power of two from 4, found ",
                                   buckets);
  }
  if (deleted_key.IsInitialized() &&
      (deleted_key.shape() != key_shape ||
       RunsAreEqual(empty_key, 0, deleted_key, 0, key_shape.num_elements()))) {
    return errors::InvalidArgument("empty_key and deleted_key must differ, and have one shape");
  }
  return OkStatus();
}

Table::Table(const std::string& container, const std::string& name, TableSpec spec)
    : spec_(std::move(spec)), string_handle_(name, {2}), buckets_(spec_.buckets) {
  string_handle_.Assign(MakeStringHandle(container, name));
  for (const Tensor* marker : {&spec_.empty_key, &spec_.deleted_key}) {
    std::string storage;
    if (marker->IsInitialized()) markers_.emplace_back(KeyBytes(*marker, 0, &storage));
  }
}

bool Table::IsInitialized() const {
  const std::shared_lock lock(mutex_);
  return spec_.kind != TableSpec::Kind::kFixed || was_imported_;
}

int64_t Table::size() const {
  const std::shared_lock lock(mutex_);
  return std::ssize(rows_);
}

StatusOr<Tensor> Table::Find(const Tensor& keys, const Tensor& fallback,
                             BufferPool* buffers) const {
  TF_ASSIGN_OR_RETURN(const TensorShape shape, ValuesShape(keys));
  const bool has_one_fallback = fallback.shape() == spec_.value_shape;
  if (fallback.dtype() != spec_.value_dtype || !(has_one_fallback || fallback.shape() == shape)) {
    return errors::InvalidArgument("the default value for table '", name(), "' must be ",
                                   spec_.value_dtype, spec_.value_shape, ", found ", fallback);
  }
  if (!IsInitialized()) return NotInitialized();
  TF_RETURN_IF_ERROR(CheckNoMarkers(keys));
  Tensor values;
  TF_RETURN_IF_ERROR(buffers->Allocate(spec_.value_dtype, shape, &values));
  const int64_t length = spec_.value_shape.num_elements();
  std::string storage;
  const std::shared_lock lock(mutex_);
  for (int64_t i = 0, count = KeyCount(keys); i < count; ++i) {
    const auto found = rows_.find(KeyBytes(keys, i, &storage));
    if (found == rows_.end()) {
      CopyRun(fallback, has_one_fallback ? 0 : i * length, &values, i * length, length);
    } else {
      CopyRun(entries_.values, found->second * length, &values, i * length, length);
    }
  }
  return values;
}

StatusOr<Table::Vocabulary> Table::AsVocabulary() const {
  if (spec_.key_dtype != DT_STRING || spec_.value_dtype != DT_INT64 ||
      spec_.key_shape.num_elements() != 1 || spec_.value_shape.num_elements() != 1) {
    return errors::InvalidArgument("table '", name(), "' does not map single strings to int64");
  }
  if (!IsInitialized()) return NotInitialized();
  return Vocabulary(this);
}

Status Table::Insert(const TableEntries& entries) {
  TF_RETURN_IF_ERROR(CheckMutable());
  TF_RETURN_IF_ERROR(CheckEntries(entries));
  TF_RETURN_IF_ERROR(CheckNoMarkers(entries.keys));
  TF_RETURN_IF_ERROR(CheckMayHold(entries.values));
  const std::unique_lock lock(mutex_);
  if (spec_.kind == TableSpec::Kind::kDense) {
    const auto pending = static_cast<float>(std::ssize(rows_) + KeyCount(entries.keys));
    while (pending > buckets_ * spec_.max_load && buckets_ < kMaxBuckets) buckets_ *= 2;
  }
  return Put(entries);
}

Status Table::Remove(const Tensor& keys) {
  TF_RETURN_IF_ERROR(CheckMutable());
  TF_RETURN_IF_ERROR(ValuesShape(keys).status());
  TF_RETURN_IF_ERROR(CheckNoMarkers(keys));
  std::string storage;
  const std::unique_lock lock(mutex_);
  for (int64_t i = 0, count = KeyCount(keys); i < count; ++i) {
    const auto found = rows_.find(KeyBytes(keys, i, &storage));
    if (found == rows_.end()) continue;
    const int64_t hole = found->second;
    rows_.erase(found);
    const int64_t last = std::ssize(rows_);
    if (hole == last) continue;
    CopyRow(entries_, last, hole, &entries_);
    rows_[KeyBytes(entries_.keys, hole, &storage)] = hole;
  }
  return OkStatus();
}

Status Table::Import(const TableEntries& entries) {
  TF_RETURN_IF_ERROR(CheckEntries(entries));
  TF_RETURN_IF_ERROR(CheckMayHold(entries.values));
  const int64_t count = KeyCount(entries.keys);
  const std::unique_lock lock(mutex_);
  if (spec_.kind == TableSpec::Kind::kFixed && was_imported_) return CheckHoldsExactly(entries);
  rows_.clear();
  const Status status = Put(entries);
  if (!status.ok()) {
    rows_.clear();
    return status;
  }
  was_imported_ = true;
  buckets_ = static_cast<int64_t>(std::bit_ceil<uint64_t>(std::max<int64_t>(count, 4)));
  return OkStatus();
}

StatusOr<TableEntries> Table::Export() const {
  if (!IsInitialized()) return NotInitialized();
  const std::shared_lock lock(mutex_);
  if (spec_.kind == TableSpec::Kind::kDense) return ExportBuckets();
  return CopyOfEntries();
}

void Table::Clear() {
  const std::unique_lock lock(mutex_);
  rows_.clear();
  entries_ = {};
  was_imported_ = false;
  buckets_ = spec_.buckets;
  repeated_ = {};
  origin_.reset();
}

std::optional<Table::Origin> Table::origin() const {
  const std::shared_lock lock(mutex_);
  return origin_;
}

void Table::set_origin(const Origin& origin) {
  const std::unique_lock lock(mutex_);
  origin_ = origin;
}

StatusOr<std::vector<Tensor>> Table::Save() {
  if (!IsInitialized()) return std::vector<Tensor>();
  const std::shared_lock lock(mutex_);
  TF_ASSIGN_OR_RETURN(const TableEntries entries, CopyOfEntries());
  return std::vector{entries.keys, entries.values, Tensor::Scalar<int64>(buckets_)};
}

Status Table::Load(const std::vector<Tensor>& tensors) {
  if (tensors.size() != 3 || tensors[2].dtype() != DT_INT64 || tensors[2].dims() != 0) {
    return errors::InvalidArgument("expected its keys, its values and its number of buckets");
  }
  TF_RETURN_IF_ERROR(Import({tensors[0], tensors[1]}));
  const int64_t buckets = std::clamp<int64_t>(*tensors[2].data<int64>(), 1, kMaxBuckets);
  const std::unique_lock lock(mutex_);
  buckets_ = std::max(buckets_, static_cast<int64_t>(std::bit_ceil<uint64_t>(buckets)));
  return OkStatus();
}

Status Table::CheckHoldsExactly(const TableEntries& entries) {
  const auto is_same = [](const Tensor& a, const Tensor& b) {
    return a.IsInitialized() && a.data() == b.data() && a.IsSameSize(b);
  };
  if (is_same(repeated_.keys, entries.keys) && is_same(repeated_.values, entries.values)) {
    return OkStatus();
  }
  const auto differs = [this](const auto&... how) {
    return errors::FailedPrecondition("table '", name(), "' was initialised with ", rows_.size(),
                                      " entries, and cannot take others: ", how...);
  };
  std::vector<bool> is_offered(rows_.size());
  std::string storage;
  for (int64_t i = 0, count = KeyCount(entries.keys); i < count; ++i) {
    const auto found = rows_.find(KeyBytes(entries.keys, i, &storage));
    if (found == rows_.end()) return differs("entry number ", i, " has a new key");
    if (!RunsAreEqual(entries.values, i, entries_.values, found->second, 1)) {
      return differs("entry number ", i, " gives its key a different value");
    }
    is_offered[found->second] = true;
  }
  const int64_t missing = std::ranges::count(is_offered, false);
  if (missing > 0) return differs("these lack ", missing, " of its keys");
  // Only lent elements can change while they are shared.
  if (!entries.keys.IsLent() && !entries.values.IsLent()) repeated_ = entries;
  return OkStatus();
}

StatusOr<TableEntries> Table::CopyOfEntries() const {
  TF_ASSIGN_OR_RETURN(TableEntries copy, NewEntries(std::ssize(rows_)));
  for (int64_t row = 0; row < std::ssize(rows_); ++row) CopyRow(entries_, row, row, &copy);
  return copy;
}

// TensorFlow restores these as they are, so each key must be where its probing will look.
StatusOr<TableEntries> Table::ExportBuckets() const {
  const int64_t key_length = spec_.key_shape.num_elements();
  TF_ASSIGN_OR_RETURN(TableEntries buckets, NewEntries(buckets_));
  FillView(nullptr, &buckets.values, StridedView(buckets.values.shape()));
  for (int64_t i = 0; i < buckets_; ++i)
    CopyRun(spec_.empty_key, 0, &buckets.keys, i * key_length, key_length);
  std::vector<bool> is_taken(buckets_);
  for (int64_t row = 0; row < std::ssize(rows_); ++row) {
    uint64_t bucket = BucketHash(entries_.keys, row, key_length) % buckets_;
    for (uint64_t probe = 1; is_taken[bucket]; ++probe) bucket = (bucket + probe) % buckets_;
    is_taken[bucket] = true;
    CopyRow(entries_, row, static_cast<int64_t>(bucket), &buckets);
  }
  return TableEntries{buckets.keys.Reshaped({buckets_, key_length}),
                      buckets.values.Reshaped({buckets_, spec_.value_shape.num_elements()})};
}

StatusOr<TensorShape> Table::ValuesShape(const Tensor& keys) const {
  if (keys.dtype() != spec_.key_dtype ||
      !TensorShapeUtils::EndsWith(keys.shape(), spec_.key_shape)) {
    return errors::InvalidArgument("each key of table '", name(), "' is ", spec_.key_dtype,
                                   spec_.key_shape, ", found keys ", keys);
  }
  TensorShape shape(keys.shape().dim_sizes().first(keys.dims() - spec_.key_shape.dims()));
  shape.AppendShape(spec_.value_shape);
  return shape;
}

Status Table::CheckEntries(const TableEntries& entries) const {
  TF_ASSIGN_OR_RETURN(const TensorShape shape, ValuesShape(entries.keys));
  // The buckets of a dense table are matrices, even where keys or values are scalars.
  const bool fits = spec_.kind == TableSpec::Kind::kDense
                        ? entries.values.NumElements() == shape.num_elements()
                        : entries.values.shape() == shape;
  if (fits && entries.values.dtype() == spec_.value_dtype) return OkStatus();
  return errors::InvalidArgument("the values for these keys of table '", name(), "' must be ",
                                 spec_.value_dtype, shape, ", found ", entries.values);
}

Status Table::CheckMutable() const {
  if (spec_.kind != TableSpec::Kind::kFixed) return OkStatus();
  return errors::Unimplemented("table '", name(), "' is a HashTable, which cannot change");
}

Status Table::CheckNoMarkers(const Tensor& keys) const {
  std::string storage;
  for (int64_t i = 0; !markers_.empty() && i < KeyCount(keys); ++i) {
    if (!IsMarker(KeyBytes(keys, i, &storage))) continue;
    return errors::InvalidArgument("key number ", i,
                                   " is the empty_key or the deleted_key of table '", name(), "'");
  }
  return OkStatus();
}

Status Table::NotInitialized() const {
  return errors::FailedPrecondition("table '", name(),
                                    "' is not initialised; run its initialiser first");
}

int64_t Table::KeyCount(const Tensor& keys) const {
  return keys.NumElements() / spec_.key_shape.num_elements();
}

absl::string_view Table::KeyBytes(const Tensor& keys, int64_t index, std::string* storage) const {
  const int64_t length = spec_.key_shape.num_elements();
  if (keys.dtype() != DT_STRING) {
    return absl::string_view(ElementAt(keys, index * length), length * DataTypeSize(keys.dtype()));
  }
  if (length == 1) return keys.data<tstring>()[index];
  storage->clear();
  for (const tstring& part : keys.values<tstring>().subspan(index * length, length)) {
    StrAppend(storage, part.size(), ":", part);
  }
  return *storage;
}

bool Table::IsMarker(absl::string_view key) const { return absl::c_linear_search(markers_, key); }

std::vector<Tensor> Table::Held() const {
  if (!HoldsTensors(spec_.value_dtype)) return {};
  const std::shared_lock lock(mutex_);
  if (!entries_.values.IsInitialized()) return {};
  // A copy, since they are written in place.
  return {OrThrow(entries_.values.DeepCopy())};
}

Status Table::Reserve(int64_t rows) {
  const int64_t capacity = entries_.keys.IsInitialized() ? entries_.keys.dim_size(0) : 0;
  if (rows <= capacity) return OkStatus();
  TF_ASSIGN_OR_RETURN(TableEntries larger, NewEntries(std::max(rows, 2 * capacity)));
  for (int64_t row = 0; row < std::ssize(rows_); ++row) CopyRow(entries_, row, row, &larger);
  entries_ = std::move(larger);
  rows_.reserve(rows);
  return OkStatus();
}

Status Table::Put(TableEntries entries) {
  if (HoldsTensors(spec_.value_dtype)) {
    TF_ASSIGN_OR_RETURN(entries.values, Kept(entries.values));
  }
  const int64_t count = KeyCount(entries.keys);
  TF_RETURN_IF_ERROR(Reserve(std::ssize(rows_) + count));
  std::string storage;
  for (int64_t i = 0; i < count; ++i) {
    const absl::string_view key = KeyBytes(entries.keys, i, &storage);
    if (IsMarker(key)) continue;
    longest_key_ = std::max(longest_key_, key.size());
    const auto [found, is_new] = rows_.try_emplace(key, std::ssize(rows_));
    if (!is_new && spec_.kind == TableSpec::Kind::kFixed &&
        !RunsAreEqual(entries.values, i, entries_.values, found->second, 1)) {
      return errors::FailedPrecondition("entry number ", i, " for table '", name(),
                                        "' gives an earlier key a different value");
    }
    CopyRow(entries, i, found->second, &entries_);
  }
  return OkStatus();
}

void Table::CopyRow(const TableEntries& from, int64_t from_row, int64_t to_row,
                    TableEntries* to) const {
  const int64_t key_length = spec_.key_shape.num_elements();
  const int64_t value_length = spec_.value_shape.num_elements();
  CopyRun(from.keys, from_row * key_length, &to->keys, to_row * key_length, key_length);
  CopyRun(from.values, from_row * value_length, &to->values, to_row * value_length, value_length);
}

StatusOr<TableEntries> Table::NewEntries(int64_t rows) const {
  const auto allocate = [rows](DataType dtype, TensorShape shape) {
    shape.InsertDim(0, rows);
    return Tensor::Allocate(dtype, shape);
  };
  TableEntries entries;
  TF_ASSIGN_OR_RETURN(entries.keys, allocate(spec_.key_dtype, spec_.key_shape));
  TF_ASSIGN_OR_RETURN(entries.values, allocate(spec_.value_dtype, spec_.value_shape));
  return entries;
}

}  // namespace graphrun
