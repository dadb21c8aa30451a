// Readers and references as Python holds them.
#pragma once

#include "core/error.hpp"
#include "core/reference.hpp"
#include "python/values.hpp"

namespace fewread::python {

/// Owns its target, or borrows it for one call of a decoder. It is used and ended under the GIL.
template <typename T>
class Handle {
 public:
  explicit Handle(std::shared_ptr<T> target) : target_(std::move(target)) {}
  explicit Handle(T& borrowed) : target_(std::shared_ptr<T>(), &borrowed) {}

  T& get() const {
    if (target_ == nullptr)
      refuse("a decoder used a reader or a reference after its call had ended. Keep neither: each call gets its own.");
    return *target_;
  }
  void end() { target_ = nullptr; }

 private:
  std::shared_ptr<T> target_;
};

struct ReaderHandle : Handle<Reader> {
  using Handle::Handle;

  bool noisy_outputs = false;  ///< as in DesignContext
};

using ReferenceHandle = Handle<const Reference>;

/// Lends something to Python for the life of this object, however long Python keeps the handle.
template <typename Lent>
class Loan {
 public:
  explicit Loan(Lent handle) : object_(nb::cast(std::move(handle))) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { nb::inst_ptr<Lent>(object_)->end(); }

  const nb::object& object() const { return object_; }

 private:
  nb::object object_;
};

}  // namespace fewread::python
