#include "physics/direct/block_cholesky.hpp"

#include <algorithm>
#include <utility>

namespace arbiter::physics::direct {
namespace {

using Block = std::array<Vector6, 6>;

void add_scaled(Vector6& sum, const Vector6& v, double scale) {
  for (size_t i = 0; i < 6; ++i) sum[i] += v[i] * scale;
}

void add_outer_product(Block& block, Vector6 rows, Vector6 columns, double weight) {
  for (size_t j = 0; j < 6; ++j) add_scaled(block[j], rows, columns[j] * weight);
}

/// block -= a b'
void subtract_product(Block& block, const Block& a, const Block& b) {
  for (size_t j = 0; j < 6; ++j) {
    Vector6 column = block[j];
    for (size_t k = 0; k < 6; ++k) add_scaled(column, a[k], -b[k][j]);
    block[j] = column;
  }
}

/// The divisions form one chain, which is kept free of square roots by factoring as L D L' first.
void factor_block(Block& block) {
  Block rest = block;
#pragma GCC unroll 6
  for (size_t j = 0; j < 6; ++j) {
    // The matrix is I plus a positive semidefinite one, so only rounding can take a pivot below 1.
    const double inverse = 1 / std::max(rest[j][j], 1.0), root = std::sqrt(inverse);
#pragma GCC unroll 6
    for (size_t k = j + 1; k < 6; ++k) {
      for (size_t i = k; i < 6; ++i) rest[k][i] -= rest[j][i] * rest[j][k] * inverse;
      block[j][k] = rest[j][k] * root;
    }
    block[j][j] = root;
  }
}

/// block = block inverse(lower)'
void divide_block(Block& block, const Block& lower) {
  for (size_t j = 0; j < 6; ++j) {
    Vector6 column = block[j];
    for (size_t k = 0; k < j; ++k) add_scaled(column, block[k], -lower[k][j]);
    for (size_t i = 0; i < 6; ++i) block[j][i] = column[i] * lower[j][j];
  }
}

}  // namespace

void BlockCholesky::reset(uint32_t bodies) {
  assert(bodies <= kMaxIslandBodies);
  count_ = bodies;
  links_.assign(bodies, {});
  is_analyzed_ = false;
}

void BlockCholesky::link(uint32_t a, uint32_t b) {
  assert(std::max(a, b) < count_);
  if (links_[a][b]) return;
  links_[a][b] = links_[b][a] = true;
  is_analyzed_ = false;
}

void BlockCholesky::analyze() {
  if (std::exchange(is_analyzed_, true)) return;
  constexpr uint32_t kEliminated = UINT32_MAX;
  filled_ = links_;
  for (std::vector<uint32_t>* list : {&degrees_, &order_, &starts_, &rows_}) list->clear();
  for (const BodySet& neighbours : filled_) degrees_.push_back(static_cast<uint32_t>(neighbours.count()));
  ranks_.resize(count_);
  places_.resize(std::max<size_t>(places_.size(), count_ * count_));

  for (uint32_t rank = 0; rank < count_; ++rank) {
    const auto body = static_cast<uint32_t>(std::ranges::min_element(degrees_) - degrees_.begin());
    degrees_[body] = kEliminated;
    ranks_[body] = rank;
    order_.push_back(body);
    starts_.push_back(static_cast<uint32_t>(rows_.size()));
    for (uint32_t other = 0; other < count_; ++other) {
      if (!filled_[body][other]) continue;
      filled_[other] |= filled_[body];
      filled_[other].reset(other).reset(body);
      degrees_[other] = static_cast<uint32_t>(filled_[other].count());
      place(other, body) = static_cast<uint32_t>(rows_.size());
      rows_.push_back(other);
    }
  }
  starts_.push_back(static_cast<uint32_t>(rows_.size()));
}

void BlockCholesky::set_identity() {
  assert(is_analyzed_);
  Block identity{};
  for (size_t i = 0; i < 6; ++i) identity[i][i] = 1;
  diagonal_.assign(count_, identity);
  below_.assign(rows_.size(), {});
}

void BlockCholesky::add(uint32_t a, const Vector6& ja, double weight) {
  add_outer_product(diagonal_[a], ja, ja, weight);
}

void BlockCholesky::add(uint32_t a, const Vector6& ja, uint32_t b, const Vector6& jb, double weight) {
  assert(links_[a][b]);
  add(a, ja, weight);
  add(b, jb, weight);
  if (ranks_[a] > ranks_[b]) return add_outer_product(below_[place(a, b)], ja, jb, weight);
  add_outer_product(below_[place(b, a)], jb, ja, weight);
}

void BlockCholesky::factor() {
  for (uint32_t rank = 0; rank < count_; ++rank) {
    Block& pivot = diagonal_[order_[rank]];
    factor_block(pivot);
    for (uint32_t p = starts_[rank]; p < starts_[rank + 1]; ++p) {
      divide_block(below_[p], pivot);
      subtract_product(diagonal_[rows_[p]], below_[p], below_[p]);
      for (uint32_t q = starts_[rank]; q < p; ++q) {
        const auto [later, earlier] = ranks_[rows_[p]] > ranks_[rows_[q]] ? std::pair{p, q} : std::pair{q, p};
        subtract_product(below_[place(rows_[later], rows_[earlier])], below_[later], below_[earlier]);
      }
    }
  }
}

void BlockCholesky::solve(std::span<Vector6> x) const {
  assert(x.size() == count_);
  for (uint32_t rank = 0; rank < count_; ++rank) {
    const Block& pivot = diagonal_[order_[rank]];
    Vector6 own = x[order_[rank]];
    for (size_t j = 0; j < 6; ++j) {
      own[j] *= pivot[j][j];
      for (size_t i = j + 1; i < 6; ++i) own[i] -= pivot[j][i] * own[j];
    }
    x[order_[rank]] = own;
    for (uint32_t p = starts_[rank]; p < starts_[rank + 1]; ++p) {
      for (size_t j = 0; j < 6; ++j) add_scaled(x[rows_[p]], below_[p][j], -own[j]);
    }
  }
  for (uint32_t rank = count_; rank-- > 0;) {
    const Block& pivot = diagonal_[order_[rank]];
    Vector6 own = x[order_[rank]];
    for (uint32_t p = starts_[rank]; p < starts_[rank + 1]; ++p) {
      for (size_t j = 0; j < 6; ++j) own[j] -= dot(below_[p][j], x[rows_[p]]);
    }
    for (size_t j = 6; j-- > 0;) {
      for (size_t i = j + 1; i < 6; ++i) own[j] -= pivot[j][i] * own[i];
      own[j] *= pivot[j][j];
    }
    x[order_[rank]] = own;
  }
}

}  // namespace arbiter::physics::direct
