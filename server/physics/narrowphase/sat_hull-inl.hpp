// The separating axis test (SAT) of one small hull against a triangle in each SIMD lane.
//
// It starts from the height of each corner over each of the hull's faces. An axis across two edges is a blend
// of the normals beside the hull's edge (Gregorius, "The Separating Axis Test between Convex Polyhedra",
// 2013), so its separation is the same blend of those heights, and needs no cross product.

#if defined(ARBITER_SAT_HULL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ARBITER_SAT_HULL_INL
#undef ARBITER_SAT_HULL_INL
#else
#define ARBITER_SAT_HULL_INL
#endif

#include "physics/narrowphase/separating_axis.hpp"
#include "physics/simd/lane_math.hpp"

HWY_BEFORE_NAMESPACE();
namespace arbiter::physics::HWY_NAMESPACE {

using collision::Convex;
using collision::Vec;

/// By corner.
using Triangles = std::array<Vec3s, 3>;

HWY_INLINE Vec3s broadcast(Vec v) { return {v.x(), v.y(), v.z()}; }

/// Vectors in memory, where one lane can be read.
class StoredVectors {
 public:
  HWY_INLINE StoredVectors(const Vec3s& v) {
    store(v.x, x_.data()), store(v.y, y_.data()), store(v.z, z_.data());
  }
  HWY_INLINE Vec operator[](uint32_t lane) const { return {x_[lane], y_[lane], z_[lane]}; }

 private:
  std::array<float, kLanes> x_, y_, z_;
};

class HullSat {
 public:
  /// A hull with more costs less with GJK.
  static constexpr size_t kMaxFaces = 32;

  /// Finds the best axes. Returns those of the `wanted` lanes in which no axis keeps the hull farther than
  /// `margin` from the triangle throughout its motion. The normals face the hull's centre.
  HWY_INLINE LaneMask test(const Triangles& corners, const Vec3s& normal, const Convex& b, Vec motion,
                           float margin, LaneMask wanted) {
    const Hull& hull = *b.polyhedron;
    const Axes axes{broadcast(b.axes.x()), broadcast(b.axes.y()), broadcast(b.axes.z())};
    const Vec3s origin = broadcast(b.center - b.axes * hull.centroid()), up = to_local(axes, normal);
    const Vec3 way = transpose_times(b.axes, motion).plain();
    Triangles local;
    for (size_t i = 0; i < 3; ++i) local[i] = to_local(axes, corners[i] - origin);

    Lanes lowest = kInfinity;
    for (const Vec3 vertex : hull.vertices()) lowest = min(lowest, dot(up, broadcast(vertex)));
    const Lanes over_triangle = lowest - dot(up, local[0]);
    const Best face = test_faces(hull, local, way);
    wanted = wanted & (max(face.clearance, over_triangle + min(dot(up, broadcast(way)), 0)) <= margin);
    if (!any(wanted)) return wanted;

    const LaneMask face_wins = face.separation > over_triangle + collision::kFacePreference_m;
    const Lanes of_faces = select(face_wins, face.separation, over_triangle);
    const Best edge = test_edges(hull, select(wanted, min(of_faces, 0), kInfinity));
    const LaneMask edge_wins = edge.separation > of_faces + collision::kFacePreference_m;
    store(flush_to_zero(select(edge_wins, edge.separation, of_faces)), separations_.data());
    store(select(edge_wins, edge.feature + kMaxFaces, select(face_wins, face.feature, -1)), features_.data());
    return wanted & (edge.clearance <= margin);
  }

  /// The best axis of a lane that test() returned.
  HWY_INLINE collision::SeparatingAxis axis(uint32_t lane, const Convex& triangle, const Convex& b) const {
    if (features_[lane] < 0) return {triangle.normal, separations_[lane]};
    const Hull& hull = *b.polyhedron;
    const auto feature = static_cast<uint32_t>(features_[lane]);
    if (feature < kMaxFaces) return {-(b.axes * hull.faces()[feature].normal), separations_[lane]};

    const Hull::Edge& edge = hull.edges()[(feature - kMaxFaces) / 3];
    const uint32_t from = (feature - kMaxFaces) % 3, to = (from + 1) % 3;
    Vec outward;
    for (size_t i = 0; i < 2; ++i) {
      const auto& heights = heights_[edge.faces[1 - i]];
      outward += Vec(hull.faces()[edge.faces[i]].normal) * std::abs(heights[to][lane] - heights[from][lane]);
    }
    const auto end = [&](size_t i) { return b.center + b.axes * Vec(hull.arm(edge.ends[i])); };
    return collision::axis_across_edges(triangle.axes.columns[from], triangle.axes.columns[to], end(0),
                                        end(1), -(b.axes * (outward / length(outward))));
  }

 private:
  struct Best {
    Lanes separation, feature;
    Lanes clearance;  // The separation that is left at the motion's end, if that is less.
  };

  HWY_INLINE Lanes height(size_t face, size_t corner) const { return load(heights_[face][corner].data()); }

  HWY_INLINE Best test_faces(const Hull& hull, const Triangles& local, Vec3 way) {
    Best best{-kInfinity, 0, -kInfinity};
    for (size_t i = 0; i < hull.faces().size(); ++i) {
      const Hull::Face& face = hull.faces()[i];
      for (size_t corner = 0; corner < 3; ++corner)
        store(dot(local[corner], broadcast(face.normal)) - face.offset, heights_[i][corner].data());
      const Lanes separation = min(min(height(i, 0), height(i, 1)), height(i, 2));
      advances_[i] = dot(way, face.normal);
      best.feature = select(separation > best.separation, static_cast<float>(i), best.feature);
      best.separation = max(separation, best.separation);
      best.clearance = max(separation - std::max(advances_[i], 0.0F), best.clearance);
    }
    return best;
  }

  /// A feature is three times the hull's edge, plus the triangle's. If the triangle's middle is under `least`
  /// over both faces of an edge, that edge cannot separate by more, and is left out.
  HWY_INLINE Best test_edges(const Hull& hull, Lanes least) const {
    std::array<LaneMask, kMaxFaces> is_above;
    for (size_t i = 0; i < hull.faces().size(); ++i)
      is_above[i] = height(i, 0) + height(i, 1) + height(i, 2) > 3 * least;

    Best best{-kInfinity, 0, -kInfinity};
    for (const Hull::Edge& edge : hull.edges()) {
      const auto [p, q] = edge.faces;
      const LaneMask matters = is_above[p] | is_above[q];
      if (!any(matters)) continue;
      auto feature = static_cast<float>(3 * (&edge - hull.edges().data()));
      HWY_UNROLL(3)
      for (size_t from = 0; from < 3; ++from, ++feature) {
        const size_t to = (from + 1) % 3, tip = (from + 2) % 3;
        // The triangle's edge must rise over one face, and sink towards the other.
        const Lanes rise_p = height(p, to) - height(p, from), rise_q = height(q, to) - height(q, from);
        const Lanes of_p = abs(rise_q), of_q = abs(rise_p);
        const Lanes squared = of_p * of_p + of_q * of_q + of_p * of_q * (2 * edge.cosine);
        const Lanes apart = of_p * height(p, from) + of_q * height(q, from);
        const LaneMask faces_hull = matters & (apart <= of_p * height(p, tip) + of_q * height(q, tip));
        // Across a blade's edge the two normals cancel, and leave no reliable axis.
        const LaneMask valid = faces_hull & (rise_p * rise_q < -1e-20F) & (squared > of_p * of_q * 1e-3F);
        const Lanes to_unit = 1 / sqrt(max(squared, 1e-30F));
        const Lanes separation = select(valid, apart * to_unit, -kInfinity);
        const Lanes advance = max(of_p * advances_[p] + of_q * advances_[q], 0) * to_unit;
        best.feature = select(separation > best.separation, feature, best.feature);
        best.separation = max(separation, best.separation);
        best.clearance = max(separation - advance, best.clearance);
      }
    }
    return best;
  }

  using Row = std::array<float, kLanes>;

  alignas(64) std::array<std::array<Row, 3>, kMaxFaces> heights_;  // By face, and then by corner, in m.
  std::array<float, kMaxFaces> advances_;                          // Of each face, by the motion.
  Row separations_;
  Row features_;  // Below 0 for the triangle's face, then the hull's faces, and from kMaxFaces on the edges.
};

}  // namespace arbiter::physics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
