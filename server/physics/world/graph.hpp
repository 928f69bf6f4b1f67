#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "physics/math/prefetch.hpp"

namespace arbiter::physics {

/// The contact graph or the joint graph. Edges lie in one dense array with the active ones first, so that a
/// step never visits those of sleepers, and each body has an adjacency list.
///
/// An Edge has the slots `a` and `b`, and an `id` that is stable while its position changes. Positions affect
/// results. Ids and the order of an adjacency list do not, so changes are made by sets of positions.
template <class Edge>
class Graph {
 public:
  using Positions = std::vector<uint32_t>;

  std::span<Edge> all() { return edges_; }
  std::span<const Edge> all() const { return edges_; }
  std::span<Edge> active() { return {edges_.data(), active_}; }
  uint32_t active_count() const { return active_; }
  uint32_t position(const Edge& edge) const { return static_cast<uint32_t>(&edge - edges_.data()); }

  /// Null if no edge has that id.
  Edge* find(uint32_t id) {
    return id < links_.size() && links_[id].position != kNone ? &edges_[links_[id].position] : nullptr;
  }

  /// Calls `visit(edge, other end)` for each edge of a body. It must not change the graph.
  template <class Visit>
  void for_each_of(uint32_t slot, const Visit& visit) {
    for (uint32_t end = slot < heads_.size() ? heads_[slot] : kNone; end != kNone;
         end = neighbours(end).next) {
      Edge& edge = edges_[links_[end / 2].position];
      visit(edge, end % 2 == 0 ? edge.b : edge.a);
    }
  }

  /// Whether an edge between two bodies passes `test`. It walks both adjacency lists until the shorter ends.
  template <class Test>
  bool any_between(uint32_t a, uint32_t b, const Test& test) {
    if (std::max(a, b) >= heads_.size()) return false;
    for (uint32_t x = heads_[a], y = heads_[b]; x != kNone && y != kNone;
         x = neighbours(x).next, y = neighbours(y).next) {
      for (const uint32_t end : {x, y}) {
        const Edge& edge = edges_[links_[end / 2].position];
        if (std::minmax(edge.a, edge.b) == std::minmax(a, b) && test(edge)) return true;
      }
    }
    return false;
  }

  /// The new edge is active.
  Edge& add(Edge edge) {
    if (free_ids_.empty()) {
      edge.id = static_cast<uint32_t>(links_.size());
      links_.emplace_back();
    } else {
      edge.id = free_ids_.back();
      free_ids_.pop_back();
    }
    edges_.push_back(std::move(edge));
    link(edges_.back());
    exchange(active_, position(edges_.back()));
    return edges_[active_++];
  }

  // These three empty the set that they are given. It may hold repeats.

  void remove(Positions& positions) {
    for (uint32_t at : in_order(positions, std::greater{})) {
      assert(at < edges_.size());
      unlink(edges_[at]);
      if (at < active_) {
        exchange(at, --active_);
        at = active_;
      }
      exchange(at, position(edges_.back()));
      links_[edges_.back().id].position = kNone;
      free_ids_.push_back(edges_.back().id);
      edges_.pop_back();
    }
    positions.clear();
  }

  void activate(Positions& positions) {
    std::erase_if(positions, [&](uint32_t at) { return at < active_; });
    for (const uint32_t at : in_order(positions, std::less{})) exchange(at, active_++);
    positions.clear();
  }

  void deactivate(Positions& positions) {
    for (const uint32_t at : in_order(positions, std::greater{})) {
      assert(at < active_);
      exchange(at, --active_);
    }
    positions.clear();
  }

  /// Moves the edge at each position i to `places[i]`, and empties `places`.
  void rearrange(Positions& places) {
    assert(places.size() == active_);
    for (uint32_t at = 0; at < places.size(); ++at) {
      while (places[at] != at) {
        const uint32_t place = places[at];
        prefetch(&edges_[places[place]]);
        std::swap(edges_[at], edges_[place]);
        std::swap(places[at], places[place]);
      }
      links_[edges_[at].id].position = at;
    }
    places.clear();
  }

  /// Takes over saved edges and free ids. False unless the two together hold each id from 0 up just once.
  [[nodiscard]] bool restore(std::vector<Edge> edges, uint32_t active_count, std::vector<uint32_t> free_ids) {
    edges_ = std::move(edges);
    active_ = active_count;
    free_ids_ = std::move(free_ids);
    std::vector<uint32_t> ids = free_ids_;
    for (const Edge& edge : edges_) ids.push_back(edge.id);
    std::ranges::sort(ids);
    for (uint32_t id = 0; id < ids.size(); ++id) {
      if (ids[id] != id) return false;
    }
    links_.resize(ids.size());
    for (const Edge& edge : edges_) link(edge);
    return active_ <= edges_.size();
  }

  /// Until it is given null, it notes each position at which an inactive edge may have changed.
  void log_moves(Positions* log) { moves_ = log; }

  std::span<const uint32_t> free_ids() const { return free_ids_; }

  /// Whether the edge's id leads to it, and its neighbours in both adjacency lists link back to it.
  bool is_linked(const Edge& edge) {
    const auto links_back = [&](uint32_t end) {
      const uint32_t next = neighbours(end).next;
      return link_to(edge, end) == end && (next == kNone || neighbours(next).previous == end);
    };
    return find(edge.id) == &edge && links_back(2 * edge.id) && links_back(2 * edge.id + 1);
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  /// An adjacency list links ends. An end is twice its edge's id, plus 1 at b.
  struct Neighbours {
    uint32_t previous = kNone, next = kNone;
  };

  struct Link {
    uint32_t position = kNone;
    std::array<Neighbours, 2> ends;
  };

  template <class Order>
  static std::span<const uint32_t> in_order(Positions& positions, Order order) {
    std::ranges::sort(positions, order);
    return {positions.begin(), std::unique(positions.begin(), positions.end())};
  }

  Neighbours& neighbours(uint32_t end) { return links_[end / 2].ends[end % 2]; }
  /// The head or `next` field that points at this end of the edge.
  uint32_t& link_to(const Edge& edge, uint32_t end) {
    const uint32_t previous = neighbours(end).previous;
    return previous != kNone ? neighbours(previous).next : heads_[end % 2 == 0 ? edge.a : edge.b];
  }

  void exchange(uint32_t i, uint32_t j) {
    if (moves_ != nullptr) [[unlikely]]
      moves_->insert(moves_->end(), {i, j});
    if (i == j) return;
    std::swap(edges_[i], edges_[j]);
    links_[edges_[i].id].position = i;
    links_[edges_[j].id].position = j;
  }

  void link(const Edge& edge) {
    links_[edge.id].position = position(edge);
    if (std::max(edge.a, edge.b) >= heads_.size()) heads_.resize(std::max(edge.a, edge.b) + 1, kNone);
    for (const uint32_t end : {2 * edge.id, 2 * edge.id + 1}) {
      uint32_t& head = heads_[end % 2 == 0 ? edge.a : edge.b];
      neighbours(end) = {kNone, head};
      if (head != kNone) neighbours(head).previous = end;
      head = end;
    }
  }

  void unlink(const Edge& edge) {
    for (const uint32_t end : {2 * edge.id, 2 * edge.id + 1}) {
      const auto [previous, next] = neighbours(end);
      link_to(edge, end) = next;
      if (next != kNone) neighbours(next).previous = previous;
    }
  }

  std::vector<Edge> edges_;
  uint32_t active_ = 0;
  std::vector<Link> links_;      // By id.
  std::vector<uint32_t> heads_;  // By slot.
  std::vector<uint32_t> free_ids_;
  Positions* moves_ = nullptr;
};

}  // namespace arbiter::physics
