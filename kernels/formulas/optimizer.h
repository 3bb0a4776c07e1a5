// What each optimiser does to one element, for its dense and sparse, ref and resource ops alike.
//
// An optimiser is made from the op's scalar inputs, in their order, and from its one flag if it has
// one. A call takes the gradient, then the variable and its slots in the order of the op's inputs.
#ifndef GRAPHRUN_KERNELS_FORMULAS_OPTIMIZER_H_
#define GRAPHRUN_KERNELS_FORMULAS_OPTIMIZER_H_

#include <algorithm>
#include <cmath>

#include "kernels/formulas/formula.h"

namespace graphrun::formula {

template <typename T>
struct Hyperparameters {
  static constexpr int kMaxCount = 6;

  GRAPHRUN_HOST_DEVICE T operator[](int index) const { return values[index]; }

  T values[kMaxCount];
  bool flag;
};

namespace optimizer_internal {

template <typename T>
GRAPHRUN_HOST_DEVICE T SignOf(T x) {
  return x > 0 ? T(1) : (x < 0 ? T(-1) : x);
}

// Moves `x` toward zero by `amount`, and no further.
template <typename T>
GRAPHRUN_HOST_DEVICE T Shrink(T x, T amount) {
  return x - std::min(std::max(x, -amount), amount);
}

// One step of an exponential moving average.
template <typename T>
GRAPHRUN_HOST_DEVICE void Track(T value, T decay, T& average) {
  average += (value - average) * (T(1) - decay);
}

// A descent step, followed by L1 and L2 regularisation.
template <typename T>
GRAPHRUN_HOST_DEVICE T ProximalStep(T var, T grad, T rate, T l1, T l2) {
  return Shrink(var - rate * grad, rate * std::max(l1, T(0))) / (1 + rate * l2);
}

}  // namespace optimizer_internal

template <typename T>
struct GradientDescent {
  GRAPHRUN_HOST_DEVICE explicit GradientDescent(const Hyperparameters<T>& h) : rate(h[0]) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var) const { var -= rate * grad; }

  T rate;
};

template <typename T>
struct ProximalGradientDescent {
  explicit ProximalGradientDescent(const Hyperparameters<T>& h) : rate(h[0]), l1(h[1]), l2(h[2]) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var) const {
    var = optimizer_internal::ProximalStep(var, grad, rate, l1, l2);
  }

  T rate, l1, l2;
};

template <typename T>
struct Momentum {
  GRAPHRUN_HOST_DEVICE explicit Momentum(const Hyperparameters<T>& h)
      : rate(h[0]), momentum(h[1]), nesterov(h.flag) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& velocity) const {
    velocity = velocity * momentum + grad;
    var -= nesterov ? grad * rate + velocity * momentum * rate : velocity * rate;
  }

  T rate, momentum;
  bool nesterov;
};

// Its velocity includes the rate.
template <typename T>
struct KerasMomentum : Momentum<T> {
  using Momentum<T>::Momentum;
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& velocity) const {
    velocity = velocity * this->momentum - grad * this->rate;
    var += this->nesterov ? velocity * this->momentum - grad * this->rate : velocity;
  }
};

// The first version has no epsilon, which then reads as zero.
template <typename T>
struct Adagrad {
  GRAPHRUN_HOST_DEVICE explicit Adagrad(const Hyperparameters<T>& h)
      : rate(h[0]), epsilon(h[1]), accumulates(h.flag) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& squares) const {
    if (accumulates) squares += grad * grad;
    var -= grad * rate / (std::sqrt(squares) + epsilon);
  }

  T rate, epsilon;
  bool accumulates;
};

template <typename T>
struct ProximalAdagrad {
  explicit ProximalAdagrad(const Hyperparameters<T>& h) : rate(h[0]), l1(h[1]), l2(h[2]) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& squares) const {
    squares += grad * grad;
    var = optimizer_internal::ProximalStep(var, grad, rate / std::sqrt(squares), l1, l2);
  }

  // Null if the hyperparameters are acceptable.
  const char* Rejection() const {
    return rate > 0 && l1 >= 0 && l2 >= 0 ? nullptr
                                          : "lr must be positive, and l1 and l2 not negative";
  }

  T rate, l1, l2;
};

template <typename T>
struct AdagradDualAveraging {
  explicit AdagradDualAveraging(const Hyperparameters<T>& h)
      : rate(h[0]), threshold(std::max(h[1], T(0)) * h[3]), damping(h[2] * h[3] * h[0]) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& sum, T& squares) const {
    sum += grad;
    squares += grad * grad;
    var = -rate * optimizer_internal::Shrink(sum, threshold) / (damping + std::sqrt(squares));
  }

  T rate, threshold, damping;
};

template <typename T>
struct Adadelta {
  GRAPHRUN_HOST_DEVICE explicit Adadelta(const Hyperparameters<T>& h)
      : rate(h[0]), rho(h[1]), epsilon(h[2]) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& squares, T& step_squares) const {
    squares = squares * rho + grad * grad * (T(1) - rho);
    const T step = std::sqrt(step_squares + epsilon) / std::sqrt(squares + epsilon) * grad;
    var -= step * rate;
    step_squares = step_squares * rho + step * step * (T(1) - rho);
  }

  T rate, rho, epsilon;
};

// For runtime/releases/old_answers.cc.
template <typename T>
struct AdadeltaUpTo1_4 : Adadelta<T> {
  using Adadelta<T>::Adadelta;
  void operator()(T grad, T& var, T& squares, T& step_squares) const {
    T unused = var;
    Adadelta<T>::operator()(grad, unused, squares, step_squares);
    var -= std::sqrt(step_squares + this->epsilon) / std::sqrt(squares + this->epsilon) * grad *
           this->rate;
  }
};

template <typename T>
struct RmsProp {
  GRAPHRUN_HOST_DEVICE explicit RmsProp(const Hyperparameters<T>& h)
      : rate(h[0]), rho(h[1]), momentum(h[2]), epsilon(h[3]) {}

  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& squares, T& velocity) const {
    optimizer_internal::Track(grad * grad, rho, squares);
    Descend(grad, squares, var, velocity);
  }

  // The centred form.
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& mean, T& squares, T& velocity) const {
    optimizer_internal::Track(grad * grad, rho, squares);
    optimizer_internal::Track(grad, rho, mean);
    Descend(grad, squares - mean * mean, var, velocity);
  }

  GRAPHRUN_HOST_DEVICE void Descend(T grad, T variance, T& var, T& velocity) const {
    velocity = velocity * momentum + grad * rate / std::sqrt(variance + epsilon);
    var -= velocity;
  }

  T rate, rho, momentum, epsilon;
};

template <typename T>
struct Ftrl {
  explicit Ftrl(const Hyperparameters<T>& h)
      : rate(h[0]), l1(h[1]), l2(h[2]), power(h[3]), scales_linear(h.flag) {}

  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& squares, T& linear) const {
    const T before = Root(squares);
    squares += grad * grad;
    const T after = Root(squares);
    // With `scales_linear`, every term is multiplied by the rate, which may then be zero.
    const T scale = scales_linear ? rate : 1;
    const T divisor = scales_linear ? 1 : rate;
    linear += (grad + 2 * shrinkage * var) * scale - (after - before) / divisor * var;
    const T excess = optimizer_internal::Shrink(linear, l1 * scale);
    var = excess == 0 ? 0 : -excess / (after / divisor + 2 * l2 * scale);
  }

  GRAPHRUN_HOST_DEVICE T Root(T squares) const {
    return power == T(-0.5) ? std::sqrt(squares) : std::pow(squares, -power);
  }

  const char* Rejection() const {
    if (!(rate > 0 || (scales_linear && rate == 0))) return "lr must be positive";
    if (!(l1 >= 0 && l2 >= 0 && shrinkage >= 0)) return "regularisation must not be negative";
    return power <= 0 ? nullptr : "lr_power must not be positive";
  }

  T rate, l1, l2, power;
  T shrinkage = 0;
  bool scales_linear;
};

template <typename T>
struct FtrlWithShrinkage : Ftrl<T> {
  explicit FtrlWithShrinkage(const Hyperparameters<T>& h) : Ftrl<T>(h) {
    this->shrinkage = h[3];
    this->power = h[4];
  }
};

// For runtime/releases/old_answers.cc.
template <typename T>
struct FtrlUpTo1_10 : FtrlWithShrinkage<T> {
  using FtrlWithShrinkage<T>::FtrlWithShrinkage;
  void operator()(T grad, T& var, T& squares, T& linear) const {
    Ftrl<T> plain = *this;
    plain.shrinkage = 0;
    T unused = squares;
    plain(grad + 2 * this->shrinkage * var, var, unused, linear);
    const T with_new_var = grad + 2 * this->shrinkage * var;
    squares += with_new_var * with_new_var;
  }
};

template <typename T>
struct Adam {
  GRAPHRUN_HOST_DEVICE explicit Adam(const Hyperparameters<T>& h)
      : rate(h[2] * std::sqrt(T(1) - h[1]) / (T(1) - h[0])),
        beta1(h[3]),
        beta2(h[4]),
        epsilon(h[5]),
        nesterov(h.flag) {}

  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& mean, T& squares) const {
    optimizer_internal::Track(grad, beta1, mean);
    optimizer_internal::Track(grad * grad, beta2, squares);
    const T direction = nesterov ? grad * (T(1) - beta1) + beta1 * mean : mean;
    var -= direction * rate / (std::sqrt(squares) + epsilon);
  }

  // AMSGrad.
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& mean, T& squares, T& peak) const {
    optimizer_internal::Track(grad, beta1, mean);
    optimizer_internal::Track(grad * grad, beta2, squares);
    peak = std::max(peak, squares);
    var -= mean * rate / (std::sqrt(peak) + epsilon);
  }

  T rate, beta1, beta2, epsilon;
  bool nesterov;
};

template <typename T>
struct AdaMax {
  GRAPHRUN_HOST_DEVICE explicit AdaMax(const Hyperparameters<T>& h)
      : rate(h[1] / (1 - h[0])), beta1(h[2]), beta2(h[3]), epsilon(h[4]) {}
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& mean, T& peak) const {
    optimizer_internal::Track(grad, beta1, mean);
    peak = std::max(beta2 * peak, std::abs(grad));
    var -= rate * (mean / (peak + epsilon));
  }

  T rate, beta1, beta2, epsilon;
};

// The base of the two that step further where the gradient has the sign of its moving average.
template <typename T>
struct SignAgreement {
  explicit SignAgreement(const Hyperparameters<T>& h)
      : rate(h[0]), base(h[1]), sign_decay(h[2]), beta(h[3]) {}
  GRAPHRUN_HOST_DEVICE T Agreement(T grad, T& mean) const {
    mean = mean * beta + grad * (1 - beta);
    return sign_decay * optimizer_internal::SignOf(grad) * optimizer_internal::SignOf(mean);
  }

  T rate, base, sign_decay, beta;
};

template <typename T>
struct AddSign : SignAgreement<T> {
  using SignAgreement<T>::SignAgreement;
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& mean) const {
    var -= this->rate * (this->base + this->Agreement(grad, mean)) * grad;
  }
};

template <typename T>
struct PowerSign : SignAgreement<T> {
  using SignAgreement<T>::SignAgreement;
  GRAPHRUN_HOST_DEVICE void operator()(T grad, T& var, T& mean) const {
    var -= this->rate * std::exp(this->base * this->Agreement(grad, mean)) * grad;
  }
};

}  // namespace graphrun::formula

#endif  // GRAPHRUN_KERNELS_FORMULAS_OPTIMIZER_H_
