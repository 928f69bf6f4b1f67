// A convex piece against a mesh, with internal-edge removal. Tested alone, each triangle would stop b at the
// edge that it is about to cross. So contacts are taken earliest and deepest first. Each accepted one adds a
// support plane, and a triangle under such a plane may push b only along that plane's normal.

#include "physics/narrowphase/mesh_contact.hpp"

#include <algorithm>
#include <tuple>

#include "physics/narrowphase/fixed_list.hpp"
#include "physics/narrowphase/internal_edges.hpp"

namespace arbiter::physics::collision {
namespace {

using tuning::kTouchDistance_m;

/// The plane of an accepted contact.
struct SupportPlane {
  Vec normal;
  float offset = 0;
  float time = 0;
  std::optional<uint32_t> patch;  // The index of that contact's.

  bool covers(Vec point) const { return dot(point, normal) <= offset + kTouchDistance_m; }
  bool covers(const Convex& triangle) const {
    return support_distance(triangle, normal) <= offset + kTouchDistance_m;
  }
};

/// The feature of b that faces a support plane. It is clipped against each triangle under that plane.
struct Underside {
  Underside(const Convex& b, const SweepPath& path, const SupportPlane& plane)
      : over(&plane), feature(moved(b, path.motion * plane.time), -plane.normal) {}

  const SupportPlane* over;
  Feature feature;
};

/// Whether the triangle's supporting edge or vertex along `normal` is active from that side.
bool is_active_edge(const Candidate& candidate, Vec normal) {
  const Vec3x4 corners = lanes(candidate.triangle.axes), edges = turn(corners) - corners;
  const Float4 heights = dot4(corners, normal), rises = dot4(edges, normal);
  const float top = max_lane(heights);
  const Mask4 at_top = (heights == top) | (turn(heights) == top);
  const Mask4 level = at_top & (rises * rises <= dot4(edges, edges) * 1e-6F);
  const uint32_t met = bits(level) != 0 ? bits(level) : bits(at_top);
  return (met & 7 & candidate.active_edges >> (dot(candidate.triangle.normal, normal) >= 0 ? 0 : 3)) != 0;
}

/// The face normal, if b pierces the triangle. However thin b is, and however small the triangles, the line
/// from its centre to its deepest point passes through one of them.
std::optional<SeparatingAxis> find_piercing_axis(const Convex& triangle, const Convex& b) {
  const Vec down = support(b, -triangle.normal) - triangle.normal * b.convex_radius;
  const float height = dot(b.center - triangle.axes.x(), triangle.normal), drop = -dot(down, triangle.normal);
  if (drop <= height || !is_over(triangle, b.center + down * (height / drop))) return std::nullopt;
  return SeparatingAxis{triangle.normal, height - drop};
}

class MeshContact {
 public:
  /// Works in the mesh's frame. If b rests on a face, `path` is projected to slide along it.
  MeshContact(const Convex& b, SweepPath& path, CollisionScratch& scratch)
      : b_(b), path_(path), patches_(scratch.patches), pending_(scratch.pending) {
    path_.cache = &simplex_;
  }

  /// Returns the least separation that it finds.
  float run(std::vector<Candidate>& candidates) {
    pending_.clear();
    for (Candidate& candidate : candidates) test_plane(candidate);
    if (ground_ != nullptr) stand_on_ground();
    size_t kept = 0;
    for (Candidate* candidate : pending_) {
      if (candidate != ground_ && test_edges(*candidate)) pending_[kept++] = candidate;
    }
    pending_.resize(kept);
    for (Candidate* candidate : pending_) {
      // At the edge of a block, the top face that b lies on must sort before the side face.
      const SeparatingAxis& axis = candidate->toi.axis;
      const bool is_flat = dot(axis.normal, candidate->triangle.normal) > tuning::kInternalEdgeCosine;
      candidate->rank = axis.separation - (is_flat ? kTouchDistance_m : 0);
    }
    if (kept > 1)
      std::ranges::sort(pending_, {}, [](const Candidate* c) { return std::tuple{c->toi.time, c->rank, c}; });
    for (const Candidate* candidate : pending_) {
      const size_t index = patches_.size();
      const uint32_t supports = supports_.size();
      classify(*candidate);
      if (redirect_if_occluded(candidate->triangle, b_, candidate->toi.axis.separation, path_, index,
                               patches_) &&
          supports_.size() > supports)
        supports_.remove(supports);
    }
    finish_resting();
    return distance_;
  }

 private:
  /// Keeps the triangle if b comes near its plane. If b's deepest point is over it, that gives the contact.
  void test_plane(Candidate& candidate) {
    const Vec normal = candidate.triangle.normal;
    const Vec lowest = b_.center + support(b_, -normal) - normal * b_.convex_radius;
    const float height = dot(lowest - candidate.triangle.axes.x(), normal), closing = path_.closing(normal);
    if (height > max(tuning::kSpeculativeDistance_m, closing) + path_.spin) return;
    pending_.push_back(&candidate);
    // A point far under the plane may be beside the triangle, past a convex edge.
    if (height < -tuning::kLinearSlop_m && b_.kind != Convex::point) return;
    // A thin rod may reach under the face from beyond its edge, and be as far clear of it as it seems deep.
    const bool is_thin_rod = b_.kind == Convex::segment && b_.convex_radius < tuning::kLinearSlop_m;
    if (is_thin_rod && height < -tuning::kLinearSlop_m / 2 && !find_piercing_axis(candidate.triangle, b_))
      return;
    if (path_.planar && std::abs(dot(normal, path_.depth_axis)) > 0.9F) return;
    const bool lands = height > kTouchDistance_m && height <= closing;
    const float time = lands ? height / closing : 0, separation = lands ? 0 : height;
    const Vec foot = lowest + path_.motion * time;
    if (!is_over(candidate.triangle, foot)) return;
    if (!path_.occluders.empty() && find_occluder(candidate.triangle, b_, normal, path_) != nullptr) return;
    candidate.on_face = true;
    candidate.toi = {{normal, separation, foot - normal * (separation / 2)}, time};
    distance_ = min(distance_, height);
    if (height >= ground_height_) return;
    ground_height_ = height;
    ground_ = &candidate;
  }

  /// If b rests on a face, it will slide along that face and not sink through it.
  void stand_on_ground() {
    assert(supports_.empty());  // The ground's plane must come first.
    accept(*ground_);
    const Vec normal = ground_->triangle.normal;
    path_.motion += normal * max(path_.closing(normal) - max(ground_height_, 0), 0);
  }

  /// Runs the full convex test where the plane test was not enough. Returns whether to classify the result.
  bool test_edges(Candidate& candidate) {
    if (candidate.on_face && (candidate.toi.time == 0 || ground_ == nullptr)) return true;
    if (ground_ != nullptr && supports_[0].covers(candidate.triangle)) {
      rest_on(supports_[0], candidate.triangle);
      return false;
    }
    simplex_ = {};
    if (!candidate.has_axis || candidate.on_face || path_.planar)
      candidate.toi = {find_separating_axis(candidate.triangle, b_, path_)};
    distance_ = min(distance_, candidate.toi.axis.separation);
    return find_time_of_impact(candidate.triangle, b_, path_, candidate.toi);
  }

  /// Accepts the contact, gives it the normal of a face or a support plane, or drops it.
  void classify(const Candidate& candidate) {
    const Convex& triangle = candidate.triangle;
    const auto& [axis, time] = candidate.toi;
    for (const SupportPlane& under : supports_) {
      if (under.covers(triangle)) return rest_on(under, triangle);
    }
    const float alignment = dot(axis.normal, triangle.normal);
    if (alignment > tuning::kSameNormalCosine) return accept(candidate);

    const Vec on_edge =
        axis.has_point ? axis.point - axis.normal * (axis.separation / 2) : support(triangle, axis.normal);
    const SupportPlane* over =
        std::ranges::find_if(supports_, [&](const SupportPlane& s) { return s.covers(on_edge); });
    const bool hidden = over != supports_.end();
    const bool real = !hidden && is_active_edge(candidate, axis.normal);
    // At an inactive edge that bends a little, a round shape may be over neither face.
    const bool between_faces = !hidden && alignment > tuning::kInternalEdgeCosine && b_.kind != Convex::box &&
                               b_.kind != Convex::hull;
    if (real && path_.level &&
        fix_internal_edge(triangle, b_, triangle.normal, candidate.toi, path_, patches_))
      return;
    if (!real && runs_onto(candidate)) {
      add_plane_patch(triangle, b_, triangle.normal, axis.separation, path_, patches_);
    } else if (real || between_faces) {
      accept(candidate);
    } else if (hidden) {
      // An upright triangle is beside b, and cannot support it.
      if (dot(triangle.normal, over->normal) > 0.1F) rest_on(*over, triangle);
    } else if (const auto piercing = find_piercing_axis(triangle, b_)) {
      add_plane_patch(triangle, b_, triangle.normal, piercing->separation, path_, patches_);
    } else if (alignment > 0.7F) {
      const Feature facing(moved(b_, path_.motion * time), -triangle.normal);
      add_patch_along(triangle, facing, triangle.normal, time, path_, patches_);
    }
  }

  /// Whether b is about to cross the edge onto the face, as at the foot of a ramp.
  bool runs_onto(const Candidate& candidate) const {
    const auto& [axis, time] = candidate.toi;
    if (time == 0 && path_.closing(axis.normal) <= max(axis.separation, 0) + 1e-5F) return false;
    const Vec normal = candidate.triangle.normal;
    return separation_along(candidate.triangle, b_, normal) - path_.closing(normal) * time >
           -internal_edge_height(b_, normal);
  }

  void accept(const Candidate& candidate) {
    const auto next = static_cast<uint32_t>(patches_.size());
    add_contact_patch(candidate.triangle, b_, candidate.toi, path_, patches_);
    const auto patch = patches_.size() > next ? std::optional(next) : std::nullopt;
    if (supports_.full() || (!patch && &candidate != ground_)) return;
    const Vec normal = candidate.toi.axis.normal;
    supports_.push_back({normal, support_distance(candidate.triangle, normal), candidate.toi.time, patch});
  }

  void rest_on(const SupportPlane& under, const Convex& triangle) {
    if (b_.kind == Convex::point || is_end_on(b_, under.normal, path_.margin(under.normal))) return;
    if (!underside_ || underside_->over != &under) {
      finish_resting();
      underside_.emplace(b_, path_, under);
    }
    const Feature& feature = underside_->feature;
    if (!path_.occluders.empty())
      return add_patch_along(triangle, feature, under.normal, under.time, path_, patches_);
    if (resting_.size() + 2 * feature.count + 10 > ContactPoints::kCapacity) finish_resting();
    clip(Feature(triangle, under.normal), feature, under.normal, {.max = path_.margin(under.normal)},
         resting_);
  }

  /// Reduces the points on all the triangles under a support plane together with that plane's own. Without
  /// those, the outline would have a notch, and one of b's corners could lose its place to it.
  void finish_resting() {
    if (resting_.empty()) return;
    const SupportPlane& under = *underside_->over;
    if (under.patch) {
      extend_patch(patches_[*under.patch], resting_, path_);
    } else {
      add_patch(resting_, under.normal, under.time, path_, patches_);
    }
    resting_.clear();
  }

  const Convex& b_;
  SweepPath& path_;
  std::vector<Patch>& patches_;
  std::vector<Candidate*>& pending_;
  const Candidate* ground_ = nullptr;  // The face that b rests on most deeply.
  float ground_height_ = tuning::kLinearSlop_m;
  float distance_ = kInfinity;
  SimplexCache simplex_;                           // Lasts for the sweep against one triangle.
  FixedList<SupportPlane, kMaxPatches> supports_;  // The ground's is the first.
  std::optional<Underside> underside_;
  ContactPoints resting_;  // Of that underside, and not yet in a patch.
};

}  // namespace

float collide_mesh(const PlacedMesh& mesh, const Collider& b, const SweepPath& path,
                   CollisionScratch& scratch) {
  const Convex piece = mesh.place(b);
  const Vec motion = mesh.to_frame(path.motion);
  const float margin = tuning::kSpeculativeDistance_m + path.spin;
  const Extent box = extent_of(piece);
  scratch.candidates.clear();
  mesh.find(box, motion, margin, [&](const TriangleBatch& batch) {
    for_each_candidate(mesh, batch, piece, {piece, box, motion, margin},
                       [&](const Candidate& candidate) { scratch.candidates.push_back(candidate); });
    return true;
  });
  if (scratch.candidates.empty()) return margin;

  scratch.occluders.assign(path.occluders.begin(), path.occluders.end());
  for (Occluder& occluder : scratch.occluders) occluder.normal = mesh.to_frame(occluder.normal).plain();
  SweepPath local{motion,
                  mesh.to_frame(path.coasting),
                  mesh.to_frame(path.depth_axis),
                  path.spin,
                  path.level,
                  path.planar,
                  scratch.occluders};
  const size_t first = scratch.patches.size();
  const float distance = MeshContact(piece, local, scratch).run(scratch.candidates);
  merge_patches(scratch.patches, first, motion, [](uint32_t, uint32_t) { return true; });
  for (Patch& patch : std::span(scratch.patches).subspan(first)) {
    if (piece.kind == Convex::point) keep_deepest_point(patch);
    patch.normal = (mesh.axes * patch.normal).plain();
    for (uint32_t i = 0; i < patch.count; ++i) patch.points[i] = (mesh.axes * patch.points[i]).plain();
  }
  return min(distance, margin);
}

}  // namespace arbiter::physics::collision
