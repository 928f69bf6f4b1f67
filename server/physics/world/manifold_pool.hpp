#pragma once

#include <memory>
#include <vector>

#include "physics/memory/mutex.hpp"
#include "physics/solver/manifold.hpp"

namespace arbiter::physics {

/// A thread-safe pool of manifolds at fixed addresses. The addresses vary between runs, and affect no result.
class ManifoldPool {
 public:
  /// One thread's spare manifolds, so that it seldom takes the lock.
  class Cache {
   public:
    explicit Cache(ManifoldPool& pool) : pool_(&pool) {}

    Manifold* take();
    /// Gives back a whole list.
    void release(Manifold* first);
    /// Taken less released, modulo 2^32. The sum over all caches is the number in use.
    uint32_t balance() const { return balance_; }

   private:
    static constexpr uint32_t kCapacity = 64;

    ManifoldPool* pool_;
    std::array<Manifold*, kCapacity> spare_{};
    uint32_t count_ = 0;
    uint32_t balance_ = 0;
  };

 private:
  using Block = std::array<Manifold, 128>;

  Mutex mutex_;
  std::vector<std::unique_ptr<Block>> blocks_;
  Manifold* free_ = nullptr;
};

}  // namespace arbiter::physics
