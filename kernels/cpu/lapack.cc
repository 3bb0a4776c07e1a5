#include "kernels/cpu/lapack.h"

#include <algorithm>

#include "kernels/cpu/openblas.h"

namespace graphrun {
namespace {

template <typename T>
openblas::Routine RoutineFor(const char* real_name, const char* complex_name = nullptr) {
  const bool is_real = std::is_same_v<T, double> || complex_name == nullptr;
  return openblas::Routine::Find<T>(is_real ? real_name : complex_name);
}

// Calls `run(work, size)` twice: to ask for the size of the workspace, and then with one.
template <typename T, typename Run>
void WithWorkspace(Run run) {
  T wanted = 0;
  run(&wanted, -1);
  DenseMatrix<T> work(std::max<int64_t>(1, static_cast<int64_t>(std::real(wanted))), 1);
  run(work.data(), static_cast<int>(work.size()));
}

// What getrf does to the columns [first, first + count), from row `first` down. That would take the
// pivot whose parts have the largest sum, where TensorFlow takes the largest magnitude.
void FactorComplexColumns(DenseMatrix<complex128>* a, int64_t first, int64_t count, int* swaps) {
  static const auto laswp = RoutineFor<complex128>("laswp");
  static const auto trsm = RoutineFor<complex128>("trsm");
  static const auto gemm = RoutineFor<complex128>("gemm");
  const int64_t n = a->rows();
  const auto at = [=](int64_t row, int64_t column) { return a->data() + column * n + row; };
  if (count == 1) {
    complex128* const top = at(first, first);
    complex128* const end = at(n, first);
    complex128* pivot = top;
    double largest = 0;
    for (complex128* z = top; z < end; ++z) {
      const bool may_be_larger = std::abs(z->real()) + std::abs(z->imag()) > largest;
      if (!may_be_larger || std::abs(*z) <= largest) continue;
      pivot = z;
      largest = std::abs(*z);
    }
    swaps[first] = static_cast<int>(pivot - at(0, first)) + 1;
    std::swap(*top, *pivot);
    if (largest == 0) return;
    const complex128 inverse = 1.0 / *top;
    for (complex128* z = top + 1; z < end; ++z) *z *= inverse;
    return;
  }
  const int64_t left = count / 2;
  const int64_t right = count - left;
  const int64_t middle = first + left;
  FactorComplexColumns(a, first, left, swaps);
  laswp(right, at(0, middle), n, first + 1, middle, swaps, 1);
  trsm('L', 'L', 'N', 'U', left, right, complex128(1), at(first, first), n, at(first, middle), n);
  gemm('N', 'N', n - middle, right, left, complex128(-1), at(middle, first), n, at(first, middle),
       n, complex128(1), at(middle, middle), n);
  FactorComplexColumns(a, middle, right, swaps);
  laswp(left, at(0, first), n, middle + 1, first + count, swaps, 1);
}

}  // namespace

template <typename T>
bool Lapack<T>::Suits(const DenseMatrix<T>& a, int64_t smallest_side) {
  constexpr int64_t kMostElements =
      openblas::kLargestSize / 8;  // Workspaces have a few times more.
  return std::min(a.rows(), a.cols()) >= smallest_side && a.size() <= kMostElements &&
         IsFinite(a) && openblas::IsAvailable();
}

template <typename T>
std::vector<int> Lapack<T>::FactorLu(DenseMatrix<T>* a) {
  const int64_t n = a->rows();
  std::vector<int> swaps(n);
  if constexpr (std::is_same_v<T, double>) {
    static const auto getrf = RoutineFor<T>("getrf");
    int info = 0;
    getrf(n, n, a->data(), n, swaps.data(), &info);
  } else {
    FactorComplexColumns(a, 0, n, swaps.data());
  }
  return swaps;
}

template <typename T>
void Lapack<T>::SolveLu(const DenseMatrix<T>& factors, const std::vector<int>& swaps,
                        DenseMatrix<T>* b) {
  static const auto getrs = RoutineFor<T>("getrs");
  const int64_t n = factors.rows();
  int info = 0;
  for (int64_t first = 0; first < b->cols(); first += openblas::kLargestSize / n) {
    const int64_t columns = std::min(openblas::kLargestSize / n, b->cols() - first);
    getrs('N', n, columns, factors.data(), n, swaps.data(), b->data() + first * n, n, &info);
  }
}

template <typename T>
bool Lapack<T>::FactorCholesky(DenseMatrix<T>* a) {
  static const auto potrf = RoutineFor<T>("potrf");
  int info = 0;
  potrf('L', a->rows(), a->data(), a->rows(), &info);
  return info == 0;
}

template <typename T>
DenseMatrix<T> Lapack<T>::Gram(const DenseMatrix<T>& a, bool of_rows) {
  static const auto syrk = RoutineFor<T>("syrk", "herk");
  const int64_t n = of_rows ? a.rows() : a.cols();
  DenseMatrix<T> gram = DenseMatrix<T>::Zero(n, n);
  syrk('L', of_rows ? 'N' : 'C', n, a.size() / n, 1.0, a.data(), a.rows(), 0.0, gram.data(), n);
  return gram;
}

template <typename T>
DenseMatrix<T> Lapack<T>::FactorQr(DenseMatrix<T>* a, int64_t columns) {
  static const auto geqrf = RoutineFor<T>("geqrf");
  static const auto orgqr = RoutineFor<T>("orgqr", "ungqr");
  const int64_t rows = a->rows();
  const int64_t steps = std::min(rows, a->cols());
  std::vector<T> factors(steps);
  int info = 0;
  WithWorkspace<T>([&](T* work, int size) {
    geqrf(rows, a->cols(), a->data(), rows, factors.data(), work, size, &info);
  });
  DenseMatrix<T> q(rows, columns);
  std::copy_n(a->data(), rows * steps, q.data());
  WithWorkspace<T>([&](T* work, int size) {
    orgqr(rows, columns, steps, q.data(), rows, factors.data(), work, size, &info);
  });
  return q;
}

template <typename T>
std::optional<Eigen::VectorXd> Lapack<T>::FindEigenvalues(DenseMatrix<T>* a, bool with_vectors) {
  static const auto syevd = RoutineFor<T>("syevd", "heevd");
  const int64_t n = a->rows();
  const char job = with_vectors ? 'V' : 'N';
  Eigen::VectorXd values(n);
  std::vector<int> integers(3 + 5 * n);
  int info = 0;
  WithWorkspace<T>([&](T* work, int size) {
    if constexpr (std::is_same_v<T, double>) {
      syevd(job, 'L', n, a->data(), n, values.data(), work, size, integers.data(),
            std::ssize(integers), &info);
    } else {
      Eigen::VectorXd reals(1 + 5 * n + (with_vectors ? 2 * n * n : 0));
      syevd(job, 'L', n, a->data(), n, values.data(), work, size, reals.data(), reals.size(),
            integers.data(), std::ssize(integers), &info);
    }
  });
  if (info != 0) return std::nullopt;
  return values;
}

template <typename T>
std::optional<SingularValues<T>> Lapack<T>::DecomposeSingular(DenseMatrix<T> a,
                                                              SingularVectors vectors) {
  static const auto gesdd = RoutineFor<T>("gesdd");
  const int64_t rows = a.rows();
  const int64_t columns = a.cols();
  const int64_t rank = std::min(rows, columns);
  const bool is_full = vectors == SingularVectors::kFull;
  const bool has_vectors = vectors != SingularVectors::kNone;
  const char job = is_full ? 'A' : has_vectors ? 'S' : 'N';
  SingularValues<T> svd = {Eigen::VectorXd(rank)};
  DenseMatrix<T> v_adjoint(is_full ? columns : rank, has_vectors ? columns : 0);
  if (has_vectors) svd.u.resize(rows, is_full ? rows : rank);
  std::vector<int> integers(8 * rank);
  int info = 0;
  WithWorkspace<T>([&](T* work, int size) {
    const auto run = [&](auto... more_work) {
      gesdd(job, rows, columns, a.data(), rows, svd.values.data(), svd.u.data(), rows,
            v_adjoint.data(), v_adjoint.rows(), work, size, more_work..., integers.data(), &info);
    };
    if constexpr (std::is_same_v<T, double>) {
      run();
    } else {
      Eigen::VectorXd reals(7 * rank + (has_vectors ? 3 * rank * rank + 2 * a.size() : 0));
      run(reals.data());
    }
  });
  if (info != 0) return std::nullopt;
  svd.v = v_adjoint.adjoint();
  return svd;
}

std::optional<DenseMatrix<complex128>> FactorSchurInLapack(DenseMatrix<complex128>* a) {
  static const auto gees = RoutineFor<complex128>("gees");
  const int64_t n = a->rows();
  DenseMatrix<complex128> u(n, n);
  std::vector<complex128> values(n);
  std::vector<double> reals(n);
  const void* const unsorted = nullptr;
  int selected = 0;
  int info = 0;
  WithWorkspace<complex128>([&](complex128* work, int size) {
    gees('V', 'N', unsorted, n, a->data(), n, &selected, values.data(), u.data(), n, work, size,
         reals.data(), unsorted, &info);
  });
  if (info != 0) return std::nullopt;
  return u;
}

template struct Lapack<double>;
template struct Lapack<complex128>;

}  // namespace graphrun
