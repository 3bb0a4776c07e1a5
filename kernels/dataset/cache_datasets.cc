// The datasets that keep the elements of the first pass that reaches the end, for all later ones.
#include <mutex>

#include "absl/strings/str_format.h"
#include "kernels/dataset/element_buffer.h"
#include "kernels/dataset/optional_resources.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/file_system.h"

namespace graphrun::datasets {
namespace {

using CachedElements = std::shared_ptr<const ElementBuffer>;

// Thread-safe.
class CacheStore {
 public:
  virtual ~CacheStore() = default;

  // Null while no pass has ended. The elements have these types.
  virtual StatusOr<CachedElements> Load(const Pull& pull, const ElementSpec& spec) = 0;
  virtual Status Store(const Pull& pull, CachedElements elements) = 0;
};

class MemoryStore final : public CacheStore {
 public:
  StatusOr<CachedElements> Load(const Pull& /*pull*/, const ElementSpec& spec) override {
    const std::lock_guard lock(mutex_);
    if (elements_ == nullptr || elements_->empty()) return elements_;
    Element first;
    elements_->CopyTo(0, &first);
    TF_RETURN_IF_ERROR(errors::WithContext(ElementSpec(spec.types, {}).Check(first),
                                           "another dataset shares the cache"));
    return elements_;
  }

  Status Store(const Pull& /*pull*/, CachedElements elements) override {
    const std::lock_guard lock(mutex_);
    if (elements_ == nullptr) elements_ = std::move(elements);
    return OkStatus();
  }

 private:
  std::mutex mutex_;
  CachedElements elements_;
};

struct MemoryCache final : Resource {
  static constexpr std::string_view kKind = "memory cache";

  const std::shared_ptr<CacheStore> store = std::make_shared<MemoryStore>();
};

// A checkpoint, whose tensors are named as in TensorFlow's caches.
class FileStore final : public CacheStore {
 public:
  explicit FileStore(std::string prefix) : prefix_(std::move(prefix)) {}

  StatusOr<CachedElements> Load(const Pull& pull, const ElementSpec& spec) override {
    const std::string index = prefix_ + ".index";
    if (!pull.files->CheckRead(index).ok() || !IsFile(index)) {
      TF_RETURN_IF_ERROR(pull.files->CheckWrite(index));
      return nullptr;
    }
    TF_ASSIGN_OR_RETURN(const Checkpoint file, Checkpoint::Open(prefix_, *pull.files));
    const ElementSpec types(spec.types, {});
    const int64_t width = std::ssize(spec.types);
    auto elements = std::make_shared<ElementBuffer>(width);
    for (int64_t i = 0; i * width < std::ssize(file.entries); ++i) {
      Element element;
      for (int64_t component = 0; component < width; ++component) {
        TF_ASSIGN_OR_RETURN(element.emplace_back(), file.Read(NameInCache(i, component, width)));
      }
      TF_RETURN_IF_ERROR(errors::WithContext(types.Check(element), "the cache '", prefix_, "'"));
      TF_RETURN_IF_ERROR(elements->Push(&element));
    }
    return elements;
  }

  Status Store(const Pull& pull, CachedElements elements) override {
    std::vector<SavedSlice> slices;
    for (int64_t i = 0; i < elements->size(); ++i) {
      for (int64_t component = 0; component < elements->width(); ++component) {
        const Tensor& tensor = elements->at(i, component);
        slices.push_back(
            {NameInCache(i, component, elements->width()), TensorSlice(tensor.shape()), tensor});
      }
    }
    return WriteCheckpoint(prefix_, slices, *pull.files);
  }

 private:
  static std::string NameInCache(int64_t index, int64_t component, int64_t width) {
    const auto digits = static_cast<int>(StrCat(width - 1).size());
    return absl::StrFormat("%7d_%*d", index, digits, component);
  }

  const std::string prefix_;
};

class CacheIterator final : public Iterator {
 public:
  CacheIterator(DatasetPtr input, std::shared_ptr<CacheStore> store)
      : dataset_(std::move(input)), store_(std::move(store)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    if (!std::exchange(is_started_, true)) TF_RETURN_IF_ERROR(Start(pull));
    if (cached_) return cached_->Next(pull, element);
    StatusOr<bool> has_element = input_.Next(pull, element);
    if (seen_ == nullptr || (!has_element.ok() && IsErrorOfData(has_element.status())))
      return has_element;
    const Status status = has_element.ok() ? Record(pull, *has_element ? element : nullptr)
                                           : Status(has_element.status());
    if (status.ok()) return has_element;
    seen_.reset();  // An element is lost, so this pass cannot stand for the dataset.
    return status;
  }

 private:
  Status Start(const Pull& pull) {
    TF_ASSIGN_OR_RETURN(CachedElements elements, store_->Load(pull, dataset_->spec));
    if (elements != nullptr) {
      cached_.emplace(std::move(elements));
      return OkStatus();
    }
    input_ = Cursor(dataset_);
    seen_ = std::make_shared<ElementBuffer>(dataset_->spec.types.size());
    return OkStatus();
  }

  // Null stands for the end. As in TensorFlow, so does the last of a known number of elements.
  Status Record(const Pull& pull, const Element* element) {
    if (element != nullptr) {
      Element kept;
      for (const Tensor& tensor : *element) {
        TF_ASSIGN_OR_RETURN(kept.emplace_back(), IsInArena(tensor) ? tensor.DeepCopy() : tensor);
      }
      TF_RETURN_IF_ERROR(seen_->Push(&kept));
      if (seen_->size() != dataset_->cardinality) return OkStatus();
    }
    return store_->Store(pull, std::move(seen_));
  }

  const DatasetPtr dataset_;
  const std::shared_ptr<CacheStore> store_;
  bool is_started_ = false;
  std::optional<BufferIterator> cached_;
  Cursor input_;
  std::shared_ptr<ElementBuffer> seen_;  // Null unless this pass is being recorded.
};

StatusOr<std::shared_ptr<CacheStore>> StoreOf(const OpCall& call) {
  TF_ASSIGN_OR_RETURN(std::string prefix, call.Text("filename"));
  if (!prefix.empty()) return std::make_shared<FileStore>(std::move(prefix));
  if (!call.HasInput("cache") || IsDummyHandle(call.tensor("cache")))
    return std::make_shared<MemoryStore>();
  TF_ASSIGN_OR_RETURN(const MemoryCache* cache, ResourceOf<MemoryCache>(call.tensor("cache")));
  return cache->store;
}

StatusOr<DatasetPtr> Cache(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(auto store, StoreOf(call));
  return call.Make<CacheIterator>(input->spec, input->cardinality, input, std::move(store));
}

Status NewMemoryCache(OpCall& call) {
  call.ReturnHandle(std::make_shared<MemoryCache>());
  return OkStatus();
}

REGISTER_DATASET_OP(Cache, "CacheDataset", "CacheDatasetV2");
REGISTER_DATASET_OP(NewMemoryCache, "AnonymousMemoryCache");
REGISTER_DATASET_OP(NewDummyHandle, "DummyMemoryCache");
REGISTER_DATASET_OP(DeleteHandle<MemoryCache>, "DeleteMemoryCache");

}  // namespace
}  // namespace graphrun::datasets
