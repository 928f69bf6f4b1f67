#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "encoding/encoder.hpp"
#include "physics/math/function_ref.hpp"
#include "schema/framing.hpp"

namespace arbiter::replication {

template <class Table>
using List = flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<Table>>>;

/// A hull, mesh, height field or compound as a zlib stream.
struct PackedGeometry {
  uint32_t id = 0;
  uint32_t unpacked_size = 0;
  wire::Bytes bytes;
};

using GeometryRef = std::shared_ptr<const PackedGeometry>;

/// Compresses each geometry once, when a body first has it, so that a join only copies bytes.
/// For any thread.
class GeometryStore {
 public:
  void prepare(const physics::Shape& shape);
  /// The same, for a body that has come into a room. Gives about how many bytes its geometry holds in memory,
  /// not counting what an earlier body has brought.
  size_t adopt(const physics::Shape& shape);
  /// Writes the descriptions of bodies whose shapes were prepared, and appends the geometry that they need.
  /// With `shares_shapes`, equal primitives are written once.
  List<wire::BodyInfo> describe(flatbuffers::FlatBufferBuilder& builder,
                                std::span<const room::BodyInfo* const> bodies,
                                std::vector<GeometryRef>& needed, bool shares_shapes = false);
  /// Prepares a shape, and appends the geometry that it needs.
  void list(const physics::Shape& shape, std::vector<GeometryRef>& needed);
  /// Lends the encoder that gives the geometry its ids, for shapes that were prepared.
  void encode(FunctionRef<void(encoding::Encoder&)> write);

 private:
  std::mutex mutex_;
  encoding::Encoder encoder_;
  std::map<uint32_t, GeometryRef> packed_;
  std::set<uint32_t> unadopted_;
  size_t sweep_at_ = 0;
};

/// The geometry that one client has, and that it is waiting for. It keeps none of it alive.
class GeometryQueue {
 public:
  /// Does nothing if it was added before.
  void add(const GeometryRef& geometry);
  bool empty() const { return waiting_.empty(); }
  /// Writes the next pieces. Null if there are none.
  List<wire::GeometryPiece> write(flatbuffers::FlatBufferBuilder& builder, size_t max_bytes);
  /// The ids that the store has freed. It looks only when the table has doubled.
  std::vector<uint32_t> take_forgotten();

 private:
  std::map<uint32_t, std::weak_ptr<const PackedGeometry>> added_;
  size_t sweep_at_ = 0;
  std::deque<uint32_t> waiting_;
  uint32_t offset_ = 0;  // Into the first.
};

}  // namespace arbiter::replication
