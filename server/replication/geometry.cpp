#include "replication/geometry.hpp"

#include <zlib.h>

namespace arbiter::replication {
namespace {

/// Estimates a geometry's memory: the engine's form with its tree, and the compressed copy.
constexpr size_t kMemoryPerUnpackedByte = 4;

/// Sweeping only when a table has doubled makes it cost a constant for each entry.
size_t next_sweep(size_t size) { return 2 * size + 16; }

bool has_geometry(const physics::Shape& shape) {
  return std::holds_alternative<physics::HullRef>(shape) || physics::is_mesh(shape) ||
         std::holds_alternative<physics::CompoundRef>(shape);
}

GeometryRef compress_geometry(uint32_t id, const flatbuffers::FlatBufferBuilder& finished) {
  uLongf size = compressBound(finished.GetSize());
  PackedGeometry packed{id, finished.GetSize(), wire::Bytes(size)};
  // Floats barely repeat, so higher levels take several times as long and save little.
  if (compress2(packed.bytes.data(), &size, finished.GetBufferPointer(), finished.GetSize(), Z_BEST_SPEED) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  packed.bytes.resize(size);
  packed.bytes.shrink_to_fit();
  return std::make_shared<const PackedGeometry>(std::move(packed));
}

auto write_wheels(flatbuffers::FlatBufferBuilder& builder, const physics::VehicleDef& vehicle) {
  return builder.CreateVectorOfStructs<wire::WheelInfo>(vehicle.wheels.size(), [&](size_t i, auto* out) {
    *out = {encoding::to_fb(vehicle.wheels[i].position), vehicle.wheels[i].radius};
  });
}

/// A primitive's kind, and the bits of its sizes.
using PrimitiveKey = std::pair<size_t, std::array<uint32_t, 6>>;

std::optional<PrimitiveKey> key_of(const physics::Shape& shape) {
  const auto key = [&]<class Kind>(const Kind& sizes) -> std::optional<PrimitiveKey> {
    if constexpr (std::is_trivially_copyable_v<Kind> && !std::is_empty_v<Kind>) {
      PrimitiveKey bits{shape.index(), {}};
      static_assert(sizeof sizes <= sizeof bits.second);
      std::memcpy(bits.second.data(), &sizes, sizeof sizes);
      return bits;
    }
    return std::nullopt;
  };
  return std::visit(key, shape);
}

}  // namespace

void GeometryStore::prepare(const physics::Shape& shape) {
  if (!has_geometry(shape)) return;
  std::unique_lock lock(mutex_);
  if (packed_.size() >= sweep_at_) {
    for (const uint32_t id : encoder_.forget_unused()) {
      packed_.erase(id);
      unadopted_.erase(id);
    }
    sweep_at_ = next_sweep(packed_.size());
  }
  std::vector<uint32_t> ids;
  encoder_.geometry_ids(shape, ids);
  for (const uint32_t id : ids) {
    if (packed_.contains(id)) continue;
    flatbuffers::FlatBufferBuilder builder;
    builder.Finish(encoder_.geometry(builder, id));
    lock.unlock();  // Other rooms go on meanwhile.
    GeometryRef packed = compress_geometry(id, builder);
    lock.lock();
    if (packed_.try_emplace(id, std::move(packed)).second) unadopted_.insert(id);
  }
}

size_t GeometryStore::adopt(const physics::Shape& shape) {
  if (!has_geometry(shape)) return 0;
  prepare(shape);
  std::vector<uint32_t> ids;
  size_t bytes = 0;
  const std::lock_guard lock(mutex_);
  encoder_.geometry_ids(shape, ids);
  for (const uint32_t id : ids) {
    if (unadopted_.erase(id) != 0) bytes += kMemoryPerUnpackedByte * packed_.at(id)->unpacked_size;
  }
  return bytes;
}

List<wire::BodyInfo> GeometryStore::describe(flatbuffers::FlatBufferBuilder& builder,
                                             std::span<const room::BodyInfo* const> bodies,
                                             std::vector<GeometryRef>& needed, bool shares_shapes) {
  if (bodies.empty()) return {};
  const auto text = [&](const std::string& value) {
    return value.empty() ? flatbuffers::Offset<flatbuffers::String>() : builder.CreateString(value);
  };
  std::vector<flatbuffers::Offset<wire::BodyInfo>> list;
  std::vector<uint32_t> ids;
  std::map<PrimitiveKey, decltype(encoder_.encode(builder, physics::Shape()))> primitives;
  const auto write_shape = [&](const physics::Shape& shape) {
    const std::optional<PrimitiveKey> key = shares_shapes ? key_of(shape) : std::nullopt;
    if (!key) return encoder_.encode(builder, shape);
    const auto [entry, is_new] = primitives.try_emplace(*key);
    if (is_new) entry->second = encoder_.encode(builder, shape);
    return entry->second;
  };
  std::unique_lock lock(mutex_, std::defer_lock);  // The encoder keeps nothing for a primitive.
  for (const room::BodyInfo* body : bodies) {
    const physics::BodyDef& def = body->description.def;
    if (!lock && has_geometry(def.shape)) lock.lock();
    const auto shape = write_shape(def.shape);
    const auto name = text(body->description.name);
    const auto tag = encoding::write_tag(builder, body->description.tag);
    const auto wheels = def.vehicle ? write_wheels(builder, *def.vehicle) : 0;
    const auto field = body->description.field ? encoder_.encode(builder, *body->description.field) : 0;
    const fb::Vec3 belt = encoding::to_fb(def.surface.material.surface_velocity);
    const bool is_belt = def.surface.material.surface_velocity != Vec3{};
    list.push_back(wire::CreateBodyInfo(builder, body->id, name, tag, shape.type, shape.value,
                                        static_cast<fb::Motion>(def.motion), def.surface.trigger,
                                        body->player, wheels, field, is_belt ? &belt : nullptr));
    encoder_.geometry_ids(def.shape, ids);
  }
  for (const uint32_t id : ids) needed.push_back(packed_.at(id));
  return builder.CreateVector(list);
}

void GeometryStore::list(const physics::Shape& shape, std::vector<GeometryRef>& needed) {
  if (!has_geometry(shape)) return;
  prepare(shape);
  std::vector<uint32_t> ids;
  const std::lock_guard lock(mutex_);
  encoder_.geometry_ids(shape, ids);
  for (const uint32_t id : ids) needed.push_back(packed_.at(id));
}

void GeometryStore::encode(FunctionRef<void(encoding::Encoder&)> write) {
  const std::lock_guard lock(mutex_);
  write(encoder_);
}

void GeometryQueue::add(const GeometryRef& geometry) {
  if (added_.try_emplace(geometry->id, geometry).second) waiting_.push_back(geometry->id);
}

List<wire::GeometryPiece> GeometryQueue::write(flatbuffers::FlatBufferBuilder& builder, size_t max_bytes) {
  constexpr size_t kPieceOverheadBytes = 32;
  if (waiting_.empty()) return {};
  std::vector<flatbuffers::Offset<wire::GeometryPiece>> pieces;
  while (!waiting_.empty() && max_bytes > 0) {
    const GeometryRef held = added_.at(waiting_.front()).lock();
    if (!held) {
      waiting_.pop_front();
      offset_ = 0;
      continue;
    }
    const PackedGeometry& geometry = *held;
    const auto total = static_cast<uint32_t>(geometry.bytes.size());
    const auto size = static_cast<uint32_t>(std::min<size_t>(total - offset_, max_bytes));
    const auto data = builder.CreateVector(&geometry.bytes[offset_], size);
    pieces.push_back(
        wire::CreateGeometryPiece(builder, geometry.id, offset_, total, geometry.unpacked_size, data));
    max_bytes -= std::min(max_bytes, size + kPieceOverheadBytes);
    offset_ += size;
    if (offset_ == total) {
      waiting_.pop_front();
      offset_ = 0;
    }
  }
  return builder.CreateVector(pieces);
}

std::vector<uint32_t> GeometryQueue::take_forgotten() {
  std::vector<uint32_t> ids;
  if (added_.size() < sweep_at_) return ids;
  std::erase_if(added_, [&](const auto& entry) {
    if (entry.second.expired()) ids.push_back(entry.first);
    return !ids.empty() && ids.back() == entry.first;
  });
  const auto forgotten = [&](uint32_t id) { return !added_.contains(id); };
  if (!waiting_.empty() && forgotten(waiting_.front())) offset_ = 0;
  std::erase_if(waiting_, forgotten);
  sweep_at_ = next_sweep(added_.size());
  return ids;
}

}  // namespace arbiter::replication
